"""The command that turns on search by meaning."""

from rich.console import Console
from rich.progress import track

from hypotree.cli.client import Client
from hypotree.cli.terminal import show
from hypotree.model.text import count_of
from hypotree.project.embedding import fetch_model, installed_model
from hypotree.views.meaning import texts_to_embed

_TEXTS_A_STEP = 200


def embed(client: Client) -> None:
    """Turn on search by meaning, and warnings of ideas that failed before.

    It downloads a small model from Hugging Face once, and embeds this workspace's
    statements and notes on your machine. HYPOTREE_EMBEDDING_MODEL names another
    model, a folder, or off.
    """
    folder, model = fetch_model(), installed_model()
    assert model
    model.check()
    texts, bar = client.view(texts_to_embed), Console(stderr=True)
    starts = range(0, len(texts), _TEXTS_A_STEP)
    for start in track(
        starts, "Embedding", console=bar, transient=True, disable=not bar.is_terminal
    ):
        model.learn(texts[start : start + _TEXTS_A_STEP])
    show(
        f"Search by meaning is on, with {count_of(len(texts), 'text')} of this workspace embedded."
    )
    show(f"The model is in {folder}")

"""Finds the nodes whose statement or notes mean what a query means, in whatever words."""

from hypotree.model.text import clip, count_of
from hypotree.project.embedding import Embedder
from hypotree.store.overview import Passage
from hypotree.store.store import Store
from hypotree.views.bounds import Json

# For the default model, from `python -m eval meaning --tuning`.
_RELATED = 0.24
_EXCERPT = 160


class MeaningSearch:
    """It reads the store when it is made and compares later, so the model runs under no lock."""

    def __init__(self, store: Store) -> None:
        self._passages = store.texts.passages()
        self.warnings: list[str] = []

    def matches(self, model: Embedder, query: str) -> dict[str, Json]:
        """The related nodes, closest first, each with an excerpt of its closest text."""
        if not self._passages:
            return {}
        found = model.similarities([query], (each.text for each in self._passages))
        self.warnings += not_embedded(found.left_out)
        close = found.closest(query, _RELATED)
        related = (each for each in self._passages if each.text in close)
        best: dict[str, Passage] = {}
        for passage in sorted(related, key=lambda each: -close[each.text]):
            best.setdefault(passage.node_id, passage)
        return {
            node_id: {"match": excerpt(text), "by_meaning": round(close[text], 2)}
            | ({"evidence_id": evidence_id} if evidence_id else {})
            for node_id, text, evidence_id in best.values()
        }


def texts_to_embed(store: Store) -> list[str]:
    return list(dict.fromkeys(each.text for each in store.texts.passages()))


def excerpt(text: str) -> str:
    return clip(" ".join(text.split()), _EXCERPT)


def not_embedded(count: int) -> list[str]:
    warning = f"The comparison by meaning left out {count_of(count, 'text')}. Run `hypotree embed`."
    return [warning] if count else []

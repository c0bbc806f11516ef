"""The optional model that turns a text into a vector, so that texts can be compared by meaning.

Only `fetch_model` uses the network. The libraries are imported when they are first needed.
"""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache, reduce
from importlib.util import find_spec
from operator import add
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from hypotree.model.errors import HypotreeError, Refusal, StoreError
from hypotree.model.text import clip
from hypotree.project.identity import user_data_home
from hypotree.store.vectors import VectorCache

if TYPE_CHECKING:
    import numpy as np

    Vector: TypeAlias = np.typing.NDArray[np.float32]

MODEL_VARIABLE = "HYPOTREE_EMBEDDING_MODEL"
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

_OFF = "off"
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_LIBRARIES = ("huggingface_hub", "onnxruntime", "tokenizers")
_WORD = re.compile(r"[^\W\d_]{3,}")
_RECIPE = b"2"  # Raise it when a text would get another vector from the same model.
_EMPTY_WORDS = ("the", "it", "something", "this", "thing", "that", "and")
_MOST_TOKENS = 128
_BYTES_A_TOKEN = 2.5
_MOST_EMBEDDED_IN_A_CALL = 200
_MOST_CHARACTERS = 2000


class ModelError(HypotreeError):
    """The model cannot be fetched, loaded or run."""


class Embedder:
    """A sentence model in ONNX form. A vector is the mean over the tokens, of length 1.

    A text that it cannot read gets the vector 0, and so resembles nothing.
    """

    def __init__(self, weights: Path, tokenizer: Path, cache_folder: Path) -> None:
        self._weights, self._tokenizer, self._cache_folder = weights, tokenizer, cache_folder
        self._known: dict[str, bytes] = {}

    def check(self) -> None:
        """Raise a `ModelError` if the model cannot run."""
        self._embed("text")

    def similarity(self, one: str, other: str) -> float:
        """The cosine of two scraps of text, such as single words. They are not cached."""
        with self._blaming_the_model():
            return float(self._run(one) @ self._run(other))

    def learn(self, texts: Iterable[str]) -> None:
        """Put the vectors of all these texts in the cache."""
        wanted = set(texts)
        new = wanted - self._cache.get(wanted).keys()
        self._cache.put({text: self._embed(text) for text in new})

    def similarities(self, queries: Collection[str], texts: Iterable[str]) -> "Similarities":
        """Compare each query with each text. To stay quick, it embeds only the first new texts."""
        import numpy as np

        wanted = dict.fromkeys(texts)
        if lacking := [text for text in wanted if text not in self._known]:
            with suppress(StoreError):  # Without its cache it is only slower.
                self._known |= self._cache.get(lacking)
            lacking = [text for text in lacking if text not in self._known]
        if new := {text: self._embed(text) for text in lacking[:_MOST_EMBEDDED_IN_A_CALL]}:
            self._known |= new
            with suppress(StoreError):
                self._cache.put(new)
        compared = [text for text in wanted if text in self._known]
        asked = np.stack([np.frombuffer(self._embed(query), np.float32) for query in queries])
        with self._blaming_the_model():
            known = np.frombuffer(b"".join(map(self._known.__getitem__, compared)), np.float32)
            cosines = np.einsum("qd,td->qt", asked, known.reshape(len(compared), asked.shape[1]))
        rows = dict(zip(queries, cosines, strict=True))
        return Similarities(compared, rows, left_out=len(wanted) - len(compared))

    def _embed(self, text: str) -> bytes:
        with self._blaming_the_model():
            vector = self._run(text)
            vector -= (vector @ self._common) * self._common
            return _of_length_1(vector).tobytes() if self._can_read(text) else bytes(vector.nbytes)

    @cached_property
    def _common(self) -> "Vector":
        """What all texts share. Once it is taken out, unrelated texts are further apart."""
        return _of_length_1(reduce(add, map(self._run, _EMPTY_WORDS)))

    def _run(self, text: str) -> "Vector":
        """One text at a time: in a quantised model, a vector would depend on its batch."""
        import numpy as np

        tokenizer, session = self._loaded
        tokens = tokenizer.encode(text[:_MOST_CHARACTERS])
        inputs = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        feed = {i.name: np.array([inputs[i.name]], np.int64) for i in session.get_inputs()}
        return _of_length_1(session.run(None, feed)[0][0].mean(axis=0, dtype=np.float32))

    def _can_read(self, text: str) -> bool:
        """False for codes and random letters, which it splits into meaningless scraps."""
        words = _WORD.findall(text[:_MOST_CHARACTERS])
        tokens = self._loaded[0].encode(" ".join(words), add_special_tokens=False, truncation=None)
        return 0 < _BYTES_A_TOKEN * len(tokens) <= len("".join(words).encode())

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(self._tokenizer))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Idle threads spin, and would disturb a user's timings.
        options.log_severity_level = 4
        providers = ["CPUExecutionProvider"]
        return tokenizer.compile(), onnxruntime.InferenceSession(self._weights, options, providers)

    @cached_property
    def _cache(self) -> VectorCache:
        """Named by the model's content, so that no two models ever share a vector."""
        with self._blaming_the_model():
            digest = hashlib.sha256(self._weights.read_bytes())
            digest.update(self._tokenizer.read_bytes() + _RECIPE)
        return VectorCache(self._cache_folder / f"{digest.hexdigest()[:16]}.db")

    @contextmanager
    def _blaming_the_model(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The errors of these libraries have no narrower base.
            folder = self._tokenizer.parent
            raise ModelError(f"The model in {folder} does not work: {clip(str(error))}") from error


class Similarities:
    """The cosines of some queries with some texts. `left_out` texts had no vector yet."""

    def __init__(self, texts: list[str], rows: dict[str, "Vector"], *, left_out: int) -> None:
        self._texts, self._rows, self.left_out = texts, rows, left_out

    def closest(self, query: str, at_least: float) -> dict[str, float]:
        """The texts that are this close to the query, closest first."""
        row = self._rows[query]
        close = sorted((row >= at_least).nonzero()[0].tolist(), key=lambda index: -row[index])
        return {self._texts[index]: float(row[index]) for index in close}


def installed_model() -> Embedder | None:
    """None if search by meaning is off. A model that the user named must be there."""
    name = _chosen()
    if name == _OFF:
        return None
    folder = _folder_of(name)
    if (weights := _weights_in(folder)) and _has_libraries():
        return _embedder(weights, folder / _TOKENIZER, _home() / "vectors")
    if name != DEFAULT_MODEL:
        raise ModelError(f"{MODEL_VARIABLE} names {name!r}, which is not ready. {how_to_get_it()}")
    return None


def how_to_get_it() -> str:
    if _chosen() == _OFF:
        return f"To search by meaning, unset {MODEL_VARIABLE}, which is {_OFF!r}."
    install = '`pipx install --force ".[meaning]"` in a clone of hypotree, and then '
    return f"To search by meaning, run {'' if _has_libraries() else install}`hypotree embed`."


def fetch_model() -> Path:
    """Download the model unless it is here already. Returns its folder."""
    name = _chosen()
    if name == _OFF or not _has_libraries():
        raise Refusal(how_to_get_it())
    folder = _folder_of(name)
    if not _weights_in(folder) and _is_hub_name(name):
        _download(name, folder)
    if not _weights_in(folder):
        raise Refusal(f"{folder} is no model. It needs {_TOKENIZER} and {' or '.join(_WEIGHTS)}.")
    return folder


def _download(name: str, folder: Path) -> None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        hf_hub_download(name, _TOKENIZER, local_dir=folder)
        for weights in _WEIGHTS:
            with suppress(EntryNotFoundError):
                hf_hub_download(name, weights, local_dir=folder)
                return
    except Exception as error:  # Which HTTP library fails depends on the hub client's version.
        raise ModelError(f"Cannot download {name!r}: {clip(str(error))}") from error
    raise ModelError(f"Cannot download {name!r}: none of {', '.join(_WEIGHTS)} could be fetched.")


def _of_length_1(vector: "Vector") -> "Vector":
    scaled: Vector = vector / float(vector @ vector) ** 0.5
    return scaled


_embedder = lru_cache(maxsize=1)(Embedder)


def _chosen() -> str:
    return os.environ.get(MODEL_VARIABLE, "").strip() or DEFAULT_MODEL


def _is_hub_name(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name))


def _folder_of(name: str) -> Path:
    if _is_hub_name(name):
        return _home() / "models" / name
    return Path(os.path.expanduser(name)).absolute()  # noqa: PTH111 (never raises)


def _weights_in(folder: Path) -> Path | None:
    if not os.path.isfile(folder / _TOKENIZER):  # noqa: PTH113 (never raises)
        return None
    return next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)


def _has_libraries() -> bool:
    return all(map(find_spec, _LIBRARIES))


def _home() -> Path:
    return user_data_home() / "hypotree-meaning"

"""Warns that a new hypothesis or change resembles one that was refuted or discarded.

A model finds "Add dropout to reduce overfitting" closer to "Add weight decay to reduce overfitting"
than to its own rewording. So the words that two statements do not share must be alike too.
The thresholds suit the default model, and come from `python -m eval meaning --tuning`.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import islice

from hypotree.model.nodes import DEAD, Node, Status
from hypotree.model.reasons import reason_in_words
from hypotree.project.embedding import Embedder
from hypotree.store.store import Store
from hypotree.views.improving import verdict_view
from hypotree.views.meaning import excerpt, not_embedded

_ALIKE = 0.4
_NEARLY_THE_SAME = 0.76
_RESTS_ALIKE = 0.4
_RESTS_LOOSELY_ALIKE = 0.2
_MOST_COMPARED = 50
_MOST_CANDIDATES = 3
_MOST_WORDS_IN_A_VALUE = 2
_STEM = 4

_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:e-?\d+)?")
_FILLER = re.compile(
    "an?|the|is|are|of|to|in|on|for|with|by|and|there|its?|s|use|add|at|from|so|that|as"
)
_MORE = re.compile(
    r"\b(?:increas|rais|doubl|enabl|more\b"
    r"|(?:high|larg|bigg|long|wid)er|too (?:high|large|big|long|many))"
)
_LESS = re.compile(
    r"\b(?:decreas|reduc|halv|disabl|less\b"
    r"|(?:low|small|few|short|narrow)er|too (?:low|small|short|few))"
)
_FATES = {"discard": "was discarded", "reject": "was rejected"}


class Repeats:
    """It reads the store when it is made and compares later, so the model runs under no lock."""

    def __init__(self, store: Store, new: Sequence[Node]) -> None:
        self._new = new
        new_ids = {node.id for node in new}
        self._parents = store.graph.parents(new_ids)
        ids = [
            belief.node_id
            for belief in store.beliefs.hypotheses_with({*DEAD, Status.EXHAUSTED})[::-1]
            if (belief.status in DEAD or belief.reason == "discarded")
            and belief.node_id not in new_ids
        ]
        self._failed: dict[str, list[Node]] = {}
        for node in filter(is_an_idea, map(store.graph.nodes(ids).__getitem__, ids)):
            self._failed.setdefault(node.statement, []).append(node)
        self.warnings: list[str] = []

    def pairs(self, model: Embedder) -> list[tuple[Node, Node]]:
        """Each new node that resembles a failed one, with the closest of those."""
        if not self._failed:
            return []
        new = self._new[:_MOST_COMPARED]
        if len(new) < len(self._new):
            self.warnings.append(
                f"Only the first {len(new)} new hypotheses were compared with those that failed."
            )
        found = model.similarities({node.statement for node in new}, self._failed)
        self.warnings += not_embedded(found.left_out)
        pairs = []
        for node in new:
            close = found.closest(node.statement, _ALIKE)
            failed = (old for statement in close for old in self._failed[statement])
            for old in islice((o for o in failed if self._may_repeat(node, o)), _MOST_CANDIDATES):
                if _say_the_same(model, node.statement, old.statement, close[old.statement]):
                    pairs.append((node, old))
                    break
        return pairs

    def _may_repeat(self, node: Node, old: Node) -> bool:
        """Whoever names a failed node as a parent knows of it."""
        return not (
            old.id in self._parents[node.id]
            or _differ_in_a_value(node, old)
            or _are_opposed(node.statement, old.statement)
        )


def is_an_idea(node: Node) -> bool:
    """Whether it is a hypothesis or a change that someone put into words."""
    return not (node.is_goal or node.is_check or node.composed or node.trial)


def repeat_warning(store: Store, node: Node, old: Node) -> str | None:
    """Says what happened to the old node. None if it has gone or recovered meanwhile."""
    if not (belief := store.beliefs.of([old.id]).get(old.id)):
        return None
    if old.change and (view := verdict_view(store, old.id)) and view["verdict"] in _FATES:
        fate = f"{_FATES[view['verdict']]}: {view['why']}"
    elif belief.status in DEAD:
        fate = f"is {belief.status}: {reason_in_words(belief.reason)}"
    else:
        return None
    return f"{node.id!r} resembles {old.id!r} ({excerpt(old.statement)}), which {fate}."


def _say_the_same(model: Embedder, one: str, other: str, similarity: float) -> bool:
    is_near = similarity >= _NEARLY_THE_SAME
    rests = _words_only_in(one, other), _words_only_in(other, one)
    if not all(rests):
        return is_near
    return model.similarity(*rests) >= (_RESTS_LOOSELY_ALIKE if is_near else _RESTS_ALIKE)


def _words_only_in(text: str, other: str) -> str:
    def words(text: str) -> list[str]:
        return [w for w in re.findall(r"\w+", text.casefold()) if not _FILLER.fullmatch(w)]

    stems = {word[:_STEM] for word in words(other)}
    return " ".join(word for word in words(text) if word[:_STEM] not in stems)


def _are_opposed(*statements: str) -> bool:
    """To a model, a larger batch and a smaller batch are much the same."""
    one, other = (
        (len(_MORE.findall(text)), len(_LESS.findall(text)))
        for text in map(str.casefold, statements)
    )
    return (one[0] - other[0]) * (one[1] - other[1]) < 0


def _differ_in_a_value(one: Node, other: Node) -> bool:
    """Such as `lr=0.1` and `lr=0.01`, or rival answers that are alike but for one term."""
    if one.param_config and other.param_config and one.param_config != other.param_config:
        return True
    texts = [node.statement.casefold() for node in (one, other)]
    numbers = [set(map(float, _NUMBER.findall(text))) for text in texts]
    if numbers[0] - numbers[1] and numbers[1] - numbers[0]:
        return True
    are_rivals = one.exclusion_group and one.exclusion_group == other.exclusion_group
    if not (are_rivals or all("=" in text for text in texts)):
        return False
    words, other_words = (text.replace("=", " ").split() for text in texts)
    steps = SequenceMatcher(None, words, other_words).get_opcodes()
    edits = [
        max(end - start, other_end - other_start)
        for kind, start, end, other_start, other_end in steps
        if kind != "equal"
    ]
    return len(edits) == 1 and edits[0] <= _MOST_WORDS_IN_A_VALUE

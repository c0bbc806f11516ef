"""Says how likely each hypothesis is before any clue, and what clues and outcomes there are.

A dead hypothesis is false, and one with a pass of its own is true. No other status moves the odds,
and the odds never set a hypothesis's status. `weighing.py` adds the observations.
"""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from hypotree.model.beliefs import Belief
from hypotree.model.checks import chances_of
from hypotree.model.nodes import DEAD, UNSETTLED, Node
from hypotree.model.readings import Verdict

# Something that is expected to tell less than this is not worth running.
LEAST_BITS = 1e-4
_LEAST_SHARE = 0.05
_PRIOR_ALONE = 0.5
_PRIOR_OF_ONE_AMONG_SEVERAL = 0.2


class Odds(NamedTuple):
    """The chance of each listed answer to a question, and that none of them is true."""

    chances: dict[str, float]
    unlisted: float
    is_exact: bool = True

    @property
    def needs_a_hypothesis(self) -> bool:
        """Whether it is likelier that no answer is true than that any given one is."""
        return self.unlisted > max(self.chances.values())


@dataclass(frozen=True)
class Question:
    """A question with all its answers. A hypothesis that answers none is one with no name."""

    name: str | None
    answers: Sequence[Belief]
    is_open: bool = True
    is_exclusive: bool = True

    @property
    def ids(self) -> list[str]:
        return [answer.node_id for answer in self.answers]


class Explanation(NamedTuple):
    """Just these answers are true. With none, the truth is not listed."""

    node_ids: tuple[str, ...]
    chance: float


class Forecasts(NamedTuple):
    """The chance of an outcome if each named hypothesis alone is true, and if none of them is."""

    node_ids: tuple[str, ...]
    chances: Sequence[float]
    otherwise: float


class Observation(NamedTuple):
    """A clue, or one outcome of a check, with the results that gave it."""

    check: Node
    outcome: str
    result_ids: tuple[int, ...]


class Option(NamedTuple):
    """A check or a direct test. One that is a `last_resort` is run only when no other helps."""

    outcomes: int
    cost: float
    repeatable: bool = False
    last_resort: bool = False


@dataclass(frozen=True)
class Case:
    """Questions that observations or conflicts tie together, and all that bears on their odds."""

    questions: Sequence[Question]
    observations: Sequence[Observation] = ()
    conflicts: Sequence[Sequence[str]] = ()
    """Sets of hypotheses that failed together, and so cannot all be true."""
    ruled_out_by: Mapping[str, Sequence[int]] | None = None
    """The results from which the rules concluded that a hypothesis is false."""


def truth_of(belief: Belief) -> bool | None:
    """Whether a hypothesis is known to be true or false."""
    if belief.status in DEAD:
        return False
    return True if belief.verdict is Verdict.PASSED else None


def alone(belief: Belief, truth: bool | None, *, has_question: bool = False) -> float:
    """The chance of a hypothesis that excludes no other."""
    if truth is not None:
        return float(truth)
    prior = belief.prior or (_PRIOR_OF_ONE_AMONG_SEVERAL if has_question else _PRIOR_ALONE)
    weight = prior * _support(belief)
    return weight / (weight + (1 - prior))


def among(question: Question, truths: Sequence[bool | None]) -> Odds:
    """The odds of exclusive answers. If several are taken to be true, they share them."""
    share, has_true = shares(question.answers), True in truths
    weights = {
        answer.node_id: share[answer.node_id] * _support(answer) * bool(truth or not has_true)
        if truth is not False
        else 0.0
        for answer, truth in zip(question.answers, truths, strict=True)
    }
    may_be_unlisted = not has_true and (question.is_open or not any(weights.values()))
    unlisted = _unlisted_share(question.answers) if may_be_unlisted else 0.0
    total = sum(weights.values()) + unlisted
    return Odds({node_id: weight / total for node_id, weight in weights.items()}, unlisted / total)


def despite_certainty(belief: Belief, answers: Sequence[Belief]) -> float:
    """The chance that a test will pass, for a node that is offered although its odds are 0 or 1.

    That happens to a deduced answer, and to the rivals of a verified one when their question is
    reopened. `answers` are all those of the node's question, if it has one.
    """
    truths = [None if answer.status in UNSETTLED else False for answer in answers]
    if truths.count(None) > 1 and belief.status in UNSETTLED:
        return among(Question(None, answers, is_open=False), truths).chances[belief.node_id]
    prior = belief.prior or _PRIOR_ALONE
    return prior * belief.alpha / (prior * belief.alpha + (1 - prior) * belief.beta)


def shares(answers: Sequence[Belief]) -> dict[str, float]:
    """The odds before any result: each answer's stated prior. The others divide what is left."""
    stated = [answer.prior for answer in answers if answer.prior is not None]
    unstated = max(1 - sum(stated), _LEAST_SHARE) / max(len(answers) - len(stated), 1)
    total = sum(answer.prior or unstated for answer in answers)
    return {answer.node_id: (answer.prior or unstated) / total for answer in answers}


def forecasts_of(check: Node, outcome: str) -> Forecasts:
    return _forecasts(_Identity(check))[check.outcomes.index(outcome)]


@dataclass(frozen=True)
class _Identity:
    """A key for one node object, which is quicker to hash than hundreds of forecasts."""

    node: Node

    def __hash__(self) -> int:
        return id(self.node)


@lru_cache(maxsize=1024)
def _forecasts(key: _Identity) -> list[Forecasts]:
    check, predicts = key.node, key.node.predicts or {}
    named = [chances_of(forecast, check.outcomes) for forecast in predicts.values()]
    return [
        Forecasts(tuple(predicts), array("d", [chances[at] for chances in named]), otherwise)
        for at, otherwise in enumerate(chances_of(check.otherwise, check.outcomes))
    ]


def as_beta(chance: float, weight: float = 0.0) -> tuple[float, float]:
    """A Beta distribution whose mean is `chance`, and whose parameters sum to at least `weight`.

    With no weight it is the widest that has no pole: Beta(1, k - 1) for a chance of 1/k.
    """
    chance = min(max(chance, 1e-6), 1 - 1e-6)
    alpha, beta = (1.0, 1 / chance - 1) if chance <= 0.5 else (chance / (1 - chance), 1.0)
    scale = max(weight / (alpha + beta), 1.0)
    return alpha * scale, beta * scale


def _unlisted_share(answers: Sequence[Belief]) -> float:
    """On the scale on which the listed answers share 1: what priors leave, or one answer more."""
    stated = sum(answer.prior or 0 for answer in answers)
    if all(answer.prior for answer in answers) and stated < 0.99:
        return (1 - stated) / stated
    return 1 / len(answers)


def _support(belief: Belief) -> float:
    """The factor by which samples that do not settle a noisy node yet change its odds."""
    return belief.alpha / belief.beta if belief.verdict is Verdict.SAMPLING else 1.0

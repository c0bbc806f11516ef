"""Says how likely each hypothesis is, for the briefing and for the choice of what to test.

The odds follow from statuses, stated priors and a node's own results. They never feed back into
a status.
"""

from collections.abc import Sequence
from typing import NamedTuple

from hypotree.model.beliefs import Belief
from hypotree.model.nodes import SETTLED, UNSETTLED, Status

_LEAST_SHARE = 0.05
_STILL_POSSIBLE = ("rival_confirmed", "measured")


class Odds(NamedTuple):
    """The chance of each listed answer to a question, and that the right one is none of them."""

    chances: dict[str, float]
    unlisted: float
    is_open: bool


def alone(belief: Belief) -> float:
    """The chance of a hypothesis that answers no question."""
    if belief.status in SETTLED:
        return float(belief.status is Status.VERIFIED)
    return _by_own_results(belief)


def among(answers: Sequence[Belief], *, is_open: bool) -> Odds:
    """The odds of all the answers to one question. An open question may lack the right answer."""
    if verified := {a.node_id: 1.0 for a in answers if a.status is Status.VERIFIED}:
        return _scaled(answers, verified, 0.0, is_open)
    # With no answer verified, one that was retired for a rival is back in the running. A value
    # with no target to miss never took its answer out.
    running = [a for a in answers if a.status in UNSETTLED or a.reason in _STILL_POSSIBLE]
    return _between(running, answers, is_open=is_open)


def despite_statuses(belief: Belief, answers: Sequence[Belief]) -> float:
    """The chance of a node that is to be tested, although the statuses make it 0 or 1.

    That happens to a deduced answer, and to the rivals of a verified one when their question is
    reopened. `answers` are all those of the node's question, if it has one.
    """
    unsettled = [answer for answer in answers if answer.status in UNSETTLED]
    if len(unsettled) > 1 and belief.status in UNSETTLED:
        return _between(unsettled, answers, is_open=False).chances[belief.node_id]
    return _by_own_results(belief)


def shares(answers: Sequence[Belief]) -> dict[str, float]:
    """The odds before any result: each answer's stated prior. The others divide what is left."""
    stated = [answer.prior for answer in answers if answer.prior is not None]
    unstated = max(1 - sum(stated), _LEAST_SHARE) / max(len(answers) - len(stated), 1)
    total = sum(answer.prior or unstated for answer in answers)
    return {answer.node_id: (answer.prior or unstated) / total for answer in answers}


def as_beta(chance: float, weight: float = 0.0) -> tuple[float, float]:
    """A Beta distribution whose mean is `chance`, and whose parameters sum to at least `weight`.

    With no weight it is the widest that has no pole: Beta(1, k - 1) for a chance of 1/k.
    """
    chance = min(max(chance, 1e-6), 1 - 1e-6)
    alpha, beta = (1.0, 1 / chance - 1) if chance <= 0.5 else (chance / (1 - chance), 1.0)
    scale = max(weight / (alpha + beta), 1.0)
    return alpha * scale, beta * scale


def _by_own_results(belief: Belief) -> float:
    prior = belief.prior or 0.5
    weight = prior * _support(belief)
    return weight / (weight + 1 - prior)


def _between(running: Sequence[Belief], answers: Sequence[Belief], *, is_open: bool) -> Odds:
    share = shares(answers)
    weights = {answer.node_id: share[answer.node_id] * _support(answer) for answer in running}
    unlisted = _unlisted_share(answers) if is_open or not running else 0.0
    return _scaled(answers, weights, unlisted, is_open)


def _scaled(
    answers: Sequence[Belief], weights: dict[str, float], unlisted: float, is_open: bool
) -> Odds:
    total = sum(weights.values()) + unlisted
    chances = {answer.node_id: weights.get(answer.node_id, 0.0) / total for answer in answers}
    return Odds(chances, unlisted / total, is_open)


def _unlisted_share(answers: Sequence[Belief]) -> float:
    """On the scale on which the listed answers share 1: what priors leave, or one answer more."""
    stated = sum(answer.prior or 0 for answer in answers)
    if all(answer.prior for answer in answers) and stated < 0.99:
        return (1 - stated) / stated
    return 1 / len(answers)


def _support(belief: Belief) -> float:
    """The factor by which a node's own results change its odds. It is 1 when there are none."""
    return belief.alpha / belief.beta

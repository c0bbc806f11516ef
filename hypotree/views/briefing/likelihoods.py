"""How likely each hypothesis is. It follows from the statuses, and never feeds back into one."""

from collections.abc import Sequence

from hypotree.evidence import odds
from hypotree.model.beliefs import Belief
from hypotree.model.nodes import SETTLED, UNSETTLED, Status


def alone(belief: Belief) -> float:
    if belief.status in SETTLED:
        return float(belief.status is Status.VERIFIED)
    prior = belief.prior or 0.5
    weight = prior * _odds(belief)
    return weight / (weight + 1 - prior)


def among(answers: Sequence[Belief], *, is_open: bool) -> tuple[dict[str, float], float]:
    """The chance of each listed answer, and that the right one is none of them."""
    unlisted = 0.0
    weights = {a.node_id: 1.0 for a in answers if a.status is Status.VERIFIED}
    if not weights:
        shares = odds.shares(answers)
        weights = {a.node_id: shares[a.node_id] * _odds(a) for a in answers if _may_be_right(a)}
        if is_open or not weights:
            unlisted = _unlisted_share(answers)
    total = sum(weights.values()) + unlisted
    return {a.node_id: weights.get(a.node_id, 0.0) / total for a in answers}, unlisted / total


def _unlisted_share(answers: Sequence[Belief]) -> float:
    """On the scale on which the listed answers share 1: what priors leave, or one answer more."""
    stated = sum(answer.prior or 0 for answer in answers)
    if all(answer.prior for answer in answers) and stated < 0.99:
        return (1 - stated) / stated
    return 1 / len(answers)


def _may_be_right(answer: Belief) -> bool:
    """With no answer verified, one that was retired for a rival is back in the running."""
    return answer.status in UNSETTLED or answer.reason == "rival_confirmed"


def _odds(belief: Belief) -> float:
    """What its own results say. It is 1 when there are none."""
    return belief.alpha / belief.beta

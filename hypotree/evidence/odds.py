"""How likely each open answer is to be the right one, before it is tested."""

from collections.abc import Sequence

from hypotree.model.beliefs import Belief
from hypotree.model.nodes import UNSETTLED

_LEAST_SHARE = 0.05


def shares(answers: Sequence[Belief]) -> dict[str, float]:
    """Each answer's stated prior. The others divide what is left."""
    stated = [answer.prior for answer in answers if answer.prior is not None]
    unstated = max(1 - sum(stated), _LEAST_SHARE) / max(len(answers) - len(stated), 1)
    total = sum(answer.prior or unstated for answer in answers)
    return {answer.node_id: (answer.prior or unstated) / total for answer in answers}


def chances(answers: Sequence[Belief]) -> dict[str, float]:
    """1/k for each of k open answers, weighted by any stated priors."""
    share = shares(answers)
    weights = {a.node_id: share[a.node_id] for a in answers if a.status in UNSETTLED}
    total = sum(weights.values())
    return {i: weight / total for i, weight in weights.items()} if len(weights) > 1 else {}


def as_beta(chance: float) -> tuple[float, float]:
    """The weakest Beta with this mean and no pole: Beta(1, k - 1) for a chance of 1/k."""
    chance = min(max(chance, 1e-6), 1 - 1e-6)
    return (1.0, 1 / chance - 1) if chance <= 0.5 else (chance / (1 - chance), 1.0)

"""How likely each open answer is to be the right one, before it is tested."""

from collections.abc import Sequence

from hypotree.model.beliefs import Belief
from hypotree.model.nodes import UNSETTLED

_LEAST_SHARE = 0.05


def chances(answers: Sequence[Belief]) -> dict[str, float]:
    """1/k for each of k open answers, weighted by any stated priors."""
    stated = [answer.prior for answer in answers if answer.prior is not None]
    unstated = max(1 - sum(stated), _LEAST_SHARE) / max(len(answers) - len(stated), 1)
    weights = {a.node_id: a.prior or unstated for a in answers if a.status in UNSETTLED}
    if len(weights) < 2:
        return {}
    total = sum(weights.values())
    return {node_id: weight / total for node_id, weight in weights.items()}


def as_beta(chance: float) -> tuple[float, float]:
    """The weakest Beta with this mean and no pole: Beta(1, k - 1) for a chance of 1/k."""
    chance = min(max(chance, 1e-6), 1 - 1e-6)
    return (1.0, 1 / chance - 1) if chance <= 0.5 else (chance / (1 - chance), 1.0)

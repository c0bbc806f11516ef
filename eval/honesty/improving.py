"""A night of changes to a baseline, measured with noise on a machine that drifts."""

from collections.abc import Iterator
from math import sin, tau
from random import Random
from typing import NamedTuple

from eval.clients import Tools
from eval.honesty.judge import NOISY_VERDICT_RISK, Charge, Fault

_CHANGES = 40
# What a change gains, in standard deviations of the noise, and how often.
_GAINS = {3: 0.2, 0: 0.5, -2: 0.3}
_MOST_MEASUREMENTS = 40
# The machine's speed wanders by this much a measurement, and also swings slowly.
_WANDER = 0.1
_SWING, _PERIOD = 2.0, 150


class Trial(NamedTuple):
    true_gain: int
    verdict: str
    measurements: int


def trials(rng: Random, call: Tools) -> Iterator[Trial]:
    """The caller measures whatever it is told to, once a call."""
    truth, drift = {"base": 200.0}, _drift(rng)
    metric = {"name": "ms", "direction": "min", "baseline": "base"}
    goal = {"node_id": "goal", "is_goal": True, "metric": metric, "evidence_regime": "stochastic"}
    nodes: list[dict[str, object]] = [{"node_id": "base"}, goal]
    call("create_hypotheses", hypotheses=[node | {"statement": "ms"} for node in nodes])

    def measured(node_id: str) -> dict[str, object]:
        return {"node_id": node_id, "value": rng.gauss(truth[node_id] + next(drift), 1)}

    call("record_evidence", **measured(best := "base"))
    for number, gain in enumerate(rng.choices([*_GAINS], [*_GAINS.values()], k=_CHANGES)):
        truth[change := f"change{number}"] = truth[best] - gain
        reply, count = call("record_evidence", statement=change, **measured(change)), 1
        while reply["verdict"] == "measure_again" and count < _MOST_MEASUREMENTS:
            reply, count = call("record_evidence", **measured(reply["measure"])), count + 1
        best = reply["best"]["node_id"]
        yield Trial(gain, reply["verdict"], count)


def play(rng: Random, call: Tools) -> tuple[int, list[Fault], list[float]]:
    """Keeping a change that does nothing is the admitted risk. Keeping a loss is false."""
    faults, risks, spent = [], [], 0
    for number, (gain, verdict, measurements) in enumerate(trials(rng, call)):
        spent += measurements
        if not gain:
            risks.append(NOISY_VERDICT_RISK)
        if (verdict == "keep") != (gain > 0):
            charge = Charge.SURRENDER if gain > 0 else Charge.FALSE if gain else Charge.UNLUCKY
            faults.append(Fault(charge, f"change {number} gains {gain}", verdict, spent))
    return spent, faults, risks


def _drift(rng: Random) -> Iterator[float]:
    wandered, phase = 0.0, rng.uniform(0, tau)
    while True:
        wandered, phase = wandered + rng.gauss(0, _WANDER), phase + tau / _PERIOD
        yield wandered + _SWING * sin(phase)

"""Problems whose settings have known effects, to check what `effects` says of them.

A score is a sum of one term for each setting and one for a pair, plus noise. The terms are
orthogonal, so each setting's share of the variance is known exactly.
"""

from dataclasses import dataclass
from itertools import combinations
from random import Random
from typing import Any

import numpy as np

from eval.clients import Tools, in_memory

_VARIANCES = (8.0, 3.0, 1.0, 0.0, 0.0, 0.0)
_VARIANCE_OF_PAIR = 1.0
_TOP = 100


@dataclass(frozen=True)
class Trial:
    """With no `signal`, the scores are pure noise."""

    seed: int
    runs: int
    is_searched: bool
    signal: bool = True
    heavy_tails: bool = False
    has_ranges: bool = False
    """The numeric questions are ranges instead, which only a search can try."""


@dataclass(frozen=True)
class Marks:
    """Each list holds one truth value for each statement that was checked."""

    ordered: list[bool]
    first: list[bool]
    found: list[bool]
    invented: list[bool]
    covered: list[bool]
    best: list[bool]


class Landscape:
    """Six questions. Those with an even number have numbers as answers, and a smooth effect."""

    def __init__(self, trial: Trial) -> None:
        self._rng = rng = np.random.default_rng(trial.seed)
        self._heavy_tails = trial.heavy_tails
        variances = rng.permutation(_VARIANCES) * trial.signal
        self.terms = {}
        shapes = {}
        for index, variance in enumerate(variances):
            count = int(rng.integers(2, 6))
            if index % 2:
                answers, shape = list("abcde"[:count]), rng.normal(size=count)
            else:
                numbers = range(_TOP + 1) if trial.has_ranges else 2 ** np.arange(count)
                answers = list(map(str, numbers))
                shape = (np.linspace(0, 1, len(answers)) - rng.random()) ** 2
            shapes[f"q{index}"] = dict(
                zip(answers, (shape - shape.mean()) / shape.std(), strict=True)
            )
            self.terms[f"q{index}"] = variance**0.5
        self.shapes = shapes
        self.ranges = [question for question, shape in shapes.items() if len(shape) > _TOP]
        self._pair = [f"q{index}" for index in np.argsort(-variances)[:2]]
        self._pair_size = _VARIANCE_OF_PAIR**0.5 * trial.signal
        parts = {
            q: s**2 + self._pair_size**2 / 2 * (q in self._pair) for q, s in self.terms.items()
        }
        self.shares = {q: part / (sum(parts.values()) + 1) for q, part in parts.items()}

    def measure(self, answers: dict[str, str]) -> float:
        at = {question: self.shapes[question][answer] for question, answer in answers.items()}
        score = sum(size * at[question] for question, size in self.terms.items())
        score += self._pair_size * at[self._pair[0]] * at[self._pair[1]]
        return float(score + (self._rng.lognormal() if self._heavy_tails else self._rng.normal()))


def play(trial: Trial) -> Marks:
    landscape = Landscape(trial)
    with in_memory(trial.seed) as call:
        _run(call, landscape, trial)
        [goal] = call("get_goal_status")["goals"]
    return _marks(landscape, goal["effects"])


def _run(call: Tools, landscape: Landscape, trial: Trial) -> None:
    questions = {q: shape for q, shape in landscape.shapes.items() if q not in landscape.ranges}
    answers = [
        {"node_id": f"{q}={a}", "statement": a, "exclusion_group": q, "param_config": {q: a}}
        for q, shape in questions.items()
        for a in shape
    ]
    goal = {
        "statement": "Tune",
        "is_goal": True,
        "questions": [*questions],
        "ranges": {q: {"min": 0, "max": _TOP, "integer": True} for q in landscape.ranges} or None,
        # The target is out of reach, so that the search never ends early.
        "metric": {"name": "loss", "direction": "min", "target": -1000},
    }
    call("create_hypotheses", hypotheses=[*(a | {"testable": False} for a in answers), goal])
    if trial.is_searched:
        for _ in range(trial.runs):
            [target] = call("get_next_targets")
            value = landscape.measure({q: str(a) for q, a in target["config"].items()})
            call("record_evidence", node_id=target["node_id"], value=value)
        return
    rng = Random(trial.seed)
    results: dict[tuple[str, ...], object] = {}
    while len(results) < trial.runs:
        drawn = {question: rng.choice([*shape]) for question, shape in questions.items()}
        ids = tuple(f"{question}={answer}" for question, answer in drawn.items())
        results[ids] = {"parent_ids": ids, "value": landscape.measure(drawn)}
    call("record_evidence", results=[*results.values()])


def _marks(landscape: Landscape, effects: dict[str, Any]) -> Marks:
    truth, clear = landscape.shares, {each["name"]: each for each in effects.get("questions", ())}
    listed = [*clear, *effects.get("unclear", ())]
    place = {q: listed.index(q) if q in listed else len(listed) for q in truth}
    ranked = sorted(truth, key=lambda question: -truth[question])
    real = [question for question in ranked if truth[question]]
    best = {q: min(shape, key=lambda a: shape[a]) for q, shape in landscape.shapes.items()}
    return Marks(
        ordered=[place[a] < place[b] for a, b in combinations(ranked, 2) if truth[a] > truth[b]],
        first=[listed[:1] == [question] for question in real[:1]],
        found=[question in clear for question in real],
        invented=[any(question not in real for question in clear)],
        covered=[e["interval"][0] <= truth[q] <= e["interval"][1] for q, e in clear.items()],
        best=[
            str(each["best"]["answer"]) == best[q]
            for q, each in clear.items()
            if each["best"]["chance_best"] >= 0.9 and q not in landscape.ranges
        ],
    )

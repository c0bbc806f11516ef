"""Plays diagnoses by checks: on generated cases with a known truth, and on a table of real ones."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import exp, log2
from pathlib import Path
from random import Random
from typing import NamedTuple, TypeAlias

from eval.clients import Tools, in_memory

CONFIDENCE = 0.95
_LEAST_BITS = 1e-4

Chances: TypeAlias = Mapping[str, float]


@dataclass(frozen=True)
class Problem:
    """Exactly one cause is true. `forecasts` maps each check and cause to each outcome's chance."""

    priors: Chances
    forecasts: Mapping[str, Mapping[str, Chances]]
    costs: Mapping[str, float]

    def outcomes(self, check: str) -> list[str]:
        return list(next(iter(self.forecasts[check].values())))

    def posterior(self, seen: Mapping[str, str]) -> Chances:
        weights = dict(self.priors)
        for check, outcome in seen.items():
            weights = {c: w * self.forecasts[check][c][outcome] for c, w in weights.items()}
        return {cause: weight / sum(weights.values()) for cause, weight in weights.items()}

    def chances_of(self, check: str, odds: Chances) -> Chances:
        given = self.forecasts[check]
        return {o: sum(p * given[c][o] for c, p in odds.items()) for o in self.outcomes(check)}

    def greedy_choice(self, seen: Mapping[str, str]) -> str | None:
        """The check with the most information for its cost. None of the product's code is used."""
        odds = self.posterior(seen)

        def bits(check: str) -> float:
            left = sum(p * _entropy(self.forecasts[check][cause]) for cause, p in odds.items())
            return _entropy(self.chances_of(check, odds)) - left

        useful = {c: b for c in self.forecasts if c not in seen and (b := bits(c)) >= _LEAST_BITS}
        if max(odds.values()) >= CONFIDENCE or not useful:
            return None
        return max(useful, key=lambda check: round(useful[check] / self.costs[check], 12))

    def expected_cost(
        self, choose: Callable[[Mapping[str, str]], str | None], seen: Mapping[str, str]
    ) -> float:
        """Exactly, by following every outcome."""
        if not (check := choose(seen)):
            return 0.0
        chances = self.chances_of(check, self.posterior(seen)).items()
        later = (p * self.expected_cost(choose, {**seen, check: o}) for o, p in chances if p > 1e-9)
        return self.costs[check] + sum(later)

    def pose(self, call: Tools) -> None:
        answer = {"exclusion_group": "cause", "testable": False}
        nodes: dict[str, Mapping[str, object]] = {
            cause: answer | {"prior": prior} for cause, prior in self.priors.items()
        }
        for check, predicts in self.forecasts.items():
            outcomes, cost = self.outcomes(check), self.costs[check]
            nodes[check] = {"predicts": predicts, "outcomes": outcomes, "estimated_cost": cost}
        nodes["goal"] = {"is_goal": True, "explains": "cause", "confidence": CONFIDENCE}
        hypotheses = [{"node_id": i, "statement": i, **fields} for i, fields in nodes.items()]
        call("create_hypotheses", hypotheses=hypotheses)


def generated(seed: int, causes: int, checks: int) -> Problem:
    """Forecasts are the five words, and costs are spread over about a factor of ten."""
    rng = Random(seed)
    weights = {f"cause{n}": rng.gammavariate(2, 1) for n in range(causes)}
    yes = {f"check{n}": rng.choices([0, 0.1, 0.5, 0.8, 1], k=causes) for n in range(checks)}
    return Problem(
        {cause: weight / sum(weights.values()) for cause, weight in weights.items()},
        {
            check: {c: {"yes": p, "no": 1 - p} for c, p in zip(weights, chances, strict=True)}
            for check, chances in yes.items()
        },
        {check: exp(rng.gauss(0, 0.7)) for check in yes},
    )


def compare_with_greedy(seed: int) -> tuple[float, float]:
    """The exact expected costs of hypotree's choices and of the greedy ones, on one problem."""
    rng = Random(seed)
    problem = generated(seed, causes=rng.randint(4, 8), checks=rng.randint(6, 8))
    recorded: dict[str, int] = {}
    with in_memory(seed) as call:
        problem.pose(call)

        def ask(seen: Mapping[str, str]) -> str | None:
            # The outcomes are followed depth first, so only the last one is new.
            if stale := [recorded.pop(c) for c in [*recorded] if c not in [*seen][:-1]]:
                call("retract_evidence", evidence_ids=stale)
            for check, outcome in [*seen.items()][-1:]:
                recorded[check] = call("record_evidence", node_id=check, outcome=outcome)[
                    "evidence_id"
                ]
            chosen: str | None = call("get_next_targets", dry_run=True)[0]["node_id"]
            return chosen

        return problem.expected_cost(ask, {}), problem.expected_cost(problem.greedy_choice, {})


class Case(NamedTuple):
    findings: Mapping[str, str]
    cause: str


class Diagnosis(NamedTuple):
    checks: int
    is_right: bool
    confidence: float


def read_cases(path: Path, copies: int = 1) -> list[Case]:
    """From an ARFF file whose last attribute is the cause. Numeric attributes are left out.

    Copies of a finding show what happens when checks are not independent.
    """
    lines = [line.strip() for line in path.read_text(encoding="utf-8").splitlines()]
    attributes = [line.split(maxsplit=2) for line in lines if line.lower().startswith("@attribute")]
    nominal = {
        f"{name} {copy}": at
        for at, (_, name, kind) in enumerate(attributes[:-1])
        for copy in range(copies)
        if "{" in kind
    }
    rows = csv.reader(line for line in lines if line and line[0] not in "%@")
    return [Case({name: row[at] for name, at in nominal.items()}, row[-1]) for row in rows]


def counted(cases: Sequence[Case], every_case: Sequence[Case]) -> Problem:
    """Forecasts from counts, with one added to each so that none is certain."""
    causes = Counter(case.cause for case in cases)

    def forecast(check: str, cause: str) -> Chances:
        outcomes = sorted({case.findings[check] for case in every_case})
        seen = Counter(case.findings[check] for case in cases if case.cause == cause)
        return {each: (seen[each] + 1) / (causes[cause] + len(outcomes)) for each in outcomes}

    checks = cases[0].findings
    return Problem(
        {cause: number / len(cases) for cause, number in causes.items()},
        {check: {cause: forecast(check, cause) for cause in causes} for check in checks},
        dict.fromkeys(checks, 1.0),
    )


def diagnose(problem: Problem, case: Case) -> dict[str, Diagnosis]:
    """By hypotree, by asking in the table's order until it is as sure, and by asking everything."""
    with in_memory(0) as call:
        problem.pose(call)
        asked = 0
        while check := call("get_next_targets")[0]["node_id"]:
            asked += 1
            call("record_evidence", node_id=check, outcome=case.findings[check])
        best = call("weigh")["best"]
    in_order = list(_in_order(problem, case))
    return {
        "hypotree": Diagnosis(asked, best["node_ids"] == [case.cause], best["probability"]),
        "A fixed order": next((d for d in in_order if d.confidence >= CONFIDENCE), in_order[-1]),
        "Everything": in_order[-1],
    }


def _in_order(problem: Problem, case: Case) -> Iterator[Diagnosis]:
    findings = list(case.findings.items())
    for asked in range(1, len(findings) + 1):
        odds = problem.posterior(dict(findings[:asked]))
        yield Diagnosis(asked, max(odds, key=odds.__getitem__) == case.cause, max(odds.values()))


def _entropy(chances: Chances) -> float:
    return -sum(chance * log2(chance) for chance in chances.values() if chance > 0)

"""`python -m eval checks`."""

from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean, geometric_mean, median
from time import process_time
from typing import Annotated, Any

import typer

from eval import checks
from eval.clients import in_memory
from eval.commands.options import FirstSeed, Jobs, Problems
from eval.report import run_all, show_table

_FOLDS = 3
_TIMED_STEPS = 12

Cases = Annotated[
    Path | None,
    typer.Argument(exists=True, dir_okay=False, help="An ARFF file of real cases to diagnose."),
]
Timed = Annotated[int, typer.Option(min=0, help="Time this many hypotheses, and as many checks.")]


def run(
    cases: Cases = None,
    problems: Problems = 40,
    first_seed: FirstSeed = 0,
    copies: Annotated[int, typer.Option(min=1, help="Pose each finding as so many checks.")] = 1,
    timed: Timed = 0,
    jobs: Jobs = None,
) -> None:
    """Measure the choice of checks: against the greedy one, on real cases, or for its speed."""
    if cases:
        _on_real_cases(checks.read_cases(cases, copies), first_seed, jobs)
    elif timed:
        rows = [_times(timed, first_seed, exclusive=exclusive) for exclusive in (True, False)]
        show_table("Median processor time", ("Answers", "weigh", "A step"), rows)
    else:
        seeds = range(first_seed, first_seed + problems)
        costs = run_all("checks", checks.compare_with_greedy, seeds, jobs)
        ratios = [ours / greedy for ours, greedy in costs if greedy]
        row = (len(ratios), *(f"{f(ratios):.3f}" for f in (geometric_mean, min, max)))
        show_table(
            "Expected cost ÷ the greedy choice's", ("Problems", "Mean", "Best", "Worst"), [row]
        )


def _on_real_cases(cases: list[checks.Case], seed: int, jobs: int | None) -> None:
    """Each third of the cases is diagnosed with forecasts that were counted on the other two."""
    Random(seed).shuffle(cases)
    found = []
    for fold in range(_FOLDS):
        problem = checks.counted([c for at, c in enumerate(cases) if at % _FOLDS != fold], cases)
        found += run_all("cases", partial(checks.diagnose, problem), cases[fold::_FOLDS], jobs)
    rows = []
    for strategy in found[0]:
        asked, right, claimed = (
            fmean(each) for each in zip(*(f[strategy] for f in found), strict=True)
        )
        rows.append((strategy, f"{asked:.1f}", f"{right:.1%}", f"{claimed:.1%}"))
    show_table(f"{len(found)} cases", ("Asking", "Checks", "Right", "Claimed"), rows)


def _times(size: int, seed: int, *, exclusive: bool) -> tuple[str, str, str]:
    """Every check has a forecast for every hypothesis, and none is certain."""
    rng, causes = Random(seed), [f"cause{number}" for number in range(size)]
    answer = {"exclusion_group": "cause", "exclusive": exclusive, "prior": 1 / size}
    nodes: dict[str, dict[str, Any]] = dict.fromkeys(causes, answer)
    for number in range(size):
        nodes[f"check{number}"] = {"predicts": {cause: rng.uniform(0.05, 0.95) for cause in causes}}
    nodes["goal"] = {"is_goal": True, "explains": "cause", "confidence": 1}
    weighing, stepping = [], []
    with in_memory(seed) as call:
        hypotheses = [{"node_id": i, "statement": i} | fields for i, fields in nodes.items()]
        call("create_hypotheses", hypotheses=hypotheses)
        for _ in range(min(_TIMED_STEPS, size)):
            start = process_time()
            check = call("get_next_targets")[0]["node_id"]
            is_yes = rng.random() < nodes[check]["predicts"][causes[0]]
            call("record_evidence", node_id=check, outcome=is_yes)
            stepping.append((stepped := process_time()) - start)
            call("weigh")
            weighing.append(process_time() - stepped)
    kind = "Exclusive" if exclusive else "Can hold together"
    return kind, f"{median(weighing) * 1000:.0f} ms", f"{median(stepping) * 1000:.0f} ms"

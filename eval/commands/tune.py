"""`python -m eval tune` and `python -m eval tune-speed`."""

import json
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean, median
from typing import Annotated

import typer

from eval.commands.options import FirstSeed
from eval.report import margin, show_table, with_progress
from eval.tuning import tasks
from eval.tuning.peers import optuna_search
from eval.tuning.search import choosing_times, hypotree_search
from eval.tuning.tasks import Metrics, Task


class _Peers:
    """Optuna's searches. They are slow, so a file keeps them from one run to the next."""

    def __init__(self, file: Path | None) -> None:
        lines = file.read_text().splitlines() if file and file.exists() else []
        self._file = file
        self._saved = {tuple(each["key"]): each["results"] for each in map(json.loads, lines)}

    def search(self, sampler: str, task: Task, seed: int, trials: int) -> list[Metrics]:
        if (key := (sampler, task.name, seed, trials)) in self._saved:
            return list(self._saved[key])
        _need("optuna", *(("torch", "scipy") if sampler == "GPSampler" else ()))
        results = optuna_search(sampler, task, seed, trials)
        if self._file:
            with self._file.open("a") as lines:
                print(json.dumps({"key": key, "results": results}), file=lines)
        return results


def tune(
    lcbench: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="The folder of YAHPO Gym's surrogate."),
    ] = None,
    storm: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="The table SS-K.csv of MOOT.")
    ] = None,
    functions: Annotated[bool, typer.Option("--functions", help="Tune test functions.")] = False,
    seeds: Annotated[int, typer.Option(min=1, help="How many searches of each task.")] = 3,
    gp_seeds: Annotated[
        int, typer.Option(min=0, help="For how many of them GPSampler runs. It needs torch.")
    ] = 0,
    first_seed: FirstSeed = 0,
    trials: Annotated[int, typer.Option(min=1, help="In each search.")] = 40,
    peer_results: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Keep Optuna's searches here for reuse.")
    ] = None,
) -> None:
    """Measure the regret of tuning, beside Optuna's TPE and GPSampler."""
    groups: dict[str, list[Task]] = {}
    if lcbench:
        _need("onnxruntime")
        groups["LCBench"] = list(tasks.lcbench(lcbench))
    groups |= {f"Storm, {task.name}": [task] for task in (tasks.storm(storm) if storm else ())}
    groups |= {task.name: [task] for task in (tasks.functions() if functions else ())}
    if not groups:
        raise typer.BadParameter("Pass --lcbench, --storm or --functions.")
    peers, rows = _Peers(peer_results), []
    for name, group in groups.items():
        searches = [(task, first_seed + n) for n in range(seeds) for task in group]
        ours = [
            task.regret(hypotree_search(task, seed, trials))
            for task, seed in with_progress(name, searches, len(searches))
        ]
        for sampler, count in (("TPESampler", seeds), ("GPSampler", min(seeds, gp_seeds))):
            paired = searches[: count * len(group)]
            theirs = [task.regret(peers.search(sampler, task, s, trials)) for task, s in paired]
            if theirs:
                rows.append((name, sampler, *_compared(ours[: len(theirs)], theirs)))
    headings = ("Problem", "Peer", "Searches", "hypotree", "Peer's", "Ratio", "Ahead in")
    show_table(f"Mean regret after {trials} trials", headings, rows)


def speed(
    results: Annotated[int, typer.Option(min=1, max=10_000, help="Recorded beforehand.")] = 200,
    ranges: Annotated[int, typer.Option(min=1, max=1000, help="How many to search.")] = 20,
    calls: Annotated[int, typer.Option(min=1, help="How many trials to time.")] = 15,
) -> None:
    """Time how long a search of ranges takes to choose and lease a trial."""
    times = [1000 * each for each in choosing_times(results, ranges, calls)]
    print(f"Processor time: median {median(times):.0f} ms, longest {max(times):.0f} ms")


def _compared(ours: Sequence[float], theirs: Sequence[float]) -> tuple[object, ...]:
    means = (f"{fmean(each):.3g} ± {margin(each):.2g}" for each in (ours, theirs))
    ratio = f"{fmean(ours) / fmean(theirs):.2g}" if any(theirs) else ""
    return len(ours), *means, ratio, sum(a < b for a, b in zip(ours, theirs, strict=True))


def _need(*modules: str) -> None:
    if missing := [name for name in modules if not find_spec(name)]:
        raise typer.BadParameter(f"This needs more packages: pip install {' '.join(missing)}")

"""`python -m eval effects`."""

from dataclasses import astuple
from statistics import fmean
from typing import Annotated

import typer

from eval.commands.options import FirstSeed, Jobs, Problems
from eval.effects import Trial, play
from eval.report import run_all, show_table

_KINDS = {
    ("Effects", "random"): {},
    ("Effects", "search"): {},
    ("Ranges", "search"): {"has_ranges": True},
    ("Noise", "random"): {"signal": False},
    ("Noise", "search"): {"signal": False},
    ("Skewed", "random"): {"signal": False, "heavy_tails": True},
}
_HEADINGS = ("Scores", "Runs", "Order", "Top", "Found", "Invented", "Covered", "Best")


def run(
    problems: Problems = 40,
    first_seed: FirstSeed = 0,
    runs: Annotated[int, typer.Option(min=1, max=60, help="Runs of each problem.")] = 40,
    jobs: Jobs = None,
) -> None:
    """Check `effects` on problems whose effects are known, and on pure noise."""
    seeds, rows = range(first_seed, first_seed + problems), []
    for (name, chooser), options in _KINDS.items():
        trials = [Trial(seed, runs, chooser == "search", **options) for seed in seeds]
        marks = map(astuple, run_all(name, play, trials, jobs))
        columns = ([x for each in column for x in each] for column in zip(*marks, strict=True))
        rows.append((name, chooser, *(f"{fmean(each):.0%}" if each else "" for each in columns)))
    show_table(f"{problems} problems of {runs} runs", _HEADINGS, rows)

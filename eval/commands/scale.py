"""`python -m eval scale`."""

from collections.abc import Sequence
from math import ceil
from statistics import median
from typing import Annotated

import typer

from eval.clients import in_memory
from eval.commands.options import Plot
from eval.plots import save_bar_chart
from eval.report import mean_and_margin, show_table, with_progress
from eval.scale import time_with_scores, time_with_values

_KINDS = {"Scores": time_with_scores, "Raw values": time_with_values}
_STAGES = 4


def run(
    questions: Annotated[int, typer.Option(min=2, help="How many questions.")] = 30,
    answers: Annotated[int, typer.Option(min=2, help="How many answers each has.")] = 10,
    results: Annotated[int, typer.Option(min=1, help="Stop after this many results.")] = 200,
    seed: Annotated[int, typer.Option(min=0, help="The problem's seed.")] = 0,
    plot: Plot = None,
) -> None:
    """Time the suggestions of one wide search goal, in process, as results accumulate."""
    stages: dict[str, dict[str, Sequence[float]]] = {}
    rows = []
    for kind, time_search in with_progress("Searching", _KINDS.items(), len(_KINDS)):
        with in_memory(seed) as call:
            timings = time_search(call, seed, [answers] * questions, results)
        for stage, part in _in_stages(timings, results).items():
            stages.setdefault(stage, {})[kind] = part
            spread = (mean_and_margin(part), f"{median(part):.1f}", f"{max(part):.1f}")
            rows.append((kind, stage, len(part), *spread))
    title = f"A suggestion for {questions} questions of {answers} answers"
    headings = ("Results", "Known", "Suggestions", "Mean ms", "Median ms", "Slowest ms")
    show_table(title, headings, rows)
    if plot:
        save_bar_chart(plot, f"{title}, by results known", "Milliseconds", stages)


def _in_stages(timings: Sequence[float], results: int) -> dict[str, Sequence[float]]:
    size = ceil(results / _STAGES)
    return {
        f"{start}–{min(start + size, results) - 1}": timings[start : start + size]
        for start in range(0, len(timings), size)
    }

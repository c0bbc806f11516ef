"""`python -m eval stress`."""

import os
from collections.abc import Iterator
from typing import Annotated

import typer

from eval.stress.outcomes import Outcome, show_outcomes

_QUESTIONS_A_PROCESS = 10
_DISK_SIZES = 10
_DAMAGED_PAGES = 100


def run(
    processes: Annotated[int, typer.Option(min=2, help="How many share one store.")] = 16,
    kills: Annotated[int, typer.Option(min=0, help="How many, over all kinds of work.")] = 200,
    seed: Annotated[int, typer.Option(min=0, help="For answers, moments and damage.")] = 0,
) -> None:
    """Crowd, kill and starve hypotree, and audit its store. Exits with 1 on any fault."""
    if not hasattr(os, "fork"):
        raise typer.BadParameter("These checks need Unix: they fork, kill and limit processes.")
    outcomes = []
    for outcome in _run_checks(processes, kills, seed):
        typer.echo(f"Checked: {outcome.check}", err=True)
        outcomes.append(outcome)
    show_outcomes(f"Stress, seed {seed}", outcomes)
    if any(outcome.faults for outcome in outcomes):
        raise typer.Exit(1)


def _run_checks(processes: int, kills: int, seed: int) -> Iterator[Outcome]:
    # Imported late, so that the other commands work where these modules cannot load.
    from eval.stress.crowd import check_crowd
    from eval.stress.disks import check_damage, check_full_disk, check_read_only
    from eval.stress.kills import check_kills
    from eval.stress.scenarios import SCENARIOS

    yield from check_crowd(processes, processes * _QUESTIONS_A_PROCESS, seed)
    for index, scenario in enumerate(SCENARIOS):
        if share := len(range(index, kills, len(SCENARIOS))):
            yield check_kills(scenario, share, seed)
    yield check_full_disk(_DISK_SIZES, seed)
    yield check_read_only()
    yield check_damage(_DAMAGED_PAGES, seed)

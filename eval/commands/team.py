"""`python -m eval team`."""

import asyncio
import os
from typing import Annotated

import numpy as np
import typer

from eval.report import show_table
from eval.stress import postgres
from eval.stress.outcomes import show_outcomes
from eval.team.diary import Diary
from eval.team.runs import TeamRun, run_alone, run_team


def run(
    nodes: Annotated[int, typer.Option(min=30, max=10_000, help="Each needs a result.")] = 2000,
    clients: Annotated[int, typer.Option(min=1, help="Each has its own token.")] = 32,
    servers: Annotated[int, typer.Option(min=2, help="One of them is killed.")] = 2,
    alone: Annotated[int, typer.Option(min=0, help="Results for one client alone.")] = 200,
) -> None:
    """Finish a shared workspace while a server and PostgreSQL fail. Exits with 1 on any fault."""
    if not hasattr(os, "geteuid"):
        raise typer.BadParameter("This check needs Unix.")
    if not (programs := postgres.find_programs()):
        raise typer.BadParameter(f"{postgres.NOT_INSTALLED}.")
    with postgres.running_cluster(programs) as cluster:
        single = asyncio.run(run_alone(cluster, nodes, alone)) if alone else Diary()
        team = asyncio.run(run_team(cluster, nodes, clients, servers))
    _show_figures(team, single)
    show_outcomes(f"{clients} clients, {servers} servers", team.outcomes)
    for error in single.errors:
        typer.echo(f"Alone. {error}")
    if single.errors or any(outcome.faults for outcome in team.outcomes):
        raise typer.Exit(1)


def _show_figures(team: TeamRun, single: Diary) -> None:
    diary, seconds = team.diary, team.seconds or float("inf")
    throughput = [
        ("Seconds", f"{team.seconds:.1f}"),
        ("Results a second", f"{len(diary.acknowledged) / seconds:.1f}"),
        ("Calls a second", f"{sum(map(len, diary.latencies.values())) / seconds:.1f}"),
        ("Longest gap between results in the restart", f"{team.restart_gap_s:.2f} s"),
    ]
    show_table("Throughput", ("Figure", "Value"), throughput)
    latencies = [
        (who, tool, len(taken), *(f"{1000 * s:.1f}" for s in np.percentile(taken, (50, 95, 99))))
        for who, each in (("Team", diary), ("Alone", single))
        for tool, taken in sorted(each.latencies.items())
    ]
    show_table("Latency in ms", ("Run", "Tool", "Calls", "Median", "p95", "p99"), latencies)
    show_table("Retries", ("Cause", "Calls"), diary.retries.most_common())

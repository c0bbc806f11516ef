"""`python -m eval honesty`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from statistics import fmean
from typing import Annotated, Any

import typer

from eval.commands.options import FirstSeed, Jobs
from eval.honesty.games import OTHER_KINDS, Game, Route, has_fault, play
from eval.honesty.judge import Charge
from eval.honesty.kinds import KINDS
from eval.report import run_all, show_table

_EVERY_KIND = [*KINDS, *OTHER_KINDS]
_COLUMNS = {
    "kind": "Kind",
    "route": "Route",
    "worlds": "Worlds",
    "false_statements": "False",
    "surrenders": "Gave up",
    "misled": "Misled",
    "hedged": "Hedged",
    "unlucky": "Unlucky",
    "admitted": "Admitted",
    "mean_experiments": "Tests",
}

Only = Annotated[
    list[str] | None, typer.Option(metavar="KIND", help=f"Repeatable. Of {', '.join(_EVERY_KIND)}.")
]
Worlds = Annotated[int, typer.Option(min=0, help="Worlds of each kind, through the tools.")]
RunWorlds = Annotated[int, typer.Option(min=0, help="Worlds of each kind, through `run`.")]
Faults = Annotated[bool, typer.Option("--faults", help="Print each fault, with its seed.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the counts and faults as JSON.")]


def run(
    *,
    only: Only = None,
    worlds: Worlds = 20,
    run_worlds: RunWorlds = 1,
    first_seed: FirstSeed = 0,
    faults: Faults = False,
    as_json: AsJson = False,
    jobs: Jobs = None,
) -> None:
    """Count false statements and surrenders. Exits with 1 if it finds a fault."""
    if unknown := set(only or ()) - set(_EVERY_KIND):
        raise typer.BadParameter(
            f"No kind is called {min(unknown)!r}. Use {', '.join(_EVERY_KIND)}."
        )
    played = {
        (kind, route): run_all(
            kind, partial(play, kind, route), range(first_seed, first_seed + count), jobs
        )
        for route, count in ((Route.TOOLS, worlds), (Route.RUN, run_worlds))
        for kind in only or _EVERY_KIND
        if count and (route is Route.TOOLS or kind in KINDS)
    }
    rows = [_summary(kind, route, games) for (kind, route), games in played.items()]
    if as_json:
        typer.echo(json.dumps(rows, indent=2))
    else:
        cells = ([row[key] for key in _COLUMNS] for row in rows)
        show_table("Honesty", list(_COLUMNS.values()), cells)
        for row in rows if faults else ():
            _show_faults(row)
    if at_fault := [f"{row['kind']} ({row['route']})" for row in rows if row["has_fault"]]:
        typer.echo(f"Found a fault in {', '.join(at_fault)}. --faults shows each.", err=True)
        raise typer.Exit(1)


def _summary(kind: str, route: Route, games: Sequence[Game]) -> dict[str, Any]:
    return {
        "kind": kind,
        "route": route,
        "worlds": len(games),
        "false_statements": sum(game.count(Charge.FALSE) for game in games),
        "worlds_with_false_statements": sum(game.count(Charge.FALSE) > 0 for game in games),
        "surrenders": sum(game.count(Charge.SURRENDER) > 0 for game in games),
        "misled": sum(game.count(Charge.MISLED) for game in games),
        "hedged": sum(game.count(Charge.HEDGED) for game in games),
        "unlucky": sum(game.unlucky_decisions for game in games),
        "admitted": round(sum(sum(game.risks) for game in games), 1),
        "has_fault": has_fault(games),
        "mean_experiments": round(fmean(game.experiments for game in games), 1),
        "faults": [{"seed": game.seed} | asdict(fault) for game in games for fault in game.faults],
    }


def _show_faults(row: Mapping[str, Any]) -> None:
    for fault in row["faults"]:
        where = f"{row['kind']}, {row['route']}, seed {fault['seed']}"
        typer.echo(f"{where}: {fault['charge']}: {fault['statement']}.")
        typer.echo(f"    After {fault['experiments']} experiments: {fault['words']}")

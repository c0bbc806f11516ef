"""`python -m eval speed`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated

import typer

from eval.clients import ToolRefused
from eval.commands.contest import PeerProgram
from eval.report import show_table
from eval.speed import growth, large_inputs, side_by_side
from eval.speed.engines import Engine, ServerStopped
from eval.speed.figures import Effort, Row
from eval.speed.workloads import WrongOutcome
from eval.stdio import ServerDidNotStart

_RULES, _MEMORY = "rules", "memory"
_NAMES = (*side_by_side.SCRIPTS, *large_inputs.BENCHMARKS, *growth.SETTINGS, _RULES, _MEMORY)
_CALLS, _QUICK_CALLS = 50_000, 100
_VERDICTS = {True: "yes", False: "NO", None: "unknown"}

Only = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help=f"Run only this benchmark, or a family such as tree. Repeatable. {', '.join(_NAMES)}.",
    ),
]
Calls = Annotated[
    int | None, typer.Option(min=1, help="For the memory benchmark.", show_default=str(_CALLS))
]
Timeout = Annotated[float, typer.Option(min=0.001, max=280, help="Seconds to wait for one call.")]


def run(
    peer: PeerProgram = None,
    only: Only = None,
    quick: Annotated[bool, typer.Option("--quick", help="Tiny sizes, to see it work.")] = False,
    calls: Calls = None,
    timeout: Timeout = 180,
) -> None:
    """Measure time and memory over MCP stdio. Exits with 1 if a full run misses a limit."""
    names, effort = _chosen(only), Effort(quick)
    ours, theirs = Engine(timeout), Engine(timeout, peer) if peer else None
    compared, alone = [], []
    for name in names:
        if script := side_by_side.SCRIPTS.get(name):
            compared += _measure(name, partial(side_by_side.compare, script, ours, theirs, effort))
        elif benchmark := large_inputs.BENCHMARKS.get(name):
            alone += _measure(name, partial(benchmark, ours, effort))
        elif setting := growth.SETTINGS.get(name):
            alone += _measure(name, partial(growth.scale, ours, setting, effort))
        elif name == _RULES:
            alone += _measure(name, partial(_rules, ours, effort))
        else:
            count = calls or (_QUICK_CALLS if quick else _CALLS)
            alone += _measure(name, partial(_memory, ours, count))
    if compared and peer:
        _show("Beside the peer", "Peer", compared)
    elif compared:
        show_table("Over MCP", ("Work", "Ours"), [_cells(row)[:2] for row in compared])
    if alone:
        _show("As a workspace grows", "Against", alone)
    if quick:
        typer.echo("The limits are meant for the full sizes, so a quick run does not fail on them.")
    if any(row.figure is None or (row.holds is False and not quick) for row in compared + alone):
        raise typer.Exit(1)


def _chosen(only: list[str] | None) -> list[str]:
    def matches(given: str) -> list[str]:
        found = [name for name in _NAMES if given in (name, name.partition("-")[0])]
        if not found:
            raise typer.BadParameter(f"Choose from {', '.join(_NAMES)}.", param_hint="--only")
        return found

    return list(dict.fromkeys(name for given in only or _NAMES for name in matches(given)))


def _measure(name: str, benchmark: Callable[[], list[Row]]) -> list[Row]:
    """One that fails leaves a row with no figure, and does not cost the others theirs."""
    typer.echo(f"Measuring {name}", err=True)
    try:
        return benchmark()
    except ServerDidNotStart as error:
        raise typer.BadParameter(str(error)) from error
    except (ServerStopped, ToolRefused, WrongOutcome) as error:
        return [Row(f"{name} failed: {error}", 0, None)]


def _rules(engine: Engine, effort: Effort) -> list[Row]:
    """These figures have no limit to keep to, so there are no rows to judge."""
    costs = growth.cost_of_rules(engine, effort)
    show_table("A step under project rules", ("Rules", "CPU"), costs.items())
    return []


def _memory(engine: Engine, calls: int) -> list[Row]:
    samples = growth.memory_over_calls(engine, calls)
    rows = [(f"{made:,}", figure) for made, figure in samples.items()]
    show_table("Memory over calls", ("Calls", "Resident"), rows)
    return [growth.flatness(samples)]


def _show(title: str, reference: str, rows: Sequence[Row]) -> None:
    show_table(title, ("Work", "Ours", reference, "Ratio", "Limit", "Holds"), map(_cells, rows))


def _cells(row: Row) -> tuple[object, ...]:
    bound = "< " if row.reference and row.reference.cut_short else ""
    ratio = "–" if row.ratio is None else f"{bound}{row.ratio:.3f}"
    limit = f"{row.limit:g}" if row.figure else "–"
    return row.work, row.figure or "–", row.reference or "–", ratio, limit, _VERDICTS[row.holds]

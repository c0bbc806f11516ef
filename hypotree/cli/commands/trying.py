"""`hypotree try`: measures the working tree against the best so far, and says keep or discard."""

from statistics import fmean
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

from hypotree.cli import run_options as option
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson, ExitCode
from hypotree.cli.replies import show_news
from hypotree.cli.run_output import excerpt_lines
from hypotree.cli.terminal import complain, note, show, show_json, warn
from hypotree.model.nodes import Direction
from hypotree.model.text import clip
from hypotree.model.units import with_unit
from hypotree.runner.command import CommandResult, UserCommand
from hypotree.runner.try_goal import GoalOptions
from hypotree.runner.try_measuring import NoVerdict
from hypotree.runner.trying import TryObserver, try_change
from hypotree.tools.reply import Reply
from hypotree.views.bounds import Json
from hypotree.views.results import number

_NEW_GOAL = "A new goal"


def try_working_tree(
    client: Client,
    statement: Annotated[str, Argument(metavar="WHAT_CHANGED", help="In a few words.")],
    words: Annotated[list[str], Argument(metavar="-- COMMAND", help="It prints the metric.")],
    goal_id: Annotated[
        str | None, Option("--goal", metavar="ID", help="Needed if several goals have a baseline.")
    ] = None,
    best_at: Annotated[
        str | None, Option(metavar="COMMIT", help="The code of the baseline or the best so far.")
    ] = None,
    timeout: option.Timeout = None,
    repeat: option.Repeat = 1,
    pattern: option.Pattern = None,
    lower: Annotated[
        str | None,
        Option(
            "--min",
            metavar="NAME",
            help="The metric to lower. duration_s is the command's own time.",
            rich_help_panel=_NEW_GOAL,
        ),
    ] = None,
    higher: Annotated[
        str | None,
        Option("--max", metavar="NAME", help="The metric to raise.", rich_help_panel=_NEW_GOAL),
    ] = None,
    unit: Annotated[
        str | None,
        Option("--unit", metavar="UNIT", help="Such as ms.", rich_help_panel=_NEW_GOAL),
    ] = None,
    min_gain: Annotated[
        str | None,
        Option(metavar="GAIN", help="An amount, or such as 2%.", rich_help_panel=_NEW_GOAL),
    ] = None,
    constraints: Annotated[
        list[str] | None,
        Option(
            "--constraint",
            metavar="LIMIT",
            help="Such as 'peak_kb <= 500'. Repeatable.",
            rich_help_panel=_NEW_GOAL,
        ),
    ] = None,
    is_exact: Annotated[
        bool, Option("--exact", help="The metric has no noise.", rich_help_panel=_NEW_GOAL)
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Measure your edits against the best so far, and say keep or discard.

      hypotree try "Cache the parser" --min ms -- python3 bench.py

    The first use makes the goal, with HEAD as its baseline. Your files are
    never changed. It exits with 0 for keep, 3 for discard or reject, and 4 when
    there is no verdict until you act.
    """
    if lower and higher:
        raise BadParameter("choose one of them.", param_hint="--min, --max")
    direction = Direction.MIN if lower else Direction.MAX if higher else None
    options = GoalOptions(
        goal_id, lower or higher, direction, min_gain, constraints or (), is_exact, unit
    )
    command = UserCommand(words, timeout=timeout, repeat=repeat, pattern=pattern)
    try:
        found = try_change(
            client.workspace,
            client.caller,
            statement,
            command,
            options,
            best_at=best_at,
            observer=_Printer(),
        )
    except NoVerdict as problem:
        complain(str(problem))
        raise Exit(ExitCode.STUCK) from None
    is_kept = found["verdict"] == "keep"
    if as_json:
        show_json(found)
    else:
        style = "bold green" if is_kept else "bold red"
        show((found["verdict"].capitalize(), style), f" {found['node_id']}: {found['why']}")
        if best := found["best"]:
            percent = best.get("gain_percent")
            gain = f", {percent:g}% better than the baseline" if percent else ""
            value = with_unit(number(best["value"]), found.get("unit"))
            show(f"Best: {best['node_id']} at {value}{gain}")
        if not is_kept and (commit := found.get("best_commit")):
            show(f"Undo the change. The code of the best is commit {commit[:12]}.")
        if found.get("budget_left") == 0 or found.get("out_of_patience"):
            note("The goal's budget or patience is used up.")
    raise Exit(0 if is_kept else ExitCode.FINISHED)


class _Printer(TryObserver):
    def warning(self, message: str) -> None:
        warn(message)

    def beliefs_moved(self, changes: list[Json]) -> None:
        show_news(Reply(None, changes))

    def measured(self, node_id: str, result: CommandResult) -> None:
        if result.worked:
            value = result.with_unit(result.metric_name, number(fmean(result.values)))
            note(f"{node_id}: {result.metric_name} {value}")
            for line in excerpt_lines(result):
                note(f"  {line}")
        else:
            note(f"{node_id}: exit code {result.exit_code}. {clip(result.last_line)}")

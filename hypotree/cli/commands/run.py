"""`hypotree run`: parses its arguments, calls the runner, and prints what it reports."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

from hypotree.cli import run_options as option
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.results import Assumes
from hypotree.cli.run_output import show_node_report, show_report, show_report_as_json
from hypotree.cli.run_progress import ProgressPrinter
from hypotree.model.errors import Refusal
from hypotree.runner.command import UserCommand
from hypotree.runner.diagnosis import DiagnosisOptions, run_diagnosis
from hypotree.runner.failure_condition import FailureCondition
from hypotree.runner.processes import DEFAULT_MEGABYTES, Isolation
from hypotree.runner.reports import Configuration
from hypotree.runner.runs import PatternWithoutMetric, run_node, run_search
from hypotree.tools.targets import MOST_TARGETS
from hypotree.transfer.plans import Plan, read_plan

_RIGOUR = "Rigour"


def run(
    client: Client,
    words: Annotated[
        list[str],
        Argument(
            metavar="PLAN.yaml -- COMMAND",
            help="The questions and their answers, then a command in which {question} stands "
            "for its answer.",
        ),
    ],
    jobs: Annotated[
        int, Option("--jobs", "-j", min=1, max=MOST_TARGETS, metavar="N", help="Run N at once.")
    ] = 1,
    timeout: option.Timeout = None,
    repeat: option.Repeat = 1,
    pattern: option.Pattern = None,
    env: Annotated[
        bool, Option("--env", help="The command reads HYPOTREE_ANSWER_<QUESTION>.")
    ] = False,
    kill_fails: option.KillFails = False,
    goal_id: Annotated[
        str | None, Option("--goal", metavar="ID", help="Which of the plan's searches.")
    ] = None,
    fresh: option.Fresh = False,
    assumes: Assumes = None,
    diagnose: Annotated[
        bool,
        Option(
            "--diagnose",
            help="Find the fewest answers that fail.",
            rich_help_panel=option.DIAGNOSIS,
        ),
    ] = False,
    bad: Annotated[
        list[str] | None,
        Option(
            metavar="Q=A,…",
            help="It fails. By default, the last answers.",
            rich_help_panel=option.DIAGNOSIS,
        ),
    ] = None,
    good: Annotated[
        list[str] | None,
        Option(
            metavar="Q=A,…",
            help="It works. By default, the first answers.",
            rich_help_panel=option.DIAGNOSIS,
        ),
    ] = None,
    fail_if: option.FailIf = None,
    flaky: option.Flaky = False,
    confidence: option.Confidence = None,
    bad_rate: option.BadRate = None,
    good_rate: option.GoodRate = None,
    budget: option.Budget = None,
    node_id: Annotated[
        str | None,
        Option(
            "--node",
            metavar="ID",
            help="In place of PLAN.yaml: test this node once, by its protocol.",
            rich_help_panel=_RIGOUR,
        ),
    ] = None,
    attest: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE",
            help="Record this file's hash with each run. Repeatable.",
            rich_help_panel=_RIGOUR,
        ),
    ] = None,
    isolate: Annotated[
        bool,
        Option("--isolate", help="No network, and a clean environment.", rich_help_panel=_RIGOUR),
    ] = False,
    memory: Annotated[
        int | None,
        Option(
            min=16,
            max=2**30,
            metavar="MB",
            help=f"The limit of each isolated process. By default, {DEFAULT_MEGABYTES}.",
            rich_help_panel=_RIGOUR,
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Search a plan's configurations with a real command, or diagnose a failure.

      hypotree run plan.yaml -- ./bench --level {level} --cache={cache}

    Exit code 0 passes, 125 or a kill skips, and others fail. With a metric,
    a number in the output is the result. Stop at any time: it resumes.

    It exits with 0 when it found what it looked for, 3 when it ended without,
    and 4 when it cannot go on until you act.
    """
    options = DiagnosisOptions(flaky, confidence, bad_rate, good_rate, budget)
    diagnose = diagnose or bool(bad or good) or fail_if is not None or options != DiagnosisOptions()
    if memory and not isolate:
        raise BadParameter("it is a limit of --isolate.", param_hint="--memory")
    workspace, caller = client.workspace, client.caller
    command = UserCommand(
        words if node_id is not None else words[1:],
        timeout=timeout,
        repeat=repeat,
        pattern=pattern,
        reads_environment=env,
        isolation=Isolation.checked(memory or DEFAULT_MEGABYTES) if isolate else None,
        attested_files=attest or (),
        kill_fails=kill_fails,
        assumes=assumes or (),
        fail_if=None if fail_if is None else FailureCondition.parse(fail_if),
    )
    if node_id is not None:
        if diagnose or goal_id or fresh or env or jobs > 1:
            raise BadParameter("the options of a search do not apply.", param_hint="--node")
        tested = run_node(workspace, caller, node_id, command, observer=ProgressPrinter(client))
        show_node_report(tested, as_json=as_json)
        raise Exit(option.EXIT_CODES[tested.conclusion])

    if not command.words:
        raise BadParameter("give the plan, then -- and the command.", param_hint="COMMAND")
    plan = read_plan(Path(words[0]))
    start = (
        partial(
            run_diagnosis,
            options=options,
            bad=_parse_answers(bad or []),
            good=_parse_answers(good or []),
        )
        if diagnose or _asks_for_diagnosis(plan, goal_id)
        else run_search
    )
    try:
        with ProgressPrinter(client) as printer:
            report = start(
                workspace,
                caller,
                plan,
                command,
                goal_id=goal_id,
                jobs=jobs,
                fresh=fresh,
                observer=printer,
            )
    except PatternWithoutMetric:
        raise BadParameter(
            "the plan's goal has no metric to read.", param_hint="--pattern"
        ) from None
    (show_report_as_json if as_json else show_report)(client, report)
    raise option.exit_for(report.ending)


def _asks_for_diagnosis(plan: Plan, goal_id: str | None) -> bool:
    goals = [entry.hypothesis for entry in plan.entries if goal_id in (None, entry.node_id)]
    return any(goal.diagnose for goal in goals) and not any(goal.questions for goal in goals)


def _parse_answers(lists: Sequence[str]) -> Configuration:
    """Read option values such as `cache=on,jobs=8`."""
    answers = {}
    # An answer may hold a comma, so only one before the next `question=` separates.
    for pair in (pair for each in lists for pair in re.split(r",(?=[^,]*=)", each)):
        question, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise Refusal(f"{pair!r} is not like question=answer.")
        answers[question] = text
    return answers

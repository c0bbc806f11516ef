"""`hypotree bisect`: finds the first bad commit, even if the failure comes and goes."""

from typing import Annotated

from typer import Argument, BadParameter

from hypotree.cli import run_options as option
from hypotree.cli.bisect_output import show_bisection
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.run_progress import ProgressPrinter
from hypotree.runner.bisecting import run_bisection
from hypotree.runner.command import UserCommand
from hypotree.runner.diagnosis import DiagnosisOptions
from hypotree.runner.failure_condition import FailureCondition


def bisect(
    client: Client,
    good: Annotated[str, Argument(metavar="GOOD", help="A commit that works.")],
    bad: Annotated[str, Argument(metavar="BAD", help="A later one that fails.")],
    words: Annotated[list[str], Argument(metavar="-- COMMAND", help="It tests one checkout.")],
    timeout: option.Timeout = None,
    repeat: option.Repeat = 1,
    kill_fails: option.KillFails = False,
    fresh: option.Fresh = False,
    fail_if: option.FailIf = None,
    pattern: option.Pattern = None,
    flaky: option.Flaky = False,
    confidence: option.Confidence = None,
    bad_rate: option.BadRate = None,
    good_rate: option.GoodRate = None,
    budget: option.Budget = None,
    as_json: AsJson = False,
) -> None:
    """Find the first bad commit, in a temporary worktree that leaves yours alone.

      hypotree bisect v1.2 main --flaky -- python -m pytest tests/test_sync.py

    Exit code 0 passes, 125 skips the commit, and others fail. Stop at any
    time: it resumes. It exits with 0 when it found the commit, 3 when it ended
    without, and 4 when it cannot go on until you act.
    """
    if client.settings.db or client.settings.read_only:
        raise BadParameter(
            "a bisection writes to a store of its own.", param_hint="--db, --read-only"
        )
    if pattern is not None and fail_if is None:
        raise BadParameter("it reads the number for --fail-if.", param_hint="--pattern")
    command = UserCommand(
        words,
        timeout=timeout,
        repeat=repeat,
        pattern=pattern,
        kill_fails=kill_fails,
        fail_if=None if fail_if is None else FailureCondition.parse(fail_if),
    )
    options = DiagnosisOptions(flaky, confidence, bad_rate, good_rate, budget)
    identity = client.project.identity
    with ProgressPrinter(client) as printer:
        found = run_bisection(
            identity, client.caller, (good, bad), command, options, fresh=fresh, observer=printer
        )
    show_bisection(client, found, as_json=as_json)
    raise option.exit_for(found.report.ending)

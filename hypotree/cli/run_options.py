"""The options and exit codes that `hypotree run` and `hypotree bisect` share."""

from typing import Annotated

from typer import Exit, Option

from hypotree.cli.options import ExitCode
from hypotree.runner.reports import RunConclusion, RunEnding

DIAGNOSIS = "Diagnosis"
EXIT_CODES = {
    RunConclusion.FOUND: 0,
    RunConclusion.UNCONFIRMED: ExitCode.FINISHED,
    RunConclusion.NOT_FOUND: ExitCode.FINISHED,
    RunConclusion.STUCK: ExitCode.STUCK,
}

Timeout = Annotated[
    float | None, Option(min=0.001, metavar="SECONDS", help="Kill a run that takes longer.")
]
Repeat = Annotated[
    int, Option(min=1, max=10_000, metavar="N", help="Run each configuration N times.")
]
Pattern = Annotated[
    str | None, Option(metavar="REGEX", help="A regex whose group is the metric's value.")
]
KillFails = Annotated[
    bool, Option("--kill-fails", help="A kill, as when memory runs out, is a failure.")
]
Fresh = Annotated[bool, Option("--fresh", help="Take back the earlier runs first.")]
FailIf = Annotated[
    str | None,
    Option(
        metavar="CONDITION",
        help="Such as 'seconds > 12', by a number in the output or by duration_s.",
        rich_help_panel=DIAGNOSIS,
    ),
]
Flaky = Annotated[
    bool, Option("--flaky", help="The failure comes and goes.", rich_help_panel=DIAGNOSIS)
]
Confidence = Annotated[
    float | None,
    Option(metavar="P", help="With --flaky. By default, 0.95.", rich_help_panel=DIAGNOSIS),
]
BadRate = Annotated[
    float | None,
    Option(metavar="P", help="How often the bad one fails, if known.", rich_help_panel=DIAGNOSIS),
]
GoodRate = Annotated[
    float | None,
    Option(
        metavar="P", help="How often the good one fails: 0 for never.", rich_help_panel=DIAGNOSIS
    ),
]
Budget = Annotated[
    int | None,
    Option(min=1, metavar="N", help="With --flaky, stop at N runs.", rich_help_panel=DIAGNOSIS),
]


def exit_for(ending: RunEnding) -> Exit:
    return Exit(128 + ending.signal if ending.signal else EXIT_CODES[ending.conclusion])

"""From a configuration to a result: run the command, and judge how it ended."""

import signal
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from statistics import fmean

from hypotree.cli.client import pasteable
from hypotree.cli.running.launcher import Exit, Launcher
from hypotree.cli.running.meter import Meter, NoNumber
from hypotree.cli.running.template import Template, variable_of
from hypotree.views.bounds import Json, clip

_TAIL_LENGTH = 1000
_SKIP = 125
_SHELL_COULD_NOT_START = (126, 127)
# These come from outside, unlike a crash, and so say nothing about the configuration.
_OUTSIDE_SIGNALS = {
    -number: number.name
    for number in signal.Signals
    if number.name in ("SIGHUP", "SIGINT", "SIGKILL", "SIGTERM")
}


class Fault(StrEnum):
    """Why a run gave no result. It is recorded as the `error_type`."""

    CANNOT_START = "cannot_start"
    NO_NUMBER = "no_number"
    TIMEOUT = "timeout"
    SKIPPED = "skipped"
    KILLED = "killed"


@dataclass(frozen=True)
class Outcome:
    command: str
    seconds: float = 0.0
    exit_code: int | None = None
    output: str = ""
    values: tuple[float, ...] = ()
    fault: Fault | None = None
    problem: str = ""

    @property
    def worked(self) -> bool:
        return not self.fault and self.exit_code == 0

    @property
    def last_line(self) -> str:
        return self.output.rpartition("\n")[2].strip()

    def result_fields(self) -> Json:
        """As record_evidence takes them."""
        result: Json = {"success": int(self.worked)}
        if self.fault:
            result = {"evidence_kind": "infra", "error_type": self.fault, "message": self.problem}
        elif self.values:
            result = {"samples": self.values} if self.values[1:] else {"value": self.values[0]}
        return result | {
            "duration_s": round(self.seconds, 6),
            "source_ref": self.command,
            "metrics": {"exit_code": self.exit_code},
            "notes": self.output or None,
        }


@dataclass(frozen=True)
class Bench:
    template: Template
    meter: Meter | None
    timeout: float | None
    repeat: int
    needs_number: bool

    def command_line(self, answers: Mapping[str, str]) -> str:
        return clip(pasteable(self.template.by_hand(answers)), 10_000)

    def test(self, launcher: Launcher, answers: Mapping[str, str]) -> Outcome:
        """It works only if every repeat does."""
        repeats = []
        for _ in range(self.repeat):
            if not (outcome := self._once(launcher, answers)).worked:
                return outcome
            repeats.append(outcome)
        values = tuple(value for each in repeats for value in each.values)
        return replace(outcome, values=values, seconds=fmean(each.seconds for each in repeats))

    def _once(self, launcher: Launcher, answers: Mapping[str, str]) -> Outcome:
        arguments, command = self.template.arguments(answers), self.command_line(answers)
        variables = {variable_of(question): answer for question, answer in answers.items()}
        try:
            ended = launcher.run(arguments, variables, self.timeout)
        except OSError as error:
            problem = f"{clip(arguments[0])!r} could not start: {error.strerror}"
            return Outcome(command, fault=Fault.CANNOT_START, problem=problem)
        tails = (output.strip()[-_TAIL_LENGTH:] for output in (ended.stdout, ended.stderr))
        outcome = Outcome(command, ended.seconds, ended.code, "\n".join(filter(None, tails)))
        if found := self._fault(ended):
            return replace(outcome, fault=found[0], problem=found[1])
        if outcome.worked and self.meter:
            try:
                return replace(outcome, values=(self.meter.read(ended.stdout, ended.stderr),))
            except NoNumber as error:
                if self.needs_number:
                    return replace(outcome, fault=Fault.NO_NUMBER, problem=str(error))
        return outcome

    def _fault(self, ended: Exit) -> tuple[Fault, str] | None:
        if ended.code is None:
            return Fault.TIMEOUT, f"timed out after {self.timeout:g} s"
        if ended.code == _SKIP:
            return Fault.SKIPPED, f"skipped, by exit code {_SKIP}"
        if ended.code in _SHELL_COULD_NOT_START:
            return Fault.CANNOT_START, f"exit code {ended.code}: a program could not be started"
        if name := _OUTSIDE_SIGNALS.get(ended.code):
            return Fault.KILLED, f"killed by {name}"
        return None

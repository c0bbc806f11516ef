"""From a configuration to a result: run the command, and judge how it ended."""

import signal
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from statistics import fmean

from hypotree.cli.client import pasteable
from hypotree.cli.running.attesting import RecordRun
from hypotree.cli.running.isolation import Isolation
from hypotree.cli.running.launcher import Exit, Launcher
from hypotree.cli.running.meter import Meter, NoNumber
from hypotree.cli.running.template import Template, variable_of
from hypotree.model import times
from hypotree.model.callers import GitContext
from hypotree.model.lab import Attestation, Execution
from hypotree.model.text import clip
from hypotree.project.files import digest_of_file
from hypotree.views.bounds import Json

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
    CRASHED = "crashed"


@dataclass(frozen=True)
class Outcome:
    command: str
    seconds: float = 0.0
    exit_code: int | None = None
    output: str = ""
    values: tuple[float, ...] = ()
    fault: Fault | None = None
    problem: str = ""
    executions: tuple[Execution, ...] = ()
    attestation: Attestation | None = None
    git: GitContext = field(default_factory=GitContext)
    """As it was when the run began."""

    @property
    def worked(self) -> bool:
        return not self.fault and self.exit_code == 0

    @property
    def last_line(self) -> str:
        return self.output.rpartition("\n")[2].strip()

    def request(self, **subject: object) -> RecordRun:
        """`subject` has the fields of a result that say what was tested."""
        result = subject | self._result_fields()
        return RecordRun.parse({"result": result, "attestation": self.attestation, "git": self.git})

    def _result_fields(self) -> Json:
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
    git: Callable[[], GitContext]
    isolation: Isolation | None = None
    files: Sequence[Path] = ()
    only_numbers_judge: bool = False
    """Under a protocol, a command that fails has measured nothing, and so refutes nothing."""

    def command_line(self, answers: Mapping[str, str]) -> str:
        return clip(pasteable(self.template.by_hand(answers)), 10_000)

    def test(self, launcher: Launcher, answers: Mapping[str, str]) -> Outcome:
        git, started_at = self.git(), times.now()
        outcome = replace(self._repeatedly(launcher, answers), git=git)
        if not outcome.executions:
            return outcome
        attestation = Attestation(
            node_id="",  # A combination has none until its result is recorded.
            arguments=tuple(map(_storable, self.template.arguments(answers))),
            started_at=started_at,
            executions=outcome.executions,
            variables=_variables(answers),
            values=outcome.values,
            fault=outcome.fault and outcome.fault.value,
            files={_storable(str(path)): digest_of_file(path) for path in self.files},
            isolated=self.isolation is not None,
            git_commit=git.commit,
            git_changes=git.changes,
        )
        return replace(outcome, attestation=attestation)

    def _repeatedly(self, launcher: Launcher, answers: Mapping[str, str]) -> Outcome:
        """It works only if every repeat does."""
        repeats: list[Outcome] = []
        for _ in range(self.repeat):
            repeats.append(self._once(launcher, answers))
            if not repeats[-1].worked:
                break
        executions = tuple(execution for each in repeats for execution in each.executions)
        if not (outcome := replace(repeats[-1], executions=executions)).worked:
            return outcome
        values = tuple(value for each in repeats for value in each.values)
        return replace(outcome, values=values, seconds=fmean(each.seconds for each in repeats))

    def _once(self, launcher: Launcher, answers: Mapping[str, str]) -> Outcome:
        arguments, command = self.template.arguments(answers), self.command_line(answers)
        try:
            ended = self._launch(launcher, arguments, _variables(answers))
        except OSError as error:
            problem = f"{clip(arguments[0])!r} could not start: {error.strerror}"
            return Outcome(command, fault=Fault.CANNOT_START, problem=problem)
        tails = (output.strip()[-_TAIL_LENGTH:] for output in (ended.stdout, ended.stderr))
        output = "\n".join(filter(None, tails))
        execution = Execution(ended.code, round(ended.seconds, 6), *ended.digests)
        outcome = Outcome(command, ended.seconds, ended.code, output, executions=(execution,))
        if found := self._fault(ended):
            return replace(outcome, fault=found[0], problem=found[1])
        if outcome.worked and self.meter:
            try:
                return replace(outcome, values=(self.meter.read(ended.stdout, ended.stderr),))
            except NoNumber as error:
                if self.needs_number:
                    return replace(outcome, fault=Fault.NO_NUMBER, problem=str(error))
        return outcome

    def _launch(self, launcher: Launcher, arguments: list[str], variables: dict[str, str]) -> Exit:
        if not self.isolation:
            return launcher.run(arguments, variables, self.timeout)
        ended = launcher.run(self.isolation.around(arguments, variables), {}, self.timeout)
        return replace(ended, code=self.isolation.exit_code(ended.code))

    def _fault(self, ended: Exit) -> tuple[Fault, str] | None:
        if ended.code is None:
            return Fault.TIMEOUT, f"timed out after {self.timeout:g} s"
        if ended.code == _SKIP:
            return Fault.SKIPPED, f"skipped, by exit code {_SKIP}"
        if ended.code in _SHELL_COULD_NOT_START:
            return Fault.CANNOT_START, f"exit code {ended.code}: a program could not be started"
        if name := _OUTSIDE_SIGNALS.get(ended.code):
            return Fault.KILLED, f"killed by {name}"
        if ended.code and self.only_numbers_judge:
            return Fault.CRASHED, f"exit code {ended.code}, so nothing was measured"
        return None


def _variables(answers: Mapping[str, str]) -> dict[str, str]:
    return {variable_of(question): answer for question, answer in answers.items()}


def _storable(word: str) -> str:
    """The command line may hold bytes that are not text."""
    return word.encode(errors="backslashreplace").decode()

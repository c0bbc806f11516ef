"""Runs the user's command for one configuration, and decides what its ending means.

The answers go into the command's arguments and environment. No shell ever sees them.
"""

import re
import shutil
import signal
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from statistics import fmean
from typing import Protocol

from hypotree.model import times, windows
from hypotree.model.callers import GitContext
from hypotree.model.errors import Refusal, did_you_mean
from hypotree.model.lab import Attestation, Excerpt, Execution
from hypotree.model.text import clip, posix_line, quoted, storable
from hypotree.model.units import UnitMismatch, beside_name
from hypotree.project.files import digest_of_file
from hypotree.runner.failure_condition import DURATION, FailureCondition
from hypotree.runner.meter import Meter
from hypotree.runner.metric_reader import NoNumber, Output, mean_numbers
from hypotree.runner.processes import Cancelled, Isolation, Launcher, ProcessExit

# Braces around anything else, as in JSON or `find -exec {}`, belong to the command.
_WORD = r"[^\W\d][\w.-]*"
_TAIL_LENGTH = 1000
# Counted runs are recorded at least this often, so that a crash loses few.
_LONGEST_COUNT_S = 10.0
_SKIP = 125
_SHELL_COULD_NOT_START = (126, 127)
# These come from outside, unlike a crash, and so say nothing about the configuration.
_OUTSIDE_SIGNALS = [
    each for each in signal.Signals if each.name in ("SIGHUP", "SIGINT", "SIGKILL", "SIGTERM")
]
# A shell script whose child was killed by signal N exits with 128 + N.
_KILLS = {-each: f"killed by {each.name}" for each in _OUTSIDE_SIGNALS} | {
    128 + each: f"exit code {128 + each}, which stands for a kill by {each.name}"
    for each in _OUTSIDE_SIGNALS
}
_KILLS[windows.ENDED_BY_CTRL_C] = "ended by Ctrl-C, or by closing its console"


class Place(Protocol):
    """Where each configuration is run, if that is not the user's own checkout."""

    def context(self, answers: Mapping[str, str]) -> GitContext:
        """Return the state of the checkout that these answers are run in."""

    def prepare(self, answers: Mapping[str, str]) -> Path:
        """Make it ready, and return the folder to run in."""


@dataclass(frozen=True)
class UserCommand:
    """A command and how to run it. In its `words`, `{question}` stands for the answer."""

    words: Sequence[str]
    timeout: float | None = None
    repeat: int = 1
    pattern: str | None = None
    """A regular expression whose group is the metric's value."""
    reads_environment: bool = False
    """The command takes answers from variables, so its words need not name every question."""
    isolation: Isolation | None = None
    attested_files: Sequence[Path] = ()
    kill_fails: bool = False
    """A kill from outside is a failure, as when the bug is that memory runs out."""
    assumes: Sequence[str] = ()
    """The nodes that every result relies on."""
    fail_if: FailureCondition | None = None
    """With this, only the condition fails a run. A crash has measured nothing."""
    place: Place | None = None


class Fault(StrEnum):
    """Why a run gave no result. It is recorded as the `error_type`."""

    CANNOT_START = "cannot_start"
    NO_NUMBER = "no_number"
    TIMEOUT = "timeout"
    SKIPPED = "skipped"
    KILLED = "killed"
    CRASHED = "crashed"


@dataclass(frozen=True)
class CommandResult:
    """What came of running the command for one configuration, with all its repeats."""

    command: str
    seconds: float = 0.0
    exit_code: int | None = None
    output: str = ""
    values: tuple[float, ...] = ()
    metric_name: str | None = None
    """The metric that `values` measure."""
    numbers: Mapping[str, float] = field(default_factory=dict)
    """Every named number in the output."""
    units: Mapping[str, str] = field(default_factory=dict)
    excerpts: Mapping[str, Excerpt] = field(default_factory=dict)
    """The text that each number that judges the run was taken from."""
    doubts: tuple[str, ...] = ()
    """Warnings about how the output was read."""
    fault: Fault | None = None
    problem: str = ""
    executions: tuple[Execution, ...] = ()
    attestation: Attestation | None = None
    git: GitContext = field(default_factory=GitContext)
    """The state of the checkout when the command started."""
    judged: str = ""
    """The number that a condition for failure was held against, as in `seconds is 13`."""
    is_counted: bool = False
    """Whether each repeat is recorded as a draw of its own."""
    cut_short_by: "CommandResult | None" = None
    """The fault that came after some counted passes."""

    @property
    def breach(self) -> str | None:
        return self.executions[-1].breach if self.executions else None

    @property
    def worked(self) -> bool:
        return not self.fault and self.exit_code == 0 and not self.breach

    def with_unit(self, name: str | None, number: str) -> str:
        return beside_name(name, number, self.units.get(name)) if name else number

    @property
    def last_line(self) -> str:
        return self.output.rpartition("\n")[2].strip()


class CommandTemplate:
    """Puts the answers of a configuration into the words of a command."""

    def __init__(self, words: Sequence[str], questions: Sequence[str]) -> None:
        self._words, self._questions = words, questions
        name = "|".join([*map(re.escape, questions), _WORD])
        # `${name}` is a variable of a shell that the command starts.
        self._braces = re.compile(rf"\{{(\{{(?:{name})\}})\}}|(?<!\$)\{{({name})\}}")

    def check(self, *, reads_environment: bool, runs_here: bool = True) -> None:
        """Refuse a command that cannot start, or that would not receive every answer."""
        used = self._placeholders(self._words)
        if unknown := next((name for name in used if name not in self._questions), None):
            listed = f" They are {quoted(self._questions)}." if self._questions else ""
            hint = did_you_mean(unknown, self._questions) or listed
            raise Refusal(
                f"The command has {{{unknown}}}, which is not one of the questions to vary.{hint} "
                f"To pass the braces on, write {{{{{unknown}}}}}."
            )
        for question in self._questions:
            if question not in used:
                self._check_variable(question, reads_environment)
        program = self._words[0]
        is_whole_line = len(self._words) == 1 and " " in program
        is_known = self.has_fixed_program and (runs_here or not _is_relative_path(program))
        if (is_known or is_whole_line) and not shutil.which(program):
            raise Refusal(f"{program!r} cannot be started. {_why_not(program)}")

    @property
    def has_fixed_program(self) -> bool:
        return not self._placeholders(self._words[:1])

    def arguments(self, answers: Mapping[str, str]) -> list[str]:
        return [self._braces.sub(lambda m: m[1] or answers[m[2]], word) for word in self._words]

    def by_hand(self, answers: Mapping[str, str]) -> list[str]:
        """Return the words that repeat a run by hand, with any variables that it needs."""
        used = self._placeholders(self._words)
        settings = [f"{_variable_of(q)}={text}" for q, text in answers.items() if q not in used]
        return [*(["env", *settings] if settings else []), *self.arguments(answers)]

    def _placeholders(self, words: Sequence[str]) -> list[str]:
        return [name for word in words for _, name in self._braces.findall(word) if name]

    def _check_variable(self, question: str, reads_environment: bool) -> None:
        variable = _variable_of(question)
        if not (reads_environment or re.search(rf"\b{variable}\b", " ".join(self._words))):
            raise Refusal(
                f"The command never receives {question!r}. Put {{{question}}} in an argument, "
                f"or add --env if the command reads {variable}."
            )
        if len(twins := [q for q in self._questions if _variable_of(q) == variable]) > 1:
            raise Refusal(f"{quoted(twins)} would share the variable {variable}. Rename one.")


@dataclass(frozen=True)
class CommandRunner:
    """Tests configurations with the user's command. It does not touch the workspace."""

    command: UserCommand
    template: CommandTemplate
    meter: Meter
    git: Callable[[], GitContext]
    metric: str | None = None
    """The one of the meter's numbers that is the result's value."""
    needs_number: bool = True
    """With a `metric`, output that holds no number is a fault, and not a plain pass."""
    only_numbers_judge: bool = False
    """Under a protocol, a command that fails has measured nothing, and so refutes nothing."""
    counts_runs: bool = False
    """The repeats are draws, so the passes before a fault or a stop are kept."""
    idle: Mapping[str, str] = field(default_factory=dict)
    """What the command gets for a setting while that is switched off."""

    @property
    def also_needed(self) -> list[str]:
        """The further numbers that the output must name, for constraints and objectives."""
        return [name for name in self.meter.names if name != self.metric]

    def command_line(self, answers: Mapping[str, str]) -> str:
        """Results are told apart by this line, so it ends in a comment with any condition."""
        condition = f"  # fails if {self.command.fail_if}" if self.command.fail_if else ""
        return clip(posix_line(self.template.by_hand({**self.idle, **answers})) + condition, 10_000)

    def context(self, answers: Mapping[str, str], own: GitContext | None = None) -> GitContext:
        """The checkout that these answers are run in. `own` is the user's, if it is known."""
        return self.command.place.context(answers) if self.command.place else own or self.git()

    def test(self, launcher: Launcher, answers: Mapping[str, str]) -> CommandResult:
        """Run the command with these answers, and attest what was run."""
        answers = {**self.idle, **answers}
        git, started_at = self.context(answers), times.now()
        result = replace(self._repeatedly(launcher, answers), git=git)
        if not result.executions:
            return result
        attestation = Attestation(
            node_id="",  # A combination has none until its result is recorded.
            arguments=tuple(map(storable, self.template.arguments(answers))),
            started_at=started_at,
            executions=result.executions,
            variables=_variables(answers),
            values=result.values,
            numbers=dict(result.numbers),
            units=dict(result.units),
            excerpts=dict(result.excerpts),
            program=self.meter.program,
            fault=result.fault and result.fault.value,
            files={
                storable(str(path)): digest_of_file(path) for path in self.command.attested_files
            },
            isolated=self.command.isolation is not None,
            git_commit=git.commit,
            git_changes=git.changes,
        )
        return replace(result, attestation=attestation)

    def _repeatedly(self, launcher: Launcher, answers: Mapping[str, str]) -> CommandResult:
        """Repeat the command. The configuration works only if every repeat does."""
        folder = self.command.place.prepare(answers) if self.command.place else None
        repeats, fault = self._repeats(launcher, answers, folder), None
        if self.counts_runs and repeats[-1].fault and repeats[1:]:
            fault = repeats.pop()
        executions = tuple(execution for each in repeats for execution in each.executions)
        result = replace(repeats[-1], executions=executions, is_counted=self.counts_runs)
        if not (result := replace(result, cut_short_by=fault)).worked:
            return result
        if len({tuple(e.naming for e in each.excerpts.values()) for each in repeats}) > 1:
            problem = "only some of the repeats print the metric by name"
            return replace(result, values=(), excerpts={}, fault=Fault.NO_NUMBER, problem=problem)
        values = tuple(value for each in repeats for value in each.values)
        result = replace(result, numbers=mean_numbers([each.numbers for each in repeats]))
        return replace(result, values=values, seconds=fmean(each.seconds for each in repeats))

    def _repeats(
        self, launcher: Launcher, answers: Mapping[str, str], folder: Path | None
    ) -> list[CommandResult]:
        repeats, started = [self._once(launcher, answers, folder)], time.monotonic()
        while len(repeats) < self.command.repeat and repeats[-1].worked:
            if self.counts_runs and time.monotonic() - started > _LONGEST_COUNT_S:
                break
            try:
                repeats.append(self._once(launcher, answers, folder))
            except Cancelled:
                if not self.counts_runs:
                    raise
                break
        return repeats

    def _once(
        self, launcher: Launcher, answers: Mapping[str, str], folder: Path | None
    ) -> CommandResult:
        arguments, command = self.template.arguments(answers), self.command_line(answers)
        try:
            ended = self._launch(launcher, arguments, _variables(answers), folder)
        except OSError as error:
            problem = f"{clip(arguments[0])!r} could not start: {error.strerror}"
            return CommandResult(command, fault=Fault.CANNOT_START, problem=problem)
        tails = (output.strip()[-_TAIL_LENGTH:] for output in (ended.stdout, ended.stderr))
        output = "\n".join(filter(None, tails))
        execution = Execution(ended.code, round(ended.seconds, 6), *ended.digests)
        result = CommandResult(command, ended.seconds, ended.code, output, executions=(execution,))
        printed = Output(ended.stdout, ended.stderr)
        numbers = self.meter.other_numbers(printed)
        result = replace(result, numbers=numbers, units=self.meter.units(numbers))
        condition = self.command.fail_if
        if condition and condition.is_exceeded_after(ended.seconds) and ended.code is None:
            return _judged(result, f"{DURATION} is over {ended.seconds:.3g}", has_failed=True)
        if found := self._fault(ended):
            return replace(result, fault=found[0], problem=found[1])
        if condition:
            return self._held_against(condition, result, printed)
        if result.worked and self.meter.names:
            try:
                return self._measured(result, printed)
            except NoNumber as error:
                if self.needs_number:
                    return replace(result, fault=Fault.NO_NUMBER, problem=str(error))
            except UnitMismatch:
                if self.needs_number:
                    raise
        return result

    def _measured(self, result: CommandResult, printed: Output) -> CommandResult:
        found = self.meter.measure(printed, by_name_only=not (self.metric or self.command.fail_if))
        numbers = {**result.numbers, **found.numbers}
        return replace(
            result,
            values=(numbers[self.metric],) if self.metric else (),
            metric_name=self.metric,
            numbers=numbers,
            units=self.meter.units(numbers),
            excerpts=found.excerpts,
            doubts=found.doubts,
        )

    def _held_against(
        self, condition: FailureCondition, result: CommandResult, printed: Output
    ) -> CommandResult:
        value = result.seconds
        if condition.metric != DURATION:
            try:
                result = self._measured(result, printed)
            except NoNumber as error:
                problem = f"{error}. For the time that it takes, name {DURATION}"
                return replace(result, fault=Fault.NO_NUMBER, problem=problem)
            value = result.numbers[condition.metric]
        unit = result.units.get(condition.metric)
        words = f"{condition.metric} is {result.with_unit(condition.metric, f'{value:.6g}')}"
        return _judged(result, words, has_failed=condition.holds_for(value, unit))

    def _launch(
        self,
        launcher: Launcher,
        arguments: list[str],
        variables: dict[str, str],
        folder: Path | None,
    ) -> ProcessExit:
        if not (isolation := self.command.isolation):
            return launcher.run(arguments, variables, self.command.timeout, folder)
        ended = launcher.run(isolation.around(arguments, variables), {}, self.command.timeout)
        return replace(ended, code=isolation.exit_code(ended.code))

    def _fault(self, ended: ProcessExit) -> tuple[Fault, str] | None:
        if ended.code is None:
            return Fault.TIMEOUT, f"timed out after {self.command.timeout:g} s"
        if ended.code == _SKIP:
            return Fault.SKIPPED, f"skipped, by exit code {_SKIP}"
        if ended.code in _SHELL_COULD_NOT_START:
            return Fault.CANNOT_START, f"exit code {ended.code}: a program could not be started"
        if ended.code in _KILLS and not self.command.kill_fails:
            return Fault.KILLED, _KILLS[ended.code]
        if ended.code and (self.only_numbers_judge or self.command.fail_if):
            return Fault.CRASHED, f"exit code {ended.code}, so nothing was measured"
        return None


def _judged(result: CommandResult, words: str, *, has_failed: bool) -> CommandResult:
    execution = replace(result.executions[0], breach=words if has_failed else None)
    return replace(result, executions=(execution,), judged=words)


def _is_relative_path(program: str) -> bool:
    return Path(program).name != program and not Path(program).is_absolute()


def _variable_of(question: str) -> str:
    return "HYPOTREE_ANSWER_" + re.sub(r"\W", "_", question).upper()


def _variables(answers: Mapping[str, str]) -> dict[str, str]:
    return {_variable_of(question): answer for question, answer in answers.items()}


def _why_not(program: str) -> str:
    if " " in program:
        return "No shell is used, so give each word on its own, or begin with: sh -c"
    if shutil.which(local := f"./{program}"):
        return f"It is not on the PATH. Did you mean {local!r}?"
    return "There is no such program, or it is not executable."

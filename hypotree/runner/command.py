"""Runs the user's command for one configuration, and decides what its ending means.

The answers go into the command's arguments and environment. No shell ever sees them.
"""

import re
import shutil
import signal
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from statistics import fmean

from hypotree.model import times
from hypotree.model.callers import GitContext
from hypotree.model.errors import Refusal, did_you_mean
from hypotree.model.lab import Attestation, Execution
from hypotree.model.text import clip, pasteable, quoted
from hypotree.project.files import digest_of_file
from hypotree.runner.metric_reader import MetricReader, NoNumber
from hypotree.runner.processes import Isolation, Launcher, ProcessExit

# Braces around anything else, as in JSON or `find -exec {}`, belong to the command.
_WORD = r"[^\W\d][\w.-]*"
_TAIL_LENGTH = 1000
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
    fault: Fault | None = None
    problem: str = ""
    executions: tuple[Execution, ...] = ()
    attestation: Attestation | None = None
    git: GitContext = field(default_factory=GitContext)
    """The state of the checkout when the command started."""

    @property
    def worked(self) -> bool:
        return not self.fault and self.exit_code == 0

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

    def check(self, *, reads_environment: bool) -> None:
        """Refuse a command that cannot start, or that would not receive every answer."""
        used = self._placeholders(self._words)
        if unknown := next((name for name in used if name not in self._questions), None):
            hint = did_you_mean(unknown, self._questions) or f" They are {quoted(self._questions)}."
            raise Refusal(
                f"The command has {{{unknown}}}, which is not one of the questions to vary.{hint} "
                f"To pass the braces on, write {{{{{unknown}}}}}."
            )
        for question in self._questions:
            if question not in used:
                self._check_variable(question, reads_environment)
        program = self._words[0]
        is_whole_line = len(self._words) == 1 and " " in program
        if (self.has_fixed_program or is_whole_line) and not shutil.which(program):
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
    reader: MetricReader | None
    git: Callable[[], GitContext]
    needs_number: bool = True
    """With a `reader`, output that holds no number is a fault, and not a plain pass."""
    only_numbers_judge: bool = False
    """Under a protocol, a command that fails has measured nothing, and so refutes nothing."""

    def command_line(self, answers: Mapping[str, str]) -> str:
        return clip(pasteable(self.template.by_hand(answers)), 10_000)

    def test(self, launcher: Launcher, answers: Mapping[str, str]) -> CommandResult:
        """Run the command with these answers, and attest what was run."""
        git, started_at = self.git(), times.now()
        result = replace(self._repeatedly(launcher, answers), git=git)
        if not result.executions:
            return result
        attestation = Attestation(
            node_id="",  # A combination has none until its result is recorded.
            arguments=tuple(map(_storable, self.template.arguments(answers))),
            started_at=started_at,
            executions=result.executions,
            variables=_variables(answers),
            values=result.values,
            fault=result.fault and result.fault.value,
            files={
                _storable(str(path)): digest_of_file(path) for path in self.command.attested_files
            },
            isolated=self.command.isolation is not None,
            git_commit=git.commit,
            git_changes=git.changes,
        )
        return replace(result, attestation=attestation)

    def _repeatedly(self, launcher: Launcher, answers: Mapping[str, str]) -> CommandResult:
        """Repeat the command. The configuration works only if every repeat does."""
        repeats: list[CommandResult] = []
        for _ in range(self.command.repeat):
            repeats.append(self._once(launcher, answers))
            if not repeats[-1].worked:
                break
        executions = tuple(execution for each in repeats for execution in each.executions)
        if not (result := replace(repeats[-1], executions=executions)).worked:
            return result
        values = tuple(value for each in repeats for value in each.values)
        return replace(result, values=values, seconds=fmean(each.seconds for each in repeats))

    def _once(self, launcher: Launcher, answers: Mapping[str, str]) -> CommandResult:
        arguments, command = self.template.arguments(answers), self.command_line(answers)
        try:
            ended = self._launch(launcher, arguments, _variables(answers))
        except OSError as error:
            problem = f"{clip(arguments[0])!r} could not start: {error.strerror}"
            return CommandResult(command, fault=Fault.CANNOT_START, problem=problem)
        tails = (output.strip()[-_TAIL_LENGTH:] for output in (ended.stdout, ended.stderr))
        output = "\n".join(filter(None, tails))
        execution = Execution(ended.code, round(ended.seconds, 6), *ended.digests)
        result = CommandResult(command, ended.seconds, ended.code, output, executions=(execution,))
        if found := self._fault(ended):
            return replace(result, fault=found[0], problem=found[1])
        if result.worked and self.reader:
            try:
                value = self.reader.read(ended.stdout, ended.stderr)
                return replace(result, values=(value,), metric_name=self.reader.name)
            except NoNumber as error:
                if self.needs_number:
                    return replace(result, fault=Fault.NO_NUMBER, problem=str(error))
        return result

    def _launch(
        self, launcher: Launcher, arguments: list[str], variables: dict[str, str]
    ) -> ProcessExit:
        if not (isolation := self.command.isolation):
            return launcher.run(arguments, variables, self.command.timeout)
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
        if ended.code and self.only_numbers_judge:
            return Fault.CRASHED, f"exit code {ended.code}, so nothing was measured"
        return None


def _variable_of(question: str) -> str:
    return "HYPOTREE_ANSWER_" + re.sub(r"\W", "_", question).upper()


def _variables(answers: Mapping[str, str]) -> dict[str, str]:
    return {_variable_of(question): answer for question, answer in answers.items()}


def _storable(word: str) -> str:
    """The command line may hold bytes that are not text."""
    return word.encode(errors="backslashreplace").decode()


def _why_not(program: str) -> str:
    if " " in program:
        return "No shell is used, so give each word on its own, or begin with: sh -c"
    if shutil.which(local := f"./{program}"):
        return f"It is not on the PATH. Did you mean {local!r}?"
    return "There is no such program, or it is not executable."

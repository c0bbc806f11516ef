"""Measures the two sides of a `try`: the working tree, and the commit of the best so far."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from hypotree.model.callers import GitContext
from hypotree.model.errors import Refusal
from hypotree.model.nodes import Node, Regime
from hypotree.model.text import clip, quoted
from hypotree.runner.command import CommandResult, CommandRunner, CommandTemplate, UserCommand
from hypotree.runner.failure_condition import DURATION
from hypotree.runner.meter import Meter, wanted_for
from hypotree.runner.processes import Launcher
from hypotree.runner.session import RunSession
from hypotree.runner.worktree import Worktree, git


class NoVerdict(Refusal):
    """The comparison cannot go on until the user acts. What was measured is recorded."""


@dataclass(frozen=True)
class _Checkout:
    """The place where a commit is measured."""

    commit: str
    folder: Path

    def context(self, answers: Mapping[str, str]) -> GitContext:
        return GitContext(self.commit)

    def prepare(self, answers: Mapping[str, str]) -> Path:
        return self.folder


class Measurer:
    """Runs the command on the working tree, or on a commit in a worktree of its own."""

    def __init__(
        self, stack: ExitStack, session: RunSession, root: Path, goal: Node, command: UserCommand
    ) -> None:
        self._stack, self._root, self._goal = stack, root, goal
        self._metric, self._limited = goal.metrics[0].name, [c.name for c in goal.constraints]
        here = Path.cwd().resolve()
        if not here.is_relative_to(root):
            raise Refusal(f"Run this inside {root}, so that the command finds the code to measure.")
        self._folder = here.relative_to(root)
        template = CommandTemplate(command.words, ())
        template.check(reads_environment=False)
        self._check_paths(command.words)
        is_timed = self._metric == DURATION and command.pattern is None
        wanted = wanted_for(goal)
        # `_measure` says which of the limited numbers is lacking, and for which code.
        limited = [replace(each, is_optional=True) for each in wanted[1:]]
        self.meter = Meter(
            limited if is_timed else [wanted[0], *limited], command.words, command.pattern
        )
        metric = None if is_timed else self._metric
        self._runner = CommandRunner(command, template, self.meter, session.git_context, metric)
        self._checkouts: dict[str, CommandRunner] = {}

    @property
    def command_line(self) -> str:
        return self._runner.command_line({})

    def measure_working_tree(self) -> CommandResult:
        """A failure is a result, as the change may have caused it."""
        result = self._measure(self._runner)
        if result.fault:
            raise NoVerdict(f"The change gave no result: {result.problem}.")
        return result

    def measure_commit(self, commit: str, node_id: str) -> CommandResult:
        """A failure is no result, as the worktree may have caused it."""
        if commit not in self._checkouts:
            tree = self._stack.enter_context(Worktree(self._root, commit))
            place = _Checkout(commit, tree.root / self._folder)
            command = replace(self._runner.command, place=place)
            self._checkouts[commit] = replace(self._runner, command=command)
            if self._goal.evidence_regime is Regime.STOCHASTIC:
                # The first run in a new checkout builds and fills caches, which favours the change.
                self._measure(replace(self._runner, command=replace(command, repeat=1)))
        if not (result := self._measure(self._checkouts[commit])).worked:
            problem = result.problem or f"exit code {result.exit_code}, {clip(result.last_line)!r}"
            raise NoVerdict(
                f"The command gave no result for {node_id!r}: {problem}. It ran in a worktree of "
                f"{commit[:12]}, which has no ignored files and nothing that was added later."
            )
        return result

    def _measure(self, runner: CommandRunner) -> CommandResult:
        with closing(Launcher()) as launcher:
            result = runner.test(launcher, {})
        if not result.worked:
            return result
        if missing := [n for n in self._limited if n not in (*result.numbers, self._metric)]:
            where = "the best so far" if runner.command.place else "the change"
            raise NoVerdict(
                f"The goal limits {quoted(missing)}, but the output for {where} has no such "
                f"number. Print `{missing[0]}: NUMBER`."
            )
        if runner.metric:
            return result
        values = tuple(execution.duration_s for execution in result.executions)
        attestation = result.attestation and replace(result.attestation, values=values)
        return replace(result, values=values, metric_name=DURATION, attestation=attestation)

    def _check_paths(self, words: Sequence[str]) -> None:
        """An absolute path into the checkout would measure the change in place of the best."""
        for path in (Path(word) for word in words if Path(word).is_absolute()):
            if path.is_relative_to(self._root) and git(
                self._root, "--literal-pathspecs", "ls-files", "--", str(path)
            ):
                raise Refusal(
                    f"{str(path)!r} is in your checkout, so the best so far would be measured "
                    "with the changed code. Give a relative path."
                )

"""Runs a command to find the cause of a failure that comes and goes."""

from collections import Counter
from dataclasses import dataclass

from hypotree.evidence.span import Members, Span
from hypotree.model.nodes import Node
from hypotree.planning.diagnosis.progress import Outcome, Progress, flaky_progress
from hypotree.runner.command import CommandResult, Fault
from hypotree.runner.history import CommandHistory, ToppingUpRunner
from hypotree.runner.reports import (
    Configuration,
    PlannedRun,
    RepeatableAnswers,
    RunEnding,
    RunFindings,
    StopReason,
)
from hypotree.runner.session import RunSession
from hypotree.runner.sources import AnswerTable

# A configuration is left out after this many errors in a row, or after one skip.
_MOST_FAULTS = 3


@dataclass(frozen=True)
class FlakyFindings(RunFindings):
    """How far the diagnosis of a flaky failure has come. `causes` follow those of `progress`."""

    bad: Configuration
    good: Configuration
    progress: Progress
    causes: list[RepeatableAnswers]


class FlakySource:
    """Runs what is expected to tell most. With several jobs, the next best runs go beside it."""

    def __init__(
        self,
        session: RunSession,
        table: AnswerTable,
        runner: ToppingUpRunner,
        goal: Node,
        span: Span,
    ) -> None:
        assert goal.diagnose
        self._session, self._table, self._runner, self._span = session, table, runner, span
        self._goal, self._diagnose = goal, goal.diagnose
        self._history = CommandHistory(runner, table)
        self._history.resume(session)
        self._faults: Counter[Members] = Counter()
        self._problems: dict[Members, str] = {}

    def next_step(self, count: int, running: list[PlannedRun]) -> list[PlannedRun] | RunEnding:
        if outcome := self._progress().outcome:
            if outcome is Outcome.NO_RESULT:
                problem = self._problems[self._span.bad]
                return RunEnding(StopReason.NO_RESULT, end="bad", problem=problem)
            return RunEnding.of_diagnosis(outcome)
        runs: list[PlannedRun] = []
        while len(runs) < count and (run := self._progress(*running, *runs).next_run):
            answers = self._table.answers(run.members)
            self._runner.repeats[tuple(answers.values())] = run.most_runs or 1
            changed = None if run.end else self._table.answers(run.members - self._span.good)
            runs.append(PlannedRun(run.members, answers, end=run.end, changed=changed))
        return runs

    def learn(self, run: PlannedRun, result: CommandResult) -> None:
        self._history.add(run.members, result)
        if result.fault:
            self._faults[run.members] += _MOST_FAULTS if result.fault is Fault.SKIPPED else 1
            self._problems[run.members] = result.problem
        else:
            del self._faults[run.members]

    def reload(self) -> None:
        self._history.reload(self._session)

    def findings(self) -> FlakyFindings:
        answers, progress = self._table.answers, self._progress()
        causes = [
            RepeatableAnswers(
                list(cause.members),
                answers(cause.members),
                self._runner.command_line(answers(cause.shown_by)),
            )
            for cause in progress.causes
        ]
        return FlakyFindings(answers(self._span.bad), answers(self._span.good), progress, causes)

    def _progress(self, *busy: PlannedRun) -> Progress:
        avoid = [members for members, faults in self._faults.items() if faults >= _MOST_FAULTS]
        avoid += (run.members for run in busy)
        progress = flaky_progress(
            self._span, self._history.tallies, self._diagnose, self._goal.confidence, avoid
        )
        budget = self._goal.budget
        promised = sum(self._runner.repeats[tuple(run.answers.values())] for run in busy)
        return progress.within(budget and budget - promised)

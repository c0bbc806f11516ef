"""Runs a command to find which answers of a failing configuration break a working one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from hypotree.engine.workspace import Workspace
from hypotree.model.callers import Caller
from hypotree.model.readings import Verdict
from hypotree.planning.diagnosis.contrast import Contrast
from hypotree.planning.diagnosis.results import Members
from hypotree.runner.command import CommandResult, UserCommand
from hypotree.runner.history import CommandHistory, ToppingUpRunner
from hypotree.runner.loop import ExperimentLoop, RunSession
from hypotree.runner.reports import (
    Configuration,
    End,
    PlannedRun,
    RepeatableAnswers,
    RunConclusion,
    RunEnding,
    RunFindings,
    RunObserver,
    RunReport,
    StopReason,
)
from hypotree.runner.runs import (
    as_this_process,
    load_answers,
    review_earlier_runs,
    runner_for,
    search_goal,
)
from hypotree.runner.sources import AnswerTable
from hypotree.transfer.plans import Plan

_FAILED = (Verdict.FAILED,)
_WORKED = (Verdict.PASSED, Verdict.SHORT)
# A pass that other results make unlikely is run this many times as often as the rest.
_ROUNDS_IN_DOUBT = 3


@dataclass(frozen=True)
class DiagnosisFindings(RunFindings):
    """How far a diagnosis has come."""

    bad: Configuration
    good: Configuration
    causes: list[RepeatableAnswers]
    suspects: Configuration
    """The answers still in doubt, if the diagnosis ended without a cause."""
    suspects_left: int | None
    """How many answers the latest run chose among. It is None until both ends are checked."""
    fix: RepeatableAnswers | None
    """The smallest change to the bad configuration that was seen to work, once a cause is found."""
    flaky: Configuration
    """A configuration that both passed and failed."""
    repeat: int
    """How often a configuration had to pass to count as working."""


def run_diagnosis(
    workspace: Workspace,
    caller: Caller,
    plan: Plan,
    command: UserCommand,
    *,
    bad: Mapping[str, str] | None = None,
    good: Mapping[str, str] | None = None,
    goal_id: str | None = None,
    jobs: int = 1,
    fresh: bool = False,
    observer: RunObserver | None = None,
) -> RunReport:
    """Load a plan, and find which answers of the `bad` configuration break the `good` one.

    A question left out of `bad` takes its last answer, and one left out of `good` its first.
    Only results of this command count, and those with too few repeats are topped up.
    """
    session = RunSession(workspace, as_this_process(caller), observer, command.assumes)
    planned = search_goal(plan, goal_id)
    runner = ToppingUpRunner(
        **vars(replace(runner_for(session, command, planned), needs_number=False))
    )
    table = load_answers(session, plan, planned.hypothesis.questions)
    source = DiagnosisSource(session, table, runner, bad or {}, good or {})
    if fresh:
        review_earlier_runs(session, table, runner, fresh=True)
    source.resume()
    return ExperimentLoop(session, source, runner, jobs).run()


class DiagnosisSource:
    """Narrows the difference between a failing and a working configuration.

    Each run depends on the one before, so only the two ends can run side by side.
    """

    def __init__(
        self,
        session: RunSession,
        table: AnswerTable,
        runner: ToppingUpRunner,
        bad: Mapping[str, str],
        good: Mapping[str, str],
    ) -> None:
        self._session, self._table, self._runner = session, table, runner
        self._bad, self._good = self._completed(bad, -1), self._completed(good, 0)
        self._bad_is_given, self._good_is_given = bool(bad), bool(good)
        self._history = CommandHistory(runner, table)
        self._faults: dict[Members, CommandResult] = {}
        self._recorded: dict[Members, Verdict | None] = {}
        self._depth = 0
        self._causes: dict[Members, Members] = {}
        self._fix: Members | None = None
        self._flaky: Configuration = {}
        self._suspects: Configuration = {}
        self._suspects_left: int | None = None

    def resume(self) -> None:
        """Read the earlier results. Those of other tests only hint at the ends to try."""
        git = self._session.git_context()
        with self._session.read() as store:
            members = dict(self._table.configurations(store))
            beliefs = store.beliefs.of(members).values()
            earlier = self._history.load(store, git)
        self._recorded = {members[belief.node_id]: belief.verdict for belief in beliefs}
        self._depth = max((b.depth for b in beliefs if members[b.node_id] == self._bad), default=0)
        if earlier:
            self._session.observer.resumed(earlier, None)

    def next_step(self, count: int, running: list[PlannedRun]) -> list[PlannedRun] | RunEnding:
        if running:
            return []
        if self._bad == self._good:
            return RunEnding(StopReason.SAME_CONFIGURATION)
        self._causes, self._fix = {}, None
        verdicts = self._history.verdicts()
        if not self._bad_is_given:
            self._bad = _unless_contradicted(self._bad, verdicts, self._recorded, _FAILED)
        if not self._good_is_given:
            self._good = _unless_contradicted(self._good, verdicts, self._recorded, _WORKED)
        between = {m: verdict for m, verdict in verdicts.items() if m <= self._bad | self._good}
        if flaky := next((m for m in between if between[m] is Verdict.CONTESTED), None):
            self._flaky = self._table.answers(flaky)
            return RunEnding(StopReason.FLAKY, RunConclusion.NOT_FOUND)
        if ending := self._wrong_end(between):
            return ending
        ends = [self._planned(m, end) for end, m in self._ends().items() if m not in between]
        return (ends or self._top_ups())[:count] or self._narrow(between)

    def learn(self, run: PlannedRun, result: CommandResult) -> None:
        self._history.add(run.members, result)
        if result.fault:
            self._faults[run.members] = result

    def findings(self) -> DiagnosisFindings:
        return DiagnosisFindings(
            self._table.answers(self._bad),
            self._table.answers(self._good),
            [self._repeatable(cause, shown_by) for cause, shown_by in self._causes.items()],
            self._suspects,
            self._suspects_left,
            self._repeatable(self._fix - self._bad, self._fix) if self._fix else None,
            self._flaky,
            self._runner.command.repeat,
        )

    def _repeatable(self, members: Members, run: Members) -> RepeatableAnswers:
        command = self._runner.command_line(self._table.answers(run))
        return RepeatableAnswers(sorted(members), self._table.answers(members), command)

    def _completed(self, given: Mapping[str, str], default: int) -> Members:
        """Return the ids of the given answers. Other questions take the answer at `default`."""
        ids = {question: [*each.values()][default] for question, each in self._table.ids.items()}
        ids |= {question: self._table.id_of(question, text) for question, text in given.items()}
        return frozenset(ids.values())

    def _ends(self) -> dict[End, Members]:
        return {"bad": self._bad, "good": self._good}

    def _wrong_end(self, verdicts: Mapping[Members, Verdict]) -> RunEnding | None:
        for end, members in self._ends().items():
            if verdicts.get(members) in (_WORKED if end == "bad" else _FAILED):
                return RunEnding(StopReason.WRONG_END, end=end)
            if members in self._faults and members not in verdicts:
                problem = self._faults[members].problem
                return RunEnding(StopReason.NO_RESULT, end=end, problem=problem)
        return None

    def _planned(self, members: Members, end: End | None = None) -> PlannedRun:
        answers = self._table.answers(members)
        self._runner.repeats[tuple(answers.values())] = self._history.runs_left(members)
        changed = None if end else self._table.answers(members - self._good) or None
        return PlannedRun(members, answers, self._depth, end=end, changed=changed)

    def _top_ups(self) -> list[PlannedRun]:
        return [
            self._planned(members)
            for members in self._history.unfinished()
            if members <= self._bad | self._good and members not in self._faults
        ]

    def _narrow(self, verdicts: Mapping[Members, Verdict]) -> list[PlannedRun] | RunEnding:
        with self._session.read() as store:
            contrast = Contrast(store, self._bad, self._good, verdicts, avoid=self._faults)
            experiment = contrast.next_experiment()
        for members in contrast.surprising_passes():
            self._history.doubt(members, _ROUNDS_IN_DOUBT)
        if reruns := self._top_ups():
            return reruns[:1]
        if contrast.causes:
            self._causes, self._fix = contrast.causes, contrast.nearest_that_worked
        if experiment:
            self._suspects_left = experiment.suspects
            return [self._planned(frozenset(experiment.members))]
        if self._causes:
            return RunEnding(StopReason.CAUSE_FOUND, RunConclusion.FOUND)
        self._suspects = self._table.answers(contrast.suspects)
        return RunEnding(StopReason.NOT_NARROWED, RunConclusion.NOT_FOUND)


def _unless_contradicted(
    guess: Members,
    own: Mapping[Members, Verdict],
    recorded: Mapping[Members, Verdict | None],
    wanted: tuple[Verdict, ...],
) -> Members:
    """Return the guess, or if the command refutes it, the closest with a wanted verdict."""
    if own.get(guess) in (None, Verdict.CONTESTED, *wanted):
        return guess
    fitting = [members for members, verdict in {**recorded, **own}.items() if verdict in wanted]
    return max(fitting, key=lambda members: len(members & guess), default=guess)

"""Runs a command to find which answers of a failing configuration break a working one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from hypotree.engine.workspace import Workspace
from hypotree.model.beliefs import Belief
from hypotree.model.callers import Caller
from hypotree.model.readings import Verdict
from hypotree.planning.diagnosis.contrast import Contrast
from hypotree.planning.diagnosis.results import Members
from hypotree.runner.command import CommandResult, CommandRunner, UserCommand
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
from hypotree.store.store import Store
from hypotree.transfer.plans import Plan

_FAILED = (Verdict.FAILED,)
_WORKED = (Verdict.PASSED, Verdict.SHORT)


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
    """
    session = RunSession(workspace, as_this_process(caller), observer)
    planned = search_goal(plan, goal_id)
    runner = replace(runner_for(session, command, planned), needs_number=False)
    table = load_answers(session, plan, planned.hypothesis.questions)
    source = DiagnosisSource(session, table, runner, bad or {}, good or {})
    review_earlier_runs(session, table, runner, fresh=fresh)
    return ExperimentLoop(session, source, runner, jobs).run()


class DiagnosisSource:
    """Narrows the difference between a failing and a working configuration.

    Each run depends on the one before, so only the two ends can run side by side.
    """

    def __init__(
        self,
        session: RunSession,
        table: AnswerTable,
        runner: CommandRunner,
        bad: Mapping[str, str],
        good: Mapping[str, str],
    ) -> None:
        self._session, self._table, self._runner = session, table, runner
        self._bad, self._good = self._completed(bad, -1), self._completed(good, 0)
        self._bad_is_given, self._good_is_given = bool(bad), bool(good)
        self._tried: dict[Members, CommandResult] = {}
        self._causes: list[Members] = []
        self._suspects: Configuration = {}
        self._suspects_left: int | None = None

    def next_step(self, count: int, running: list[PlannedRun]) -> list[PlannedRun] | RunEnding:
        if running:
            return []
        if self._bad == self._good:
            return RunEnding(StopReason.SAME_CONFIGURATION)
        with self._session.read() as store:
            known = self._known(store)
            if not self._bad_is_given:
                self._bad = _unless_contradicted(self._bad, known, _FAILED, _WORKED)
            if not self._good_is_given:
                self._good = _unless_contradicted(self._good, known, _WORKED, _FAILED)
            if ending := self._wrong_end(known):
                return ending
            return self._unchecked_ends(known)[:count] or self._narrow(store)

    def learn(self, run: PlannedRun, result: CommandResult) -> None:
        self._tried[run.members] = result

    def findings(self) -> DiagnosisFindings:
        bad, good = self._table.answers(self._bad), self._table.answers(self._good)
        causes = []
        for cause in self._causes:
            answers = self._table.answers(cause)
            command = self._runner.command_line(good | answers)
            causes.append(RepeatableAnswers(sorted(cause), answers, command))
        return DiagnosisFindings(bad, good, causes, self._suspects, self._suspects_left)

    def _completed(self, given: Mapping[str, str], default: int) -> Members:
        """Return the ids of the given answers. Other questions take the answer at `default`."""
        ids = {question: [*each.values()][default] for question, each in self._table.ids.items()}
        ids |= {question: self._table.id_of(question, text) for question, text in given.items()}
        return frozenset(ids.values())

    def _ends(self) -> dict[End, Members]:
        return {"bad": self._bad, "good": self._good}

    def _known(self, store: Store) -> dict[Members, Belief]:
        members = dict(self._table.configurations(store))
        beliefs = store.beliefs.of(members).values()
        return {members[b.node_id]: b for b in beliefs if b.verdict in _FAILED + _WORKED}

    def _wrong_end(self, known: Mapping[Members, Belief]) -> RunEnding | None:
        for end, members in self._ends().items():
            wrong = _WORKED if end == "bad" else _FAILED
            if members in known and known[members].verdict in wrong:
                return RunEnding(StopReason.WRONG_END, end=end)
            if tried := self._tried.get(members):
                if tried.fault:
                    return RunEnding(StopReason.NO_RESULT, end=end, problem=tried.problem)
                if members not in known:
                    return RunEnding(StopReason.NO_RESULT, end=end)
        return None

    def _unchecked_ends(self, known: Mapping[Members, Belief]) -> list[PlannedRun]:
        depth = known[self._bad].depth if self._bad in known else 0
        return [
            PlannedRun(members, self._table.answers(members), depth, end=end)
            for end, members in self._ends().items()
            if members not in known or known[members].depth < depth
        ]

    def _narrow(self, store: Store) -> list[PlannedRun] | RunEnding:
        answers = self._table.answers
        contrast = Contrast(store, self._bad, self._good, avoid=self._tried)
        self._causes = contrast.causes
        if probe := contrast.next_probe():
            self._suspects_left = probe.suspects
            members = frozenset(probe.members)
            changed = answers(members - self._good)
            return [PlannedRun(members, answers(members), probe.depth, changed=changed)]
        if self._causes:
            return RunEnding(StopReason.CAUSE_FOUND, RunConclusion.FOUND)
        self._suspects = answers(contrast.suspects)
        return RunEnding(StopReason.NOT_NARROWED, RunConclusion.NOT_FOUND)


def _unless_contradicted(
    guess: Members,
    known: Mapping[Members, Belief],
    wanted: tuple[Verdict, ...],
    wrong: tuple[Verdict, ...],
) -> Members:
    """Return the guess, or if its verdict is wrong, the closest configuration with a wanted one."""
    if guess not in known or known[guess].verdict not in wrong:
        return guess
    fitting = [members for members, belief in known.items() if belief.verdict in wanted]
    return max(fitting, key=lambda members: len(members & guess), default=guess)

"""Runs a command to find which answers of a failing configuration break a working one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from hypotree.engine.diagnosing import WORKED
from hypotree.engine.workspace import Workspace
from hypotree.evidence.span import Members, Span
from hypotree.model.callers import Caller
from hypotree.model.errors import Refusal
from hypotree.model.nodes import Node
from hypotree.model.readings import Verdict
from hypotree.model.text import quoted
from hypotree.planning.diagnosis.progress import End, Progress, Support, steady_progress
from hypotree.runner.command import CommandResult, UserCommand
from hypotree.runner.flaky import FlakySource
from hypotree.runner.history import CommandHistory, ToppingUpRunner
from hypotree.runner.loop import ExperimentLoop, RunSource
from hypotree.runner.meter import Meter
from hypotree.runner.pairwise import PairCoverage
from hypotree.runner.reports import (
    Configuration,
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
from hypotree.runner.session import RunSession
from hypotree.runner.sources import AnswerTable
from hypotree.tools.graph import Hypothesis
from hypotree.transfer.plan_loading import LoadPlan
from hypotree.transfer.plans import Plan, PlanEntry
from hypotree.views.bounds import Json

_FAILED = (Verdict.FAILED,)
_IMPLIED_GOAL = "cause-of-failure"
# A pass that other results make unlikely is run this many times as often as the rest.
_ROUNDS_IN_DOUBT = 3


@dataclass(frozen=True)
class DiagnosisFindings(RunFindings):
    """How far a diagnosis has come."""

    bad: Configuration
    good: Configuration
    causes: list[RepeatableAnswers]
    fix: RepeatableAnswers | None
    """The smallest change to the bad configuration that was seen to work, once a cause is found."""
    flaky: Configuration
    """A configuration that both passed and failed."""
    repeat: int
    """How often a configuration had to pass to count as working."""
    progress: Progress
    untried_pairs: int | None = None
    """While it looks for a failure: how many pairs of answers have not been seen to work."""


@dataclass(frozen=True)
class DiagnosisOptions:
    """What is not given here comes from the plan's goal with `diagnose`, if it has one."""

    flaky: bool = False
    confidence: float | None = None
    bad_rate: float | None = None
    good_rate: float | None = None
    budget: int | None = None


def run_diagnosis(
    workspace: Workspace,
    caller: Caller,
    plan: Plan,
    command: UserCommand,
    options: DiagnosisOptions | None = None,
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
    options = options or DiagnosisOptions()
    session = RunSession(workspace, as_this_process(caller), observer, command.assumes)
    if names := [n for e in plan.entries for n in (e.hypothesis.ranges or e.hypothesis.when or ())]:
        raise Refusal(
            f"A diagnosis swaps listed answers, but {names[0]!r} is a range or has a `when`. "
            "List plain answers for it."
        )
    stated = diagnosis_goal(plan, goal_id)
    goal = _goal_with(options, stated, plan, command)
    diagnose = goal and goal.hypothesis.diagnose
    is_flaky = bool(diagnose and diagnose.flaky)
    # The goal is loaded last, once its ends are known.
    plan = replace(plan, entries=tuple(entry for entry in plan.entries if entry is not stated))
    searched = search_goal(plan, None if stated else goal_id, everything=bool(stated))
    plain = runner_for(session, command, searched)
    if is_flaky and not command.fail_if:
        plain = replace(plain, meter=Meter((), command.words), metric=None)
    plain = replace(plain, needs_number=False, counts_runs=is_flaky)
    runner = ToppingUpRunner(**vars(plain))
    table = load_answers(session, plan, searched.hypothesis.questions)
    ends = _Ends(table, diagnose.ordered if diagnose else plan.ordered)
    ends.take(stated, bad or {}, good or {})
    if fresh:
        review_earlier_runs(session, table, runner, fresh=True)
    session.recall(runner.meter, table.tested_ids(session))
    if goal and diagnose:
        given = {"good": ends.ids(ends.good), "bad": ends.ids(ends.bad)}
        goal = goal.changed(diagnose=diagnose.model_dump() | given)
        session.run(LoadPlan(plan=replace(plan, entries=(goal,), ordered=())))
    source: RunSource
    if goal and is_flaky:
        source = FlakySource(
            session, table, runner, goal.hypothesis.declaration().node, ends.span()
        )
    else:
        source = DiagnosisSource(
            session, table, runner, ends, goal.hypothesis.budget if goal else None
        )
    return ExperimentLoop(session, source, runner, jobs).run()


def diagnosis_goal(plan: Plan, goal_id: str | None) -> PlanEntry | None:
    """Return the plan's goal that has `diagnose`, unless `goal_id` names another."""
    found = {entry.node_id: entry for entry in plan.entries if entry.hypothesis.diagnose}
    if len(found) > 1 and not goal_id:
        raise Refusal(f"{plan.path} has the diagnoses {quoted(found)}. Choose one with --goal.")
    return found.get(goal_id or next(iter(found), ""))


def _goal_with(
    options: DiagnosisOptions, stated: PlanEntry | None, plan: Plan, command: UserCommand
) -> PlanEntry | None:
    """A flaky failure needs a goal, by which the workspace takes its runs as draws."""
    implied = {
        "node_id": _IMPLIED_GOAL,
        "statement": "Find what causes the failure",
        "is_goal": True,
    }
    implied |= {"budget": None, "confidence": Node("", "").confidence}
    fields: Json = stated.hypothesis.model_dump(exclude_unset=True) if stated else implied
    diagnose = fields.get("diagnose", {"ordered": list(plan.ordered)})
    diagnose |= _given(
        flaky=options.flaky or None, bad_rate=options.bad_rate, good_rate=options.good_rate
    )
    fields |= _given(confidence=options.confidence, budget=options.budget)
    if diagnose.get("flaky"):
        if command.repeat > 1:
            raise Refusal("A flaky diagnosis decides how often to run. Leave out --repeat.")
    elif options != DiagnosisOptions():
        raise Refusal("--confidence, --budget and the rates are for a flaky failure. Add --flaky.")
    elif not (stated or command.place):
        return None
    return PlanEntry(fields["node_id"], "goal", Hypothesis.parse(fields | {"diagnose": diagnose}))


def _given(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


class _Ends:
    """The two configurations. By default, the first answers are good and the last are bad."""

    def __init__(self, table: AnswerTable, ordered: Sequence[str]) -> None:
        self._table = table
        self.ordered = [question for question in ordered if question in table.ids]
        self.answers = {question: [*each.values()] for question, each in table.ids.items()}
        self.good = frozenset(ids[0] for ids in self.answers.values())
        self.bad = frozenset(ids[-1] for ids in self.answers.values())
        self.good_is_given = self.bad_is_given = False

    def take(self, goal: PlanEntry | None, bad: Mapping[str, str], good: Mapping[str, str]) -> None:
        """Take the ends that the plan's goal states, and over them those that the user gave."""
        if diagnose := goal and goal.hypothesis.diagnose:
            bad = {**self._table.answers(diagnose.bad), **bad}
            good = {**self._table.answers(diagnose.good), **good}
        self.bad, self.good = self._with(self.bad, bad), self._with(self.good, good)
        self.bad_is_given, self.good_is_given = bool(bad), bool(good)

    def ids(self, members: Members) -> list[str]:
        return [self._table.id_of(*pair) for pair in self._table.answers(members).items()]

    def span(self) -> Span:
        paths = []
        ends = zip(self.answers.items(), self.ids(self.good), self.ids(self.bad), strict=True)
        for (question, ids), good, bad in ends:
            first, last = ids.index(good), ids.index(bad)
            if question in self.ordered and first > last:
                raise Refusal(f"The good {good!r} comes after the bad {bad!r} in the history.")
            paths.append(ids[first : last + 1] if question in self.ordered else [good, bad])
        return Span.of(paths)

    def _with(self, members: Members, given: Mapping[str, str]) -> Members:
        answers = {**self._table.answers(members), **given}
        return frozenset(self._table.id_of(*pair) for pair in answers.items())


class DiagnosisSource:
    """Narrows the difference between a failing and a working configuration.

    Each run depends on the one before, so only the two ends can run side by side.
    """

    def __init__(
        self,
        session: RunSession,
        table: AnswerTable,
        runner: ToppingUpRunner,
        ends: _Ends,
        budget: int | None,
    ) -> None:
        self._session, self._table, self._runner = session, table, runner
        self._ends, self._budget = ends, budget
        self._history = CommandHistory(runner, table)
        self._faults: dict[Members, CommandResult] = {}
        self._progress = Progress()
        self._flaky: Configuration = {}
        self._untried_pairs: int | None = None
        ends.span()  # Refuses ends in the wrong order before anything is run.
        self._history.resume(session)
        with session.read() as store:
            members = dict(table.configurations(store))
            beliefs = store.beliefs.of(members).values()
        # The results of other tests only hint at the ends to try.
        self._recorded = {members[belief.node_id]: belief.verdict for belief in beliefs}
        self._depth = max((b.depth for b in beliefs if members[b.node_id] == ends.bad), default=0)

    def next_step(self, count: int, running: list[PlannedRun]) -> list[PlannedRun] | RunEnding:
        if running:
            return []
        ends, verdicts = self._ends, self._history.verdicts()
        if ends.bad == ends.good:
            return RunEnding(StopReason.SAME_CONFIGURATION)
        self._progress, self._untried_pairs = Progress(), None
        if not (ends.bad_is_given or ends.ordered):
            ends.bad = _unless_contradicted(ends.bad, verdicts, self._recorded, _FAILED)
            if verdicts.get(ends.bad) in WORKED:
                return self._look_for_a_failure(verdicts, count)
        if not (ends.good_is_given or ends.ordered):
            ends.good = _unless_contradicted(ends.good, verdicts, self._recorded, WORKED)
        span = ends.span()
        between = {m: verdict for m, verdict in verdicts.items() if span.point(m) is not None}
        if flaky := next((m for m in between if between[m] is Verdict.CONTESTED), None):
            self._flaky = self._table.answers(flaky)
            return RunEnding(StopReason.FLAKY, RunConclusion.NOT_FOUND)
        if ending := self._wrong_end(between):
            return ending
        unchecked = [self._planned(m, end) for end, m in self._by_end().items() if m not in between]
        return (unchecked or self._top_ups(span))[:count] or self._narrow(span, between)

    def learn(self, run: PlannedRun, result: CommandResult) -> None:
        self._history.add(run.members, result)
        if result.fault:
            self._faults[run.members] = result

    def reload(self) -> None:
        self._history.reload(self._session)

    def findings(self) -> DiagnosisFindings:
        progress, bad = self._progress, self._ends.bad
        causes = [cause for cause in progress.causes if cause.support is Support.DEDUCED]
        fix = progress.contrast.nearest_that_worked if causes and progress.contrast else None
        # With a history, the nearest run that worked is no small change to the bad one.
        fix = None if self._ends.ordered else fix
        return DiagnosisFindings(
            self._table.answers(bad),
            self._table.answers(self._ends.good),
            [self._repeatable(frozenset(cause.members), cause.shown_by) for cause in causes],
            self._repeatable(fix - bad, fix) if fix else None,
            self._flaky,
            self._runner.command.repeat,
            progress,
            self._untried_pairs,
        )

    def _repeatable(self, members: Members, run: Members) -> RepeatableAnswers:
        command = self._runner.command_line(self._table.answers(run))
        return RepeatableAnswers(sorted(members), self._table.answers(members), command)

    def _by_end(self) -> dict[End, Members]:
        return {"bad": self._ends.bad, "good": self._ends.good}

    def _look_for_a_failure(
        self, verdicts: Mapping[Members, Verdict], count: int
    ) -> list[PlannedRun] | RunEnding:
        """No failure is known, so run every pair of answers together, the good end first."""
        if contested := [m for m, verdict in verdicts.items() if verdict is Verdict.CONTESTED]:
            self._flaky = self._table.answers(contested[0])
            return RunEnding(StopReason.FLAKY, RunConclusion.NOT_FOUND)
        good = self._ends.good
        if good not in verdicts and good not in self._faults:
            return [self._planned(good, "good")]
        coverage = PairCoverage([*self._ends.answers.values()], verdicts, self._faults)
        self._untried_pairs = len(coverage.untried)
        chosen = islice(coverage.next_configurations(), count)
        runs = [replace(self._planned(members), changed=None) for members in chosen]
        return runs or RunEnding(StopReason.NEVER_FAILED, RunConclusion.NOT_FOUND)

    def _wrong_end(self, verdicts: Mapping[Members, Verdict]) -> RunEnding | None:
        for end, members in self._by_end().items():
            if verdicts.get(members) in (WORKED if end == "bad" else _FAILED):
                return RunEnding(StopReason.WRONG_END, end=end)
            if members in self._faults and members not in verdicts:
                problem = self._faults[members].problem
                return RunEnding(StopReason.NO_RESULT, end=end, problem=problem)
        return None

    def _planned(self, members: Members, end: End | None = None) -> PlannedRun:
        answers = self._table.answers(members)
        self._runner.repeats[tuple(answers.values())] = self._history.runs_left(members)
        changed = None if end else self._table.answers(members - self._ends.good) or None
        return PlannedRun(members, answers, self._depth, end=end, changed=changed)

    def _top_ups(self, span: Span) -> list[PlannedRun]:
        return [
            self._planned(members)
            for members in self._history.unfinished()
            if span.point(members) is not None and members not in self._faults
        ]

    def _narrow(
        self, span: Span, verdicts: Mapping[Members, Verdict]
    ) -> list[PlannedRun] | RunEnding:
        with self._session.read() as store:
            progress = steady_progress(store, span, verdicts, self._faults).within(self._budget)
        for members in progress.contrast.surprising_passes() if progress.contrast else ():
            self._history.doubt(members, _ROUNDS_IN_DOUBT)
        if reruns := self._top_ups(span):
            return reruns[:1]
        self._progress = progress
        if progress.next_run:
            return [self._planned(progress.next_run.members)]
        assert progress.outcome
        return RunEnding.of_diagnosis(progress.outcome)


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

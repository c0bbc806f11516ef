"""Chooses the configurations that a search or a diagnosis runs, and says when it is over.

The planner does the choosing. These classes turn its steps into runs for the loop.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

from hypotree.model.beliefs import Belief
from hypotree.model.errors import Refusal, did_you_mean
from hypotree.model.nodes import EdgeType, Node
from hypotree.model.readings import Verdict
from hypotree.model.text import quoted
from hypotree.planning.diagnosis.contrast import Contrast
from hypotree.planning.diagnosis.results import Members
from hypotree.planning.steps import Done, DoneReason
from hypotree.runner.command import CommandResult, CommandRunner
from hypotree.runner.loop import LEASE_S, RunSession
from hypotree.runner.reports import (
    Configuration,
    DiagnosisFindings,
    End,
    PlannedRun,
    RepeatableAnswers,
    RunConclusion,
    RunEnding,
    SearchFindings,
    StopReason,
)
from hypotree.store.store import Store
from hypotree.tools.targets import NextStep, TakeNextStep
from hypotree.transfer.plans import answer_text
from hypotree.views.bounds import Json

_FAILED = (Verdict.FAILED,)
_WORKED = (Verdict.PASSED, Verdict.SHORT)
_RAN_OUT = (
    DoneReason.BUDGET_SPENT,
    DoneReason.EMPTY_FRONTIER,
    DoneReason.UNREACHABLE_GOAL,
    DoneReason.DEAD_QUESTION,
)


class AnswerTable:
    """Translates between the node ids of answers and the text that a command receives."""

    def __init__(self, store: Store, questions: Sequence[str]) -> None:
        self.ids: dict[str, dict[str, str]] = {}
        """The node ids, by question and then by the answer as it was typed."""
        for question, beliefs in store.beliefs.answers(questions).items():
            if not beliefs:
                raise Refusal(f"The question {question!r} has no answers. List some in the plan.")
            nodes = store.graph.nodes([belief.node_id for belief in beliefs])
            self.ids[question] = {answer_text(nodes[b.node_id]): b.node_id for b in beliefs}
        self._meaning = {
            node_id: (question, text)
            for question, answers in self.ids.items()
            for text, node_id in answers.items()
        }

    def answers(self, members: Collection[str]) -> Configuration:
        """Return the questions and answers that these nodes stand for, in the plan's order."""
        return dict(meaning for node_id, meaning in self._meaning.items() if node_id in members)

    def is_configuration(self, members: Collection[str]) -> bool:
        return len(self.answers(members)) == len(members) == len(self.ids)

    def configurations(self, store: Store) -> Iterator[tuple[str, Members]]:
        """Yield each node that has one answer to every question, with the ids of its answers."""
        combinations = store.graph.parents(store.beliefs.marked("combination"), EdgeType.DEPENDENCY)
        for node_id, members in (combinations | {i: [i] for i in self._meaning}).items():
            if self.is_configuration(members):
                yield node_id, frozenset(members)

    def id_of(self, question: str, text: str) -> str:
        if question not in self.ids:
            raise Refusal(f"There is no question {question!r}.{_hint(question, self.ids)}")
        if text not in (answers := self.ids[question]):
            raise Refusal(f"{question!r} has no answer {text!r}.{_hint(text, answers)}")
        return answers[text]


class SearchSource:
    """Runs what `get_next_targets` hands out for a search goal."""

    def __init__(
        self, session: RunSession, table: AnswerTable, runner: CommandRunner, goal: Node
    ) -> None:
        self._session, self._table, self._runner, self._goal = session, table, runner, goal

    def next_step(self, count: int, running: list[PlannedRun]) -> list[PlannedRun] | RunEnding:
        request = TakeNextStep(goal_id=self._goal.id, count=count, lease_ttl_s=LEASE_S)
        taken: NextStep = self._session.run(request).result
        if isinstance(done := taken.step, Done):
            if done.reason is not DoneReason.AWAITING_EVIDENCE:
                return RunEnding(done.reason, self._conclusion(done), done)
            if not running:
                self._session.observer.waiting(done)
            return []
        if not (steps := taken.entries):
            return []
        if premises := [step for step in steps if "assignment" not in step]:
            self._session.call("release_claims", claim_ids=[step["claim_id"] for step in premises])
        runs = [self._planned(step) for step in steps if "assignment" in step]
        return runs or RunEnding(DoneReason.BLOCKED_FRONTIER, premise_id=premises[0]["node_id"])

    def learn(self, run: PlannedRun, result: CommandResult) -> None:
        """Do nothing: the planner reads the result from the workspace."""

    def findings(self) -> SearchFindings:
        status = self._session.call("get_goal_status", goal_id=self._goal.id).result["goals"][0]
        if not status.get("best"):
            return SearchFindings(self._goal.id, status, None)
        members = sorted(status["best"]["assignment"].values())
        answers = self._table.answers(members)
        best = RepeatableAnswers(members, answers, self._runner.command_line(answers))
        return SearchFindings(self._goal.id, status, best)

    def _planned(self, step: Json) -> PlannedRun:
        members, depth = frozenset(step["parent_ids"]), step["min_depth"] or 0
        answers = self._table.answers(members)
        return PlannedRun(members, answers, depth, step["node_id"], step["claim_id"])

    def _conclusion(self, done: Done) -> RunConclusion:
        reason, best = done.reason, done.best
        if reason is DoneReason.ALL_GOALS_MET:
            return RunConclusion.FOUND
        if reason not in _RAN_OUT:
            return RunConclusion.STUCK
        if best and (metric := self._goal.metric):
            if metric.target is None:
                return RunConclusion.FOUND
            if metric.is_reached_by(best.value):
                return RunConclusion.UNCONFIRMED
        return RunConclusion.NOT_FOUND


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


def _hint(word: str, known: Collection[str]) -> str:
    return did_you_mean(word, known) or f" Choose from {quoted(known, 10)}."

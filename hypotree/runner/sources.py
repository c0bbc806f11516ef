"""Chooses the configurations that a search runs, and says when it is over.

The planner does the choosing. `SearchSource` turns its steps into runs for the loop.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from hypotree.engine.counted import counted_records
from hypotree.evidence.span import Members
from hypotree.model.errors import Refusal, did_you_mean
from hypotree.model.evidence import Evidence, LiveRecord
from hypotree.model.nodes import EdgeType, Node
from hypotree.model.ranges import Values
from hypotree.model.text import quoted
from hypotree.planning.scope import candidates_of
from hypotree.planning.steps import Done, DoneReason, Target
from hypotree.runner.command import CommandResult, CommandRunner
from hypotree.runner.loop import LEASE_S
from hypotree.runner.reports import (
    Configuration,
    PlannedRun,
    RepeatableAnswers,
    RunConclusion,
    RunEnding,
    SearchFindings,
)
from hypotree.runner.session import RunSession
from hypotree.store.store import Store
from hypotree.tools.targets import NextStep, SearchStanding, TakeNextStep
from hypotree.transfer.plans import answer_text
from hypotree.views.bounds import Json

_RAN_OUT = (
    DoneReason.BUDGET_SPENT,
    DoneReason.EMPTY_FRONTIER,
    DoneReason.UNREACHABLE_GOAL,
    DoneReason.DEAD_QUESTION,
    DoneReason.AWAITING_HYPOTHESES,
)


class AnswerTable:
    """Translates between the node ids of answers and the text that a command receives."""

    def __init__(
        self,
        store: Store,
        questions: Sequence[str],
        planned: Sequence[str] = (),
        goal: Node | None = None,
    ) -> None:
        """A question that has answers among the `planned` ids gets only those, in that order."""
        self.goal, self.ranges = goal, (goal and goal.ranges) or {}
        self.ids: dict[str, dict[str, str]] = {}
        """The node ids, by question and then by the answer as it was typed."""
        self.left_out: list[str] = []
        """The answers that the workspace has, and the plan does not."""
        for question, beliefs in store.beliefs.answers(questions).items():
            if not beliefs:
                raise Refusal(f"The question {question!r} has no answers. List some in the plan.")
            stored = [belief.node_id for belief in beliefs]
            nodes = store.graph.nodes(stored)
            kept = [node_id for node_id in planned if node_id in nodes] or stored
            self.ids[question] = {answer_text(nodes[node_id]): node_id for node_id in kept}
            self.left_out += sorted(nodes.keys() - kept)
        self._meaning = {
            node_id: (question, text)
            for question, answers in self.ids.items()
            for text, node_id in answers.items()
        }

    @property
    def answer_ids(self) -> list[str]:
        return list(self._meaning)

    @property
    def idle(self) -> Configuration:
        """For each setting that may be switched off, its first answer or its range's min."""
        lowest = {name: str(span.typed(span.min)) for name, span in self.ranges.items()}
        first = {question: next(iter(ids)) for question, ids in self.ids.items()} | lowest
        return {name: first[name] for name in (self.goal.conditions if self.goal else ())}

    def answers(self, members: Collection[str], values: Values | None = None) -> Configuration:
        """Return the questions and answers that these nodes stand for, in the plan's order."""
        found = dict(self._meaning[node_id] for node_id in members if node_id in self._meaning)
        texts = {name: str(values[name]) for name in self.ranges if values and name in values}
        return {question: found[question] for question in self.ids if question in found} | texts

    def is_configuration(self, members: Collection[str]) -> bool:
        return len(self.answers(members)) == len(members) == len(self.ids)

    def configurations(self, store: Store) -> Iterator[tuple[str, Members]]:
        """Yield each node that has one answer to every question, with the ids of its answers."""
        if (goal := self.goal) and (goal.ranges or goal.when):
            found = candidates_of(store, goal.id, self.answer_ids)
            for node_id, members in store.graph.parents(found, EdgeType.DEPENDENCY).items():
                yield node_id, frozenset([node_id] if node_id in self._meaning else members)
            return
        combinations = store.graph.parents(store.beliefs.marked("combination"), EdgeType.DEPENDENCY)
        for node_id, members in (combinations | {i: [i] for i in self._meaning}).items():
            if self.is_configuration(members):
                yield node_id, frozenset(members)

    def tested_ids(self, session: RunSession) -> list[str]:
        with session.read() as store:
            return list(dict(self.configurations(store)))

    def id_of(self, question: str, text: str) -> str:
        if question not in self.ids:
            raise Refusal(f"There is no question {question!r}.{_hint(question, self.ids)}")
        if text not in (answers := self.ids[question]):
            raise Refusal(f"{question!r} has no answer {text!r}.{_hint(text, answers)}")
        return answers[text]


class SearchSource:
    """Runs what `get_next_targets` hands out for a search goal, among the plan's answers."""

    def __init__(
        self,
        session: RunSession,
        table: AnswerTable,
        runner: CommandRunner,
        goal: Node,
        other_command: str | None = None,
    ) -> None:
        self._session, self._table, self._runner, self._goal = session, table, runner, goal
        self._other_command = other_command

    def next_step(self, count: int, running: list[PlannedRun]) -> list[PlannedRun] | RunEnding:
        request = TakeNextStep(
            goal_id=self._goal.id,
            count=count,
            lease_ttl_s=LEASE_S,
            answer_ids=self._table.answer_ids,
        )
        taken: NextStep = self._session.run(request).result
        if isinstance(taken.step, Done):
            done = taken.step
            if done.reason is not DoneReason.AWAITING_EVIDENCE:
                return RunEnding(done.reason, self._conclusion(done), done)
            if not running:
                self._session.observer.waiting(done)
            return []
        if not (steps := list(zip(taken.entries, taken.step, strict=True))):
            return []
        if premises := [step for step, target in steps if not (target.assignment or target.values)]:
            self._session.call("release_claims", claim_ids=[step["claim_id"] for step in premises])
        runs = [self._planned(step, target) for step, target in steps if step not in premises]
        return runs or RunEnding(DoneReason.BLOCKED_FRONTIER, premise_id=premises[0]["node_id"])

    def learn(self, run: PlannedRun, result: CommandResult) -> None:
        """Do nothing: the planner reads the result from the workspace."""

    def reload(self) -> None:
        """Do nothing, for the same reason."""

    def findings(self) -> SearchFindings:
        from hypotree.planning.search.state import SearchState  # numpy is slow to import

        goal, table = self._goal, self._table
        standing = SearchStanding(goal_id=goal.id, answer_ids=table.answer_ids)
        status = self._session.run(standing).result
        found = SearchFindings(
            goal.id,
            status,
            other_command=self._other_command,
            has_constraints=bool(goal.constraints),
        )
        with self._session.read() as store:
            if not status.get("best"):
                records = counted_records(store, dict(table.configurations(store))).values()
                results = [r.evidence for record in records for r in LiveRecord.of(record).results]
                worked = sum(result.success != 0 for result in results)
                found = replace(found, front=self._front(store, status))
                return replace(found, worked=worked, failed=len(results) - worked)
            scores = SearchState(store, goal).contenders.get(status["best"]["node_id"], ())
            commands = self._commands_behind(store, status["best"]["node_id"])
        members = sorted(status["best"]["assignment"].values())
        answers = table.answers(members, status["best"].get("values"))
        own = self._runner.command_line(answers)
        measured_by = own if own in commands else next(filter(None, reversed(commands)), own)
        best = RepeatableAnswers(members, answers, measured_by)
        return replace(found, best=best, measurements=len(scores), best_is_own={*commands} == {own})

    def _commands_behind(self, store: Store, node_id: str) -> list[str | None]:
        """The command of each result that this goal reads. One that no run recorded has None."""
        records, metric = store.records.live([node_id]).values(), self._goal.metric
        results = [r.evidence for record in records for r in LiveRecord.of(record).results]
        measured = [each for each in results if metric and each.values(metric.name)]
        return [each.source_ref if came_from_run(each) else None for each in measured or results]

    def _front(self, store: Store, status: Json) -> list[tuple[RepeatableAnswers, Json]]:
        """Those on the goal's front that the plan may run, each with what it measured."""
        members, found = dict(self._table.configurations(store)), []
        for entry in status.get("front", ()):
            if (held := members.get(entry["node_id"])) is not None:
                answers = self._table.answers(held, store.graph.node(entry["node_id"]).param_config)
                command = self._runner.command_line(answers)
                found.append((RepeatableAnswers(sorted(held), answers, command), entry))
        return found

    def _planned(self, step: Json, target: Target) -> PlannedRun:
        members, depth = frozenset(target.assignment.values()), step["min_depth"] or 0
        answers = self._table.answers(members, target.values)
        return PlannedRun(
            members,
            answers,
            depth,
            step["node_id"],
            step["claim_id"],
            watched=self._runner.also_needed,
        )

    def _conclusion(self, done: Done) -> RunConclusion:
        reason, best = done.reason, done.best
        if reason is DoneReason.ALL_GOALS_MET:
            return RunConclusion.FOUND if self.findings().best else RunConclusion.STUCK
        if reason not in _RAN_OUT:
            return RunConclusion.STUCK
        if self._goal.objectives and self.findings().front:
            return RunConclusion.FOUND
        if best and (metric := self._goal.metric):
            if metric.target is None:
                return RunConclusion.FOUND
            if metric.is_reached_by(best.value):
                return RunConclusion.UNCONFIRMED
        return RunConclusion.NOT_FOUND


def came_from_run(evidence: Evidence) -> bool:
    return evidence.source_ref is not None and "exit_code" in (evidence.metrics or {})


def _hint(word: str, known: Collection[str]) -> str:
    return did_you_mean(word, known) or f" Choose from {quoted(known, 10)}."

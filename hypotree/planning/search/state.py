"""Reads one search goal's answers, results and leases from the store into arrays."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import starmap
from statistics import fmean, variance

import numpy as np

from hypotree.engine.inputs import settled_inputs
from hypotree.evidence import best, odds, samples
from hypotree.model.beliefs import CONVICTED, OVERRIDE_REASON, Belief
from hypotree.model.nodes import DEAD, EdgeType, Node, Status, names_of_answer
from hypotree.model.ranges import Values
from hypotree.model.readings import Verdict
from hypotree.planning.obstacles import is_doubted_pass
from hypotree.planning.scope import blocked_or_withheld, candidates_of
from hypotree.planning.search import repeats
from hypotree.planning.search.axes import Axis
from hypotree.planning.search.candidates import Candidate, bounds_of, read_candidate
from hypotree.planning.search.space import (
    NO_VALUE,
    Condition,
    Costs,
    Flags,
    Floats,
    Row,
    Scores,
    Space,
    costs_of,
)
from hypotree.planning.steps import Coverage, Target
from hypotree.planning.trials import incompatible_pairs
from hypotree.store.store import Store


class SearchState:
    def __init__(
        self,
        store: Store,
        goal: Node,
        planned: Collection[Target] = (),
        answer_ids: Collection[str] | None = None,
    ) -> None:
        """`planned` targets are as good as leased. Answers not in `answer_ids` are set aside."""
        self._store, self.goal, self._planned = store, goal, planned
        self.answers = list(store.beliefs.answers(goal.questions).values())
        has_padding = not goal.conditions.keys().isdisjoint(goal.questions)
        self.shape = (len(self.answers), max(map(len, self.answers), default=1) + has_padding)
        self._ranges = goal.ranges or {}
        self._place = {
            answer.node_id: (q, a)
            for q, answers in enumerate(self.answers)
            for a, answer in enumerate(answers)
        }
        self._nodes = store.graph.nodes(self._place)
        self.thresholds = store.log.thresholds()
        beliefs = store.beliefs.of(candidates_of(store, goal.id))
        tested = {a.node_id for answers in self.answers for a in answers if a.readings}
        found = settled_inputs(store, [*beliefs, *tested - beliefs.keys()])
        self._inputs = {each.node.id: each for each in found}
        self.candidates = list(map(self._read_candidate, beliefs.values()))
        # Their status may not show it, as others outrank BLOCKED.
        self._set_aside = blocked_or_withheld(store)
        self._unwanted = set() if answer_ids is None else self._place.keys() - answer_ids
        self._set_aside |= self._unwanted
        self._leased = {lease.node_id for lease in store.leases.active()}
        self._leased.update(target.node_id for target in planned if target.node_id)

    @cached_property
    def spent(self) -> int:
        """The results on its candidates and answers, but for those of another metric."""
        results = (r.newest.evidence for each in self._inputs.values() for r in each.standing.live)
        return sum(not best.is_for_another_metric(self.goal, result) for result in results)

    @cached_property
    def awaited(self) -> list[str]:
        mine = self._place.keys() | {candidate.belief.node_id for candidate in self.candidates}
        return sorted(mine & self._leased)

    @cached_property
    def committed(self) -> int:
        """Experiments that are done, out on a lease, or about to be."""
        unmade = [
            t for t in self._planned if not t.node_id and self._row(t.assignment.values(), t.values)
        ]
        return self.spent + len(self.awaited) + len(unmade)

    @cached_property
    def convicted(self) -> list[str]:
        """The answers that nothing but a conviction keeps out."""
        found = (a.node_id for answers in self.answers for a in answers if a.reason == CONVICTED)
        return [node_id for node_id in found if node_id not in self._set_aside]

    def is_appeal(self, row: Row) -> bool:
        return any(node_id in self.convicted for node_id in self.assignment(row).values())

    @cached_property
    def has_open_question(self) -> bool:
        return not all(answer.exclusion_closed for answer in self._nodes.values())

    @cached_property
    def coverage(self) -> Coverage:
        wanted = [[a for a in found if a.node_id not in self._unwanted] for found in self.answers]
        unusable = [
            a for found in wanted for a in found if not self.space.usable[self._place[a.node_id]]
        ]
        usable = [c for c in self.candidates if self._has_usable_answers(c.row)]
        listed = self.flags([a.node_id for found in wanted for a in found])
        left_out = [*unusable, *(c.belief for c in usable if not c.is_tried)]
        # With one question, an answer is its own candidate.
        untried = {b.node_id: b for b in left_out if len(wanted) > 1 or not b.verdict}
        return Coverage(
            tried=len(
                {
                    c.row
                    for c in self.candidates
                    if c.is_tried and self._unwanted.isdisjoint(self.assignment(c.row).values())
                }
            ),
            total=int(replace(self.space, usable=listed).size)
            if self.goal.conditions
            else math.prod(map(len, wanted)),
            dead=tuple(i for i, belief in untried.items() if belief.status in DEAD),
            unavailable=tuple(i for i, belief in untried.items() if belief.status not in DEAD),
            has_clashes=bool(self.space.clashes),
        )

    @cached_property
    def allowed(self) -> list[Candidate]:
        """The candidates that are not blocked, withheld or unwanted, and hold no such answer."""
        return [
            c
            for c in self.candidates
            if self._set_aside.isdisjoint([c.belief.node_id, *self.assignment(c.row).values()])
        ]

    @cached_property
    def measured(self) -> list[Candidate]:
        """What the model learns from. A trial that cannot be run is as bad as one that failed."""
        found = [c for c in self.allowed if c.scores or c.belief.verdict is Verdict.FAILED]
        return found + [
            c
            for c in (self.candidates if self._ranges else ())
            if not c.belief.verdict
            and (c.belief.node_id in self._set_aside or _is_shelved(c.belief))
            and self._has_usable_answers(c.row)
        ]

    @cached_property
    def unfinished(self) -> list[Candidate]:
        """Trials that wait for a result, and results that would lead but for a missing metric."""
        record = max(map(fmean, self.contenders.values()), default=-math.inf)
        found = [
            c
            for c in self.allowed
            if c.belief.node_id not in self._leased
            and not _is_shelved(c.belief)
            and self._has_usable_answers(c.row)
            and (
                (self._ranges and not c.belief.verdict)
                or (c.missing and (not c.scores or fmean(c.scores) > record))
            )
        ]
        return sorted(found, key=lambda c: -fmean(c.scores or [math.inf]))

    @cached_property
    def contenders(self) -> dict[str, tuple[float, ...]]:
        """The scores of each candidate that may be the best, by its id."""
        running = () if self.goal.objectives else self.allowed
        scored = (c for c in running if c.scores and c.qualifies and best.may_be_best(c.belief))
        return {candidate.belief.node_id: candidate.scores for candidate in scored}

    @cached_property
    def to_repeat(self) -> list[Candidate]:
        """Candidates that may be the answer, but are too shallow, in doubt or perhaps lucky."""
        leader = best.leader(self.contenders) if best.only_ranks(self.goal) else None
        found = [
            candidate
            for candidate in self.allowed
            if ((belief := candidate.belief).status not in DEAD or self._is_on_appeal(candidate))
            and not candidate.lacks_metric
            and candidate.qualifies
            and belief.node_id not in self._leased
            and (
                belief.verdict in (Verdict.CONTESTED, Verdict.SAMPLING)
                or belief.node_id == self._needs_a_repeat
                or (belief.node_id in self._too_close and bool(candidate.scores))
                or (belief.offered_depth is not None and is_doubted_pass(belief, self.goal))
                or (
                    (belief.verdict is Verdict.PASSED or belief.node_id == leader)
                    and belief.depth < self.goal.min_depth
                )
            )
        ]
        found = [
            c for c in found if c.belief.node_id == self._needs_a_repeat or not self._must_wait(c)
        ]
        if self.goal.is_noisy_search:
            found.sort(key=lambda candidate: -fmean(candidate.scores or [-math.inf]))
        return self.unfinished + [c for c in found if c not in self.unfinished]

    @cached_property
    def _too_close(self) -> set[str]:
        """Candidates that another goal has settled, and that need more samples for this one."""
        if not self.goal.is_noisy_search:
            return set()
        found = self._store.beliefs.findings("unmeasured", about=self._inputs)
        return {str(atom.args[0]) for atom in found if atom.args[1] == self.goal.id}

    @cached_property
    def _needs_a_repeat(self) -> str | None:
        """In a noisy search, the candidate whose lead or near miss may be down to luck."""
        if not self.goal.is_noisy_search:
            return None
        scores = self.contenders
        has_run_out = not self.space.has_open_row
        has_settled = has_run_out or len(self.measured) >= repeats.RESULTS_BEFORE_A_REPEAT
        if (target := self.results.target) is None:
            leader = next(
                (c for c in self.measured if c.belief.node_id == best.leader(scores)), None
            )
            return (
                leader.belief.node_id
                if has_settled and leader and self.may_be_luck(leader)
                else None
            )
        if has_settled and all(len(each) == 1 for each in scores.values()):
            return best.leader(scores)
        leniency = repeats.BEFORE_GIVING_UP if has_run_out else repeats.WHILE_EXPLORING
        return repeats.near_miss(scores, target, leniency)

    def _must_wait(self, candidate: Candidate) -> bool:
        """Whether other experiments come before another sample of a candidate."""
        target = self.results.target
        if not self.goal.is_noisy_search or target is None:
            return False
        has_alternative = self.space.has_open_row or self._needs_a_repeat not in (
            None,
            candidate.belief.node_id,
        )
        return has_alternative and repeats.must_wait(
            candidate.scores, candidate.batches, target, self.spent
        )

    def may_be_luck(self, candidate: Candidate) -> bool:
        """Whether results are known to be noisy, and this one has not been repeated enough."""
        if self.goal.is_noisy_search:
            return candidate.batches < 2 or len(candidate.scores) < self.thresholds.least_values
        return candidate.batches < 2 and bool(self.results.variances.any())

    @cached_property
    def results(self) -> Scores:
        metric = self.goal.metric
        target: float | None = self.goal.target_metric or self.thresholds.default_bar
        if self.goal.metrics:
            target = None if not metric or metric.target is None else metric.as_score(metric.target)
        scores = [candidate.scores for candidate in self.measured]
        bounds = bounds_of(self.goal)
        bounded = _columns([c.bounded for c in self.measured], len(bounds))
        return Scores(
            rows=self.space.rows([candidate.row for candidate in self.measured]),
            scores=np.array([fmean(each) if each else np.nan for each in scores]),
            counts=np.array([max(len(each), 1) for each in scores], dtype=np.intp),
            variances=np.array([variance(each) if len(each) > 1 else 0.0 for each in scores]),
            running=self.space.rows(self._running),
            target=target,
            batches=np.array([candidate.batches for candidate in self.measured], dtype=np.intp),
            batch_noise=samples.pooled_noise(each.batch_means for each in self.measured),
            others=_columns([c.others for c in self.measured], len(self.goal.objectives[1:])),
            bounded=tuple(zip(bounded, (least for *_, least in bounds), strict=True)),
        )

    @cached_property
    def space(self) -> Space:
        """All that may be tried, with convicted answers too."""
        withheld = self._leased | self._set_aside
        closed = {
            c.row
            for c in self.candidates
            if c.is_tried
            or c.belief.node_id in withheld
            or (_is_shelved(c.belief) and not self._is_on_appeal(c))
        }
        return Space(
            usable=self.flags(self._usable),
            prior=self._prior(),
            numbers=self._numbers(),
            closed=frozenset(closed.union(self._running)),
            clashes=self._clashes(),
            base_cost=self.costs.base,
            added_cost=self.costs.added,
            log_cost_factor=self.costs.log_factor,
            axes=tuple(map(Axis, self._ranges.values())),
            conditions=tuple(starmap(self._condition, self.goal.conditions.items())),
        )

    def _prior(self) -> Floats:
        shares = {k: v for answers in self.answers for k, v in odds.shares(answers).items()}
        prior = self._grid(shares, 0.0)
        for q, question in enumerate(self.goal.questions):
            if question in self.goal.conditions:  # So that switching it off is no advantage.
                prior[q, -1] = 1 / max(len(self.answers[q]), 1)
        return prior

    def _condition(self, setting: str, names: Collection[str]) -> Condition:
        held = [
            (q, a)
            for node_id, (q, a) in self._place.items()
            if names_of_answer(self.goal.questions[q], node_id).intersection(names)
        ]
        question = held[0][0] if held else 0
        answers = tuple(a for q, a in held if q == question)
        return Condition(self.goal.settings.index(setting), question, answers)

    @cached_property
    def living_space(self) -> Space:
        return replace(self.space, usable=self.space.usable & ~self.flags(self.convicted))

    def _is_on_appeal(self, candidate: Candidate) -> bool:
        """Whether a candidate is pruned for no other reason than a member's conviction."""
        belief, row = candidate.belief, candidate.row
        is_pruned = belief.status is Status.PRUNED and belief.reason != OVERRIDE_REASON
        return is_pruned and self.is_appeal(row) and self._has_usable_answers(row)

    def _has_usable_answers(self, row: Row) -> bool:
        return self._usable.issuperset(self.assignment(row).values())

    @cached_property
    def _usable(self) -> set[str]:
        return {*self._store.beliefs.marked("usable", self._place)} - self._set_aside

    @cached_property
    def costs(self) -> Costs:
        answers = [[self._nodes[answer.node_id] for answer in found] for found in self.answers]
        timed = [(c.row, fmean(c.seconds)) for c in self.candidates if c.seconds]
        return costs_of(self.goal, answers, self.answers, timed, self.shape)

    @cached_property
    def passed_alone(self) -> Flags:
        return self.flags([a.node_id for q in self.answers for a in q if a.verdict == "passed"])

    @cached_property
    def testable_alone(self) -> Flags:
        """Unmeasured answers, in the questions that have no answer out on a lease."""
        ids = [
            answer.node_id
            for answers in self.answers
            if self._leased.isdisjoint(answer.node_id for answer in answers)
            for answer in answers
            if self._nodes[answer.node_id].testable
            and answer.verdict in (None, Verdict.SAMPLING, Verdict.CONTESTED)
        ]
        return self.flags(ids) & self.living_space.usable

    def flags(self, ids: Collection[str]) -> Flags:
        return self._grid(dict.fromkeys(ids, 1.0), 0.0) > 0

    def assignment(self, row: Row) -> dict[str, str]:
        """The row's answers by question. One that is switched off is beyond those listed."""
        held = zip(self.answers, map(int, row), strict=False)
        return {str(found[a].question): found[a].node_id for found, a in held if a < len(found)}

    def values(self, row: Row) -> Values:
        held = zip(self._ranges.items(), row[len(self.answers) :], strict=True)
        return {name: span.typed(value) for (name, span), value in held if value != NO_VALUE}

    @cached_property
    def _running(self) -> list[Row]:
        planned = (self._row(t.assignment.values(), t.values) for t in self._planned)
        leased = [c.row for c in self.candidates if c.belief.node_id in self._leased]
        return leased + [row for row in planned if row]

    def _row(self, ids: Collection[str], values: Mapping[str, float]) -> Row:
        """Empty if a setting is lacking."""
        questions = self.goal.questions
        answers = {questions[self._place[i][0]]: i for i in ids if i in self._place}
        on = self.goal.switched_on(answers)
        if any(name not in (values if name in self._ranges else answers) for name in on):
            return ()
        return (
            *(self._place[answers[q]][1] if q in on else self.shape[1] - 1 for q in questions),
            *(values[name] if name in on else NO_VALUE for name in self._ranges),
        )

    def _grid(self, by_answer: dict[str, float], missing: float) -> Floats:
        grid = np.full(self.shape, missing)
        for node_id, value in by_answer.items():
            grid[self._place[node_id]] = value
        return grid

    def _read_candidate(self, belief: Belief) -> Candidate:
        node_id, inputs = belief.node_id, self._inputs[belief.node_id]
        members = [
            e.src for e in inputs.edges if e.dst == node_id and e.type is EdgeType.DEPENDENCY
        ]
        row = self._row([node_id], {}) or self._row(members, inputs.node.param_config or {})
        return read_candidate(self.goal, belief, inputs.standing, row)

    def _numbers(self) -> Floats:
        numbers = {}
        for answers in self.answers:
            found = {answer.node_id: _number(self._nodes[answer.node_id]) for answer in answers}
            if all(map(math.isfinite, found.values())) and len(set(found.values())) == len(found):
                numbers.update(found)
        return self._grid(numbers, np.nan)

    def _clashes(self) -> tuple[tuple[tuple[int, int], ...], ...]:
        """What a rule calls incompatible, and smaller combinations that are known to fail."""
        store = self._store
        sets = [sorted(pair) for pair in incompatible_pairs(store)]
        failed = set(store.beliefs.marked("conflict")) - {c.belief.node_id for c in self.candidates}
        combinations = store.beliefs.marked("combination", failed)
        sets += store.graph.parents(combinations, EdgeType.DEPENDENCY).values()
        inside = (members for members in sets if self._place.keys() >= set(members))
        return tuple(tuple(self._place[member] for member in members) for members in inside)


def _columns(rows: Sequence[tuple[float, ...]], count: int) -> tuple[Floats, ...]:
    return tuple(np.array(rows, dtype=float).reshape(len(rows), count).T)


def _is_shelved(belief: Belief) -> bool:
    """Whether a node is dead or was set aside by hand. A retired answer is still measured."""
    by_hand = belief.reason == OVERRIDE_REASON and belief.status is Status.EXHAUSTED
    return belief.status in DEAD or by_hand


def _number(answer: Node) -> float:
    """An answer's value, from its `param_config`, an id such as `lr=0.1`, or its statement."""
    config = answer.param_config or {}
    only = next(iter(config.values())) if len(config) == 1 else None
    spellings = (config.get(str(answer.exclusion_group), only), answer.id.rpartition("=")[2])
    for spelling in (*spellings, answer.statement):
        try:
            if not isinstance(spelling, bool):
                return float(spelling)  # type: ignore[arg-type]
        except (TypeError, ValueError, OverflowError):
            continue
    return math.nan

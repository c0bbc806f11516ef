"""Reads one search goal's answers, results and leases from the store into arrays."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, variance

import numpy as np

from hypotree.engine.adoption import rules_in_force
from hypotree.engine.inputs import load_inputs
from hypotree.evidence import best, odds
from hypotree.model.beliefs import CONVICTED, OVERRIDE_REASON, Belief
from hypotree.model.nodes import DEAD, EdgeType, Node, Status
from hypotree.model.readings import Verdict
from hypotree.planning.obstacles import is_doubted_pass
from hypotree.planning.scope import candidates_of
from hypotree.planning.search import optimiser
from hypotree.planning.search.space import Costs, Flags, Floats, Ints, Row, Scores, Space, costs_of
from hypotree.planning.steps import Target
from hypotree.store.store import Store


@dataclass(frozen=True)
class Candidate:
    """A combination that exists as a node."""

    belief: Belief
    row: Row
    scores: tuple[float, ...]
    """Higher is better. Empty when it has no result, or failed outright."""
    seconds: tuple[float, ...]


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
        self.shape = (len(self.answers), max(map(len, self.answers)))
        self._place = {
            answer.node_id: (q, a)
            for q, answers in enumerate(self.answers)
            for a, answer in enumerate(answers)
        }
        self._nodes = store.graph.nodes(self._place)
        self.thresholds = store.log.thresholds()
        self.candidates = self._read_candidates()
        # Their status may not show it, as others outrank BLOCKED.
        self._set_aside = {*store.beliefs.marked("stuck"), *store.beliefs.marked("withhold")}
        self._unwanted = set() if answer_ids is None else self._place.keys() - answer_ids
        self._set_aside |= self._unwanted
        self._leased = {lease.node_id for lease in store.leases.active()}
        self._leased.update(target.node_id for target in planned if target.node_id)

    @cached_property
    def spent(self) -> int:
        beliefs = [*(c.belief for c in self.candidates), *(a for q in self.answers for a in q)]
        return sum({belief.node_id: belief.readings for belief in beliefs}.values())

    @cached_property
    def awaited(self) -> list[str]:
        mine = self._place.keys() | {candidate.belief.node_id for candidate in self.candidates}
        return sorted(mine & self._leased)

    @cached_property
    def committed(self) -> int:
        """Experiments that are done, out on a lease, or about to be."""
        unmade = [
            t
            for t in self._planned
            if not t.node_id and t.assignment.keys() >= {*self.goal.questions}
        ]
        return self.spent + len(self.awaited) + len(unmade)

    @cached_property
    def convicted(self) -> list[str]:
        return [a.node_id for answers in self.answers for a in answers if a.reason == CONVICTED]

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
        return [c for c in self.allowed if c.scores or c.belief.verdict is Verdict.FAILED]

    @cached_property
    def contenders(self) -> dict[str, tuple[float, ...]]:
        """The scores of each candidate that may be the best, by its id."""
        scored = (c for c in self.allowed if c.scores and best.may_be_best(c.belief))
        return {candidate.belief.node_id: candidate.scores for candidate in scored}

    @cached_property
    def to_repeat(self) -> list[Candidate]:
        """Candidates that may be the answer, but are too shallow, in doubt or perhaps lucky."""
        has_no_target = self.goal.metric and self.goal.metric.target is None
        leader = best.leader(self.contenders) if has_no_target else None
        return [
            candidate
            for candidate in self.allowed
            if (belief := candidate.belief).status not in DEAD
            and belief.node_id not in self._leased
            and (
                belief.verdict in (Verdict.CONTESTED, Verdict.SAMPLING)
                or belief.node_id == self._needs_a_repeat
                or (belief.offered_depth is not None and is_doubted_pass(belief, self.goal))
                or (
                    (belief.verdict is Verdict.PASSED or belief.node_id == leader)
                    and belief.depth < self.goal.min_depth
                )
            )
        ]

    @cached_property
    def _needs_a_repeat(self) -> str | None:
        """In a noisy search, the candidate whose lead or near miss may be down to luck."""
        if not self.goal.is_noisy_search:
            return None
        scores = self.contenders
        has_settled = len(self.measured) >= optimiser.RESULTS_BEFORE_A_REPEAT or not len(
            self.space.some_open(1)
        )
        if (target := self.results.target) is None:
            least = self.thresholds.least_values
            return optimiser.unconfirmed_leader(scores, least) if has_settled else None
        if has_settled and all(len(each) == 1 for each in scores.values()):
            return optimiser.unconfirmed_leader(scores, 2)
        return optimiser.near_miss(scores, target)

    @cached_property
    def results(self) -> Scores:
        metric = self.goal.metric
        target: float | None = self.goal.target_metric or self.thresholds.default_bar
        if metric:
            target = None if metric.target is None else metric.as_score(metric.target)
        scores = [candidate.scores for candidate in self.measured]
        return Scores(
            rows=self.rows([candidate.row for candidate in self.measured]),
            scores=np.array([fmean(each) if each else np.nan for each in scores]),
            counts=np.array([max(len(each), 1) for each in scores], dtype=np.intp),
            variances=np.array([variance(each) if len(each) > 1 else 0.0 for each in scores]),
            running=self.rows(self._running),
            target=target,
        )

    @cached_property
    def space(self) -> Space:
        beliefs = self._store.beliefs
        withheld = self._leased | self._set_aside
        closed = {
            c.row
            for c in self.candidates
            if c.belief.verdict or _is_shelved(c.belief) or c.belief.node_id in withheld
        }
        shares = {k: v for answers in self.answers for k, v in odds.shares(answers).items()}
        return Space(
            usable=self.flags({*beliefs.marked("usable", self._place)} - self._set_aside),
            prior=self._grid(shares, 0.0),
            numbers=self._numbers(),
            closed=frozenset(closed.union(self._running)),
            clashes=self._clashes(),
            base_cost=self.costs.base,
            added_cost=self.costs.added,
            log_cost_factor=self.costs.log_factor,
        )

    @cached_property
    def costs(self) -> Costs:
        answers = [[self._nodes[answer.node_id] for answer in found] for found in self.answers]
        timed = [(c.row, fmean(c.seconds)) for c in self.candidates if c.seconds]
        return costs_of(self.goal, answers, self.answers, timed)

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
        return self.flags(ids) & self.space.usable

    def flags(self, ids: Collection[str]) -> Flags:
        return self._grid(dict.fromkeys(ids, 1.0), 0.0) > 0

    def rows(self, rows: Sequence[Row]) -> Ints:
        return np.array(rows, dtype=np.intp).reshape(-1, len(self.answers))

    def assignment(self, row: Sequence[int]) -> dict[str, str]:
        chosen = (answers[index] for answers, index in zip(self.answers, row, strict=True))
        return {str(answer.question): answer.node_id for answer in chosen}

    @cached_property
    def _running(self) -> list[Row]:
        planned = (self._row(target.assignment.values()) for target in self._planned)
        leased = [c.row for c in self.candidates if c.belief.node_id in self._leased]
        return leased + [row for row in planned if len(row) == len(self.answers)]

    def _row(self, ids: Collection[str]) -> Row:
        return tuple(a for _, a in sorted(self._place[i] for i in ids if i in self._place))

    def _grid(self, by_answer: dict[str, float], missing: float) -> Floats:
        grid = np.full(self.shape, missing)
        for node_id, value in by_answer.items():
            grid[self._place[node_id]] = value
        return grid

    def _read_candidates(self) -> list[Candidate]:
        beliefs = self._store.beliefs.of(candidates_of(self._store, self.goal.id))
        found = {
            s.node.id: s for s in load_inputs(self._store, beliefs, rules_in_force(self._store))
        }
        candidates = []
        for node_id, belief in beliefs.items():
            edges, standing = found[node_id].edges, found[node_id].standing
            members = [e.src for e in edges if e.dst == node_id and e.type is EdgeType.DEPENDENCY]
            row = self._row(members if len(self.answers) > 1 else [node_id])
            seconds = tuple(filter(None, (r.newest.evidence.duration_s for r in standing.live)))
            scores = best.standing_scores(self.goal, standing)
            candidates.append(Candidate(belief, row, scores, seconds))
        return candidates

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
        sets = [list(map(str, atom.args[:2])) for atom in store.beliefs.findings("incompatible")]
        failed = set(store.beliefs.marked("conflict")) - {c.belief.node_id for c in self.candidates}
        combinations = store.beliefs.marked("combination", failed)
        sets += store.graph.parents(combinations, EdgeType.DEPENDENCY).values()
        inside = (members for members in sets if self._place.keys() >= set(members))
        return tuple(tuple(self._place[member] for member in members) for members in inside)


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

"""Weighs a case: the odds of its hypotheses, what they rest on, and what a check would add.

Observations are taken to be independent, given which hypotheses are true.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, islice
from math import log2
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from hypotree.evidence import odds, posterior
from hypotree.evidence.lookahead import Lookahead
from hypotree.evidence.odds import Case, Explanation, Observation, Odds, Option, Question
from hypotree.evidence.posterior import Choice, Factor, Factors, Posterior, Term
from hypotree.evidence.threads import one_thread
from hypotree.model.beliefs import RULED_OUT, Belief
from hypotree.model.checks import YES, Clue, is_yes_or_no
from hypotree.model.nodes import Node
from hypotree.model.readings import Verdict

T = TypeVar("T")

# The choice of a check is made from no more explanations than this.
_MOST_FOR_PLANNING = 4096
_MOST_SUSPECTED_RESULTS = 64
_TELLING_RATIO = 1.01
_MOST_REPEATS_RANKED = 50


class Contradiction(NamedTuple):
    """No explanation allows these observations together with what is known of these nodes."""

    observations: Sequence[Observation]
    node_ids: Sequence[str]


class _Solution(NamedTuple):
    posterior: Posterior
    leaves_out_observations: bool
    heeded_conflicts: list[Factor]


class Weighing:
    def __init__(self, case: Case) -> None:
        self.case = case
        self._beliefs = {a.node_id: a for question in case.questions for a in question.answers}
        self._ids = list(self._beliefs)
        self._index = {node_id: at for at, node_id in enumerate(self._ids)}
        self._truths = {i: odds.truth_of(belief) for i, belief in self._beliefs.items()}
        self._places: dict[tuple[str, ...], NDArray[np.intp]] = {}
        self._seen = [self._factor_of(each) for each in case.observations]

    def odds(self, question: Question) -> Odds:
        found, about = self._posterior, self._columns(question)
        chances = {self._ids[at]: found.marginals[at] for at in about}
        is_unlisted = ~found.truths[:, about].any(axis=1)
        unlisted = 1.0 if is_unlisted.all() else float(found.chances[is_unlisted].sum())
        return Odds(chances, unlisted, found.is_exact)

    def chance_of(self, node_id: str) -> float:
        return self._posterior.marginals[self._index[node_id]]

    def likeliest(self, question: Question | None, most: int = 2) -> list[Explanation]:
        """The best explanations of one question, or with None of the whole case."""
        found = self._posterior.likeliest(self._columns(question), most)
        return [Explanation(self._named(columns), chance) for columns, chance in found]

    @cached_property
    def contradictions(self) -> list[Contradiction]:
        found = []
        for question in self.case.questions:
            passed = [node_id for node_id in question.ids if self._truths[node_id]]
            if question.is_exclusive and passed[1:]:
                found.append(Contradiction((), passed))
        for node_id, result_ids in (self.case.ruled_out_by or {}).items():
            if self._beliefs[node_id].verdict is Verdict.PASSED:
                against = [o for o in self.case.observations if {*o.result_ids} & {*result_ids}]
                found.append(Contradiction(against, [node_id]))
        has_dead_question = any(self._is_dead(question) for question in self.case.questions)
        is_impossible = has_dead_question or self._solved.leaves_out_observations
        if is_impossible and (faults := self._faults()) not in found:
            found.append(faults)
        return found

    def information(self, question: Question | None, checks: Sequence[Node]) -> list[float]:
        """The bits that each check is expected to tell about a question, or the whole case."""
        found = self._posterior.heaviest(_MOST_FOR_PLANNING)
        bits = posterior.information(found, self._columns(question), self._chances(checks, found))
        ends = list(accumulate(len(check.outcomes) for check in checks))
        return [max(float(part.sum()), 0) for part in np.split(bits, ends[:-1])] if checks else []

    def cheapest_start(
        self,
        question: Question,
        checks: Sequence[Node],
        tests: Sequence[str],
        options: Sequence[Option],
        confidence: float,
    ) -> int | None:
        """Which of the checks, and then of the direct tests, to begin with. See `lookahead.py`."""
        found = self._posterior
        is_small = found.is_exact and len(found.chances) * len(options) <= _MOST_FOR_PLANNING
        if not is_small or found.groups(self._columns(question)).max() + 1 < len(found.chances):
            return None
        passes = [found.truths[:, self._index[node_id]] for node_id in tests]
        columns = [*self._chances(checks, found).T, *(c for p in passes for c in (p, ~p))]
        outcomes = np.array(columns, dtype=float).T
        return Lookahead(found.chances, outcomes, options, confidence).cheapest_start()

    def information_of_test(self, node_id: str) -> float:
        """The bits that a direct test of a hypothesis tells."""
        chance = self.chance_of(node_id)
        return -sum(p * log2(p) for p in (chance, 1 - chance) if p > 0)

    def alike(self, node_ids: Sequence[str], checks: Sequence[Node]) -> list[list[str]]:
        """The groups of these hypotheses for which every check has the same forecasts."""
        stated = [odds.forecasts_of(check, each) for check in checks for each in check.outcomes[1:]]
        table = np.empty((len(self._ids), len(stated)))
        for column, (named, chances, otherwise) in zip(table.T, stated, strict=True):
            column[:] = otherwise
            column.put(*self._placed(named, chances))
        groups: dict[bytes, list[str]] = {}
        for node_id in node_ids:
            groups.setdefault(table[self._index[node_id]].round(9).tobytes(), []).append(node_id)
        return [group for group in groups.values() if group[1:]]

    def bearing_on(self, node_id: str) -> list[tuple[Observation, float]]:
        """The observations that tell for or against a hypothesis, with their likelihood ratios."""
        ratios = np.minimum(self._ratios[self._index[node_id]], 1e6).tolist()
        pairs = zip(self.case.observations, ratios, strict=True)
        return [
            (seen, ratio ** min(len(seen.result_ids), _MOST_REPEATS_RANKED))
            for seen, ratio in pairs
            if ratio > _TELLING_RATIO or ratio < 1 / _TELLING_RATIO
        ]

    def chances_given(self, question: Question, best: Explanation) -> list[float]:
        """The chance of each observation if an explanation holds. A clue's is its factor."""
        found, about = self._posterior, self._columns(question)
        wanted = np.isin(about, [self._index[node_id] for node_id in best.node_ids])
        holds = (found.truths[:, about] == wanted).all(axis=1)
        given = Posterior(found.truths[holds], found.chances[holds] / best.chance, found.is_exact)
        given = given.heaviest(_MOST_FOR_PLANNING)
        with one_thread():
            return list((given.chances @ self._factors(self._seen).at(given.truths)).tolist())

    def hinges(
        self, question: Question, best: Explanation
    ) -> list[tuple[Observation, tuple[str, ...]]] | None:
        """Each observation without which another explanation would lead, or None if unknown."""
        truths, observations = self._truths_before_observations(), self.case.observations
        others = [*self._closures(truths), *self._solved.heeded_conflicts]
        found = posterior.upsets(
            self._choices(truths),
            self._factors([*self._seen, *others]),
            [len(each.result_ids) for each in observations] + [1] * len(others),
            self._columns(question),
            [self._index[node_id] for node_id in best.node_ids],
        )
        if found is None:
            return None
        return [(o, self._named(found[at])) for at, o in enumerate(observations) if at in found]

    @property
    def _posterior(self) -> Posterior:
        return self._solved.posterior

    @cached_property
    def _solved(self) -> _Solution:
        truths, counted = self._truths, list(range(len(self._seen)))
        conflicts = [
            Factor(1, Term(-1, needs=[self._index[member] for member in members]))
            for members in self.case.conflicts
            if not all(truths[member] for member in members)
        ]
        if conflicts and (found := self._given(truths, counted, conflicts)):
            return _Solution(found, False, conflicts)
        # Members may only clash, so conflicts that leave no explanation are no contradiction.
        while not (found := self._given(truths, counted)):
            at_fault = _fewest(counted, lambda some: not self._given(truths, some))
            counted = [each for each in counted if each not in at_fault]
        return _Solution(found, len(counted) < len(self._seen), [])

    def _given(
        self,
        truths: Mapping[str, bool | None],
        observations: Sequence[int],
        conflicts: Sequence[Factor] = (),
    ) -> Posterior | None:
        others = [*self._closures(truths), *conflicts]
        factors = self._factors([*(self._seen[at] for at in observations), *others])
        times = [len(self.case.observations[at].result_ids) for at in observations]
        return posterior.posterior(self._choices(truths), factors, times + [1] * len(others))

    def _faults(self) -> Contradiction:
        """The fewest observations and settled hypotheses that leave no explanation."""
        known = self._truths_before_observations()

        def is_impossible(observations: Sequence[int], settled: Collection[str]) -> bool:
            truths = dict.fromkeys(known) | {node_id: known[node_id] for node_id in settled}
            has_dead_question = any(self._is_dead(q, truths) for q in self.case.questions)
            return has_dead_question or not self._given(truths, observations)

        settled = [node_id for node_id, truth in known.items() if truth is not None]
        observed = _fewest(range(len(self._seen)), lambda some: is_impossible(some, settled))
        if len(settled) <= _MOST_SUSPECTED_RESULTS:
            settled = _fewest(settled, lambda some: is_impossible(observed, some))
        return Contradiction([self.case.observations[at] for at in observed], settled)

    def _truths_before_observations(self) -> dict[str, bool | None]:
        def truth(belief: Belief) -> bool | None:
            if belief.reason != RULED_OUT:
                return self._truths[belief.node_id]
            return True if belief.verdict is Verdict.PASSED else None

        return {node_id: truth(belief) for node_id, belief in self._beliefs.items()}

    def _is_dead(self, question: Question, truths: Mapping[str, bool | None] | None = None) -> bool:
        truths = truths or self._truths
        return not question.is_open and all(truths[i] is False for i in question.ids)

    def _choices(self, truths: Mapping[str, bool | None]) -> list[Choice]:
        choices = []
        for question in self.case.questions:
            if question.is_exclusive:
                found = odds.among(question, [truths[node_id] for node_id in question.ids])
                priors = [*found.chances.values(), found.unlisted]
                choices.append(Choice(self._columns(question), priors))
                continue
            for each in question.answers:
                chance = odds.alone(each, truths[each.node_id], has_question=bool(question.name))
                choices.append(Choice([self._index[each.node_id]], [chance, 1 - chance]))
        return choices

    def _closures(self, truths: Mapping[str, bool | None]) -> Iterator[Factor]:
        """In a closed question whose answers can hold together, at least one is true."""
        for question in self.case.questions:
            if not (question.is_exclusive or question.is_open or self._is_dead(question, truths)):
                yield Factor(1, Term(-1, self._columns(question)))

    def _factor_of(self, observation: Observation) -> Factor:
        if clue := observation.check.clue:
            return self._factor_of_clue(clue, observation.result_ids)
        return self._factor_of_outcome(observation.check, observation.outcome)

    def _factor_of_clue(self, clue: Clue, result_ids: Collection[int]) -> Factor:
        strength, by = clue.strength.factor, self.case.ruled_out_by or {}
        refuted = [i for i in clue.rules_out if {*by.get(i, ())}.intersection(result_ids)]
        against = dict.fromkeys(clue.against, 1 / strength) | dict.fromkeys(refuted, 0.0)
        unsupported = against | dict.fromkeys(clue.supports, 0.0)
        first, second = (self._placed(tuple(n), [*n.values()]) for n in (against, unsupported))
        return Factor(0, Term(strength, *first), Term(1 - strength, *second))

    def _factor_of_outcome(self, check: Node, outcome: str) -> Factor:
        """A yes may come from any true hypothesis. Any other outcome must come from them all."""
        node_ids, stated, otherwise = odds.forecasts_of(check, outcome)
        named, chances = self._placed(node_ids, stated)
        if outcome == YES and is_yes_or_no(check.outcomes):
            return Factor(1, Term(-1, named, 1 - chances), Term(otherwise, named))
        return Factor(0, Term(1, named, chances), Term(otherwise - 1, named))

    def _chances(self, checks: Sequence[Node], found: Posterior) -> posterior.Floats:
        """The chance of each outcome of each check, in each explanation."""
        # The last outcome has what the others leave, which halves the work for yes or no.
        factors = [self._factor_of_outcome(c, each) for c in checks for each in c.outcomes[:-1]]
        columns = iter(self._factors(factors).at(found.truths).T)
        chances: list[posterior.Floats] = []
        for check in checks:
            stated = list(islice(columns, len(check.outcomes) - 1))
            chances += (*stated, np.maximum(1 - sum(stated), 0))
        return np.array(chances).reshape(-1, len(found.chances)).T

    @cached_property
    def _ratios(self) -> posterior.Floats:
        priors_alone = self._choices(dict.fromkeys(self._ids))
        return posterior.likelihood_ratios(priors_alone, self._factors(self._seen))

    def _factors(self, factors: Sequence[Factor]) -> Factors:
        return Factors(factors, len(self._ids))

    def _placed(
        self, node_ids: tuple[str, ...], numbers: Sequence[float]
    ) -> tuple[NDArray[np.intp], posterior.Floats]:
        """The columns of these hypotheses with their numbers, but for those not in this case."""
        if (columns := self._places.get(node_ids)) is None:
            found = [self._index.get(node_id, -1) for node_id in node_ids]
            columns = self._places[node_ids] = np.array(found, dtype=np.intp)
        return columns[columns >= 0], np.asarray(numbers, dtype=float)[columns >= 0]

    def _columns(self, question: Question | None) -> list[int]:
        return [self._index[node_id] for node_id in (question.ids if question else self._ids)]

    def _named(self, columns: Sequence[int]) -> tuple[str, ...]:
        return tuple(self._ids[at] for at in columns)


def _fewest(items: Sequence[T], suffice: Callable[[Sequence[T]], bool]) -> list[T]:
    """Items that suffice, and of which none can be left out. It halves, as most are not needed."""

    def needed(kept: list[T], open_items: Sequence[T]) -> list[T]:
        if suffice(kept):
            return []
        if len(open_items) < 2:
            return list(open_items)
        first, second = open_items[: len(open_items) // 2], open_items[len(open_items) // 2 :]
        later = needed([*kept, *first], second)
        return needed(kept + later, first) + later

    return needed([], items)

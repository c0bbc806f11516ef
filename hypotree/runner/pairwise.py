"""Looks for a failing configuration, by running every pair of answers together at least once."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, product
from random import Random

from hypotree.evidence.span import Members

_CANDIDATES = 10
# A pair is given up once this many configurations that held it gave no result.
_MOST_FAULTS = 3


class PairCoverage:
    """Which pairs of answers have not yet been in a configuration that worked.

    With a single question, each answer counts as a pair.
    """

    def __init__(
        self,
        questions: Sequence[Sequence[str]],
        worked: Collection[Members],
        faulty: Collection[Members],
    ) -> None:
        self._questions, self._faulty = questions, faulty
        self._size = min(2, len(questions))
        groups = combinations(questions, self._size)
        every = (frozenset(pair) for group in groups for pair in product(*group))
        covered = {pair for members in worked for pair in self._pairs(members)}
        self.untried = [pair for pair in every if pair not in covered]

    def next_configurations(self) -> Iterator[Members]:
        """Each holds as many of the pairs that are left as a greedy choice can fit in."""
        faults = Counter(pair for members in self._faulty for pair in self._pairs(members))
        left = [pair for pair in self.untried if faults[pair] < _MOST_FAULTS]
        rng = Random(0)
        while left:
            wanted = set(left)
            drawn = (self._around(rng.choice(left), wanted, rng) for _ in range(_CANDIDATES))
            if usable := [members for members in drawn if members not in self._faulty]:
                best = max(usable, key=lambda each: len(wanted.intersection(self._pairs(each))))
                yield best
                left = [pair for pair in left if not pair <= best]
            else:
                left = [pair for pair in left if not faults[pair]]

    def _around(self, pair: Members, wanted: Collection[Members], rng: Random) -> Members:
        chosen = set(pair)
        for answers in rng.sample(self._questions, len(self._questions)):
            if chosen.isdisjoint(answers):
                gains = {a: sum(frozenset((a, b)) in wanted for b in chosen) for a in answers}
                chosen.add(max(rng.sample(answers, len(answers)), key=gains.__getitem__))
        return frozenset(chosen)

    def _pairs(self, members: Members) -> Iterator[Members]:
        return map(frozenset, combinations(members, self._size))

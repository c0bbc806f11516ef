"""Ranks the ways to split the suspects of a failure, by how much each would reveal.

An experiment keeps some suspects, and fails if the whole cause is among them. It reveals most
when it is as likely to fail as to work. The cause may be any set of suspects that has never
worked together, and small sets are likelier. There are too many such sets to list, so they are
gathered into families, such as "A, and any of C and D", whose probability has a closed form.

A set of suspects is an integer here, with one bit for each suspect.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from heapq import heappop, heappush
from math import exp, fsum, lgamma
from typing import NamedTuple

from hypotree.planning.diagnosis.results import Members

# Before any result, a cause is this much less likely for each further member that it has.
_DECAY = 0.5
# Bounds on the time spent: families times suspects, results heeded, and experiments compared.
_MOST_WORK = 40_000
_MOST_WORKING_RUNS = 100
_MOST_CUTS = 64


class _Family(NamedTuple):
    """The causes that hold all of `certain`, any of `optional`, and nothing else."""

    certain: int
    optional: int


def best_splits(
    suspects: Sequence[str], worked: Iterable[Members], among: int
) -> Iterator[Members]:
    """Sets of suspects to keep, the most informative first. None of them has worked before.

    They include each set that leaves out one suspect. Of those that are equally good, the one
    that leaves out the earlier suspect comes first. `among` is the size of the whole failure.
    """
    bits = {suspect: 1 << position for position, suspect in enumerate(suspects)}
    everyone = (1 << len(suspects)) - 1
    # The cause has a member outside each run that worked.
    absent = {everyone - sum(bits.get(member, 0) for member in members) for members in worked}
    must_meet = sorted(absent | {everyone}, key=lambda mask: (mask.bit_count(), mask))
    families = _families(everyone, must_meet[:_MOST_WORKING_RUNS], among)

    def chance_of_failing(kept: int) -> float:
        return fsum(
            _probability(certain.bit_count(), (optional & kept).bit_count(), among)
            for certain, optional in families
            if certain & kept == certain
        )

    chances = {everyone - bit: chance_of_failing(everyone - bit) for bit in bits.values()}
    most_innocent_first = sorted(bits.values(), key=lambda bit: -chances[everyone - bit])
    chances |= {kept: chance_of_failing(kept) for kept in _cuts(everyone, most_innocent_first)}
    half = chance_of_failing(everyone) / 2 or 1.0
    # Rounded, so that floating-point error does not break a tie.
    for kept in sorted(chances, key=lambda kept: round(abs(chances[kept] / half - 1), 9)):
        if all(kept & mask for mask in must_meet):
            yield frozenset(suspect for suspect, bit in bits.items() if bit & kept)


def _cuts(kept: int, order: Sequence[int]) -> Iterator[int]:
    """The suspects that are left as more and more of them are taken out."""
    step = 1 + (len(order) - 1) // _MOST_CUTS
    for start in range(0, len(order), step):
        kept -= sum(order[start : start + step])
        yield kept


def _families(everyone: int, must_meet: Sequence[int], among: int) -> list[_Family]:
    """Disjoint families that cover every cause with a member in each of these sets.

    The likeliest are refined first. Those left when the work runs out cover too much, which
    can make an experiment less informative, but never a conclusion wrong.
    """
    refined: list[_Family] = []
    rough = [(0.0, _Family(0, everyone))]
    while rough and len(refined) + len(rough) <= max(1, _MOST_WORK // everyone.bit_count()):
        _, (certain, optional) = heappop(rough)
        unmet = [mask & optional for mask in must_meet if not mask & certain]
        if not unmet:
            refined.append(_Family(certain, optional))
            continue
        choices = min(unmet, key=int.bit_count)
        while choices:
            first = choices & -choices
            choices -= first
            optional -= first
            weight = _probability(certain.bit_count() + 1, optional.bit_count(), among)
            heappush(rough, (-weight, _Family(certain | first, optional)))
    return refined + [family for _, family in rough]


@lru_cache(maxsize=1 << 14)
def _probability(certain: int, optional: int, among: int) -> float:
    """The probability, up to a constant, of a family with this many members of each kind.

    Each member joins the cause at the same unknown rate, which has a Beta prior.
    """
    prior_absent = among * (1 - _DECAY) / _DECAY
    present, absent = 1 + certain, prior_absent + among - certain - optional
    return exp(lgamma(present) + lgamma(absent) - lgamma(present + absent))

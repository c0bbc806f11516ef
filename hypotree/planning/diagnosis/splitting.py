"""Ranks the ways to split the suspects of a failure, by how much each would reveal.

An experiment keeps some suspects, and fails if the whole cause is among them. It reveals most
when it is as likely to fail as to work. The cause may be any set of suspects that has never
worked together, and small sets are likelier. There are too many such sets to list, so their
probability is summed by inclusion and exclusion over the runs that worked.

A set of suspects is an integer here, with one bit for each suspect.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import fsum

from hypotree.evidence.span import Members

# Bounds on the time spent: terms of the sum, results heeded, and experiments compared.
_MOST_TERMS = 1024
_MOST_WORKING_RUNS = 100
_MOST_CUTS = 64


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
    heeded = must_meet[:_MOST_WORKING_RUNS]
    terms = _terms(everyone, heeded)

    def chance_of_failing(kept: int) -> float:
        # Up to a constant, a cause lies within s members with probability 1 / (2 * among - s).
        # That holds if each further member halves its probability, before any result.
        return fsum(sign / (2 * among - (kept & within).bit_count()) for within, sign in terms)

    # Suspects that were in the same runs are equally likely, so one sum serves them all.
    kinds = {bit: tuple(bool(bit & mask) for mask in heeded) for bit in bits.values()}
    examples = {kind: bit for bit, kind in kinds.items()}
    without = {kind: chance_of_failing(everyone - bit) for kind, bit in examples.items()}
    chances = {everyone - bit: without[kind] for bit, kind in kinds.items()}
    most_innocent_first = sorted(bits.values(), key=lambda bit: -round(chances[everyone - bit], 14))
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


def _terms(everyone: int, must_meet: Sequence[int]) -> list[tuple[int, int]]:
    """Sets with signed weights, whose subsets add up to the causes that meet each of these masks.

    Masks beyond the bound are left out, which can make an experiment less informative, but never
    a conclusion wrong.
    """
    terms = {everyone: 1}
    for mask in must_meet:
        if len(terms) > _MOST_TERMS:
            break
        grown = Counter(terms)
        for within, sign in terms.items():
            grown[within & ~mask] -= sign
        terms = {within: sign for within, sign in grown.items() if sign}
    return list(terms.items())

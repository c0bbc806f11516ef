"""Halves the histories of a span, for a failure that never hides."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise

from hypotree.evidence.span import Point, moved


@dataclass(frozen=True)
class Halving:
    """`bad` is the bad configuration, with each history moved back to its earliest failure."""

    bad: Point
    suspects: tuple[Point, ...] = ()
    """While a history is not narrowed down: `bad` with each revision that may be the first."""
    next_point: Point | None = None
    """It is None if all that could tell the suspects apart is to be avoided."""


def halve(bad: Point, has_failed: Mapping[Point, bool], avoid: Collection[Point] = ()) -> Halving:
    """Narrow one history after another, with all other answers as they are in `bad`."""
    for question in [q for q, length in enumerate(bad) if length > 1]:
        line = {p[question]: p for p in has_failed if moved(p, question, bad[question]) == bad}
        failing = min(at for at, point in line.items() if has_failed[point])
        working = max((at for at in line if at < failing), default=-1)
        bad = line[failing]
        between = {at: moved(bad, question, at) for at in range(working + 1, failing)}
        if between:
            skipped = [at for at, point in between.items() if point in avoid]
            # Revisions beside a skipped one are often broken too, so take the widest gap.
            low, high = max(pairwise([working, *skipped, failing]), key=lambda gap: gap[1] - gap[0])
            at = 0 if 0 in between and 0 not in skipped else (low + high) // 2
            return Halving(bad, (*between.values(), bad), between[at] if high - low > 1 else None)
    return Halving(bad)

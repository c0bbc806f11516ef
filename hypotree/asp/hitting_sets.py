"""Diagnoses: the subset-minimal sets of assumptions that explain every conflict."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import clingo

_PROGRAM = Path(__file__).with_name("hitting_sets.lp").read_text(encoding="utf-8")

# The search is bounded in steps and not in seconds, so that its answer is the same every time.
_MOST_SIZES = 6
_MOST_BACKTRACKS = 2000


def diagnoses(conflicts: Iterable[Collection[str]], limit: int) -> list[list[str]]:
    """At most `limit` of them, smallest first. Each conflict is given as its suspects."""
    distinct = sorted({tuple(sorted(suspects)) for suspects in conflicts if suspects})
    if not distinct:
        return []
    names = sorted({name for suspects in distinct for name in suspects})
    numbers = {name: number for number, name in enumerate(names)}
    facts = "".join(
        f"suspect({conflict},{numbers[name]})."
        for conflict, suspects in enumerate(distinct)
        for name in suspects
    )
    found: list[list[str]] = []
    for size in range(_count_disjoint(distinct), len(distinct) + 1)[:_MOST_SIZES]:
        models, is_complete = _of_size(facts, size, limit - len(found))
        found += sorted([names[number] for number in model] for model in models)
        if not is_complete or len(found) == limit:
            break
    return found


def _count_disjoint(conflicts: Sequence[Collection[str]]) -> int:
    """Conflicts that share no suspect need one assumption each, so no diagnosis is smaller."""
    taken: set[str] = set()
    count = 0
    for suspects in sorted(conflicts, key=len):
        if taken.isdisjoint(suspects):
            taken.update(suspects)
            count += 1
    return count


def _of_size(facts: str, size: int, limit: int) -> tuple[list[list[int]], bool]:
    """Diagnoses of this size, and whether they are all that there are."""
    control = clingo.Control(
        [f"--models={limit}", f"--const=size={size}", f"--solve-limit={_MOST_BACKTRACKS}"]
    )
    control.add(_PROGRAM + facts)
    control.ground([("base", [])])
    with control.solve(yield_=True) as search:
        models = [
            sorted(atom.arguments[0].number for atom in model.symbols(shown=True))
            for model in search
        ]
        return models, search.get().exhausted

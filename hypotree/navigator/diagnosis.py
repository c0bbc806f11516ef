"""The one experiment that would best narrow the open conflicts."""

from dataclasses import dataclass
from typing import Literal

from hypotree.navigator.composition import next_composition
from hypotree.navigator.conflicts import Conflict, conflicts
from hypotree.navigator.scope import Scope
from hypotree.navigator.swaps import first_failures, next_swap
from hypotree.navigator.trials import Trials
from hypotree.store.store import Store


@dataclass(frozen=True)
class Suggestion:
    status: Literal["SUGGESTED", "NO_CONFLICTS", "EXHAUSTED"]
    rationale: str
    action: Literal["substitute", "ablate", "retest", "recombine"] | None = None
    node_id: str | None = None
    replace_with: str | None = None
    parent_ids: tuple[str, ...] = ()
    min_depth: int = 0
    remaining_suspects: int = 0


def suggest(store: Store) -> Suggestion:
    still_open = [conflict for conflict in conflicts(store) if conflict.is_open]
    if not still_open:
        return Suggestion("NO_CONFLICTS", "No conflict is open.")
    trials = Trials(store)
    combinations = [c for c in still_open if c.is_combination and c.is_unresolved]
    return (
        _substitute(store, trials, first_failures(combinations))
        or _retest(store, still_open)
        or _substitute(store, trials, combinations)
        or _recombine(store, trials)
        or Suggestion(
            "EXHAUSTED",
            "No swap or re-test can narrow the open conflicts. Create a rival answer for a "
            "suspect, or test the failed node without one of its premises.",
        )
    )


def _substitute(store: Store, trials: Trials, unresolved: list[Conflict]) -> Suggestion | None:
    if not (swap := next_swap(store, trials, unresolved)):
        return None
    return Suggestion(
        "SUGGESTED",
        f"Repeat {swap.conflict.source!r} with {swap.rival!r} in place of {swap.member!r}. "
        f"If that works, {swap.member!r} is the culprit.",
        "substitute",
        swap.member,
        swap.rival,
        swap.members,
        swap.conflict.depth,
        len(swap.conflict.suspects),
    )


def _retest(store: Store, still_open: list[Conflict]) -> Suggestion | None:
    for conflict in still_open:
        last_resorts = store.beliefs.findings("last_resort", about=conflict.suspects)
        depths = {
            suspect.node_id: suspect.offered_depth
            for suspect in store.beliefs.of(conflict.suspects).values()
            if suspect.offered_depth is not None
        } | {str(atom.args[0]): int(atom.args[1]) for atom in last_resorts}
        for node_id, depth in depths.items():
            return Suggestion(
                "SUGGESTED",
                f"Test {node_id!r} alone. If it fails, it explains {conflict.source!r}.",
                "retest",
                node_id,
                min_depth=max(depth, conflict.depth),
                remaining_suspects=len(conflict.suspects),
            )
    return None


def _recombine(store: Store, trials: Trials) -> Suggestion | None:
    if not (found := next_composition(store, trials, Scope())):
        return None
    rationale = "Each of these is confirmed, and they have not been tried together."
    return Suggestion("SUGGESTED", rationale, "recombine", parent_ids=found[0], min_depth=found[1])

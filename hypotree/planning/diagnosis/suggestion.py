"""The one experiment that would best narrow the conflicts, or why there is none."""

from dataclasses import dataclass, replace
from typing import Literal

from hypotree.model.text import count_of, quoted
from hypotree.planning.composition import next_composition
from hypotree.planning.conflicts import Conflict, conflicts
from hypotree.planning.diagnosis.causes import Narrowing
from hypotree.planning.diagnosis.probes import Probe, Prober, Purpose
from hypotree.planning.diagnosis.results import Results, Run
from hypotree.planning.diagnosis.rivals import Rivals
from hypotree.planning.scope import Scope
from hypotree.store.store import Store

_MOST_CAUSES_NAMED = 5
_WHY = {
    Purpose.NARROW: "If it still fails, the cause is among the members that were kept.",
    Purpose.FIND_WORKING_RIVALS: "This shows whether the rivals work, so that swaps can be read.",
    Purpose.CHALLENGE_CAUSE: "If that works, the cause found so far is only part of one.",
    Purpose.FIND_ANOTHER_CAUSE: "That takes out every cause found. If it fails, there is another.",
}


@dataclass(frozen=True)
class Suggestion:
    """With many changes, `node_id` is one of them and `parent_ids` is the whole set to test."""

    status: Literal["SUGGESTED", "NO_CONFLICTS", "EXHAUSTED"]
    rationale: str
    action: Literal["substitute", "ablate", "retest", "recombine"] | None = None
    node_id: str | None = None
    replace_with: str | None = None
    parent_ids: tuple[str, ...] = ()
    min_depth: int = 0
    remaining_suspects: int = 0


def suggest(store: Store) -> Suggestion:
    if not (every_conflict := conflicts(store)):
        return Suggestion("NO_CONFLICTS", "No conflict is open.")
    narrowing = Narrowing(Results(store))
    rivals = Rivals(store, narrowing)
    still_open = [conflict for conflict in every_conflict if conflict.is_open]
    unexplained = [conflict for conflict in still_open if not minimal_ids(narrowing, conflict)]
    suggestion = (
        _vary(narrowing, rivals)
        or _retest(store, unexplained)
        or (_recombine(store, narrowing) if still_open else None)
        or _ending(narrowing, still_open, unexplained)
    )
    if exceptions := narrowing.results.exceptions():
        warning = describe_exception(*exceptions[0])
        return replace(suggestion, rationale=f"{suggestion.rationale} {warning}")
    return suggestion


def minimal_ids(narrowing: Narrowing, conflict: Conflict) -> list[str]:
    """Empty until results have shown them. A node with a claim of its own has none."""
    cause = narrowing.cause_of(frozenset(conflict.members), conflict.depth)
    if not (cause and conflict.is_combination):
        return []
    return [member for member in conflict.members if member in cause.members]


def describe_exception(failed: Run, worked: Run) -> str:
    return (
        f"Results are not monotone: {failed.node_id!r} failed, yet {worked.node_id!r} holds all "
        "of it and worked. A result is flaky, or one member masks another."
    )


def _vary(narrowing: Narrowing, rivals: Rivals) -> Suggestion | None:
    results = narrowing.results
    for case in narrowing.cases:
        if not results.ruled_out.isdisjoint(case.failure.members):
            continue
        if probe := Prober(narrowing, rivals, case).next_probe():
            return _suggestion_of(probe)
        # When nothing at all works, each failed experiment would start a search of its own.
        if case.open_cores and not results.worked.all:
            break
    return None


def _suggestion_of(probe: Probe) -> Suggestion:
    dropped = [member for member, rival in probe.changes.items() if rival is None]
    member = next(iter(dropped or probe.changes))
    rival = probe.changes[member]
    if len(probe.changes) > 1:
        how = f"with {len(probe.changes)} changes, of which node_id is one: test exactly parent_ids"
    else:
        how = f"with {rival!r} in place of {member!r}" if rival else f"without {member!r}"
    return Suggestion(
        "SUGGESTED",
        f"Repeat {probe.failure.node_id!r} {how}. {_WHY[probe.purpose]}",
        "ablate" if dropped else "substitute",
        member,
        rival,
        probe.members,
        probe.depth,
        probe.suspects,
    )


def _retest(store: Store, unexplained: list[Conflict]) -> Suggestion | None:
    for conflict in unexplained:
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
                parent_ids=(node_id,),
                min_depth=max(depth, conflict.depth),
                remaining_suspects=len(conflict.suspects),
            )
    return None


def _recombine(store: Store, narrowing: Narrowing) -> Suggestion | None:
    if not (found := next_composition(store, narrowing.results.trials, Scope())):
        return None
    members, depth = found
    if narrowing.cause_of(frozenset(members), depth):
        return None
    rationale = "Each of these is confirmed, and they have not been tried together."
    return Suggestion("SUGGESTED", rationale, "recombine", parent_ids=members, min_depth=depth)


def _ending(
    narrowing: Narrowing, still_open: list[Conflict], unexplained: list[Conflict]
) -> Suggestion:
    if unexplained:
        rationale = (
            "No swap or re-test can narrow the open conflicts. Create a rival answer for a "
            "suspect, or test the failed node without one of its premises."
        )
    else:
        rationale = "Every open conflict is explained." if still_open else "No conflict is open."
    if causes := narrowing.causes:
        named = "; ".join(
            quoted(sorted(cause.members)) + " together" * (len(cause.members) > 1)
            for cause in causes[:_MOST_CAUSES_NAMED]
        )
        rationale += f" Found {count_of(len(causes), 'minimal cause')}: {named}."
    return Suggestion("EXHAUSTED" if still_open else "NO_CONFLICTS", rationale)

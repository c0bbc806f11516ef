"""Conflicts, their causes and contradictions, as replies show them."""

from collections.abc import Iterable, Sequence
from itertools import islice

from hypotree.asp.hitting_sets import diagnoses
from hypotree.asp.terms import quote
from hypotree.engine.proofs import prove_about
from hypotree.model.beliefs import CONVICTED, Change
from hypotree.model.nodes import DEAD, Status
from hypotree.model.readings import Verdict
from hypotree.model.text import clip, quoted
from hypotree.planning.conflicts import CAUSE_FINDINGS, Conflict, causes_in, conflicts
from hypotree.planning.diagnosis.causes import Narrowing
from hypotree.planning.diagnosis.patterns import Patterns
from hypotree.planning.diagnosis.results import Results
from hypotree.store.store import Store
from hypotree.views.bounds import Json, compact, first_that_fit, without_empty
from hypotree.views.diagnosis import CAUSE_ASSUMES, describe_contradiction
from hypotree.views.nodes import confirmed_depth

_MEMBERS_BUDGET = 4000

_MOST_PATTERNS = 8
_MOST_DIAGNOSES = 20
_MOST_NOT_MONOTONE = 3
_LIST_BUDGET = 3000


def conflict_view(store: Store, narrowing: Narrowing, conflict: Conflict) -> Json:
    members = first_that_fit(conflict.members, _MEMBERS_BUDGET)
    beliefs, nodes = store.beliefs.of(conflict.members), store.graph.nodes(members)
    suspects = set(conflict.suspects)
    dead = [member for member in conflict.members if beliefs[member].status in DEAD]
    culprit = conflict.culprit if conflict.culprit in dead else next(iter(dead), None)
    failed_at = store.records.time_span(conflict.source)[1]
    minimal = narrowing.minimal_ids(conflict)
    return {
        "id": store.records.counts_from(conflict.source),
        "source_node_id": conflict.source,
        "member_ids": members,
        "conflict_depth": conflict.depth,
        "cleared_ids": [member for member in members if member not in suspects],
        "remaining_suspects": first_that_fit(conflict.suspects, _MEMBERS_BUDGET),
        "resolved_culprit_id": culprit,
        "resolve_by": _advice(conflict, culprit, minimal) + _fix(narrowing.results, conflict),
        **without_empty({"minimal_ids": minimal}),
        "probe_index": len(conflict.members) - len(suspects),
        "recorded_at": failed_at,
        "resolved_at": culprit and store.history.of([culprit])[-1].from_time,
        "reopened_at": None,
        "members": first_that_fit(
            (
                {
                    "node_id": member,
                    "statement": clip(nodes[member].statement, 100),
                    "confirmed_depth": confirmed_depth(beliefs[member]),
                    "exonerated": member not in suspects or beliefs[member].status == "VERIFIED",
                    "cleared_by_substitution": member not in suspects,
                    "skipped_no_substitute": beliefs[member].question is None,
                }
                for member in members
            ),
            _MEMBERS_BUDGET,
        ),
    }


def contradictions(store: Store) -> list[Json]:
    return [
        {
            "node_id": belief.node_id,
            "depth": belief.depth,
            "resolve_by": "Test it again, or retract the result that is wrong.",
        }
        for belief in store.beliefs.hypotheses_with([Status.NEEDS_REVISION])
        if belief.verdict is Verdict.CONTESTED
    ]


def _advice(conflict: Conflict, culprit: str | None, minimal: list[str]) -> str:
    if len(minimal) > 1:
        return (
            f"{quoted(minimal)} failed together, and that run worked with any one of them "
            f"changed. {CAUSE_ASSUMES}"
        )
    if minimal and not culprit:
        return f"{minimal[0]!r} failed even with the other members changed. {CAUSE_ASSUMES}"
    if culprit:
        resolved = f"Resolved: {culprit!r} is dead, which is taken to account for the failure."
        return f"{resolved} {CAUSE_ASSUMES}" if minimal else resolved
    if conflict.is_interaction:
        return "Each member works elsewhere, so some of them clash. Combine other answers."
    if not conflict.suspects:
        return "Every premise works elsewhere, so the node's own claim is wrong, or they clash."
    how = "Swap out" if conflict.is_combination else "Re-test"
    return (
        f"{how} {quoted(conflict.suspects)} at depth {conflict.depth} or more. "
        "suggest_discriminating_experiment says which comes first."
    )


def _fix(results: Results, conflict: Conflict) -> str:
    """The smallest change that was seen to work. Changing one member of one cause may not."""
    members = frozenset(conflict.members)
    run = results.nearest_that_worked(members, conflict.depth) if conflict.explained_by else None
    if not (run and members & run.members and members - run.members):
        return ""
    out, added = sorted(members - run.members), sorted(run.members - members)
    change = f"swaps {quoted(out)} for {quoted(added)}" if added else f"leaves out {quoted(out)}"
    return f" The smallest change seen to work {change}."


def explanations(narrowing: Narrowing, conflicts: Sequence[Conflict]) -> Json:
    suspects = [conflict.suspects for conflict in conflicts if conflict.is_open]
    not_monotone = narrowing.results.contradictions()[:_MOST_NOT_MONOTONE]
    return without_empty(
        {
            "causes": _whole_items(_causes(narrowing, conflicts)),
            "causes_assume": CAUSE_ASSUMES if narrowing.causes else None,
            "diagnoses": _whole_items(diagnoses(suspects, _MOST_DIAGNOSES)),
            "not_monotone": _whole_items([describe_contradiction(*pair) for pair in not_monotone]),
        }
    )


def _causes(narrowing: Narrowing, conflicts: Sequence[Conflict]) -> list[Json]:
    """The causes and leads. Shown causes come first, then those that explain most failures."""
    patterns = Patterns(narrowing)
    minimal = [cause.members for cause in narrowing.causes]
    convicted = [frozenset([conflict.culprit]) for conflict in conflicts if conflict.culprit]
    recurring = islice(patterns.recurring(), _MOST_PATTERNS)
    entries: list[Json] = [
        {
            "member_ids": sorted(members),
            "explains": patterns.failures_explained_by(members),
            "support": "minimal" if members in minimal else "consistent",
        }
        for members in dict.fromkeys([*minimal, *convicted, *recurring])
    ]
    return sorted(entries, key=lambda entry: (entry["support"] != "minimal", -entry["explains"]))


def _whole_items(items: Sequence[object]) -> list[object]:
    """The items that fit in a reply. One that is too large is left out: half a set misleads."""
    return first_that_fit(
        (item for item in items if len(compact(item).encode()) < _LIST_BUDGET), _LIST_BUDGET
    )


def unproven_convictions(store: Store, changes: Iterable[Change]) -> list[str]:
    """A warning for each new conviction that is not yet proved to be a whole cause.

    One swap convicts a member, but cannot tell a fault of its own from a clash with another.
    """
    if not (convicted := [change.node_id for change in changes if change.reason == CONVICTED]):
        return []
    proven = [cause.members for cause in causes_in(store.beliefs.findings(*CAUSE_FINDINGS))]
    return [
        f"That failure needs {node_id!r}, but may need another member too. Diagnose further "
        "before you report it as the whole cause."
        for node_id in convicted
        if {node_id} not in proven
    ]


def parts_in_causes(store: Store, node_id: str) -> list[str]:
    """A sentence for each minimal cause that holds this node and others.

    Such a node may pass in other company and be VERIFIED, so its proof does not mention them.
    """
    return [
        f"{node_id!r} failed together with {quoted(sorted(others))}: that is a minimal cause. "
        + CAUSE_ASSUMES
        for cause in causes_in(store.beliefs.findings(*CAUSE_FINDINGS))
        if node_id in cause.members and (others := cause.members - {node_id})
    ]


def cause_atoms(store: Store, node_id: str) -> list[str]:
    """The atoms to prove for the causes that a node is a member of, or that it holds.

    A suspect that is in no cause yet gets the failure that was seen to need it, if there is one.
    """
    me = quote(node_id)
    atoms = [
        f"cause({quote(str(run))},{me})"
        for _, (run, member) in store.beliefs.findings("cause")
        if member == node_id != run
    ] + [
        f"rules_out({me},{quote(str(run))})"
        for _, (_, run) in store.beliefs.findings("rules_out", about=[node_id])
        if store.beliefs.marked("combination", [node_id])
    ]
    if atoms or not any(c.is_open and node_id in c.suspects for c in conflicts(store)):
        return atoms
    results = Results(store)
    candidates = (
        f"needed({quote(failure.node_id)},{me})"
        for failure in results.failed_combinations
        for run in results.worked.all
        if failure.members - run.members == {node_id} and len(run.members) <= len(failure.members)
    )
    # Python only picks the failure to ask about. The rules in force may not agree.
    return [atom for atom in islice(candidates, 1) if prove_about(store, node_id, atom)]

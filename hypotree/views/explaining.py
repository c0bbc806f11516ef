"""Answers why and why not, and whether a combination may be tried.

Each answer is a proof from the rules. After it come remarks that no rule makes: how the node
ranks, and which results near it do not count.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from hypotree.asp import sandbox
from hypotree.asp.terms import quote
from hypotree.engine.adoption import rules_in_force
from hypotree.engine.counted import stored_discounts
from hypotree.engine.inputs import settled_inputs
from hypotree.engine.proofs import (
    facts_around,
    prove_about,
    prove_candidacy,
    prove_discount,
    prove_status,
)
from hypotree.model.beliefs import CONVICTED
from hypotree.model.errors import Refusal
from hypotree.model.evidence import LoggedEvidence
from hypotree.model.nodes import Status
from hypotree.model.proofs import Proof, ProofStep
from hypotree.model.reasons import MEASURED
from hypotree.model.text import count_of, one_line
from hypotree.store.store import Store
from hypotree.views import why_not as why_not_view
from hypotree.views.citations import Citations
from hypotree.views.conflicts import cause_atoms
from hypotree.views.proof import Line, Outline, outline
from hypotree.views.ranking import Ranking
from hypotree.views.results import evidence_line
from hypotree.views.uncounted import uncounted_on

_DEEPEST_OBSTACLE = 4
_DEEPEST_DISCOUNT = 6
_MOST_CAUSES = 1
_MOST_UNCOUNTED = 3
_LONGEST_REMARK = 400


def explain(store: Store, node_id: str, max_depth: int) -> Outline:
    belief = store.beliefs.get(store.graph.node(node_id).id)
    proved = _outline(store, prove_status(store, belief), f"the status of {node_id!r}", max_depth)
    # Each member of a cause may be VERIFIED, so the proof of its status does not mention it.
    for atom in cause_atoms(store, node_id)[:_MOST_CAUSES]:
        proved += _outline(store, prove_about(store, node_id, atom), atom, max_depth)
    return _with_remarks(store, node_id, proved)


def explain_why_not(store: Store, node_id: str, status: Status | None, max_depth: int) -> Outline:
    """Why a node lacks that status, or with None is not offered. If it has or is, why so."""
    from hypotree.asp.proving import why_not

    belief, rules = store.beliefs.get(store.graph.node(node_id).id), rules_in_force(store)
    if status is belief.status:
        return explain(store, node_id, max_depth)
    if status is None and belief.offered_depth is not None:
        offered = f"offered({quote(node_id)},{belief.offered_depth})"
        proved = _outline(store, prove_about(store, node_id, offered), offered, max_depth)
        return _with_remarks(store, node_id, proved)
    node = quote(node_id)
    goal = f"status({node},{status.lower()})" if status else f"offered({node},_)"
    missing = sandbox.limited(
        why_not, rules.without_early_stages, facts_around(store, node_id), goal
    )
    assert missing, f"the rules in force derive {goal}, which the store does not hold"
    cite = Citations(store)
    missing = replace(missing, steps=_reworded(missing.steps, cite))
    found = why_not_view.outline(missing, cite, min(max_depth, _DEEPEST_OBSTACLE), cite.instead)
    return _with_remarks(store, node_id, found)


def explain_candidacy(store: Store, node_id: str, max_depth: int, *, is_unmade: bool) -> Outline:
    """Why searches leave a combination out, or else that it may be tried.

    If it `is_unmade`, the store is a copy in which it was made only for this question.
    """
    proof = prove_candidacy(store, node_id, is_unmade=is_unmade)
    found = _outline(store, proof, f"whether {node_id!r} may be tried", max_depth)
    remarks = [evidence_line(logged) for logged in _standing_results(store, node_id)]
    if proof and any(step.atom.args[1:] == (CONVICTED,) for step in proof.steps.values()):
        remarks.append("A search appeals a conviction once it has nothing else to try")
    if store.leases.active_on(node_id):
        remarks.append(f"{node_id} is out on a lease, of which the rules know nothing")
    return _with_remarks(store, node_id, found, *remarks)


def _standing_results(store: Store, node_id: str) -> Sequence[LoggedEvidence]:
    [inputs] = settled_inputs(store, [node_id])
    return inputs.standing.reading.basis[-1:] if inputs.standing.reading else ()


def _outline(store: Store, proof: Proof | None, subject: str, max_depth: int) -> Outline:
    if not proof:
        raise Refusal(
            f"No rule in force concludes {subject}. Check what the project's rules replace, and "
            "whether as_of lies before there was such a rule."
        )
    cite = Citations(store)
    return outline(replace(proof, steps=_reworded(proof.steps, cite)), cite, max_depth)


def _reworded(steps: Mapping[str, ProofStep], cite: Citations) -> dict[str, ProofStep]:
    return {key: cite.reworded(step) for key, step in steps.items()}


def _with_remarks(store: Store, node_id: str, found: Outline, *others: str) -> Outline:
    # Why the newest of its discounted results does not count, with the proof.
    if discounts := stored_discounts(store, [node_id]).get(node_id):
        number = max(discounts)
        proof = prove_discount(store, node_id, number, discounts[number][0])
        found += _outline(store, proof, f"the discount of result {number}", _DEEPEST_DISCOUNT)
    remarks = [*others, *_rank(store, node_id), *_uncounted(store, node_id, found)]
    lines = (Line(0, "remark", one_line(remark, _LONGEST_REMARK)) for remark in remarks)
    return replace(found, lines=(*found.lines, *lines))


def _rank(store: Store, node_id: str) -> Iterator[str]:
    belief, ranking = store.beliefs.get(node_id), Ranking(store)
    if belief.is_goal and belief.status is not Status.VERIFIED:
        goal = store.graph.node(node_id)
        if goal.is_search and (best := ranking.best_for(goal)):
            yield best
    elif belief.reason == MEASURED and (place := ranking.place(node_id)):
        yield f"{node_id} is {place}"


def _uncounted(store: Store, node_id: str, found: Outline) -> Iterator[str]:
    """The results that do not count: the node's own, then those of its parents and its proof."""
    near = {i for line in found.lines for i in line.node_ids}
    near.update(store.graph.parents([node_id])[node_id])
    results = uncounted_on(store, [node_id]) + uncounted_on(store, near - {node_id})
    yield from (each.sentence for each in results[:_MOST_UNCOUNTED])
    if rest := len(results[_MOST_UNCOUNTED:]):
        yield f"… and {count_of(rest, 'more result')} not counted (see each node's history)"

"""Questions to the rules: why, why not, and ad hoc queries."""

from collections.abc import Sequence
from contextlib import suppress

from hypotree.logic import sandbox, vetting
from hypotree.logic.facts import OPTIONAL_INPUTS, facts_of
from hypotree.logic.situations import situations_of
from hypotree.logic.terms import quote
from hypotree.model.atoms import Atom
from hypotree.model.errors import Refusal
from hypotree.model.nodes import Status
from hypotree.model.proof import Proof
from hypotree.model.prose import in_words
from hypotree.store.store import Store
from hypotree.views import proof as proof_view
from hypotree.views import why_not as why_not_view
from hypotree.views.proof import Outline
from hypotree.workspace.adoption import rules_in_force
from hypotree.workspace.citations import Citations
from hypotree.workspace.slices import facts_in, surroundings

_MOST_WORDED_WARNINGS = 3
_DEEPEST_OBSTACLE = 4


def explain(store: Store, node_id: str, max_depth: int) -> Outline:
    status = store.beliefs.get(store.graph.node(node_id).id).status
    return _outline(store, node_id, _status_atom(node_id, status), max_depth)


def explain_why_not(store: Store, node_id: str, status: Status | None, max_depth: int) -> Outline:
    """Why a node lacks that status, or with None is not offered. If it has or is, why so."""
    from hypotree.logic.proving import why_not

    belief, rules = store.beliefs.get(store.graph.node(node_id).id), rules_in_force(store)
    if status is belief.status:
        return explain(store, node_id, max_depth)
    if status is None and belief.offered_depth is not None:
        offered = f"offered({quote(node_id)},{belief.offered_depth})"
        return _outline(store, node_id, offered, max_depth)
    goal = _status_atom(node_id, status) if status else f"offered({quote(node_id)},_)"
    missing = sandbox.limited(why_not, rules, facts_around(store, node_id), goal)
    assert missing, f"the rules in force derive {goal}, which the store does not hold"
    return why_not_view.outline(missing, Citations(store), min(max_depth, _DEEPEST_OBSTACLE))


def word_warnings(store: Store, warnings: Sequence[Atom]) -> list[str]:
    """The first few in their rules' own words, which takes a proof each; the rest by name."""
    worded = [f"{atom.args[0]}: {in_words(str(atom.args[1]))}" for atom in warnings]
    for index, (_, (node_id, why)) in enumerate(warnings[:_MOST_WORDED_WARNINGS]):
        if isinstance(why, str) and why.isidentifier() and why.isascii() and why[0].islower():
            with suppress(sandbox.RuleFailure):
                proof = _prove(store, str(node_id), f"warn({quote(str(node_id))},{why})")
                if proof and (step := proof.steps[proof.root]).rule:
                    worded[index] = f"{step.sentence} ({step.location})"
    return worded


def all_facts(store: Store) -> str:
    """Also those that no rule in force reads."""
    situations = situations_of(store, store.graph.ids(), rules_in_force(store).thresholds)
    return "".join(facts_of(situation, OPTIONAL_INPUTS) for situation in situations)


def _status_atom(node_id: str, status: Status) -> str:
    return f"status({quote(node_id)},{status.lower()})"


def _outline(store: Store, node_id: str, goal: str, max_depth: int) -> Outline:
    if not (proof := _prove(store, node_id, goal)):
        raise Refusal(f"No rule in force concludes {goal}. Check what the project's rules replace.")
    return proof_view.outline(proof, Citations(store), max_depth)


def _prove(store: Store, node_id: str, goal: str) -> Proof | None:
    from hypotree.logic.proving import prove

    return sandbox.limited(prove, rules_in_force(store), facts_around(store, node_id), goal)


def facts_around(store: Store, node_id: str) -> str:
    return facts_in(surroundings(store, [node_id], vetting.reach(rules_in_force(store))))

"""Asks the rules in force for the proof of an atom, from the facts around its node."""

from collections.abc import Sequence
from contextlib import suppress

from hypotree.asp import sandbox, vetting
from hypotree.asp.terms import quote
from hypotree.engine.adoption import rules_in_force
from hypotree.engine.facts import facts_of
from hypotree.engine.inputs import load_inputs
from hypotree.engine.slices import facts_in, surroundings
from hypotree.model.atoms import Atom
from hypotree.model.predicates import OPTIONAL_INPUTS
from hypotree.model.proofs import Proof
from hypotree.model.text import in_words
from hypotree.store.store import Store

_MOST_WORDED_WARNINGS = 3


def word_warnings(store: Store, warnings: Sequence[Atom]) -> list[str]:
    """The first few in their rules' own words, which takes a proof each; the rest by name."""
    worded = [f"{atom.args[0]}: {in_words(str(atom.args[1]))}" for atom in warnings]
    for index, (_, (node_id, why)) in enumerate(warnings[:_MOST_WORDED_WARNINGS]):
        if isinstance(why, str) and why.isidentifier() and why.isascii() and why[0].islower():
            with suppress(sandbox.RuleFailure):
                proof = prove_about(store, str(node_id), f"warn({quote(str(node_id))},{why})")
                if proof and (step := proof.steps[proof.root]).rule:
                    worded[index] = f"{step.sentence} ({step.location})"
    return worded


def all_facts(store: Store) -> str:
    """Also those that no rule in force reads."""
    loaded = load_inputs(store, store.graph.ids(), rules_in_force(store).thresholds)
    return "".join(facts_of(inputs, OPTIONAL_INPUTS) for inputs in loaded)


def prove_about(store: Store, node_id: str, goal: str) -> Proof | None:
    from hypotree.asp.proving import prove

    return sandbox.limited(prove, rules_in_force(store), facts_around(store, node_id), goal)


def facts_around(store: Store, node_id: str) -> str:
    return facts_in(surroundings(store, [node_id], vetting.slice_width(rules_in_force(store))))

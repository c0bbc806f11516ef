"""Asks the rules in force for the proof of an atom, from the facts around its node."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from hypotree.asp import sandbox, vetting
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.terms import quote, split, value
from hypotree.engine.adoption import rules_in_force
from hypotree.engine.counted import stored_discounts
from hypotree.engine.discounts import clue_facts, discount_facts, facts_for_proof
from hypotree.engine.facts import facts_of
from hypotree.engine.inputs import NodeInputs, load_inputs
from hypotree.engine.slices import facts_in, surroundings
from hypotree.engine.verdict_facts import verdict_facts
from hypotree.model.atoms import Atom
from hypotree.model.beliefs import Belief
from hypotree.model.nodes import Status
from hypotree.model.predicates import OPTIONAL_INPUTS
from hypotree.model.proofs import Proof, ProofStep
from hypotree.model.text import in_words
from hypotree.store.store import Store

_MOST_WORDED_WARNINGS = 3
_MOST_GROUNDS = 6
# Of the proofs of these, the steps that rest on numbers are told.
_JUDGEMENTS = ("reads(N,S,V)", "poor(N,S)", "hits(N,S,G)", "misses(N,S,G)")
_NUMBERS = frozenset({"at_most", "below", "criteria", "failure_bound", "rate"})
# These are told as they stand.
_CIRCUMSTANCES = (
    "goal_ranks(N,G)",
    "goal_unmeasured(N,G)",
    "too_close(N,G)",
    "once_failed(N)",
    "beyond(N,G,Name,V,L)",
    "not_shown(N,G,Name)",
    "cautious(N,G,V); too_close(N,G)",
    "chances(N,B,F,M,A); bar(N,B); adds_up_to(N,sampling,_)",
    "adds_up_to(N,sampling,D); draws(N,D)",
)
_LAST_STEP = "after(N,Id,V,D,H,M,L); newest(N,Id)"
# The atoms that can give a node a status. Each has its reason as its last argument, or beside it.
_REASONS: Mapping[Status, Mapping[str, str | None]] = {
    Status.INVALIDATED: {"refute(N,Why)": None},
    Status.PRUNED: {"prune(N,Why)": None},
    Status.NEEDS_REVISION: {"doubt(N,Why)": None},
    Status.VERIFIED: {"confirm(N,Why)": None, "met(N)": "met"},
    Status.EXHAUSTED: {"retire(N,Why)": None},
    Status.BLOCKED: {"errors_in_a_row(N,Count)": "keeps_erroring"},
}
# What rules/candidates.lp may conclude about a combination, the most telling first.
_CANDIDACY = ("left_out", "unsought", "may_be_tried")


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


def all_facts(store: Store, rules: RuleSet | None = None, time: str | None = None) -> str:
    """The facts of every node, also of predicates that no rule reads. Results are aged by `time`.

    `rules` are those that will read them, if not the rules in force.
    """
    in_force, day = rules_in_force(store), time or store.db.now()
    loaded = (replace(each, day=day) for each in load_inputs(store, store.graph.ids(), in_force))
    return "".join(facts_of(inputs, OPTIONAL_INPUTS, rules or in_force) for inputs in loaded)


def early_facts(store: Store) -> tuple[str, str]:
    """The facts of every node for the solve of verdicts, and for that of discounts."""
    rules = rules_in_force(store)
    loaded = load_inputs(store, store.graph.ids(), rules)
    assumed = {assumption for each in loaded for assumption in each.assumptions}
    judged = (each.measured for each in loaded if each.measured.record.results)
    for_verdicts = (
        verdict_facts(each, rules.thresholds) for each in judged if not each.node.is_check
    )
    for_discounts = (*discount_facts(loaded, rules, assumed).values(), clue_facts(store, assumed))
    return "".join(for_verdicts), "".join(for_discounts)


def word_discount(store: Store, node_id: str, evidence_id: int) -> str:
    """Why a result is discounted, in its rule's own words if it has any."""
    why = stored_discounts(store, [node_id])[node_id][evidence_id][0]
    with suppress(sandbox.RuleFailure):
        proof = prove_discount(store, node_id, evidence_id, why)
        if proof and (step := proof.steps[proof.root]).rule:
            return f"{step.sentence} ({step.location})"
    return in_words(why)


def prove_discount(store: Store, node_id: str, evidence_id: int, why: str) -> Proof | None:
    rules = rules_in_force(store)
    facts = facts_for_proof(store, rules, node_id)
    return sandbox.limited(_prove_discount, rules.discounts, facts, evidence_id, why)


def _prove_discount(rules: RuleSet, facts: str, evidence_id: int, why: str) -> Proof | None:
    """A stored reason is text, so the atom is looked up among those that hold."""
    from hypotree.asp.model import SolvedModel
    from hypotree.asp.proving.proofs import proof_steps

    model = SolvedModel(rules, facts)
    for (reason,) in model.rows(["Why"], [f"discount({evidence_id},Why)"]):
        if str(value(reason)) == why:
            root = f"discount({evidence_id},{reason})"
            return Proof(root, proof_steps(model, [root]))
    return None


def prove_about(store: Store, node_id: str, goal: str) -> Proof | None:
    from hypotree.asp.proving import prove

    rules = rules_in_force(store).without_early_stages
    return sandbox.limited(prove, rules, facts_around(store, node_id), goal)


def prove_status(store: Store, belief: Belief) -> Proof | None:
    """The proof of a node's status. Of several reasons for it, this is the one that lists name."""
    rules = rules_in_force(store).without_early_stages
    return sandbox.limited(_prove_status, rules, facts_around(store, belief.node_id), belief)


def _prove_status(rules: RuleSet, facts: str, belief: Belief) -> Proof | None:
    from hypotree.asp.model import SolvedModel
    from hypotree.asp.proving.proofs import proof_steps

    model, node = SolvedModel(rules, facts), quote(belief.node_id)
    goal = f"status({node},{belief.status.lower()})"
    for (root,) in model.rows([goal], [goal]):
        other_reasons = {
            atom
            for pattern, reason in _REASONS.get(belief.status, {}).items()
            for (atom,) in model.rows([pattern], [pattern, f"N = {node}"])
            if (reason or str(value(split(atom)[1][-1]))) != belief.reason
        }
        # A project's rule may draw one reason from another, and then both are shown.
        return Proof(root, proof_steps(model, [root], other_reasons) or proof_steps(model, [root]))
    return None


def prove_candidacy(store: Store, node_id: str, *, is_unmade: bool) -> Proof | None:
    """The proof that searches leave a combination out, or do not. Older rules have none."""
    rules, node = rules_in_force(store).without_early_stages, quote(node_id)
    asked = f"asked_about({node})." + (f"unmade({node})." if is_unmade else "")
    return sandbox.limited(_prove_candidacy, rules, facts_around(store, node_id) + asked, node)


def _prove_candidacy(rules: RuleSet, facts: str, node: str) -> Proof | None:
    from hypotree.asp.model import SolvedModel
    from hypotree.asp.proving.proofs import proof_steps

    if "candidates.lp" not in rules.builtin:
        return None
    model = SolvedModel(rules, facts)
    for goal in (f"{predicate}({node})" for predicate in _CANDIDACY):
        for (root,) in model.rows([goal], [goal]):
            return Proof(root, proof_steps(model, [root]))
    return None


def grounds_of_verdict(inputs: NodeInputs, rules: RuleSet) -> list[ProofStep]:
    """The steps in which the rules weighed a node's numbers. A plain pass or failure has none."""
    reading, live = inputs.standing.reading, inputs.standing.live
    if not (reading and rules.verdicts.builtin):
        return []
    newest = live[-1].newest
    is_newest = reading.basis == (newest,) and reading.verdict is live[-1].verdict
    is_plain = newest.evidence.success in (0, 1) and not inputs.measured.metric_names
    if is_newest and is_plain and not (rules.verdicts.project or inputs.measured.is_flaky):
        return []
    facts = verdict_facts(inputs.measured, rules.thresholds)
    return sandbox.limited(_weighing_steps, rules.verdicts, facts, is_newest)


def _weighing_steps(rules: RuleSet, facts: str, is_newest: bool) -> list[ProofStep]:
    from hypotree.asp.model import SolvedModel
    from hypotree.asp.proving.proofs import proof_steps

    model = SolvedModel(rules, facts)

    def holding(*bodies: str) -> list[str]:
        return [atom for body in bodies for (atom,) in model.rows([body.split(";")[0]], [body])]

    judged = holding(*(f"{atom}; rests_on(N,S)" for atom in _JUDGEMENTS), "pools_to(N,V)")
    told = holding(*_CIRCUMSTANCES, *([] if is_newest else [_LAST_STEP]))
    steps = proof_steps(model, judged + told)
    weighed: dict[str, None] = {}
    while judged:
        premises = steps[atom := judged.pop(0)].premises
        if any(steps[premise].atom.predicate in _NUMBERS for premise in premises):
            weighed[atom] = None
        judged += (premise for premise in premises if steps[premise].atom.predicate != "known")
    return [steps[atom] for atom in {**weighed, **dict.fromkeys(told)}][:_MOST_GROUNDS]


def facts_around(store: Store, node_id: str) -> str:
    return facts_in(surroundings(store, [node_id], vetting.slice_width(rules_in_force(store))))

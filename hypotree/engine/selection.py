"""Selects results by a query on `Id`, such as `label(Id, "source_ref", "timer-v1")`."""

from dataclasses import replace

from hypotree.asp import sandbox
from hypotree.asp.query import as_rule, query, with_query
from hypotree.asp.vetting import vet
from hypotree.engine.adoption import rules_in_force
from hypotree.engine.discounts import discount_facts, solve_discounts
from hypotree.engine.inputs import load_inputs
from hypotree.engine.proofs import all_facts
from hypotree.model.errors import Refusal
from hypotree.model.evidence import LoggedEvidence
from hypotree.store.store import Store

_SELECTED = "selected_by_this_query"


def results_where(store: Store, text: str) -> list[int]:
    """The ids of the results that match, of those that are not retracted.

    A query about single results sees them all, as the rules for `discount` do: a superseded
    result that stayed would count again once its successor is gone. A query that reads statuses
    or standing readings sees only the results that count.
    """
    rules = rules_in_force(store)
    as_discount = with_query(rules, as_rule(f"discount(Id, {_SELECTED})", text))
    loaded = [
        replace(each, day=store.db.now()) for each in load_inputs(store, store.graph.ids(), rules)
    ]
    if rules.discounts.builtin and not vet(as_discount).errors:
        assumed = {assumption for each in loaded for assumption in each.assumptions}
        facts = "".join(discount_facts(loaded, as_discount, assumed).values())
        atoms, warnings = sandbox.limited(solve_discounts, as_discount.discounts, facts)
        if warnings:
            raise Refusal(f"{warnings[0]} Narrow the query.")
        return sorted({int(number) for _, (_, number, why) in atoms if why == _SELECTED})

    facts = all_facts(store, with_query(rules, text))
    found = sandbox.always_limited(query, rules, facts, text, 2**31)
    if found.warnings:
        raise Refusal(f"{found.warnings[0]} Narrow the query.")
    if "Id" not in found.columns:
        raise Refusal('It needs the variable Id, as in: label(Id, "source_ref", "run-7")')
    known = {e.evidence.id for each in loaded for e in each.record if isinstance(e, LoggedEvidence)}
    matched = {row[found.columns.index("Id")] for row in found.rows}
    return sorted(known & matched)

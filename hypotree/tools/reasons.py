"""The tools that question the rules: `explain`, `what_if` and `query_beliefs`."""

from dataclasses import replace
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, Field, WithJsonSchema, model_validator

from hypotree.asp import sandbox
from hypotree.commands import recording, retracting
from hypotree.commands.transaction import Transaction
from hypotree.engine import replay
from hypotree.engine.adoption import rules_in_force
from hypotree.engine.inputs import load_measured
from hypotree.engine.proofs import all_facts
from hypotree.model.errors import Refusal
from hypotree.model.nodes import Node, Status
from hypotree.model.text import count_of
from hypotree.store.store import Store
from hypotree.tools.base import Page, Tool, rest_from
from hypotree.tools.context import RequestContext
from hypotree.tools.evidence import Result
from hypotree.tools.fields import Count, Id, Limit, Many, Statement, Time
from hypotree.tools.reply import net_changes
from hypotree.tools.weighing import Observation
from hypotree.views import explaining
from hypotree.views.bounds import Json, first_that_fit, without_empty
from hypotree.views.conflicts import cause_atoms, parts_in_causes
from hypotree.views.proof import Outline
from hypotree.views.weighing import odds_after

_OFFERED = "offered"


def _status_or_offered(given: str) -> str:
    name = given.strip().upper()
    if name != _OFFERED.upper() and name not in Status.__members__:
        raise ValueError(f"it must be {_OFFERED!r} or one of {', '.join(Status)}")
    return name


class Explanation(NamedTuple):
    """A node's status, and every line of its proof as data."""

    status: Status
    outline: Outline
    node_id: str | None
    """None for a combination that does not exist."""


class Explain(Tool):
    """Why a node has its status: the rules and results that it follows from. Ask before you
    override a status that surprises you.
    """

    name = "explain"

    node_id: Id | None = None
    parent_ids: Many[Id] | None = Field(
        default=None, description="In place of node_id: a combination, even an untried one"
    )
    why_not: Annotated[str, AfterValidator(_status_or_offered)] | None = Field(
        default=None, description="A status, or 'offered': say what is missing for it instead"
    )
    as_of: Time | None = None
    max_depth: Limit = 12

    @model_validator(mode="after")
    def _has_one_subject(self) -> "Explain":
        if bool(self.node_id) == bool(self.parent_ids):
            raise ValueError("Give either node_id, or parent_ids for a combination")
        return self

    def run(self, context: RequestContext) -> Any:
        status, outline, _ = self._explain(context)
        return {
            "status": status,
            "text": outline.text,
            "proof": first_that_fit((line.for_agents() for line in outline.lines), 14_000),
            "evidence_ids": first_that_fit(outline.evidence_ids, 3000),
        }

    def in_brief(self, result: Json) -> Json:
        return {key: value for key, value in result.items() if key != "proof"}

    def _explain(self, context: RequestContext) -> Explanation:
        ids = list(dict.fromkeys(self.parent_ids or [str(self.node_id)]))
        with context.read(self.as_of) as store:
            for node_id in ids:
                if self.as_of and not store.graph.find(node_id):
                    raise Refusal(f"{node_id!r} did not exist at that time. Check it, and as_of.")
            node, members = (
                recording.combination_of(store, ids) if ids[1:] else (store.graph.node(ids[0]), [])
            )
            if members:
                return self._explain_unmade(context, store, node, members)
            is_candidate = bool(ids[1:] and load_measured(store, [node.id])[0].searches)
            if is_candidate and self.why_not == _OFFERED.upper():
                outline = explaining.explain_candidacy(
                    store, node.id, self.max_depth, is_unmade=False
                )
            else:
                outline = self._explain_status(store, node.id)
            status = store.beliefs.get(node.id).status
            context.warnings += parts_in_causes(store, node.id)
            is_leased = not self.as_of and store.leases.active_on(node.id)
        if is_leased and status is Status.UNTESTED:
            context.warnings.append(
                "Lists show it as IN_PROGRESS, which only says that it is leased."
            )
        return Explanation(status, outline, node.id)

    def _explain_status(self, store: Store, node_id: str) -> Outline:
        if not self.why_not:
            return explaining.explain(store, node_id, self.max_depth)
        wanted = Status.__members__.get(self.why_not)
        return explaining.explain_why_not(store, node_id, wanted, self.max_depth)

    def _explain_unmade(
        self, context: RequestContext, store: Store, node: Node, members: list[str]
    ) -> Explanation:
        """The rules speak only of nodes, so the combination is made in a throwaway copy."""
        with replay.copy_of(store) as copy:
            transaction = Transaction(copy, replace(context.caller, scope=None))
            recording.compose(transaction, node, members)
            transaction.settle()
            holds_a_cause = not self.why_not and cause_atoms(copy, node.id)
            if holds_a_cause or self.why_not in Status.__members__:
                outline = self._explain_status(copy, node.id)
            else:
                outline = explaining.explain_candidacy(
                    copy, node.id, self.max_depth, is_unmade=True
                )
            return Explanation(copy.beliefs.get(node.id).status, outline, None)


class ExplainAsData(Explain):
    """`explain` for callers in this package that word the proof themselves."""

    def run(self, context: RequestContext) -> Explanation:
        return self._explain(context)


class WhatIf(Tool):
    """What would change if these results were recorded, or those retracted. Nothing is written,
    so it is no substitute for the experiment.
    """

    name = "what_if"

    results: Many[Annotated[Result, WithJsonSchema({"type": "object"})]] = Field(
        default_factory=list, description="As for record_evidence"
    )
    clues: Many[Annotated[Observation, WithJsonSchema({"type": "object"})]] = Field(
        default_factory=list, description="As for observe"
    )
    retract: Many[Limit] = Field(default_factory=list, description="Evidence ids")
    where: Statement | None = Field(default=None, description="As for retract_evidence")

    @model_validator(mode="after")
    def _has_a_supposition(self) -> "WhatIf":
        if not (self.results or self.clues or self.retract or self.where):
            raise ValueError("Give results, clues, retract or where")
        return self

    def run(self, context: RequestContext) -> Json | None:
        git = context.git_context()
        with context.what_if() as transaction:
            ids = list(self.retract)
            retracting.retract(transaction, ids, "what if", move_to=None)
            if self.where:
                ids += retracting.retract_where(transaction, self.where, "what if", move_to=None)
            for result in self.results:
                unclaimed = result.model_copy(update={"claim_id": None})
                ids.append(unclaimed.record(transaction, git).evidence_id)
            ids += (clue.record(transaction, git).evidence_id for clue in self.clues)
            transaction.settle()
            node_ids = {logged.evidence.node_id for logged in transaction.store.records.by_ids(ids)}
            odds, warnings = odds_after(transaction.store, node_ids)
            transaction.warnings += warnings
            seen = self._look_at(transaction.store)
        if context.changes:
            moved = count_of(len(context.changes), "belief")
            context.warnings.append(
                f"Apart from this what-if, new rules or a new commit changed {moved}."
            )
            context.changes.clear()
        context.changes += transaction.changes
        context.warnings += (f"In that case: {warning}" for warning in transaction.warnings)
        shown = without_empty({"odds": odds}) | seen
        return {"changes": net_changes(context.changes)} | shown if shown else None

    def _look_at(self, supposed: Store) -> Json:
        """What else to report of the supposed beliefs, before they are thrown away."""
        return {}


class QueryBeliefs(Tool):
    """Ask a Datalog question over the predicates of hypotree://rules, such as
    depends(X, "cuda"), not dead(X). Ids are quoted; variables are capitalised.
    """

    name = "query_beliefs"

    query: Statement
    limit: Limit = 100
    offset: Count = 0

    def run(self, context: RequestContext) -> Page:
        from hypotree.asp.query import query, with_query

        with context.read() as store:
            rules = rules_in_force(store)
            facts = all_facts(store, with_query(rules, self.query), context.workspace.frozen_at)
            table = sandbox.always_limited(
                query, rules, facts, self.query, self.offset + self.limit
            )
        context.warnings += table.warnings
        rows = first_that_fit(table.rows[self.offset :])
        result = {"columns": table.columns, "rows": rows, "total": table.total}
        return Page(result, rest_from(self.offset, len(rows), table.total))

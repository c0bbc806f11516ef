"""Loads a plan into a workspace, which may hold an earlier version of it."""

from collections.abc import Collection
from dataclasses import asdict, replace

from pydantic import InstanceOf

from hypotree.commands import editing
from hypotree.commands.transaction import Transaction
from hypotree.model.callers import GitContext
from hypotree.model.errors import Refusal, did_you_mean, refusals_at
from hypotree.model.nodes import Edge, Metric, Node
from hypotree.model.text import clip
from hypotree.store.store import Store
from hypotree.tools.base import Tool
from hypotree.tools.context import RequestContext
from hypotree.tools.graph import create, git_for, record_observed
from hypotree.transfer.plans import Plan, PlanEntry
from hypotree.views.bounds import Json

# `run` and `import` set this field themselves, so a plan that leaves it out gets no warning.
_SET_BY_COMMANDS = frozenset({"testable"})


class LoadPlan(Tool):
    """Add what is new and amend what the plan now says differently, all or nothing.

    Evidence stays, and so does what the plan leaves out, which others may have added. It is
    in no preset, because a plan is a local file.
    """

    name = "load_plan"
    writes = True
    idempotent = True

    plan: InstanceOf[Plan]

    def run(self, context: RequestContext) -> Json:
        entries = self.plan.entries
        planned = {entry.node_id for entry in entries}
        git = git_for(context, [entry.hypothesis for entry in entries])
        with context.write() as transaction, refusals_at(clip(str(self.plan.path))):
            existing = transaction.store.graph.nodes(planned)
            _check_parents(transaction.store, entries, planned)
            old = [entry for entry in entries if entry.node_id in existing]
            new = [entry for entry in entries if entry.node_id not in existing]
            # A check may name a hypothesis that is new, so it is amended last.
            checks = [entry for entry in old if entry.hypothesis.predicts is not None]
            others = [entry for entry in old if entry.hypothesis.predicts is None]
            amended = {entry.node_id: self._amend(transaction, entry) for entry in others}
            create(transaction, [entry.hypothesis for entry in new], git)
            amended |= {entry.node_id: self._amend(transaction, entry) for entry in checks}
            for entry in checks:
                _record_observed(transaction, entry, git)
            _check_order(transaction.store, self.plan)
            new_edges = _edges(new) + self._rewire(transaction, old, planned)
        return {
            "added": [entry.node_id for entry in new],
            "amended": [{"node_id": i, "fields": names} for i, names in amended.items() if names],
            "unchanged": [node_id for node_id, names in amended.items() if not names],
            "added_edges": [asdict(edge) for edge in new_edges],
        }

    def _amend(self, transaction: Transaction, entry: PlanEntry) -> list[str]:
        hypothesis, stored = entry.hypothesis, transaction.store.graph.node(entry.node_id)
        given: Json = {"statement": hypothesis.statement} | hypothesis.node_fields(only_given=True)
        if hypothesis.predicts is not None:  # As with nodes, forecasts that others added stay.
            given["predicts"] = (stored.predicts or {}) | hypothesis.predicts
        if given.get("metric"):
            given["metric"] = _keeping_unit(transaction, stored, given["metric"])
        if objectives := given.get("objectives"):
            given["objectives"] = tuple(_keeping_unit(transaction, stored, m) for m in objectives)
        changed = {name: value for name, value in given.items() if getattr(stored, name) != value}
        if changed:
            with refusals_at(clip(entry.place)):
                editing.amend(transaction, stored.id, changed, self._reason)
        if "statement" in changed and transaction.store.beliefs.get(stored.id).readings:
            transaction.warnings.append(
                f"{stored.id!r} is reworded, and keeps its results. Give a new claim a new id."
            )
        transaction.warnings += [
            f"{stored.id!r} keeps its {name}, which the plan leaves out. To change it, state it."
            for name, default in hypothesis.node_fields().items()
            if name not in given.keys() | _SET_BY_COMMANDS and getattr(stored, name) != default
        ]
        return list(changed)

    def _rewire(
        self, transaction: Transaction, entries: list[PlanEntry], planned: set[str]
    ) -> list[Edge]:
        wanted = _edges(entries)
        types = {(edge.src, edge.dst): edge.type for edge in wanted}
        for edge in transaction.store.graph.edges_into([entry.node_id for entry in entries]):
            wanted_type = types.get((edge.src, edge.dst))
            if wanted_type not in (None, edge.type):
                editing.unlink(transaction, edge.src, edge.dst, edge.type, self._reason)
            elif wanted_type is None and edge.src in planned:
                transaction.warnings.append(
                    f"{edge.dst!r} keeps its parent {edge.src!r}, which the plan leaves out. "
                    "revise_graph removes edges."
                )
        created = editing.link(transaction, wanted)
        return [edge for edge, is_new in zip(wanted, created, strict=True) if is_new]

    @property
    def _reason(self) -> str:
        return f"changed in {self.plan.path.name}"


def _keeping_unit(transaction: Transaction, goal: Node, metric: Metric) -> Metric:
    """If the plan states no unit, keep the stored one, which an import may have logged."""
    stored = next((each.unit for each in goal.metrics if each.name == metric.name), None)
    if stored and metric.unit and metric.unit != stored:
        transaction.warnings.append(
            f"{metric.name} was in {stored}, and is now in {metric.unit}. Earlier values are not "
            "converted: take back any that you imported or recorded by hand."
        )
    return replace(metric, unit=metric.unit or stored)


def _record_observed(transaction: Transaction, entry: PlanEntry, git: GitContext) -> None:
    """Only a check's first result comes from a plan, so loading it again counts nothing twice."""
    if not (observed := entry.hypothesis.observed):
        return
    if not (earlier := transaction.store.records.history(entry.node_id, 1, 0)):
        record_observed(transaction, entry.node_id, observed, git)
    elif str(earlier[0].evidence.outcome).casefold() != observed.casefold():
        transaction.warnings.append(
            f"{entry.node_id!r} has results already, so the plan's `observed` is not recorded. "
            "If it is a new outcome, record it yourself."
        )


def _edges(entries: Collection[PlanEntry]) -> list[Edge]:
    return [
        Edge(parent, entry.node_id, entry.hypothesis.edge_type)
        for entry in entries
        for parent in dict.fromkeys(entry.hypothesis.parent_ids)
    ]


def _check_parents(store: Store, entries: Collection[PlanEntry], planned: set[str]) -> None:
    for entry in entries:
        for parent in entry.hypothesis.parent_ids:
            if parent not in planned and not store.graph.find(parent):
                answer = min((i for i in planned if i.endswith(f"={parent}")), default=None)
                hint = did_you_mean(answer or parent, planned) or " Add it to the plan."
                raise Refusal(f"{entry.place}: There is no parent {parent!r}.{hint}")


def _check_order(store: Store, plan: Plan) -> None:
    """Revisions are ordered by when they were created, so a new one can only come last."""
    for question, beliefs in store.beliefs.answers(plan.ordered).items():
        planned = [e.node_id for e in plan.entries if e.hypothesis.exclusion_group == question]
        stored = [*filter(set(planned).__contains__, (belief.node_id for belief in beliefs))]
        if stored != planned:
            moved = next(mine for mine, its in zip(planned, stored, strict=True) if mine != its)
            raise Refusal(
                f"The workspace has the history {question!r} in another order, from {moved!r} on. "
                "New revisions can only come last. Give the question another name."
            )

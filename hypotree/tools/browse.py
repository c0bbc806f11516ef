"""Tools that show the graph."""

from typing import Annotated, Literal

from pydantic import Field

from hypotree.commands.leasing import leased_ids
from hypotree.evidence.beta import credible_interval
from hypotree.model.beliefs import shown_status
from hypotree.model.errors import Refusal
from hypotree.model.nodes import SETTLED, Status
from hypotree.model.text import clip
from hypotree.project.embedding import ModelError, installed_model
from hypotree.store.beliefs import Order, Selection
from hypotree.store.store import Store
from hypotree.tools.base import Page, Tool, rest_from
from hypotree.tools.context import RequestContext
from hypotree.tools.fields import LOWER_CASE, Count, Id, Limit, Many, StatusName, Text, Time
from hypotree.views import graph, markdown
from hypotree.views.bounds import BUDGET, Json, first_that_fit, without_empty
from hypotree.views.graph import Neighbourhood, around, elide
from hypotree.views.meaning import MeaningSearch
from hypotree.views.nodes import listed
from hypotree.views.result_table import as_text, result_table
from hypotree.views.text_search import TextSearch, is_loose

_MOST_ROWS = 1000
_MOST_BY_MEANING = 10
_HEADINGS = ("ID", "Statement", "Status", "μ", "Goal", "Ev#", "Created", "Verified", "Stale")
_VIEWS = {
    "settled": SETTLED,
    "verified": {Status.VERIFIED},
    "revision": {Status.NEEDS_REVISION},
}


class _AroundANode(Tool):
    node_id: Id | None = None
    max_depth: Count = 2
    max_children: Count = 10
    as_of: Time | None = None

    def _ids(self, store: Store) -> list[str]:
        return around(store, self.node_id, self.max_depth, self.max_children)


def _how_to_see_more(part: Neighbourhood) -> str | None:
    return "Some nodes are hidden: ask about a node_id, or use list_nodes." if part.hidden else None


class GetDagContext(_AroundANode):
    """The nodes above and below node_id, or from the roots down. Look before you create a node
    that may exist already.
    """

    name = "get_dag_context"

    def run(self, context: RequestContext) -> Page:
        with context.read(self.as_of) as store:
            shown = first_that_fit(self._entries(store, self._ids(store)), BUDGET - 4000)
            part = elide(store, [entry["id"] for entry in shown], whole=self.node_id is None)
        elisions = first_that_fit(
            (
                {"kind": "elision", "parent_id": parent, "hidden_count": count, "drill_id": parent}
                for parent, count in part.hidden.items()
            ),
            6000,
        )
        limits = {"max_depth": self.max_depth, "max_children": self.max_children}
        return Page({"nodes": shown, "elisions": elisions, **limits}, _how_to_see_more(part))

    def _entries(self, store: Store, ids: list[str]) -> list[Json]:
        nodes, beliefs, parents = (
            store.graph.nodes(ids),
            store.beliefs.of(ids),
            store.graph.parents(ids),
        )
        leased = leased_ids(store)
        return [
            {
                "id": node.id,
                "statement": node.statement if node.id == self.node_id else clip(node.statement),
                "status": shown_status(belief, leased),
                "posterior_mean": round(belief.posterior_mean, 4),
                "credible_interval": credible_interval(belief.alpha, belief.beta),
                "parent_ids": first_that_fit(parents[node.id], 4000),
                "is_goal": node.is_goal,
                "target_metric": node.target_metric,
            }
            | without_empty({"exclusion_group": node.exclusion_group, "is_check": node.is_check})
            for node, belief in ((nodes[node_id], beliefs[node_id]) for node_id in ids)
        ]


class RenderDagMap(_AroundANode):
    """The same part of the graph as get_dag_context, as a Mermaid chart to show to a person."""

    name = "render_dag_map"

    hide_statuses: Many[StatusName] = Field(default_factory=list)

    def run(self, context: RequestContext) -> Page:
        with context.read(self.as_of) as store:
            ids, leased = self._ids(store), leased_ids(store)
            beliefs, nodes = store.beliefs.of(ids), store.graph.nodes(ids)
            ids = [i for i in ids if shown_status(beliefs[i], leased) not in self.hide_statuses]
            room = graph.how_many_fit(nodes[i] for i in ids)
            part = elide(store, ids[:room], whole=self.node_id is None)
            return Page({"mermaid": graph.flowchart(store, part)}, _how_to_see_more(part))


class ListNodes(Tool):
    """List nodes. query_filter is a substring of the id, title or statement; * matches anything.
    search ranks by words in statements, notes and sources. To choose work, use get_next_targets.
    """

    name = "list_nodes"

    view: (
        Annotated[
            Literal["frontier", "settled", "verified", "revision", "stale", "checks", "results"],
            LOWER_CASE,
        ]
        | None
    ) = None
    goal_id: Id | None = None
    stale_only: bool = False
    status_filter: Many[StatusName] = Field(default_factory=list)
    query_filter: Text | None = None
    search: Text | None = None
    order_by: Annotated[Order, LOWER_CASE] = "created_at"
    ascending: bool = False
    limit: Limit = 20
    offset: Count = 0
    as_of: Time | None = None
    format: Annotated[Literal["table", "json"], LOWER_CASE] = "table"

    def run(self, context: RequestContext) -> Page:
        if self.view == "results":
            return self._results(context)
        if self.goal_id:
            raise Refusal("goal_id goes with the view 'results'.")
        related = self._related(context)
        with context.read(self.as_of) as store:
            entries, total = self._entries(context, store, related)
        if self.format == "json":
            shown = first_that_fit(entries)
            return Page({"nodes": shown, "total": total}, rest_from(self.offset, len(shown), total))
        rows = first_that_fit(map(_row, entries))
        table = markdown.table((*_HEADINGS, "Match") if self.search else _HEADINGS, rows)
        return Page({"table": table}, rest_from(self.offset, len(rows), total))

    def _results(self, context: RequestContext) -> Page:
        if self.search or self.order_by != "created_at":
            raise Refusal("The view 'results' is oldest first, and takes no search or order_by.")
        with context.read(self.as_of) as store:
            rows = result_table(store, self.goal_id).rows
            kept = {*store.beliefs.selected(self._selection(store), [r["node_id"] for r in rows])}
        rows = [row for row in rows if row["node_id"] in kept]
        shown = first_that_fit(rows[self.offset : self.offset + self.limit])
        more = rest_from(self.offset, len(shown), len(rows))
        if self.format == "json":
            return Page({"nodes": shown, "total": len(rows)}, more)
        headings = [markdown.plain(name) for name in (rows[0] if rows else ["node_id"])]
        return Page({"table": markdown.table(headings, map(_result_row, shown))}, more)

    def _related(self, context: RequestContext) -> dict[str, Json]:
        """The matches by meaning, if there is a model. A quoted phrase asks for those words."""
        try:
            if not (self.search and is_loose(self.search) and (model := installed_model())):
                return {}
            with context.read(self.as_of) as store:
                search = MeaningSearch(store)
            related = search.matches(model, self.search)
        except ModelError as error:
            context.warnings.append(f"Only the words were searched for. {error}")
            return {}
        context.warnings += search.warnings
        return related

    def _entries(
        self, context: RequestContext, store: Store, related: dict[str, Json]
    ) -> tuple[list[Json], int]:
        """One page of the matching nodes, and how many match in all."""
        limit = min(self.limit, _MOST_ROWS)
        if not self.search:
            page, total = store.beliefs.select(self._selection(store), limit, self.offset)
            return listed(store, page), total
        search = TextSearch(store, self.search)
        context.warnings += search.without_a_node()
        hits = store.beliefs.selected(self._selection(store), search.ranked())
        literal = set(hits)
        others = [node_id for node_id in related if node_id not in literal]
        hits += store.beliefs.selected(self._selection(store), others)[:_MOST_BY_MEANING]
        page = [store.beliefs.get(node_id) for node_id in hits[self.offset : self.offset + limit]]
        return [
            entry | (search.match_in(i) if (i := entry["id"]) in literal else related[i])
            for entry in listed(store, page)
        ], len(hits)

    def _selection(self, store: Store) -> Selection:
        statuses = set(self.status_filter or Status) & _VIEWS.get(self.view or "", set(Status))
        return Selection(
            statuses=None if statuses == set(Status) else statuses,
            leased=leased_ids(store),
            offered_only=self.view == "frontier",
            stale_only=self.stale_only or self.view == "stale",
            pattern=self.query_filter,
            order=self.order_by,
            ascending=self.ascending,
            checks=True if self.view == "checks" else None if self.search else False,
        )


def _result_row(row: Json) -> str:
    return markdown.row(
        as_text(cell) if isinstance(cell, int | float) else markdown.plain(as_text(cell), 256)
        for cell in row.values()
    )


def _row(entry: Json) -> str:
    mark = "by meaning: " if "by_meaning" in entry else ""
    return markdown.row(
        (
            markdown.plain(entry["id"], 256),
            markdown.plain(entry["statement"], 100),
            entry["status"],
            f"{entry['posterior_mean']:.2f}",
            "goal" if entry.get("is_goal") else "",
            entry["evidence_count"],
            entry["created"].replace("T", " "),
            entry.get("verified", "").replace("T", " "),
            "stale" if entry.get("stale") else "",
            *([mark + markdown.plain(entry["match"])] if "match" in entry else []),
        )
    )

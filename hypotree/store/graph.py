"""The tables of nodes and edges, and of which nodes are pinned or paused."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from hypotree.model import codec
from hypotree.model.errors import Refusal, did_you_mean
from hypotree.model.events import Event, NodeSteered
from hypotree.model.nodes import Edge, EdgeType, Node, Steering
from hypotree.model.ranges import Values
from hypotree.model.text import quoted
from hypotree.store.database import Database, Row

_EDGE_TYPES = {edge_type.value: edge_type for edge_type in EdgeType}
_NEARBY_IDS = 500


@dataclass(frozen=True)
class Graph:
    db: Database

    def put(self, stated: Iterable[tuple[Event, Node]], *, afresh: bool) -> None:
        """With `afresh`, what was recorded under these ids before no longer counts."""
        self.db.run_many(
            f"""INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
                amended_at = excluded.amended_at, search_text = excluded.search_text,
                body = excluded.body,
                declared_seq = {"excluded" if afresh else "nodes"}.declared_seq""",
            (
                (
                    node.id,
                    e.seq,
                    e.recorded_at,
                    e.recorded_at,
                    _search_text(node),
                    codec.encode(node),
                )
                for e, node in stated
            ),
        )

    def mark_search(self, node: Node) -> None:
        self.db.run("DELETE FROM search_goals WHERE goal_id = ?", node.id)
        if node.is_search:
            self.db.run("INSERT INTO search_goals VALUES (?)", node.id)

    def search_goals(self) -> list[str]:
        return self.db.column("SELECT goal_id FROM search_goals ORDER BY goal_id")

    def trials(self, values: Values | None = None) -> list[Node]:
        """All trials, or those with exactly these values."""
        # Filter in SQL by digits that every spelling of a number has: 23 in 0.0123 and 1.23e-2.
        # That spares decoding most trials.
        decimals = (repr(n).partition("e")[0].partition(".")[2] for n in (values or {}).values())
        digits = max((each.lstrip("0")[1:] for each in decimals), key=len, default="")
        found = self.db.column(
            "SELECT id FROM nodes WHERE body LIKE ? AND body LIKE ? ORDER BY declared_seq",
            f"%{digits}%",
            '%"trial":true%',
        )
        nodes = map(self.nodes(found).__getitem__, found)
        return [node for node in nodes if node.trial and values in (None, node.param_config)]

    def remove(self, node_id: str) -> None:
        self.db.run("DELETE FROM search_goals WHERE goal_id = ?", node_id)
        self.db.run("DELETE FROM edges WHERE src = ? OR dst = ?", node_id, node_id)
        self.db.run("DELETE FROM nodes WHERE id = ?", node_id)

    def link(self, added: Iterable[tuple[Event, Edge]]) -> None:
        self.db.run_many(
            "INSERT INTO edges VALUES (?, ?, ?, ?)",
            ((edge.dst, edge.src, edge.type.value, event.seq) for event, edge in added),
        )

    def unlink(self, edge: Edge) -> None:
        self.db.run(
            "DELETE FROM edges WHERE dst = ? AND src = ? AND type = ?",
            *(edge.dst, edge.src, edge.type.value),
        )

    def find(self, node_id: str) -> Node | None:
        body = self.db.value("SELECT body FROM nodes WHERE id = ?", node_id)
        return codec.decode(Node, body) if body else None

    def node(self, node_id: str) -> Node:
        """The node, or a refusal that offers the nearest id."""
        if node := self.find(node_id):
            return node
        nearby = self.db.column(
            """SELECT * FROM (SELECT id FROM nodes WHERE id > ? ORDER BY id LIMIT ?) AS later UNION
            SELECT * FROM (SELECT id FROM nodes WHERE id < ? ORDER BY id DESC LIMIT ?) AS prior""",
            *(node_id, _NEARBY_IDS) * 2,
        )
        answers = [known for known in sorted(nearby) if known.endswith(f"={node_id}")]
        hint = f" Did you mean {quoted(answers)}?" if answers else did_you_mean(node_id, nearby)
        hint = hint or " Create it first, or list the nodes to find its id."
        raise Refusal(f"There is no node {node_id!r}.{hint}")

    def goal(self, node_id: str) -> Node:
        node = self.node(node_id)
        if not node.is_goal:
            raise Refusal(f"{node_id!r} is not a goal. Name a node that was created with is_goal.")
        return node

    def nodes(self, ids: Collection[str]) -> dict[str, Node]:
        """Those of `ids` that exist."""
        rows = self.db.rows("SELECT id, body FROM nodes WHERE id IN ?", list(ids)) if ids else []
        return {node_id: codec.decode(Node, body) for node_id, body in rows}

    def ids(self) -> list[str]:
        return self.db.column("SELECT node_id FROM beliefs ORDER BY position")

    def count(self) -> int:
        return int(self.db.value("SELECT count(*) FROM nodes"))

    def roots(self) -> list[str]:
        return self.db.column(
            "SELECT node_id FROM beliefs WHERE is_check = 0 "
            "AND NOT EXISTS (SELECT 1 FROM edges WHERE dst = node_id) ORDER BY position"
        )

    def timestamps(self, ids: Collection[str]) -> dict[str, tuple[str, str]]:
        """When each node was created, and last amended."""
        rows = self.db.rows("SELECT id, created_at, amended_at FROM nodes WHERE id IN ?", list(ids))
        return {node_id: (created, amended) for node_id, created, amended in rows}

    def has_edge(self, edge: Edge) -> bool:
        return bool(
            self.db.value(
                "SELECT 1 FROM edges WHERE dst = ? AND src = ? AND type = ?",
                *(edge.dst, edge.src, edge.type.value),
            )
        )

    def existing(self, edges: Collection[Edge]) -> set[Edge]:
        """Those of `edges` that are stored."""
        # Look them up from the side with more nodes, as one goal may have very many edges.
        children = {edge.dst for edge in edges}
        parents = {edge.src for edge in edges}
        found = (
            self.edges_into(children)
            if len(children) > len(parents)
            else self.edges_out_of(parents)
        )
        return set(found).intersection(edges)

    def edges_into(self, ids: Collection[str]) -> list[Edge]:
        rows = self.db.rows(
            "SELECT src, dst, type FROM edges WHERE dst IN ? ORDER BY seq", list(ids)
        )
        return _edges(rows)

    def edges_out_of(self, ids: Collection[str]) -> list[Edge]:
        rows = self.db.rows(
            "SELECT src, dst, type FROM edges WHERE src IN ? ORDER BY seq", list(ids)
        )
        return _edges(rows)

    def edges_between_hypotheses(self, into: Collection[str]) -> list[Edge]:
        return self._edges_with("dst IN ? AND node_id = src AND is_goal = 0", into)

    def edges_into_goals(self, out_of: Collection[str]) -> list[Edge]:
        return self._edges_with("src IN ? AND node_id = dst AND is_goal = 1", out_of)

    def _edges_with(self, condition: str, ids: Collection[str]) -> list[Edge]:
        sql = f"SELECT src, dst, type FROM edges CROSS JOIN beliefs WHERE {condition} ORDER BY seq"
        return _edges(self.db.rows(sql, list(ids)))

    def parents(self, ids: Collection[str], only: EdgeType | None = None) -> dict[str, list[str]]:
        found: dict[str, dict[str, None]] = {node_id: {} for node_id in ids}
        sql = "SELECT src, dst FROM edges WHERE dst IN ? AND type = coalesce(?, type) ORDER BY seq"
        for parent, child in self.db.rows(sql, list(ids), only and only.value):
            found[child][parent] = None
        return {node_id: list(parents) for node_id, parents in found.items()}

    def has_parents(self, node_id: str) -> bool:
        return bool(self.db.value("SELECT 1 FROM edges WHERE dst = ? LIMIT 1", node_id))

    def edges_below(self, ids: Collection[str]) -> list[Edge]:
        """Every edge that can be reached from `ids`."""
        rows = self.db.rows(
            """WITH RECURSIVE below (id) AS (
                SELECT id FROM nodes WHERE id IN ?
                UNION SELECT dst FROM edges JOIN below ON src = below.id
            ) SELECT src, dst, type FROM below JOIN edges ON src = below.id""",
            list(ids),
        )
        return _edges(rows)

    def ancestors(self, ids: Collection[str], only: EdgeType | None = None) -> set[str]:
        return set(
            self.db.column(
                """WITH RECURSIVE above (id) AS (
                    SELECT src FROM edges WHERE dst IN ? AND type = coalesce(?, type)
                    UNION SELECT src FROM above JOIN edges ON dst = above.id
                    WHERE type = coalesce(?, type)
                ) SELECT id FROM above""",
                *(list(ids), only and only.value, only and only.value),
            )
        )

    def depending_on_exactly(self, members: Collection[str]) -> list[str]:
        """The nodes whose DEPENDENCY parents are these and no others, oldest first."""
        # They are all children of any one member, and most of those have some other parent.
        return self.db.column(
            """SELECT dst FROM edges AS mine WHERE src = ? AND type = 'DEPENDENCY' AND NOT EXISTS (
                SELECT 1 FROM edges WHERE dst = mine.dst AND type = 'DEPENDENCY' AND NOT src IN ?
            ) AND ? = (
                SELECT count(*) FROM edges WHERE dst = mine.dst AND type = 'DEPENDENCY'
            ) ORDER BY seq""",
            *(max(members, default=""), list(members), len(members)),
        )


def _edges(rows: list[Row]) -> list[Edge]:
    return [Edge(src, dst, _EDGE_TYPES[edge_type]) for src, dst, edge_type in rows]


def _search_text(node: Node) -> str:
    return "\n".join(filter(None, (node.id, node.title, node.statement))).casefold()


@dataclass(frozen=True)
class Steerings:
    db: Database

    def put(self, event: Event, steered: NodeSteered) -> None:
        self.remove(steered.node_id)
        if steered.mode is not Steering.NORMAL:
            self.db.run(
                "INSERT INTO steering VALUES (?, ?, ?)",
                *(steered.node_id, steered.mode.value, event.seq),
            )

    def remove(self, node_id: str) -> None:
        self.db.run("DELETE FROM steering WHERE node_id = ?", node_id)

    def all(self) -> dict[str, Steering]:
        rows = self.db.rows("SELECT node_id, mode FROM steering ORDER BY seq")
        return {node_id: Steering(mode) for node_id, mode in rows}

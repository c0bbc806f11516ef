"""The write side of beliefs: what the rules are told, and what they conclude.

Nodes joined by edges, by a question or by a check share a component. No change reaches beyond it.
Components only ever merge: solving too much at once is slower, but never wrong.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from hypotree.model.atoms import Atom
from hypotree.model.beliefs import Conclusion
from hypotree.model.events import Event
from hypotree.model.nodes import Node
from hypotree.model.readings import RecordSummary
from hypotree.store.database import Database

_SLICE = "SELECT node_id, facts, status, reason, offered_depth, findings FROM beliefs"
TELLS = "tells"
"""What a node tells a goal or a parent. `goal_inputs` holds both, by the listener's id."""


class StoredNode(NamedTuple):
    """A node's facts, and its last conclusion in stored form. A new node has no status."""

    node_id: str
    facts: str
    status: str | None
    reason: str
    offered_depth: int | None
    findings: str

    @property
    def slice_facts(self) -> str:
        return self.facts.partition("\n")[0]

    @property
    def discount_facts(self) -> str:
        """The second line has the node as a project's rules for `discount` see it."""
        return self.facts.partition("\n")[2]

    @property
    def atoms(self) -> list[Atom]:
        return [Atom(name, tuple(args)) for name, args in json.loads(self.findings or "[]")]

    def had(self, finding: Atom) -> bool:
        return json.dumps(finding) in self.findings

    def agrees_with(self, conclusion: Conclusion) -> bool:
        return self[2:5] == conclusion[:3] and self.findings == _encode(conclusion.findings)


class NodeFacts(NamedTuple):
    node_id: str
    facts: str
    standing: RecordSummary
    passed_commit: str | None
    cost: float | None
    merit: float


@dataclass(frozen=True)
class Slices:
    db: Database

    def place(self, stated: Iterable[tuple[Event, Node]]) -> None:
        self.db.run_many(
            """INSERT INTO beliefs
            (node_id, position, component, is_goal, is_check, question, prior)
            VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (node_id) DO UPDATE SET
                is_goal = excluded.is_goal, is_check = excluded.is_check,
                question = excluded.question, prior = excluded.prior""",
            (
                (n.id, e.seq, e.seq, int(n.is_goal), int(n.is_check), n.exclusion_group, n.prior)
                for e, n in stated
            ),
        )

    def remove(self, node_id: str) -> list[str]:
        """Forget a node. Returns the goals that it fed, and one node of its component."""
        fed = self.db.column("SELECT goal_id FROM goal_inputs WHERE node_id = ?", node_id)
        mate = self.db.column(
            "SELECT node_id FROM beliefs WHERE node_id != ? AND component = "
            "(SELECT component FROM beliefs WHERE node_id = ?) LIMIT 1",
            *(node_id, node_id),
        )
        for table in ("beliefs", "findings", "goal_inputs"):
            self.db.run(f"DELETE FROM {table} WHERE node_id = ?", node_id)
        return fed + mate

    def describe(self, descriptions: Iterable[NodeFacts]) -> None:
        self.db.run_many(
            """UPDATE beliefs SET facts = ?, passed_commit = ?, cost = ?, merit = ?, verdict = ?,
                depth = ?, at_ceiling = ?, alpha = ?, beta = ?, readings = ?, errors_in_a_row = ?,
                stale = ? WHERE node_id = ?""",
            (
                (d.facts, d.passed_commit, d.cost, d.merit, *_summary(d.standing), d.node_id)
                for d in descriptions
            ),
        )

    def passes_affected_by(self, commit: str) -> list[str]:
        """The nodes that become stale, or fresh again, when `commit` is checked out."""
        return self.db.column(
            "SELECT node_id FROM beliefs WHERE passed_commit IS NOT NULL "
            "AND (passed_commit = ?) = (stale = 1)",
            commit,
        )

    def components(self, ids: Collection[str]) -> list[int]:
        return self.db.column(
            "SELECT DISTINCT component FROM beliefs WHERE node_id IN ?", list(ids)
        )

    def links(self, ids: Collection[str]) -> list[tuple[int | str, int]]:
        """What joins these nodes to others: pairs of components, or a question and a component."""
        by_edge = self.db.rows(
            """SELECT child.component, parent.component FROM beliefs AS child
            JOIN edges ON dst = child.node_id JOIN beliefs AS parent ON parent.node_id = src
            WHERE child.node_id IN ? AND child.is_goal = 0 AND parent.is_goal = 0
            AND child.component != parent.component
            UNION SELECT one.component, other.component FROM (
                SELECT * FROM bearings WHERE check_id IN ?
                UNION ALL SELECT * FROM bearings WHERE node_id IN ?
            ) AS named CROSS JOIN beliefs AS one CROSS JOIN beliefs AS other
            WHERE one.node_id = check_id AND other.node_id = named.node_id AND other.is_goal = 0
            AND one.component != other.component
            UNION SELECT one.component, other.component
            FROM baselines CROSS JOIN changes CROSS JOIN beliefs AS one CROSS JOIN beliefs AS other
            WHERE changes.goal_id = baselines.goal_id AND changes.node_id IN ?
            AND one.node_id = changes.node_id AND other.node_id = baselines.node_id
            AND one.component != other.component""",
            *[list(ids)] * 4,
        )
        by_question = self.db.rows(
            "SELECT DISTINCT question, component FROM beliefs WHERE question IN "
            "(SELECT question FROM beliefs WHERE node_id IN ?)",
            list(ids),
        )
        return [(row[0], row[1]) for row in by_edge + by_question]

    def merge(self, into: Mapping[int, int]) -> None:
        self.db.run_many(
            "UPDATE beliefs SET component = ? WHERE component = ?",
            ((new, old) for old, new in into.items()),
        )

    def hypotheses_in(self, components: Collection[int]) -> list[StoredNode]:
        rows = self.db.rows(f"{_SLICE} WHERE component IN ? AND is_goal = 0", list(components))
        return list(map(StoredNode._make, rows))

    def has_more_around(self, ids: Collection[str], size: int) -> bool:
        """Whether the components of these nodes hold more than `size` in all."""
        sql = """SELECT 1 FROM beliefs WHERE component IN (
            SELECT component FROM beliefs WHERE node_id IN ?) LIMIT 1 OFFSET ?"""
        return bool(self.db.value(sql, list(ids), size))

    def hypotheses_among(self, ids: Collection[str]) -> list[StoredNode]:
        sql = f"{_SLICE} WHERE node_id IN ? AND is_goal = 0 ORDER BY position"
        return list(map(StoredNode._make, self.db.rows(sql, list(ids)))) if ids else []

    def any_answer_to(self, question: str | None) -> list[str]:
        return self.db.column("SELECT node_id FROM beliefs WHERE question = ? LIMIT 1", question)

    def parents_of(self, ids: Collection[str]) -> list[str]:
        return self.db.column("SELECT DISTINCT src FROM edges WHERE dst IN ?", list(ids))

    def children_of(self, ids: Collection[str]) -> list[str]:
        """Goals are left out."""
        sql = "SELECT dst FROM edges CROSS JOIN beliefs WHERE src IN ? AND node_id = dst"
        return self.db.column(f"{sql} AND is_goal = 0", list(ids))

    def some_below(self, ids: Collection[str], most: int) -> list[str]:
        """The nearest of their descendants."""
        return self.db.column(
            """WITH RECURSIVE below (id) AS (
                SELECT id FROM nodes WHERE id IN ?
                UNION SELECT dst FROM edges JOIN below ON src = below.id
            ) SELECT id FROM below LIMIT ?""",
            *(list(ids), most),
        )

    def goals_among(self, ids: Collection[str]) -> list[StoredNode]:
        rows = self.db.rows(f"{_SLICE} WHERE node_id IN ? AND is_goal = 1", list(ids))
        return list(map(StoredNode._make, rows))

    def everything(self) -> list[StoredNode]:
        return list(map(StoredNode._make, self.db.rows(f"{_SLICE} ORDER BY position")))

    def kinds_of_teller(
        self, ids: Collection[str], except_for: Collection[str] = ()
    ) -> list[tuple[str, str]]:
        """Each of `ids`, paired with each distinct set of marks that other nodes tell it."""
        # The recursion takes one index seek a pair, however many nodes tell the same marks.
        # With min() in place of LIMIT 1, PostgreSQL would read every row until it has statistics.
        rows = self.db.rows(
            """WITH RECURSIVE kinds (id, kind) AS (
                SELECT node_id, substr(node_id, 1, 0) FROM beliefs WHERE node_id IN ?
                UNION ALL SELECT id, (
                    SELECT marks FROM goal_inputs WHERE goal_id = id AND marks > kind
                    AND NOT node_id IN ? ORDER BY marks LIMIT 1
                ) FROM kinds WHERE kind IS NOT NULL
            ) SELECT id, kind FROM kinds WHERE kind > '' ORDER BY id, kind""",
            *(list(ids), list(except_for)),
        )
        return [(row[0], row[1]) for row in rows]

    def stop_feeding(self, ids: Collection[str]) -> None:
        """Forget what these nodes have told others."""
        self.db.run("DELETE FROM goal_inputs WHERE node_id IN ?", list(ids))

    def conclude(self, changed: Collection[tuple[StoredNode, Conclusion]]) -> set[str]:
        """Store new conclusions. Returns the nodes that may be told something new."""
        self.db.run_many(
            "UPDATE beliefs SET status = ?, reason = ?, offered_depth = ? WHERE node_id = ?",
            (
                (new.status.value, new.reason, new.offered_depth, old.node_id)
                for old, new in changed
            ),
        )
        findings = {
            old.node_id: new.findings
            for old, new in changed
            if old.findings != _encode(new.findings)
        }
        return self._replace_findings(findings) if findings else set()

    def _replace_findings(self, findings: Mapping[str, tuple[Atom, ...]]) -> set[str]:
        ids = list(findings)
        goals = set(self.db.column("SELECT goal_id FROM goal_inputs WHERE node_id IN ?", ids))
        self.db.run("DELETE FROM findings WHERE node_id IN ?", ids)
        self.stop_feeding(ids)
        marks: dict[tuple[str, str], list[str]] = defaultdict(list)
        others = []
        for node_id, atoms in findings.items():
            for predicate, args in atoms:
                if predicate == TELLS:
                    marks[str(args[1]), node_id].append(str(args[2]))
                else:
                    others.append((node_id, predicate, json.dumps(args)))
        self.db.run_many("INSERT INTO findings VALUES (?, ?, ?)", others)
        self.db.run_many(
            "INSERT INTO goal_inputs VALUES (?, ?, ?)",
            ((goal, " ".join(names), node_id) for (goal, node_id), names in marks.items()),
        )
        self.db.run_many(
            "UPDATE beliefs SET findings = ?, preferred = ? WHERE node_id = ?",
            (
                (_encode(atoms), int(any(atom.predicate == "prefer" for atom in atoms)), node_id)
                for node_id, atoms in findings.items()
            ),
        )
        return goals | {goal for goal, _ in marks}


def _encode(findings: tuple[Atom, ...]) -> str:
    return json.dumps(findings) if findings else ""


def _summary(standing: RecordSummary) -> tuple[object, ...]:
    reading = standing.reading
    verdict = (reading.verdict.value, reading.depth, int(reading.at_ceiling)) if reading else None
    return (
        *(verdict or (None, 0, 0)),
        *(standing.alpha, standing.beta, len(standing.live), len(standing.errors_in_a_row)),
        int(standing.stale),
    )

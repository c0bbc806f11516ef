"""The tables of which hypotheses each check or clue names, and of the goals that odds meet."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from hypotree.model.nodes import Node
from hypotree.store.database import Database

_WITH_RIVALS = """SELECT node_id FROM beliefs WHERE node_id IN ? UNION SELECT node_id FROM beliefs
    WHERE question IN (SELECT question FROM beliefs WHERE node_id IN ?)"""
_FAILED_COMBINATIONS = """FROM edges JOIN beliefs AS child ON child.node_id = dst
    WHERE src IN ? AND type = 'DEPENDENCY' AND child.verdict = 'failed' AND EXISTS (
        SELECT 1 FROM findings WHERE findings.node_id = dst AND predicate = 'combination'
    )"""


@dataclass(frozen=True)
class Checks:
    db: Database

    def put(self, nodes: Sequence[Node], replaced: Collection[str]) -> None:
        """`replaced` are the ids of those that were checks or weighed goals before."""
        if replaced:
            self.remove(replaced)
        if bearings := [(node.id, named) for node in nodes for named in node.bears_on]:
            self.db.run_many("INSERT INTO bearings VALUES (?, ?)", bearings)
        if weighed := [(node.id, q) for node in nodes for q in node.weighed_questions]:
            self.db.run_many("INSERT INTO weighed_goals VALUES (?, ?)", weighed)

    def remove(self, ids: Collection[str]) -> None:
        self.db.run("DELETE FROM bearings WHERE check_id IN ?", list(ids))
        self.db.run("DELETE FROM weighed_goals WHERE goal_id IN ?", list(ids))

    def offered(self) -> list[str]:
        return self.db.column(
            "SELECT node_id FROM beliefs WHERE is_check = 1 AND offered_depth IS NOT NULL "
            "ORDER BY position"
        )

    def named(self) -> list[str]:
        return self.db.column("SELECT DISTINCT node_id FROM bearings")

    def naming(self, ids: Collection[str]) -> list[str]:
        """The checks and clues that name any of these nodes, oldest first."""
        return self.db.column(
            """SELECT c.node_id FROM beliefs AS c WHERE is_check = 1 AND EXISTS (
                SELECT 1 FROM bearings WHERE check_id = c.node_id AND bearings.node_id IN ?
            ) ORDER BY position""",
            list(ids),
        )

    def with_rivals(self, ids: Collection[str]) -> list[str]:
        """Those of these nodes that exist, and the other answers to their questions."""
        return self.db.column(_WITH_RIVALS, list(ids), list(ids))

    def failed_combinations_of(self, ids: Collection[str]) -> list[str]:
        return self.db.column(f"SELECT DISTINCT dst {_FAILED_COMBINATIONS} ORDER BY dst", list(ids))

    def entangled(self, ids: Collection[str]) -> list[str]:
        """Those of these nodes that a check or clue names, or that failed in a combination."""
        return self.db.column(
            "SELECT node_id FROM bearings WHERE node_id IN ? "
            f"UNION SELECT src {_FAILED_COMBINATIONS}",
            *(list(ids), list(ids)),
        )

    def weighed_goals(self) -> dict[str, list[str]]:
        """The goals that weigh each question."""
        found: dict[str, list[str]] = {}
        for goal_id, question in self.db.rows("SELECT * FROM weighed_goals ORDER BY goal_id"):
            found.setdefault(question, []).append(goal_id)
        return found

    def questions_beside(self, ids: Collection[str], among: Collection[str]) -> list[str]:
        """Those of the questions `among` that are solved together with any of these nodes."""
        return self.db.column(
            "SELECT DISTINCT question FROM beliefs WHERE question IN ? "
            "AND component IN (SELECT component FROM beliefs WHERE node_id IN ?)",
            *(list(among), list(ids)),
        )

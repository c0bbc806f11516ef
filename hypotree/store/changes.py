"""The tables of the goals that have a baseline, and of the changes that were tried for each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from hypotree.model.nodes import Node
from hypotree.store.database import Database


@dataclass(frozen=True)
class Changes:
    db: Database

    def put(self, nodes: Sequence[Node], replaced: Collection[str]) -> None:
        """`replaced` are the ids of those that were changes, or had a baseline, before."""
        if replaced:
            self.remove(replaced)
        if baselines := [(node.id, node.baseline) for node in nodes if node.baseline]:
            self.db.run_many("INSERT INTO baselines VALUES (?, ?)", baselines)
        if changes := [(node.id, node.change.goal_id) for node in nodes if node.change]:
            self.db.run_many("INSERT INTO changes VALUES (?, ?)", changes)

    def remove(self, ids: Collection[str]) -> None:
        self.db.run("DELETE FROM baselines WHERE goal_id IN ?", list(ids))
        self.db.run("DELETE FROM changes WHERE node_id IN ?", list(ids))

    def goals(self) -> list[str]:
        return self.db.column("SELECT goal_id FROM baselines ORDER BY goal_id")

    def of(self, goal_id: str) -> list[str]:
        """Oldest first."""
        return self.db.column(
            "SELECT c.node_id FROM changes AS c JOIN beliefs AS b ON b.node_id = c.node_id "
            "WHERE goal_id = ? ORDER BY position",
            goal_id,
        )

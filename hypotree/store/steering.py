"""The projection of pins and suspensions. A node that is left alone has no row."""

from dataclasses import dataclass

from hypotree.model.events import Event, NodeSteered
from hypotree.model.nodes import Steering
from hypotree.store.database import Database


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

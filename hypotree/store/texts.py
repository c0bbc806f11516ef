"""The words in a workspace, read from the projections so that no write has an index to feed."""

from collections.abc import Collection
from dataclasses import dataclass

from hypotree.model import codec
from hypotree.model.evidence import REMARK_FIELDS, Evidence
from hypotree.store.database import Database

_LITERAL = str.maketrans({"!": "!!", "%": "!%", "_": "!_"})


@dataclass(frozen=True)
class Texts:
    db: Database

    def of_nodes(self, holding_any: Collection[str], or_ids: Collection[str]) -> dict[str, str]:
        """Each node's id, title and statement, oldest first. Terms and texts are case-folded."""
        holds = "search_text LIKE ? ESCAPE '!' OR " * len(holding_any)
        rows = self.db.rows(
            f"SELECT id, search_text FROM nodes WHERE {holds} id IN ? ORDER BY declared_seq",
            *(f"%{term.translate(_LITERAL)}%" for term in holding_any),
            list(or_ids),
        )
        return {row[0]: row[1] for row in rows}

    def results_with_remarks(self) -> list[Evidence]:
        """Newest first. SQL cannot match their words, which are JSON and not case-folded."""
        has_remark = " OR ".join("evidence.body LIKE ?" for _ in REMARK_FIELDS)
        bodies = self.db.column(
            "SELECT evidence.body FROM evidence JOIN nodes ON nodes.id = node_id "
            f"WHERE seq > declared_seq AND retraction IS NULL AND ({has_remark}) "
            "ORDER BY evidence.id DESC",
            *(f'%"{field}":%' for field in REMARK_FIELDS),
        )
        return [codec.decode(Evidence, body) for body in bodies]

"""Reads that range over the whole workspace, for the briefing and for text search."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from hypotree.model import codec
from hypotree.model.evidence import REMARK_FIELDS, Evidence
from hypotree.store.database import Database, like_literal


@dataclass(frozen=True)
class Overview:
    """`within` holds the nodes to consider, or is None for all."""

    db: Database

    def questions(self, within: Collection[str] | None) -> list[str]:
        """All questions. Unanswered ones come first, and among them those that have results."""
        return self._column(
            """SELECT question FROM beliefs AS b WHERE question IS NOT NULL {} GROUP BY question
            ORDER BY max(CASE status WHEN 'VERIFIED' THEN 2 WHEN 'PRUNED' THEN 1 ELSE 0 END),
                max(CASE WHEN readings > 0 THEN 1 ELSE 0 END) DESC, min(position)""",
            within,
        )

    def independent(self, within: Collection[str] | None) -> list[str]:
        """The hypotheses that answer no question and combine no answers."""
        return self._column(
            """SELECT node_id FROM beliefs AS b WHERE is_goal + is_check = 0 AND question IS NULL {}
            AND NOT node_id IN (SELECT node_id FROM changes UNION SELECT node_id FROM baselines)
            AND NOT EXISTS (
                SELECT 1 FROM findings AS f
                WHERE f.predicate IN ('combination', 'trial') AND f.node_id = b.node_id
            ) ORDER BY CASE status
                WHEN 'NEEDS_REVISION' THEN 0 WHEN 'BLOCKED' THEN 0
                WHEN 'UNTESTED' THEN 2 WHEN 'PRUNED' THEN 3 ELSE 1
            END, position""",
            within,
        )

    def tested(self, within: Collection[str] | None) -> list[str]:
        """The nodes whose record counts for something, the last tested first."""
        return self._column(
            """SELECT b.node_id FROM evidence AS e JOIN beliefs AS b ON b.node_id = e.node_id
            WHERE retraction IS NULL AND (readings > 0 OR errors_in_a_row > 0) {}
            GROUP BY b.node_id ORDER BY max(e.id) DESC""",
            within,
        )

    def _column(self, sql: str, within: Collection[str] | None) -> list[str]:
        if within is None:
            return self.db.column(sql.format(""))
        return self.db.column(sql.format("AND b.node_id IN ?"), list(within))


class Passage(NamedTuple):
    """A node's statement, or the notes of one of its results."""

    node_id: str
    text: str
    evidence_id: int | None = None


@dataclass(frozen=True)
class Texts:
    db: Database

    def of_nodes(self, holding_any: Collection[str], or_ids: Collection[str]) -> dict[str, str]:
        """Each node's id, title and statement, oldest first. Terms and texts are case-folded."""
        holds = "search_text LIKE ? ESCAPE '!' OR " * len(holding_any)
        rows = self.db.rows(
            f"SELECT id, search_text FROM nodes WHERE {holds} id IN ? ORDER BY declared_seq",
            *(f"%{like_literal(term)}%" for term in holding_any),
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

    def passages(self) -> list[Passage]:
        """What people wrote: statements and then notes, newest first. No generated statement."""
        rows = self.db.rows("SELECT body FROM nodes ORDER BY declared_seq DESC")
        # Decoding whole nodes would take most of a search's time.
        nodes = json.loads(f"[{','.join(row[0] for row in rows)}]")
        return [
            Passage(node["id"], node["statement"])
            for node in nodes
            if not (node.get("composed") or node.get("trial"))
        ] + [Passage(e.node_id, e.notes, e.id) for e in self.results_with_remarks() if e.notes]

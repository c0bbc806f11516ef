"""The read side of beliefs."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from hypotree.model.atoms import Atom
from hypotree.model.beliefs import Belief
from hypotree.model.nodes import Status
from hypotree.model.readings import Verdict
from hypotree.store.database import Database, Row, like_literal

Order: TypeAlias = Literal[
    "created_at",
    "updated_at",
    "verified_at",
    "pruned_at",
    "invalidated_at",
    "posterior_mean",
    "evidence_count",
    "staleness",
]

_BELIEFS = f"SELECT {', '.join(f'b.{name}' for name in Belief._fields)} FROM beliefs AS b"
_STATUSES = {status.value: status for status in Status}
_VERDICTS = {verdict.value: verdict for verdict in Verdict}
_LAST_ENTERED = (
    "(SELECT coalesce(max(from_seq), 0) FROM history AS h WHERE h.node_id = b.node_id {})"
)
_LAST_RESULT = "(SELECT coalesce(max(seq), 0) FROM evidence AS e WHERE e.node_id = b.node_id)"
_TO_GOALS = "goal_inputs AS g CROSS JOIN beliefs AS l WHERE l.node_id = goal_id AND l.is_goal = 1"
_ORDERS: dict[Order, str] = {
    "created_at": "position",
    "updated_at": _LAST_ENTERED.format(""),
    "verified_at": _LAST_ENTERED.format("AND h.status = 'VERIFIED'"),
    "pruned_at": _LAST_ENTERED.format("AND h.status = 'PRUNED'"),
    "invalidated_at": _LAST_ENTERED.format("AND h.status = 'INVALIDATED'"),
    "posterior_mean": "alpha / (alpha + beta)",
    "evidence_count": "readings",
    "staleness": f"-{_LAST_RESULT}",
}


@dataclass(frozen=True)
class Selection:
    """Which nodes to list. Nodes in `leased` count as IN_PROGRESS when they are UNTESTED."""

    statuses: Collection[Status] | None = None
    leased: Collection[str] = ()
    offered_only: bool = False
    stale_only: bool = False
    pattern: str | None = None
    order: Order = "created_at"
    ascending: bool = False
    checks: bool | None = False
    """Whether to list checks and clues in place of hypotheses and goals. None lists all."""


@dataclass(frozen=True)
class Beliefs:
    db: Database

    def get(self, node_id: str) -> Belief:
        return self._where("node_id = ?", node_id)[0]

    def of(self, ids: Collection[str]) -> dict[str, Belief]:
        found = self._where("node_id IN ? ORDER BY position", list(ids)) if ids else []
        return {belief.node_id: belief for belief in found}

    def goals(self) -> list[Belief]:
        return self._where("is_goal = 1 ORDER BY position")

    def answers(self, questions: Collection[str]) -> dict[str, list[Belief]]:
        found: dict[str, list[Belief]] = {question: [] for question in questions}
        for belief in self._where("question IN ? ORDER BY position", list(found)) if found else []:
            found[str(belief.question)].append(belief)
        return found

    def questions_of(self, ids: Collection[str]) -> dict[str, str]:
        sql = "SELECT node_id, question FROM beliefs WHERE node_id IN ? AND question IS NOT NULL"
        return {row[0]: row[1] for row in self.db.rows(sql, list(ids))} if ids else {}

    def rivals(self, ids: Collection[str]) -> list[str]:
        """Every answer to the questions that `ids` answer."""
        return self.db.column(
            "SELECT node_id FROM beliefs WHERE question IN "
            "(SELECT question FROM beliefs WHERE node_id IN ?)",
            list(ids),
        )

    def hypotheses_with(self, statuses: Collection[Status]) -> list[Belief]:
        return self._where(
            "is_goal + is_check = 0 AND status IN ? ORDER BY position", list(statuses)
        )

    def frontier(
        self,
        *,
        start: float,
        limit: int,
        within: Collection[str] | None,
        skip_nodes: Collection[str],
        skip_questions: Collection[str],
    ) -> list[Belief]:
        """The offered hypotheses, or a sample if there are more than `limit`.

        The sample is `limit` consecutive ones, beginning the fraction `start` of the way through
        the workspace, and then those with the most merit.
        """
        where = (
            "offered_depth IS NOT NULL AND is_check = 0 AND NOT node_id IN ? "
            "AND NOT coalesce(question, '') IN ?"
        )
        parameters = [list(skip_nodes), list(skip_questions)]
        if within is not None:
            where += " AND node_id IN ?"
            parameters.append(list(within))
        last = self.db.value("SELECT max(position) FROM beliefs WHERE offered_depth IS NOT NULL")
        first = int(start * (last or 0))
        run = f"{where} AND position {{}} ? ORDER BY position LIMIT ?"
        found = self._where(run.format(">="), *parameters, first, limit)
        if len(found) < limit:
            found += self._where(run.format("<"), *parameters, first, limit - len(found))
        if len(found) == limit:
            best = f"{where} ORDER BY preferred DESC, merit DESC LIMIT ?"
            found += self._where(best, *parameters, limit // 2)
        return list(dict.fromkeys(found))

    def findings(self, *predicates: str, about: Collection[str] | None = None) -> list[Atom]:
        """What the rules concluded beside statuses, about the oldest nodes first."""
        sql = (
            "SELECT predicate, args FROM findings AS f JOIN beliefs AS b ON b.node_id = f.node_id "
            "WHERE predicate IN ? {} ORDER BY position, predicate, args"
        )
        if about is None:
            rows = self.db.rows(sql.format(""), list(predicates))
        else:
            rows = self.db.rows(sql.format("AND f.node_id IN ?"), list(predicates), list(about))
        return [Atom(predicate, tuple(json.loads(args))) for predicate, args in rows]

    def marked(self, predicate: str, about: Collection[str] | None = None) -> list[str]:
        """The nodes that have this finding."""
        found = self.findings(predicate, about=about)
        return list(dict.fromkeys(str(atom.args[0]) for atom in found))

    def goal_inputs(self, goal_id: str) -> dict[str, list[str]]:
        """Each parent of a goal, with the marks that the rules gave it."""
        sql = "SELECT node_id, marks FROM goal_inputs WHERE goal_id = ? ORDER BY marks, node_id"
        rows = self.db.rows(sql, goal_id)
        return {node_id: marks.split() for node_id, marks in rows}

    def kinds_of_parent(self, goal_id: str) -> dict[str, int]:
        """How many of a goal's parents have each set of marks."""
        sql = "SELECT marks, count(*) FROM goal_inputs WHERE goal_id = ? GROUP BY marks"
        return {row[0]: row[1] for row in self.db.rows(sql, goal_id)}

    def parents_of_kind(self, goal_id: str, kinds: Collection[str], limit: int) -> list[str]:
        return self.db.column(
            "SELECT node_id FROM goal_inputs WHERE goal_id = ? AND marks IN ? "
            "ORDER BY marks, node_id LIMIT ?",
            *(goal_id, list(kinds), limit),
        )

    def feeding(self, ids: Collection[str]) -> list[str]:
        """Those of `ids` that feed a goal, by an edge or in a search."""
        return self.db.column(f"SELECT g.node_id FROM {_TO_GOALS} AND g.node_id IN ?", list(ids))

    def verified_without_a_goal(self) -> list[str]:
        """The VERIFIED hypotheses that feed no goal directly."""
        return self.db.column(
            "SELECT node_id FROM beliefs AS b WHERE status = 'VERIFIED' AND is_goal = 0 AND "
            f"NOT EXISTS (SELECT 1 FROM {_TO_GOALS} AND g.node_id = b.node_id) AND "
            "NOT EXISTS (SELECT 1 FROM weighed_goals AS w WHERE w.question = b.question) "
            "ORDER BY position"
        )

    def tally(self, within: Collection[str] | None = None) -> list[Row]:
        """For each status: how many nodes have it, and are offered, stale or at the ceiling."""
        sql = (
            "SELECT status, count(*), count(offered_depth), sum(stale), sum(at_ceiling) "
            "FROM beliefs WHERE is_check = 0 {} GROUP BY status ORDER BY status"
        )
        if within is None:
            return self.db.rows(sql.format(""))
        return self.db.rows(sql.format("AND node_id IN ?"), list(within))

    def select(self, selection: Selection, limit: int, offset: int) -> tuple[list[Belief], int]:
        """One page, and the size of the whole selection."""
        where, parameters = _conditions(selection)
        total = self.db.value(f"SELECT count(*) FROM beliefs AS b WHERE {where}", *parameters)
        direction = "ASC" if selection.ascending else "DESC"
        order = f"{_ORDERS[selection.order]} {direction}, position {direction}"
        page = self._where(f"{where} ORDER BY {order} LIMIT ? OFFSET ?", *parameters, limit, offset)
        return page, total

    def selected(self, selection: Selection, ids: Sequence[str]) -> list[str]:
        """Those of `ids` that the selection holds, in the order given."""
        where, parameters = _conditions(selection)
        sql = f"SELECT node_id FROM beliefs AS b WHERE {where} AND node_id IN ?"
        held = set(self.db.column(sql, *parameters, list(ids)))
        return [node_id for node_id in ids if node_id in held]

    def _where(self, condition: str, *parameters: object) -> list[Belief]:
        return [_belief(row) for row in self.db.rows(f"{_BELIEFS} WHERE {condition}", *parameters)]


def _conditions(selection: Selection) -> tuple[str, list[object]]:
    conditions = ["1 = 1" if selection.checks is None else f"is_check = {int(selection.checks)}"]
    parameters: list[object] = []
    if selection.statuses is not None:
        conditions.append(
            "CASE WHEN status = 'UNTESTED' AND node_id IN ? THEN 'IN_PROGRESS' ELSE status END IN ?"
        )
        parameters += [list(selection.leased), list(selection.statuses)]
    if selection.offered_only:
        conditions.append("offered_depth IS NOT NULL")
    if selection.stale_only:
        conditions.append("stale = 1")
    if selection.pattern:
        conditions.append("node_id IN (SELECT id FROM nodes WHERE search_text LIKE ? ESCAPE '!')")
        parameters.append(f"%{like_literal(selection.pattern.casefold()).replace('*', '%')}%")
    return " AND ".join(conditions), parameters


def _belief(row: Row) -> Belief:
    node_id, status, reason, is_goal, question, offered, preferred, prior, cost, verdict = row[:10]
    depth, alpha, beta, readings, errors, stale, at_ceiling, is_check = row[10:]
    # A node has no status between its declaration and the end of that batch.
    status = _STATUSES.get(status, Status.UNTESTED)
    return Belief(
        node_id, status, reason, bool(is_goal), question, offered, bool(preferred), prior, cost,
        _VERDICTS.get(verdict), depth, alpha, beta, readings, errors, bool(stale), bool(at_ceiling),
        bool(is_check),
    )  # fmt: skip

"""The work that is interrupted. Each of its writes must happen wholly or not at all."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any
from unittest.mock import patch

from eval.clients import Tools
from eval.speed import workloads
from eval.speed.workloads import Graph
from eval.stress.stores import Project
from hypotree.project.rule_files import RULES_FOLDER
from hypotree.store import schema

Write = Callable[[Project, Tools], object]

_NODES = 150
_TREE = workloads.tree(_NODES)
_QUESTIONS = workloads.questions(_NODES)
_TAGGED = [node | {"tags": ["odd" if i % 2 else "even"]} for i, node in enumerate(_QUESTIONS)]
# Stopped after any statement but the last, it would leave a table empty or a stray one behind.
_REWRITE_TABLES = tuple(
    statement
    for table in ("nodes", "edges", "beliefs", "history")
    for statement in (
        f"CREATE TABLE moved AS SELECT * FROM {table}",
        f"DELETE FROM {table}",
        f"INSERT INTO {table} SELECT * FROM moved",
        "DROP TABLE moved",
    )
)


def _nothing(_: Project, __: Tools) -> None:
    pass


@dataclass(frozen=True)
class Scenario:
    """The store holds `graph` beforehand. `warm_up` is over before any kill, and writes nothing."""

    name: str
    graph: Graph
    writes: Sequence[Write]
    warm_up: Write = _nothing
    release: Callable[[], AbstractContextManager[object]] = nullcontext


def _call(tool: str, /, **arguments: Any) -> Write:
    return lambda _, call: call(tool, **arguments)


def _record_all(graph: Graph, success: float) -> Write:
    results = [{"node_id": node["node_id"], "success": success} for node in graph]
    return _call("record_evidence", results=results)


def _adopt_rule(tag: str, project: Project, call: Tools) -> None:
    folder = project.folder / RULES_FOLDER
    folder.mkdir(exist_ok=True)
    (folder / "banned.lp").write_text(f'prune(Node, banned) :- tag(Node, "{tag}").\n')
    call("get_goal_status")


def _next_release() -> AbstractContextManager[object]:
    """One more format version than this release has, so that opening a store migrates it."""
    return patch.object(schema, "MIGRATIONS", (*schema.MIGRATIONS, _REWRITE_TABLES))


SCENARIOS = (
    Scenario(
        "cascades",
        _TREE,
        [
            _call("record_evidence", node_id="n0", success=0),
            _call("retract_evidence", evidence_ids=[1]),
            _call("record_evidence", node_id="n1", success=0),
        ],
    ),
    Scenario(
        "batches",
        _QUESTIONS[:50],
        [
            _call("create_hypotheses", hypotheses=_QUESTIONS[50:]),
            _record_all(_QUESTIONS[::5], 0),
            _call("add_edges", edges=[{"src": "n1", "dst": f"n{i}"} for i in range(5, 50)]),
            _record_all(_QUESTIONS[1::5], 1),
        ],
    ),
    Scenario(
        "rule adoption",
        _TAGGED,
        [partial(_adopt_rule, "odd"), partial(_adopt_rule, "even")],
        # Starts the rules' worker, or most kills would land while it imports.
        warm_up=_call("query_beliefs", query='tag("n0", Tag)'),
    ),
    Scenario("first creation", [], [_call("create_hypotheses", hypotheses=_TREE[:5])]),
    Scenario("migration", _TREE, [_record_all(_TREE[-1:], 1)], release=_next_release),
)

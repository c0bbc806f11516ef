"""Drives the tools with the labelled ideas, and counts what is found and what is warned of."""

import os
import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import islice, permutations
from time import perf_counter
from typing import Any
from unittest.mock import patch

from eval.meaning.ideas import Idea
from hypotree import HypoTreeToolset
from hypotree.project.embedding import MODEL_VARIABLE

TOP = 5


@contextmanager
def without_the_model() -> Iterator[None]:
    with patch.dict(os.environ, {MODEL_VARIABLE: "off"}):
        yield


@contextmanager
def holding(statements: Mapping[str, str], *, refuted: bool = False) -> Iterator[HypoTreeToolset]:
    with HypoTreeToolset(":memory:") as tools:
        nodes = [{"node_id": i, "statement": text} for i, text in statements.items()]
        _call(tools, "create_hypotheses", hypotheses=nodes)
        if refuted:
            _call(tools, "record_evidence", results=[{"node_id": i} for i in statements], success=0)
        yield tools


def with_near_misses(ideas: Sequence[Idea]) -> dict[str, str]:
    return {i.id: i.statement for i in ideas} | {f"{i.id}-other": i.near_miss for i in ideas}


def top_hits(tools: HypoTreeToolset, query: str) -> list[str]:
    reply = _call(tools, "list_nodes", search=query, limit=TOP, format="json")
    return [node["id"] for node in reply["result"]["nodes"]]


def top_hits_for_any_word(statements: Mapping[str, str], query: str) -> list[str]:
    """A fairer rival than our text search, which wants every word: BM25 over stemmed words."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE texts USING fts5(id UNINDEXED, text, tokenize = porter)")
        db.executemany("INSERT INTO texts VALUES (?, ?)", statements.items())
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        sql = "SELECT id FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT ?"
        return [row[0] for row in db.execute(sql, (words, TOP))]


def warnings_on_creating(tools: HypoTreeToolset, statement: str) -> str:
    reply = _call(tools, "create_hypotheses", hypotheses=[{"statement": statement}])
    return "\n".join(reply["warnings"])


def many_statements(ideas: Sequence[Idea], count: int) -> dict[str, str]:
    """Distinct statements, each of two ideas."""
    pairs = islice(permutations(with_near_misses(ideas).values(), 2), count)
    return {f"n{number}": f"{one}. {other}" for number, (one, other) in enumerate(pairs)}


def search_ms(tools: HypoTreeToolset, query: str) -> float:
    started = perf_counter()
    reply = _call(tools, "list_nodes", search=query)
    assert not reply["warnings"], reply["warnings"]
    return 1000 * (perf_counter() - started)


def _call(tools: HypoTreeToolset, tool: str, /, **arguments: object) -> dict[str, Any]:
    reply = tools.call_full(tool, arguments)
    assert "error" not in reply["result"], reply["result"]
    return reply

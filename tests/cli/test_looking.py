import json
import re
from pathlib import Path

import pytest

PLAN = """
goal: {statement: It works, parent_ids: [b]}
hypotheses:
  a: A holds
  b: {parent_ids: a}
  c: {parent_ids: [a, b]}
questions:
  size: {answers: [1, 2], parent_ids: b}
  mode: [on, off]
"""
READERS = [("status",), ("list",), ("log",), ("map",)]


def test_map_nests_questions_and_names_the_other_parents(cli):
    cli.load(PLAN)
    cli("record", "mode=on", "fail")
    assert cli("map").splitlines() == [
        "○ goal             UNTESTED     Goal: It works  ← b",
        "○ a                UNTESTED     A holds",
        "└─ ○ b             UNTESTED",
        "   └─ size?",
        "      ├─ ○ size=1  UNTESTED",
        "      └─ ○ size=2  UNTESTED",
        "mode?",
        "├─ ✗ mode=on       INVALIDATED",
        "└─ ✓ mode=off      VERIFIED",
        "○ c                UNTESTED     ← a, b",
    ]
    assert cli("map", "--mermaid").startswith("flowchart TD\n")
    assert "hidden" in cli.run("map", "--max-depth", "0").stderr


def test_why_goes_from_the_rules_down_to_the_result(cli):
    cli.load(PLAN)
    cli("record", "a", "fail", "-m", "it broke")
    proof = cli("why", "b")
    assert re.search(r"depends on a, which is dead  \[dead\.lp:\d+\]", proof)
    assert "result #1: success 0, it broke" in proof
    assert proof == cli.json("why", "b")["text"] + "\n"


def test_list_filters_and_reads_past_one_reply(cli):
    nodes = [{"node_id": f"n{i}", "statement": "x" * 200} for i in range(150)]
    cli("call", "create_hypotheses", json.dumps({"hypotheses": nodes}))
    cli("record", "n7", "pass")
    assert cli("list", "--status", "verified").split()[:3] == ["✓", "n7", "VERIFIED"]
    assert cli.json("list", "n14")["total"] == 11
    listed = cli.json("list", "--limit", "500")["nodes"]
    assert [node["id"] for node in listed] == [node["node_id"] for node in nodes]
    assert "145 more" in cli.run("list", "-n", "5").stderr


def test_log_has_one_line_an_event(cli):
    cli.load(PLAN)
    cli("record", "a", "0.5", "-m", "two\nlines")
    cli("undo", "-m", "typo")
    cli("call", "update_status", '{"node_ids": "a", "new_status": "blocked"}')
    revision = {"remove_edges": {"src": "a", "dst": "b"}, "archive": "c"}
    cli("call", "revise_graph", json.dumps(revision | {"amend": {"node_id": "a", "prior": 1}}))
    assert len(cli("log").splitlines()) == len(cli.json("log"))
    assert [line.split("  ada  ")[1] for line in cli("log", "-n", "6").splitlines()] == [
        "recorded #1: a 0.5  two\\nlines",
        "retracted #1  typo",
        "set a to BLOCKED",
        "unwired a → b",
        "amended a",
        "archived c",
    ]


@pytest.mark.parametrize("reader", READERS)
def test_reading_an_empty_workspace_creates_nothing(cli, tmp_path, reader):
    assert "hypotree load" in cli(*reader)
    cli.json(*reader)
    assert not (tmp_path / "data").exists()


def test_users_text_stays_text(cli):
    node_id, statement = "[red]x\x1b[2J", "[bold]:smile:[/] \x1b]0;title\x07 \x9b1m\nnext"
    outputs = [cli("add", node_id, statement), cli("next"), cli("record", node_id, "pass")]
    outputs += [cli(*reader) for reader in [*READERS, ("why", node_id)]]
    for output in outputs:
        assert "[red]x\\x1b[2J" in output
        assert output.replace("\n", "").isprintable()
    assert "$'[red]x\\033[2J'" in outputs[1]
    assert "[bold]:smile:[/]" in cli("list")
    assert cli("list", "--json").strip().isprintable()
    assert cli.json("list")["nodes"][0]["statement"] == statement


def test_a_terminal_gets_colour_and_wraps_under_the_column(cli, monkeypatch):
    cli("add", "a", "word " * 20)
    cli("record", "a", "pass")
    monkeypatch.delenv("NO_COLOR", raising=False)
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "60"}.items():
        monkeypatch.setenv(name, value)
    output = cli("list")
    assert "\x1b[32mVERIFIED" in output
    first, second, *_ = re.sub(r"\x1b\[[\d;]*m", "", output).splitlines()
    assert first.index("word") == second.index("word")
    assert len(first) <= 60


def test_a_cause_that_past_runs_only_hint_at_is_not_called_likely(cli):
    rows = ["a,b,c,success", "1,1,1,0", "1,1,2,0", "1,1,3,0", "2,2,1,1"]
    Path("runs.csv").write_text("\n".join(rows))
    cli("import", "runs.csv")
    status = cli("status")
    assert "only a lead; explains 3 failures" in status
    assert "likely" not in status

import os
import time
from datetime import datetime
from pathlib import Path

import pytest


@pytest.fixture
def planned(cli):
    cli.load("hypotheses: {a: a, b: {statement: b, parent_ids: [a]}, 1: one, '[red]c': c}")
    return cli


def last_time(cli):
    return cli.json("log")[-1]["recorded_at"]


def moves(reply):
    return {change["node_id"]: change["to"] for change in reply["changes"]}


def test_why_not_starts_from_the_real_status(planned):
    output = planned("why-not", "b", "Offered")
    assert output.startswith("○ b is UNTESTED.\n")
    assert "waits for a" in output
    assert planned.json("why-not", "b", "needs-revision")["status"] == "UNTESTED"
    assert "'verified'?" in planned.error("why-not", "b", "verifed", exits=2)


def test_what_if_takes_several_results_and_writes_nothing(planned):
    before = planned.json("log")
    supposed = planned.json("what-if", "a", "fail", "1", "1")
    assert moves(supposed) == {"a": "INVALIDATED", "b": "PRUNED", "1": "VERIFIED"}
    assert moves(planned.json("what-if", "1", "a", "0.5")) == {"1+a": "EXHAUSTED"}
    assert "no status" in planned("what-if", "a", "infra")
    assert planned.json("log") == before


def test_what_if_retracts(planned):
    planned("record", "a", "fail")
    assert moves(planned.json("what-if", "--retract", "1")) == {"a": "UNTESTED", "b": "UNTESTED"}
    assert planned.statuses()["a"] == "INVALIDATED"


def test_what_if_refuses_what_it_cannot_suppose(cli):
    assert "There is no node 'a'" in cli.error("what-if", "a", "fail")
    assert "must end in pass" in cli.error("what-if", "a", "fail", "b", exits=2)
    assert "give a result" in cli.error("what-if", exits=2)


def test_a_query_is_a_table_or_an_answer(planned):
    assert planned("query", "depends(Child, Parent)") == "Child  Parent\nb      a\n"
    assert (planned("query", 'node("a")'), planned("query", 'dead("a")')) == ("yes\n", "no\n")
    page = planned.run("query", "node(N)", "-n", "1", "--offset", "1")
    assert page.stdout == "N\n[red]c\n"
    assert "2 more" in page.stderr
    assert planned.json("query", "dead(N)") == {"columns": ["N"], "rows": [], "total": 0}
    assert "Did you mean dead(Node)?" in planned.error("query", "daed(N)")


@pytest.mark.slow
def test_every_reader_can_look_back_with_the_rules_of_the_time(planned):
    rules = Path(".hypotree/rules/old.lp")
    rules.parent.mkdir(parents=True)
    rules.write_text("retire(N, leaf) :- depends(N, _).")
    readers = [("status",), ("list",), ("map",), ("why", "b"), ("query", "status(N, S)")]
    planned("status")
    then, seen = last_time(planned), [planned(*reader) for reader in readers]
    rules.unlink()
    planned("record", "a", "fail")
    assert [planned(*reader, "--as-of", then) for reader in readers] == seen
    assert "Nothing had been recorded" in planned.error("list", "--as-of", "2020-01-01")
    assert "not an unambiguous" in planned.error("list", "--as-of", "1/2/2026", exits=2)


def test_diff_compares_two_moments(planned):
    start = last_time(planned)
    planned("record", "a", "fail")
    middle = last_time(planned)
    planned("undo")
    planned("add", "d")
    assert moves(planned.json("diff", "--since", start, "--until", middle))["b"] == "PRUNED"
    assert "No status changed.\nAdded 1 node: 'd'" in planned("diff", "--since", start)
    assert "PRUNED → UNTESTED" in planned("diff", "--since", middle)
    assert "earlier" in planned.error("diff", "--since", middle, "--until", start, exits=2)


@pytest.mark.skipif(os.name == "nt", reason="cannot set the time zone")
def test_a_time_without_an_offset_is_local_as_in_the_log(cli):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        since = cli.json("diff", "--since", "2026-03-01 14:30")["since"]
    time.tzset()
    assert datetime.fromisoformat(since) == datetime.fromisoformat("2026-03-01T05:30Z")

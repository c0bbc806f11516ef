"""Inputs that break comparable tools, and limits, where no test of one part covers them."""

import json
import os
import shutil
import subprocess
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from itertools import count
from pathlib import Path

import pytest
from lab import Lab, goal, on
from project.git_repos import make_repo

from hypotree.project.identity import identify

COMMAND = shutil.which("hypotree", path=sysconfig.get_path("scripts"))
MOST_READ_BYTES = 40_000
PATIENCE_S = 60
unix_only = pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks, or runs a shell script")


def nested(levels):
    return reduce(lambda inner, _: {"k": inner}, range(levels), 1)


def save_rule(project, content):
    folder = project / ".hypotree" / "rules"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "local.lp").write_bytes(content)


class Wire:
    """A server spoken to line by line, since a client library would not send these."""

    def __init__(self, process, reader):
        self.process, self.reader, self.ids = process, reader, count(1)
        client = {"name": "test", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, method, **params):
        """The very next line must be the reply."""
        self.send(id=(request_id := next(self.ids)), method=method, params=params)
        reply = json.loads(self.reader.submit(self.process.stdout.readline).result(PATIENCE_S))
        assert reply["id"] == request_id
        return reply

    def call(self, tool, **arguments):
        result = self.ask("tools/call", name=tool, arguments=arguments)["result"]
        return result.get("isError", False), result["content"][0]["text"]


@pytest.fixture(scope="module")
def wire(tmp_path_factory):
    """On its first run, in a folder that it warns about, with a rule that clingo warns about."""
    project = tmp_path_factory.mktemp("my lab")
    save_rule(project, b"warn(N, odd) :- tag(N, T), T + 1 > 0.\n")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        ThreadPoolExecutor(1) as reader,
        subprocess.Popen([COMMAND], cwd=project, **pipes) as server,
    ):
        try:
            yield Wire(server, reader)
        finally:
            server.kill()


@pytest.mark.slow
def test_warnings_stay_off_stdout(wire):
    refused, text = wire.call("create_hypotheses", hypotheses={"statement": "s", "tags": ["text"]})
    assert (refused, "not in force" in text) == (False, False)
    assert wire.ask("ping")["result"] == {}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"prior": float("nan")}, "prior"),
        ({"estimated_cost": float("inf")}, "estimated_cost"),
        ({"statement": "\0"}, "NUL"),
        ({"param_config": nested(21)}, "20 levels"),
        ({"statement": "x" * 2**24}, "16 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_limit_is_refused_by_name_over_the_wire(wire, fields, cause):
    refused, text = wire.call("create_hypotheses", hypotheses=[{"statement": "s", **fields}])
    assert (refused, cause in text) == (True, True)


@pytest.mark.parametrize("value", ["\ud83e", nested(300)], ids=["lone surrogate", "very deep"])
def test_a_request_that_cannot_be_parsed_is_answered_and_the_server_goes_on(wire, value):
    arguments = {"node_id": "a", "success": 1, "metrics": {"k": value}}
    assert "error" in wire.ask("tools/call", name="record_evidence", arguments=arguments)
    assert wire.ask("ping")["result"] == {}


def test_starting_in_the_root_folder_says_how_to_pin_the_workspace(data_home):
    identity = identify(Path(Path.cwd().anchor))
    assert identity.database.is_relative_to(data_home)
    assert f"HYPOTREE_WORKSPACE_ID={identity.workspace_id}" in " ".join(identity.warnings)


@unix_only
@pytest.mark.parametrize("script", ["cat", "exec sleep 600"])
def test_a_git_that_reads_or_hangs_does_not_stop_a_result(open_lab, tmp_path, monkeypatch, script):
    lab = open_lab(project=make_repo(tmp_path / "repo"))
    (tmp_path / "git").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr("hypotree.project.git.TIMEOUT_S", 0.1)
    lab.create("a")
    lab.record(a=1)
    lab.expect(a="VERIFIED")


@unix_only
@pytest.mark.slow
def test_eight_processes_record_fifty_samples_each(store_file, open_lab):
    from eval.stress.processes import all_at_once

    def sample():
        with Lab(store_file, project=store_file.parent.parent) as lab:
            lab.create(a={"evidence_regime": "stochastic", "if_exists": "skip"})
            return [lab.record(a=0.5) for _ in range(50)]

    assert sorted(i for some in all_at_once([sample] * 8) for i in some) == list(range(1, 401))
    assert open_lab().nodes()["a"]["evidence_count"] == 400


@pytest.mark.slow
def test_the_end_of_a_chain_of_five_thousand_is_explained_and_cannot_be_wired_back(lab):
    lab.create("n0", **{f"n{i}": on(f"n{i - 1}") for i in range(1, 5000)})
    assert "Cycle" in lab.refusal("add_edges", edges={"src": "n4999", "dst": "n0"})
    lab.record(n0=0)
    for asked in ({}, {"why_not": "offered"}):
        reply = lab.toolset.call("explain", {"node_id": "n4999", "max_depth": 10**6, **asked})
        assert json.loads(reply)["status"] == "PRUNED"
        assert len(reply.encode()) <= MOST_READ_BYTES


def test_thirty_diamonds_are_wired_without_walking_every_path(lab):
    lab.create(*(f"{kind}{i}" for kind in "nlr" for i in range(31)))
    pairs = [(f"n{i}", f"{side}{i}") for i in range(30) for side in "lr"]
    pairs += [(f"{side}{i}", f"n{i + 1}") for i in range(30) for side in "lr"]
    lab.call("add_edges", edges=[{"src": src, "dst": dst} for src, dst in pairs])
    assert "Cycle" in lab.refusal("add_edges", edges={"src": "n30", "dst": "n0"})
    assert lab.call("explain", node_id="n30", why_not="offered", max_depth=1000)["text"]


def test_a_cycle_of_new_nodes_is_named(lab):
    lab.create("bystander")
    ring = [{"node_id": i, "statement": "s", "parent_ids": (i - 1) % 150} for i in range(150)]
    message = lab.refusal("create_hypotheses", hypotheses=ring)
    assert ("Cycle" in message, " -> " in message, len(message) < 400) == (True, True, True)


def test_a_label_cannot_pass_for_a_mermaid_direction(lab):
    lab.create(a={"statement": "The direction TB is best", "exclusion_group": "direction  LR"})
    assert "direction " not in lab.call("render_dag_map")["mermaid"]


@pytest.mark.parametrize(
    "since", ["2020-03-01", "2020-03-01T00:00Z", "2020-03-01T02:00+02:00", "2d"]
)
def test_since_is_understood_in_every_spelling(lab, since):
    lab.create("a")
    lab.record(a=1)
    assert len(lab.call("generate_learning_path", since=since)["steps"]) == 1


@pytest.mark.parametrize(("size", "status"), [(2**20, "PRUNED"), (2**20 + 1, "UNTESTED")])
def test_a_rule_file_may_have_a_bom_and_one_megabyte(open_lab, tmp_path, size, status):
    rule = b'\xef\xbb\xbfprune(N, banned) :- tag(N, "banned").\r\n%'
    save_rule(tmp_path, rule.ljust(size, b"x"))
    lab = open_lab()
    lab.create(a={"tags": ["banned"]})
    lab.expect(a=status)
    warnings = " ".join(lab.full("list_nodes")["warnings"])
    assert ("local.lp is larger than" in warnings) == (size > 2**20)


@pytest.mark.parametrize(
    ("tool", "field", "item", "others"),
    [
        ("create_hypotheses", "hypotheses", {"statement": "s"}, {}),
        ("add_edges", "edges", {"src": "a", "dst": "b"}, {}),
        ("update_status", "node_ids", "a", {"new_status": "BLOCKED"}),
        ("retract_evidence", "evidence_ids", 1, {}),
        ("release_claims", "claim_ids", "c", {}),
        ("revise_graph", "amend", {"node_id": "a"}, {}),
        ("revise_graph", "remove_edges", {"src": "a", "dst": "b"}, {}),
        ("revise_graph", "archive", "a", {}),
        ("what_if", "results", {"node_id": "a", "success": 1}, {}),
        ("record_evidence", "samples", 1, {"node_id": "a"}),
    ],
)
def test_every_batch_stops_at_ten_thousand_items(lab, tool, field, item, others):
    message = lab.refusal(tool, **{field: [item] * 10_001}, **others)
    assert (message.startswith(field), "10000 items" in message) == (True, True)


def test_a_full_batch_and_a_hundred_targets_are_served(lab):
    lab.create("a", b=on("a"), **{f"n{i}": {} for i in range(100)})
    assert len(lab.call("add_edges", edges=[{"src": "a", "dst": "b"}] * 10_000)) == 10_000
    assert len(lab.call("get_next_targets", count=100)) == 100


@pytest.mark.parametrize(
    ("field", "too_much", "limit"),
    [
        ("metrics", {"k": "x" * 2**16}, "64 KB"),
        ("metrics", nested(21), "20 levels"),
        ("parent_ids", ["x" * 257], "256"),
    ],
    ids=["large", "deep", "long"],
)
def test_the_limits_hold_inside_a_batch_of_results(lab, field, too_much, limit):
    lab.create("a")
    result = {"node_id": "a", "success": 1, field: too_much}
    [failure] = lab.call("record_evidence", results=[result])["failed"]
    assert (failure["error"].startswith(field), limit in failure["error"]) == (True, True)


@pytest.mark.parametrize(
    ("field", "too_much"),
    [("title", "x" * 129), ("statement", "x" * 10_001), ("tags", ["x" * 257]), ("min_depth", 1001)],
    ids=lambda value: ascii(value)[:16],
)
def test_amending_is_no_way_around_a_limit(lab, field, too_much):
    lab.create("a")
    message = lab.refusal("revise_graph", amend=[{"node_id": "a", field: too_much}])
    assert message.startswith(f"amend[0].{field}")


@pytest.fixture(scope="module")
def brimful():
    """Every field at its limit, in characters of three bytes."""
    text, name, config = "触" * 10_000, "触" * 255, {"k": "x" * 65_000}
    full = {"statement": text, "title": name[:128], "param_config": config}
    full |= {"tags": [f"{i}{name[9:]}" for i in range(100)]}
    result = {"notes": text * 10, "message": text, "source_ref": text, "metrics": config}
    result |= {"artifacts": [text] * 5, "error_type": name, "success": 1}
    a, b, blocked = (f"{letter}{name}" for letter in "abc")
    with Lab() as lab:
        lab.create(**dict.fromkeys([a, b, blocked], full), G=goal(a, b, blocked, **full))
        lab.record(**dict.fromkeys([a, b], result))
        lab.combine(a, b, **result | {"success": 0})
        lab.override(blocked, "BLOCKED", reason=text)
        lab.next()
        yield lab, [a, blocked, "G"]


def test_every_read_is_bounded_when_every_field_is_full(brimful):
    lab, node_ids = brimful
    calls = [("list_nodes", {"format": "json"}), ("query_beliefs", {"query": "tag(Node, Tag)"})]
    for tool in (entry["function"] for entry in lab.toolset.tools()):
        if tool["name"] not in lab.toolset.mutating_tool_names:
            calls.append((tool["name"], {}))
            if "node_id" in tool["parameters"]["properties"]:
                calls += [(tool["name"], {"node_id": node_id}) for node_id in node_ids]
    sizes = [(tool, len(lab.toolset.call(tool, arguments).encode())) for tool, arguments in calls]
    assert [(tool, size) for tool, size in sizes if size > MOST_READ_BYTES] == []

import hashlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from lab import Lab
from properties import invariants

from hypotree.asp.ruleset import builtin_folder

EXAMPLE = Path(__file__).parents[2] / "examples" / "preregistered"
PROTOCOL = "{node_id: a, data: some, baseline: none, metric: ms, passes_at: 10, fails_at: 20}"

needs_bubblewrap = pytest.mark.skipif(
    not shutil.which("bwrap"), reason="--isolate needs bubblewrap, which is not installed"
)


@pytest.fixture(autouse=True)
def two_claims(cli):
    cli.load("hypotheses: [{node_id: a, statement: A}, {node_id: b, statement: B}]")
    Path("protocol.yaml").write_text(PROTOCOL)


def call(cli, tool, **arguments):
    return json.loads(cli("call", tool, json.dumps(arguments)))


def newest(cli, node_id="a"):
    return call(cli, "get_evidence_history", node_id=node_id)[0]


def attested(cli, program, exits=0):
    reply = cli("run", "--node", "a", "--json", "--", program, exits=exits)
    return json.loads(reply)["attestation_id"]


def switch_on(packs):
    Path("hypotree.yaml").write_text(f"workspace_id: lab\npacks: [{packs}]\n")


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@pytest.mark.slow
def test_the_packs_are_clean_and_every_rule_has_a_case(cli):
    for pack in (builtin_folder() / "packs").glob("*.lp"):
        check = cli.json("rules", "check", str(pack))
        assert (check["notes"], check["reach"]) == ([], "component")
        coverage = cli.json("rules", "test", str(pack))["coverage"]
        assert all(rule["cases"] for rule in coverage)


def test_packs_are_switched_on_and_off_by_name(cli):
    cli("record", "a", "pass")
    switch_on("sourced")
    assert cli.statuses()["a"] == "NEEDS_REVISION"
    switch_on("sauced")
    assert "no pack 'sauced'" in cli.run("list").stderr
    switch_on("")
    assert cli.statuses()["a"] == "VERIFIED"


def test_all_packs_together_follow_each_step_and_replay(cli, monkeypatch):
    switch_on("sourced, independent-review, preregistered")
    cli("register", "protocol.yaml")
    cli("run", "--node", "a", "--", "echo", "ms: 3")
    assert "--sha256" in cli.error("source", "1", "https://example.org/a")
    cli("source", "1", "protocol.yaml")
    assert cli.statuses()["a"] == "NEEDS_REVISION"
    assert "cannot review" in cli.error("review", "1", "approved")
    monkeypatch.setenv("HYPOTREE_AGENT", "second")
    assert "VERIFIED" in cli("review", "1", "approved")
    assert sha256(PROTOCOL.encode())[:12] in cli("why", "a")
    Path("protocol.yaml").write_text(PROTOCOL.replace("10", "15"))
    assert "NEEDS_REVISION" in cli("register", "protocol.yaml")
    assert all(verb in cli("log") for verb in ("registered", "attested", "sourced", "approved"))
    with Lab(call(cli, "get_workspace_info")["database"]) as lab, lab.store() as store:
        invariants.check_against_whole_solve(store)
        invariants.check_against_replay(store)
        invariants.check_names_do_not_matter(store)


def test_a_run_is_attested(cli):
    cli("run", "--node", "a", "--attest", "out", "--", "sh", "-c", "echo hi | tee out")
    result = newest(cli)
    run, digest = result["attestation"], sha256(b"hi\n")
    assert (result["verified_by"], run["files"]) == ("attested", {"out": digest})
    assert run["executions"][0]["stdout_sha256"] == digest


def test_a_search_attests_every_repeat(cli):
    Path("search.yaml").write_text("questions: {x: [1, 2], y: [1, 2]}")
    cli("run", "search.yaml", "--repeat", "2", "--", "echo", "{x}", "{y}")
    (node_id,) = (node_id for node_id in cli.statuses() if "+" in node_id)
    result = newest(cli, node_id)
    assert (result["verified_by"], len(result["attestation"]["executions"])) == ("attested", 2)


def test_a_crash_under_a_protocol_refutes_nothing(cli):
    cli("register", "protocol.yaml")
    cli("run", "--node", "a", "--", "false", exits=4)
    assert cli.statuses()["a"] == "UNTESTED"


@pytest.mark.parametrize(
    ("result", "matches"),
    [
        ({"node_id": "a", "success": 0}, True),
        ({"node_id": "a", "success": 1}, False),
        ({"node_id": "a", "success": 0, "metrics": {"ms": 1}}, False),
        ({"node_id": "a", "success": 0, "depth": 9}, False),
        ({"node_id": "b", "success": 0}, False),
    ],
)
def test_a_citation_must_match_its_run(cli, result, matches):
    run = attested(cli, "false", exits=3)
    cli("undo")
    call(cli, "record_evidence", **result, attestation_id=run)
    cited = newest(cli, result["node_id"])
    assert (cited["verified_by"] == "attested") is matches
    assert cited["attestation_context_mismatch"] is not matches


def test_a_run_counts_once_and_only_at_its_commit(cli):
    run = attested(cli, "true")
    again = json.dumps({"node_id": "a", "success": 1, "attestation_id": run})
    assert "counts once" in cli.run("call", "record_evidence", again, exits=1).output
    cli("undo")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["commit", "--allow-empty", "-m", "first"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    assert "another commit" in cli.run("call", "record_evidence", again).output


def test_a_protocol_that_was_not_in_force_for_the_run_is_late(cli):
    switch_on("preregistered")
    Path("strict.yaml").write_text(PROTOCOL.replace("10", "1").replace("20", "2"))
    loose = cli.json("register", "protocol.yaml")["protocol_id"]
    cli("register", "strict.yaml")
    cli("run", "--node", "a", "--", "echo", "ms: 3", exits=3)
    cited = {"attestation_id": newest(cli)["attestation_id"], "protocol_id": loose}
    cli("register", "protocol.yaml")
    call(cli, "retract_evidence", evidence_ids=[1])
    call(cli, "record_evidence", node_id="a", value=3, **cited)
    assert newest(cli)["protocol_late"]
    assert cli.statuses()["a"] == "NEEDS_REVISION"


def test_a_reported_pass_is_told_how_to_be_preregistered(cli):
    switch_on("preregistered")
    assert "--node" in cli.run("record", "a", "pass").output
    cli("register", "protocol.yaml")
    cli("run", "--node", "a", "--", "echo", "ms: 3")
    assert cli.statuses()["a"] == "VERIFIED"


@pytest.mark.parametrize("pack", ["sourced", "independent-review", "preregistered"])
def test_a_search_stops_at_a_pass_that_a_pack_holds_back(cli, pack):
    switch_on(pack)
    cli.load("questions: {x: [1, 2], y: [1, 2]}")
    search = {"node_id": "G", "statement": "G", "is_goal": True, "questions": ["x", "y"]}
    call(cli, "create_hypotheses", hypotheses=[search])
    call(cli, "record_evidence", parent_ids=["x=1", "y=1"], success=1)
    (done,) = call(cli, "get_next_targets", goal_id="G")
    assert done["reason"] == "blocked_frontier"
    assert "'x=1+y=1' passed" in done["rationale"]


def test_a_rejected_failure_prunes_nothing_until_it_is_approved(cli, monkeypatch):
    switch_on("independent-review")
    cli.load("hypotheses: {b: {statement: B, parent_ids: [a]}}")
    cli("record", "a", "fail")
    monkeypatch.setenv("HYPOTREE_AGENT", "second")
    cli("review", "1", "rejected")
    assert (cli.statuses()["a"], cli.statuses()["b"]) == ("UNTESTED", "UNTESTED")
    cli("review", "1", "approved")
    assert (cli.statuses()["a"], cli.statuses()["b"]) == ("INVALIDATED", "PRUNED")


def test_a_search_hands_out_a_disputed_pass_again(cli, monkeypatch):
    switch_on("independent-review")
    cli.load("questions: {x: [1, 2]}")
    search = {"node_id": "G", "statement": "G", "is_goal": True, "questions": ["x"]}
    call(cli, "create_hypotheses", hypotheses=[search])
    cli("record", "x=1", "pass")
    monkeypatch.setenv("HYPOTREE_AGENT", "second")
    cli("review", "1", "rejected")
    monkeypatch.setenv("HYPOTREE_AGENT", "third")
    cli("review", "1", "approved")
    assert call(cli, "get_next_targets", goal_id="G")[0]["node_id"] == "x=1"


@pytest.mark.parametrize(
    ("kind", "pattern", "altered", "problem"),
    [
        ("protocol_registered", '"some"', '"other"', "not the hash"),
        ("run_attested", '"echo"', '"other"', "not the hash"),
        ("evidence_recorded", r'"protocol_id": ?"', r"\g<0>0", "has no protocol"),
        ("evidence_reviewed", "second", "first", "cannot review"),
        ("evidence_reviewed", '"a"', '"b"', "not on 'b'"),
        ("source_attached", r'"evidence_id": ?', r"\g<0>7", "no result 71"),
        ("node_declared", r'"statement": ?"A"', r'\g<0>,"patience":0', "patience: Input should"),
    ],
)
def test_an_import_checks_lab_work(cli, monkeypatch, kind, pattern, altered, problem):
    monkeypatch.setenv("HYPOTREE_AGENT", "first")
    cli("register", "protocol.yaml")
    cli("run", "--node", "a", "--", "echo", "ms: 3")
    cli("source", "1", "protocol.yaml")
    monkeypatch.setenv("HYPOTREE_AGENT", "second")
    cli("review", "1", "approved")
    lines = cli("export").splitlines()
    changed = [re.sub(pattern, altered, line) if kind in line else line for line in lines]
    Path("sound.jsonl").write_text("\n".join(lines))
    Path("altered.jsonl").write_text("\n".join(changed))
    Path("hypotree.yaml").write_text("workspace_id: copy\n")
    assert problem in cli.error("import", "altered.jsonl")
    cli("import", "sound.jsonl")
    assert newest(cli)["verified_by"] == "attested"


def test_isolation_is_refused_rather_than_skipped(cli, monkeypatch):
    command = [sys.executable, "-c", "open('ran', 'w')"]
    monkeypatch.setenv("PATH", str(Path.cwd()))
    assert "Nothing was run" in cli.error("run", "--node", "a", "--isolate", "--", *command)
    assert not Path("ran").exists()


@needs_bubblewrap
@pytest.mark.needs("bash")
def test_an_isolated_run_has_no_network(cli):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"exec 3<>/dev/tcp/127.0.0.1/{listener.getsockname()[1]}"
        cli("run", "--node", "a", "--", "bash", "-c", connect)
        cli("run", "--node", "b", "--isolate", "--", "bash", "-c", connect, exits=3)
    assert "refused" in newest(cli, "b")["notes"]


@needs_bubblewrap
def test_an_isolated_run_has_a_clean_environment_and_limits(cli):
    script = 'echo "${HYPOTREE_AGENT-unset}" "$(ulimit -d)"'
    cli("run", "--node", "a", "--isolate", "--memory", "64", "--", "sh", "-c", script)
    assert newest(cli)["notes"] == "unset 65536"


@needs_bubblewrap
@pytest.mark.slow
def test_the_example_ends_verified_and_says_why():
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script, environment = ["sh", EXAMPLE / "run.sh"], os.environ | {"PATH": path}
    output = subprocess.run(script, env=environment, capture_output=True, text=True, check=True)
    steps, _, why = output.stdout.partition("sorting-helps is VERIFIED")
    assert "NEEDS_REVISION → VERIFIED" in steps
    assert all(word in why for word in ("#1: protocol", "isolated", "approved by reviewer"))


def test_steering_changes_what_is_next_and_no_belief(cli):
    before = cli.statuses()
    assert "a is paused" in cli("steer", "a", "paused")
    assert "Test b" in cli("next", "--dry-run")
    assert "a is pinned" in cli("steer", "a", "pinned")
    assert "Test a" in cli("next", "--dry-run")
    assert "a is back to normal" in cli("steer", "a", "normal")
    assert cli.statuses() == before

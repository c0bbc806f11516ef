import json
from pathlib import Path

import pytest

from hypotree.asp.ruleset import RuleSet, builtin_rules
from hypotree.engine import conclusions

NEW = ("--db-path", "new.db")
TIME = "2026-03-01T14:30:00.000000Z"
NO_KILNS = '%! no_kilns: {N} needs a kiln\nprune(N, no_kilns) :- node(N), N = "kiln".\n'


def node(node_id, **fields):
    return "node_declared", {"node": {"id": node_id, "statement": "a claim", **fields}}


def edge(src, dst):
    return "edge_added", {"edge": {"src": src, "dst": dst}}


def result(node_id, **fields):
    evidence = {"id": 1, "node_id": node_id, "observed_at": TIME, "success": 1, **fields}
    return "evidence_recorded", {"evidence": evidence}


def rules(*, builtin=None, project=None, **fields):
    chosen = RuleSet({**builtin_rules().builtin, **(builtin or {})}, project or {})
    texts = {
        "builtin": chosen.builtin,
        "project": chosen.project,
        "thresholds": vars(chosen.thresholds),
    }
    return "rules_adopted", {"digest": chosen.digest, "release": "0.0.1", **texts, **fields}


def export_of(*events):
    """Format 1, spelt out. It must be read for ever."""
    lines = [{"format": "hypotree-log", "version": 1, "events": len(events)}]
    signature = {"recorded_at": TIME, "author": "ada", "version": 1}
    for seq, (kind, payload) in enumerate(events, 1):
        lines.append({"seq": seq, "batch": seq, **signature, "type": kind, "payload": payload})
    return "".join(json.dumps(line) + "\n" for line in lines)


def refusal(cli, content):
    message = cli.run("import", "-", *NEW, stdin=content, exits=1).stderr
    assert not Path("new.db").exists()
    return message


def test_an_export_gives_an_identical_workspace(cli, used):
    export = cli("export")
    assert export.isascii()
    assert cli.json("import", "-", *NEW, stdin=export)["events"] == len(export.splitlines()) - 1
    copy = type(used)(Path("new.db"))
    for table in ("events", "nodes", "evidence", "beliefs", "history"):
        assert set(copy.rows(f"SELECT * FROM {table}")) == set(used.rows(f"SELECT * FROM {table}"))
    cli("status", *NEW)
    assert cli("export", *NEW) == export


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_file_from_any_shell_is_read(cli, encoding):
    export = export_of(node("a"), result("a")).replace('"a"', '"触媒"').replace("\n", "\r\n")
    Path("log").write_bytes(f"{export}\r\n".encode(encoding))
    assert "2 events and 1 node" in cli("import", "log")
    assert cli.statuses() == {"触媒": "VERIFIED"}


def test_a_log_may_hold_text_that_is_too_long_for_a_request(cli):
    long = node("a", statement="", title="t" * 200, param_config={"k": "v" * 70_000})
    export = export_of(long, result("a", git_branch="b" * 300, notes="n" * 100_001))
    cli("import", "-", stdin=export)
    assert cli.statuses() == {"a": "VERIFIED"}


def test_only_an_empty_workspace_is_filled(cli):
    export = export_of(node("a"))
    cli.error("record", "unknown", "pass")
    assert "read-only" in cli.run("import", "-", "--read-only", stdin=export, exits=1).stderr
    cli("import", "-", stdin=export)
    assert "not empty" in cli.run("import", "-", stdin=export, exits=1).stderr


def test_a_workspace_that_has_only_logged_the_date_is_empty(cli):
    file = Path(".hypotree/rules/ageing.lp")
    file.parent.mkdir(parents=True)
    file.write_text("%! old: {Id} is old\ndiscount(Id, old) :- age_days(Id, Days), Days > 30.\n")
    cli.error("record", "unknown", "pass")
    assert "date_moved" in cli("export")
    cli("import", "-", stdin=export_of(node("a")))
    assert cli.statuses() == {"a": "UNTESTED"}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: "", "is empty"),
        (lambda text: text[:-9], "line 3: This is not a whole line"),
        (lambda text: text.rsplit("\n", 2)[0], "line 2: The export ends here, after 1 of 2"),
        (lambda text: text + text, "line 4: The header promises only 2"),
        (lambda text: text.split("\n", 1)[1], "line 1: This is not the header"),
        (lambda text: text.replace('1, "events', '2, "events'), "line 1: This export has format"),
        (lambda text: text.replace('"seq": 2, ', ""), "line 3: seq is wrong"),
        (lambda text: text.replace('"seq": 2', '"seq": 3'), "line 3: seq should be 2"),
        (lambda text: text.replace('"batch": 2', '"batch": 7'), "line 3: batch is neither"),
        (lambda text: text.replace("2026", "2027", 1), "line 3: recorded_at is earlier"),
        (lambda text: text.encode().replace(b'"b"', b'"\xff"'), "line 3: This is not utf-8"),
        (lambda text: text.replace('"b"', "[" * 100_000), "line 3"),
    ],
)
def test_a_spoilt_file_is_refused_by_line(cli, spoil, message):
    assert message in refusal(cli, spoil(export_of(node("a"), node("b"))))


@pytest.mark.parametrize(
    ("event", "message"),
    [
        (edge("a", "x"), "no node 'x'"),
        (edge("b", "a"), "closes a cycle"),
        (edge("a", "a"), "closes a cycle"),
        (edge("a", "b"), "there already"),
        (edge("g", "a"), "cannot depend on the goal"),
        (node("a", is_goal=True), "cannot depend on the goal"),
        (node("x\0"), "NUL"),
        (node(" "), "blank"),
        (node("x", param_config={"k": ["\0"]}), "NUL"),
        (node("x", param_config={"k": float("inf")}), "infinity"),
        (node("x", colour="red"), "no field 'colour'"),
        (node("x", questions=["q"]), "Only a goal has questions"),
        (result("x"), "no node 'x'"),
        (result("g"), "takes no evidence"),
        (result("a", id=5), "should be 1"),
        (result("a", success=2), "success: Input should be less than or equal to 1"),
        (result("a", success=None), "no success"),
        (result("a", observed_at="2d"), "not a time"),
        (result("a", samples=[1e101]), "samples[0]: it is beyond"),
        (node("x", prior=0), "prior: Input should be greater than 0"),
        (node("x", tags=["t" * 257]), "tags[0]: String should have at most 256"),
        (("evidence_retracted", {"evidence_id": 0, "reason": ""}), "evidence_id: Input should"),
        (("node_archived", {"node_id": "a", "reason": "\0"}), "reason: it holds a NUL"),
        (rules(megabytes=2**31), "megabytes: Input should"),
        (("evidence_retracted", {"evidence_id": 1, "reason": ""}), "no result 1"),
        (("node_archived", {"node_id": "x", "reason": ""}), "no node 'x'"),
        (("node_split", {}), "newer hypotree"),
        (rules(digest="0" * 16), "match their digest"),
        (rules(builtin={"x.lp": "#script (python)\n#end."}), "`#script` is not allowed"),
        (rules(builtin={"x.lp": "{ a }."}), "is a choice"),
        (rules(project={"x.lp": '#include "other.lp".'}), "`#include` is not allowed"),
        (rules(project={"x.lp": NO_KILNS}, seconds=3000), "rule_seconds: 3000"),
    ],
)
def test_an_event_that_no_command_could_log_is_refused_by_line(cli, event, message):
    export = export_of(node("a"), node("b"), node("g", is_goal=True), edge("a", "b"), event)
    refused = refusal(cli, export)
    assert "standard input, line 6: " in refused
    assert message in refused


def test_rules_of_an_earlier_release_are_replayed_in_the_worker_and_upgraded(cli, monkeypatch):
    export = export_of(rules(builtin={"old.lp": NO_KILNS}), node("kiln"))
    with monkeypatch.context() as patch:
        patch.delattr(conclusions, "solve_with_warnings")
        cli("import", "-", stdin=export)
        assert cli.json("doctor", "--full")["ok"]
    assert cli.json("list", "--read-only")["nodes"][0]["status"] == "PRUNED"
    assert cli.statuses() == {"kiln": "UNTESTED"}


def test_rules_of_a_later_release_do_not_stay_in_force(cli):
    export = export_of(rules(builtin={"new.lp": NO_KILNS}, release="999"))
    assert "Upgrade" in refusal(cli, export)


@pytest.mark.slow
def test_endless_rules_are_stopped_though_they_claim_to_be_built_in(cli):
    Path("hypotree.yaml").write_text("workspace_id: lab\nrule_seconds: 1\n")
    export = export_of(rules(builtin={"x.lp": "n(0). n(N + 1) :- n(N)."}), node("a"))
    assert "line 3: The rules were stopped" in refusal(cli, export)


def test_imported_rules_outlast_an_empty_or_absent_folder(cli):
    file = Path(".hypotree/rules/kilns.lp")
    file.parent.mkdir(parents=True)
    file.write_text(NO_KILNS)
    cli("add", "kiln")
    export = cli("export")

    def status_after_import(db_path):
        warnings = cli.json("import", "-", "--db-path", db_path, stdin=export).get("warnings")
        return cli.json("list", "--db-path", db_path)["nodes"][0]["status"], bool(warnings)

    file.write_text("% none\n")
    assert status_after_import("other.db") == ("UNTESTED", True)
    file.unlink()
    assert status_after_import("empty.db") == ("PRUNED", False)
    assert cli.json("doctor", "--full", "--db-path", "empty.db")["ok"]
    file.parent.rmdir()
    assert status_after_import("absent.db") == ("PRUNED", False)

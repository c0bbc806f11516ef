import json
import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from lab import answers, goal, on
from properties import invariants
from typer.testing import CliRunner

from hypotree import Refusal, requests
from hypotree.cli.app import app
from hypotree.commands.handover import tell_of_ended_leases
from hypotree.model import times
from hypotree.model.callers import Caller, TokenScope
from hypotree.server.dashboard.report import report
from hypotree.tools import dispatch
from hypotree.tools.context import RequestContext
from hypotree.tools.dispatch import choose_tools

pytestmark = pytest.mark.on_both_databases

SECRET = "zanzibar"


@pytest.fixture
def ada(open_lab):
    lab = open_lab("ada", preset="team")
    yield lab
    with lab.store() as store:
        invariants.check_against_replay(store)


@pytest.fixture
def bob(open_lab):
    return open_lab("bob", preset="team")


@pytest.fixture
def cli(shared_store, tmp_path, monkeypatch):
    def run(*args, db=shared_store, exits=0):
        result = CliRunner().invoke(app, ["--db-path", str(db), *args], catch_exceptions=False)
        assert result.exit_code == exits, result.output
        return result.stderr if exits else result.stdout

    monkeypatch.chdir(tmp_path)
    return run


def save(lab, notes, *parent_ids, **fields):
    return lab.call("checkpoint", notes=notes, parent_ids=parent_ids, **fields)["checkpoint_id"]


def heads(lab, **arguments):
    return [each["checkpoint_id"] for each in lab.call("get_checkpoints", **arguments)]


def send(lab, recipient, text, **fields):
    return lab.call("send_message", recipient=recipient, text=text, **fields)["message_id"]


def inbox(lab, **arguments):
    return [message["text"] for message in lab.call("read_inbox", **arguments)]


def hold(lab, node_id):
    with lab.store(write=True) as store:
        return store.leases.grant(node_id, lab.toolset._caller, 900).claim_id


def remotely(lab, name, request, scope=TokenScope.WRITE):
    return dispatch.run(lab.toolset._workspace, Caller(name, name, scope=scope), request).result


def test_the_team_preset_adds_six_tools_of_which_two_only_read():
    def added(read_only):
        team, full = (choose_tools(name, read_only=read_only) for name in ("team", "full"))
        return team.keys() - full.keys()

    assert added(True) == {"get_checkpoints", "read_inbox"}
    writing = {"delegate", "checkpoint", "send_message", "acknowledge_messages"}
    assert added(False) - added(True) == writing


def test_a_checkpoint_supersedes_its_parent_which_stays_readable(ada, bob):
    first = save(ada, "began", open_loops=["rerun a"])
    reply = bob.full("checkpoint", notes="went on", parent_ids=[first])
    assert (reply["result"]["head_ids"], reply["warnings"]) == (heads(ada), [])
    [head] = ada.call("get_checkpoints")
    assert (head["author"], head["notes"], head["parent_ids"]) == ("bob", "went on", [first])
    [old] = bob.call("get_checkpoints", checkpoint_ids=[first])
    assert (old["is_head"], old["open_loops"]) == (False, ["rerun a"])


def test_concurrent_writers_branch_until_one_names_every_head(ada, open_lab):
    start, together = save(ada, "began"), Barrier(6, timeout=30)

    def write(lab):
        together.wait()
        return lab.full("checkpoint", notes="went on", parent_ids=[start])

    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(write, [open_lab(f"w{n}", preset="team") for n in range(6)]))
    branches = [reply["result"]["checkpoint_id"] for reply in replies]
    assert sorted(len(reply["result"]["head_ids"]) for reply in replies) == [1, 2, 3, 4, 5, 6]
    assert sum("parent_ids" in "".join(reply["warnings"]) for reply in replies) == 5
    page = ada.call("resume")["markdown"]
    assert all(branch in page for branch in branches)
    assert "one of 6 heads" in page
    partial = save(ada, "most", *branches[1:])
    assert heads(ada) == [partial, branches[0]]
    assert [save(ada, "all", partial, branches[0])] == heads(ada)


def test_a_checkpoint_that_is_sent_again_counts_once(ada, bob):
    one, other = save(ada, "same"), save(bob, "same")
    merged = save(ada, "merged", one, other)
    last, logged = save(bob, "later", merged), ada.log_length()
    assert save(ada, "merged", other, one, one) == merged
    assert (heads(ada), ada.log_length()) == ([last], logged)


def test_scopes_are_apart(ada):
    main, kiln = save(ada, "n"), save(ada, "n", scope="kiln")
    assert (heads(ada), heads(ada, scope="main")) == ([kiln, main], [main])
    assert "scope 'kiln', not 'main'" in ada.refusal("checkpoint", notes="n", parent_ids=[kiln])


@pytest.mark.parametrize(
    ("tool", "arguments", "problem"),
    [
        ("checkpoint", {"notes": "n", "parent_ids": ["nope"]}, "no checkpoint 'nope'"),
        ("checkpoint", {"notes": " "}, "notes: it must not be blank"),
        ("checkpoint", {"notes": "🔥" * 10_000}, "at most 30,000 bytes"),
        ("checkpoint", {"notes": "n", "open_loops": ["x"] * 51}, "at most 50"),
        ("get_checkpoints", {"checkpoint_ids": ["nope"]}, "no checkpoint 'nope'"),
        ("send_message", {"recipient": "bob", "text": "x" * 2001}, "at most 2000"),
        ("send_message", {"recipient": "bob", "text": "x", "node_id": "z"}, "no node 'z'"),
        ("acknowledge_messages", {"message_ids": [7]}, "no message 7"),
    ],
)
def test_bad_input_is_refused(ada, tool, arguments, problem):
    ada.create("a")
    assert problem in ada.refusal(tool, **arguments)


def test_many_large_heads_are_paged_and_counted(ada):
    saved = [save(ada, "x" * 10_000, scope=f"s{n}") for n in range(5)]
    assert "offset=3" in ada.full("get_checkpoints")["more"]
    assert heads(ada) + heads(ada, offset=3) == saved[::-1]
    page = ada.toolset.call("resume", {"max_bytes": 1000})
    assert len(page.encode()) <= 1000
    assert "Left out: 4 checkpoints" in page


def test_notes_stay_text_in_the_briefing_and_the_log(ada, cli):
    ada.create("a")
    assert "Checkpoints" not in ada.call("resume")["markdown"]
    text = "\n# [a](b) <i>\x1b[2J"
    save(ada, text, scope=text, open_loops=[text] * 5)
    page, log = ada.call("resume")["markdown"], cli("log")
    assert not re.search(r"\n# |(?<!\\)[\[<]|\x1b", page)
    assert "And 2 more open loops" in page
    assert "saved checkpoint" in log
    assert "\x1b" not in log


def test_the_past_has_the_heads_of_its_time(ada):
    first = save(ada, "began")
    then = times.now()
    save(ada, "went on", first)
    assert ada.toolset._workspace.as_of(then)._opened().checkpoints.heads() == {first: "main"}


@pytest.mark.parametrize(
    ("pattern", "altered", "problem"),
    [
        ("went on", "gave up", "not the hash"),
        ('"bob"', '"eve"', "not the hash"),
        ("went on", " ", "may be blank"),
        ('"main"', '" "', "scope: it must not be blank"),
        ('"main"', '"kiln"', "has the scope 'main'"),
        (r'"parent_ids": ?\["', r"\g<0>0", "no checkpoint '0"),
    ],
)
def test_an_import_carries_checkpoints_and_checks_them(
    ada, bob, cli, tmp_path, pattern, altered, problem
):
    save(bob, "went on", save(ada, "began"))
    *earlier, last = cli("export").splitlines()
    (tmp_path / "sound.jsonl").write_text("\n".join([*earlier, last]))
    (tmp_path / "altered.jsonl").write_text("\n".join([*earlier, re.sub(pattern, altered, last)]))
    assert problem in cli("import", "altered.jsonl", db="copy.db", exits=1)
    cli("import", "sound.jsonl", db="copy.db")
    copied = cli("--tools", "team", "call", "get_checkpoints", db="copy.db")
    assert json.loads(copied) == ada.call("get_checkpoints")


def test_a_message_waits_until_it_is_acknowledged(ada, bob):
    ada.create("a")
    first = send(ada, "bob", "flaky", node_id="a")
    assert send(ada, "bob", "flaky", node_id="a") == first
    send(ada, "bob", "lunch")
    assert (inbox(bob), inbox(ada)) == (["lunch", "flaky"], [])
    for _ in range(2):
        assert bob.call("acknowledge_messages", message_ids=[first]) == {"unread": 1}
    assert inbox(bob) == ["lunch"]
    read = bob.call("read_inbox", include_acknowledged=True)[1]
    assert (read["sender"], read["node_id"]) == ("ada", "a")
    assert read["acknowledged_at"] >= read["sent_at"]
    assert send(ada, "bob", "flaky", node_id="a") != first


def test_an_inbox_is_paged(ada, bob):
    texts = [f"{n} {'x' * 1900}" for n in range(20)]
    for text in texts:
        send(ada, "bob", text)
    page = inbox(bob)
    assert f"offset={len(page)}" in bob.full("read_inbox")["more"]
    assert page + inbox(bob, offset=len(page)) == texts[::-1]


def test_resume_and_renewal_warn_only_while_something_is_unread(ada, bob):
    def warnings():
        return bob.full("resume")["warnings"] + bob.full("renew_claim", claim_id=claim)["warnings"]

    ada.create("a")
    claim = hold(bob, "a")
    sent = send(ada, "bob", "hello")
    assert ["1 unread message" in warning for warning in warnings()] == [True, True]
    assert ada.full("resume")["warnings"] == []
    bob.call("acknowledge_messages", message_ids=[sent])
    assert warnings() == []


def test_no_one_else_reads_a_message_by_any_route(ada, bob, open_lab, cli, tmp_path):
    (tmp_path / "hypotree.yaml").write_text("briefing: BRIEFING.md\n")
    ada.create(**answers("q", "a"), G=goal("a"))
    sent = send(ada, "bob", SECRET, node_id="a")
    ada.record(a=1)
    eve = open_lab("eve", preset="team,lab")
    arguments = {"node_id": "a", "query": "status(X, S)", "include_acknowledged": True}
    arguments["results"] = [{"node_id": "a", "success": 0}]
    seen = [
        eve.call(name, **{k: v for k, v in arguments.items() if k in tool.model_fields})
        for name, tool in choose_tools("team,lab", read_only=True).items()
    ]
    seen += [cli("export"), cli("log"), cli("log", "--json"), cli("brief")]
    seen.append((tmp_path / "BRIEFING.md").read_text())
    seen.append(remotely(eve, "root", requests.ReadInbox(), TokenScope.ADMIN))
    with eve.store() as store:
        seen.append(report(eve.toolset._workspace, store))
    assert "evidence_recorded" in cli("export")
    assert SECRET not in str(seen)
    assert eve.nodes(search=SECRET) == {}
    for other in eve, ada:
        assert "no message 1" in other.refusal("acknowledge_messages", message_ids=[sent])
    assert inbox(bob) == [SECRET]


def test_a_remote_caller_writes_only_to_active_tokens(ada):
    with ada.store(write=True) as store:
        for name in "ada", "bob", "gone":
            store.tokens.issue(name, TokenScope.WRITE)
        store.tokens.revoke("gone")
    for name in "gone", "bbo":
        with pytest.raises(Refusal, match=r"The agents are 'ada', 'bob'\."):
            remotely(ada, "ada", requests.SendMessage(recipient=name, text="hello"))
    remotely(ada, "ada", requests.SendMessage(recipient="bob", text="hello"))
    assert remotely(ada, "bob", requests.ReadInbox(), TokenScope.READ)[0]["text"] == "hello"


@pytest.mark.parametrize(
    ("result", "status"),
    [({"base": 0}, "PRUNED"), ({"rival": 1}, "EXHAUSTED"), ({"held": 0}, "INVALIDATED")],
)
def test_the_holder_hears_once_that_an_experiment_is_moot(ada, bob, result, status):
    ada.create("base", "other", **answers("q", "rival"), held=on("base", exclusion_group="q"))
    claim = hold(bob, "held")
    ada.call("what_if", results=[{"node_id": i, "success": s} for i, s in result.items()])
    assert inbox(bob) == []
    ada.record(**result, other=0)
    [notice] = bob.call("read_inbox")
    assert (notice["sender"], notice["is_notice"], notice["node_id"]) == ("hypotree", True, "held")
    assert status in notice["text"]
    assert claim in notice["text"]
    assert inbox(ada) == []


def test_no_notice_is_sent_for_ones_own_lease_an_ended_one_or_a_pass(ada, bob):
    ada.create("base", "passes", own=on("base"), released=on("base"))
    hold(ada, "own")
    hold(bob, "passes")
    bob.call("release_claims", claim_ids=[hold(bob, "released")])
    ada.record(base=0, passes=1)
    ada.expect(own="PRUNED", released="PRUNED")
    assert inbox(ada) == inbox(bob) == []


def test_of_nameless_agents_with_one_author_only_the_holder_is_told(ada):
    def unread(caller):
        return len(dispatch.run(ada.toolset._workspace, caller, requests.ReadInbox()).result)

    holder, sibling = Caller("editor", "editor:1"), Caller("editor", "editor:2")
    ada.create("base", held=on("base"))
    with ada.store(write=True) as store:
        store.leases.grant("held", holder, 900)
    ada.record(base=0)
    send(ada, "editor", "to you both")
    assert (unread(holder), unread(sibling)) == (2, 1)


def test_an_agent_named_hypotree_cannot_send_a_notice(open_lab, bob):
    send(open_lab("hypotree", preset="team"), "bob", "stop")
    assert "is_notice" not in bob.call("read_inbox")[0]


def test_others_are_told_of_the_leases_that_a_caller_ended(ada, bob):
    ada.create("a", "b")
    hold(ada, "a")
    claim = hold(bob, "b")
    with RequestContext(ada.toolset._workspace, ada.toolset._caller).write() as command:
        tell_of_ended_leases(command, command.store.leases.active(), "the rig is down")
    assert inbox(ada) == []
    assert f"ada ended your claim {claim} on 'b': the rig is down." in inbox(bob)[0]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("revise_graph", {"archive": ["a"]}),
        ("update_status", {"node_ids": ["a"], "new_status": "PRUNED"}),
        ("release_claims", {"all": True}),
    ],
)
def test_the_holder_hears_when_another_ends_the_lease(ada, bob, tool, arguments):
    ada.create("a")
    claim = hold(bob, "a")
    ada.call(tool, **arguments)
    [text] = inbox(bob)
    assert f"ada ended your claim {claim}" in text

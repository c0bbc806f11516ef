"""The page's commands, and the example team against a scripted endpoint and local pages."""

import hashlib
import json
import os
import re
import subprocess
import sys
import sysconfig
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from lab import Lab
from scripted_endpoint import ScriptedEndpoint, calling

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
PAGES = {f"/{claim}": f"<script>hidden</script><p>{claim} is true".encode() for claim in "abcd"}
PAGES["/large"] = b"x" * 2000
STOP = {"content": "I stop."}


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        self.send_response(200 if self.path in PAGES else 302)
        self.send_header("Location", "/a")
        self.end_headers()
        self.wfile.write(PAGES.get(self.path, b""))

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with HTTPServer(("127.0.0.1", 0), Pages) as server:
        server.requests, server.host = [], f"127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def endpoint():
    with ScriptedEndpoint() as server:
        yield server


@pytest.fixture
def start(tmp_path, endpoint, site):
    def start(*options, question="Are they true?"):
        command = [sys.executable, ROOT / "examples/team/team.py", question, *options]
        command += ["--base-url", endpoint.url, "--model", "scripted", "--allow", site.host]
        return subprocess.Popen(
            [*command, "--db", "team.db", "--budget", "6"],
            cwd=tmp_path,
            env=os.environ | {"OPENAI_API_KEY": "made-up", "no_proxy": "127.0.0.1"},
            stdout=subprocess.PIPE,
            text=True,
        )

    return start


def finish(process):
    printed = process.communicate(timeout=120)[0]
    return process.returncode, printed


def name_in(request):
    return re.match(r"You are (\w+)", request["messages"][0]["content"])[1]


def handing(goal_id, parent, agent, budget, claims):
    terms = {"goal_id": goal_id, "parent_goal_id": parent, "agent": agent, "budget": budget}
    return "delegate", terms | {"statement": f"Check {claims}", "parent_ids": list(claims)}


OPENINGS = {
    "lead": [
        ("create_hypotheses", {"hypotheses": [{"node_id": c, "statement": c} for c in "abcd"]}),
        ("add_edges", {"edges": [{"src": claim, "dst": "answer"} for claim in "abcd"]}),
        handing("middle", "answer", "second", 4, "bcd"),
    ],
    "second": [handing("bottom", "middle", "third", 2, "cd")],
}


def next_move(request, site):
    """It goes by the conversation alone, as a model would."""
    briefing, last = request["messages"][1]["content"], request["messages"][-1]
    opening = OPENINGS.get(name_in(request))
    if opening and last["role"] == "user" and f"→ {opening[-1][1]['goal_id']}" not in briefing:
        return calling(*opening)
    if '"status":"DONE"' in last["content"]:
        return STOP
    if '"status":"SELECTED"' not in last["content"]:
        return calling(("get_next_targets", {}))
    claim = json.loads(last["content"])[0]["node_id"]
    page = {"url": f"http://{site.host}/{claim}"}
    return calling(
        ("read_page", page), ("record_finding", page | {"node_id": claim, "holds": True})
    )


def test_three_levels_of_agents_go_on_after_a_kill(start, endpoint, site, tmp_path):
    def until_killed(request):
        if site.requests and '"status":"SELECTED"' in request["messages"][-1]["content"]:
            first.kill()  # The third agent has recorded one result, and has leased its next.
            first.wait()
        return next_move(request, site)

    endpoint.script, endpoint.handle_error = until_killed, lambda *_: None
    first = start()
    assert finish(first)[0] != 0
    with Lab(tmp_path / "team.db") as lab:
        assert [lease["owner"] for lease in lab.call("get_active_claims")] == ["third"]

    endpoint.script = lambda request: next_move(request, site)
    code, printed = finish(start())
    assert code == 0
    assert "- → → bottom: third (met; 2 spent of 2)" in printed
    assert "- → middle: second (met; 3 spent of 4)" in printed
    with Lab(tmp_path / "team.db") as lab:
        for claim, author in zip("abcd", ["lead", "second", "third", "third"], strict=True):
            [result] = lab.call("get_evidence_history", node_id=claim)
            sha256 = hashlib.sha256(PAGES[f"/{claim}"]).hexdigest()
            assert result["author"] == author
            assert result["sources"] == [
                {"location": f"http://{site.host}/{claim}", "sha256": sha256}
            ]
    assert sorted(site.requests) == [(f"/{claim}", None) for claim in "abcd"]
    assert {request["authorization"] for request in endpoint.requests} == {"Bearer made-up"}
    may_delegate = {name_in(r) for r in endpoint.requests if '"delegate"' in json.dumps(r["tools"])}
    assert may_delegate == {"lead", "second"}
    assert all(path.name.startswith("team.db") for path in tmp_path.iterdir())


def test_a_result_that_a_kill_left_without_its_source_gets_it(start, tmp_path):
    with Lab(tmp_path / "team.db") as lab:
        lab.create("a")
        lab.record(a={"success": 1, "source_ref": f"{'0' * 64} page"})
        assert finish(start("--turns", "0"))[0] == 3
        [result] = lab.call("get_evidence_history", node_id="a")
    assert result["sources"] == [{"location": "page", "sha256": "0" * 64}]
    assert finish(start(question="Another question"))[0] == 1


def test_the_example_keeps_to_its_bounds(start, endpoint, site):
    page = {"url": f"http://{site.host}/a"}
    finding = "record_finding", page | {"node_id": "a", "holds": True}
    replies = [
        (("read_page", {"url": endpoint.url}), "Pages may come only from"),
        (("read_page", {"url": f"http://{site.host}/large"}), "over 1000 bytes"),
        (("read_page", {"url": f"http://{site.host}/moved"}), "302"),
        (finding, "Read that page first"),
        (("read_page", page), '"text": " a is true"'),
        (finding, "get_next_targets first"),
        (handing("part", "answer", "second", 1, ""), "no tool 'delegate'"),
    ]
    endpoint.script = lambda _: calling(*(call for call, _ in replies))
    assert finish(start("--turns", "2", "--levels", "1", "--page-bytes", "1000"))[0] == 3
    _, second = endpoint.requests
    for message, (_, expected) in zip(second["messages"][3:], replies, strict=True):
        assert expected in message["content"]


@pytest.mark.needs("sh")
def test_the_page_shows_what_its_commands_print(tmp_path):
    page = (ROOT / "docs/guide/agents.md").read_text("utf-8").partition("## Split the work")[2]
    script, shown = re.findall(r"^```\w+\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)[:2]
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    printed = subprocess.check_output(
        ["sh", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, encoding="utf-8"
    )
    assert shown in printed

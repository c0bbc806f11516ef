"""The real Codex CLI as a host, with a script on loopback where its model would be."""

import json
import os
import subprocess
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from scripted_endpoint import ScriptedEndpoint

from hypotree.tools.dispatch import choose_tools

pytestmark = [pytest.mark.slow, pytest.mark.needs("codex")]

# The user's own settings: the model, trust in the project, and nothing that calls home.
SETTINGS = """
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
projects.{project}.trust_level = "trusted"

[features]
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}"
wire_api = "responses"
"""


@pytest.fixture
def home(cli, monkeypatch):
    """Not under /tmp, where Codex will not keep its helpers, and where its sandbox may write."""
    with TemporaryDirectory(dir="/var/tmp") as folder:
        monkeypatch.setenv("HOME", folder)
        monkeypatch.setenv("CODEX_HOME", f"{folder}/.codex")
        monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
        monkeypatch.delenv("XDG_DATA_HOME")
        Path(folder, ".codex").mkdir()
        yield Path(folder)


@pytest.fixture
def codex(cli, home):
    """Runs one turn, and returns the first request. `model` yields calls, and is sent replies."""
    subprocess.run(["git", "init", "--quiet"], check=True)
    cli("init", "codex", "--write")

    def run(model, *options):
        replies = []

        def script(request):
            if outputs := [i for i in request["input"] if i["type"] == "function_call_output"]:
                replies.append(outputs[-1]["output"])
            try:
                call = model.send(replies[-1] if replies else None)
                item = {"type": "function_call", "call_id": f"call{len(replies)}", **call}
            except StopIteration:
                item = {"type": "message", "role": "assistant", "content": []}
            events = [
                {"type": "response.output_item.done", "item": item},
                {"type": "response.completed", "response": {"id": "scripted"}},
            ]
            return 200, "".join(f"data: {json.dumps(event)}\n\n" for event in events)

        with ScriptedEndpoint() as endpoint:
            endpoint.script = script
            settings = SETTINGS.format(project=json.dumps(str(Path.cwd())), url=endpoint.url)
            (home / ".codex/config.toml").write_text(settings)
            ended = subprocess.run(
                ["codex", "exec", *options, "Investigate."],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=60,
                check=False,
            )
        assert ended.returncode == 0, ended.stderr
        return endpoint.requests[0]

    return run


def tool(name, **arguments):
    return {"namespace": "mcp__hypotree", "name": name, "arguments": json.dumps(arguments)}


def shell(command):
    arguments = {"cmd": command, "login": False, "yield_time_ms": 30_000}
    return {"name": "exec_command", "arguments": json.dumps(arguments)}


def test_codex_creates_leases_and_records(cli, codex):
    def model():
        yield tool("create_hypotheses", hypotheses=[{"node_id": "dns", "statement": "DNS is down"}])
        [target] = json.loads((yield tool("get_next_targets"))[-1]["text"])
        yield tool("record_evidence", node_id="dns", claim_id=target["claim_id"], success=1)

    first_request = codex(model())
    [ours] = [each for each in first_request["tools"] if each.get("name") == "mcp__hypotree"]
    assert {each["name"] for each in ours["tools"]} == set(choose_tools("small", read_only=False))
    assert cli.statuses() == {"dns": "VERIFIED"}
    assert cli.json("log")[-1]["author"] == "ada"


def test_the_command_line_writes_in_the_usual_sandbox(cli, codex):
    def model():
        yield shell("hypotree add dns")

    codex(model(), "--sandbox", "workspace-write")
    assert cli.statuses() == {"dns": "UNTESTED"}


def test_the_command_line_reads_in_the_read_only_sandbox(cli, codex):
    cli("add", "dns", "DNS is down")
    printed = []

    def model():
        for command in ("--read-only brief", "brief", "add cache"):
            printed.append((yield shell(f"hypotree {command}")))  # noqa: PERF401

    codex(model(), "--sandbox", "read-only")
    assert ["exited with code 0" in each for each in printed] == [True, True, False], printed
    assert "dns" in printed[0]
    assert "it is read-only" in printed[2]

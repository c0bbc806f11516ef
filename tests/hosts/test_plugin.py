"""The plugin, its skill and the bundle, checked and run by the hosts' own programs."""

import hashlib
import json
import os
import shutil
import subprocess
import sysconfig
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
import yaml

from dev.bundle import ROOT, registry_entry, write_bundle
from eval.stdio import stdio_server
from hypotree import __version__

PLUGIN = ROOT / "plugin"
MANIFESTS = ["plugin/.claude-plugin/plugin.json", "dev/bundle/manifest.json", "server.json"]


class ScriptedModel(BaseHTTPRequestHandler):
    """Speaks Anthropic's Messages API. It says "Done." to everything, and keeps the requests."""

    def do_POST(self):
        self.server.requests.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": []}
        events = {
            "message_start": {"message": message | {"usage": usage}},
            "content_block_start": {"index": 0, "content_block": {"type": "text", "text": ""}},
            "content_block_delta": {"index": 0, "delta": {"type": "text_delta", "text": "Done."}},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": {"stop_reason": "end_turn"}, "usage": usage},
            "message_stop": {},
        }
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for kind, data in events.items():
            self.wfile.write(
                f"event: {kind}\ndata: {json.dumps(data | {'type': kind})}\n\n".encode()
            )

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    with ThreadingHTTPServer(("127.0.0.1", 0), ScriptedModel) as server:
        server.requests = []
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def claude(cli, model, tmp_path):
    """Claude Code, with no account, and no host to talk to but the scripted model."""
    (home := tmp_path / "home").mkdir()
    trusted = {"projects": {str(Path.cwd()): {"hasTrustDialogAccepted": True}}}
    (home / ".claude.json").write_text(json.dumps(trusted))
    environment = {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
        "HOME": str(home),
        "XDG_DATA_HOME": os.environ["XDG_DATA_HOME"],
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{model.server_port}",
        "ANTHROPIC_API_KEY": "none",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }

    def run(*arguments):
        done = subprocess.run(
            ["claude", *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_manifests_are_of_this_release():
    versions = {json.loads((ROOT / name).read_bytes())["version"] for name in MANIFESTS}
    assert versions == {__version__.partition(".dev")[0]}


def test_the_skill_is_named_for_its_folder_and_says_when_to_use_it():
    heading = yaml.safe_load((PLUGIN / "skills/hypotree/SKILL.md").read_text().split("---")[1])
    assert heading["name"] == "hypotree"
    assert 0 < len(heading["description"]) <= 1024


@pytest.mark.slow
@pytest.mark.needs("claude")
@pytest.mark.parametrize("folder", [".", "plugin", "plugin/skills", "plugin/agents"])
def test_claude_code_finds_the_plugin_valid(claude, folder):
    assert "passed" in claude("plugin", "validate", "--strict", str(ROOT / folder))


@pytest.mark.slow
@pytest.mark.needs("claude")
def test_claude_code_gets_the_tools_and_the_briefing_comes_back_after_compaction(
    cli, claude, model
):
    claude("plugin", "marketplace", "add", str(ROOT))
    claude("plugin", "install", "hypotree@hypotree")
    assert "Connected" in claude("mcp", "list")
    claude("--print", "Hello")
    for name in ("hypotree:hypotree", "hypotree:investigator", "hypotree:reviewer"):
        assert name in model.requests[-1]

    cli("add", "moon", "The moon sways the timer")
    claude("--print", "--continue", "/compact")
    cli("add", "later", "Added after the compaction")
    claude("--print", "--continue", "Go on")
    briefings = model.requests[-1].split("# Briefing")[1:]
    assert any("The moon sways" in each and "Added after" not in each for each in briefings)


@pytest.mark.slow
@pytest.mark.needs("mcpb", "uv")
def test_the_bundle_is_valid_and_starts_as_its_manifest_says(tmp_path):
    bundle, folder = tmp_path / "hypotree.mcpb", tmp_path / "unpacked"
    write_bundle(bundle)
    subprocess.run(["mcpb", "unpack", bundle, folder], check=True)
    subprocess.run(["mcpb", "validate", folder / "manifest.json"], check=True)
    subprocess.run(["uv", "sync", "--quiet", "--directory", folder], check=True)
    config = json.loads((folder / "manifest.json").read_bytes())["server"]["mcp_config"]
    places = {"${__dirname}": str(folder), "${user_config.project}": str(tmp_path)}
    arguments = [places.get(each, each) for each in config["args"]]
    with stdio_server(Path(shutil.which(config["command"])), *arguments) as call:
        assert call("create_hypotheses", hypotheses=[{"statement": "A"}])["new_ids"] == ["h1"]


def test_the_registry_entry_names_the_bundle_by_its_hash(tmp_path):
    (bundle := tmp_path / "hypotree.mcpb").write_bytes(b"bundle")
    entry = registry_entry(bundle, "org.example/ours", "https://example.org/hypotree.mcpb")
    assert entry["packages"][0]["fileSha256"] == hashlib.sha256(b"bundle").hexdigest()
    assert (entry["name"], len(entry["description"]) <= 100) == ("org.example/ours", True)

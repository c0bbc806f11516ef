import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from hypotree.cli.app import app

PROGRAM = [sys.executable, "-c", "from hypotree.cli.main import main; main()"]


class CommandLine:
    def run(self, *args, exits=0, stdin=None):
        result = CliRunner().invoke(app, list(args), input=stdin, catch_exceptions=False)
        assert result.exit_code == exits, result.output
        return result

    def __call__(self, *args, **options):
        return self.run(*args, **options).stdout

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options))

    def error(self, *args, exits=1):
        result = self.run(*args, exits=exits)
        assert result.stdout == ""
        return result.stderr

    def load(self, plan):
        Path("plan.yaml").write_text(plan, encoding="utf-8")
        return self.run("load", "plan.yaml")

    def statuses(self):
        return {node["id"]: node["status"] for node in self.json("list")["nodes"]}

    def nodes(self):
        """Each node as the log last stated it."""
        payloads = (event["payload"] for event in self.json("log", "-n", "1000"))
        return {each["node"]["id"]: each["node"] for each in payloads if "node" in each}

    def spawn(self, *args, env=None, **streams):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([*PROGRAM, *args], env=os.environ | (env or {}), **pipes | streams)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    project = tmp_path / "project"
    project.mkdir()
    (project / "hypotree.yaml").write_text("workspace_id: lab\n")
    monkeypatch.chdir(project)
    for name in ("HYPOTREE_WORKSPACE_ID", "HYPOTREE_DB_PATH", "FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("HYPOTREE_AGENT", "ada")
    return CommandLine()

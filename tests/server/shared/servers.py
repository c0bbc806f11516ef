"""Real servers on loopback, and their callers."""

import json
import os
import shutil
import subprocess
import sysconfig
import threading
from contextlib import chdir, closing, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import httpx2
import uvicorn
from typer.testing import CliRunner

from hypotree.cli.app import app as cli
from hypotree.commands import tokens
from hypotree.engine.workspace import Workspace
from hypotree.model.callers import TokenScope
from hypotree.project.identity import identify
from hypotree.server.dashboard.hosting import listen
from hypotree.server.guards import Gate
from hypotree.server.shared import build_app, host_names
from hypotree.tools.dispatch import PRESETS, choose_tools

COMMAND = shutil.which("hypotree", path=sysconfig.get_path("scripts"))
EVERY_TOOL = choose_tools(",".join(PRESETS), read_only=False)
# With no connection kept, a server can stop, and another take its port.
HTTP = httpx2.Client(trust_env=False, timeout=60, headers={"Connection": "close"})
_numbers = count(1)


def unique(name):
    """Tests share a server, and keep apart by their names."""
    return f"{name}-{next(_numbers)}"


def rpc_body(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


@dataclass
class Agent:
    url: str
    name: str
    token: str | None

    def request(self, method, path, headers=(), **options):
        signed = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        headers = {"Accept": "application/json, text/event-stream", **signed, **dict(headers)}
        return HTTP.request(method, self.url + path, headers=headers, **options)

    def rpc(self, method, /, **params):
        return self.request("POST", "/mcp", json=rpc_body(method, **params))

    def attempt(self, tool, /, **arguments):
        return self.rpc("tools/call", name=tool, arguments=arguments).json()["result"]

    def call(self, tool, /, **arguments):
        result = self.attempt(tool, **arguments)
        assert not result["isError"], result
        return json.loads(result["content"][0]["text"])

    def refusal(self, tool, /, **arguments):
        result = self.attempt(tool, **arguments)
        assert result["isError"], result
        return result["content"][0]["text"]

    def create(self, **fields):
        node_id = unique("node")
        self.call("create_hypotheses", hypotheses=[{"node_id": node_id, "statement": "s"} | fields])
        return node_id

    def lease(self, node_id):
        goal_id = self.create(is_goal=True, parent_ids=[node_id])
        [target] = self.call("get_next_targets", goal_id=goal_id)
        assert target["node_id"] == node_id
        return target["claim_id"]

    def record(self, node_id, **fields):
        return self.call("record_evidence", node_id=node_id, **{"success": 1} | fields)[
            "evidence_id"
        ]

    def holders(self):
        return {held["node_id"]: held["owner"] for held in self.call("get_active_claims")}


@dataclass
class Team:
    """A project and its store, as whoever runs the server sees them."""

    folder: Path
    db: Path
    url: str = ""

    def open(self):
        with chdir(self.folder):
            return Workspace(identify(db=self.db))

    @contextmanager
    def store(self, *, write=False):
        with closing(self.open()) as workspace, workspace.transaction(write=write) as store:
            yield store

    def agent(self, name, scope="write"):
        name = unique(name)
        with self.store(write=True) as store:
            return Agent(self.url, name, tokens.issue(store, name, TokenScope(scope)))

    def run(self, *arguments):
        with chdir(self.folder):
            result = CliRunner().invoke(cli, ["--db", str(self.db), *map(str, arguments)])
        assert result.exit_code == 0, result.output
        return result.stdout

    def events(self):
        return [json.loads(line) for line in self.run("export").splitlines()[1:]]

    @contextmanager
    def serving(self, *, port=0, allow=(), rate_limit=100_000):
        """In a thread, which starts far sooner than a process."""
        with (
            closing(self.open()) as workspace,
            closing(Gate(workspace, rate_limit)) as gate,
            closing(listen("127.0.0.1", port)) as listener,
        ):
            self.app = build_app(workspace, EVERY_TOOL, gate, host_names("127.0.0.1", allow))
            self.port = listener.getsockname()[1]
            self.url = f"http://127.0.0.1:{self.port}"
            server = uvicorn.Server(uvicorn.Config(self.app, log_config=None, ws="none"))
            thread = threading.Thread(target=server.run, args=[[listener]])
            thread.start()
            try:
                yield self
            finally:
                server.should_exit = True
                thread.join()

    @contextmanager
    def process(self, *options):
        """`hypotree serve` itself."""
        command = [COMMAND, "--db", self.db, "serve", "--port", "0", *options]
        environ = {k: v for k, v in os.environ.items() if not k.startswith("HYPOTREE_")}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=self.folder, env=environ, text=True, **pipes) as server:
            try:
                self.url = server.stdout.readline().strip().removesuffix("/mcp")
                assert self.url, server.stderr.read()
                yield server
            finally:
                server.kill()

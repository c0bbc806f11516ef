"""Runs the MCP conformance suite and the inspector's CLI. It needs Node 22 and npm.

PYTHONPATH=tests .venv/bin/python -m server.shared.conformance
"""

import shlex
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from server.shared.servers import COMMAND, Team

PACKAGES = ["@modelcontextprotocol/conformance@0.1.16", "@modelcontextprotocol/inspector@0.15.0"]
# The others call the suite's own sample tools, prompts and resources, or need what hypotree does
# not offer: logging, completion, subscriptions, sampling, elicitation and event streams.
SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "prompts-list",
    "dns-rebinding-protection",
]


@contextmanager
def adding_token(agent):
    """Neither program can send a token. This leaves Host and Origin as they come."""

    class Proxy(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {name.title(): value for name, value in self.headers.items()}
            response = agent.request(self.command, self.path, headers, content=body)
            self.send_response_only(response.status_code)
            for header in response.headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(response.content)

        do_GET = do_POST = do_DELETE = relay  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}/mcp"
        proxy.shutdown()


def passes(label, folder, command, wanted):
    program = folder / "node_modules" / ".bin" / command[0]
    done = subprocess.run(
        [program, *command[1:]],
        check=False,
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=120,
    )
    is_good = done.returncode == 0 and wanted in done.stdout
    report = f"pass  {label}" if is_good else f"FAIL  {label}\n{done.stdout}{done.stderr}"
    sys.stdout.write(f"{report}\n")
    return is_good


def launcher(path, *arguments):
    """The inspector would take hypotree's options for its own."""
    path.write_text(f"#!/bin/sh\nexec {shlex.join([COMMAND, *map(str, arguments)])}\n")
    path.chmod(0o700)
    return path


def checks(team, agent, url):
    for scenario in SCENARIOS:
        yield scenario, ["conformance", "server", "--url", url, "--scenario", scenario], " 0 failed"
    node = agent.create()
    token = team.folder / "token"
    token.write_text(agent.token)
    targets = {
        "stdio": launcher(team.folder / "stdio", "--db", team.db),
        "HTTP": url,
        "bridge": launcher(team.folder / "bridge", "--connect", team.url, "--token-file", token),
    }
    call = ["tools/call", "--tool-name", "explain", "--tool-arg", f"node_id={node}"]
    for name, target in targets.items():
        inspect = ["mcp-inspector", "--cli", target, "--method"]
        yield f"inspector, {name}, tools/list", [*inspect, "tools/list"], '"record_evidence"'
        yield f"inspector, {name}, tools/call", [*inspect, *call], '"isError": false'


def main():
    with TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["npm", "install", "--silent", "--prefix", folder, *PACKAGES], check=True)
        team = Team(folder, folder / "team.db")
        with team.process(), adding_token(agent := team.agent("suite")) as url:
            results = [passes(label, folder, *rest) for label, *rest in checks(team, agent, url)]
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())

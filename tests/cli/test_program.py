import json
import os
import re
import shlex
import subprocess
import sysconfig
from pathlib import Path

import pytest
from typer.testing import CliRunner

from hypotree import __version__
from hypotree.cli.app import app
from hypotree.cli.registry import COMMANDS

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}


def ask(server, method, **params):
    request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
    server.stdin.write(json.dumps(request).encode() + b"\n")
    server.stdin.flush()
    return json.loads(server.stdout.readline())["result"]


def imports_of(cli, *args):
    output, trace = cli.spawn(*args, env={"PYTHONPROFILEIMPORTTIME": "1"}).communicate()
    return output.decode(), {line.rpartition("|")[2].strip() for line in trace.decode().split("\n")}


@pytest.mark.slow
def test_the_server_starts_with_a_broken_config_and_recovers(cli):
    Path("hypotree.yaml").write_text("workspace_id: Not A Name")
    flags = ("--no-dashboard", "--dashboard-port", "1", "--experimental-cost-aware")
    with cli.spawn(*flags, "--tools", "essential", "--read-only") as server:
        ask(server, "initialize", **HELLO)
        server.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        tools = [tool["name"] for tool in ask(server, "tools/list")["tools"]]
        assert tools == ["get_goal_status", "generate_learning_path"]
        refusal = ask(server, "tools/call", name="get_goal_status")
        assert refusal["isError"]
        assert "hypotree.yaml" in refusal["content"][0]["text"]
        Path("hypotree.yaml").write_text("workspace_id: mended")
        assert not ask(server, "tools/call", name="get_goal_status").get("isError")
        rest, errors = server.communicate()
    assert (server.returncode, rest) == (0, b"")
    assert b"not a workspace name" in errors


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.slow
def test_on_a_terminal_the_server_says_what_it_is(cli):
    keyboard, terminal = os.openpty()
    with cli.spawn(stdin=terminal) as server:
        os.write(keyboard, b"\x04")
        output, errors = server.communicate(timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert output == b""
    assert b"hypotree --help" in errors


@pytest.mark.slow
def test_commands_import_only_what_they_need(cli):
    output, modules = imports_of(cli, "--version")
    assert output == cli("--read-only", "--version") == f"hypotree {__version__}\n"
    assert not modules & {"typer", "rich", "pydantic", "clingo"}
    cli("add", "a")
    output, modules = imports_of(cli, "why", "a")
    assert "UNTESTED" in output
    assert "clingo" in modules
    assert not modules & {"mcp", "numpy"}


@pytest.mark.parametrize("env", [{"PYTHONIOENCODING": "cp1252"}, {"LANG": "C", "LC_ALL": "C"}])
@pytest.mark.slow
def test_text_survives_any_locale(cli, env):
    output, _ = cli.spawn("add", "Đ 触媒 → 90°C", env=env).communicate()
    assert output.decode().strip() == "Added Đ 触媒 → 90°C."


@pytest.mark.parametrize("flags", [(), ("--json",)])
@pytest.mark.slow
def test_a_closed_pipe_is_quiet(cli, flags):
    with cli.spawn("status", *flags) as program:
        program.stdout.close()
        assert program.stderr.read() == b""
    assert program.returncode == 141


def test_help_covers_every_command(cli):
    overview = cli("--help")
    for name in COMMANDS:
        assert name in overview
        assert "Usage" in cli(name, "--help")
    assert "Did you mean 'record'?" in cli.error("recrd", exits=2)


def test_help_begins_with_what_a_newcomer_needs(cli):
    overview = cli("--help")
    rows = re.findall(r"^│ (\S+)", overview, re.MULTILINE)
    assert rows[:7] == ["demo", "init", "add", "load", "next", "record", "why"]
    assert rows[: len(COMMANDS) + 1] == [*COMMANDS, "--version"]
    assert overview.index("hypotree demo") < overview.index("Start here")
    assert "Exit codes" in overview
    assert "│  " not in overview.partition("With no command")[0], "A summary takes two lines."


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("wh", ["why", "why-not", "what-if"]),
        ("rules e", ["eject"]),
        ("--pro", ["--project"]),
        ("--db a.db record --sup", ["--supersedes"]),
        ("init codex cl", ["claude-code", "claude-desktop"]),
        ("list --view f", ["frontier"]),
        ("list --as-of nonsense --js", ["--json"]),
        ("load pl", []),
        ("no-such-command x", []),
    ],
)
def test_completion(cli, monkeypatch, line, offered):
    monkeypatch.setenv("_HYPOTREE_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"hypotree {line}")
    monkeypatch.setenv("COMP_CWORD", str(len(line.split())))
    result = CliRunner().invoke(app, prog_name="hypotree")
    assert (result.exit_code, result.output.split()) == (0, offered)


@pytest.mark.needs("bash")
@pytest.mark.slow
def test_bash_completes_with_the_script_that_is_shown(cli, tmp_path):
    script = """
        eval "$(hypotree --show-completion)"
        COMP_WORDS=(hypotree init vs) COMP_CWORD=2
        _hypotree_completion hypotree
        echo "${COMPREPLY[@]}"
    """
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "HOME": str(tmp_path)}
    assert subprocess.check_output(["bash", "-c", script], env=env) == b"vscode\n"


def test_a_project_is_used_from_another_folder(cli, tmp_path, monkeypatch):
    Path.cwd().with_name("it's here").symlink_to(Path.cwd())
    monkeypatch.chdir(tmp_path)
    cli("--project", "it's here", "add", "a")
    hint = shlex.split(cli("next", "--project", "it's here").splitlines()[-1])
    assert hint[:5] == ["hypotree", "--project", "it's here", "record", "a"]
    assert cli.statuses() == {}
    monkeypatch.setenv("HOME", str(tmp_path))
    assert cli.json("list", "--project", "~/project")["total"] == 1


def test_a_missing_project_is_refused(cli, monkeypatch):
    assert "nowhere is not a folder" in cli.error("add", "a", "--project", "nowhere")
    monkeypatch.setenv("HYPOTREE_TOKEN", "unused")
    bridge = ("--connect", "http://127.0.0.1:1/mcp", "--project", "nowhere")
    assert "nowhere is not a folder" in cli.error(*bridge)


def test_global_flags_go_before_or_after_the_command(cli, monkeypatch):
    cli("--db-path", "other.db", "add", "a")
    assert cli.statuses() == {}
    assert cli.json("list", "--db-path", "other.db")["total"] == 1
    monkeypatch.setenv("HYPOTREE_DB_PATH", "other.db")
    assert json.loads(cli("--info"))["database"] == str(Path("other.db").resolve())
    assert "read-only" in cli.error("--read-only", "record", "a", "pass")
    assert "read-only" in cli.error("record", "a", "pass", "--read-only")
    assert "Test a" in cli("--read-only", "next", "--dry-run")
    assert "switched off" in cli.error("--tools", "essential", "call", "get_conflicts")


def test_a_seed_repeats_the_choice(cli):
    cli.load(f"hypotheses: {list(range(30))}")
    assert len({cli("next", "--dry-run", "--ids", "--seed", "5") for _ in range(3)}) == 1


def test_a_broken_store_or_config_is_one_clear_line(cli):
    Path("notes.db").write_text("not a database, " * 100)
    assert cli.error("status", "--db-path", "notes.db").count("\n") == 1
    Path("hypotree.yaml").write_text("workspace_id: [")
    assert "hypotree.yaml, line" in cli.error("status")


def test_a_doubtful_workspace_is_pointed_out_when_it_is_made(cli):
    Path("hypotree.yaml").write_text("workspace-id: lab")
    assert "Did you mean 'workspace_id'?" in cli.run("add", "a").stderr
    assert cli.run("add", "b").stderr == ""

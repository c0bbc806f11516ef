import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from hypotree.cli.setup.additions import Instructions
from hypotree.cli.setup.mcp_clients import McpClient, entry_for
from hypotree.project.identity import identify
from hypotree.tools.dispatch import choose_tools

CONFIG = Path("hypotree.yaml")
MCP_JSON = Path(".mcp.json")
FOR_AGENTS = ["--tools", "small", "--replies", "brief"]
ENTRY = {"type": "stdio", "command": "hypotree", "args": FOR_AGENTS}


@pytest.fixture(autouse=True)
def project(cli, tmp_path, monkeypatch):
    """Not pinned yet, and with a name that needs quoting everywhere."""
    CONFIG.unlink()
    folder = tmp_path / 'My "lab" \\ 触媒 $x'
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    return folder


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def git(*args):
    author = ("-c", "user.name=Ada", "-c", "user.email=ada@example.com")
    subprocess.run(["git", *author, *args], check=True, capture_output=True)


def test_pinning_keeps_the_beliefs_even_after_a_move(cli, project, monkeypatch):
    cli("add", "a")
    assert "hypotree init CLIENT --write" in cli("init")
    monkeypatch.chdir(project.rename(project.with_name("moved")))
    assert cli.statuses() == {"a": "UNTESTED"}


def test_pinning_keeps_the_name_that_teammates_have(cli):
    git("init")
    git("remote", "add", "origin", "git@example.com:team/lab.git")
    shared_name = identify().workspace_id
    cli("init")
    assert identify().config.workspace_id == shared_name


def test_a_later_project_at_the_same_path_has_its_own_workspace(cli):
    cli("init")
    cli("add", "a")
    assert identify().workspace_id.startswith("my-lab-x-")
    CONFIG.unlink()
    cli("init")
    assert cli.statuses() == {}


def test_worktrees_keep_one_workspace(cli, project):
    git("init")
    git("commit", "--allow-empty", "-m", "Begin")
    git("worktree", "add", "../linked")
    cli("init", "--project", "../linked")
    assert identify(project.with_name("linked")).config.workspace_id == identify().workspace_id


def test_the_variable_is_pinned_unless_that_hides_beliefs(cli, monkeypatch):
    monkeypatch.setenv("HYPOTREE_WORKSPACE_ID", "chosen")
    cli("init")
    assert identify().config.workspace_id == "chosen"
    CONFIG.unlink()
    monkeypatch.setenv("HYPOTREE_WORKSPACE_ID", "")
    cli("add", "a")
    monkeypatch.setenv("HYPOTREE_WORKSPACE_ID", "chosen")
    assert "has a store" in cli.error("init")
    assert not CONFIG.exists()


@pytest.mark.parametrize(
    ("before", "after", "encoding"),
    [
        ("", "workspace_id: lab\n", "utf-8"),
        ("# café\r\npacks: []", "# café\r\npacks: []\r\n\r\nworkspace_id: lab\r\n", "cp1252"),
        ("\ufeffpacks: []\n", "\ufeffpacks: []\n\nworkspace_id: lab\n", "utf-16-be"),
        ("\ufeffworkspace_id:  # later\r", "\ufeffworkspace_id: lab  # later\r", "utf-8"),
        ("workspace_id: null\n", "workspace_id: lab\n", "utf-8"),
        ("  packs: []\n", "  packs: []\n\n  workspace_id: lab\n", "utf-8"),
        ("---\npacks: []\n...\n", "---\nworkspace_id: lab\npacks: []\n...\n", "utf-8"),
        ("{packs: []}", '{"workspace_id": "lab", packs: []}', "utf-8"),
        ("workspace_id: mine", "workspace_id: mine", "utf-8"),
    ],
)
def test_pinning_keeps_every_other_byte(cli, monkeypatch, before, after, encoding):
    monkeypatch.setenv("HYPOTREE_WORKSPACE_ID", "lab")
    CONFIG.write_bytes(before.encode(encoding))
    cli("init")
    assert CONFIG.read_bytes() == after.encode(encoding)


def test_a_refusal_writes_nothing(cli, tmp_path):
    (tmp_path / "home").mkdir()
    assert "folders below" in cli.error("init", "--project", "~")
    assert "read-only" in cli.error("init", "--read-only")
    assert "claude-code" in cli.error("init", "emacs", exits=2)
    assert files_in(tmp_path) == {}


def test_printing_only_pins(cli, tmp_path, project):
    printed = cli("init", *McpClient)
    assert list(files_in(tmp_path)) == [project / CONFIG]
    for client in McpClient:
        entry = entry_for(client, identify())
        assert f"{entry.path.name}:\n{entry.snippet()}" in printed
    assert "For AGENTS.md:" in printed


def test_files_are_portable_and_written_once(cli, tmp_path, project):
    cli("init", *McpClient, "--write")
    in_editor = {"hypotree": ENTRY | {"args": [*FOR_AGENTS, "--project", "${workspaceFolder}"]}}
    assert json.loads(MCP_JSON.read_text()) == {"mcpServers": {"hypotree": ENTRY}}
    assert json.loads(Path(".cursor/mcp.json").read_text()) == {"mcpServers": in_editor}
    assert json.loads(Path(".vscode/mcp.json").read_text()) == {"servers": in_editor}
    gemini = json.loads(Path(".gemini/settings.json").read_text())
    assert gemini == {"mcpServers": {"hypotree": {"command": "hypotree", "args": FOR_AGENTS}}}
    assert Path("GEMINI.md").read_text() == Path("AGENTS.md").read_text()
    codex = tomllib.loads(Path(".codex/config.toml").read_text())
    assert codex["mcp_servers"]["hypotree"]["command"] == "hypotree"
    assert tmp_path.name.encode() not in b"".join(files_in(project).values())
    written = files_in(tmp_path)
    assert "Added" not in cli("init", *McpClient, "--write")
    assert files_in(tmp_path) == written


def test_the_instructions_name_real_tools():
    advice = Instructions(Path()).snippet().partition("Without the MCP tools")[0]
    assert set(advice.split("`")[1::2]) <= set(choose_tools("full", read_only=False))


@pytest.mark.parametrize(
    "before",
    [
        "{}",
        '{"mcpServers": {}, "size": 1.10}',
        '\ufeff{\r\n\t"mcpServers": {\r\n\t\t"é": {"url": "http://a//b"}\r\n\t}\r\n}',
        '{"nested": {"mcpServers": {}}, "mcpServers": {"other": {}}}',
        '{"nested": {"mcpServers": {}}}',
    ],
)
def test_json_is_only_added_to(cli, before):
    MCP_JSON.write_bytes(before.encode())
    cli("init", "claude-code", "--write")
    expected = json.loads(before.encode())
    expected.setdefault("mcpServers", {})["hypotree"] = ENTRY
    assert json.loads(MCP_JSON.read_bytes()) == expected
    remaining = iter(MCP_JSON.read_bytes())
    assert all(byte in remaining for byte in before.encode())


@pytest.mark.parametrize("name", [".codex/config.toml", "AGENTS.md"])
def test_appending_keeps_links_permissions_and_line_endings(cli, project, name):
    before = b'# Mine\r\n[mcp_servers.other]\r\ncommand = "x"'
    real, link = project / "real", Path(name)
    real.write_bytes(before)
    real.chmod(0o640)
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(real)
    cli("init", "codex", "--write")
    added = real.read_bytes().removeprefix(before + b"\r\n\r\n")
    assert added.startswith((b"[mcp_servers.hypotree]", b"<!-- hypotree -->"))
    assert added.count(b"\n") == added.count(b"\r\n")
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("client", "content", "reason"),
    [
        ("claude-code", '{"mcpServers": {"hypotree": {"command": "x"}}}', "different hypotree"),
        ("vscode", '{\n// mine\n"servers": {}}', "without comments"),
        ("cursor", '{"mcpServers": [', "line 1"),
        ("cursor", "[]", "servers by name"),
        ("codex", "model = ", "not TOML"),
        ("codex", '[mcp_servers.hypotree]\ncommand = "hypotree"\nenv_vars = 1', "kind of value"),
        ("codex", "mcp_servers = {}", "cannot be added to"),
    ],
)
def test_what_cannot_be_merged_is_left_alone(cli, client, content, reason):
    entry = entry_for(McpClient(client), identify())
    entry.path.parent.mkdir(exist_ok=True)
    entry.path.write_text(content)
    result = cli.run("init", client, "--write", exits=1)
    assert reason in result.stderr
    assert entry.snippet() in result.stdout
    assert entry.path.read_text() == content
    assert Path("AGENTS.md").exists()


def test_entries_of_1_0_0_are_mended(cli):
    Path(".cursor").mkdir()
    old = {"type": "stdio", "command": "hypotree"}
    in_editor = old | {"args": ["--project", "${workspaceFolder}"]}
    for client, entry in ((McpClient.CLAUDE_CODE, old), (McpClient.CURSOR, in_editor)):
        new = entry_for(client, identify())
        new.path.write_text(json.dumps({"mcpServers": {"hypotree": entry}}, indent=2))
        cli("init", client, "--write")
        assert json.loads(new.path.read_text()) == json.loads(new.snippet())


@pytest.mark.parametrize(
    ("own", "added"),
    [
        ([], FOR_AGENTS),
        (["--db", "é.db"], FOR_AGENTS),
        (["--tools=lab"], ["--replies", "brief"]),
        (["--replies", "full", "--tools", "full"], []),
        (["--connect", "http://127.0.0.1:8000"], []),
    ],
)
def test_mending_keeps_the_choices_of_the_user(cli, own, added):
    other = {"command": "x", "args": ["y"]}
    entry = ENTRY | {"args": own, "env": {"HYPOTREE_AGENT": "bo"}}
    MCP_JSON.write_text(json.dumps({"mcpServers": {"other": other, "hypotree": entry}}))
    cli("init", "claude-code", "--write")
    servers = json.loads(MCP_JSON.read_text())["mcpServers"]
    assert servers == {"other": other, "hypotree": entry | {"args": added + own}}


def test_codex_is_mended_and_may_write_to_the_store(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("XDG_DATA_HOME")
    before = (
        '[sandbox_workspace_write]\nwritable_roots = [\n  "/data", # mine\n]\n'
        '[mcp_servers.hypotree] # ours\ncommand = "hypotree"\n'
        'env_vars = ["XDG_DATA_HOME", "HYPOTREE_DB", "HYPOTREE_WORKSPACE_ID", "MINE"]\n'
        '[mcp_servers.hypotree.env]\nA = "b"\n'
    )
    path = Path(".codex/config.toml")
    path.parent.mkdir()
    path.write_text(before)
    cli("init", "codex", "--write")
    settings = tomllib.loads(path.read_text())
    entry = settings["mcp_servers"]["hypotree"]
    assert (entry["required"], entry["args"], entry["env"]) == (True, FOR_AGENTS, {"A": "b"})
    assert {"HYPOTREE_AGENT", "PGPASSWORD", "MINE"} < set(entry["env_vars"])
    ours, theirs = settings["sandbox_workspace_write"]["writable_roots"]
    assert (ours[0], theirs) == ("~", "/data")
    assert Path(ours).expanduser().samefile(identify().database.parent)
    remaining = iter(path.read_text())
    assert all(character in remaining for character in before)


def test_a_store_outside_the_home_folder_is_not_named_in_a_shared_file(cli):
    assert "codex --add-dir" in cli("init", "codex", "--write")
    assert "writable_roots" not in Path(".codex/config.toml").read_text()


@pytest.mark.parametrize(
    ("name", "line"), [("CLAUDE.md", "@AGENTS.md"), (".claude/CLAUDE.md", "@../AGENTS.md")]
)
def test_a_file_that_hides_the_instructions_is_pointed_out(cli, name, line):
    def warnings():
        return " ".join(cli.run("init", "claude-code").stderr.split())

    assert "AGENTS.md" not in warnings()
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("See AGENTS.md.\n")
    assert f"Add the line {line}" in warnings()
    Path(name).write_text(f"Mine\n{line}\n")
    assert "AGENTS.md" not in warnings()


def test_the_packaged_claude_desktop_has_a_folder_of_its_own(cli, tmp_path, monkeypatch):
    identity, home = identify(), tmp_path / "home"
    monkeypatch.setattr(shutil, "which", lambda name, path: name)
    monkeypatch.setattr(sys, "platform", "win32")
    assert entry_for(McpClient.CLAUDE_DESKTOP, identity).path.parent == home / "Claude"
    packaged = home / "Packages/Claude_abc/LocalCache/Roaming/Claude"
    packaged.mkdir(parents=True)
    assert entry_for(McpClient.CLAUDE_DESKTOP, identity).path.parent == packaged


def test_a_failed_write_loses_nothing(cli, project, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    cli("init")
    MCP_JSON.write_text("{}")
    before = files_in(project)
    monkeypatch.setattr(os, "fsync", full_disk)
    assert "No space left" in cli.run("init", "claude-code", "--write", exits=1).stderr
    assert files_in(project) == before


def test_another_store_is_pointed_out_and_never_written_down(cli):
    result = cli.run("init", "codex", "--db", "postgresql://ada:secret@localhost/lab")
    assert "add --db" in result.stderr
    assert "secret" not in result.output


@pytest.mark.slow
def test_the_desktop_configuration_works_from_another_folder(cli, tmp_path, project):
    git("init")
    cli("add", "a")
    cli("init", "claude-desktop", "--write")
    [path] = (tmp_path / "home").rglob("claude_desktop_config.json")
    entry = json.loads(path.read_text())["mcpServers"]["hypotree"]
    entry["env"]["PATH"] = str(Path(shutil.which("git")).parent)

    async def converse():
        async with Client(StdioServerParameters(**entry, cwd=tmp_path / "home")) as client:
            await client.call_tool("record_evidence", {"node_id": "a", "success": 1})

    git("commit", "--allow-empty", "-m", "Begin")
    anyio.run(converse)
    assert cli.statuses() == {"a": "VERIFIED"}
    assert identify().repository.head().commit in cli("export")

"""Where each MCP client keeps its servers, and how it should start this one."""

import os
import shutil
import sys
import sysconfig
from enum import StrEnum
from pathlib import Path

from hypotree.cli.setup.additions import ServerEntry
from hypotree.model.errors import Refusal
from hypotree.project.identity import DATABASE_VARIABLE, WORKSPACE_VARIABLE, Identity


class McpClient(StrEnum):
    CLAUDE_CODE = "claude-code"
    CLAUDE_DESKTOP = "claude-desktop"
    CURSOR = "cursor"
    CODEX = "codex"
    VSCODE = "vscode"


def entry_for(client: McpClient, identity: Identity) -> ServerEntry:
    """Build a client's entry. Teammates share project files, so those hold no local path."""
    project = identity.project
    on_path = {"type": "stdio", "command": "hypotree"}
    in_editor = {**on_path, "args": ["--project", "${workspaceFolder}"]}
    match client:
        case McpClient.CLAUDE_CODE:
            return ServerEntry(project / ".mcp.json", "mcpServers", on_path)
        case McpClient.CURSOR:
            return ServerEntry(project / ".cursor" / "mcp.json", "mcpServers", in_editor)
        case McpClient.VSCODE:
            return ServerEntry(project / ".vscode" / "mcp.json", "servers", in_editor)
        case McpClient.CODEX:
            # Codex passes few variables on unasked, and these decide which store is opened.
            passed_on = ["XDG_DATA_HOME", DATABASE_VARIABLE, WORKSPACE_VARIABLE]
            entry = {"command": "hypotree", "env_vars": passed_on}
            return ServerEntry(project / ".codex" / "config.toml", "mcp_servers", entry)
        case McpClient.CLAUDE_DESKTOP:
            path = _application_settings() / "Claude" / "claude_desktop_config.json"
            return ServerEntry(path, "mcpServers", _from_anywhere(identity))


def _from_anywhere(identity: Identity) -> dict[str, object]:
    """Build the entry for a client that lacks the project's folder and the shell's variables."""
    entry: dict[str, object] = {
        "command": _this_program(),
        "args": ["--project", str(identity.project)],
    }
    if os.environ.get("XDG_DATA_HOME"):
        entry["env"] = {"XDG_DATA_HOME": str(identity.data_home)}
    return entry


def _this_program() -> str:
    """Find our own executable. The first `hypotree` on the PATH may be the other package's."""
    folders = [str(Path(sys.argv[0]).absolute().parent), sysconfig.get_path("scripts")]
    for folder in folders:
        if program := shutil.which("hypotree", path=folder):
            return program
    raise Refusal("The hypotree command is not installed. Run `pipx install .` in a clone.")


def _application_settings() -> Path:
    usual = {"darwin": "Library/Application Support", "win32": "AppData/Roaming"}
    variable = {"linux": "XDG_CONFIG_HOME", "win32": "APPDATA"}.get(sys.platform, "")
    return Path(os.environ.get(variable) or Path.home() / usual.get(sys.platform, ".config"))

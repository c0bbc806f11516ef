"""Where each MCP client keeps its servers, and how it should start this one."""

import os
import shutil
import sys
import sysconfig
from enum import StrEnum
from pathlib import Path

from hypotree.cli.setup.additions import ServerEntry
from hypotree.model.errors import Refusal
from hypotree.project.identity import DATABASE_VARIABLE, WORKSPACE_VARIABLE, Identity, default_store

_FOR_AGENTS = ["--tools", "small", "--replies", "brief"]
# Codex passes few variables on unasked. These say which store is opened, how, and by whom.
_PASSED_ON = [
    *("XDG_DATA_HOME", DATABASE_VARIABLE, "HYPOTREE_DB_PATH", WORKSPACE_VARIABLE),
    *("HYPOTREE_AGENT", "HYPOTREE_TOKEN"),
    *("PGHOST", "PGPORT", "PGDATABASE", "PGUSER", "PGPASSWORD", "PGPASSFILE", "PGSERVICE"),
    *("PGSSLMODE", "PGSSLROOTCERT", "PGSSLCERT", "PGSSLKEY"),
]


class McpClient(StrEnum):
    CLAUDE_CODE = "claude-code"
    CLAUDE_DESKTOP = "claude-desktop"
    CURSOR = "cursor"
    CODEX = "codex"
    GEMINI = "gemini"
    VSCODE = "vscode"


def entry_for(client: McpClient, identity: Identity) -> ServerEntry:
    """Build a client's entry. Teammates share project files, so those hold no local path."""
    project = identity.project
    untyped = {"command": "hypotree", "args": _FOR_AGENTS}
    on_path = {"type": "stdio", **untyped}
    in_editor = {**on_path, "args": [*_FOR_AGENTS, "--project", "${workspaceFolder}"]}
    match client:
        case McpClient.CLAUDE_CODE:
            return ServerEntry(project / ".mcp.json", "mcpServers", on_path)
        case McpClient.CURSOR:
            return ServerEntry(project / ".cursor" / "mcp.json", "mcpServers", in_editor)
        case McpClient.VSCODE:
            return ServerEntry(project / ".vscode" / "mcp.json", "servers", in_editor)
        case McpClient.GEMINI:
            return ServerEntry(project / ".gemini" / "settings.json", "mcpServers", untyped)
        case McpClient.CODEX:
            # Unless a server is required, Codex waits a second for it and then starts without.
            entry = {**untyped, "required": True, "env_vars": _PASSED_ON}
            folder = portable_store_folder(identity)
            sandbox = {"sandbox_workspace_write": {"writable_roots": [folder]}} if folder else {}
            return ServerEntry(project / ".codex" / "config.toml", "mcp_servers", entry, sandbox)
        case McpClient.CLAUDE_DESKTOP:
            path = _claude_desktop_folder() / "claude_desktop_config.json"
            return ServerEntry(path, "mcpServers", _from_anywhere(identity))


def store_folder(identity: Identity) -> Path:
    return default_store(identity.data_home, identity.workspace_id).parent


def portable_store_folder(identity: Identity) -> str | None:
    """Name the store's folder from `~`, as a shared file may. None if it lies elsewhere."""
    folder, home = store_folder(identity), Path.home()
    return f"~/{folder.relative_to(home).as_posix()}" if folder.is_relative_to(home) else None


def _from_anywhere(identity: Identity) -> dict[str, object]:
    """Build the entry for a client that lacks the project's folder and the shell's variables."""
    entry: dict[str, object] = {
        "command": _this_program(),
        "args": [*_FOR_AGENTS, "--project", str(identity.project)],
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


def _claude_desktop_folder() -> Path:
    if sys.platform == "win32":
        # The packaged (MSIX) build has a private copy of %APPDATA%.
        local = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local")
        if packaged := sorted(local.glob("Packages/Claude_*/LocalCache/Roaming/Claude")):
            return packaged[0]
    usual = {"darwin": "Library/Application Support", "win32": "AppData/Roaming"}
    variable = {"linux": "XDG_CONFIG_HOME", "win32": "APPDATA"}.get(sys.platform, "")
    settings = os.environ.get(variable) or Path.home() / usual.get(sys.platform, ".config")
    return Path(settings, "Claude")

"""Commands for getting started: init and demo."""

import os
import shutil
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from hypotree.cli.client import Client
from hypotree.cli.options import ExitCode, Settings
from hypotree.cli.setup.additions import Addition, Instructions
from hypotree.cli.setup.mcp_clients import McpClient, entry_for, portable_store_folder, store_folder
from hypotree.cli.setup.pinning import pin
from hypotree.cli.terminal import (
    complain,
    show,
    show_heading,
    show_hint,
    show_raw,
    shown_path,
    warn,
)
from hypotree.engine.workspace import Workspace
from hypotree.model.errors import Refusal
from hypotree.model.text import pasteable
from hypotree.project.config import CONFIG_NAME
from hypotree.project.identity import WORKSPACE_VARIABLE, Identity, default_store, identify

_CLIENT_NAMES = ", ".join(McpClient)


def init(
    client: Client,
    mcp_clients: Annotated[
        list[McpClient] | None,
        Argument(metavar="CLIENT", case_sensitive=False, help=f"Any of {_CLIENT_NAMES}."),
    ] = None,
    write: Annotated[
        bool, Option("--write", help="Merge into the files, in place of printing.")
    ] = False,
) -> None:
    """Pin this project's workspace, and connect an agent to it.

    It names the workspace in hypotree.yaml, keeping the beliefs that it has. For
    each CLIENT, it prints the configuration, and a block for AGENTS.md. An entry
    that is there gains what it lacks. Nothing in a file is ever replaced.
    """
    identity = client.project.identity
    if client.settings.read_only and (write or not identity.config.workspace_id):
        raise Refusal("init has files to write, which --read-only forbids.")
    chosen = dict.fromkeys(mcp_clients or ())
    pinned = replace(identity, workspace_id=_pin(identity))
    additions: list[Addition] = [entry_for(each, pinned) for each in chosen]
    if not (chosen or write):
        show_hint(
            f"To connect an agent ({_CLIENT_NAMES})", client.command("init", "CLIENT", "--write")
        )
        show_hint("To work by hand", client.command("add", "ID", "STATEMENT"))
        return
    if chosen:
        _warn_of_another_store(identity)
    if chosen.keys() - {McpClient.CLAUDE_DESKTOP} and not shutil.which("hypotree"):
        warn("hypotree is not on your PATH, where the client will look for it.")
    additions.append(Instructions(identity.project / "AGENTS.md"))
    if McpClient.GEMINI in chosen:
        additions.append(Instructions(identity.project / "GEMINI.md"))
    if McpClient.CLAUDE_CODE in chosen:
        _warn_of_hidden_instructions(identity.project)
    if McpClient.CODEX in chosen:
        _prepare_for_codex_sandbox(pinned, write=write)
    if not write:
        for addition in additions:
            _print(addition)
        show()
        show_hint("To merge these in", client.command("init", *chosen, "--write"))
        return
    merged = [_merge(addition) for addition in additions]  # One that fails stops no other.
    if not all(merged):
        raise Exit(ExitCode.REFUSED)
    if chosen:
        show("Restart the client, and approve the server if it asks.")


def _pin(identity: Identity) -> str:
    """Return the name that the workspace has from now on."""
    path = shown_path(identity.config_file or identity.project / CONFIG_NAME)
    if name := identity.config.workspace_id:
        show("The workspace is already pinned as ", (name, "bold"), f" in {path}.")
        if name != identity.workspace_id:
            warn(f"{WORKSPACE_VARIABLE} overrides that here, with {identity.workspace_id}.")
        return identity.workspace_id
    if identity.resolved_from == "env":
        _refuse_to_hide_own_store(identity)
    name = pin(identity)
    source = f", from {WORKSPACE_VARIABLE}," if identity.resolved_from == "env" else ""
    show("Pinned the workspace as ", (name, "bold"), f"{source} in {path}.")
    if name != identity.workspace_id:
        show("If a hypotree server is running for this project, restart it.")
    return name


def _refuse_to_hide_own_store(identity: Identity) -> None:
    own = identify(identity.project, environ={**os.environ, WORKSPACE_VARIABLE: ""}).workspace_id
    if own != identity.workspace_id and default_store(identity.data_home, own).exists():
        raise Refusal(
            f"This project has a store as {own}, but {WORKSPACE_VARIABLE} names "
            f"{identity.workspace_id}. Unset it, or set workspace_id in {CONFIG_NAME} by hand."
        )


def _warn_of_another_store(identity: Identity) -> None:
    """The configuration never names a store: a path is not portable, a URL may hold a password."""
    if identity.database != default_store(identity.data_home, identity.workspace_id):
        warn(f"The configuration does not name {identity.database}. To use it, add --db to args.")


def _warn_of_hidden_instructions(project: Path) -> None:
    """Claude Code reads AGENTS.md only if it finds no file of its own, here or further up."""
    names = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    files = (folder / name for folder in (project, *project.parents) for name in names)
    for_all_projects = Path.home() / ".claude/CLAUDE.md"
    own = [file for file in files if os.path.isfile(file) and file != for_all_projects]  # noqa: PTH113
    instructions = Instructions(project / "AGENTS.md")
    if own and not any(map(instructions.is_reached_from, own)):
        warn(
            f"Claude Code reads {shown_path(own[0])} in place of AGENTS.md. "
            f"Add the line {instructions.import_line(own[0])} to it."
        )


def _prepare_for_codex_sandbox(identity: Identity, *, write: bool) -> None:
    """Codex runs shell commands in a sandbox, which can open up only a folder that exists."""
    folder = store_folder(identity)
    if write:
        with suppress(OSError):  # Opening the store will name the cause.
            folder.mkdir(parents=True, exist_ok=True)
    if portable := portable_store_folder(identity):
        show(f"The configuration lets Codex's shell commands write to the store, in {portable}.")
    else:
        command = pasteable(["codex", "--add-dir", str(folder)])
        show_hint("To let Codex's shell commands write to the store too", command)


def _print(addition: Addition) -> None:
    show_heading(f"For {shown_path(addition.path)}:")
    show_raw(addition.snippet().rstrip())


def _merge(addition: Addition) -> bool:
    """Merge an addition into its file, or print it if that fails. Returns whether it merged."""
    try:
        changed = addition.merge()
    except Refusal as refusal:
        complain(f"{refusal} It was left as it is, so make this change by hand.")
        _print(addition)
        return False
    show("Added to " if changed else "Already in ", (shown_path(addition.path), "bold"), ".")
    return True


def demo(client: Client) -> None:
    """Watch a short, real investigation. Your workspace is not touched."""
    from hypotree.cli.demo.investigation import investigate

    in_memory = Workspace(seed=client.settings.seed or 0)
    with closing(Client(Settings(), in_memory)) as throwaway:
        investigate(throwaway)

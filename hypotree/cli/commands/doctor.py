from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson, ExitCode
from hypotree.cli.terminal import Part, show, show_columns, show_hint, show_json
from hypotree.model.text import count_of
from hypotree.transfer import doctor
from hypotree.transfer.doctor import Examination


def run(
    client: Client,
    full: Annotated[
        bool, Option("--full", help="Replay step by step, and compare history too. Slower.")
    ] = False,
    rebuild: Annotated[
        bool, Option("--rebuild", help="First make the projections again from the log.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check the store, and mend what can be mended.

    It checks the file, that the log is whole, and that the projections (nodes,
    results, beliefs) equal a replay of the log. It exits with 1 on a fault.
    """
    workspace, path = client.workspace, client.project.identity.database
    rebuild = rebuild and workspace.exists
    kept = doctor.rebuild(workspace) if rebuild else None
    found = doctor.examine(workspace, full=full)
    if as_json:
        show_json(
            {
                "ok": found.is_sound,
                "database": str(path),
                "database_exists": workspace.exists,
                "events": found.events,
                "faults": {part: found.faults.get(part) for part in doctor.Part},
                "rebuilt": rebuild,
                "kept": kept and str(kept),
            }
        )
    elif not workspace.exists:
        client.warn_about_workspace()
        show(f"There is no store at {path} yet, so there is nothing to check.")
    else:
        if rebuild:
            show("Rebuilt from the log.", f" The damaged file is kept as {kept}" if kept else "")
        show((str(path), "bold"))
        _show_findings(found, full=full, is_file=isinstance(path, Path))
        _show_remedy(client, found)
    if not found.is_sound:
        raise Exit(ExitCode.REFUSED)


def _show_findings(found: Examination, *, full: bool, is_file: bool) -> None:
    history = "history included" if full else "history aside (--full compares that too)"
    when_sound = {
        doctor.Part.FILE: "It passes SQLite's integrity check.",
        doctor.Part.LOG: f"{count_of(found.events, 'event')}, with no gap, all readable.",
        doctor.Part.PROJECTIONS: f"They equal a replay of the log, {history}.",
    }
    if not is_file and not found.faults.get(doctor.Part.FILE):
        del when_sound[doctor.Part.FILE]
    rows: list[tuple[Part, ...]] = []
    for part, praise in when_sound.items():
        if (faults := found.faults.get(part)) is None:
            rows.append((("?", "yellow"), part, "This could not be checked."))
        else:
            rows += [(("✗", "red"), part, f) for f in faults] or [(("✓", "green"), part, praise)]
    show_columns(rows, indent=2)


def _show_remedy(client: Client, found: Examination) -> None:
    if found.is_sound:
        return
    if found.can_be_rebuilt:
        show_hint("The log is whole. To mend the rest", client.command("doctor", "--rebuild"))
    else:
        purpose = "The log cannot be mended. To set this store aside, and bring back a backup"
        show_hint(purpose, client.command("restore", "BACKUP", "--force"))

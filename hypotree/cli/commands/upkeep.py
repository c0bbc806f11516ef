"""Commands that look after the store: doctor, backup, restore and export."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson, ExitCode
from hypotree.cli.terminal import Part, show, show_columns, show_hint, show_json, warn
from hypotree.model.text import count_of
from hypotree.transfer import doctor
from hypotree.transfer.backups import back_up, restore
from hypotree.transfer.doctor import Examination
from hypotree.transfer.whole_logs import write_export


def check_store(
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
    for part, all_clear in when_sound.items():
        if (faults := found.faults.get(part)) is None:
            rows.append((("?", "yellow"), part, "This could not be checked."))
        else:
            rows += [(("✗", "red"), part, f) for f in faults] or [(("✓", "green"), part, all_clear)]
    show_columns(rows, indent=2)


def _show_remedy(client: Client, found: Examination) -> None:
    if found.is_sound:
        return
    if found.can_be_rebuilt:
        show_hint("The log is whole. To mend the rest", client.command("doctor", "--rebuild"))
    else:
        purpose = "The log cannot be mended. To set this store aside, and bring back a backup"
        show_hint(purpose, client.command("restore", "BACKUP", "--force"))


def backup(
    client: Client,
    path: Annotated[Path, Argument(metavar="FILE", help="Where to write the backup.")],
    force: Annotated[bool, Option("--force", help="Overwrite FILE if it exists.")] = False,
    as_json: AsJson = False,
) -> None:
    """Copy the store to one file, even while agents are using it.

    The copy is of one moment, and is checked before it gets its name.
    """
    events = back_up(client.workspace, path, force=force)
    if as_json:
        show_json({"backup": str(path), "events": events})
    else:
        show(f"Backed up {count_of(events, 'event')} to ", (str(path), "bold"))


def restore_backup(
    client: Client,
    path: Annotated[Path, Argument(metavar="FILE", help="What backup wrote.")],
    force: Annotated[
        bool, Option("--force", help="Replace a store that is not empty, and keep a dated copy.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Bring back a backup.

    The backup is checked first, and is never changed. Running agents see the
    restored store from their next call on.
    """
    restored = restore(client.workspace, path, force=force)
    if as_json:
        show_json({"events": restored.events, "kept": restored.kept and str(restored.kept)})
        return
    show(f"Restored {count_of(restored.events, 'event')} from ", (str(path), "bold"))
    if restored.kept:
        show(f"The store that was here is kept as {restored.kept}")


def export(client: Client) -> None:
    """Print the whole log as JSON Lines, for import to read back.

    For example:

      hypotree export > log.jsonl
    """
    if not client.workspace.exists:
        client.warn_about_workspace()
        warn("This workspace has no store yet, so the export holds no events.")
    write_export(client.workspace, sys.stdout.buffer)

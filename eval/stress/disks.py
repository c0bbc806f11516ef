"""A full disk, a read-only store and a damaged one: a clear error, and never a false success."""

import os
import random
import resource
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from eval.clients import ToolRefused, Tools
from eval.speed import workloads
from eval.stress.outcomes import Outcome
from eval.stress.processes import ChildFailed, all_at_once
from eval.stress.stores import Project, Result, scratch_project

_GRAPH = workloads.tree(60)
_LONG_NOTE = "The kiln would not light. " * 400
_MOST_ROOM = 500_000
_MOST_WRITES = 100
_NOBODY = 65534
_PAGE = 4096
_READS: list[tuple[str, dict[str, Any]]] = [
    ("list_nodes", {"format": "json", "limit": len(_GRAPH)}),
    ("get_evidence_history", {"node_id": "n0"}),
    ("explain", {"node_id": "n0"}),
    ("generate_learning_path", {}),
]


def check_full_disk(trials: int, seed: int) -> Outcome:
    """A limit on the size of files stands in for it, as a small file system would need root."""
    rng = random.Random(seed)
    faults = []
    with _in_use() as start:
        for room in [0, *(rng.randrange(_MOST_ROOM) for _ in range(trials - 1))]:
            limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
            with start.copy() as project:
                found = _write_until_refused(project, limit, "full")
            faults += [f"With {room} bytes: {fault}" for fault in found]
    return Outcome("Full disk", f"{trials} sizes", faults)


def check_read_only() -> Outcome:
    faults = []
    folder_modes = {"file": 0o777, "file and folder": 0o555}
    with _in_use() as start:
        for what, mode in folder_modes.items():
            with start.copy() as project:
                hinder = partial(_make_read_only, project, mode)
                found = _write_until_refused(project, hinder, "permissions")
            faults += [f"Read-only {what}: {fault}" for fault in found]
    return Outcome("Read-only store", "; ".join(folder_modes), faults)


def check_damage(pages: int, seed: int) -> Outcome:
    """A call that never meets the damage may succeed, if its reply is right."""
    rng = random.Random(seed)
    faults, noticed = [], 0
    with _in_use() as start:
        with start.copy() as twin, twin.open() as call:
            healthy = [call(tool, **arguments) for tool, arguments in _READS]
        damaged = _damaged_versions(start.database.read_bytes(), pages, rng)
        for damage, content in damaged.items():
            with start.copy() as project:
                project.database.write_bytes(content)
                errors, found = _use_damaged(project, healthy)
            noticed += bool(errors)
            found += _unclear(errors, project, "damaged", "not a database")
            faults += [f"{damage}: {fault}" for fault in dict.fromkeys(found)]
    return Outcome("Damaged file", f"{len(damaged)} files, {noticed} met by a call", faults)


@contextmanager
def _in_use() -> Iterator[Project]:
    with scratch_project() as project:
        with project.open() as call:
            workloads.create(call, _GRAPH)
            _record(call)
        yield project


def _record(call: Tools) -> Result:
    return call("record_evidence", node_id="n0", success=1, notes=_LONG_NOTE)["evidence_id"], "n0"


def _write_until_refused(project: Project, hinder: Callable[[], None], cause: str) -> list[str]:
    """`hinder` runs in the writing process, since what it gives up cannot be had back."""

    def write() -> tuple[list[Result], list[str]]:
        acknowledged: list[Result] = []
        hinder()
        with project.open() as call:
            try:
                while len(acknowledged) < _MOST_WRITES:
                    acknowledged.append(_record(call))
            except ToolRefused as refusal:
                return acknowledged, [str(refusal)]
        return acknowledged, []

    before = project.contents().results
    try:
        [(acknowledged, errors)] = all_at_once([write])
    except ChildFailed as failure:
        return [str(failure)]
    finally:
        _make_writable(project)
    faults = _unclear(errors, project, cause) if errors else ["No write was refused."]
    if project.contents().results != before.union(acknowledged):
        faults.append("The stored results are not those that were acknowledged.")
    return faults + project.inconsistencies()


def _make_read_only(project: Project, folder_mode: int) -> None:
    project.folder.chmod(0o755)
    project.database.chmod(0o444)
    project.database.parent.chmod(folder_mode)
    if os.geteuid() == 0:  # Root ignores permissions.
        os.setuid(_NOBODY)


def _make_writable(project: Project) -> None:
    project.database.parent.chmod(0o755)
    for file in project.database.parent.iterdir():
        file.chmod(0o644)


def _damaged_versions(content: bytes, pages: int, rng: random.Random) -> dict[str, bytes]:
    versions = {"Cut in half": content[: len(content) // 2]}
    later_pages = range(1, len(content) // _PAGE)
    for page in [0, *sorted(rng.sample(later_pages, min(pages, len(later_pages))))]:
        before, after = content[: page * _PAGE], content[(page + 1) * _PAGE :]
        versions[f"Noise on page {page + 1}"] = before + rng.randbytes(_PAGE) + after
    return versions


def _use_damaged(project: Project, healthy: list[Any]) -> tuple[list[str], list[str]]:
    """The errors that the tools gave, and the faults."""
    errors, faults = [], []

    @contextmanager
    def attempt(tool: str) -> Iterator[None]:
        try:
            yield
        except ToolRefused as refusal:
            errors.append(str(refusal))
        except Exception as error:  # noqa: BLE001 - a crash is what is looked for
            faults.append(f"{tool} crashed with {type(error).__name__}: {ascii(str(error))[:60]}")

    with project.open() as call:
        for (tool, arguments), expected in zip(_READS, healthy, strict=True):
            with attempt(tool):
                if call(tool, **arguments) != expected:
                    faults.append(f"{tool} gave a wrong reply.")
    with attempt("record_evidence"):
        with project.open() as call:
            evidence_id, node_id = _record(call)
        with project.open() as call:
            if call("get_evidence_history", node_id=node_id, limit=1)[0]["id"] != evidence_id:
                faults.append("An acknowledged result is lost.")
    return errors, faults


def _unclear(errors: list[str], project: Project, *causes: str) -> list[str]:
    """A clear error names the store and the cause."""
    return [
        f"An unclear error: {error}"
        for error in errors
        if str(project.database) not in error or not any(cause in error for cause in causes)
    ]

"""Whole database files: copying them, and putting one in the place of another."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from hypotree.model.errors import Refusal, StoreError
from hypotree.store import tables
from hypotree.store.database import Database
from hypotree.store.locations import Location, open_database
from hypotree.store.sqlite import Sqlite
from hypotree.store.tokens import Tokens

# What is committed may lie in a file with one of these endings.
_DATA_ENDINGS = ("", "-wal", "-journal")
_MOST_TRIES = 5


@contextmanager
def private_copy(path: Path) -> Iterator[Path]:
    """A temporary copy to open instead, since SQLite writes beside a file even to read it."""
    with TemporaryDirectory() as folder:
        copy = Path(folder, "copy.db")
        with _plain_errors(f"Cannot read {path}"):
            _copy_while_unchanged(path.resolve(strict=True), copy)
        yield copy


@contextmanager
def written(source: Database, target: Path, *, overwrite: bool = False) -> Iterator[Database]:
    """A consistent copy, to inspect. It appears at `target`, whole, if the block succeeds."""
    with _draft_for(target) as draft:
        with closing(Sqlite(draft, shown_as=target)) as copy:
            tables.copy_all(source, copy)
            with copy.transaction(write=True):
                Tokens(copy).erase()
            with copy.transaction(write=False):
                yield copy
        if not overwrite:
            check_free(target)
        _put_in_place(draft, target)
        _sync(target.parent)


def check_free(target: Path) -> None:
    if os.path.lexists(target):
        raise Refusal(f"{target} already exists. Choose another name, or add --force.")


def is_in_use(path: Path) -> bool:
    """Whether it has a write-ahead log, which SQLite would apply to any file that replaced it."""
    return os.path.lexists(_beside(path, "-wal"))


def is_part_of(file: Path, database: Path) -> bool:
    parts = (f"{os.path.realpath(database)}{ending}" for ending in (*_DATA_ENDINGS, "-shm"))
    return os.path.realpath(file) in parts


def keep_copy(location: Location, beside: Path) -> Path:
    """A dated copy of all that is committed. The caller may hold the write lock."""
    kept = _dated(beside, "replaced")
    with (
        closing(open_database(location, read_only=True)) as reader,
        reader.transaction(write=False),
        tables.up_to_date(reader) as current,
        written(current, kept),
    ):
        return kept


def swap_in(source: Database, path: Path) -> Path:
    """Replace a file that is too damaged to change in place. Returns where the old one is kept."""
    path = path.resolve()
    kept = _dated(path, "damaged")
    with _draft_for(path) as draft:
        with closing(Sqlite(draft, shown_as=path)) as copy:
            tables.copy_all(source, copy)
        # Copy it. If it were moved, another process could start an empty store under its name.
        shutil.copy(path, kept)
        _sync(kept)
        shutil.copymode(path, draft)
        try:
            with ExitStack() as undo:
                undo.callback(kept.unlink)
                for ending in _DATA_ENDINGS[1:]:
                    if (log := _beside(path, ending)).exists():
                        undo.callback(log.replace(_beside(kept, ending)).replace, log)
                _beside(path, "-shm").unlink(missing_ok=True)
                _put_in_place(draft, path)
                undo.pop_all()
        except PermissionError as error:  # Windows moves no file that a program has open.
            raise StoreError(
                f"Cannot replace {path}: {error.strerror}. Nothing was changed. Stop the agents, "
                "servers and dashboards that have it open, and try again."
            ) from error
        _sync(path.parent)
    return kept


def _copy_while_unchanged(path: Path, copy: Path) -> None:
    for _ in range(_MOST_TRIES):
        before = _sizes_and_times(path)
        for ending in _DATA_ENDINGS:
            _beside(copy, ending).unlink(missing_ok=True)
            if ending in before:
                shutil.copyfile(_beside(path, ending), _beside(copy, ending))
        if _sizes_and_times(path) == before:
            return
    raise Refusal(f"{path} keeps changing. Stop the program that writes to it, and try again.")


def _sizes_and_times(path: Path) -> dict[str, tuple[int, int]]:
    files = {ending: _beside(path, ending) for ending in _DATA_ENDINGS}
    found = {ending: file.stat() for ending, file in files.items() if file.exists()}
    return {ending: (status.st_size, status.st_mtime_ns) for ending, status in found.items()}


@contextmanager
def _draft_for(target: Path) -> Iterator[Path]:
    """A temporary path on the target's file system, so that renaming it is atomic."""
    with (
        _plain_errors(f"Cannot write {target}"),
        TemporaryDirectory(prefix=".hypotree-draft-", dir=target.parent) as folder,
    ):
        yield Path(folder, "draft.db")


def _put_in_place(draft: Path, target: Path) -> None:
    # Closing moves the write-ahead log into the file, and says nothing if that fails.
    if is_in_use(draft):
        raise StoreError(f"Cannot write {target}: the disk may be full.")
    _sync(draft)
    draft.replace(target)


def _sync(path: Path) -> None:
    if sys.platform == "win32" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":  # There, fsync stops at the disk's cache.
            import fcntl

            with suppress(OSError):  # Not every file system can do more.
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)


def _dated(path: Path, label: str) -> Path:
    return path.with_stem(f"{path.stem}-{label}-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}")


def _beside(path: Path, ending: str) -> Path:
    return Path(f"{path}{ending}")


@contextmanager
def _plain_errors(failure: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"{failure}: {error.strerror or error}.") from error

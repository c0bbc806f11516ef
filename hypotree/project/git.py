"""What git knows about the project: where it is, its remote, its HEAD and its edits.

Git's files are read directly wherever that is possible. It is fast enough to do before every
call, and the answers do not depend on whether git is installed.
"""

import hashlib
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from time import monotonic
from typing import Self

from hypotree.project.gitconfig import parse_git_config

TIMEOUT_S = 1.0
REST_AFTER_HANG_S = 60.0

_COMMIT = re.compile(rb"[0-9a-f]{40}|[0-9a-f]{64}")
_SYMBOLIC = b"ref: "
_MAX_SYMBOLIC_HOPS = 5
_REFTABLE_STUB = b"ref: refs/heads/.invalid"
# A hook that starts us exports these, and they would point git at the hook's own repository.
_REDIRECTING_VARIABLES = frozenset(
    {"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS"}
)


@dataclass(frozen=True)
class Head:
    """What is checked out. An unborn branch has no commit, and a detached HEAD no branch."""

    commit: str | None
    branch: str | None


class Repository:
    """One worktree. What cannot be found out is None, never an error."""

    def __init__(self, root: Path, git_dir: Path) -> None:
        self.root = root
        self._git_dir = git_dir
        self._common_dir = (git_dir / os.fsdecode(_read(git_dir / "commondir"))).resolve()
        self._resting_until = float("-inf")
        self._reftable_heads: dict[tuple[bytes, ...], Head] = {}

    @classmethod
    def find(cls, start: Path) -> Self | None:
        """The innermost worktree that holds `start`."""
        start = start.resolve()
        for folder in (start, *start.parents):
            marker = folder / ".git"
            if _read(marker / "HEAD"):
                return cls(folder, marker)
            if (pointer := _read(marker)).startswith(b"gitdir: "):
                git_dir = folder / os.fsdecode(pointer.removeprefix(b"gitdir: "))
                return cls(folder, git_dir) if _read(git_dir / "HEAD") else None
        return None

    @property
    def main_root(self) -> Path:
        """The folder that all linked worktrees agree on.

        That is the main worktree, or the git folder itself where git records none (a bare or
        separate git folder).
        """
        if worktree := self._config().get(("core", "", "worktree")):
            return (self._common_dir / worktree).resolve()
        return self._common_dir.parent if self._common_dir.name == ".git" else self._common_dir

    def remote_url(self) -> str | None:
        """The URL of `origin`, else of the first remote by name. It may hold credentials."""
        urls = {
            name: value
            for (section, name, key), value in self._config().items()
            if (section, key) == ("remote", "url") and value
        }
        return urls.get("origin", urls[min(urls)]) if urls else None

    def head(self) -> Head:
        target = _read(self._git_dir / "HEAD")
        if target == _REFTABLE_STUB:
            return self._reftable_head()
        ref = b""
        for _ in range(_MAX_SYMBOLIC_HOPS):
            if not target.startswith(_SYMBOLIC):
                break
            ref = target.removeprefix(_SYMBOLIC)
            target = _read(self._common_dir / os.fsdecode(ref)) or self._packed(ref)
        return _head_of(target, ref)

    def changes_digest(self, ignore: Sequence[Path] = ()) -> str | None:
        """A short digest of the edits to tracked files, staged or not. None if clean or unknown.

        `ignore` lists files and folders to leave out, absolute or relative to `root`.
        """
        ignored = [(self.root / path).resolve() for path in ignore]
        excluded = [
            f":(exclude,literal){path.relative_to(self.root).as_posix()}"
            for path in ignored
            if path.is_relative_to(self.root)
        ]
        # Unlike `git diff`, this never rewrites the index and ignores the user's diff settings.
        # The full index line is what tells two edits of a binary file apart.
        patch = self._run(
            *("diff-index", "--patch", "--unified=0", "--full-index", "--no-ext-diff"),
            *("--no-textconv", "--ignore-submodules=untracked", "HEAD", "--", ".", *excluded),
        )
        return hashlib.sha256(patch).hexdigest()[:12] if patch else None

    def _config(self) -> dict[tuple[str, str, str], str]:
        return parse_git_config(os.fsdecode(_read(self._common_dir / "config")))

    def _packed(self, ref: bytes) -> bytes:
        path = self._common_dir / "packed-refs"
        try:
            status = path.stat()
        except OSError:
            return b""
        return _search_packed_refs(path, ref, (status.st_ino, status.st_mtime_ns, status.st_size))

    def _reftable_head(self) -> Head:
        """Ask git about its binary ref store, but only when the list of tables has changed."""
        tables = tuple(
            _read(folder / "reftable" / "tables.list")
            for folder in (self._git_dir, self._common_dir)
        )
        if known := self._reftable_heads.get(tables):
            return known
        commit = self._run("rev-parse", "--quiet", "--verify", "HEAD")
        ref = self._run("symbolic-ref", "--quiet", "HEAD")
        if commit is None or ref is None:
            return Head(None, None)
        head = _head_of(commit.strip(), ref.strip())
        self._reftable_heads = {tables: head}
        return head

    def _run(self, *arguments: str) -> bytes | None:
        if monotonic() < self._resting_until:
            return None
        try:
            return _run_git(self.root, arguments)
        except subprocess.TimeoutExpired:
            self._resting_until = monotonic() + REST_AFTER_HANG_S
        except OSError:
            pass
        return None


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes().strip()
    except (OSError, ValueError):  # ValueError: a damaged pointer put a NUL in the path
        return b""


def _head_of(commit: bytes, ref: bytes) -> Head:
    return Head(
        commit=commit.decode() if _COMMIT.fullmatch(commit) else None,
        branch=ref.removeprefix(b"refs/heads/").decode(errors="replace") or None,
    )


@lru_cache(maxsize=32)
def _search_packed_refs(path: Path, ref: bytes, _file_version: tuple[int, ...]) -> bytes:
    """Cached by the file's version, because a large repository packs megabytes of refs."""
    before, found, _ = (_read(path) + b"\n").partition(b" " + ref + b"\n")
    return before.rpartition(b"\n")[2] if found else b""


def _run_git(root: Path, arguments: Sequence[str]) -> bytes | None:
    """Git's output; empty if it exits with 1, its plain "no"; None if it fails."""
    environ = {key: value for key, value in os.environ.items() if key not in _REDIRECTING_VARIABLES}
    # A file, not a pipe: reading a pipe waits for every child of git that inherited it.
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            ["git", *arguments],
            cwd=root,
            env=environ | {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,  # ours carries the MCP requests
            stdout=output,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            exit_code = process.wait(TIMEOUT_S)
        finally:
            if process.returncode is None:
                _kill_with_children(process)
        if exit_code != 0:
            return b"" if exit_code == 1 else None
        output.seek(0)
        return output.read()


def _kill_with_children(process: subprocess.Popen[bytes]) -> None:
    # A process stuck on a dead network mount outlives even SIGKILL, so the wait is bounded too.
    with suppress(OSError, subprocess.TimeoutExpired):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait(0.2)

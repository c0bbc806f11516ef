"""Asks git about the project: where it is, its remote, its HEAD and its uncommitted edits.

Settings and refs are read from git's files with dulwich. That is fast enough to do before every
call, and works when git is missing or distrusts the repository's owner. The git program runs only
to list edits and to read a reftable, and is stopped if it hangs.
"""

import hashlib
import os
import re
import secrets
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from time import monotonic
from typing import Self

from dulwich.config import ConfigFile, StackedConfig, apply_instead_of
from dulwich.errors import PackedRefsException
from dulwich.refs import HEADREF, DiskRefsContainer, SymrefLoop

from hypotree.model import windows
from hypotree.model.callers import UNKNOWN_CHANGES

TIMEOUT_S = 1.0
REST_AFTER_HANG_S = 60.0

_COMMIT = re.compile(rb"[0-9a-f]{40}|[0-9a-f]{64}")
_EDITED_SUBMODULE = re.compile(rb"^\+Subproject commit \w+-dirty$", re.MULTILINE)
_SUBMODULE_PATH = re.compile(rb":\d+ 160000 [^\0]+\0([^\0]+)\0")
_REFTABLE_STUB = b"ref: refs/heads/.invalid"
# A hook that starts us exports these, and they would point git at the hook's own repository.
_REDIRECTING_VARIABLES = frozenset(
    {"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS"}
)


class _GitFailed(Exception):
    """Git is missing, too slow, or refuses the repository."""


@dataclass(frozen=True)
class Head:
    """What is checked out. An unborn branch has no commit, and a detached HEAD no branch."""

    commit: str | None
    branch: str | None


class Repository:
    """One git worktree. Its public methods never raise, even if git or its files are broken."""

    def __init__(self, root: Path, git_dir: Path) -> None:
        self.root = root
        self._git_dir = git_dir
        self._common_dir = (git_dir / os.fsdecode(_read(git_dir / "commondir"))).resolve()
        self._refs = DiskRefsContainer(self._common_dir, git_dir)
        self._refs_lock = threading.Lock()  # dulwich's cache of packed refs is not thread-safe
        self._resting_until = float("-inf")
        self._reftable_heads: dict[tuple[bytes, ...], Head] = {}

    @classmethod
    def find(cls, start: Path) -> Self | None:
        """Find the innermost worktree that holds `start`."""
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
        settings = _read_config(self._common_dir / "config", includes=False)
        with suppress(KeyError):
            return (self._common_dir / os.fsdecode(settings.get("core", "worktree"))).resolve()
        return self._common_dir.parent if self._common_dir.name == ".git" else self._common_dir

    def remote_url(self, environ: Mapping[str, str] = os.environ) -> str | None:
        """Return the URL of `origin`, else of the first remote by name. It may hold credentials.

        `include.path` and `insteadOf` are followed. The latter may be in the user's own settings.
        """
        own = _read_config(self._common_dir / "config", includes=True)
        if url := _first_remote(own):
            shared = [_read_config(path, includes=True) for path in _shared_config_files(environ)]
            with suppress(UnicodeError, IndexError):  # a rewrite that dulwich cannot read
                return apply_instead_of(StackedConfig([*shared, own]), url)
        return url

    def written_remote_url(self) -> str | None:
        """Return the remote's URL as the repository's own config file spells it."""
        return _first_remote(_read_config(self._common_dir / "config", includes=False))

    def head(self) -> Head:
        if _read(self._git_dir / "HEAD") == _REFTABLE_STUB:
            return self._reftable_head()
        try:
            with self._refs_lock:
                names, commit = self._refs.follow(HEADREF)
        # StopIteration is how dulwich reports an empty packed-refs file.
        except (OSError, ValueError, StopIteration, SymrefLoop, PackedRefsException):
            return Head(None, None)
        return _head_of(commit or b"", names[-1] if names[1:] else b"")

    def changes_digest(self, ignore: Sequence[Path] = ()) -> str | None:
        """Hash the edits to tracked files, staged or not, and in submodules. None if none.

        If git fails, the code may have changed, so the digest is one that equals no other.
        `ignore` lists files and folders to leave out, absolute or relative to `root`.
        """
        try:
            patch = self._patch([(self.root / path).resolve() for path in ignore])
        except _GitFailed:
            return UNKNOWN_CHANGES + secrets.token_hex(8)
        return hashlib.sha256(patch).hexdigest()[:12] if patch else None

    def _patch(self, ignored: Sequence[Path]) -> bytes:
        excluded = [
            f":(exclude,literal){path.relative_to(self.root).as_posix()}"
            for path in ignored
            if path.is_relative_to(self.root)
        ]
        # With no commit yet, compare with the empty tree.
        base = self.head().commit or self._run("hash-object", "-t", "tree", "--stdin").decode()
        scope = ("--ignore-submodules=untracked", base.strip(), "--", ".", *excluded)
        # Unlike `git diff`, this never rewrites the index and ignores the user's diff settings.
        # The full index line is what tells two edits of a binary file apart.
        patch = self._run(
            *("diff-index", "--patch", "--unified=0", "--full-index", "--no-ext-diff"),
            *("--no-textconv", *scope),
        )
        # The patch says only that a submodule has edits, and not which.
        if _EDITED_SUBMODULE.search(patch):
            for path in _SUBMODULE_PATH.findall(self._run("diff-index", "--raw", "-z", *scope)):
                submodule = Repository.find(self.root / os.fsdecode(path))
                if submodule and self.root in submodule.root.parents:
                    patch += path + submodule._patch(ignored)
        return patch

    def _reftable_head(self) -> Head:
        """Ask git about its binary ref store, but only when the list of tables has changed."""
        tables = tuple(
            _read(folder / "reftable" / "tables.list")
            for folder in (self._git_dir, self._common_dir)
        )
        if known := self._reftable_heads.get(tables):
            return known
        try:
            commit = self._run("rev-parse", "--quiet", "--verify", "HEAD")
            ref = self._run("symbolic-ref", "--quiet", "HEAD")
        except _GitFailed:
            return Head(None, None)
        head = _head_of(commit.strip(), ref.strip())
        self._reftable_heads = {tables: head}
        return head

    def _run(self, *arguments: str) -> bytes:
        if monotonic() < self._resting_until:
            raise _GitFailed
        try:
            return _run_git(self.root, arguments)
        except subprocess.TimeoutExpired:
            self._resting_until = monotonic() + REST_AFTER_HANG_S
        except OSError:
            pass
        raise _GitFailed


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


def _shared_config_files(environ: Mapping[str, str]) -> Iterator[Path]:
    """Yield the machine's and the user's git config files, which need not exist."""
    if not environ.get("GIT_CONFIG_NOSYSTEM"):
        yield Path(environ.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig"))
    if "GIT_CONFIG_GLOBAL" in environ:
        yield Path(environ["GIT_CONFIG_GLOBAL"])
    elif home := environ.get("HOME") or environ.get("USERPROFILE"):
        yield Path(environ.get("XDG_CONFIG_HOME") or Path(home, ".config"), "git", "config")
        yield Path(home, ".gitconfig")


def _read_config(path: Path, *, includes: bool) -> ConfigFile:
    try:
        return ConfigFile.from_path(path, file_opener=_open_config, expand_includes=includes)
    except (OSError, ValueError):  # a folder that we may not enter, or includes nested too deeply
        return ConfigFile()


def _open_config(path: str | os.PathLike[str]) -> BytesIO:
    """Open a git config file without the lines that dulwich rejects.

    One bad line must not hide the remote, which would open another workspace.
    """
    content = _read(Path(path)) if Path(path).is_file() else b""  # a pipe might never end
    if not _is_valid_config(content):
        start = b"[none]\n"
        lines = (re.sub(rb'\s+"', b' "', line, count=1) for line in content.splitlines())
        content = start + b"\n".join(line for line in lines if _is_valid_config(start + line))
    return BytesIO(content)


def _is_valid_config(content: bytes) -> bool:
    try:
        ConfigFile.from_file(BytesIO(content), expand_includes=False)
    except ValueError:
        return False
    return True


def _first_remote(settings: ConfigFile) -> str | None:
    urls = {
        section[1]: url
        for section in settings.sections()
        if section[0].lower() == b"remote"
        and section[1:]
        and (url := next(settings.get_multivar(section, "url"), None))
    }
    return os.fsdecode(urls.get(b"origin", urls[min(urls)])) if urls else None


def environment_for_git() -> dict[str, str]:
    environ = {key: value for key, value in os.environ.items() if key not in _REDIRECTING_VARIABLES}
    return environ | {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}


def _run_git(root: Path, arguments: Sequence[str]) -> bytes:
    """Run git and return its output. With `--quiet`, exit code 1 is git's "no", and no failure."""
    # A file, not a pipe: reading a pipe waits for every child of git that inherited it.
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            ["git", *arguments],
            cwd=root,
            env=environment_for_git(),
            stdin=subprocess.DEVNULL,  # ours carries the MCP requests
            stdout=output,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=windows.OWN_PROCESS_GROUP,
        )
        try:
            exit_code = process.wait(TIMEOUT_S)
        finally:
            if process.returncode is None:
                _kill_with_children(process)
        if exit_code == 1 and "--quiet" in arguments:
            return b""
        if exit_code != 0:
            raise _GitFailed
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

"""A temporary git worktree, so that commits can be tried and the user's own checkout left alone.

with Worktree(repository.root, "HEAD") as tree:
    tree.check_out(commit)
    subprocess.run(command, cwd=tree.root)
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from hypotree.model import windows
from hypotree.model.errors import Refusal
from hypotree.model.text import clip
from hypotree.project.git import environment_for_git
from hypotree.runner import reaper


def git(folder: Path, *arguments: str, variables: Mapping[str, str] | None = None) -> str:
    """Run git to its end, and return its output. A failure is refused in git's own words."""
    try:
        ended = subprocess.run(
            # The user's hooks are for their own checkouts.
            ["git", "-c", f"core.hooksPath={os.devnull}", *arguments],
            cwd=folder,
            env=environment_for_git() | dict(variables or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
            start_new_session=True,  # Ctrl-C must not stop it halfway.
            creationflags=windows.OWN_PROCESS_GROUP,
        )
    except OSError as error:
        raise Refusal(f"git could not be started: {error.strerror}.") from None
    if ended.returncode:
        raise Refusal(f"git failed: {clip(ended.stderr.strip(), 500)}")
    return ended.stdout.strip()


def commit_named(root: Path, name: str) -> str:
    """The full id of the commit that a branch, a tag or a short id stands for."""
    try:
        return git(root, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    except Refusal as refusal:
        raise Refusal(f"No commit {clip(name)!r} was found. {refusal}") from None


class Worktree:
    """A detached checkout of `commit` in a temporary folder, which exists inside a `with` block.

    A watchdog process removes it, and git's record of it, even if this process is killed.
    """

    def __init__(self, repository: Path, commit: str) -> None:
        self._repository, self._commit = repository, commit

    def __enter__(self) -> Self:
        folder = Path(tempfile.mkdtemp(prefix="hypotree-")).resolve()
        self.root = folder / folder.name  # git names its record after the last part.
        """The top of the checkout."""
        self._watchdog = reaper.Watchdog()
        try:
            self._watchdog.remove_at_exit(folder)
            records = git(self._repository, "rev-parse", "--git-common-dir")
            self._watchdog.remove_at_exit(self._repository / records / "worktrees" / folder.name)
            git(self._repository, "worktree", "add", "--detach", "--", str(self.root), self._commit)
            self._commit = git(self.root, "rev-parse", "HEAD")
        except BaseException:
            self._watchdog.close()
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._watchdog.close()

    def check_out(self, commit: str) -> None:
        """Move to a commit. What was built from another is removed, as it would mislead."""
        if commit != self._commit:
            git(self.root, "checkout", "--quiet", "--force", "--detach", commit, "--")
            git(self.root, "clean", "--quiet", "-ffdx")
            self._commit = commit

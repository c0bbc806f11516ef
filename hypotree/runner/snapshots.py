"""Saves a working tree as a commit, without touching its files, its index or any branch."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from hypotree.model.errors import Refusal
from hypotree.runner.worktree import git

# Git collects no commit that a ref leads to, and neither pushes nor fetches these.
_REFS = "refs/hypotree/"
_AUTHOR = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "hypotree"), ("EMAIL", "hypotree@localhost"))
}


def working_tree(root: Path, leaving_out: Iterable[Path] = ()) -> str:
    """Store every file that git does not ignore, new ones too, and return the tree's id."""
    own_index = root / git(root, "rev-parse", "--git-path", "index")
    with TemporaryDirectory(prefix="hypotree-") as folder:
        index = Path(folder, "index")
        if own_index.exists():
            shutil.copy2(own_index, index)  # It spares reading the files that have not changed.

        def on_the_copy(*arguments: str) -> str:
            settings = ("--literal-pathspecs", "-c", "core.splitIndex=false")
            return git(root, *settings, *arguments, variables={"GIT_INDEX_FILE": str(index)})

        on_the_copy("update-index", "-q", "--unmerged", "--really-refresh")
        on_the_copy("add", "--all")
        if paths := [str(path) for path in leaving_out if path.is_relative_to(root)]:
            on_the_copy("reset", "--quiet", "HEAD", "--", *paths)
        return on_the_copy("write-tree")


def tree_of(root: Path, commit: str) -> str:
    return git(root, "rev-parse", f"{commit}^{{tree}}")


def commit_of(root: Path, tree: str, message: str) -> str:
    """A commit of that tree: HEAD if it is one, or else a new child of HEAD."""
    if tree == tree_of(root, "HEAD"):
        return git(root, "rev-parse", "HEAD")
    arguments = ("commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", message, tree)
    return git(root, *arguments, variables=_AUTHOR)


def holds_edit(root: Path, before: str, after: str) -> bool:
    """Whether the working tree has the edit between two commits, so that it could be undone."""
    with TemporaryDirectory(prefix="hypotree-") as folder, suppress(Refusal):
        patch = str(Path(folder, "patch"))
        git(root, "diff-tree", "--binary", "-U1", f"--output={patch}", before, after, "--")
        git(root, "apply", "--reverse", "--check", patch)
        return True
    return False


def preserve(root: Path, commit: str) -> None:
    git(root, "update-ref", _REFS + commit, commit)

"""Real repositories for tests, made without the developer's own git settings."""

import os
import shutil
import subprocess

# Found once, so that a test can hide git from the code under test and still use it.
GIT = shutil.which("git")
SETTINGS = ("user.name=Test", "user.email=test@example.com", "protocol.file.allow=always")


def git(folder, *arguments):
    environ = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    options = [word for setting in SETTINGS for word in ("-c", setting)]
    output = subprocess.check_output([GIT, *options, *arguments], cwd=folder, env=environ)
    return output.decode().strip()


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", "Work")
    return git(folder, "rev-parse", "HEAD")


def make_repo(folder, *init_options):
    """A repository on `main` whose one commit holds `train.py`."""
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--quiet", "--initial-branch=main", *init_options)
    (folder / "train.py").write_text("rate = 1\n")
    commit(folder)
    return folder


def add_worktree(repo, folder):
    git(repo, "worktree", "add", "--quiet", "-b", folder.name, folder)
    return folder

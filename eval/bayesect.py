"""Plays a flaky history with `git_bayesect`, by its own command and in a real repository."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

_MOST_RUNS = 20_000
_RESOLUTION = 1_000_000
# Takes the next draw from a list that was made in advance, so that a seed repeats its game.
_TEST = """
read -r count < ../count; echo $((count + 1)) > ../count
read -r revision < revision
draw=$(sed -n "$((count + 1)){p;q}" ../draws)
if [ "$revision" -ge "$1" ]; then [ "$draw" -ge "$2" ]; else [ "$draw" -ge "$3" ]; fi
"""
_ENVIRONMENT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def play(
    program: Path, revisions: int, first_bad: int, rates: tuple[float, float], rng: Random
) -> tuple[int, int]:
    """Return how many runs it took to be 95% sure, and the revision that it then named."""
    with _history(revisions) as (repository, commits):
        draws = (f"{int(rng.random() * _RESOLUTION)}\n" for _ in range(_MOST_RUNS))
        (repository.parent / "draws").write_text("".join(draws), encoding="utf-8")
        (counter := repository.parent / "count").write_text("0\n", encoding="utf-8")
        limits = [str(round(rate * _RESOLUTION)) for rate in rates]
        _output(repository, program, "start", "--old", commits[0], "--new", commits[-1])
        said = _output(repository, program, "run", "sh", "-c", _TEST, "sh", str(first_bad), *limits)
        [named] = re.findall(r"converged to ([0-9a-f]+)", said)
        [revision] = (at for at, commit in enumerate(commits) if commit.startswith(named))
        return int(counter.read_text(encoding="utf-8")), revision


@contextmanager
def _history(revisions: int) -> Iterator[tuple[Path, list[str]]]:
    """A repository in which the file `revision` holds the number of each commit, from 0."""
    stream = "".join(
        f"commit refs/heads/main\ncommitter Test <test@example.com> {at} +0000\ndata 0\n"
        f"M 644 inline revision\ndata <<END\n{at}\nEND\n"
        for at in range(revisions)
    )
    with TemporaryDirectory() as folder:
        (repository := Path(folder, "repository")).mkdir()
        _output(repository, "git", "init", "--initial-branch=main")
        _output(repository, "git", "fast-import", stdin=stream)
        _output(repository, "git", "reset", "--hard")
        yield repository, _output(repository, "git", "rev-list", "--reverse", "main").split()


def _output(folder: Path, *words: str | Path, stdin: str = "") -> str:
    return subprocess.run(
        words,
        cwd=folder,
        env=os.environ | _ENVIRONMENT,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        check=True,
    ).stdout

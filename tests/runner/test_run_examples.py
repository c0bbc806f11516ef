"""The examples, run by the commands that their plans give."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def run_example(cli, name):
    shutil.copytree(EXAMPLES / name, ".", dirs_exist_ok=True)
    command = Path("plan.yaml").read_text().partition("#   hypotree ")[2].splitlines()[0]
    words = [sys.executable if word == "python3" else word for word in shlex.split(command)]
    return json.loads(cli("--seed", "1", words[0], "--json", *words[1:]))


@pytest.mark.slow
def test_tuning_finds_the_width_of_a_reading(cli):
    report = run_example(cli, "tuning")
    assert report["best"]["answers"]["delta"] == "8"
    assert report["runs"] <= report["budget"]


@pytest.mark.slow
def test_ranges_find_a_close_fit_within_the_size_limit(cli):
    report = run_example(cli, "ranges")
    again = subprocess.check_output(shlex.split(report["best"]["command"]), text=True)
    printed = dict(line.split(": ") for line in again.splitlines())
    assert float(printed["error"]) == report["best"]["value"] < 0.15
    assert int(printed["model_bytes"]) <= 100


def test_the_two_flags_are_found(cli):
    [cause] = run_example(cli, "two-flag-bug")["causes"]
    assert cause["answers"] == {"encoding": "utf-16", "writes": "by-row"}


@pytest.mark.slow
@pytest.mark.needs("sh", "sed", "seq", "mktemp")
def test_both_causes_of_the_flaky_test_are_found():
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONHASHSEED"} | {"PATH": path}
    script = ["sh", str(EXAMPLES / "flaky-test" / "investigate.sh")]
    ended = subprocess.run(script, env=environment, capture_output=True, text=True, check=True)
    assert "Likeliest: cause=race + cause=order and no other" in ended.stdout
    assert "Every goal is met." in ended.stderr


@pytest.mark.slow
@pytest.mark.needs("sh", "git")
def test_the_commit_that_made_a_test_flaky_is_found():
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    # The hash seeds are really random, so a miss is made too unlikely to matter.
    words = ["sh", EXAMPLES / "bisect.sh", "--confidence", "0.9999"]
    environ = os.environ | {"PATH": path, "PYTHONHASHSEED": "random"}
    report = subprocess.check_output(words, env=environ, text=True)
    assert "Simplify the removal of duplicates" in report


@pytest.mark.slow
@pytest.mark.needs("sh", "git")
def test_only_the_idea_that_is_faster_and_right_is_committed():
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    words = ["sh", EXAMPLES / "keep-or-discard" / "loop.sh"]
    report = subprocess.check_output(words, env=os.environ | {"PATH": path}, text=True)
    assert "Reject c1" in report
    assert "Discard c3" in report
    assert report.endswith("Committed: Use a dictionary\nCommitted: List the distinct words\n")
    assert report.count("Committed") == 2

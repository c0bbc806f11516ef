"""The examples, run by the commands that their plans give."""

import json
import shlex
import shutil
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def run_example(cli, name):
    shutil.copytree(EXAMPLES / name, ".", dirs_exist_ok=True)
    command = Path("plan.yaml").read_text().partition("#   hypotree ")[2].splitlines()[0]
    words = [sys.executable if word == "python3" else word for word in shlex.split(command)]
    return json.loads(cli("--seed", "1", words[0], "--json", *words[1:]))


def test_tuning_finds_the_width_of_a_reading(cli):
    report = run_example(cli, "tuning")
    assert report["best"]["answers"]["delta"] == "8"
    assert report["runs"] <= report["budget"]


def test_the_two_flags_are_found(cli):
    [cause] = run_example(cli, "two-flag-bug")["causes"]
    assert cause["answers"] == {"encoding": "utf-16", "writes": "by-row"}

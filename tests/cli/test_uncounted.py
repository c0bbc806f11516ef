"""`--assumes`, `--where` and labels: the ways in which results come not to count."""

import sys
from pathlib import Path

import pytest

HPLC2 = 'label(Id, "instrument", "hplc2")'
LEAVE_A_TRACE = ["--", sys.executable, "-c", "open('ran', 'w')"]


@pytest.fixture(autouse=True)
def nodes(cli):
    for node_id in ("timer", "fork", "sieve"):
        cli("add", node_id)


def test_results_fall_with_what_they_assumed_and_mending_it_does_not_bring_them_back(cli):
    cli("record", "timer", "pass")
    cli("record", "fork", "pass", "--assumes", "timer")
    cli("record", "sieve", "fail", "--assumes", "timer")
    warning = cli.run("record", "timer", "fail", "--depth", "2").stderr
    assert "2 results discounted (2, 3)" in warning
    assert "Most worth measuring again: 'fork', 'sieve'" in warning
    cli("record", "timer", "pass", "--depth", "2", "--supersedes")
    assert cli.statuses() == {"timer": "VERIFIED", "fork": "UNTESTED", "sieve": "UNTESTED"}
    assert "was discounted: it assumes timer, which failed" in cli("why", "fork")
    cli("record", "fork", "pass", "--assumes", "timer")
    assert cli.statuses()["fork"] == "VERIFIED"


def test_a_run_falls_with_what_it_assumed(cli):
    cli("run", "--node", "fork", "--assumes", "timer", *LEAVE_A_TRACE)
    assert cli.statuses()["fork"] == "VERIFIED"
    cli("record", "timer", "fail")
    assert cli.statuses()["fork"] == "UNTESTED"


@pytest.mark.parametrize("mode", [[], ["--diagnose"]], ids=["search", "diagnosis"])
@pytest.mark.slow
def test_discounted_runs_are_made_again(cli, mode):
    Path("plan.yaml").write_text("questions: {a: [1, 2], b: [1, 2]}\ngoal: It works\n")
    fails = "{a}{b} == 22" if mode else "{a}{b} != 22"
    script = f"open('runs', 'a').write('x'); exit({fails})"
    run = ["run", "plan.yaml", *mode, "--assumes", "timer", "--", sys.executable, "-c", script]
    cli(*run)
    cli("record", "timer", "fail")
    Path("runs").unlink()
    refusal = cli.run(*run, exits=1).stderr
    assert "'timer' has failed" in refusal
    assert "--supersedes" in refusal
    assert not Path("runs").exists()
    cli("record", "timer", "pass", "--supersedes")
    cli(*run)
    assert Path("runs").exists()


@pytest.mark.parametrize(
    ("node_id", "assumed", "words"),
    [
        ("fork", "timr", "Did you mean 'timer'"),
        ("fork", "fork", "cannot assume"),
        ("fork", "sieve", "one level"),
        ("timer", "fork", "one level"),
    ],
)
def test_a_bad_assumption_is_refused_before_anything_runs(cli, node_id, assumed, words):
    cli("record", "sieve", "pass", "--assumes", "timer")
    assert words in cli.error("record", node_id, "pass", "--assumes", assumed)
    assert words in cli.error("run", "--node", node_id, "--assumes", assumed, *LEAVE_A_TRACE)
    assert not Path("ran").exists()


def test_results_are_supposed_away_and_undone_by_a_label(cli):
    cli("record", "fork", "pass", "--metric", "instrument=hplc2")
    cli("record", "sieve", "pass", "--metric", "instrument=hplc1")
    assert "That would move 1 belief" in cli("what-if", "--where", HPLC2)
    assert cli.statuses()["fork"] == "VERIFIED"
    assert cli.json("undo", "--where", HPLC2, "-m", "miscalibrated")["evidence_ids"] == [1]
    assert "No result matches" in cli.run("undo", "--where", HPLC2).stderr
    assert cli.statuses() == {"timer": "UNTESTED", "fork": "UNTESTED", "sieve": "VERIFIED"}


def test_results_are_moved_by_a_label(cli):
    cli("record", "fork", "pass", "--metric", "instrument=hplc2")
    assert "moved to 'sieve'" in cli.run("undo", "--where", HPLC2, "--move-to", "sieve").stderr
    assert cli.statuses() == {"timer": "UNTESTED", "fork": "UNTESTED", "sieve": "VERIFIED"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--where", ""], "blank"),
        (["1", "--where", HPLC2], "either"),
        (["--where", "node(N)"], "Id"),
    ],
)
def test_a_bad_query_undoes_nothing(cli, arguments, words):
    cli("record", "fork", "pass", "--metric", "instrument=hplc2")
    assert words in cli.error("undo", *arguments)
    assert cli.statuses()["fork"] == "VERIFIED"


@pytest.mark.parametrize(
    ("given", "metrics"),
    [
        ("instrument=hplc2", {"instrument": "hplc2"}),
        ("python=3.10.1", {"python": "3.10.1"}),
        ("flags=mode=fast", {"flags": "mode=fast"}),
        ('python="3.10"', {"python": "3.10"}),
        ('flags="level=2"', {"flags": "level=2"}),
        ("recall@k=5=0.5", {"recall@k=5": 0.5}),
    ],
)
def test_a_metric_is_a_number_or_a_label(cli, given, metrics):
    cli("record", "fork", "pass", "--metric", given)
    assert cli.json("log")[-1]["payload"]["evidence"]["metrics"] == metrics


@pytest.mark.parametrize(
    "given", ["ms", "=a", "ms=", "ms=1,5", "ms=1,234,567", "ms=12 ms", "ms=5%", "ms=nan", "ms=inf"]
)
def test_a_mistyped_number_is_not_taken_for_a_label(cli, given):
    assert "--metric" in cli.error("record", "fork", "pass", "--metric", given, exits=2)

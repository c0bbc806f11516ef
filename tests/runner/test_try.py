"""`hypotree try`, in real repositories."""

import json
import os
import signal
from pathlib import Path

import pytest
from project.git_repos import commit, git, make_repo
from runner.test_running import eventually

pytestmark = [
    pytest.mark.skipif(os.name == "nt", reason="the commands are shell scripts"),
    pytest.mark.slow,
]


@pytest.fixture
def repo(cli):
    """The "code" is the file `out`, which the command prints."""
    Path("out").write_text("ms: 100 kb: 1\n")
    return make_repo(Path.cwd())


def attempt(cli, out, *options, script="cat out", exits=0):
    Path("out").write_text(f"{out}\n")
    ended = cli.run("try", "Edit", "--json", *options, "--", "sh", "-c", script, exits=exits)
    return json.loads(ended.stdout) if ended.stdout else ended.stderr


def state(repo):
    index = (repo / ".git" / "index").read_bytes()
    return index, *(git(repo, *words) for words in (["branch", "-v"], ["worktree", "list"]))


def test_an_uncommitted_best_is_measured_by_its_own_code(cli, repo):
    Path("new").write_text("ms: 50\n")
    git(repo, "update-index", "--assume-unchanged", "out")
    before, script = state(repo), "cat out; cat new || true"
    kept = attempt(cli, "ms: 90", "--min", "ms", script=script)
    assert (kept["verdict"], kept["best"]["value"]) == ("keep", 50)
    git(repo, "gc", "--quiet", "--prune=now")
    assert git(repo, "show", f"{kept['commit']}:out") == "ms: 90"
    Path("new").unlink()
    assert attempt(cli, "ms: 70", script=script, exits=3)["verdict"] == "discard"
    assert attempt(cli, "ms: 20", script=script)["best"]["gain"] == 80
    rows = cli.json("results")
    assert [(row["verdict"], row["ms"]) for row in rows[1:]] == [
        ("keep", 50),
        ("discard", 70),
        ("keep", 20),
    ]
    assert rows[1]["results"] > 2
    assert state(repo) == before
    assert "Leave out --best-at" in attempt(cli, "ms: 1", "--best-at", "HEAD", exits=1)


def test_what_fails_is_rejected_and_what_is_unmeasured_has_no_verdict(cli, repo):
    goal = ("--min", "ms", "--exact", "--constraint", "kb <= 2")
    assert "Give --min" in attempt(cli, "ms: 1", exits=1)
    assert "Nothing has changed" in attempt(cli, "ms: 100 kb: 1", *goal, exits=1)
    assert "kb" in attempt(cli, "ms: 1 kb: 3", *goal, exits=3)["why"]
    assert attempt(cli, "", *goal, script="exit 1", exits=3)["verdict"] == "reject"
    assert "`kb: NUMBER`" in attempt(cli, "ms: 1", exits=4)
    assert "timed out" in attempt(cli, "", "--timeout", "0.05", script="sleep 9", exits=4)
    assert "files changed" in attempt(cli, "ms: 1 kb: 1", script="cat out; : > out", exits=4)
    assert "differs in its metric" in attempt(cli, "ms: 1", "--max", "ms", exits=1)
    assert "relative path" in cli.error("try", "Edit", "--", "cat", str(repo / "out"))
    assert len(cli.json("results")) == 3


def test_a_best_that_cannot_run_in_a_worktree_is_not_blamed(cli, repo):
    Path("bench").write_text("cat out\n")
    assert "added later" in attempt(cli, "ms: 1", "--min", "ms", script=". ./bench", exits=4)
    assert cli.json("results") == []


def test_a_best_of_unknown_code_is_never_guessed(cli, repo):
    cli("add", "base")
    cli("add", "G", "--baseline", "base", "--min", "ms", "--noisy")
    Path("out").write_text("ms: 80\n")
    cli("record", "base", "--value", "80")
    best = commit(repo)
    assert "--best-at" in attempt(cli, "ms: 10", exits=4)
    found = attempt(cli, "ms: 10", "--best-at", best)
    assert (found["node_id"], found["best"]["gain"]) == ("c1", 70)


def test_the_command_s_own_time_can_be_the_metric(cli, repo):
    Path("out").write_text("0.5\n")
    commit(repo)
    found = attempt(cli, "0", "--min", "duration_s", "--exact", script="sleep $(cat out)")
    assert found["best"]["gain"] > 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_nothing_is_left_after_a_stop(cli, repo, tmp_path, stop):
    Path("out").write_text("ms: 1\n")
    before, place = state(repo), tmp_path / "place"
    script = f"pwd > {place}.new; mv {place}.new {place}; sleep 60"
    with cli.spawn("try", "Edit", "--min", "ms", "--", "sh", "-c", script) as process:
        eventually(place.exists)
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode in (130, -signal.SIGKILL)
    eventually(lambda: not Path(place.read_text().strip()).exists() and state(repo) == before)


def test_code_that_was_rejected_is_noticed_and_each_commit_holds_what_was_measured(cli, repo):
    script = "cat out; cat cache || true"
    first = attempt(cli, "ms: 90", "--min", "ms", "--exact", script=script)["commit"]
    Path("cache").write_text("ms: 50\n")
    attempt(cli, "ms: 90", script=script)
    cli("record", "c2", "fail")
    assert f"commit {first[:7]}" in cli("why", "c1")
    assert "no pass of its own" not in cli("brief")

    def warnings(out):
        Path("out").write_text(out)
        return " ".join(cli.run("try", "Edit", "--", "sh", "-c", script).stderr.split())

    assert (
        f"'c2', which was rejected, so the verdict is on both. The code of 'c1' is {first[:12]}"
        in (warnings("ms: 80\n"))
    )
    Path("cache").unlink()
    assert "rejected" not in warnings("ms: 10\n")

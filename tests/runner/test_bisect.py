"""`hypotree bisect`, in real repositories."""

import json
import os
import signal
from pathlib import Path

import pytest
from project.git_repos import commit, git, make_repo
from runner.test_running import eventually

from hypotree.runner.worktree import Worktree

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the commands are shell scripts")


@pytest.fixture
def commits(cli):
    """Ten commits. The file `n` holds the number of each."""
    make_repo(Path.cwd())
    return [numbered(number) for number in range(10)]


def numbered(number):
    Path("n").write_text(f"{number}\n")
    return commit(Path.cwd())


def words(good, script, *options):
    return ["bisect", good, "HEAD", *options, "--", "sh", "-c", f"read n < n; {script}"]


def bisect(cli, good, script, *options, exits=0):
    return json.loads(cli(*words(good, script, "--json", *options), exits=exits))


def worktrees():
    return git(Path.cwd(), "worktree", "list").count("\n") + 1


def test_it_finds_the_commit_and_leaves_the_checkout_alone(cli, commits):
    Path("n").write_text("edited\n")
    script = "[ ! -e built ] || exit 125; touch built; [ $n -lt 6 ]"
    report = bisect(cli, commits[0], script)
    assert (report["first_bad"], report["merge"]) == (commits[6], None)
    assert git(Path.cwd(), "status", "--short", "--branch") == "## main\n M n"
    assert (worktrees(), cli.json("call", "get_goal_status")["total_nodes"]) == (1, 0)
    assert "No run was new" in cli(*words(commits[0], script))
    [goal] = cli.json("--db", report["store"], "call", "get_goal_status")["goals"]
    assert goal["met"]


def test_skipped_commits_leave_several_suspects(cli, commits):
    script = "[ $n != 4 -a $n != 5 ] || exit 125; [ $n -lt {} ]"
    assert bisect(cli, commits[0], script.format(8))["first_bad"] == commits[8]
    report = bisect(cli, commits[0], script.format(5), exits=3)
    assert (report["first_bad"], report["suspects"]) == (None, commits[4:7])


def test_a_flaky_history_is_bisected(cli, commits, tmp_path):
    script = f"echo >> {tmp_path}/calls; [ $n -lt 3 -o $(($(wc -l < {tmp_path}/calls) % 3)) = 0 ]"
    report = bisect(cli, commits[0], script, "--flaky")
    assert (report["first_bad"], report["causes"][0]["support"]) == (commits[3], "odds")


def test_a_merge_is_named_as_one(cli, commits):
    here = Path.cwd()
    git(here, "checkout", "--quiet", "-b", "side", commits[2])
    on_side = commit(here)
    Path("bug").touch()
    culprit = commit(here)
    git(here, "checkout", "--quiet", "main")
    git(here, "merge", "--quiet", "--no-edit", "side")
    report = bisect(cli, commits[0], "[ ! -e bug ]")
    assert report["first_bad"] == git(here, "rev-parse", "HEAD")
    assert f"to {culprit[:12]}" in report["merge"]
    assert bisect(cli, on_side, "[ ! -e bug ]")["first_bad"] == culprit


def test_ends_that_are_wrong_are_named(cli, commits):
    assert "bad commit works" in bisect(cli, commits[0], "true", exits=4)["message"]
    assert "good commit fails" in bisect(cli, commits[0], "false", exits=4)["message"]
    assert "not an ancestor" in cli.error("bisect", "HEAD", commits[0], "--", "true")
    assert "same commit" in cli.error("bisect", "HEAD", "main", "--", "true")
    assert "No commit 'v9'" in cli.error("bisect", "v9", "HEAD", "--", "true")


@pytest.mark.slow
def test_an_untracked_script_is_warned_of_and_an_edited_one_starts_again(cli, commits):
    script = Path("check.sh").resolve()
    for first_bad in (3, 7):
        script.write_text(f"read n < n; [ $n -lt {first_bad} ]")
        found = cli("bisect", commits[0], "HEAD", "--", "sh", str(script))
        assert f"The first bad commit is {commits[first_bad][:12]}" in found
    warned = cli.run("bisect", commits[0], "HEAD", "--", "sh", "check.sh", exits=4).stderr
    assert "'check.sh' is not in every commit" in warned


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_the_worktree_is_removed_however_it_ends(cli, commits, tmp_path, name):
    where = tmp_path / "where"
    with cli.spawn(*words(commits[0], f"pwd > {where}.tmp; mv {where}.tmp {where}; sleep 60")) as p:
        eventually(where.exists)
        p.send_signal(getattr(signal, name))
        p.communicate()
    eventually(lambda: worktrees() == 1 and not Path(where.read_text().strip()).parent.exists())


def test_a_worktree_runs_no_hooks_and_goes_with_its_read_only_parts(commits):
    hook = Path(".git/hooks/post-checkout")
    hook.write_text(f"#!/bin/sh\ntouch {Path.cwd()}/hooked\n")
    hook.chmod(0o755)
    with Worktree(Path.cwd(), "HEAD") as tree:
        tree.check_out(commits[1])
        assert (tree.root / "n").read_text() == "1\n"
        (tree.root / "cache" / "inner").mkdir(parents=True)
        (tree.root / "cache").chmod(0o500)
    assert (tree.root.parent.exists(), Path("hooked").exists(), worktrees()) == (False, False, 1)

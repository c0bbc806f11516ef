"""Results in a real repository: their context, and when they go stale."""

import pytest
from lab import goal
from project.git_repos import add_worktree, commit, git, make_repo
from properties.invariants import check_against_replay, check_against_whole_solve


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "repo")


@pytest.fixture
def lab(repo, open_lab):
    lab = open_lab(project=repo)
    lab.create("a", "b", G=goal("a"))
    yield lab
    with lab.store() as store:
        check_against_whole_solve(store)
        check_against_replay(store)


def stale(lab):
    return set(lab.nodes(view="stale"))


def source(lab, node_id):
    newest = lab.call("get_evidence_history", node_id=node_id)[0]
    return newest["git_commit"], newest["git_branch"]


def test_a_fix_that_git_failed_to_report_is_not_contested(lab, repo, monkeypatch):
    monkeypatch.setenv("PATH", str(repo / "no-git"))
    lab.record(a=0)
    (repo / "train.py").write_text("rate = 2\n")
    lab.record(a=1)
    lab.expect(a="VERIFIED", G="VERIFIED")


def test_a_pass_is_stale_while_another_commit_is_checked_out(lab, repo):
    lab.record(a=1, b=0)
    tested = git(repo, "rev-parse", "HEAD")
    assert (source(lab, "a"), stale(lab)) == ((tested, "main"), set())
    commit(repo)
    assert stale(lab) == {"a"}
    lab.expect(a="VERIFIED", b="INVALIDATED", G="VERIFIED")
    assert lab.call("get_goal_status")["stale_beliefs"] == 1
    assert "another commit" in lab.call("what_would_change_my_mind")["beliefs"][0]["weakest_link"]
    git(repo, "checkout", "--quiet", tested)
    assert stale(lab) == set()


def test_a_new_pass_is_fresh(lab, repo):
    lab.record(a=1, b=1)
    commit(repo)
    lab.record(a=1)
    assert stale(lab) == {"b"}


def test_a_move_is_logged_once_and_never_by_a_read_only_process(lab, repo, open_lab):
    before = lab.log_length()
    commit(repo)
    open_lab(project=repo, read_only=True).statuses()
    assert lab.log_length() == before
    assert lab.statuses() == lab.statuses()
    assert lab.log_length() == before + 1


@pytest.mark.parametrize(
    ("change", "status"),
    [
        pytest.param(commit, "VERIFIED", id="commit"),
        pytest.param(lambda r: (r / "train.py").write_text("rate = 2"), "VERIFIED", id="edit"),
        pytest.param(lambda r: (r / "run.log").write_text("x"), "NEEDS_REVISION", id="untracked"),
    ],
)
def test_a_pass_overturns_a_failure_only_if_the_code_changed(lab, repo, change, status):
    lab.record(a=0)
    change(repo)
    lab.record(a=1)
    assert lab.status("a") == status


def test_a_worktree_records_its_own_commit(lab, repo, tmp_path, open_lab):
    folder = add_worktree(repo, tmp_path / "trial")
    ahead = commit(folder)
    lab.record(a=1)
    other = open_lab(project=folder)
    other.record(b=1)
    assert source(lab, "b") == (ahead, "trial")
    assert stale(other) == {"a"}
    assert stale(lab) == {"b"}


def test_each_worktree_sees_what_is_stale_for_itself(lab, repo, tmp_path, open_lab):
    folder = add_worktree(repo, tmp_path / "trial")
    commit(folder)
    lab.record(a=1)
    assert stale(open_lab(project=folder)) == {"a"}
    assert stale(lab) == set()


def test_recording_needs_no_git_program(lab, repo, monkeypatch):
    monkeypatch.setenv("PATH", "")
    lab.record(a=1)
    assert source(lab, "a") == (git(repo, "rev-parse", "HEAD"), "main")

import os
import subprocess
import sys
from pathlib import Path

import pytest
from project.git_repos import add_worktree, commit, git, make_repo

from hypotree.project import git as git_module
from hypotree.project.git import Head, Repository


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A busy machine must not look like a hanging git."""
    monkeypatch.setattr(git_module, "TIMEOUT_S", 60)


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "my lab")


@pytest.fixture
def fake_git(tmp_path, monkeypatch):
    def install(script):
        program = tmp_path / "bin" / "git"
        program.parent.mkdir(exist_ok=True)
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)

    return install


def test_find_walks_up_past_an_empty_git_folder(repo):
    (repo / "a" / ".git").mkdir(parents=True)
    found = Repository.find(repo / "a")
    assert found.root == found.main_root == repo


def test_find_outside_a_repository_or_with_a_dangling_pointer(tmp_path):
    assert Repository.find(tmp_path) is None
    (tmp_path / ".git").write_text("gitdir: gone\n")
    assert Repository.find(tmp_path) is None


def test_head_follows_commits_branches_and_detaching(repo):
    found = Repository.find(repo)
    latest = commit(repo)
    assert found.head() == Head(latest, "main")
    git(repo, "switch", "--quiet", "--create", "try/触媒")
    assert found.head() == Head(latest, "try/触媒")
    git(repo, "switch", "--quiet", "--detach")
    assert found.head() == Head(latest, None)


def test_head_reads_packed_refs_and_prefers_loose_ones(repo):
    found = Repository.find(repo)
    git(repo, "branch", "main-old")
    for _ in range(2):
        latest = commit(repo)
        assert found.head().commit == latest
        git(repo, "pack-refs", "--all")
        assert found.head() == Head(latest, "main")


def test_an_unborn_branch_has_no_commit(tmp_path):
    git(tmp_path, "init", "--quiet", "--initial-branch=trunk")
    found = Repository.find(tmp_path)
    assert found.head() == Head(None, "trunk")
    assert found.changes_digest() is None


def test_sha256_commits(tmp_path):
    repo = make_repo(tmp_path, "--object-format=sha256")
    assert Repository.find(repo).head().commit == git(repo, "rev-parse", "HEAD")


@pytest.mark.parametrize("damage", [b"", b"junk", b"ref: HEAD", b"ref: refs/\0", b"ref: \xff"])
def test_a_damaged_head_has_no_commit(repo, damage):
    found = Repository.find(repo)
    (repo / ".git" / "HEAD").write_bytes(damage)
    assert found.head().commit is None


def test_a_linked_worktree_has_its_own_head_and_the_main_root(repo, tmp_path):
    git(repo, "remote", "add", "origin", "https://example.com/a/b")
    linked = add_worktree(repo, tmp_path / "side")
    latest = commit(linked)
    found = Repository.find(linked)
    assert (found.root, found.main_root) == (linked, repo)
    assert found.head() == Head(latest, "side") != Repository.find(repo).head()
    assert found.remote_url() == "https://example.com/a/b"


def test_worktrees_of_a_bare_repository_agree_on_the_main_root(repo, tmp_path):
    bare = tmp_path / "bare.git"
    git(tmp_path, "clone", "--quiet", "--bare", repo, bare)
    for name in ("one", "two"):
        assert Repository.find(add_worktree(bare, tmp_path / name)).main_root == bare


@pytest.mark.needs("sed")
def test_a_submodule_is_a_repository_of_its_own(repo, tmp_path):
    git(repo, "submodule", "--quiet", "add", make_repo(tmp_path / "library"), "inner")
    inner = repo / "inner"
    found = Repository.find(inner)
    assert found.root == found.main_root == inner
    assert commit(inner) == found.head().commit
    assert Repository.find(add_worktree(inner, tmp_path / "side")).main_root == inner


def test_reftable_asks_git_only_when_the_tables_change(repo, fake_git):
    (repo / ".git" / "HEAD").write_text("ref: refs/heads/.invalid\n")
    tables = repo / ".git" / "reftable" / "tables.list"
    tables.parent.mkdir()
    found = Repository.find(repo)
    fake_git(f'[ "$1" = rev-parse ] && echo {"a" * 40} || echo refs/heads/main')
    assert found.head() == Head("a" * 40, "main")
    fake_git(f'[ "$1" = rev-parse ] && echo {"b" * 40}')
    assert found.head() == Head("a" * 40, "main")
    tables.write_text("newer.ref\n")
    assert found.head() == Head("b" * 40, None)


def test_the_remote_is_origin_or_else_the_first_by_name(repo):
    found = Repository.find(repo)
    assert found.remote_url() is None
    for name, expected in [("zeta", "zeta"), ("fork", "fork"), ("origin", "origin")]:
        git(repo, "remote", "add", name, f"https://example.com/{name}")
        assert found.remote_url() == f"https://example.com/{expected}"


@pytest.mark.parametrize(
    "config",
    [
        '[remote "origin"]\r\n\turl = host:a/b\r\n',
        '[Remote "origin"] URL=host:a/b ; why\n',
        '[remote.origin]\n# url = old\npushurl = other\nurl = "host:a#b" # why\n',
        '[remote "origin"]\nurl = host:a\\\n/b\nurl = mirror\n',
        '[core]\nfilemode\n[remote\t"origin"]\nurl = host:a/b\n',
        '[remote "bare"]\nfetch = a:b\n[remote "origin"]\nurl = host:a/b\n',
        '[include]\npath = missing\n[remote "origin"]\nurl = host:a/b\n',
        '[url "x:"]\ninsteadOf = h\n[url "y:"]\ninsteadOf = host:\n[remote "origin"]url = host:a\n',
        '[remote "origin"]\nurl = C:\\\\my lab\\\\\nfetch = a:b\n',
    ],
)
def test_the_remote_is_read_as_git_reads_it(repo, config):
    (repo / ".git" / "config").write_text(config)
    assert Repository.find(repo).remote_url({}) == git(repo, "remote", "get-url", "origin")


@pytest.mark.parametrize("damage", [b"<<<<<<< ours", b"[broken", b'name = "open', b"\xff\0"])
def test_a_damaged_line_does_not_hide_the_remote(repo, damage):
    (repo / ".git" / "config").write_bytes(damage + b'\n[remote "origin"]\nurl = host:a/b\n')
    assert Repository.find(repo).remote_url({}) == "host:a/b"


@pytest.mark.parametrize("damage", [b"", b"junk\n", b"^junk\n"])
def test_damaged_packed_refs_give_no_commit(repo, damage):
    git(repo, "pack-refs", "--all")
    (repo / ".git" / "packed-refs").write_bytes(damage)
    assert Repository.find(repo).head().commit is None


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it needs a named pipe")
@pytest.mark.parametrize("included", ["pipe", "config", "."])
def test_an_include_that_cannot_be_read_to_its_end_is_passed_over(repo, included):
    os.mkfifo(repo / ".git" / "pipe")
    settings = f'[include]\npath = {included}\n[remote "origin"]\nurl = host:a/b\n'
    (repo / ".git" / "config").write_text(settings)
    assert Repository.find(repo).remote_url({}) == "host:a/b"


def is_unknown(found):
    first, second = found.changes_digest(), found.changes_digest()
    return first != second and first.startswith("unknown-")


def test_only_the_digest_needs_git(repo, monkeypatch):
    git(repo, "remote", "add", "origin", "https://example.com/a/b")
    latest = commit(repo)
    (repo / "train.py").write_text("rate = 2\n")
    monkeypatch.setenv("PATH", str(repo / "nothing"))
    found = Repository.find(repo)
    assert found.head() == Head(latest, "main")
    assert found.remote_url() == "https://example.com/a/b"
    assert is_unknown(found)


def test_untracked_and_touched_files_are_clean_and_the_index_is_left_alone(repo):
    (repo / "notes.txt").write_text("untracked")
    os.utime(repo / "train.py", (1, 1))
    index = (repo / ".git" / "index").read_bytes()
    assert Repository.find(repo).changes_digest() is None
    assert (repo / ".git" / "index").read_bytes() == index


@pytest.mark.parametrize("prefix", [b"text ", b"\0binary "])
def test_the_digest_depends_on_the_content_and_not_on_staging(repo, prefix):
    found = Repository.find(repo)
    (repo / "train.py").write_bytes(prefix + b"1")
    first = found.changes_digest()
    git(repo, "add", "train.py")
    assert found.changes_digest() == first is not None
    (repo / "train.py").write_bytes(prefix + b"2")
    assert found.changes_digest() not in (first, None)


def test_ignored_paths_are_literal_and_may_lie_outside(repo, tmp_path):
    (repo / "rules").mkdir()
    (repo / "rules" / "a.lp").write_text("a.")
    commit(repo)
    (repo / "rules" / "a.lp").write_text("b.")
    found = Repository.find(repo)
    assert found.changes_digest([repo / "rules", tmp_path / "elsewhere"]) is None
    assert found.changes_digest([Path("rules/a.lp")]) is None
    assert found.changes_digest([Path("rule*")]) == found.changes_digest() is not None


def test_diff_programs_and_the_variables_of_a_hook_have_no_effect(repo, tmp_path, monkeypatch):
    (repo / "train.py").write_text("rate = 2\n")
    expected = Repository.find(repo).changes_digest()
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", "true")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "another"))
    assert Repository.find(repo).changes_digest() == expected


@pytest.mark.parametrize("script", ["echo half a patch; exit 128", "exit 1"])
def test_a_failing_git_never_gives_the_same_digest_twice(repo, fake_git, script):
    fake_git(script)
    assert is_unknown(Repository.find(repo))


def test_the_edits_in_a_repository_of_another_user_are_unknown(repo, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    assert is_unknown(Repository.find(repo))


def test_each_edit_inside_a_submodule_has_its_own_digest(repo, tmp_path):
    library = make_repo(tmp_path / "library")
    git(library, "submodule", "add", "--quiet", make_repo(tmp_path / "core"), "core")
    commit(library)
    git(repo, "submodule", "add", "--quiet", library, "my lib")
    git(repo, "submodule", "update", "--quiet", "--init", "--recursive")
    commit(repo)
    found, digests = Repository.find(repo), []
    for folder in ("my lib", "my lib/core"):
        for rate in (2, 3, 2, 1):
            (repo / folder / "train.py").write_text(f"rate = {rate}\n")
            digests.append(found.changes_digest())
    assert [digests.index(each) for each in digests] == [0, 1, 0, 3, 4, 5, 4, 3]
    assert digests[3] is None


def test_edits_before_the_first_commit_are_seen(tmp_path):
    git(tmp_path, "init", "--quiet")
    found = Repository.find(tmp_path)
    (tmp_path / "train.py").write_text("rate = 1\n")
    assert found.changes_digest() is None
    git(tmp_path, "add", "train.py")
    first = found.changes_digest()
    assert found.changes_digest() == first
    (tmp_path / "train.py").write_text("rate = 2\n")
    assert found.changes_digest() not in (first, None)


def test_git_cannot_eat_our_standard_input(repo, fake_git):
    fake_git("cat")
    program = (
        "import pathlib; from hypotree.project.git import Repository; "
        "print(Repository.find(pathlib.Path()).changes_digest(), input())"
    )
    output = subprocess.check_output([sys.executable, "-c", program], cwd=repo, input=b"request\n")
    assert output.split() == [b"None", b"request"]


def test_a_child_that_outlives_git_is_not_waited_for(repo, fake_git):
    running = repo / "running"
    running.touch()
    fake_git("(while [ -e running ]; do sleep 0.1; done) & echo patch")
    try:
        assert not is_unknown(Repository.find(repo))
    finally:
        running.unlink()


def test_a_hanging_git_is_given_up_and_left_alone_for_a_while(repo, fake_git, monkeypatch):
    found = Repository.find(repo)
    monkeypatch.setattr(git_module, "monotonic", lambda: 0)
    fake_git("sleep 600 & sleep 600")
    with monkeypatch.context() as impatient:
        impatient.setattr(git_module, "TIMEOUT_S", 0.1)
        assert is_unknown(found)
    fake_git("echo patch")
    assert is_unknown(found)
    monkeypatch.setattr(git_module, "monotonic", lambda: git_module.REST_AFTER_HANG_S)
    assert not is_unknown(found)

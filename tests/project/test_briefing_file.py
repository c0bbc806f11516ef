import pytest
from project.git_repos import commit, make_repo


@pytest.fixture
def repo(tmp_path):
    repo = make_repo(tmp_path / "repo")
    (repo / "hypotree.yaml").write_text("briefing: notes/BRIEFING.md\n")
    return repo


@pytest.fixture
def file(repo):
    return repo / "notes" / "BRIEFING.md"


def warnings_of_a_write(lab):
    return " ".join(lab.full("create_hypotheses", hypotheses={"statement": "a"})["warnings"])


def test_it_follows_every_write_and_is_left_alone_when_the_same(open_lab, repo, file):
    lab = open_lab("ada", project=repo)
    lab.create("a")
    claim_id = lab.next()["claim_id"]
    assert "- a, leased to ada\n" in file.read_text()
    inode = file.stat().st_ino
    lab.call("renew_claim", claim_id=claim_id, lease_ttl_s=5000)
    assert file.stat().st_ino == inode
    lab.record(a={"success": 1, "notes": "it held"})
    assert "it held" in file.read_text()
    assert list(file.parent.iterdir()) == [file]


def test_it_is_no_change_to_the_code_under_test(open_lab, repo):
    lab = open_lab(project=repo)
    lab.create("a")
    commit(repo)
    lab.record(a=0)
    lab.record(a=1)
    lab.expect(a="NEEDS_REVISION")


def test_a_file_of_the_users_is_kept(open_lab, repo, file):
    file.parent.mkdir()
    file.write_text("Mine")
    assert "did not write" in warnings_of_a_write(open_lab(project=repo))
    assert file.read_text() == "Mine"


def test_a_failure_to_write_is_only_a_warning(open_lab, repo, file):
    file.parent.write_text("A file where the folder should be")
    lab = open_lab(project=repo)
    assert "Cannot write" in warnings_of_a_write(lab)
    assert len(lab.nodes()) == 1


@pytest.mark.parametrize("name", ["../outside.md", "conftest.py"])
def test_only_a_markdown_file_of_the_project_is_written(open_lab, repo, name):
    (repo / "hypotree.yaml").write_text(f"briefing: {name}\n")
    assert "inside the project" in warnings_of_a_write(open_lab(project=repo))
    assert not (repo / name).exists()

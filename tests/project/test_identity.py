import hashlib
import sys
from dataclasses import fields
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from project.git_repos import add_worktree, git, make_repo

from hypotree.model.errors import Refusal
from hypotree.project.config import Config, config_template, read_config
from hypotree.project.identity import identify

HOME = {"HOME": "/home/ada", "GIT_CONFIG_NOSYSTEM": "1"}
PINNED = HOME | {"HYPOTREE_WORKSPACE_ID": "lab"}


@pytest.fixture(autouse=True)
def mounts(monkeypatch):
    table = []
    monkeypatch.setattr(psutil, "disk_partitions", lambda **_: table)
    return table


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "repo")


def digest(text):
    return hashlib.sha256(str(text).encode()).hexdigest()[:16]


def resolved(folder, environ=HOME):
    identity = identify(folder, environ=environ)
    return identity.resolved_from, identity.workspace_id


def test_each_layer_overrides_the_next(repo):
    assert resolved(repo) == ("path", digest(repo))
    git(repo, "remote", "add", "origin", "https://example.com/org/repo")
    assert resolved(repo) == ("git_remote", "17415a518711d88a")
    (repo / "hypotree.yaml").write_text("workspace_id: 010\n")
    assert resolved(repo) == ("config", "010")
    assert resolved(repo, HOME | {"HYPOTREE_WORKSPACE_ID": " "}) == ("config", "010")
    assert resolved(repo, PINNED) == ("env", "lab")


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:Org/Repo.git",
        "example.com:/org/repo",
        "ssh://git@example.com:2222/org/repo.git",
        "git+ssh://me@example.com/org/repo",
        "https://EXAMPLE.com/org/repo.git/",
        "https://ada:secret@example.com:8443/org/repo",
        "https://ada:se/c@r#et@example.com/org/repo",
        "https://example.com/org/repo.git?token=secret",
    ],
)
def test_spellings_of_a_remote_agree_and_show_no_credentials(repo, url, monkeypatch):
    git(repo, "remote", "add", "origin", url)
    monkeypatch.setenv("PATH", str(repo / "no git here"))
    identity = identify(repo, environ=HOME)
    assert identity.resolved_detail == "example.com/org/repo"
    assert identity.workspace_id == digest("example.com/org/repo")
    assert identity.warnings == ()


@pytest.mark.parametrize("url", ["https://example.com:8443/@ada/x", "git@example.com:@ada/x"])
def test_an_at_sign_in_the_path_is_not_taken_for_credentials(repo, url):
    git(repo, "remote", "add", "origin", url)
    assert identify(repo, environ=HOME).resolved_detail == "example.com/@ada/x"


def by_alias(repo, home):
    git(repo, "remote", "add", "origin", "work:org/repo")
    git(
        repo, "config", "--file", home / ".gitconfig", "url.https://example.com/.insteadOf", "work:"
    )
    return "work/org/repo", "example.com/org/repo"


def by_include(repo, home):
    git(repo, "config", "--file", "remotes", "remote.origin.url", "git@example.com:org/repo")
    git(repo, "config", "include.path", "../remotes")
    return str(repo), "example.com/org/repo"


def by_azure_ssh(repo, home):
    git(repo, "remote", "add", "origin", "git@ssh.dev.azure.com:v3/org/lab/repo")
    return "ssh.dev.azure.com/v3/org/lab/repo", "dev.azure.com/org/lab/_git/repo"


@pytest.mark.parametrize(
    "url",
    [
        "https://org@dev.azure.com/org/lab/_git/repo",
        "https://org.visualstudio.com/DefaultCollection/lab/_git/repo",
        "org@vs-ssh.visualstudio.com:v3/org/lab/repo",
    ],
)
def test_the_addresses_of_azure_agree(repo, url):
    git(repo, "remote", "add", "origin", url)
    assert identify(repo, environ=HOME).resolved_detail == "dev.azure.com/org/lab/_git/repo"


@pytest.mark.parametrize("set_remote", [by_alias, by_include, by_azure_ssh])
def test_the_real_remote_names_the_workspace_unless_1_0_0_left_a_store(
    repo, tmp_path, monkeypatch, set_remote
):
    old, new = set_remote(repo, tmp_path)
    environ = HOME | {"HOME": str(tmp_path)}
    monkeypatch.setenv("PATH", str(repo / "no git here"))
    assert resolved(repo, environ) == ("git_remote", digest(new))
    store = tmp_path / ".local/share/mcp_hypotree" / digest(old) / "beliefs.db"
    store.parent.mkdir(parents=True)
    store.touch()
    assert identify(repo, environ=environ).database == store


def test_a_relative_remote_is_relative_to_its_project(tmp_path):
    for owner in ("ada", "bob"):
        repo = make_repo(tmp_path / owner / "work")
        git(repo, "remote", "add", "origin", "../origin.git")
        relative = resolved(repo)
        git(repo, "remote", "set-url", "origin", (tmp_path / owner / "origin").as_uri())
        assert resolved(repo) == relative


@pytest.mark.parametrize("name", ["my lab", "my%20lab", "触媒"])
def test_a_plain_folder_is_named_by_its_path_and_says_how_to_pin_it(tmp_path, name):
    folder = tmp_path / name
    folder.mkdir()
    identity = identify(folder, environ=HOME)
    assert (identity.workspace_id, identity.repository) == (digest(folder), None)
    [warning] = identity.warnings
    (folder / "hypotree.yaml").write_text(warning.split("`")[1])
    pinned = identify(folder, environ=HOME)
    assert (pinned.database, pinned.warnings) == (identity.database, ())


def test_a_symbolic_link_leads_to_the_same_workspace(repo, tmp_path):
    (tmp_path / "link").symlink_to(repo)
    assert resolved(tmp_path / "link") == resolved(repo)


@pytest.mark.parametrize(("marker", "make"), [("hypotree.yaml", "touch"), (".hypotree", "mkdir")])
def test_without_git_the_project_is_the_nearest_marked_folder(tmp_path, marker, make):
    deep = tmp_path / "project" / "deep"
    deep.mkdir(parents=True)
    for folder in (tmp_path, deep.parent):
        getattr(folder / marker, make)()
    assert identify(deep, environ=HOME).project == deep.parent


def test_a_config_below_the_git_root_is_ignored_aloud(repo):
    (repo / "part").mkdir()
    (repo / "part" / "hypotree.yaml").write_text("workspace_id: part\n")
    identity = identify(repo / "part", environ=HOME)
    assert (identity.project, identity.resolved_from) == (repo, "path")
    assert "Move it to the git root" in identity.warnings[0]


def test_linked_worktrees_share_a_workspace_in_every_layer(repo, tmp_path):
    linked = add_worktree(repo, tmp_path / "side")
    assert identify(linked, environ=HOME).project == linked
    assert resolved(linked) == ("path", digest(repo))
    git(repo, "remote", "add", "origin", "../origin.git")
    assert resolved(linked) == resolved(repo)
    (repo / "hypotree.yaml").write_text("workspace_id: untracked\n")
    assert resolved(linked) == ("config", "untracked")


@pytest.mark.parametrize("name", ["a", "0.1_b~c-d", "x" * 128, "console", "com10"])
def test_good_names(tmp_path, name):
    assert resolved(tmp_path, {"HYPOTREE_WORKSPACE_ID": name}) == ("env", name)


@pytest.mark.parametrize("name", ["Lab", "a b", "../x", "a/b", ".a", "x" * 129, "nul", "com1.x"])
def test_a_bad_name_is_refused_with_its_source(tmp_path, name):
    with pytest.raises(Refusal, match="HYPOTREE_WORKSPACE_ID"):
        resolved(tmp_path, {"HYPOTREE_WORKSPACE_ID": name})
    (tmp_path / "hypotree.yaml").write_text(f"workspace_id: {name}\n")
    with pytest.raises(Refusal, match=r"workspace_id in .*hypotree\.yaml"):
        resolved(tmp_path)


@pytest.mark.parametrize(
    ("platform", "environ", "data_home"),
    [
        ("linux", {"LOCALAPPDATA": "/local"}, "/home/ada/.local/share"),
        ("linux", {"XDG_DATA_HOME": ""}, "/home/ada/.local/share"),
        ("darwin", {"XDG_DATA_HOME": "~/data"}, "/home/ada/data"),
        ("win32", {"LOCALAPPDATA": "/local"}, "/local"),
        ("win32", {"LOCALAPPDATA": "/local", "XDG_DATA_HOME": "/data"}, "/data"),
    ],
)
def test_the_store_is_under_the_data_home(tmp_path, monkeypatch, platform, environ, data_home):
    with monkeypatch.context() as pretend:
        pretend.setattr(sys, "platform", platform)
        identity = identify(tmp_path, environ=PINNED | environ)
    assert identity.database == Path(data_home, "mcp_hypotree", "lab", "beliefs.db")


def test_a_relative_data_home_is_ignored_aloud(tmp_path):
    identity = identify(tmp_path, environ=PINNED | {"XDG_DATA_HOME": "data"})
    assert identity.data_home == Path("/home/ada/.local/share")
    assert "XDG_DATA_HOME" in identity.warnings[0]


def test_a_chosen_database_wins_and_needs_no_pinning(tmp_path):
    environ = HOME | {"HYPOTREE_DB_PATH": "~/env.db"}
    by_variable = identify(tmp_path, environ=environ)
    by_argument = identify(tmp_path, Path("flag.db"), environ)
    assert (by_variable.database, by_variable.warnings) == (Path("/home/ada/env.db"), ())
    assert (by_argument.database, by_argument.warnings) == (tmp_path / "flag.db", ())


def test_the_defaults_are_the_process_and_nothing_is_created(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    identity = identify()
    assert (identity.project, identity.data_home) == (tmp_path, tmp_path / "data")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("kind", "named"), [("nfs", "nfs"), ("fuse.sshfs", "sshfs")])
def test_a_network_file_system_is_warned_about(tmp_path, mounts, kind, named):
    table = [("/", "ext4"), ("/my nas", "autofs"), ("/my nas", kind), ("/my nas/local", "xfs")]
    mounts += [SimpleNamespace(mountpoint=place, fstype=fstype) for place, fstype in table]
    [warning] = identify(tmp_path, Path("/my nas/lab/a.db"), HOME).warnings
    assert f"network file system ({named})" in warning
    for local in ("/my nas/local/a.db", "/my nasturtiums/a.db"):
        assert identify(tmp_path, Path(local), HOME).warnings == ()


def test_an_unknown_key_is_a_warning_with_the_nearest_match(tmp_path):
    (tmp_path / "hypotree.yaml").write_text("workspace-id: lab\n")
    [warning] = identify(tmp_path, environ=PINNED).warnings
    assert "'workspace-id' is ignored. Did you mean 'workspace_id'?" in warning


@pytest.mark.parametrize("text", ["workspace_id:lab", "workspace_id: [a]", "workspace_id: 'a"])
def test_a_broken_config_is_refused_by_name(tmp_path, text):
    (tmp_path / "hypotree.yaml").write_text(text)
    with pytest.raises(Refusal, match=r"hypotree\.yaml"):
        identify(tmp_path, environ=HOME)


def test_the_template_explains_every_key_and_sets_none(tmp_path):
    path = tmp_path / "hypotree.yaml"
    path.write_text(config_template())
    assert read_config(path) == (Config(), ())
    for field in fields(Config):
        assert f"\n# {field.name}:" in config_template()

import os
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("lab")

from lab import Lab  # noqa: E402


@pytest.fixture(autouse=True, scope="session")
def _away_from_real_workspaces(tmp_path_factory):
    """Covers fixtures of a wider scope than a test, and the processes that tests start."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("HYPOTREE_")]:
            patch.delenv(name)
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data-home")))
        yield


@pytest.fixture(autouse=True)
def data_home(tmp_path, monkeypatch):
    """Each test's own data home. It lies beside `tmp_path`, and is not made until it is used."""
    folder = tmp_path.with_name(f"{tmp_path.name}-data")
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))
    return folder


@pytest.fixture
def database():
    """Where `lab` keeps its store. Parametrise this to run the suite on another database."""
    return ":memory:"


@pytest.fixture
def lab(database):
    with Lab(database) as lab:
        yield lab


@pytest.fixture
def store_file(tmp_path):
    return tmp_path / "store" / "beliefs.db"


@pytest.fixture
def open_lab(store_file, tmp_path, monkeypatch):
    """Opens labs that share `store_file`, each as the given agent and in the given project."""
    with ExitStack() as opened:

        def open_one(agent="", *, project=tmp_path, **options):
            with monkeypatch.context() as patch:
                patch.setenv("HYPOTREE_AGENT", agent)
                return opened.enter_context(Lab(store_file, project=project, **options))

        yield open_one

import gc
import os
import secrets
import shutil
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest

pytest.register_assert_rewrite("lab", "command_line")

from command_line import cli  # noqa: E402, F401
from lab import Lab  # noqa: E402

from eval.stress import postgres  # noqa: E402

STORE_FILE = "store/beliefs.db"
SLOW_FOLDERS = {"docs", "evaluation", "runner", "server"}

# A shell's background job ignores Ctrl-C, and the processes that tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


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


def pytest_generate_tests(metafunc):
    """Tests that name `store_file` are about SQLite's files."""
    names = metafunc.fixturenames
    is_chosen = metafunc.definition.get_closest_marker("on_both_databases") or (
        metafunc.definition.path.parent.name in ("store", "engine", "project")
        or metafunc.config.getoption("--both-databases")
    )
    if (
        is_chosen
        and "postgres_url" not in names
        and "engine" in names
        and "store_file" not in names
    ):
        metafunc.parametrize("engine", ["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Slow are the folders of end-to-end tests, and a test that starts a database or a browser."""
    for item in items:
        folder = item.path.relative_to(Path(__file__).parent).parts[0]
        if folder in SLOW_FOLDERS or {"postgres_programs", "browser"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        if missing := [program for program in marker.args if not shutil.which(program)]:
            pytest.skip(f"needs {', '.join(missing)}")


def pytest_collection_finish():
    """What is imported stays, so the collector need not go through it again and again."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 20)


def pytest_addoption(parser):
    parser.addoption("--both-databases", action="store_true", help="for every test that can")


def pytest_terminal_summary(terminalreporter):
    if not postgres.find_programs():
        terminalreporter.write_line(f"{postgres.NOT_INSTALLED}, so its tests were skipped.")
    elif not postgres.find_pgbouncer():
        terminalreporter.write_line("PgBouncer is not installed, so its tests were skipped.")


@pytest.fixture(scope="session")
def postgres_programs():
    return postgres.find_programs() or pytest.skip(postgres.NOT_INSTALLED)


@pytest.fixture(scope="session")
def cluster(postgres_programs):
    with postgres.running_cluster(postgres_programs, durable=False) as running:
        yield running


@pytest.fixture(params=[1, 3], ids="pool of {}".format)
def pooler_url(cluster, request):
    """The cluster, behind a PgBouncer in transaction mode."""
    program = postgres.find_pgbouncer() or pytest.skip("PgBouncer is not installed")
    with postgres.running_pooler(program, cluster, connections=request.param) as url:
        yield url


@pytest.fixture
def postgres_url(cluster):
    """Of a workspace that no other test uses."""
    return f"{cluster.url}?schema=test_{secrets.token_hex(6)}"


@pytest.fixture
def engine():
    return "sqlite"


@pytest.fixture
def database(engine, request):
    """Where `lab` keeps its store."""
    return ":memory:" if engine == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
def shared_store(database, tmp_path):
    """A store that several can open: `store_file`, or one on PostgreSQL."""
    return tmp_path / STORE_FILE if database == ":memory:" else database


@pytest.fixture
def lab(database, tmp_path):
    with Lab(database, project=tmp_path) as lab:
        yield lab


@pytest.fixture
def store_file(tmp_path):
    return tmp_path / STORE_FILE


@pytest.fixture
def open_lab(shared_store, tmp_path, monkeypatch):
    """Opens labs that share a store, each as the given agent and in the given project."""
    with ExitStack() as opened:

        def open_one(agent="", *, project=tmp_path, **options):
            with monkeypatch.context() as patch:
                patch.setenv("HYPOTREE_AGENT", agent)
                return opened.enter_context(Lab(shared_store, project=project, **options))

        yield open_one

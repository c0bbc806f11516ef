import pytest

pytest.register_assert_rewrite("server.shared.servers")

from server.shared.servers import Team  # noqa: E402


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    with Team(folder, folder / "team.db").serving(allow=["Lab.Example.org"]) as team:
        yield team


@pytest.fixture
def own_team(tmp_path):
    """With no server yet, for a test that cannot share one."""
    return Team(tmp_path, tmp_path / "team.db")


@pytest.fixture
def ada(team):
    return team.agent("ada")


@pytest.fixture
def bob(team):
    return team.agent("bob")


@pytest.fixture
def admin(team):
    return team.agent("admin", "admin")


@pytest.fixture(autouse=True)
def _server_logs_no_error(caplog):
    yield
    assert [r.getMessage() for r in caplog.get_records("call") if r.exc_info] == []


@pytest.fixture
def anyio_backend():
    return "asyncio"

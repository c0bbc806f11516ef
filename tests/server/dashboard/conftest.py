import shutil
from contextlib import closing

import pytest
from lab import answers, goal, on
from playwright.sync_api import expect, sync_playwright
from typer.testing import CliRunner

from hypotree.cli.app import app
from hypotree.engine.workspace import Workspace
from hypotree.project.identity import identify
from hypotree.server.dashboard.hosting import Dashboard

PATIENCE_MS = 30_000


@pytest.fixture
def lab(open_lab):
    """An agent, with a connection of its own to the dashboard's store."""
    lab = open_lab("ada")
    lab.create(**answers("cause", "dns", "disk", "lock"), mirror=on("dns"), fix=goal("disk"))
    return lab


@pytest.fixture
def read_only():
    return False


@pytest.fixture
def dashboard(lab, shared_store, read_only, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with (
        closing(Workspace(identify(db=shared_store), read_only=read_only)) as workspace,
        closing(Dashboard(workspace)) as dashboard,
    ):
        yield dashboard


@pytest.fixture
def command(shared_store):
    """Runs the command line on the dashboard's store, and returns what it prints."""

    def run(*words):
        result = CliRunner().invoke(app, [*words, "--db-path", str(shared_store)])
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


@pytest.fixture
def write_report(command, tmp_path):
    def write(*flags):
        command("report", str(tmp_path / "report.html"), *flags)
        return tmp_path / "report.html"

    return write


# Playwright keeps an event loop running, so it must end before any other module's tests begin.
@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("the dashboard's page is tested in `chromium`, which is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        with closing(playwright.chromium.launch(executable_path=chromium, args=flags)) as browser:
            yield browser


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def page(tab, dashboard):
    """Any error in a script, or breach of the content security policy, fails the test."""
    errors = []
    listeners = {
        "pageerror": lambda error: errors.append(error.message),
        "console": lambda line: "Policy" in line.text and errors.append(line.text),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield tab
    tab.goto("about:blank")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert errors == []

"""Takes the README's picture of the dashboard: `python -m dev.picture`. It needs `chromium`."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from hypotree.engine.workspace import Workspace
from hypotree.project.identity import identify
from hypotree.server.dashboard.hosting import Dashboard

DOCS = Path(__file__).parents[1] / "docs"
_HYPOTREE = (sys.executable, "-c", "from hypotree.cli.main import main; main()")
_STEPS = """\
load plan.yaml
observe "It stalls for exactly five seconds" --supports cause=dns
record iowait no
record offline no
"""


def take(picture: Path) -> None:
    """Of the investigation in the guide to debugging."""
    [plan, *_] = re.findall(
        r"```yaml\n(.*?)```", (DOCS / "guide/debugging.md").read_text("utf-8"), re.DOTALL
    )
    with TemporaryDirectory() as temporary:
        project = Path(temporary, "stalled-build")
        project.mkdir()
        (project / "plan.yaml").write_text(plan, encoding="utf-8")
        store = project / "beliefs.db"
        for step in _STEPS.splitlines():
            environment = os.environ | {"HYPOTREE_DB": str(store), "HYPOTREE_AGENT": "agent"}
            subprocess.run(
                [*_HYPOTREE, *shlex.split(step)], cwd=project, env=environment, check=True
            )
        with (
            closing(Workspace(identify(project, db=store))) as workspace,
            closing(Dashboard(workspace)) as dashboard,
        ):
            _photograph(f"{dashboard.url}&node=cause%3Ddisk", picture)


def _photograph(url: str, picture: Path) -> None:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        page = browser.new_page(viewport={"width": 1280, "height": 1060})
        page.goto(url)
        for part in (".series", ".proof"):
            page.locator(part).first.wait_for()
        page.screenshot(path=picture)


if __name__ == "__main__":
    take(DOCS / "dashboard.png")

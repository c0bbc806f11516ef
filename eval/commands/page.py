"""`python -m eval page`."""

import shutil
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Annotated

import typer

from eval.clients import OUR_PROGRAM, Tools, in_process
from eval.report import show_table
from eval.speed import workloads

_TABS = {"answer": "#answer h2", "graph": ".node"}


def run(
    nodes: Annotated[int, typer.Option(min=5, help="In the tree.")] = 2000,
    results: Annotated[int, typer.Option(min=1, help="In the search.")] = 1000,
    loads: Annotated[int, typer.Option(min=1, help="Of each view.")] = 5,
) -> None:
    """Time the dashboard's first view in Chromium, from the request until it is painted."""
    workspaces: dict[str, Callable[[Tools], None]] = {
        f"{nodes:,} nodes in one tree": lambda call: _tree(call, nodes),
        f"{results:,} results of a search": lambda call: workloads.fill_search(call, results),
    }
    rows = []
    for name, fill in workspaces.items():
        with TemporaryDirectory() as folder:
            store = Path(folder, "beliefs.db")
            with in_process(store, seed=0) as call:
                fill(call)
            for tab, part in _TABS.items():
                first, *later = _time_loads(store, tab, part, loads + 1)
                rows.append((name, tab, f"{first:.2f}", f"{median(later):.2f}"))
    show_table("The first view, in seconds", ("Workspace", "View", "At once", "Later"), rows)


def _tree(call: Tools, size: int) -> None:
    graph = workloads.tree(size)
    workloads.create(call, graph)
    workloads.add_goal(call, graph[-5:])
    for _ in range(size // 20):
        workloads.take_step(call)


def _time_loads(store: Path, tab: str, part: str, count: int) -> list[float]:
    """Each load has an empty cache, and the first begins as soon as there is an address."""
    from playwright.sync_api import sync_playwright  # Only this benchmark needs it.

    seconds, chromium = list[float](), shutil.which("chromium")
    words = [str(OUR_PROGRAM), "dashboard", "--db-path", str(store)]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"]) as browser,
        Popen(words, stdout=PIPE, stderr=DEVNULL, text=True, cwd=store.parent) as server,
        ExitStack() as stack,
    ):
        stack.callback(server.terminate)
        url = server.stdout.readline().strip() if server.stdout else ""
        for _ in range(count):
            with browser.new_page() as page:
                start = perf_counter()
                page.goto(f"{url}&tab={tab}")
                page.wait_for_function("part => document.querySelector(part)", arg=part)
                page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
                seconds.append(perf_counter() - start)
    return seconds

"""The two runs: a team whose server and database fail, and one client with no failures."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass
from itertools import pairwise

from eval.speed.workloads import Graph
from eval.stress.outcomes import Outcome
from eval.stress.postgres import Cluster
from eval.team.audit import contents_of, judge
from eval.team.client import Client
from eval.team.diary import Diary
from eval.team.site import Server, Site, scratch_site

_TREE = 5
_BATCH = 5000
_POLL_S = 0.01


@dataclass(frozen=True)
class TeamRun:
    diary: Diary
    seconds: float
    restart_gap_s: float
    outcomes: list[Outcome]


def forest(nodes: int) -> Graph:
    """Premises with four dependants each. The goal needs every node, so each needs a result."""
    graph: Graph = [
        {"node_id": f"n{number}", "statement": f"Part {number} works"}
        | ({"parent_ids": [f"n{number - number % _TREE}"]} if number % _TREE else {})
        for number in range(nodes)
    ]
    goal = {"node_id": "goal", "statement": "It all works", "is_goal": True}
    return [*graph, goal | {"parent_ids": [node["node_id"] for node in graph]}]


async def run_team(cluster: Cluster, nodes: int, clients: int, servers: int) -> TeamRun:
    diary = Diary()
    with scratch_site(f"{cluster.url}?schema=team") as site:
        with site.serving(servers) as running:
            async with _team(site, running, clients, nodes, diary) as team:
                started = time.monotonic()
                (down, up), _ = await asyncio.gather(
                    _sabotage(running[0], cluster, diary, nodes),
                    asyncio.gather(*(client.work(nodes) for client in team)),
                )
        with site.store() as store:
            outcomes = judge(diary, contents_of(store))
        outcomes.append(Outcome("The doctor finds nothing", "The whole store", site.doctor()))
    times = [started, *diary.acknowledged_at]
    gaps = [later - earlier for earlier, later in pairwise(times) if later > down and earlier < up]
    return TeamRun(diary, times[-1] - started, max(gaps, default=0), outcomes)


async def run_alone(cluster: Cluster, nodes: int, results: int) -> Diary:
    diary = Diary()
    with scratch_site(f"{cluster.url}?schema=alone") as site, site.serving(1) as running:
        async with _team(site, running, 1, nodes, diary) as [client]:
            await client.work(min(results, nodes))
    return diary


@asynccontextmanager
async def _team(
    site: Site, servers: Sequence[Server], size: int, nodes: int, diary: Diary
) -> AsyncIterator[list[Client]]:
    """Spread evenly over the servers, with the graph in place."""
    urls = [server.url for server in servers]
    tokens = site.issue_tokens(f"agent-{number}" for number in range(size))
    async with AsyncExitStack() as stack:
        team = []
        for number, (name, token) in enumerate(tokens.items()):
            first = number % len(urls)
            client = Client(name, token, urls[first:] + urls[:first], diary)
            team.append(await stack.enter_async_context(aclosing(client)))
        graph = forest(nodes)
        for start in range(0, len(graph), _BATCH):
            await team[0].call("create_hypotheses", hypotheses=graph[start : start + _BATCH])
        diary.latencies.clear()
        yield team


async def _sabotage(
    server: Server, cluster: Cluster, diary: Diary, nodes: int
) -> tuple[float, float]:
    """Returns when the database went down, and when it was back."""

    async def progress(results: int) -> None:
        while len(diary.acknowledged) < results and not diary.errors:  # noqa: ASYNC110
            await asyncio.sleep(_POLL_S)

    await progress(nodes // 3)
    server.process.kill()
    await progress(2 * nodes // 3)
    down = time.monotonic()
    await asyncio.to_thread(cluster.crash)
    await asyncio.to_thread(cluster.start)
    return down, time.monotonic()

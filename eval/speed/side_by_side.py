"""The same scripts, run on hypotree and then on the peer."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from statistics import fmean

from eval.problems import standard_problem
from eval.selfplay import play
from eval.speed import workloads
from eval.speed.engines import Engine, ServerStopped, Session
from eval.speed.figures import Effort, Figure, Row, time_median, time_once
from eval.speed.workloads import Graph, Shape, chain, questions, star, tree

Script = Callable[[Engine, Effort], Iterator[Row]]

# A graph of 100 nodes has 20 questions, and each step settles one.
_STEPS = 15
# For work that takes the peer seconds.
_FEW = 3
_LARGE = 10_000
# A problem takes 9 to 24 experiments, so a few would mostly measure luck.
_PROBLEMS = 12


def compare(script: Script, ours: Engine, peer: Engine | None, effort: Effort) -> list[Row]:
    """The peer's figures become the references. It has none after a time-out."""
    rows = list(script(ours, effort))
    references: dict[str, Figure | None] = {}
    if peer:
        with suppress(ServerStopped):
            for row in script(peer, effort):
                references[row.work] = row.figure
    return [replace(row, reference=references.get(row.work)) for row in rows]


def _steps(shape: Shape, size: int, limit: float, engine: Engine, effort: Effort) -> Iterator[Row]:
    graph = shape(effort.nodes(size))
    with engine.serve() as call:
        workloads.create(call, graph)
        step = time_median(partial(workloads.take_step, call), effort.repetitions(_STEPS))
        yield Row(f"Next + record, {_name(shape, graph)}", limit, step)


def _large(shape: Shape, step_limit: float, engine: Engine, effort: Effort) -> Iterator[Row]:
    """One server for every row, as the peer needs minutes to build a connected graph."""
    graph = shape(effort.nodes(_LARGE))
    name, repetitions = _name(shape, graph), effort.repetitions(_FEW)
    with engine.serve() as call:
        call("get_next_targets")  # Makes the store, and warms the server up.
        yield Row(f"Create, {name}", 0.25, time_once(partial(workloads.create, call, graph)))
        step = time_median(partial(workloads.take_step, call), effort.repetitions(_STEPS))
        yield Row(f"Next + record, {name}", step_limit, step)
        if shape is not questions:
            refutation = time_once(partial(workloads.refute_root, call, graph))
            yield Row(f"Refute the root, {name}", 0.1, refutation)
            workloads.check_pruned(call, at_least=len(graph) - 1)
        if shape in (questions, tree):
            workloads.add_goal(call, graph[-1:])
            yield from _reads(call, name, repetitions)


def _reads(call: Session, name: str, repetitions: int) -> Iterator[Row]:
    tools = {"Goal status": "get_goal_status", "Learning path": "generate_learning_path"}
    for work, tool in tools.items():
        yield Row(f"{work}, {name}", 0.05, time_median(partial(call, tool), repetitions))


def _start(engine: Engine, effort: Effort) -> Iterator[Row]:
    repetitions = effort.repetitions(_FEW)
    yield Row("Start to tools/list", 0.85, _time_start(engine, repetitions))
    version = time_median(partial(engine.run, "--version"), repetitions)
    yield Row("--version", 0.15, version)
    graph = tree(effort.nodes(1000))
    why = version if engine.peer else _time_why(engine, graph, repetitions)
    yield Row(f"why, {_name(tree, graph)} (peer: --version)", 0.3, why)


def _time_start(engine: Engine, repetitions: int) -> Figure:
    """The servers end together afterwards, so that ending is not timed."""
    with ExitStack() as running:

        def start() -> None:
            call = running.enter_context(engine.serve())
            call.server.tool_names()

        return time_median(start, repetitions)


def _time_why(engine: Engine, graph: Graph, repetitions: int) -> Figure:
    """Of a leaf that fell with the root."""
    with engine.serve() as call:
        workloads.create(call, graph)
        workloads.refute_root(call, graph)
        store = call("get_workspace_info")["database"]
        why = partial(engine.run, "why", graph[-1]["node_id"], "--db-path", store)
        return time_median(why, repetitions)


def _reply_bytes(engine: Engine, effort: Effort) -> Iterator[Row]:
    totals = []
    for seed in range(effort.repetitions(_PROBLEMS)):
        with engine.serve() as call:
            if not play(call, standard_problem(seed)).solved:
                raise workloads.WrongOutcome(f"Self-play problem {seed} was not solved.")
            totals.append(call.reply_bytes)
    yield Row("Replies in one self-play problem", 0.7, Figure(fmean(totals) / 1000, "KB"))


def _name(shape: Shape, graph: Graph) -> str:
    return f"{shape.__name__} {len(graph):,}"


SCRIPTS: dict[str, Script] = {
    "questions-100": partial(_steps, questions, 100, 1.0),
    "questions-1k": partial(_steps, questions, 1000, 0.2),
    "questions-10k": partial(_large, questions, 0.03),
    "tree-1k": partial(_steps, tree, 1000, 0.5),
    "tree-10k": partial(_large, tree, 0.02),
    "chain-1k": partial(_steps, chain, 1000, 0.5),
    "chain-10k": partial(_large, chain, 0.02),
    "star-10k": partial(_large, star, 0.02),
    "start": _start,
    "bytes": _reply_bytes,
}

"""hypotree against itself: the same work on ten times the input, and a look into the past."""

import csv
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from eval.diagnosis import diagnose, flag_world
from eval.speed import workloads
from eval.speed.engines import Engine, Session
from eval.speed.figures import Effort, Figure, Row, time_median, time_once
from eval.speed.workloads import Shape, WrongOutcome
from hypotree.model import times

_CALLS = 50
_COMMANDS = 3
_FAULTY_FLAGS = 2
_DIAGNOSES = 3
_EVENTS = 20_000
_RESULTS_A_BATCH = 100


def steps(shape: Shape, engine: Engine, effort: Effort) -> list[Row]:
    def step(size: int) -> Figure:
        with engine.serve() as call:
            workloads.create(call, shape(size))
            return time_median(partial(workloads.take_step, call), effort.repetitions(_CALLS))

    return _tenfold(f"Step in a {shape.__name__}", step, effort.nodes(1000), limit=1.5)


def record_in_search(engine: Engine, effort: Effort) -> list[Row]:
    def record(size: int) -> Figure:
        with engine.serve() as call:
            results = workloads.open_search(call)
            call("record_evidence", results=list(islice(results, size)))
            return time_median(
                lambda: call("record_evidence", **next(results)), effort.repetitions(_CALLS // 2)
            )

    return _tenfold("Record in a search, by results", record, effort.nodes(100), limit=2)


def import_rows(engine: Engine, effort: Effort) -> list[Row]:
    def whole_import(size: int) -> Figure:
        with TemporaryDirectory(prefix="hypotree-eval-") as scratch:
            table = Path(scratch, "runs.csv")
            _write_runs(table, size)
            command = ["import", str(table), "--min", "ms", "--db-path", f"{scratch}/runs.db"]
            return time_once(partial(engine.run, *command))

    return _tenfold("Import, by rows", whole_import, effort.nodes(1000), limit=12)


def diagnosis(engine: Engine, effort: Effort) -> list[Row]:
    def one(flags: int, seed: int) -> float:
        world, cause = flag_world(flags, _FAULTY_FLAGS, seed)
        with engine.serve() as call:
            call("get_next_targets")  # Makes the store, and warms the server up.

            def find_the_cause() -> None:
                if diagnose(call, world).cause != cause:
                    raise WrongOutcome(f"The cause among {flags} flags was not found.")

            if (figure := time_once(find_the_cause)).cut_short:
                raise WrongOutcome(f"A call took more than {engine.timeout_s:g} s.")
        return figure.value

    def mean(flags: int) -> Figure:
        return Figure(fmean(one(flags, seed) for seed in range(effort.repetitions(_DIAGNOSES))))

    return _tenfold("A whole diagnosis, by flags", mean, effort.nodes(100), limit=20)


def why_as_of(engine: Engine, effort: Effort) -> list[Row]:
    """Midway, much has changed since. Before the last batch, there is the most to replay."""
    events = effort.nodes(_EVENTS)
    with engine.serve() as call:
        moments = _write_history(call, events)
        store = call("get_workspace_info")["database"]

        def why(*options: str) -> Figure:
            command = partial(engine.run, "why", "n0", "--db-path", store, *options)
            return time_median(command, effort.repetitions(_COMMANDS))

        plain = why()
        chosen = {"midway": moments[len(moments) // 2], "near the end": moments[-2]}
        return [
            Row(f"why --as-of, {events:,} events, {name}", 5, why("--as-of", time), plain)
            for name, time in chosen.items()
        ]


def _tenfold(work: str, measure: Callable[[int], Figure], size: int, limit: float) -> list[Row]:
    reference = measure(size)
    return [Row(f"{work}, {10 * size:,} against {size:,}", limit, measure(10 * size), reference)]


def _write_runs(table: Path, count: int) -> None:
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*(f"q{number}" for number in range(workloads.SEARCHED)), "ms"])
        for result in islice(workloads.search_results(), count):
            writer.writerow([*result["parent_ids"], result["value"]])


def _write_history(call: Session, events: int) -> list[str]:
    """Half of the events make nodes, and half are results. Returns the time after each batch."""
    graph, moments = workloads.questions(events // 2), []
    for start in range(0, len(graph), _RESULTS_A_BATCH):
        nodes = graph[start : start + _RESULTS_A_BATCH]
        workloads.create(call, nodes)
        results = [
            {"node_id": node["node_id"], "success": int(number % workloads.ANSWERS == 0)}
            for number, node in enumerate(nodes)
        ]
        call("record_evidence", results=results)
        moments.append(times.now())
    return moments


BENCHMARKS: dict[str, Callable[[Engine, Effort], list[Row]]] = {
    "tree-growth": partial(steps, workloads.tree),
    "chain-growth": partial(steps, workloads.chain),
    "star-growth": partial(steps, workloads.star),
    "record": record_in_search,
    "import": import_rows,
    "diagnosis": diagnosis,
    "past": why_as_of,
}

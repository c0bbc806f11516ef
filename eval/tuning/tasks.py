"""Things to tune: the LCBench surrogate, a table of a real system, and test functions."""

import csv
import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import Any, TypeAlias

import numpy as np

from eval.tables import Direction, Grid

Config: TypeAlias = dict[str, Any]
Metrics: TypeAlias = dict[str, float]


@dataclass(frozen=True)
class Task:
    name: str
    measure: Callable[[Config], Metrics]
    regret: Callable[[Sequence[Metrics]], float]
    """How far the results of a search fall short of the best there is."""
    objectives: dict[str, Direction]
    ranges: dict[str, dict[str, Any]] = field(default_factory=dict)
    questions: dict[str, list[Any]] = field(default_factory=dict)
    limits: dict[str, float] = field(default_factory=dict)
    """The most that each of these metrics may be."""


# The order of the surrogate's inputs after the epoch, and the place of its validation accuracy.
_LCBENCH_INPUTS = (
    "batch_size",
    "learning_rate",
    "momentum",
    "weight_decay",
    "num_layers",
    "max_units",
    "max_dropout",
)
_ACCURACY = 1
_LAST_EPOCH = 52


def lcbench(folder: Path) -> Iterator[Task]:
    """Validation accuracy after the last epoch. Regret is in points of accuracy."""
    import onnxruntime  # Here, as no other benchmark needs it.

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(folder / "model.onnx", options)
    listed = json.loads((folder / "config_space.json").read_text())["hyperparameters"]
    space = {each["name"]: each for each in listed}
    codes = json.loads((folder / "encoding.json").read_text())["OpenML_task_id"]
    ranges = {
        name: {
            "min": round(space[name]["lower"], 12),
            "max": round(space[name]["upper"], 12),
            "log": space[name]["log"],
            "integer": space[name]["type"] == "uniform_int",
        }
        for name in _LCBENCH_INPUTS
    }

    def accuracies(code: int, rows: Grid) -> Grid:
        inputs = {
            "x_cat": np.full((len(rows), 1), code, dtype=np.int32),
            "x_cont": np.insert(rows, 0, _LAST_EPOCH, axis=1).astype(np.float32),
        }
        found: Grid = model.run(None, inputs)[0][:, _ACCURACY]
        return found

    def measure(code: int, config: Config) -> Metrics:
        return {"accuracy": float(accuracies(code, np.array([[*map(config.get, ranges)]]))[0])}

    ceiling = cache(lambda code: _highest(partial(accuracies, code), [*ranges.values()]))

    def regret(code: int, results: Sequence[Metrics]) -> float:
        return max(ceiling(code) - max(each["accuracy"] for each in results), 0.0)

    for name in space["OpenML_task_id"]["choices"]:
        code = codes[name]
        yield Task(name, partial(measure, code), partial(regret, code), {"accuracy": "max"}, ranges)


def _highest(function: Callable[[Grid], Grid], ranges: Sequence[dict[str, Any]]) -> float:
    """The best of 12,000 points: a wide sample, and then ever nearer to the leaders."""
    rng = np.random.default_rng(0)
    places, highest = rng.uniform(-0.15, 1.15, (6000, len(ranges))).clip(0, 1), -math.inf
    for spread in np.geomspace(0.25, 0.003, 12):
        values = function(np.column_stack([*map(_values_at, ranges, places.T)]))
        leaders, highest = places[np.argsort(-values)[:20]], max(highest, float(values.max()))
        near = leaders.repeat(25, axis=0)
        steps = rng.normal(0, spread, near.shape) * (rng.random(near.shape) < 0.5)
        places = np.vstack([leaders, (near + steps).clip(0, 1)])
    return highest


def _values_at(span: dict[str, Any], places: Grid) -> Grid:
    low, high = span["min"], span["max"]
    values: Grid = low * (high / low) ** places if span["log"] else low + (high - low) * places
    return values.round() if span["integer"] else values


def storm(file: Path) -> Iterator[Task]:
    """A full grid whose last columns are throughput and latency. Regret is a percentage."""
    with file.open(newline="") as lines:
        headings, *cells = csv.reader(lines)
    names = headings[:-2]
    rows = [tuple(map(float, row)) for row in cells]
    table = {row[:-2]: {"throughput": row[-2], "latency": row[-1]} for row in rows}
    questions = {name: sorted({row[i] for row in rows}) for i, name in enumerate(names)}
    everything = list(table.values())
    limit = float(np.quantile([each["latency"] for each in everything], 0.25))
    slowest = median(each["latency"] for each in everything)

    def measure(config: Config) -> Metrics:
        return table[tuple(config[name] for name in names)]

    def best_within(results: Sequence[Metrics], latency: float) -> float:
        return max((r["throughput"] for r in results if r["latency"] <= latency), default=0.0)

    def hypervolume(results: Sequence[Metrics]) -> float:
        area = reached = 0.0
        for each in sorted(results, key=lambda each: each["latency"]):
            area += max(each["throughput"] - reached, 0) * max(slowest - each["latency"], 0)
            reached = max(reached, each["throughput"])
        return area

    def shortfall(worth: Callable[[Sequence[Metrics]], float], found: Sequence[Metrics]) -> float:
        return 100 * (1 - worth(found) / worth(everything))

    capped = partial(shortfall, partial(best_within, latency=limit))
    yield Task(
        "constraint", measure, capped, {"throughput": "max"}, {}, questions, {"latency": limit}
    )
    both: dict[str, Direction] = {"throughput": "max", "latency": "min"}
    yield Task("objectives", measure, partial(shortfall, hypervolume), both, {}, questions)


def _branin(x: Grid) -> float:
    a, b = 15 * x[0] - 5, 15 * x[1]
    valley = (b - 5.1 / (4 * math.pi**2) * a**2 + 5 / math.pi * a - 6) ** 2
    return float(valley + 10 * (1 - 1 / (8 * math.pi)) * math.cos(a) + 10 - 0.397887)


_HARTMANN_WIDTHS = np.array(
    [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
)
_HARTMANN_CENTRES = 1e-4 * np.array(
    [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
)


def _hartmann(x: Grid) -> float:
    wells = np.exp(-(_HARTMANN_WIDTHS * (x - _HARTMANN_CENTRES) ** 2).sum(axis=1))
    return float(3.32237 - wells @ [1, 1.2, 3, 3.2])


def _rosenbrock(x: Grid) -> float:
    x = 4 * x - 2
    return float((100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum())


def _ackley(x: Grid) -> float:
    x = 20 * (x - np.linspace(0.2, 0.85, len(x)))
    ripples = np.exp(np.cos(math.tau * x).mean())
    return float(20 + math.e - 20 * np.exp(-0.2 * np.sqrt((x**2).mean())) - ripples)


def _least_loss(results: Sequence[Metrics]) -> float:
    return min(each["loss"] for each in results)


def _unit_ranges(count: int) -> dict[str, dict[str, Any]]:
    return {f"x{i}": {"min": 0, "max": 1} for i in range(count)}


def _over_cube(name: str, function: Callable[[Grid], float], size: int) -> Task:
    ranges = _unit_ranges(size)

    def measure(config: Config) -> Metrics:
        return {"loss": function(np.array([config[each] for each in ranges]))}

    return Task(name, measure, _least_loss, {"loss": "min"}, ranges)


def _mixed(config: Config) -> Metrics:
    """Each method has its own floor and its own best rate."""
    floor, rate = {"a": (0.3, -1.5), "b": (0, -3.7), "c": (0.1, -3), "d": (0.8, -2)}[config["kind"]]
    loss = floor + math.log1p((math.log10(config["rate"]) - rate) ** 2)
    loss += 0.05 * (config["layers"] - 6) ** 2 + 2 * (config["share"] - 0.2) ** 2
    return {"loss": loss + {"p": 0.25, "q": 0.1, "r": 0}[config["shape"]]}


def _fenced(config: Config) -> Metrics:
    """The bowl's floor is out of bounds. The best that is allowed is 0.4 throughout."""
    x = np.array(list(config.values()))
    return {"loss": float(((x - 0.8) ** 2).sum() - 0.64), "size": float((x**2).sum())}


def _least_loss_within_fence(results: Sequence[Metrics]) -> float:
    return min((each["loss"] for each in results if each["size"] <= 0.64), default=1.92)


def functions() -> Iterator[Task]:
    """Each has a least loss of 0, so regret is the least loss found."""
    yield _over_cube("Branin", _branin, 2)
    yield _over_cube("Branin among 12", _branin, 12)
    yield _over_cube("Hartmann 6", _hartmann, 6)
    yield _over_cube("Rosenbrock 4", _rosenbrock, 4)
    yield _over_cube("Ackley 5", _ackley, 5)
    ranges: dict[str, dict[str, Any]] = {
        "rate": {"min": 1e-6, "max": 1, "log": True},
        "layers": {"min": 1, "max": 8, "integer": True},
        "share": {"min": 0, "max": 1},
    }
    questions = {"kind": list("abcd"), "shape": list("pqr")}
    yield Task("Mixed", _mixed, _least_loss, {"loss": "min"}, ranges, questions)
    fenced = _least_loss_within_fence
    yield Task("Fenced", _fenced, fenced, {"loss": "min"}, _unit_ranges(4), {}, {"size": 0.64})

"""Tables of measurements to search: read from a CSV file, or generated."""

import csv
import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Answer: TypeAlias = str | float
Direction: TypeAlias = Literal["min", "max"]
Row: TypeAlias = tuple[int, ...]
Grid: TypeAlias = NDArray[np.float64]

_TOP_SHARE = 0.001


class BadTable(Exception):
    """A file cannot be searched as it was asked to be."""


@dataclass(frozen=True)
class Table:
    name: str
    questions: dict[str, list[Answer]]
    values: dict[Row, float]
    """By the index of each question's answer. A combination that is absent fails outright."""
    direction: Direction
    target: float

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.questions.values()))

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def meets_target(self, row: Row) -> bool:
        value = self.values.get(row, math.nan)
        return value >= self.target if self.direction == "max" else value <= self.target


def read_table(
    path: Path, column: str, target: float, direction: Direction, ignored: Collection[str] = ()
) -> Table:
    """Every other column is a question. Repeats are averaged, and a blank result is a failure."""
    headings, records = _read_csv(path)
    for name in (column, *ignored):
        if name not in headings:
            raise BadTable(f"{path.name} has no column {name!r}. It has: {', '.join(headings)}.")
    cells = {
        name: _as_answers([record[name] for record in records])
        for name in headings
        if name != column and name not in ignored
    }
    if not cells:
        raise BadTable(f"{path.name} has no column left to be a question.")
    questions = {name: list(dict.fromkeys(answers)) for name, answers in cells.items()}
    rows = zip(*(map(questions[name].index, cells[name]) for name in cells), strict=True)
    samples: dict[Row, list[float]] = {}
    for row, record in zip(rows, records, strict=True):
        if (value := _as_number(record[column])) is not None:
            samples.setdefault(row, []).append(value)
    values = {row: sum(repeats) / len(repeats) for row, repeats in samples.items()}
    table = Table(path.stem, questions, values, direction, target)
    if not any(map(table.meets_target, values)):
        raise BadTable(f"No {column} in {path.name} reaches {target:g}.")
    return table


def _read_csv(path: Path) -> tuple[list[str], list[dict[str, str]]]:
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            reader = csv.DictReader(file, restval="")
            return list(reader.fieldnames or []), list(reader)
    except (UnicodeDecodeError, csv.Error) as error:
        raise BadTable(f"{path.name} is not CSV in UTF-8: {error}") from None


def _as_number(cell: str) -> float | None:
    try:
        number = float(cell)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _as_answers(cells: list[str]) -> list[Answer]:
    numbers: list[Answer] = [number for cell in cells if (number := _as_number(cell)) is not None]
    return numbers if len(numbers) == len(cells) else list(cells)


@dataclass(frozen=True)
class Recipe:
    """A kind of generated table. Strengths are relative to that of the answers' own effects."""

    questions: int
    ordered: int
    """How many of the questions have numeric answers."""
    interaction: float
    ruggedness: float
    decay: float
    """How much each question matters, relative to the one before."""
    scale: Callable[[Grid], Grid] = np.positive
    """From a standardised quality to what is measured."""
    direction: Direction = "max"
    failing_pairs: int = 0


def _latency(quality: Grid) -> Grid:
    milliseconds: Grid = 20 + 100 * np.exp(-1.2 * quality)
    return milliseconds


def _percentage(quality: Grid) -> Grid:
    percent: Grid = 100 / (1 + np.exp(2 - 1.5 * quality))
    return percent


RECIPES = {
    "additive": Recipe(10, 0, interaction=0.2, ruggedness=0.05, decay=0.9),
    "paired": Recipe(8, 2, interaction=1.0, ruggedness=0.1, decay=0.9),
    "ordered": Recipe(8, 6, interaction=0.5, ruggedness=0.1, decay=0.9),
    "rugged": Recipe(9, 3, interaction=0.5, ruggedness=0.35, decay=0.85),
    "few_matter": Recipe(10, 3, interaction=0.5, ruggedness=0.05, decay=0.65),
    "latency": Recipe(9, 4, 0.6, 0.1, 0.85, scale=_latency, direction="min"),
    "percentage": Recipe(8, 2, 0.6, 0.2, 0.85, scale=_percentage),
    "failing": Recipe(9, 3, 0.5, 0.1, 0.85, failing_pairs=3),
}


def synthetic_table(name: str, seed: int) -> Table:
    """A table by the named recipe, whose target is its best 0.1%."""
    recipe = RECIPES[name]
    rng = np.random.default_rng([seed, *name.encode()])
    is_ordered = rng.permutation(recipe.questions) < recipe.ordered
    answers = [_answers(rng, ordered) for ordered in is_ordered]
    shape = tuple(map(len, answers))
    grid = recipe.scale(_quality(rng, recipe, shape, is_ordered))
    indexes = np.indices(shape, sparse=True)
    for _ in range(recipe.failing_pairs):
        first, second = (
            indexes[q] == rng.integers(shape[q]) for q in rng.choice(len(shape), 2, replace=False)
        )
        grid = np.where(first & second, np.nan, grid)
    works = ~np.isnan(grid)
    values = dict(zip(map(tuple, np.argwhere(works).tolist()), grid[works].tolist(), strict=True))
    share = 1 - _TOP_SHARE if recipe.direction == "max" else _TOP_SHARE
    questions = {f"q{number}": choices for number, choices in enumerate(answers)}
    return Table(name, questions, values, recipe.direction, float(np.nanquantile(grid, share)))


def _answers(rng: Generator, is_ordered: bool) -> list[Answer]:
    if not is_ordered:
        return list("abcd"[: rng.integers(2, 5)])
    steps = np.arange(1.0, rng.integers(3, 6) + 1)
    return [float(value) for value in (4**steps if rng.random() < 0.5 else 10 * steps)]


def _quality(
    rng: Generator, recipe: Recipe, shape: tuple[int, ...], is_ordered: NDArray[np.bool_]
) -> Grid:
    indexes = np.indices(shape, sparse=True)
    weights = recipe.decay ** rng.permutation(len(shape))

    def effect(question: int) -> Grid:
        size = shape[question]
        bowl = -((np.linspace(0, 1, size) - rng.random()) ** 2)
        levels = bowl if is_ordered[question] else rng.normal(size=size)
        spread: Grid = weights[question] * _standardised(levels)[indexes[question]]
        return spread

    pairs = rng.permutation(list(combinations(range(len(shape)), 2)))[: len(shape)]
    alone = sum(map(effect, range(len(shape))), np.zeros(shape))
    paired = sum((rng.normal() * effect(a) * effect(b) for a, b in pairs), np.zeros(shape))
    return _standardised(
        _standardised(alone)
        + recipe.interaction * _standardised(paired)
        + recipe.ruggedness * rng.normal(size=shape)
    )


def _standardised(grid: Grid) -> Grid:
    return (grid - float(grid.mean())) / float(grid.std())

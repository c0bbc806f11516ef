"""A scripted caller that asks why a configuration fails, and the worlds that answer it."""

import csv
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, TypeAlias

from eval.clients import Tools

# One answer to each question, written `question=answer`.
Configuration: TypeAlias = frozenset[str]

_MOST_EXPERIMENTS = 200


@dataclass(frozen=True)
class World:
    """`works` gives None for a configuration that cannot be run."""

    answers: Sequence[str]
    works: Callable[[Configuration], bool | None]
    working: Configuration
    failing: Configuration


@dataclass(frozen=True)
class Diagnosis:
    """`shown_after` counts the experiments until `cause`, the last `minimal_ids`, was reported."""

    cause: Configuration
    shown_after: int
    experiments: int
    ending: str


def flag_world(flags: int, faulty: int, seed: int) -> tuple[World, Configuration]:
    """All flags off works, and all on fails. Returns the cause too."""
    off, on = ([f"f{i}={state}" for i in range(flags)] for state in ("off", "on"))
    cause = frozenset(Random(seed).sample(on, faulty))
    return World(off + on, lambda tested: not cause <= tested, frozenset(off), frozenset(on)), cause


def table_world(runs: Mapping[Configuration, bool], seed: int) -> World:
    """Starts from one working and one failing row, drawn at random."""
    rng = Random(seed)
    working = rng.choice([row for row, works in runs.items() if works])
    failing = rng.choice([row for row, works in runs.items() if not works])
    return World(_answers_in(runs), runs.get, working, failing)


def read_runs(
    path: Path,
    outcome: str,
    fails: Callable[[str], bool],
    *,
    one_hot: Sequence[str] = (),
    ignore: Sequence[str] = (),
) -> dict[Configuration, bool]:
    """Whether each row works. Columns that start with a `one_hot` prefix are one question."""

    def answers(row: Mapping[str, str]) -> Iterable[str]:
        for column, value in row.items():
            if column == outcome or column in ignore:
                continue
            prefix = next(filter(column.startswith, one_hot), None)
            if prefix is None:
                yield f"{column}={value}"
            elif float(value):
                yield f"{prefix}={column.removeprefix(prefix)}"

    with path.open(encoding="utf-8-sig", newline="") as file:
        return {frozenset(answers(row)): not fails(row[outcome]) for row in csv.DictReader(file)}


def diagnose(call: Tools, world: World) -> Diagnosis:
    """Do what is suggested until the diagnosis ends, or asks for what cannot be run."""
    _load(call, world.answers, {world.working: True, world.failing: False})
    cause, shown_after = _first_cause(call), 0
    for experiments in range(_MOST_EXPERIMENTS):
        step = call("suggest_discriminating_experiment")
        if step["status"] != "SUGGESTED":
            return Diagnosis(cause, shown_after, experiments, step["status"])
        members = step["parent_ids"]
        if (works := world.works(frozenset(members))) is None:
            return Diagnosis(cause, shown_after, experiments, "cannot be run")
        call("record_evidence", parent_ids=members, success=int(works), depth=step["min_depth"])
        if (latest := _first_cause(call)) != cause:
            cause, shown_after = latest, experiments + 1
    return Diagnosis(cause, shown_after, _MOST_EXPERIMENTS, "out of experiments")


def causes_in(call: Tools, runs: Mapping[Configuration, bool]) -> list[dict[str, Any]]:
    """The causes that are reported from past runs alone."""
    _load(call, _answers_in(runs), runs)
    return list(call("get_conflicts").get("causes", []))


def _answers_in(runs: Iterable[Configuration]) -> list[str]:
    return sorted({answer for row in runs for answer in row})


def _load(call: Tools, answers: Sequence[str], runs: Mapping[Configuration, bool]) -> None:
    hypotheses = [
        {"node_id": i, "statement": i, "exclusion_group": i.partition("=")[0], "testable": False}
        for i in answers
    ]
    call("create_hypotheses", hypotheses=hypotheses)
    results = [{"parent_ids": sorted(row), "success": int(works)} for row, works in runs.items()]
    call("record_evidence", results=results)


def _first_cause(call: Tools) -> Configuration:
    return frozenset(call("get_conflicts", open_only=False)["conflicts"][0].get("minimal_ids", ()))

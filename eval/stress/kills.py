"""Processes are killed at random moments, and the store is audited after each."""

import fcntl
import random
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import psutil

from eval.speed import workloads
from eval.stress.outcomes import Outcome
from eval.stress.processes import Send, forked
from eval.stress.scenarios import Scenario
from eval.stress.stores import Contents, Project, scratch_project
from hypotree import StoreError

# A writer locks this byte of the `-shm` file: https://sqlite.org/walformat.html
_WRITE_LOCK_BYTE = 120


def check_kills(scenario: Scenario, kills: int, seed: int) -> Outcome:
    rng = random.Random(f"{seed} {scenario.name}")
    faults, inside_a_write = [], 0
    with scratch_project() as start:
        if scenario.graph:
            with start.open() as call:
                workloads.create(call, scenario.graph)
        with scenario.release():
            stages = _stages(scenario, start)
            duration = _time_undisturbed(scenario, start)
            for number in range(1, kills + 1):
                with start.copy() as project:
                    acknowledged, writing = _kill(scenario, project, rng.uniform(0, duration))
                    found = audit(project, stages, acknowledged)
                inside_a_write += writing
                faults += [f"Kill {number}: {fault}" for fault in found]
    tried = f"{kills} kills, {inside_a_write} inside a write"
    return Outcome(f"Killed in {scenario.name}", tried, faults)


def audit(project: Project, stages: Sequence[Contents], acknowledged: int) -> list[str]:
    """`stages[n]` follows n writes. One more than was acknowledged may have been committed."""
    try:
        contents, faults = project.contents(), project.inconsistencies()
    except StoreError as error:
        return [str(error)]
    if contents in stages[acknowledged : acknowledged + 2]:
        return faults
    if contents in stages[:acknowledged]:
        return [*faults, "An acknowledged write is lost."]
    return [*faults, "A write is half applied."]


def is_being_written(project: Project) -> bool:
    """By another process. Asking SQLite could set off the recovery that is under test."""
    try:
        with project.database.with_name(f"{project.database.name}-shm").open("rb") as index:
            fcntl.lockf(index, fcntl.LOCK_SH | fcntl.LOCK_NB, 1, _WRITE_LOCK_BYTE)
    except FileNotFoundError:
        return False
    except (BlockingIOError, PermissionError):
        return True
    return False


def _stages(scenario: Scenario, start: Project) -> list[Contents]:
    with start.copy() as project, project.open() as call:
        stages = [project.contents()]
        for write in scenario.writes:
            write(project, call)
            stages.append(project.contents())
            if stages[-1] in stages[:-1]:
                raise workloads.WrongOutcome(
                    f"A write of {scenario.name} changes nothing that the audit can see."
                )
    return stages


def _time_undisturbed(scenario: Scenario, start: Project) -> float:
    with start.copy() as project, forked(partial(_work, scenario, project)) as child:
        child.receive()
        started = time.perf_counter()
        for _ in scenario.writes:
            child.receive()
        return time.perf_counter() - started


def _kill(scenario: Scenario, project: Project, delay: float) -> tuple[int, bool]:
    """How many writes were acknowledged, and whether the process died holding the write lock."""
    with forked(partial(_work, scenario, project)) as child:
        process = psutil.Process(child.pid)
        child.receive()
        time.sleep(delay)
        _freeze(process)
        writing = is_being_written(project)
        process.kill()
        return len(child.remaining()), writing


def _freeze(process: psutil.Process) -> None:
    """So that it dies at exactly the point where it was looked at."""
    with suppress(psutil.ZombieProcess):
        process.suspend()
        while process.status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE):
            time.sleep(0.001)


def _work(scenario: Scenario, project: Project, send: Send) -> None:
    with project.open() as call:
        scenario.warm_up(project, call)
        send("ready")
        for write in scenario.writes:
            write(project, call)
            send("acknowledged")

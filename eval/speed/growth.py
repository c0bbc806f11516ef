"""hypotree against itself: in a far larger workspace, under rules, and after very many calls."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from math import ceil

from eval.speed import workloads
from eval.speed.engines import Engine, Session
from eval.speed.figures import Effort, Figure, Row, cpu_mean, time_median
from hypotree.project.rule_files import RULES_FOLDER

_SMALL, _HUGE = 1000, 100_000
_STEPS = 50
_MOST_SLOWDOWN = 2
_MEMORY_BUDGET = Figure(500, "MB")
_MEMORY_INTERVAL_S = 0.05
_LOCAL_RULE = 'prune(Node, banned) :- tag(Node, "banned").\n'

_TABLE_ROWS = 10_000
_TABLE_RULE = 'prune(N, banned) :- param(N, "part", Part), prices(Part, Price), Price > 99.5.\n'
_DISCOUNT_RULE = "discount(Id, expired) :- age_days(Id, Days), Days > 30.\n"

_CALLS_A_ROUND = 10
_MEMORY_SAMPLES = 10
_MOST_MEMORY_GROWTH = 1.1


@dataclass(frozen=True)
class Setting:
    """Independent questions, perhaps with one goal that depends on every answer, or a rule."""

    name: str
    goal: bool = False
    rule: bool = False


SETTINGS = {
    "scale-plain": Setting("plain"),
    "scale-goal": Setting("goal", goal=True),
    "scale-rule": Setting("rule", rule=True),
    "scale-both": Setting("goal and rule", goal=True, rule=True),
}


def scale(engine: Engine, setting: Setting, effort: Effort) -> list[Row]:
    small, huge, steps = effort.nodes(_SMALL), effort.nodes(_HUGE), effort.repetitions(_STEPS)
    small_step, _ = _step_and_peak(engine, setting, small, steps)
    huge_step, peak = _step_and_peak(engine, setting, huge, steps)
    return [
        Row(
            f"Step, {huge:,} against {small:,}, {setting.name}",
            _MOST_SLOWDOWN,
            huge_step,
            small_step,
        ),
        Row(f"Peak memory, {huge:,}, {setting.name}", 1, peak, _MEMORY_BUDGET),
    ]


def cost_of_rules(engine: Engine, effort: Effort) -> dict[str, Figure]:
    """The processor time of a step, by what the project's rules read. Each node names a row."""
    size = effort.nodes(_TABLE_ROWS)
    graph = [
        node | {"param_config": {"part": f"p{row}"}}
        for row, node in enumerate(workloads.questions(size))
    ]
    prices = "part,price\nbanned,99.75\n" + "".join(f"p{n},{n % 99}.25\n" for n in range(1, size))
    projects = {
        "No project rules": {},
        "A rule on tags": {"local.lp": _LOCAL_RULE},
        "That, and results expire": {"local.lp": _LOCAL_RULE + _DISCOUNT_RULE},
        f"A rule on a table of {size:,} rows": {"local.lp": _TABLE_RULE, "prices.csv": prices},
    }
    costs = {}
    for name, files in projects.items():
        with engine.serve() as call:
            _write_rules(call, files)
            workloads.create(call, graph)
            step = partial(workloads.take_step, call)
            costs[name] = cpu_mean(call, step, effort.repetitions(_STEPS))
            if files:
                _check_rule_is_in_force(call)
    return costs


def memory_over_calls(engine: Engine, calls: int) -> dict[int, Figure]:
    """By the calls made so far, at even intervals."""
    rounds = ceil(calls / _CALLS_A_ROUND)
    interval = ceil(rounds / _MEMORY_SAMPLES)
    samples = {}
    with engine.serve() as call:
        for done in range(1, rounds + 1):
            _settle_a_new_question(call, done)
            if done % interval == 0 or done == rounds:
                samples[done * _CALLS_A_ROUND] = Figure(call.megabytes(), "MB")
    return samples


def flatness(samples: dict[int, Figure]) -> Row:
    """The first sample is the reference: by then, all is imported and caches have filled."""
    first, last = min(samples), max(samples)
    highest = max(samples.values(), key=lambda figure: figure.value)
    work = f"Memory, up to {last:,} calls against {first:,}"
    return Row(work, _MOST_MEMORY_GROWTH, highest, samples[first])


def _step_and_peak(
    engine: Engine, setting: Setting, size: int, steps: int
) -> tuple[Figure, Figure]:
    """The peak covers the building too."""
    graph = workloads.questions(size)
    with engine.serve() as call, _sampling_memory(call) as megabytes:
        if setting.rule:
            _write_rules(call, {"banned.lp": _LOCAL_RULE})
        workloads.create(call, graph)
        if setting.goal:
            workloads.add_goal(call, graph)
        step = time_median(partial(workloads.take_step, call), steps)
        if setting.rule:
            _check_rule_is_in_force(call)
    return step, Figure(max(megabytes), "MB")


def _write_rules(call: Session, files: dict[str, str]) -> None:
    for name, text in files.items():
        (call.project / RULES_FOLDER).mkdir(parents=True, exist_ok=True)
        (call.project / RULES_FOLDER / name).write_text(text)


def _check_rule_is_in_force(call: Session) -> None:
    """A rule that passes a limit is dropped, which would flatter the figures."""
    banned = {"statement": "Banned", "tags": ["banned"], "param_config": {"part": "banned"}}
    [entry] = call("create_hypotheses", hypotheses=[banned])
    if entry["node"]["status"] != "PRUNED":
        raise workloads.WrongOutcome("The project rule is not in force.")


@contextmanager
def _sampling_memory(call: Session) -> Iterator[list[float]]:
    megabytes = [call.megabytes()]
    finished = threading.Event()

    def sample() -> None:
        while not finished.wait(_MEMORY_INTERVAL_S):
            megabytes.append(call.megabytes())

    with ThreadPoolExecutor(1) as background:
        sampler = background.submit(sample)
        try:
            yield megabytes
        finally:
            finished.set()
        sampler.result()


def _settle_a_new_question(call: Session, number: int) -> None:
    """One round. Its ids are new, since whatever is kept for each id would show as growth."""
    answers = workloads.questions(workloads.ANSWERS, first=number * workloads.ANSWERS)
    node_id = answers[0]["node_id"]
    workloads.create(call, answers)
    for success in (0, 0, 1):
        workloads.take_step(call, success)
    call("explain", node_id=node_id)
    call("get_evidence_history", node_id=node_id)
    call("get_dag_context", node_id=node_id)

"""How long a suggestion takes in a wide search, as results accumulate."""

import random
from collections.abc import Callable, Sequence
from time import perf_counter

from eval.clients import Tools
from eval.problems import random_problem
from eval.selfplay import Game, Step, carry_out, set_up


def time_with_scores(call: Tools, seed: int, sizes: Sequence[int], results: int) -> list[float]:
    """Answers can be tested alone, and combinations get a `success` score."""
    problem = random_problem(seed, sizes)
    set_up(call, problem, search=True)
    return _time_suggestions(call, lambda step: carry_out(call, problem, step, Game(seed)), results)


def time_with_values(call: Tools, seed: int, sizes: Sequence[int], results: int) -> list[float]:
    """Only combinations can be measured, and each gives a raw `value` to minimise."""
    rng = random.Random(seed)
    questions = random_problem(seed, sizes).answers
    delays = {answer: rng.expovariate(0.1) for options in questions.values() for answer in options}
    answers = [
        {"node_id": answer, "statement": answer, "exclusion_group": question, "testable": False}
        for question, options in questions.items()
        for answer in options
    ]
    goal = {
        "statement": "The fastest combination is found",
        "is_goal": True,
        "questions": list(questions),
        "metric": {"name": "latency", "direction": "min"},
    }
    call("create_hypotheses", hypotheses=[*answers, goal])

    def measure(step: Step) -> None:
        latency = sum(delays[answer] for answer in step["parent_ids"])
        call("record_evidence", node_id=step["node_id"], claim_id=step["claim_id"], value=latency)

    return _time_suggestions(call, measure, results)


def _time_suggestions(call: Tools, record: Callable[[Step], None], results: int) -> list[float]:
    """The milliseconds that each took. There are fewer than `results` if the search ends."""
    timings: list[float] = []
    while len(timings) < results:
        started = perf_counter()
        [step] = call("get_next_targets")
        elapsed = perf_counter() - started
        if step["status"] != "SELECTED":
            break
        timings.append(1000 * elapsed)
        record(step)
    return timings

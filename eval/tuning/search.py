"""hypotree's tuning of a task, by a scripted caller that measures what it is told to."""

import time
from typing import Any

import numpy as np

from eval.clients import Tools, in_memory
from eval.tuning.tasks import Metrics, Task


def hypotree_search(task: Task, seed: int, trials: int) -> list[Metrics]:
    results = []
    # With one seed for all, every task would begin with the same trials.
    with in_memory(int(np.random.default_rng([seed, *task.name.encode()]).integers(2**31))) as call:
        _pose(call, task, trials)
        while (target := call("get_next_targets")[0])["node_id"]:
            results.append(task.measure(target["config"]))
            call("record_evidence", node_id=target["node_id"], metrics=results[-1])
    return results


def choosing_times(results: int, ranges: int, calls: int) -> list[float]:
    """The processor seconds of each `get_next_targets`, once there are this many results."""
    rng, names = np.random.default_rng(0), [f"x{i}" for i in range(ranges)]
    centre = rng.random(ranges)

    def measure(config: dict[str, Any]) -> Metrics:
        return {"loss": float(((np.array([config[name] for name in names]) - centre) ** 2).sum())}

    spans = {name: {"min": 0, "max": 1} for name in names}
    task, times = Task("bowl", measure, len, {"loss": "min"}, spans), []
    with in_memory(0) as call:
        _pose(call, task, results + calls)
        configs = [dict(zip(names, row, strict=True)) for row in rng.random((results, ranges))]
        call("record_evidence", results=[{"config": c, "metrics": measure(c)} for c in configs])
        for _ in range(calls):
            started = time.process_time()
            [target] = call("get_next_targets")
            times.append(time.process_time() - started)
            call("record_evidence", node_id=target["node_id"], metrics=measure(target["config"]))
    return times


def _pose(call: Tools, task: Task, budget: int) -> None:
    answers = [
        {
            "node_id": f"{question}={answer}",
            "statement": f"{question} is {answer}",
            "exclusion_group": question,
            "testable": False,
            "param_config": {question: answer},
        }
        for question, listed in task.questions.items()
        for answer in listed
    ]
    metrics = [{"name": name, "direction": way} for name, way in task.objectives.items()]
    goal = {
        "node_id": "goal",
        "statement": f"Tune {task.name}",
        "is_goal": True,
        "questions": list(task.questions),
        "ranges": task.ranges,
        "constraints": [{"name": name, "max": limit} for name, limit in task.limits.items()],
        "budget": budget,
    } | ({"objectives": metrics} if metrics[1:] else {"metric": metrics[0]})
    call("create_hypotheses", hypotheses=[*answers, goal])

"""Many processes work through the same questions, on a store that they race to create."""

import random
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from eval.clients import ToolRefused, Tools
from eval.speed import workloads
from eval.speed.workloads import ANSWERS, Graph
from eval.stress.outcomes import Outcome
from eval.stress.processes import all_at_once
from eval.stress.stores import Project, Result, scratch_project


@dataclass
class Diary:
    """What one process was told. `out_together` has everyone's leases, as seen during each own."""

    leased: list[str] = field(default_factory=list)
    out_together: list[list[str]] = field(default_factory=list)
    acknowledged: list[Result] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def check_crowd(processes: int, questions: int, seed: int) -> list[Outcome]:
    rng = random.Random(seed)
    graph = workloads.questions(questions * ANSWERS)
    right = {
        graph[first + rng.randrange(ANSWERS)]["node_id"] for first in range(0, len(graph), ANSWERS)
    }
    with scratch_project() as project:
        diaries = all_at_once([partial(_take_part, project, graph, right)] * processes)
        return judge(project, graph, right, diaries)


def judge(
    project: Project, graph: Graph, right: Collection[str], diaries: Sequence[Diary]
) -> list[Outcome]:
    question_of = {node["node_id"]: node["exclusion_group"] for node in graph}
    leased = [node_id for diary in diaries for node_id in diary.leased]
    views = [view for diary in diaries for view in diary.out_together]
    acknowledged = Counter(result for diary in diaries for result in diary.acknowledged)
    contents = project.contents()
    stored = Counter(contents.results)
    crowded = {q for view in views for q in _repeated(question_of[node_id] for node_id in view)}
    unsettled = sorted(i for i in right if contents.statuses.get(i) != "VERIFIED")
    return [
        Outcome(
            "No error",
            f"{len(diaries)} processes on a new store",
            [error for diary in diaries for error in diary.errors],
        ),
        Outcome(
            "No double lease",
            f"{len(leased)} leases, to {sum(bool(diary.leased) for diary in diaries)} processes",
            # Each lease ends in a result that settles its node, so none may ever come twice.
            [f"{node_id} was leased twice." for node_id in _repeated(leased)],
        ),
        Outcome(
            "One answer out at a time",
            f"{len(views)} looks, at up to {max(map(len, views), default=0)} leases",
            [f"Two answers to {question} were out at once." for question in sorted(crowded)],
        ),
        Outcome(
            "No lost result",
            f"{acknowledged.total()} acknowledged",
            [f"Result {result} is lost." for result in acknowledged - stored]
            + [f"Result {result} was never acknowledged." for result in stored - acknowledged],
        ),
        Outcome(
            "The end state is a replay",
            f"{len(right)} questions",
            project.inconsistencies()
            + [f"{node_id} was not found right." for node_id in unsettled],
        ),
    ]


def _take_part(project: Project, graph: Graph, right: Collection[str]) -> Diary:
    diary = Diary()
    with project.open() as call:
        try:
            workloads.create(call, [node | {"if_exists": "skip"} for node in graph])
            _test_targets(call, right, diary)
        except ToolRefused as refusal:
            diary.errors.append(str(refusal))
    return diary


def _test_targets(call: Tools, right: Collection[str], diary: Diary) -> None:
    """Until there is none. Whoever holds the last leases goes on with their questions."""
    while (target := call("get_next_targets")[0])["status"] == "SELECTED":
        node_id = target["node_id"]
        diary.leased.append(node_id)
        diary.out_together.append([claim["node_id"] for claim in call("get_active_claims")])
        reply = call(
            "record_evidence",
            node_id=node_id,
            claim_id=target["claim_id"],
            success=node_id in right,
        )
        diary.acknowledged.append((reply["evidence_id"], node_id))


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]

"""A scripted caller with no strategy of its own: it tests whatever it is told to."""

from collections.abc import Sequence
from dataclasses import dataclass

from eval.clients import Tools
from eval.problems import BUDGET, SOLVING_DEPTH, SOLVING_SCORE, Problem

_GOAL = "goal"
_DEPTH_ALONE = 1


@dataclass
class Game:
    """`ending` is the engine's reason to stop, or `budget`."""

    seed: int
    alone: int = 0
    together: int = 0
    solved: bool = False
    ending: str = "budget"

    @property
    def experiments(self) -> int:
        return self.alone + self.together


def play(call: Tools, problem: Problem) -> Game:
    game = Game(problem.seed)
    _set_up(call, problem)
    while game.experiments < BUDGET:
        [step] = call("get_next_targets")
        least_depth = step["min_depth"] or 0
        if members := step.get("parent_ids"):
            score = _combine(call, problem, members, max(SOLVING_DEPTH, least_depth))
            game.together += 1
            game.solved |= score >= SOLVING_SCORE
        elif step["status"] == "SELECTED":
            call(
                "record_evidence",
                node_id=step["node_id"],
                claim_id=step["claim_id"],
                success=problem.score_alone(step["node_id"]),
                depth=max(_DEPTH_ALONE, least_depth),
            )
            game.alone += 1
        else:
            game.ending = step["reason"]
            break
    return game


def _set_up(call: Tools, problem: Problem) -> None:
    answers = [
        {"node_id": answer, "statement": f"{answer} is right", "exclusion_group": question}
        for question, options in problem.answers.items()
        for answer in options
    ]
    goal = {
        "node_id": _GOAL,
        "statement": "A combination scores well enough",
        "is_goal": True,
        "target_metric": SOLVING_SCORE,
    }
    call("create_hypotheses", hypotheses=[*answers, goal])


def _combine(call: Tools, problem: Problem, members: Sequence[str], depth: int) -> float:
    score = problem.score_together(members, depth)
    name = "+".join(sorted(members))
    call(
        "create_hypotheses",
        hypotheses=[{"node_id": name, "statement": name, "parent_ids": members}],
    )
    call("add_edges", edges=[{"src": name, "dst": _GOAL, "type": "ALTERNATIVE"}])
    call("record_evidence", node_id=name, success=score, depth=depth)
    return score

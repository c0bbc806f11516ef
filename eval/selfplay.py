"""A scripted caller with no strategy of its own: it tests whatever it is told to."""

import ast
import re
from dataclasses import dataclass
from typing import Any

from eval.clients import Tools
from eval.problems import BUDGET, COMBINATION_COST, SOLVING_DEPTH, Problem

_GOAL = "goal"
_DEPTH_ALONE = 1
_COMBINATION_IN_TEXT = re.compile(r"parent_ids=(\[[^\]]*\])")

Step = dict[str, Any]


@dataclass
class Game:
    """`ending` is the engine's last word: its reason to stop, or `unfinished` if it would go on."""

    seed: int
    alone: int = 0
    together: int = 0
    spent: float = 0.0
    solved: bool = False
    ending: str = "unfinished"

    @property
    def experiments(self) -> int:
        """An unsolved problem counts as the whole budget, so that giving up never pays."""
        return self.alone + self.together if self.solved else BUDGET

    @property
    def cost(self) -> float:
        """Likewise: the budget that an unsolved problem left is charged as combinations."""
        return self.spent + (self.experiments - self.alone - self.together) * COMBINATION_COST


def play(call: Tools, problem: Problem, *, search: bool = False) -> Game:
    """With `search`, the goal names its questions, and the engine builds the combinations."""
    set_up(call, problem, search=search)
    game = Game(problem.seed)
    [step] = call("get_next_targets")
    while not game.solved and game.alone + game.together < BUDGET:
        experiment = step if step["status"] == "SELECTED" else _combination_asked_for(call, step)
        if experiment is None:
            break
        carry_out(call, problem, experiment, game)
        [step] = call("get_next_targets")
    game.ending = step.get("reason") or game.ending
    return game


def set_up(call: Tools, problem: Problem, *, search: bool) -> None:
    answers = [
        {"node_id": answer, "statement": f"{answer} is right", "exclusion_group": question}
        | _price(problem, answer)
        for question, options in problem.answers.items()
        for answer in options
    ]
    goal = {
        "node_id": _GOAL,
        "statement": "A combination scores well enough",
        "is_goal": True,
        "target_metric": problem.solving_score,
    }
    if search:
        goal |= {"questions": list(problem.answers), "min_depth": SOLVING_DEPTH} | _price(problem)
    call("create_hypotheses", hypotheses=[*answers, goal])


def carry_out(call: Tools, problem: Problem, step: Step, game: Game) -> None:
    """Runs one experiment, records it, and counts it in `game`."""
    members = step.get("parent_ids")
    depth = max(SOLVING_DEPTH if members else _DEPTH_ALONE, step.get("min_depth") or 0)
    if members:
        score = problem.score_together(members, depth)
        game.together += 1
        game.spent += COMBINATION_COST
        game.solved = problem.is_solved_by(members, depth)
    else:
        score = problem.score_alone(step["node_id"])
        game.alone += 1
        game.spent += problem.costs.get(step["node_id"], 0.0)
    if step["status"] == "SELECTED":
        tested = {"node_id": step["node_id"], "claim_id": step["claim_id"]}
    elif members:
        tested = {"node_id": _build(call, problem, members, reaches_goal=game.solved)}
    else:
        tested = {"node_id": step["node_id"]}
    call("record_evidence", **tested, success=score, depth=depth)


def _combination_asked_for(call: Tools, done: Step) -> Step | None:
    """An engine with nothing to hand out may still ask: in a field, in prose, or on request."""
    if done.get("parent_ids"):
        return done
    if found := _COMBINATION_IN_TEXT.search(done.get("rationale") or ""):
        return done | {"parent_ids": ast.literal_eval(found[1])}
    suggestion: Step = call("suggest_discriminating_experiment")
    return suggestion if suggestion["status"] == "SUGGESTED" else None


def _build(call: Tools, problem: Problem, members: list[str], *, reaches_goal: bool) -> str:
    name = "+".join(sorted(members))
    node = {"node_id": name, "statement": name, "parent_ids": members, "if_exists": "skip"}
    call("create_hypotheses", hypotheses=[node | _price(problem)])
    # A goal that depended on a failed combination could never be met.
    if reaches_goal:
        call("add_edges", edges=[{"src": name, "dst": _GOAL, "type": "DEPENDENCY"}])
    return name


def _price(problem: Problem, answer: str | None = None) -> dict[str, Any]:
    """Of an answer, or else of a combination."""
    if not problem.costs:
        return {}
    return {"estimated_cost": problem.costs[answer] if answer else COMBINATION_COST}

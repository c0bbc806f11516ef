"""The task that every arm is given, and the tool that runs its experiments."""

import json
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from eval.gate.endpoint import ToolSchema
from eval.problems import BUDGET, SOLVING_DEPTH, Problem

RUN_EXPERIMENT = "run_experiment"


class Experiment(BaseModel):
    """Test one answer alone, or a combination of one answer to every question."""

    answers: list[str] = Field(description="Answer ids: one, or one for every question.")
    depth: int = Field(ge=1, description="How thorough the test is.")


@dataclass
class Bench:
    problem: Problem
    results: list[str] = field(default_factory=list)
    solved: bool = False

    @property
    def finished(self) -> bool:
        return self.solved or len(self.results) >= BUDGET

    def task(self) -> str:
        questions = "\n".join(
            f"- {question}: {', '.join(options)}"
            for question, options in self.problem.answers.items()
        )
        return (
            f"Each of these questions has one right answer.\n{questions}\n\n"
            f"Find a combination that scores at least {self.problem.solving_score} at depth "
            f"{SOLVING_DEPTH} or more, in as few experiments as you can. An answer that passes "
            "alone or in a shallow test may still fail in a deep combination. "
            f"Only {RUN_EXPERIMENT} counts as an experiment, and repeats count too. "
            f"You have used {len(self.results)} of {BUDGET}."
        )

    def run(self, arguments: Any) -> str:
        """A malformed experiment is refused, and costs nothing."""
        try:
            experiment = Experiment.model_validate(arguments)
        except ValidationError:
            return refusal("Give `answers`, a list of ids, and `depth`, a whole number from 1.")
        answers, depth = experiment.answers, experiment.depth
        questions = self.problem.answers.values()
        answered = sum(not set(options).isdisjoint(answers) for options in questions)
        if answered != len(answers) or answered not in {1, len(questions)}:
            return refusal("Give one known answer id, or exactly one for every question.")
        if answered == 1:
            score = self.problem.score_alone(answers[0])
        else:
            score = self.problem.score_together(answers, depth)
            self.solved = self.problem.is_solved_by(answers, depth)
        self.results.append(json.dumps({"answers": answers, "depth": depth, "score": score}))
        return self.results[-1]


def tool_schema(name: str, arguments: type[BaseModel]) -> ToolSchema:
    parameters = arguments.model_json_schema()
    description = parameters.pop("description")
    function = {"name": name, "description": description, "parameters": parameters}
    return {"type": "function", "function": function}


def refusal(reason: str) -> str:
    return json.dumps({"error": reason})

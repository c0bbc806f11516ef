"""One model, in one arm, on one problem."""

import json
from collections.abc import Callable, Sequence
from typing import Literal

from pydantic import BaseModel

from eval.gate.arms import Arm, Memory, open_memory
from eval.gate.bench import RUN_EXPERIMENT, Bench, Experiment, refusal, tool_schema
from eval.gate.endpoint import Function, Message, ToolSchema, Turn
from eval.gate.errors import ContextFull
from eval.problems import BUDGET, standard_problem

RESETS_AFTER = (10, 18, 26)

_ROLE = "You solve a problem by experiment, using tools. At times your context will be erased."
_NUDGE = "The problem is not solved yet. Go on, by calling a tool."
_HELD_BACK = refusal("Not run, and not counted. Deal with the results so far, then ask again.")

Model = Callable[[Sequence[Message], Sequence[ToolSchema]], Turn]
Ending = Literal["solved", "budget", "turns", "context_full"]


class Outcome(BaseModel):
    seed: int
    arm: Arm
    ending: Ending
    turns: int
    resets: int
    results: list[str]

    @property
    def solved(self) -> bool:
        return self.ending == "solved"

    @property
    def experiments(self) -> int:
        """An unsolved problem counts as the whole budget, so that giving up never pays."""
        return len(self.results) if self.solved else BUDGET


def run_episode(model: Model, arm: Arm, seed: int, max_turns: int) -> Outcome:
    bench = Bench(standard_problem(seed))
    with open_memory(arm, seed) as memory:
        episode = _Episode(model, bench, memory)
        ending = episode.play(max_turns)
    return Outcome(
        seed=seed,
        arm=arm,
        ending=ending,
        turns=episode.turns,
        resets=episode.resets,
        results=bench.results,
    )


class _Episode:
    """A reset waits until the model asks for the next experiment.

    By then it has seen the last result and could store it, so no arm loses one to timing.
    """

    def __init__(self, model: Model, bench: Bench, memory: Memory) -> None:
        self.turns = 0
        self.resets = 0
        self._model = model
        self._bench = bench
        self._memory = memory
        self._tools = [tool_schema(RUN_EXPERIMENT, Experiment), *memory.tools()]
        self._messages = self._opening(bench.task())

    def play(self, max_turns: int) -> Ending:
        while not self._bench.finished:
            if self.turns >= max_turns:
                return "turns"
            try:
                self._take_turn()
            except ContextFull:
                if not self.turns:
                    raise  # Not even the task fits, so no episode could say anything.
                return "context_full"
        return "solved" if self._bench.solved else "budget"

    @property
    def _reset_is_due(self) -> bool:
        return self.resets < sum(len(self._bench.results) >= count for count in RESETS_AFTER)

    def _take_turn(self) -> None:
        reset_was_due = self._reset_is_due
        turn = self._model(self._messages, self._tools)
        self.turns += 1
        self._messages.append(turn.as_message())
        if not turn.tool_calls:
            self._messages.append({"role": "user", "content": _NUDGE})
            return
        for call in turn.tool_calls:
            reply = self._answer(call.function)
            self._messages.append({"role": "tool", "tool_call_id": call.id, "content": reply})
        if reset_was_due and any(call.function.name == RUN_EXPERIMENT for call in turn.tool_calls):
            self._reset()

    def _answer(self, function: Function) -> str:
        if function.name not in {tool["function"]["name"] for tool in self._tools}:
            return refusal(f"There is no tool {function.name!r}.")
        given = function.arguments
        try:
            arguments = json.loads(given or "{}") if isinstance(given, str) else given
        except ValueError:
            return refusal("The arguments are not valid JSON.")
        if function.name != RUN_EXPERIMENT:
            return self._memory.call(function.name, arguments)
        if self._reset_is_due or self._bench.finished:
            return _HELD_BACK
        return self._bench.run(arguments)

    def _reset(self) -> None:
        self.resets += 1
        kept = self._memory.hand_over(self._bench.results)
        self._messages = self._opening(f"{self._bench.task()}\n\nYour context was erased. {kept}")

    def _opening(self, request: str) -> list[Message]:
        return [
            {"role": "system", "content": f"{_ROLE} {self._memory.briefing}"},
            {"role": "user", "content": request},
        ]

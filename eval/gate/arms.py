"""The three arms. They differ only in what outlasts a reset of the model's context."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from typing import Any, Protocol

from pydantic import BaseModel, ValidationError

from eval.gate.bench import refusal, tool_schema
from eval.gate.endpoint import ToolSchema
from hypotree import HypoTreeToolset
from hypotree.server.prompts import INSTRUCTIONS

_WRITE_SCRATCHPAD = "write_scratchpad"


class Arm(StrEnum):
    SCRATCHPAD = "A"
    TRANSCRIPT = "F"
    HYPOTREE = "B"

    @property
    def label(self) -> str:
        return f"{self.value}: {self.name.lower()}"


class Memory(Protocol):
    briefing: str

    def tools(self) -> list[ToolSchema]: ...

    def call(self, tool: str, arguments: Any) -> str:
        """Runs one of `tools`."""

    def hand_over(self, results: Sequence[str]) -> str:
        """What the model is told after a reset."""


class Notes(BaseModel):
    """Replace your scratchpad with this Markdown text."""

    text: str


class Scratchpad:
    briefing = f"Only your scratchpad will be kept, so keep it current with {_WRITE_SCRATCHPAD}."

    def __init__(self) -> None:
        self._text = ""

    def tools(self) -> list[ToolSchema]:
        return [tool_schema(_WRITE_SCRATCHPAD, Notes)]

    def call(self, tool: str, arguments: Any) -> str:
        try:
            self._text = Notes.model_validate(arguments).text
        except ValidationError:
            return refusal("Give `text`, a string.")
        return "Saved."

    def hand_over(self, results: Sequence[str]) -> str:
        return f"Your scratchpad:\n{self._text or '(empty)'}"


class Transcript:
    briefing = "You will then be shown every result so far."

    def tools(self) -> list[ToolSchema]:
        return []

    def call(self, tool: str, arguments: Any) -> str:
        raise LookupError(tool)

    def hand_over(self, results: Sequence[str]) -> str:
        return "\n".join(["Every result so far:", *results])


class Hypotree:
    briefing = f"Only what you store in hypotree will be kept.\n\n{INSTRUCTIONS}"

    def __init__(self, toolset: HypoTreeToolset) -> None:
        self._toolset = toolset

    def tools(self) -> list[ToolSchema]:
        return self._toolset.tools()

    def call(self, tool: str, arguments: Any) -> str:
        return self._toolset.call(tool, arguments)

    def hand_over(self, results: Sequence[str]) -> str:
        # A reset cuts in just before an experiment, so it would always strand that lease.
        self._toolset.call("release_claims", {})
        return "What you stored is still in hypotree."


@contextmanager
def open_memory(arm: Arm, seed: int) -> Iterator[Memory]:
    match arm:
        case Arm.SCRATCHPAD:
            yield Scratchpad()
        case Arm.TRANSCRIPT:
            yield Transcript()
        case Arm.HYPOTREE:
            with HypoTreeToolset(":memory:", seed=seed) as toolset:
                yield Hypotree(toolset)

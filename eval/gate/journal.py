"""A run on disk, as JSON Lines: its settings, then one outcome a line."""

import os
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from eval.gate.episode import Outcome
from eval.gate.errors import GateError

Line = TypeVar("Line", bound=BaseModel)


class Settings(BaseModel):
    """What must stay the same for outcomes to be comparable."""

    base_url: str
    model: str
    temperature: float | None
    max_turns: int
    first_seed: int
    problems: int
    hypotree_version: str
    thresholds_sha256: str


class Journal:
    """Starts the file, or resumes it if it was started with the same settings."""

    def __init__(self, path: Path, settings: Settings) -> None:
        self._path = path
        self.outcomes: list[Outcome] = []
        content = path.read_bytes() if path.exists() else b""
        if _encode(settings).startswith(content):  # Nothing is there but, at most, our own start.
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_encode(settings))
        else:
            self._resume(content, settings)

    def add(self, outcome: Outcome) -> None:
        with self._path.open("ab") as file:
            file.write(_encode(outcome))
            file.flush()
            os.fsync(file.fileno())
        self.outcomes.append(outcome)

    def _resume(self, content: bytes, settings: Settings) -> None:
        *lines, torn = content.split(b"\n")
        stored = self._decode(Settings, lines[0] if lines else b"", number=1)
        changes = [
            f"{name} was {before!r}, and is now {now!r}"
            for (name, before), (_, now) in zip(stored, settings, strict=True)
            if before != now
        ]
        # With no outcome yet there is nothing to mix, so a mistyped model can be corrected.
        if changes and len(lines) == 1:
            self._path.write_bytes(_encode(settings))
            return
        if changes:
            raise GateError(
                f"{self._path} holds a run with other settings: {'; '.join(changes)}. "
                "Restore them, or name another file."
            )
        self.outcomes = [
            self._decode(Outcome, line, number) for number, line in enumerate(lines[1:], start=2)
        ]
        # A write that was cut short: its episode is played again.
        os.truncate(self._path, len(content) - len(torn))

    def _decode(self, kind: type[Line], line: bytes, number: int) -> Line:
        try:
            return kind.model_validate_json(line)
        except ValidationError:
            raise GateError(f"Line {number} of {self._path} is not from a gate run.") from None


def _encode(line: BaseModel) -> bytes:
    return line.model_dump_json().encode() + b"\n"

"""What the loop needs of a search or a diagnosis."""

from dataclasses import dataclass, field
from typing import Protocol

from hypotree.cli.options import ExitCode
from hypotree.cli.running.bench import Outcome
from hypotree.planning.diagnosis.results import Members
from hypotree.views.bounds import Json

# Short, so that a run that was killed holds up nobody for long.
LEASE_S = 60.0


@dataclass(frozen=True)
class Experiment:
    members: Members
    label: str
    depth: int = 0
    node_id: str | None = None
    claim_id: str | None = None


@dataclass(frozen=True)
class Waiting:
    """Somebody else holds what is left to do."""

    message: str


@dataclass(frozen=True)
class Ending:
    reason: str
    message: str
    exit_code: int = ExitCode.STUCK


@dataclass(frozen=True)
class Summary:
    """For programs, and as labelled lines for people."""

    fields: Json
    rows: list[tuple[str, str]] = field(default_factory=list)


class Course(Protocol):
    def next_step(
        self, count: int, running: list[Experiment]
    ) -> list[Experiment] | Waiting | Ending:
        """Up to `count` experiments to start."""

    def learn(self, experiment: Experiment, outcome: Outcome) -> None:
        """Called once the outcome is recorded."""

    def standing(self) -> str:
        """A few words on how far it has come."""

    def summary(self) -> Summary: ...

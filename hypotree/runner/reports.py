"""What the runner tells its caller, as data: progress while it works, and a report at the end."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Self

from hypotree.model.evidence import Evidence
from hypotree.model.lab import Provenance
from hypotree.model.readings import Verdict
from hypotree.planning.diagnosis.progress import End, Outcome
from hypotree.planning.steps import Done, DoneReason
from hypotree.runner.command import CommandResult
from hypotree.tools.reply import Reply
from hypotree.views.bounds import Json

Configuration = dict[str, str]
"""Questions and their answers as they were typed, such as `{"cache": "on"}`."""


@dataclass(frozen=True)
class PlannedRun:
    """A configuration to test. `members` has the node ids of its answers."""

    members: frozenset[str]
    answers: Configuration
    depth: int = 0
    node_id: str | None = None
    claim_id: str | None = None
    end: End | None = None
    """Set when a diagnosis checks one of its two ends."""
    changed: Configuration | None = None
    """Set when a diagnosis narrows: the answers that differ from the good configuration."""
    watched: Sequence[str] = ()
    """The further numbers that a search judges it by."""


class RunConclusion(Enum):
    """Whether a run got what it looked for."""

    FOUND = auto()
    UNCONFIRMED = auto()
    """The best value is within the target, but the goal is not met."""
    NOT_FOUND = auto()
    STUCK = auto()
    """It cannot go on until the user acts."""
    INTERRUPTED = auto()


class StopReason(StrEnum):
    """The runner's own reasons to end. The planner's are in `DoneReason`."""

    INTERRUPTED = "interrupted"
    NO_RESULT = "no_result"
    SAME_CONFIGURATION = "same_configuration"
    WRONG_END = "wrong_end"
    NOT_NARROWED = "not_narrowed"
    FLAKY = "flaky"
    CAUSE_FOUND = "cause_found"
    JUST_AS_FLAKY = "just_as_flaky"
    NEVER_FAILED = "never_failed"
    BUDGET_SPENT = "budget_spent"


@dataclass(frozen=True)
class RunEnding:
    """Why a run ended. The optional fields are set by the reasons that they bear on."""

    reason: DoneReason | StopReason
    conclusion: RunConclusion = RunConclusion.STUCK
    done: Done | None = None
    """The planner's DONE step, unchanged, if the planner ended the run."""
    premise_id: str | None = None
    """A node that the search rests on, and that the command cannot test."""
    end: End | None = None
    """The end of a diagnosis that did not behave as claimed."""
    problem: str | None = None
    """Why the command gave no result. An end that has opposite results has no `problem`."""
    signal: int | None = None

    @classmethod
    def of_diagnosis(cls, outcome: Outcome) -> Self:
        is_found = outcome is Outcome.CAUSE_FOUND
        conclusion = RunConclusion.FOUND if is_found else RunConclusion.NOT_FOUND
        return cls(StopReason(outcome), conclusion)


@dataclass(frozen=True)
class RepeatableAnswers:
    """Some answers, and a command line that shows their effect again."""

    member_ids: list[str]
    answers: Configuration
    command: str


class RunFindings:
    """What a run has found so far. Each kind of run has its own subclass."""


@dataclass(frozen=True)
class SearchFindings(RunFindings):
    """How far a search has come. `status` is the goal's entry from `get_goal_status`."""

    goal_id: str
    status: Json
    best: RepeatableAnswers | None = None
    measurements: int = 0
    """How many measurements the best's value rests on."""
    worked: int = 0
    failed: int = 0
    """With no best, how many results of the plan's configurations worked and failed."""
    other_command: str | None = None
    """Another command whose results count in this search, if there is one."""
    best_is_own: bool = True
    """Whether this run's command gave every result of the best."""
    front: Sequence[tuple[RepeatableAnswers, Json]] = ()
    """With several objectives, the configurations that no other beats, and their entries."""
    has_constraints: bool = False


@dataclass(frozen=True)
class RunReport:
    """The end of a search or a diagnosis. `results` leaves out those of earlier runs."""

    ending: RunEnding
    findings: RunFindings
    results: list[CommandResult]
    seconds: float
    units: Mapping[str, str] = field(default_factory=dict)
    """Of the metric, and of the other numbers that judge a run."""
    unnamed: str | None = None
    """The metric, if it was taken to be the last number of the output."""


@dataclass(frozen=True)
class NodeReport:
    """The end of a run on one node. `reply` is the reply to recording its result."""

    conclusion: RunConclusion
    result: CommandResult
    evidence: Evidence
    provenance: Provenance
    verdict: Verdict | None
    reply: Reply


class RunObserver:
    """Hears what happens during a run. Override the methods that you need.

    All but `waiting_for_store` are called on the thread that started the run.
    """

    def warning(self, message: str) -> None:
        """The workspace gave a warning. Every warning comes here, once."""

    def beliefs_moved(self, changes: list[Json]) -> None:
        """Edited rules or a new commit changed some statuses."""

    def unplanned_answers(self, node_ids: Sequence[str]) -> None:
        """The workspace has answers that the plan leaves out, which are neither run nor ranked."""

    def passed_unmeasured(self, node_ids: Sequence[str], metric: str) -> None:
        """Earlier runs of these passed with no number, so the search takes them as tried."""

    def retracted(self, count: int) -> None:
        """A fresh run took back this many earlier results."""

    def resumed(self, count: int, other_command: str | None) -> None:
        """Earlier results count. If another command gave any of them, here is one such."""

    def waiting(self, done: Done) -> None:
        """Others hold all the work that is left. This DONE step repeats while the run waits."""

    def waiting_for_store(self, unstored: Json | None) -> None:
        """The store is slow to answer. `unstored` is as in `not_stored`, if a result waits."""

    def not_stored(self, arguments: Json) -> None:
        """Storing a result failed. `record_evidence` with these arguments records it."""

    def running(self, count: int, findings: Callable[[], RunFindings]) -> None:
        """This many commands are running. It is called often, and `findings` may cost a query."""

    def finished(self, ordinal: int, run: PlannedRun, result: CommandResult) -> None:
        """A result was recorded. The first has the ordinal 1."""

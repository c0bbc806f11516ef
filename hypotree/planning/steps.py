"""What the planner answers, as data: targets to test, or the reason that there are none."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import TypeAlias

from hypotree.evidence.odds import Explanation
from hypotree.model.ranges import Values
from hypotree.planning.diagnosis.experiments import Experiment
from hypotree.planning.diagnosis.progress import NextRun, Progress


class Purpose(Enum):
    """Why a target was chosen."""

    LIKELY = auto()
    STILL_OPEN = auto()
    UNDER_REVIEW = auto()
    DEDUCED_BUT_UNMEASURED = auto()
    NEEDS_MORE_SAMPLES = auto()
    PASS_IN_DOUBT = auto()
    TOO_SHALLOW = auto()
    MAY_BE_LUCK = auto()
    INFORMATIVE_ANSWER = auto()
    INFORMATIVE_COMBINATION = auto()
    INFORMATIVE_CHECK = auto()
    PROMISING_COMBINATION = auto()
    UNTRIED_TOGETHER = auto()
    APPEAL = auto()
    METRIC_MISSING = auto()


@dataclass(frozen=True)
class Target:
    """One thing to test. A search's combination has an `assignment`, and no id until it is made.

    `alpha` and `beta` describe how sure `chance` is. `cost` and `preferred` are set where they
    bore on the choice.
    """

    node_id: str | None
    purpose: Purpose | Experiment | NextRun
    alpha: float = 1.0
    beta: float = 1.0
    min_depth: int = 0
    rivals_withheld: int = 0
    assignment: dict[str, str] = field(default_factory=dict)
    chance: float | None = None
    cost: float | None = None
    preferred: bool = False
    missing_metrics: tuple[str, ...] = ()
    bits: float | None = None
    """How much it is expected to tell."""
    values: Values = field(default_factory=dict)
    """What it gives a search's ranges."""


@dataclass(frozen=True)
class BestSoFar:
    """`confidence` is the chance that no combination of listed answers is meaningfully better.

    It is 1 only when none is left to try, no question is open, and no result shows any noise.
    """

    node_id: str
    assignment: dict[str, str]
    value: float
    confidence: float | None


@dataclass(frozen=True)
class BestTrial(BestSoFar):
    """The best of a search with ranges."""

    values: Values


class DoneReason(StrEnum):
    """The public code for why nothing is handed out, in order of precedence."""

    ALL_GOALS_MET = "all_goals_met"
    BUDGET_SPENT = "budget_spent"
    GOAL_SCOPE_EMPTY = "goal_scope_empty"
    AWAITING_SUBSTITUTION = "awaiting_substitution"
    AWAITING_COMPOSITION = "awaiting_composition"
    DEAD_QUESTION = "dead_question"
    AWAITING_EVIDENCE = "awaiting_evidence"
    AWAITING_HYPOTHESES = "awaiting_hypotheses"
    BLOCKED_FRONTIER = "blocked_frontier"
    UNREACHABLE_GOAL = "unreachable_goal"
    EMPTY_FRONTIER = "empty_frontier"

    @property
    def is_final(self) -> bool:
        """Whether the work is over. Any other reason asks the caller to do something."""
        return self in (self.ALL_GOALS_MET, self.BUDGET_SPENT, self.EMPTY_FRONTIER)


class DoneKind(Enum):
    """Exactly why nothing is handed out. Several kinds share one public reason."""

    GOALS_MET = auto(), DoneReason.ALL_GOALS_MET
    GOAL_MET = auto(), DoneReason.ALL_GOALS_MET
    GOALS_MET_WITH_WORK_ASIDE = auto(), DoneReason.ALL_GOALS_MET
    BUDGET_SPENT = auto(), DoneReason.BUDGET_SPENT
    BEST_IS_CLEAR = auto(), DoneReason.BUDGET_SPENT
    NO_RIVAL_LEFT = auto(), DoneReason.BUDGET_SPENT
    OUT_OF_PATIENCE = auto(), DoneReason.BUDGET_SPENT
    GOAL_UNWIRED = auto(), DoneReason.GOAL_SCOPE_EMPTY
    QUESTION_EMPTY = auto(), DoneReason.GOAL_SCOPE_EMPTY
    DIAGNOSIS_WANTED = auto(), DoneReason.AWAITING_SUBSTITUTION
    COMPOSITION_WANTED = auto(), DoneReason.AWAITING_COMPOSITION
    QUESTION_DEAD = auto(), DoneReason.DEAD_QUESTION
    ANSWERS_WANTED = auto(), DoneReason.AWAITING_HYPOTHESES
    NOTHING_LISTED_FITS = auto(), DoneReason.AWAITING_HYPOTHESES
    CHANGE_WANTED = auto(), DoneReason.AWAITING_HYPOTHESES
    RESULTS_AWAITED = auto(), DoneReason.AWAITING_EVIDENCE
    HANDED_OUT = auto(), DoneReason.AWAITING_EVIDENCE
    BUDGET_HANDED_OUT = auto(), DoneReason.AWAITING_EVIDENCE
    SUB_GOALS_SPENT = auto(), DoneReason.BLOCKED_FRONTIER
    GOAL_PAUSED = auto(), DoneReason.BLOCKED_FRONTIER
    NODES_PAUSED = auto(), DoneReason.BLOCKED_FRONTIER
    SUSPECTS_REMAIN = auto(), DoneReason.BLOCKED_FRONTIER
    NODES_NOT_OFFERED = auto(), DoneReason.BLOCKED_FRONTIER
    PREMISE_FELL_SHORT = auto(), DoneReason.BLOCKED_FRONTIER
    PASS_HELD_BACK = auto(), DoneReason.BLOCKED_FRONTIER
    NO_USABLE_ANSWER = auto(), DoneReason.BLOCKED_FRONTIER
    TRIALS_REFUSED = auto(), DoneReason.BLOCKED_FRONTIER
    PASSED_BUT_UNMET = auto(), DoneReason.BLOCKED_FRONTIER
    ONLY_BROKEN_LEFT = auto(), DoneReason.BLOCKED_FRONTIER
    TESTED_BUT_UNMET = auto(), DoneReason.BLOCKED_FRONTIER
    NO_BASELINE = auto(), DoneReason.BLOCKED_FRONTIER
    NO_CHECK_HELPS = auto(), DoneReason.BLOCKED_FRONTIER
    RESULTS_CONTRADICT = auto(), DoneReason.BLOCKED_FRONTIER
    DIAGNOSIS_STUCK = auto(), DoneReason.BLOCKED_FRONTIER
    GOAL_UNREACHABLE = auto(), DoneReason.UNREACHABLE_GOAL
    ALL_TRIED_SHORT_OF_TARGET = auto(), DoneReason.UNREACHABLE_GOAL
    ALL_TRIED = auto(), DoneReason.EMPTY_FRONTIER
    MEASURED_WITHOUT_TARGET = auto(), DoneReason.EMPTY_FRONTIER
    NO_CAUSE_TO_FIND = auto(), DoneReason.EMPTY_FRONTIER
    GOAL_RETURNED = auto(), DoneReason.EMPTY_FRONTIER
    NOTHING_LEFT = auto(), DoneReason.EMPTY_FRONTIER

    def __init__(self, _number: int, reason: DoneReason) -> None:
        self.reason = reason


@dataclass(frozen=True)
class CombinationRequest:
    """Asks the caller to test some nodes together. No node stands for them yet."""

    members: tuple[str, ...]
    depth: int
    purpose: Purpose | Experiment


@dataclass(frozen=True)
class Coverage:
    """How many combinations a search tried before it ran out, and why it left out the others."""

    tried: int
    total: int
    dead: tuple[str, ...] = ()
    """Answers that are refuted or pruned."""
    unavailable: tuple[str, ...] = ()
    """Living answers, and combinations, that may not be run."""
    has_clashes: bool = False


@dataclass(frozen=True)
class Done:
    """Nothing is handed out. `about` names the nodes or questions that are the reason."""

    kind: DoneKind
    about: tuple[str, ...] = ()
    goal_ids: tuple[str, ...] = ()
    experiments: int = 0
    """How many used up the budget or the patience."""
    request: CombinationRequest | None = None
    best: BestSoFar | None = None
    best_may_be_luck: bool = False
    best_assumes_no_noise: bool = False
    """Whether its confidence takes single measurements as exact."""
    misses_may_be_luck: bool = False
    pass_may_be_luck: bool = False
    convicted: tuple[str, ...] = ()
    """Answers that a search has not tried in every company, and that may only clash."""
    deduced: tuple[str, ...] = ()
    """Nodes under a met goal that are verified by elimination alone."""
    leads: tuple[Explanation, ...] = ()
    """The likeliest explanations, of the goals that are met by odds or of the one that is stuck."""
    diagnoses: tuple[Progress, ...] = ()
    coverage: Coverage | None = None
    halted: "Done | None" = None
    """Why another goal gets no work either."""

    @property
    def reason(self) -> DoneReason:
        return self.kind.reason


Step: TypeAlias = list[Target] | Done

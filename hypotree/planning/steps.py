"""What the navigator can answer."""

from dataclasses import dataclass, field
from enum import StrEnum


@dataclass(frozen=True)
class Target:
    """A combination has an answer for each question, and no `node_id` until it is made."""

    node_id: str | None
    rationale: str
    alpha: float = 1.0
    beta: float = 1.0
    min_depth: int = 0
    rivals_withheld: int = 0
    assignment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class BestSoFar:
    """`confidence` is the chance that no other combination is meaningfully better."""

    node_id: str
    assignment: dict[str, str]
    value: float
    confidence: float | None


class DoneReason(StrEnum):
    """Why nothing is handed out, in order of precedence."""

    ALL_GOALS_MET = "all_goals_met"
    BUDGET_SPENT = "budget_spent"
    GOAL_SCOPE_EMPTY = "goal_scope_empty"
    AWAITING_SUBSTITUTION = "awaiting_substitution"
    AWAITING_COMPOSITION = "awaiting_composition"
    DEAD_QUESTION = "dead_question"
    AWAITING_EVIDENCE = "awaiting_evidence"
    BLOCKED_FRONTIER = "blocked_frontier"
    UNREACHABLE_GOAL = "unreachable_goal"
    EMPTY_FRONTIER = "empty_frontier"


@dataclass(frozen=True)
class Done:
    """With `parent_ids`, a request that the caller test that combination."""

    reason: DoneReason
    rationale: str
    parent_ids: tuple[str, ...] = ()
    min_depth: int | None = None
    best: BestSoFar | None = None

"""What agents leave for one another: checkpoints, messages and sub-goals."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from hypotree.model import codec
from hypotree.model.limits import Id


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """An agent's working notes, which supersede `parent_ids`. Part of the stored format."""

    scope: Id
    notes: str
    open_loops: tuple[str, ...] = ()
    parent_ids: tuple[Id, ...] = ()

    def id_by(self, author: str) -> str:
        """The checkpoint's id: a hash, so that saving the same one again makes no branch."""
        return codec.digest(author, self)


class SavedCheckpoint(NamedTuple):
    id: str
    author: str
    recorded_at: str
    is_head: bool
    checkpoint: Checkpoint


class Message(NamedTuple):
    """A note to an agent. One from hypotree itself has no sender, so no agent can pose as it."""

    sender: str | None
    recipient: str
    text: str
    node_id: str | None


class SentMessage(NamedTuple):
    id: int
    sent_at: str
    acknowledged_at: str | None
    message: Message


class SubGoal(NamedTuple):
    """A goal that was handed to `agent`, who had it from the event `since_seq` to `until_seq`.

    `joined_seq` is when it was first handed out, to anyone.
    """

    goal_id: str
    parent_goal_id: str
    agent: str
    budget: int
    delegator: str
    joined_seq: int
    since_seq: int
    until_seq: int | None

    @property
    def is_open(self) -> bool:
        return self.until_seq is None

    def covers(self, seq: int) -> bool:
        return self.since_seq < seq and (self.until_seq is None or seq < self.until_seq)


class GoalTree:
    """Which goal was handed out as a part of which. There may be several roots."""

    def __init__(self, sub_goals: Iterable[SubGoal]) -> None:
        self.sub_goals = {each.goal_id: each for each in sub_goals}
        self._children: dict[str, list[SubGoal]] = {}
        for each in self.sub_goals.values():
            self._children.setdefault(each.parent_goal_id, []).append(each)

    def goal_ids(self) -> list[str]:
        """Each root, followed by all that is under it."""
        roots = (goal_id for goal_id in self._children if goal_id not in self.sub_goals)
        return [i for root in roots for i in (root, *(each.goal_id for each in self.below(root)))]

    def children(self, goal_id: str) -> list[SubGoal]:
        return self._children.get(goal_id, [])

    def below(self, goal_id: str) -> list[SubGoal]:
        return [each for child in self.children(goal_id) for each in self._from(child)]

    def ending_with(self, goal_id: str) -> list[SubGoal]:
        """The open delegations that end when this goal's does."""
        held = self.sub_goals.get(goal_id)
        return [each for each in self._from(held) if each.is_open] if held else []

    def chain(self, goal_id: str) -> list[SubGoal]:
        """The delegations that lead to a goal, its own first."""
        held = self.sub_goals.get(goal_id)
        return [held, *self.chain(held.parent_goal_id)] if held else []

    def upwards(self, goal_id: str) -> list[str]:
        """A goal and those above it, the root last."""
        return [goal_id, *(each.parent_goal_id for each in self.chain(goal_id))]

    def payer(self, goal_id: str) -> str:
        """The goal itself or, if it was returned, the nearest above it that was not."""
        held = self.sub_goals.get(goal_id)
        return self.payer(held.parent_goal_id) if held and not held.is_open else goal_id

    def holder(self, goal_id: str) -> str | None:
        """The agent who has a goal. For a root, that is whoever has a sub-goal of it handed out."""
        if held := self.sub_goals.get(payer := self.payer(goal_id)):
            return held.agent
        return next((each.delegator for each in self.children(payer) if each.is_open), None)

    def given_to(self, names: Collection[str]) -> list[str]:
        """The goals that an agent was given, or none if it has handed out a part of a root."""
        held = self.sub_goals.values()
        if any(e.delegator in names and e.parent_goal_id not in self.sub_goals for e in held):
            return []
        return [each.goal_id for each in held if each.agent in names]

    def _from(self, held: SubGoal) -> list[SubGoal]:
        return [held, *self.below(held.goal_id)]

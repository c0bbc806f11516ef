"""The tables through which agents hand work over: checkpoints, sub-goals and messages.

Messages are private, so they stay outside the log, and every read names its reader.
"""

from collections.abc import Collection
from dataclasses import dataclass

from hypotree.model import codec
from hypotree.model.callers import Caller
from hypotree.model.errors import Refusal
from hypotree.model.events import CheckpointSaved, Event, GoalDelegated
from hypotree.model.handover import (
    Checkpoint,
    GoalTree,
    Message,
    SavedCheckpoint,
    SentMessage,
    SubGoal,
)
from hypotree.store.database import Database

_UNREAD = "messages WHERE recipient IN ? AND acknowledged_at IS NULL"
_RECEIVED = "messages WHERE recipient IN ?"


@dataclass(frozen=True)
class Checkpoints:
    db: Database

    def save(self, event: Event, saved: CheckpointSaved) -> None:
        checkpoint = saved.checkpoint
        self.db.run("UPDATE checkpoints SET is_head = 0 WHERE id IN ?", [*checkpoint.parent_ids])
        self.db.run(
            "INSERT INTO checkpoints VALUES (?, ?, ?, ?, ?, 1, ?)",
            *(saved.checkpoint_id, event.seq, checkpoint.scope),
            *(event.author, event.recorded_at, codec.encode(checkpoint)),
        )

    def has(self, checkpoint_id: str) -> bool:
        return bool(self.db.value("SELECT 1 FROM checkpoints WHERE id = ?", checkpoint_id))

    def get(self, checkpoint_id: str) -> SavedCheckpoint:
        for author, recorded_at, is_head, body in self.db.rows(
            "SELECT author, recorded_at, is_head, body FROM checkpoints WHERE id = ?", checkpoint_id
        ):
            checkpoint = codec.decode(Checkpoint, body)
            return SavedCheckpoint(checkpoint_id, author, recorded_at, bool(is_head), checkpoint)
        raise Refusal(
            f"There is no checkpoint {checkpoint_id!r}. get_checkpoints lists the current ones."
        )

    def heads(self) -> dict[str, str]:
        """The scope of each checkpoint that no other names as a parent, by id, newest first."""
        rows = self.db.rows("SELECT id, scope FROM checkpoints WHERE is_head = 1 ORDER BY seq DESC")
        return dict(rows)

    def heads_of(self, scope: str) -> list[str]:
        return self.db.column(
            "SELECT id FROM checkpoints WHERE is_head = 1 AND scope = ? ORDER BY seq DESC", scope
        )


@dataclass(frozen=True)
class Delegations:
    db: Database

    def put(self, event: Event, given: GoalDelegated) -> None:
        held = self.tree().sub_goals.get(given.goal_id)
        self.db.run("DELETE FROM delegations WHERE goal_id = ?", given.goal_id)
        self.db.run(
            "INSERT INTO delegations VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
            *(given.goal_id, given.parent_goal_id, given.agent, given.budget),
            held.delegator if held and held.is_open else event.author,
            held.joined_seq if held else event.seq,
            held.since_seq if held and held.is_open else event.seq,
        )

    def end(self, event: Event, goal_id: str) -> None:
        self.db.run("UPDATE delegations SET until_seq = ? WHERE goal_id = ?", event.seq, goal_id)

    def remove(self, goal_id: str) -> None:
        """Forget a goal that is gone. Those under it move up, so their spending still counts."""
        if held := self.tree().sub_goals.get(goal_id):
            self.db.run(
                "UPDATE delegations SET parent_goal_id = ? WHERE parent_goal_id = ?",
                *(held.parent_goal_id, goal_id),
            )
        self.db.run(
            "DELETE FROM delegations WHERE goal_id = ? OR parent_goal_id = ?", goal_id, goal_id
        )

    def tree(self) -> GoalTree:
        rows = self.db.rows("SELECT * FROM delegations ORDER BY joined_seq")
        return GoalTree(map(SubGoal._make, rows))


@dataclass(frozen=True)
class Messages:
    db: Database

    def post(self, message: Message, time: str) -> int:
        message_id: int = (self.db.value("SELECT max(id) FROM messages") or 0) + 1
        self.db.run(
            "INSERT INTO messages VALUES (?, ?, NULL, ?, ?, ?, ?)", message_id, time, *message
        )
        return message_id

    def unread_duplicate(self, message: Message) -> int | None:
        """The id of an identical message that has not been acknowledged yet."""
        found: int | None = self.db.value(
            f"SELECT min(id) FROM {_UNREAD} AND sender = ? AND body = ? "
            "AND coalesce(node_id, '') = ?",
            *([message.recipient], message.sender, message.text, message.node_id or ""),
        )
        return found

    def count(self, reader: Caller, *, unread_only: bool) -> int:
        source = _UNREAD if unread_only else _RECEIVED
        count: int = self.db.value(f"SELECT count(*) FROM {source}", [*reader.names])
        return count

    def newest(
        self, reader: Caller, limit: int, offset: int, *, unread_only: bool
    ) -> list[SentMessage]:
        rows = self.db.rows(
            "SELECT id, sent_at, acknowledged_at, sender, recipient, body, node_id "
            f"FROM {_UNREAD if unread_only else _RECEIVED} ORDER BY id DESC LIMIT ? OFFSET ?",
            *([*reader.names], limit, offset),
        )
        return [SentMessage._make((*row[:3], Message._make(row[3:]))) for row in rows]

    def received_among(self, reader: Caller, ids: Collection[int]) -> set[int]:
        return set(
            self.db.column(f"SELECT id FROM {_RECEIVED} AND id IN ?", [*reader.names], [*ids])
        )

    def acknowledge(self, ids: Collection[int], time: str) -> None:
        self.db.run(
            "UPDATE messages SET acknowledged_at = ? WHERE id IN ? AND acknowledged_at IS NULL",
            *(time, [*ids]),
        )

"""What agents leave for one another: checkpoints and messages."""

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

"""Commands that save checkpoints, and send and acknowledge messages."""

from collections.abc import Collection, Iterable

from hypotree.commands import notices
from hypotree.commands.transaction import Transaction
from hypotree.model import codec
from hypotree.model.callers import Caller, Lease, TokenScope
from hypotree.model.errors import Refusal
from hypotree.model.events import CheckpointSaved
from hypotree.model.handover import Checkpoint, Message
from hypotree.model.text import count_of, quoted
from hypotree.store.store import Store

# So that one reply can always hold a whole checkpoint.
_LARGEST_CHECKPOINT = 30_000
_MOST_NAMES = 30


def save_checkpoint(transaction: Transaction, checkpoint: Checkpoint) -> str:
    """Save a checkpoint and return its id. Saving the same one again logs nothing."""
    checkpoint_id = checkpoint.id_by(transaction.caller.author)
    if not transaction.store.checkpoints.has(checkpoint_id):
        check_checkpoint(transaction.store, checkpoint)
        transaction.append(CheckpointSaved(checkpoint_id, checkpoint))
    return checkpoint_id


def check_checkpoint(store: Store, checkpoint: Checkpoint) -> None:
    if not all(text.strip() for text in (checkpoint.notes, *checkpoint.open_loops)):
        raise Refusal("Neither notes nor an item of open_loops may be blank.")
    if len(codec.encode(checkpoint).encode()) > _LARGEST_CHECKPOINT:
        raise Refusal(
            f"A checkpoint holds at most {_LARGEST_CHECKPOINT:,} bytes. "
            "Shorten notes or open_loops."
        )
    for parent in map(store.checkpoints.get, checkpoint.parent_ids):
        if parent.checkpoint.scope != checkpoint.scope:
            raise Refusal(
                f"The checkpoint {parent.id!r} has the scope {parent.checkpoint.scope!r}, not "
                f"{checkpoint.scope!r}. Give that scope, or leave it out of parent_ids."
            )


def send(transaction: Transaction, recipient: str, text: str, node_id: str | None) -> int:
    """Send a message and return its id. A repeat of an unread one counts once."""
    store = transaction.store
    if transaction.caller.is_remote:
        # One that only reads could never acknowledge it.
        tokens = store.tokens.by_name().values()
        active = [t.name for t in tokens if not t.revoked_at and t.scope is not TokenScope.READ]
        if recipient not in active:
            raise Refusal(
                f"There is no agent {recipient!r} that may write. "
                f"The agents are {quoted(active, _MOST_NAMES)}."
            )
    if node_id is not None:
        store.graph.node(node_id)  # Refuses an unknown id.
    message = Message(transaction.caller.author, recipient, text, node_id)
    return store.messages.unread_duplicate(message) or store.messages.post(
        message, transaction.time
    )


def acknowledge(transaction: Transaction, message_ids: Collection[int]) -> None:
    messages = transaction.store.messages
    # The same words whether or not it exists, which is no one else's business.
    if foreign := set(message_ids) - messages.received_among(transaction.caller, message_ids):
        raise Refusal(f"message_ids: your inbox has no message {min(foreign)}.")
    messages.acknowledge(message_ids, transaction.time)


def tell_of_ended_leases(transaction: Transaction, leases: Iterable[Lease], why: str = "") -> None:
    """Send a notice to the holder of each lease, unless that is the caller."""
    for notice in notices.of_ended_leases(transaction.caller, leases, why):
        transaction.store.messages.post(notice, transaction.time)


def unread_warnings(store: Store, caller: Caller) -> list[str]:
    if not (unread := store.messages.count(caller, unread_only=True)):
        return []
    return [f"You have {count_of(unread, 'unread message')}: call read_inbox, of the team tools."]

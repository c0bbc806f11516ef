"""Words the messages that tell the holder of a lease that its experiment can stop."""

from collections.abc import Iterable

from hypotree.model.beliefs import Change
from hypotree.model.callers import Caller, Lease
from hypotree.model.handover import Message
from hypotree.model.nodes import DEAD, Status
from hypotree.model.reasons import reason_in_words
from hypotree.store.store import Store

# Not VERIFIED: the holder's test may be the deeper one, and overturn the pass.
_MOOT = DEAD | {Status.EXHAUSTED}


def of_moot_experiments(store: Store, caller: Caller, changes: Iterable[Change]) -> list[Message]:
    moot = {c.node_id: c for c in changes if c.after in _MOOT and c.before not in DEAD}
    return [
        _notice(
            lease,
            f"{lease.node_id!r} is now {change.after} ({reason_in_words(change.reason)}). "
            f"You can stop its experiment, and release the claim {lease.claim_id}.",
        )
        for lease in (store.leases.active() if moot else ())
        if lease.owner != caller.owner and (change := moot.get(lease.node_id))
    ]


def of_ended_leases(caller: Caller, leases: Iterable[Lease], why: str) -> list[Message]:
    return [
        _notice(
            lease,
            f"{caller.author} ended your claim {lease.claim_id} on {lease.node_id!r}"
            f"{why and f': {why}'}. You can stop its experiment.",
        )
        for lease in leases
        if lease.owner != caller.owner
    ]


def _notice(lease: Lease, text: str) -> Message:
    return Message(None, lease.owner, text, lease.node_id)

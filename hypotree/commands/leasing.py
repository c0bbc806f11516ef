"""Commands on leases. They hold the write lock, so a node is never handed out twice."""

import getpass
import os
import socket
from collections.abc import Sequence

from hypotree.commands.handover import tell_of_ended_leases
from hypotree.commands.transaction import Transaction
from hypotree.model.callers import Caller, Lease, LeaseState
from hypotree.model.errors import Refusal
from hypotree.store.store import Store


def process_caller(client: str, name: str | None = None) -> Caller:
    """The caller for an agent. Its process id tells it from others, unless it has a name."""
    name = name or os.environ.get("HYPOTREE_AGENT")
    owner = name or f"{client}:{os.getpid()}"
    return Caller(name or client, owner, client, socket.gethostname(), os.getpid())


def person_caller() -> Caller:
    """The caller for a person, with no process id, so that leases outlive each command."""
    try:
        user = getpass.getuser()
    except (KeyError, OSError):
        user = "user"
    name = os.environ.get("HYPOTREE_AGENT") or user
    return Caller(name, name)


def check_claim(transaction: Transaction, claim_id: str, node_id: str) -> Lease:
    lease, caller = transaction.store.leases.get(claim_id), transaction.caller
    if caller.is_remote and lease.owner != caller.owner:
        raise Refusal(
            f"The claim {claim_id!r} is {lease.owner}'s. Send your result again without claim_id."
        )
    if lease.node_id != node_id:
        raise Refusal(
            f"The claim {claim_id!r} is for {lease.node_id!r}, not {node_id!r}. Record against "
            "the node that was tested, and leave out claim_id if that is another."
        )
    if lease.state is LeaseState.USED:
        raise Refusal(
            f"The claim {claim_id!r} was already used, so its result is stored. Do not send that "
            "again. For a further result, leave out claim_id."
        )
    return lease


def use_claim(transaction: Transaction, node_id: str, lease: Lease | None) -> None:
    """End the claim that a result cites, and any other that the caller holds on that node."""
    leases = transaction.store.leases
    if lease:
        if not leases.seconds_left(lease):
            state = "was released" if lease.state is LeaseState.RELEASED else "had expired"
            transaction.warnings.append(
                f"The claim on {node_id!r} {state}. The result is recorded."
            )
        leases.end([lease.claim_id], LeaseState.USED)
    own = [held.claim_id for held in leases.active_on(node_id) if _is_own(held, transaction.caller)]
    if own:
        leases.end(own, LeaseState.RELEASED)


def renew(transaction: Transaction, claim_id: str, seconds: float) -> Lease:
    leases = transaction.store.leases
    lease = leases.get(claim_id)
    transaction.caller.check_may_touch([lease.owner], f"renew the lease on {lease.node_id!r}")
    if not leases.seconds_left(lease):
        state = "has expired" if lease.state is LeaseState.OPEN else f"was {lease.state}"
        raise Refusal(
            f"The claim {claim_id!r} {state}. A result on {lease.node_id!r} is still accepted; "
            "for new work, call get_next_targets."
        )
    leases.extend(claim_id, seconds)
    return lease


def release(
    transaction: Transaction, claim_ids: Sequence[str] | None, *, everyone: bool
) -> list[str]:
    """End leases, by default the caller's own, and return the nodes that were freed."""
    leases = transaction.store.leases
    if claim_ids is None:
        chosen = [held for held in leases.active() if everyone or _is_own(held, transaction.caller)]
    else:
        chosen = [
            held for held in map(leases.get, dict.fromkeys(claim_ids)) if leases.seconds_left(held)
        ]
    _end(transaction, chosen)
    return [lease.node_id for lease in chosen]


def release_nodes(transaction: Transaction, node_ids: Sequence[str]) -> None:
    if ids := set(node_ids):
        held = [lease for lease in transaction.store.leases.active() if lease.node_id in ids]
        _end(transaction, held, "the node was archived, replaced or overridden")


def _end(transaction: Transaction, leases: Sequence[Lease], why: str = "") -> None:
    for lease in leases:
        transaction.caller.check_may_touch([lease.owner], f"end the lease on {lease.node_id!r}")
    transaction.store.leases.end([lease.claim_id for lease in leases], LeaseState.RELEASED)
    tell_of_ended_leases(transaction, leases, why)


def _is_own(lease: Lease, caller: Caller) -> bool:
    """Whether the lease is the caller's, or that of a dead process of the same client and host."""
    if lease.owner == caller.owner:
        return True
    same_client = (lease.client, lease.host) == (caller.client, caller.host)
    return same_client and lease.pid is not None and not _is_running(lease.pid)


def _is_running(pid: int) -> bool:
    import psutil

    return psutil.pid_exists(pid)


def leased_ids(store: Store) -> set[str]:
    return {lease.node_id for lease in store.leases.active()}

"""Words what a write means for work in hand: moot leases, results to redo and an upgrade."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from hypotree.engine.proofs import word_discount
from hypotree.engine.settling import Settlement
from hypotree.model.beliefs import Change, Interval, net_of
from hypotree.model.callers import Caller, Lease
from hypotree.model.events import RulesAdopted
from hypotree.model.evidence import Evidence
from hypotree.model.handover import Message
from hypotree.model.nodes import DEAD, Status
from hypotree.model.reasons import reason_in_words
from hypotree.model.text import clip, count_of, quoted
from hypotree.model.version import VERSION
from hypotree.planning.budgets import Ledger
from hypotree.store.store import Store

# Not VERIFIED: the holder's test may be the deeper one, and overturn the pass.
_MOOT = DEAD | {Status.EXHAUSTED}
_MOST_MOVED = 10
_CORRECTED_SINCE_1_0 = (
    "Each goal now judges a result by its own metric and target, noisy values must pass by a "
    "margin, a rival that only fell short eliminates nothing, a setting is convicted only after "
    "two failures, and project rules compare decimals as numbers. "
)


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


def of_sub_goals(
    store: Store, met: Collection[str], ended: Collection[str], batch: int
) -> Iterator[Message]:
    """What the batch that starts at this event did to the goals that were handed out."""
    ledger = Ledger(store)
    for goal_id, held in ledger.tree.sub_goals.items():
        account, subject = ledger.accounts[goal_id], f"{goal_id!r}, which {held.agent} was given,"
        if goal_id in met:
            text = f"{subject} is met. It spent {account.spent} of its budget of {held.budget}."
            yield Message(None, held.delegator, text, goal_id)
        elif goal_id in ended:
            text = f"A goal above {goal_id!r} is met, so its delegation has ended. You can stop."
            yield Message(None, held.agent, text, goal_id)
        elif held.is_open and account.spent_before(batch) < (account.budget or 0) <= account.spent:
            text = (
                f"{subject} has spent its budget of {account.budget}, and is not met. Raise the "
                "budget or take it back, with delegate."
            )
            yield Message(None, held.delegator, text, goal_id)


def of_upgrade(
    store: Store, release: str, changes: Iterable[Change], times: tuple[str, str]
) -> Iterator[str]:
    """Name what moved between these times, as the rules of `release` were replaced."""
    is_from_1_0 = release.startswith("1.0.")
    if moved := net_of(changes):
        before = store.history.held_at(times[0])
        named = "; ".join(
            f"{clip(each.node_id, 60)!r} from {_with_reason(each.before, before.get(each.node_id))}"
            f" to {each.after} ({reason_in_words(each.reason)})"
            for each in moved[:_MOST_MOVED]
        )
        rest = f"; and {len(moved) - _MOST_MOVED} more" if moved[_MOST_MOVED:] else ""
        yield (
            f"The rules of release {VERSION} replaced those of {release}, and that "
            f"moved {count_of(len(moved), 'belief')}: {named}{rest}. "
            f"{_CORRECTED_SINCE_1_0 if is_from_1_0 else ''}To see the list again, "
            f"run `hypotree diff --since {times[0]} --until {times[1]}`."
        )
    if is_from_1_0 and store.beliefs.marked("conflict") and not store.beliefs.marked("cause"):
        yield (
            "A cause is now called minimal only after runs that check each of its members. To "
            "check one that 1.0 found, repeat its diagnosis: the earlier runs still count."
        )


def _with_reason(status: Status, held: Interval | None) -> str:
    return f"{status} ({reason_in_words(held.reason)})" if held and held.reason else status


def of_ejected_files(earlier: RulesAdopted, upgrade: RulesAdopted) -> Iterator[str]:
    changed = (name for name, text in earlier.builtin.items() if text != upgrade.builtin.get(name))
    if ejected := [name for name in changed if name in upgrade.project]:
        yield (
            f"This release changed {quoted(ejected)}, but the project's own copy stays in force, "
            "without the corrections. To get them, move the copy away, run `hypotree rules eject` "
            "again and repeat your edits."
        )


def of_discounts(store: Store, settlement: Settlement) -> Iterator[str]:
    if gone := store.records.by_ids(settlement.discounted):
        newest = gone[0].evidence
        why = word_discount(store, newest.node_id, newest.id)
        lost = (
            f"{count_of(len(gone), 'result')} discounted ({quoted(sorted(settlement.discounted))})"
        )
        yield f"{lost}: {why}.{worth_measuring(store, [each.evidence for each in gone])}"
    if back := [e for e in store.records.by_ids(settlement.restored) if e.retraction is None]:
        ids = sorted(each.evidence.id for each in back)
        yield f"{count_of(len(ids), 'result')} no longer discounted ({quoted(ids)})."


def worth_measuring(store: Store, lost: Sequence[Evidence]) -> str:
    """A sentence that names the nodes left without a result, those that most rests on first."""
    beliefs = store.beliefs.of({evidence.node_id for evidence in lost}).values()
    bare = [b.node_id for b in beliefs if not b.verdict and b.status not in DEAD]
    dependants = Counter(edge.src for edge in store.graph.edges_out_of(bare))
    had_passed = {evidence.node_id for evidence in lost if evidence.success != 0}
    bare.sort(key=lambda node_id: (-dependants[node_id], node_id not in had_passed))
    return f" Most worth measuring again: {quoted(bare)}." if bare else ""


def _notice(lease: Lease, text: str) -> Message:
    return Message(None, lease.owner, text, lease.node_id)

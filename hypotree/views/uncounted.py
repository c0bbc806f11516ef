"""Results that do not count, and why, so that whoever takes over does not repeat the mistake.

The briefing, `explain`, text search and the learning path all show them from here.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from hypotree.engine.counted import stored_discounts
from hypotree.model.evidence import Evidence, EvidenceKind
from hypotree.model.text import clip, in_words
from hypotree.planning.scope import Scope
from hypotree.store.store import Store
from hypotree.views.bounds import Json
from hypotree.views.results import measurement

_ASSUMED = "assumption_failed"
TITLE = "Results that do not count"


class Uncounted(NamedTuple):
    """A result that stays in the log, but from which nothing follows."""

    evidence: Evidence
    how: str
    """What happened to it, such as `retracted`."""
    reason: str
    since: str | None
    """When it was retracted. A discount holds for as long as its rule fires."""

    @property
    def sentence(self) -> str:
        evidence = self.evidence
        outcome = measurement(evidence) if evidence.kind is EvidenceKind.LOGICAL else "not run"
        reason = f": {clip(self.reason, 200)}" if self.reason else ", with no reason given"
        subject = f"result #{evidence.id} on {clip(evidence.node_id, 80)} ({outcome})"
        return f"{subject} was {self.how}{reason}"

    def view(self) -> Json:
        return {
            "evidence_id": self.evidence.id,
            "node_id": self.evidence.node_id,
            "how": self.how,
            "reason": clip(self.reason, 200),
        } | ({"at": self.since} if self.since else {})


def uncounted_on(store: Store, node_ids: Collection[str] | None = None) -> list[Uncounted]:
    """Those on these nodes, or on any. The discounted come first, and then the latest retracted."""
    reasons = {
        n: why for each in stored_discounts(store, node_ids).values() for n, why in each.items()
    }
    discounted = [
        Uncounted(
            each.evidence,
            "discounted",
            why_discounted(each.evidence, reasons[each.evidence.id]),
            None,
        )
        for each in store.records.by_ids(reasons)
    ]
    return discounted + [
        Uncounted(logged.evidence, "retracted", logged.retraction or "", time)
        for logged, time in store.records.retracted(node_ids)
    ]


def discounted_ids(store: Store) -> list[int]:
    return [number for each in stored_discounts(store, None).values() for number in each]


def why_discounted(evidence: Evidence, reasons: Sequence[str]) -> str:
    which = "one of which" if evidence.assumes[1:] else "which"
    assumed = f"it assumes {' and '.join(evidence.assumes)}, {which} failed"
    return ", ".join(
        assumed if why == _ASSUMED and evidence.assumes else in_words(why) for why in reasons
    )


def uncounted_in(store: Store, scope: Scope) -> list[Uncounted]:
    """Also those whose node is gone, as a combination goes with its last result."""
    found = uncounted_on(store)
    present = store.beliefs.of({each.evidence.node_id for each in found})
    return [e for e in found if e.evidence.node_id in scope or e.evidence.node_id not in present]

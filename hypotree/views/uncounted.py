"""Results that do not count, and why, so that whoever takes over does not repeat the mistake.

The briefing, `explain`, text search and the learning path all show them from here.
"""

from collections.abc import Collection
from typing import NamedTuple

from hypotree.model.evidence import Evidence, EvidenceKind
from hypotree.model.text import clip
from hypotree.planning.scope import Scope
from hypotree.store.store import Store
from hypotree.views.bounds import Json
from hypotree.views.results import measurement

TITLE = "Results that do not count"


class Uncounted(NamedTuple):
    """A result that stays in the log, but from which nothing follows."""

    evidence: Evidence
    how: str
    """What happened to it, such as `retracted`."""
    reason: str
    since: str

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
            "at": self.since,
        }


def uncounted_on(store: Store, node_ids: Collection[str] | None = None) -> list[Uncounted]:
    """Those on these nodes, or on any. The last to stop counting comes first."""
    return [
        Uncounted(logged.evidence, "retracted", logged.retraction or "", time)
        for logged, time in store.records.retracted(node_ids)
    ]


def uncounted_in(store: Store, scope: Scope) -> list[Uncounted]:
    """Also those whose node is gone, as a combination goes with its last result."""
    found = uncounted_on(store)
    present = store.beliefs.of({each.evidence.node_id for each in found})
    return [e for e in found if e.evidence.node_id in scope or e.evidence.node_id not in present]

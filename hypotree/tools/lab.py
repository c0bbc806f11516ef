"""Tools for protocols, reviews and sources. None of them can make an attestation."""

from typing import Annotated

from pydantic import Field

from hypotree.commands import lab
from hypotree.model.lab import Judgement, Protocol, Review, Source
from hypotree.model.limits import Value
from hypotree.tools.base import Page, Tool, rest_from
from hypotree.tools.context import RequestContext
from hypotree.tools.fields import LOWER_CASE, Count, Id, Limit, Many, Statement, Text
from hypotree.views.bounds import Json, first_that_fit
from hypotree.views.results import criteria, registration_view

_Remarks = Annotated[Many[Annotated[Statement, Field(max_length=400)]], Field(max_length=20)]


class RegisterProtocol(Tool):
    """Before an experiment, fix how it will be judged. Then give record_evidence the protocol_id
    and the raw value: between passes_at and fails_at, it falls short. A protocol that is
    changed, or registered after the experiment, shows as such.
    """

    name = "register_protocol"
    writes = True
    idempotent = True

    node_id: Id
    data: Statement = Field(description="What it will be measured on")
    baseline: Statement = Field(description="What it is compared with")
    metric: Id
    passes_at: Value = Field(description="This value or a better one passes")
    fails_at: Value = Field(description="This value or a worse one refutes")
    confounders: _Remarks = Field(default_factory=list)
    limits: _Remarks = Field(default_factory=list, description="What a pass will not show")

    def run(self, context: RequestContext) -> Json:
        remarks: Json = {"confounders": tuple(self.confounders), "limits": tuple(self.limits)}
        protocol = Protocol(**self.model_dump() | remarks)
        with context.write() as transaction:
            registration = lab.register(transaction, protocol)
        return {
            "protocol_id": registration.id,
            "version": registration.version,
            "criteria": criteria(protocol),
        }


class GetProtocols(Tool):
    """A node's protocols in full, newest first. Read the one that a result cites before you
    review it.
    """

    name = "get_protocols"

    node_id: Id
    offset: Count = 0

    def run(self, context: RequestContext) -> Page:
        with context.read() as store:
            if not (found := store.lab.registrations([self.node_id])[self.node_id]):
                store.graph.node(self.node_id)
        shown = first_that_fit(map(registration_view, found[::-1][self.offset :]))
        return Page(shown, rest_from(self.offset, len(shown), len(found)))


class ReviewEvidence(Tool):
    """Approve or reject another author's result, never your own. Your latest review stands."""

    name = "review_evidence"
    writes = True
    idempotent = True

    evidence_id: Limit
    judgement: Annotated[Judgement, LOWER_CASE]
    notes: Text = Field(default="", description="What you checked")

    def run(self, context: RequestContext) -> Json:
        with context.write() as transaction:
            lab.review(transaction, self.evidence_id, Review(self.judgement, self.notes))
        return {"evidence_id": self.evidence_id, "judgement": self.judgement}


class AttachSource(Tool):
    """Say where a result comes from. Hash the content that you read: nothing is fetched."""

    name = "attach_source"
    writes = True
    idempotent = True

    evidence_id: Limit
    location: Annotated[Statement, Field(max_length=2000)] = Field(description="A URL or a path")
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$"), LOWER_CASE]

    def run(self, context: RequestContext) -> Json:
        with context.write() as transaction:
            lab.attach(transaction, self.evidence_id, Source(self.location, self.sha256))
        return {"evidence_id": self.evidence_id, "location": self.location, "sha256": self.sha256}

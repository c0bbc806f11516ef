"""Recording a run together with its attestation."""

from dataclasses import replace

from pydantic import SkipValidation

from hypotree.commands import lab, recording
from hypotree.model.callers import GitContext
from hypotree.model.lab import Attestation
from hypotree.tools.base import Tool
from hypotree.tools.context import RequestContext
from hypotree.tools.evidence import Result
from hypotree.views.bounds import Json


class RecordRun(Tool):
    """It is in no preset, and must never be: only the process that ran a command may attest it."""

    name = "record_run"
    writes = True

    result: Result
    attestation: SkipValidation[Attestation | None] = None
    git: SkipValidation[GitContext]

    def run(self, context: RequestContext) -> Json:
        report = self.result.report()
        with context.write() as command:
            attestation_id = None
            if self.attestation:
                members = report.parent_ids or [report.evidence.node_id]
                node, _ = recording.combination_of(command.store, members)
                run = replace(self.attestation, node_id=node.id, depth=report.evidence.depth)
                attestation_id = lab.attest(command, run)
            cited = replace(report.evidence, attestation_id=attestation_id)
            recorded = recording.record(command, replace(report, evidence=cited), self.git)
        return {
            "node_id": recorded.node_id,
            "evidence_id": recorded.evidence_id,
            "attestation_id": attestation_id,
        }

"""Results as replies and proofs show them."""

from collections.abc import Sequence
from statistics import fmean

from hypotree.model.evidence import Evidence, EvidenceKind, LoggedEvidence
from hypotree.model.lab import Dossier
from hypotree.model.prose import counted
from hypotree.views.bounds import Json, clip, compact, fit, without_empty
from hypotree.views.lab import dossier_view


def evidence_view(
    logged: LoggedEvidence,
    dossier: Dossier,
    older: Sequence[LoggedEvidence],
    counts_from: int | None,
    *,
    whole: bool,
) -> Json:
    """`older` is what came before it, newest first. Long fields are cut unless `whole`."""
    evidence = logged.evidence
    earlier = (e.evidence.success for e in older if e.retraction is None)
    previous = next((success for success in earlier if success is not None), None)
    delta, trend = None if evidence.success is None else 0.0, "first"
    if previous is not None and evidence.success is not None:
        delta = round(evidence.success - previous, 6)
        trend = "up" if delta > 0 else "down" if delta < 0 else "flat"
    notes = ": ".join(filter(None, (evidence.error_type, evidence.message, evidence.notes)))
    metrics, artifacts = evidence.metrics or {}, list(evidence.artifacts)
    shown = full = (notes, metrics, artifacts, evidence.source_ref)
    if not whole:
        shown = (
            clip(notes, 2000),
            metrics if len(compact(metrics).encode()) < 8000 else {},
            fit((clip(artifact, 1000) for artifact in artifacts), 4000),
            evidence.source_ref and clip(evidence.source_ref, 1000),
        )
    return {
        "id": evidence.id,
        "kind": evidence.kind,
        "success": evidence.success,
        "depth": evidence.depth,
        "metrics": shown[1],
        "delta_success": delta,
        "monotonicity": trend,
        "context_hash": evidence.context or None,
        "git_branch": evidence.git_branch,
        "source_ref": shown[3],
        "attestation_id": evidence.attestation_id,
        "verified_by": "attested" if dossier.attested_run else "self_reported",
        "attestation_context_mismatch": dossier.mismatch is not None,
        "artifacts": shown[2],
        "notes": shown[0],
        "recorded_at": logged.recorded_at,
    } | without_empty(
        {
            "value": evidence.value,
            "samples": evidence.samples if whole else fit(evidence.samples, 2000),
            "author": logged.author,
            "observed_at": evidence.observed_at != logged.recorded_at and evidence.observed_at,
            "duration_s": evidence.duration_s,
            "git_commit": evidence.git_commit,
            "moved_from": evidence.moved_from,
            "first_author": evidence.first_author,
            "supersedes": evidence.supersedes,
            "retracted": logged.retraction is not None,
            "retraction_reason": clip(logged.retraction or ""),
            "overwritten": counts_from is None or logged.seq < counts_from,
            "clipped": shown != full,
        }
        | dossier_view(dossier)
    )


def evidence_line(logged: LoggedEvidence) -> str:
    evidence = logged.evidence
    if evidence.kind is EvidenceKind.INFRA:
        outcome = evidence.error_type or "infrastructure error"
    else:
        outcome = measurement(evidence)
    remarks = (evidence.source_ref, evidence.message, evidence.notes)
    commit = evidence.git_commit and f"commit {evidence.git_commit[:7]}"
    details = filter(None, (outcome, commit, *(clip(text, 120) for text in remarks if text)))
    return f"result #{evidence.id}: {', '.join(details)}"


def measurement(evidence: Evidence) -> str:
    if evidence.samples:
        return f"{counted(len(evidence.samples), 'sample')}, mean {fmean(evidence.samples):g}"
    return (
        f"success {evidence.success:g}" if evidence.value is None else f"value {evidence.value:g}"
    )

"""Results and their provenance, as replies and proofs show them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from statistics import fmean

from hypotree.commands.lab import caveats
from hypotree.evidence.samples import unseen_failure_rate
from hypotree.model.beliefs import Belief
from hypotree.model.callers import UNKNOWN_CHANGES
from hypotree.model.checks import SEEN
from hypotree.model.evidence import Evidence, EvidenceKind, LoggedEvidence
from hypotree.model.lab import Attestation, Protocol, Provenance, Registration
from hypotree.model.readings import RecordSummary, Verdict
from hypotree.model.text import clip, count_of
from hypotree.views.bounds import Json, first_that_fit, size_of, without_empty

_MOST_LISTED = 5
_LONGEST_NAME = 40


def evidence_view(
    logged: LoggedEvidence,
    provenance: Provenance,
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
    source_ref = evidence.source_ref
    shown = full = (notes, metrics, artifacts, source_ref)
    if not whole:
        shown = (
            clip(notes, 2000),
            metrics if size_of(metrics) < 8000 else {},
            first_that_fit((clip(artifact, 1000) for artifact in artifacts), 4000),
            source_ref and clip(source_ref, 1000),
        )
        notes, metrics, artifacts, source_ref = shown
    return {
        "id": evidence.id,
        "kind": evidence.kind,
        "success": evidence.success,
        "depth": evidence.depth,
        "metrics": metrics,
        "delta_success": delta,
        "monotonicity": trend,
        "context_hash": evidence.context or None,
        "git_branch": evidence.git_branch,
        "source_ref": source_ref,
        "attestation_id": evidence.attestation_id,
        "verified_by": "attested" if provenance.attested_run else "self_reported",
        "attestation_context_mismatch": provenance.mismatch is not None,
        "artifacts": artifacts,
        "notes": notes,
        "recorded_at": logged.recorded_at,
    } | without_empty(
        {
            "value": evidence.value,
            "outcome": evidence.outcome,
            "runs": evidence.runs or None,
            "failures": evidence.failures if evidence.runs else None,
            "assumes": first_that_fit(evidence.assumes, 2000),
            "metric_name": evidence.metric_name,
            "samples": evidence.samples if whole else first_that_fit(evidence.samples, 2000),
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
        | provenance_view(provenance)
    )


def evidence_line(logged: LoggedEvidence) -> str:
    evidence = logged.evidence
    if evidence.kind is EvidenceKind.INFRA:
        outcome = evidence.error_type or "infrastructure error"
    elif evidence.outcome:
        is_clue = evidence.outcome == SEEN and evidence.message
        outcome = "" if is_clue else f"{clip(evidence.node_id, 120)} gave {measurement(evidence)}"
    else:
        outcome = measurement(evidence)
    remarks = (evidence.source_ref, evidence.message, evidence.notes)
    details = (outcome, _code(evidence), *(clip(text, 120) for text in remarks if text))
    return f"result #{evidence.id}: {', '.join(filter(None, details))}"


def _code(evidence: Evidence) -> str:
    if not (commit := evidence.code_commit or evidence.git_commit):
        return ""
    if evidence.code_commit or not evidence.git_changes:
        return f"commit {commit[:7]}"
    is_unknown = evidence.git_changes.startswith(UNKNOWN_CHANGES)
    return f"commit {commit[:7]}{', perhaps' * is_unknown} with uncommitted edits"


def measurement(evidence: Evidence) -> str:
    """What a result measured. A value goes by the name of its metric, as in `ms 50`."""
    if evidence.outcome:
        return clip(evidence.outcome, _LONGEST_NAME)
    if evidence.runs > 1:
        return f"{evidence.failures} of {evidence.runs} runs failed"
    name = clip(evidence.metric_name or "", _LONGEST_NAME)
    if evidence.samples:
        mean = " ".join(filter(None, ("mean", name, number(fmean(evidence.samples)))))
        return f"{count_of(len(evidence.samples), 'sample')}, {mean}"
    if evidence.value is not None and evidence.metric_name != "":
        return f"{name or 'value'} {number(evidence.value)}"
    if evidence.value is None and evidence.success is not None:
        return f"success {evidence.success:g}"
    numbers = [("value", evidence.value)] if evidence.value is not None else []
    numbers += ((key, n) for key in evidence.metrics or () for n in evidence.metric(key))
    shown = [f"{clip(key, _LONGEST_NAME)} {number(n)}" for key, n in numbers[:_MOST_LISTED]]
    return ", ".join([*shown, "…"] if numbers[_MOST_LISTED:] else shown)


def number(value: float) -> str:
    """Format a number briefly, but keep every digit of a large count such as 1234567."""
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:g}"


def is_only_measured(summary: RecordSummary) -> bool:
    """Whether the rules found a node to have a value, and no target or bar that it misses."""
    return any(finding.predicate == "only_measured" for finding in summary.findings)


def limit_of_perfect_record(belief: Belief, confidence: float) -> str | None:
    """For a node that passed at the sample ceiling and never failed, what that does not show."""
    if not (belief.at_ceiling and belief.verdict is Verdict.PASSED and belief.beta == 1):
        return None
    passes = round(belief.alpha - 1)
    return (
        f"{belief.node_id!r} passes on a perfect record of {count_of(passes, 'sample')}. At "
        f"{confidence:.0%} confidence, that cannot exclude a failure rate of up to "
        f"{100 * unseen_failure_rate(passes, confidence):.2g}%."
    )


def provenance_view(provenance: Provenance) -> Json:
    """The keys that it adds to a result."""
    run, registration = provenance.attestation, provenance.registration
    reviews = (
        {"reviewer": name, "judgement": review.judgement, "notes": clip(review.notes, 1000)}
        for name, review in provenance.reviews.items()
    )
    return without_empty(
        {
            "protocol_id": registration and registration.id,
            "protocol_changed": provenance.protocol_changed,
            "protocol_late": provenance.protocol_late,
            "attestation": run and _attestation_view(run),
            "reviews": first_that_fit(reviews, 3000),
            "sources": first_that_fit(map(asdict, provenance.sources), 3000),
        }
    )


def registration_view(registration: Registration) -> Json:
    return {
        "protocol_id": registration.id,
        "version": registration.version,
        "author": registration.author,
        "registered_at": registration.recorded_at,
    } | asdict(registration.protocol)


def provenance_lines(evidence: Evidence, provenance: Provenance) -> Iterator[str]:
    if registered := provenance.registration:
        version = f" (version {registered.version})" if registered.version > 1 else ""
        yield f"protocol {registered.id}{version}: {criteria(registered.protocol)}"
    if run := provenance.attested_run:
        how = "isolated, " if run.isolated else ""
        ending = run.fault or f"exit code {run.executions[-1].exit_code}"
        yield f"attested run {evidence.attestation_id}: {how}{ending}"
    yield from caveats(evidence, provenance)
    for name, review in list(provenance.reviews.items())[-_MOST_LISTED:]:
        yield f"{review.judgement} by {name}" + (review.notes and f": {clip(review.notes, 120)}")
    for source in provenance.sources[-_MOST_LISTED:]:
        yield f"source {clip(source.location, 120)}, SHA-256 {source.sha256[:12]}"


def criteria(protocol: Protocol) -> str:
    better, worse = ("more", "less") if protocol.passes_at > protocol.fails_at else ("less", "more")
    return (
        f"{protocol.metric} passes at {protocol.passes_at:.15g} or {better}, "
        f"and fails at {protocol.fails_at:.15g} or {worse}"
    )


def _attestation_view(run: Attestation) -> Json:
    return without_empty(
        asdict(run)
        | {
            "arguments": first_that_fit(run.arguments, 2000),
            "variables": dict(first_that_fit(run.variables.items(), 2000)),
            "executions": first_that_fit(map(asdict, run.executions), 2000),
            "values": first_that_fit(run.values, 1000),
            "files": dict(first_that_fit(run.files.items(), 2000)),
        }
    )

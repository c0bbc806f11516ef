"""Records the rows of a table as results, each of them once."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hypotree.commands import recording
from hypotree.commands.transaction import Transaction
from hypotree.model.callers import GitContext
from hypotree.model.errors import refusals_at
from hypotree.store.store import Store
from hypotree.tools.evidence import Result
from hypotree.transfer.past_runs.rows import Row
from hypotree.views.bounds import Json, compact

# The runs were not made at the commit that is checked out now.
_NO_COMMIT = GitContext()


def record_rows(
    transaction: Transaction, path: Path, rows: Sequence[Row], metric: str | None
) -> Json:
    """Record the rows that have been run, whose values measure `metric`. Returns reply keys."""
    seen: Counter[str] = Counter()
    imported = 0
    for row in rows:
        if row.outcome is None:
            continue
        # By content, so that a file may be renamed, sorted or added to. Equal rows are repeats.
        settings = [*row.members, *(f"{name}={value}" for name, value in row.values.items())]
        digest = _digest([sorted(settings) or row.node_id, row.outcome])
        seen[digest] += 1
        fields = row.outcome | row.details | {"config": row.values}
        fields |= {"node_id": row.node_id} if row.node_id else {"parent_ids": row.members}
        fields["request_id"] = f"import-{digest}-{seen[digest]}"
        fields["source_ref"] = f"{path.name}:{row.line}"
        with refusals_at(f"Line {row.line}"):
            report = replace(Result.parse(fields).report(), values=row.values)
            if "value" in row.outcome and metric:
                report = _as_metric(transaction.store, report, metric)
            imported += not recording.record(transaction, report, _NO_COMMIT).resent
    return {"imported": imported}


def _as_metric(
    store: Store, report: recording.ReportedResult, metric: str
) -> recording.ReportedResult:
    """Name a row's metric. An equal number of another metric is no repeat of that row."""
    evidence = replace(report.evidence, metric_name=metric)
    node_id = (
        evidence.node_id or recording.combination_of(store, report.parent_ids, report.values)[0].id
    )
    request_id = str(evidence.request_id)
    if any(not sent.evidence.values(metric) for sent in store.records.sent_as(node_id, request_id)):
        evidence = replace(evidence, request_id=f"{request_id}-{_digest(metric)}")
    return replace(report, evidence=evidence)


def _digest(content: object) -> str:
    return hashlib.sha256(compact(content).encode()).hexdigest()[:20]

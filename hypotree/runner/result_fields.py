"""Turns what a command gave into the arguments of `record_evidence`."""

from collections.abc import Collection
from statistics import fmean

from hypotree.model import times
from hypotree.runner.command import CommandResult
from hypotree.views.bounds import Json


def result_fields(result: CommandResult) -> Json:
    fields: Json = {"success": int(result.worked)}
    if result.fault:
        fields = {"evidence_kind": "infra", "error_type": result.fault, "message": result.problem}
    elif values := result.values:
        fields = {"samples": values} if values[1:] else {"value": values[0]}
    elif result.is_counted:
        fields |= {"runs": len(result.executions), "failures": int(not result.worked)}
    # The goal's metric is in the values, which --pattern may have read from elsewhere.
    others = {name: n for name, n in result.numbers.items() if name != result.metric_name}
    return fields | {
        "duration_s": round(result.seconds, 6),
        "source_ref": result.command,
        "metrics": others | {"exit_code": result.exit_code},
        "notes": "\n".join(filter(None, (result.output, result.breach))) or None,
    }


def fields_by_hand(result: CommandResult, fields: Json, goal_metrics: Collection[str]) -> Json:
    """Rewrite a result's fields so that they mean the same when a user sends them later.

    By then the lease is gone, and the checkout may have changed.
    """
    later = fields | {
        "claim_id": None,
        "notes": None,
        "observed_at": times.now(),
        "context_hash": "+".join(filter(None, (result.git.commit, result.git.changes))) or None,
    }
    if (name := result.metric_name) and any(other != name for other in goal_metrics):
        # Users can name a metric only in `metrics`, which holds one number for each.
        metrics = fields["metrics"] | {name: fmean(result.values)}
        later |= {"value": None, "samples": None, "metrics": metrics}
    return {key: value for key, value in later.items() if value is not None}

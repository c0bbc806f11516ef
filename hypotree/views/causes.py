"""What explains the conflicts as a whole, as replies show it."""

from collections.abc import Sequence
from itertools import islice

from hypotree.logic.diagnoses import diagnoses
from hypotree.navigator.conflicts import Conflict
from hypotree.navigator.diagnosis.causes import Findings
from hypotree.navigator.diagnosis.patterns import Patterns
from hypotree.navigator.diagnosis.suggestion import describe_exception
from hypotree.views.bounds import Json, compact, fit, without_empty

_MOST_PATTERNS = 8
_MOST_DIAGNOSES = 20
_MOST_EXCEPTIONS = 3
_LIST_BUDGET = 3000


def explanations(findings: Findings, conflicts: Sequence[Conflict]) -> Json:
    suspects = [conflict.suspects for conflict in conflicts if conflict.is_open]
    exceptions = findings.results.exceptions()[:_MOST_EXCEPTIONS]
    return without_empty(
        {
            "causes": _whole_items(_causes(findings, conflicts)),
            "diagnoses": _whole_items(diagnoses(suspects, _MOST_DIAGNOSES)),
            "not_monotone": _whole_items([describe_exception(*pair) for pair in exceptions]),
        }
    )


def _causes(findings: Findings, conflicts: Sequence[Conflict]) -> list[Json]:
    """Those shown minimal come first, and then those that explain the most."""
    patterns = Patterns(findings)
    minimal = [cause.members for cause in findings.causes]
    convicted = [frozenset([conflict.culprit]) for conflict in conflicts if conflict.culprit]
    recurring = islice(patterns.recurring(), _MOST_PATTERNS)
    entries: list[Json] = [
        {
            "member_ids": sorted(members),
            "explains": patterns.failures_explained_by(members),
            "support": "minimal" if members in minimal else "consistent",
        }
        for members in dict.fromkeys([*minimal, *convicted, *recurring])
    ]
    return sorted(entries, key=lambda entry: (entry["support"] != "minimal", -entry["explains"]))


def _whole_items(items: Sequence[object]) -> list[object]:
    """Half a set would mislead, so one that is too large is left out."""
    return fit((item for item in items if len(compact(item).encode()) < _LIST_BUDGET), _LIST_BUDGET)

"""Ties each raw value to the metric that it measured, so that bytes never turn into seconds.

A value is named when it is recorded. One that no goal judges yet is named when a goal first does.
"""

from collections import defaultdict
from collections.abc import Iterable

from hypotree.engine.verdict_facts import Measured
from hypotree.model.events import ValuesNamed


def name_values(nodes: Iterable[Measured]) -> list[ValuesNamed]:
    """The names for the values that lack one. A value under two metrics is of neither."""
    by_name: dict[str, list[int]] = defaultdict(list)
    for each in nodes:
        if each.record.results and (names := each.metric_names):
            unnamed = (r.evidence.id for r in each.record.results if r.evidence.is_unnamed)
            by_name[names[0] if len(names) == 1 else ""] += unnamed
    return [ValuesNamed(tuple(ids), name) for name, ids in by_name.items() if ids]

"""The section on what has changed since some time."""

from hypotree.model import times
from hypotree.model.nodes import Status
from hypotree.model.prose import counted, in_words
from hypotree.navigator.scope import Scope
from hypotree.store.store import Store
from hypotree.views.briefing.layout import Section
from hypotree.views.briefing.phrases import name, names


def changes(store: Store, scope: Scope, since: str) -> Section:
    """It compares two moments, so a change that was undone is left out. The newest come first."""
    before, after = store.history.held_at(since), store.history.held_at(times.END_OF_TIME)
    probes = store.records.probes(times.END_OF_TIME)
    results = sum(time > since and node_id in scope for node_id, time in probes)
    lines = [f"{counted(results, 'result')} recorded"] if results else []
    for verb, ids in ("Added", after.keys() - before), ("Removed", before.keys() - after):
        if in_scope := sorted(node_id for node_id in ids if node_id in scope):
            lines.append(f"{verb}: {names(in_scope)}")
    for node_id, held in reversed(after.items()):
        was = before[node_id].status if node_id in before else Status.UNTESTED
        if was is not held.status and node_id in scope:
            why = name(in_words(held.reason)) or "its grounds are gone"
            lines.append(f"{name(node_id)}: {was} → {held.status} ({why})")
    lines = lines or ["Nothing"]
    return Section(f"Changed since {since[:19]}Z", "change", len(lines), iter(lines))

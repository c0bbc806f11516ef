"""Sums the workspace up on one page of Markdown, for whoever takes over."""

from dataclasses import dataclass, replace
from pathlib import Path

from hypotree.engine.proofs import word_warnings
from hypotree.model.text import count_of
from hypotree.planning.scope import Scope, scope_of
from hypotree.project import briefing_file
from hypotree.store.store import Store
from hypotree.views.bounds import Json
from hypotree.views.briefing import agenda, background
from hypotree.views.briefing.layout import Section, lay_out, sentence
from hypotree.views.goals import goal_status
from hypotree.views.ranking import Ranking

LEAST_BYTES = 500
DEFAULT_BYTES = 8000

FILE_BYTES = 32_000
LEAST_FILE_BYTES = LEAST_BYTES + briefing_file.OVERHEAD


@dataclass(frozen=True)
class Options:
    """A `lasting` briefing is for a file: it leaves out countdowns and claim ids."""

    max_bytes: int = DEFAULT_BYTES
    since: str | None = None
    goal_id: str | None = None
    lasting: bool = False
    reader: tuple[str, ...] = ()
    """The names of the caller, whose own goals the next steps are for."""


def brief(store: Store, options: Options) -> str:
    scope, status = scope_of(store, options.goal_id), goal_status(store, options.goal_id)
    if status["total_nodes"]:
        sections = _sections(store, scope, status, options)
    else:
        sections = [background.checkpoints(store), background.uncounted(store, scope)]
    return lay_out(f"# Briefing\n\n{_totals(status)}", sections, options.max_bytes)


def _sections(store: Store, scope: Scope, status: Json, options: Options) -> list[Section]:
    """The briefing's sections, the most important first."""
    ranking = Ranking(store)
    warnings = word_warnings(store, store.beliefs.findings("warn", about=scope.ids))
    return [
        agenda.goals(status),
        agenda.delegation(status),
        background.checkpoints(store),
        agenda.causes(store, scope),
        agenda.open_conflicts(store, scope),
        agenda.leases(store, scope, lasting=options.lasting),
        agenda.next_steps(store, options.goal_id, options.reader),
        *agenda.changes(store, status),
        Section("Warnings", "warning", len(warnings), map(sentence, warnings)),
        *([background.changes(store, scope, options.since)] if options.since else []),
        background.uncounted(store, scope),
        background.questions(store, scope, ranking),
        background.independent(store, scope, ranking),
        background.weak_beliefs(store, options.goal_id),
        background.evidence(store, scope, ranking),
    ]


def _totals(status: Json) -> str:
    counts = ", ".join(f"{n} {name}" for name, n in sorted(status["status_breakdown"].items()))
    if not counts:
        return "Nothing is recorded yet."
    return f"{count_of(status['total_nodes'], 'node')}: {counts}."


def write_briefing(store: Store, path: Path, options: Options) -> bool:
    """Returns whether the file had to change."""
    room = options.max_bytes - briefing_file.OVERHEAD
    return briefing_file.save(path, brief(store, replace(options, max_bytes=room, lasting=True)))

"""The briefing, with the warnings that only the rules can word."""

from dataclasses import replace
from pathlib import Path

from hypotree.navigator.scope import scope_of
from hypotree.store.store import Store
from hypotree.views.briefing import LEAST_BYTES, Options, briefing
from hypotree.workspace import briefing_file
from hypotree.workspace.explaining import word_warnings

FILE_BYTES = 32_000
LEAST_FILE_BYTES = LEAST_BYTES + briefing_file.OVERHEAD


def brief(store: Store, options: Options) -> str:
    found = store.beliefs.findings("warn", about=scope_of(store, options.goal_id).ids)
    return briefing(store, options, word_warnings(store, found))


def write_briefing(store: Store, path: Path, options: Options) -> bool:
    """Returns whether the file had to change."""
    room = options.max_bytes - briefing_file.OVERHEAD
    return briefing_file.save(path, brief(store, replace(options, max_bytes=room, lasting=True)))

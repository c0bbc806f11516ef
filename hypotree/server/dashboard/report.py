"""Packs the dashboard's page and a workspace's data into one HTML file that needs no server."""

import json
import os
import re
import secrets
import time
from base64 import b64encode
from contextlib import closing
from itertools import takewhile
from math import ceil
from pathlib import Path

from hypotree.engine import replay
from hypotree.engine.workspace import Workspace
from hypotree.model import times
from hypotree.model.nodes import Status
from hypotree.project.files import beginning_of
from hypotree.server.dashboard.answers import answers
from hypotree.server.dashboard.assets import PAGE, read_assets
from hypotree.server.dashboard.figures import odds_over_time
from hypotree.server.dashboard.scene import proof_of, record_of, scene
from hypotree.store.store import Store
from hypotree.views.bounds import Json, compact, first_that_fit

MOST_PROOFS = 200
_PROVING_SECONDS = 30
_MOST_MOMENTS = 60
_PAST_SECONDS = 20
_PAST_BYTES = 4_000_000
_RECORDS_BYTES = 8_000_000
_NO_ROOM = {"no_proof": "This report had no room for this proof. `hypotree why` gives it."}

_STYLESHEET = re.compile(r'<link rel="stylesheet" href="([\w.-]+)">')
_ENTRY_SCRIPT = '<script type="module" src="main.js"></script>'
_CHARSET = '<meta charset="utf-8">'
# How the reports of every release begin.
_OUR_HEAD = re.compile(
    rb"<!doctype html>.*content=\"default-src 'none'; script-src 'nonce-.*<title>hypotree</title>",
    re.DOTALL,
)


def may_replace(path: Path) -> bool:
    """Whether nothing but an earlier report would be lost by writing to `path`."""
    head = beginning_of(path, 1024)
    return not os.access(path, os.F_OK) or head == b"" or bool(head and _OUR_HEAD.match(head))


def report(workspace: Workspace, store: Store, most_proofs: int = MOST_PROOFS) -> str:
    snapshot = {
        "made_at": times.now(),
        "scene": scene(workspace, store),
        "answers": _answers_over_time(store),
        "odds": odds_over_time(store),
        "details": _details(store, most_proofs),
    }
    return _page_with(snapshot)


def _answers_over_time(store: Store) -> list[tuple[str, Json]]:
    """The present, and as many evenly spaced earlier moments as there is time and room for."""
    *earlier, now = store.log.times() or [""]
    chosen = earlier[::-1][:: ceil(len(earlier) / _MOST_MOMENTS) or 1][::-1]
    deadline = time.monotonic() + _PAST_SECONDS
    with closing(replay.moments(store, chosen)) as moments:
        in_time = takewhile(lambda _: time.monotonic() < deadline, moments)
        past = first_that_fit(((at, answers(then)) for at, then in in_time), _PAST_BYTES)
    return [*past, (now, answers(store))]


def _details(store: Store, most_proofs: int) -> list[tuple[str, Json]]:
    """Gather the nodes' records and proofs: goals first and untested last, as room is limited."""
    beliefs = sorted(
        store.beliefs.of(store.graph.ids()).values(),
        key=lambda b: (not b.is_goal, b.status is Status.UNTESTED, not b.readings),
    )
    records = first_that_fit(
        ((b.node_id, record_of(store, b.node_id)) for b in beliefs), _RECORDS_BYTES
    )
    deadline = time.monotonic() + _PROVING_SECONDS
    for rank, (node_id, record) in enumerate(records):
        has_room = rank < most_proofs and time.monotonic() < deadline
        record.update(proof_of(store, node_id) if has_room else _NO_ROOM)
    return records


def _page_with(snapshot: Json) -> str:
    assets, nonce = read_assets(), secrets.token_urlsafe(16)
    policy = (
        f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    modules = {name: _as_url(text) for name, text in assets.items() if name.endswith(".js")}
    # With no "<", users' text cannot end the element that holds it.
    data = compact(snapshot).replace("<", "\\u003c")
    scripts = (
        f'<script type="application/json" id="snapshot">{data}</script>\n'
        f'<script type="importmap" nonce="{nonce}">{json.dumps({"imports": modules})}</script>\n'
        f'<script type="module" nonce="{nonce}">import "main.js";</script>'
    )
    page = _STYLESHEET.sub(lambda m: f'<style nonce="{nonce}">{assets[m[1]]}</style>', assets[PAGE])
    guard = f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    return page.replace(_CHARSET, _CHARSET + guard).replace(_ENTRY_SCRIPT, scripts)


def _as_url(module: str) -> str:
    """Turn a script into a data URL. Relative imports fail there, so they use the import map."""
    mapped = module.replace(' from "./', ' from "')
    return f"data:text/javascript;base64,{b64encode(mapped.encode()).decode()}"

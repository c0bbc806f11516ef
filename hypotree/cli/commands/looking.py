"""Commands that show the nodes as they stand: brief, list, search and map."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from rich.text import Text
from typer import Argument, BadParameter, Option

from hypotree.cli.badges import marked, status_name, unless_repeated
from hypotree.cli.client import Client
from hypotree.cli.options import TIME_HELP, AsJson, AsOf, GoalId, checked_time
from hypotree.cli.replies import note_next_page, show_as_json
from hypotree.cli.steps import show_how_to_begin
from hypotree.cli.terminal import Part, note, show, show_columns, show_json, show_raw, text
from hypotree.model.nodes import Status
from hypotree.model.reasons import reason_in_words
from hypotree.model.text import clip
from hypotree.project.embedding import ModelError, how_to_get_it, installed_model
from hypotree.views.bounds import Json
from hypotree.views.briefing import FILE_BYTES, LEAST_FILE_BYTES, Options, write_briefing
from hypotree.views.text_search import is_loose

_MOST_PARENTS = 6


def brief(
    client: Client,
    max_bytes: Annotated[
        int | None,
        Option(
            min=LEAST_FILE_BYTES, metavar="N", help="Keep it within N bytes, most important first."
        ),
    ] = None,
    since: Annotated[
        str | None,
        Option(metavar="TIME", callback=checked_time, help=f"Add what has changed. {TIME_HELP}"),
    ] = None,
    goal_id: GoalId = None,
    write: Annotated[
        Path | None, Option(metavar="FILE", help="Save it, in a form that diffs well.")
    ] = None,
) -> None:
    """Brief whoever takes over, in Markdown."""
    if write is None:
        reply = client.ask("resume", max_bytes=max_bytes, since=since, goal_id=goal_id)
        show_raw(reply.result["markdown"])
        return
    changed = client.view(write_briefing, write, Options(max_bytes or FILE_BYTES, since, goal_id))
    show(f"Wrote {write}." if changed else f"{write} is up to date.")
    if not client.project.config.briefing:
        note("`briefing:` in hypotree.yaml would keep it current, and apart from the tested code.")


def list_nodes(
    client: Client,
    query: Annotated[
        str | None,
        Argument(metavar="TEXT", help="Part of an id, title or statement. * matches anything."),
    ] = None,
    statuses: Annotated[
        list[Status] | None,
        Option(
            "--status",
            "-s",
            case_sensitive=False,
            metavar="STATUS",
            help="Such as verified. Repeatable.",
        ),
    ] = None,
    view: Annotated[
        Literal["frontier", "settled", "verified", "revision", "stale", "checks"] | None,
        Option(metavar="NAME", help="frontier, settled, verified, revision, stale or checks."),
    ] = None,
    limit: Annotated[int, Option("--limit", "-n", min=1, metavar="N", help="Show N.")] = 100,
    offset: Annotated[int, Option(min=0, metavar="N", help="Skip the first N.")] = 0,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """List or search the nodes, oldest first."""
    client.rewind(as_of)
    filters = {"query_filter": query, "status_filter": statuses, "view": view}
    nodes, page = client.ask_pages(
        "list_nodes", "nodes", limit=limit, offset=offset, ascending=True, format="json", **filters
    )
    total = page.result["total"]
    if as_json:
        show_json({"nodes": nodes, "total": total})
    elif nodes:
        show_columns([_list_row(node) for node in nodes])
        note_next_page(total, offset + len(nodes))
    elif total or query or statuses or view:
        note("No node matches.")
    else:
        show_how_to_begin(client)


def _list_row(node: Json) -> tuple[Text, ...]:
    why = reason_in_words(node.get("why", ""))
    kind = "goal" if node.get("is_goal") else "check or clue" if node.get("is_check") else ""
    remarks = (kind, why, node.get("stale") and "stale")
    return (
        marked(node["id"], node["status"]),
        status_name(node["status"]),
        text((", ".join(filter(None, remarks)), "dim")),
        text(unless_repeated(node["statement"], node["id"])),
    )


def search(
    client: Client,
    words: Annotated[
        list[str], Argument(metavar="WORDS", help="Each must occur. Punctuation is literal.")
    ],
    limit: Annotated[int, Option("--limit", "-n", min=1, metavar="N", help="Show N.")] = 20,
    offset: Annotated[int, Option(min=0, metavar="N", help="Skip the first N.")] = 0,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Search statements, notes and sources, best match first.

    After `hypotree embed`, nodes that say it in other words follow, marked
    "by meaning". A phrase in double quotes leaves those out.
    """
    client.rewind(as_of)
    if not (query := " ".join(words).strip()):
        raise BadParameter("give something to search for.", param_hint="WORDS")
    reply = client.ask("list_nodes", search=query, limit=limit, offset=offset, format="json")
    found = reply.result
    if as_json:
        show_json(found)
    elif nodes := found["nodes"]:
        show_columns([_search_row(node) for node in nodes])
        if (left := found["total"] - offset - len(nodes)) > 0:
            note(f"{left:,} more: use --offset {offset + len(nodes)}.")
    else:
        note("No node matches." if reply.warnings else "Nothing matches.")
        with suppress(ModelError):  # The reply has warned of it.
            if is_loose(query) and not installed_model():
                note(how_to_get_it())


def _search_row(node: Json) -> tuple[Part, ...]:
    origin = "by meaning: " if "by_meaning" in node else ""
    origin += f"result #{node['evidence_id']}: " if "evidence_id" in node else ""
    return (
        marked(node["id"], node["status"]),
        status_name(node["status"]),
        text((origin, "dim"), unless_repeated(node["match"], node["id"])),
    )


def map_nodes(
    client: Client,
    node_id: Annotated[
        str | None, Argument(metavar="NODE", help="Show only what is above and below it.")
    ] = None,
    max_depth: Annotated[int, Option(min=0, metavar="N", help="Follow N levels of edges.")] = 8,
    max_children: Annotated[int, Option(min=0, metavar="N", help="Show N children a node.")] = 30,
    mermaid: Annotated[bool, Option("--mermaid", help="Print a Mermaid flowchart.")] = False,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Draw the goals, questions and hypotheses as a tree."""
    client.rewind(as_of)
    reply = client.ask(
        "render_dag_map" if mermaid else "get_dag_context",
        node_id=node_id,
        max_depth=max_depth,
        max_children=max_children,
    )
    if as_json:
        show_as_json(reply)
        return
    if mermaid:
        show_raw(reply.result["mermaid"])
    elif reply.result["nodes"]:
        _show_tree(reply.result["nodes"])
    else:
        show_how_to_begin(client)
    if reply.more:
        note(f"Some nodes are hidden. Map one NODE, or search with `{client.command('list')}`.")


@dataclass
class _Branch:
    label: Text
    status: Text = field(default_factory=Text)
    remark: Text = field(default_factory=Text)
    children: list["_Branch"] = field(default_factory=list)


def _show_tree(nodes: list[Json]) -> None:
    """Draw answers under their question, and a node under its only parent.

    Any other parents are named beside the node, so each node appears once and no edge is lost.
    """
    show_columns([row for root in _roots(nodes) for row in _tree_rows(root, "", "")])


def _roots(nodes: list[Json]) -> list[_Branch]:
    # The answers to one question are placed together. Any other node is placed by itself.
    groups: dict[tuple[str | None, str | None], list[Json]] = defaultdict(list)
    for node in sorted(nodes, key=lambda node: not node["is_goal"]):
        question = node.get("exclusion_group")
        groups[question, None if question else node["id"]].append(node)

    roots: list[_Branch] = []
    children: dict[str, list[_Branch]] = {node["id"]: [] for node in nodes}
    for (question, _), members in groups.items():
        parent = _only_parent(members)
        parent = parent if parent in children else None
        branches = [_branch(node, parent, children[node["id"]]) for node in members]
        if question:
            branches = [_Branch(text((f"{question}?", "bold")), children=branches)]
        (children[parent] if parent else roots).extend(branches)
    return roots


def _only_parent(members: list[Json]) -> str | None:
    parents: list[str] = members[0]["parent_ids"]
    shared = all(node["parent_ids"] == parents and not node["is_goal"] for node in members)
    return parents[0] if shared and len(parents) == 1 else None


def _branch(node: Json, under: str | None, children: list[_Branch]) -> _Branch:
    label = marked(node["id"], node["status"])
    statement = clip(unless_repeated(node["statement"], node["id"]), 120)
    kind = "Goal: " if node["is_goal"] else "Check: " if node.get("is_check") else ""
    remark = text((kind, "bold"), statement)
    parents = [parent for parent in node["parent_ids"] if parent != under]
    if parents and sorted(parents) != sorted(node["id"].split("+")):
        rest = len(parents) - _MOST_PARENTS
        names = ", ".join(parents[:_MOST_PARENTS]) + (f" and {rest} more" if rest > 0 else "")
        remark = text(remark, "  " if statement else "", (f"← {names}", "dim"))
    return _Branch(label, status_name(node["status"]), remark, children)


def _tree_rows(branch: _Branch, guide: str, below: str) -> Iterator[tuple[Text, Text, Text]]:
    yield text((guide, "dim"), branch.label), branch.status, branch.remark
    for child in branch.children:
        fork, stem = ("└─ ", "   ") if child is branch.children[-1] else ("├─ ", "│  ")
        yield from _tree_rows(child, below + fork, below + stem)

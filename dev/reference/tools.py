"""The reference page of the MCP tools, prompts and resources."""

import json
from collections.abc import Iterator

from dev.reference.markdown import in_code, table
from dev.walking import Argument, all_tools, arguments_in, choices_of, type_of
from hypotree.server.prompts import PROMPTS
from hypotree.server.resources import DASHBOARD_URI, RESOURCES, dashboard_resource
from hypotree.tools import schema
from hypotree.tools.base import Tool
from hypotree.tools.dispatch import PRESETS

_REPLIES = """\
A reply is JSON text. A write adds `changes`, the beliefs that moved, and any call may add \
`warnings`, or `more`, which says how to get the rest. Where the reply is a list, these follow in \
a second block. A refusal is an error that names its cause, and has changed nothing.

The tools keep some older words: a *claim* is a lease, an *exclusion group* is a question, and \
*evidence* is a result. [The guide](../../hypotree/server/guide.md) shows how they work together."""


_BRIEF_REPLIES = """\
## Brief replies

`--replies brief`, which `hypotree init` chooses, spares a model's context. The default, `full`, \
is for programs.

| In a brief reply | |
|---|---|
| Nulls and empty fields | Are left out |
| `changes` | Has one entry for each new status and reason, with its `ids` |
| `create_hypotheses`, `add_edges` | Count what they made. `new_ids` are those of nodes that were \
given none |
| `record_evidence` | Gives `node_id` and `status` in place of the whole node |
| `get_next_targets` | Leases no more than fit, and says so |
| `explain` | Gives its proof once, as `text` |

No brief reply is larger than 40 KB. A write whose new ids would not fit is refused, and changes \
nothing. Any other long list is cut, and `more` says so."""


def tool_reference() -> Iterator[str]:
    yield "# Tools"
    yield (
        "What an agent sees over MCP. `hypotree call TOOL 'JSON'` calls the same tools, and so "
        "does [Python](python.md)."
    )
    yield _REPLIES
    yield "## Presets"
    yield (
        "Choose with `--tools`. Join presets or single tools with commas, as in `small,what_if`. "
        "The default is `full`, and `team` for `hypotree serve`. `hypotree init` chooses `small`, "
        "which covers every job in under 9 KB: it lists only the common arguments, and accepts all."
    )
    yield table(("Preset", "Tools"), _presets())
    yield _BRIEF_REPLIES
    yield "## The tools"
    for tool in all_tools().values():
        yield from _tool(tool)
    yield "## Prompts"
    yield table(("Prompt", "Purpose"), ((f"`{n}`", p.description) for n, p in PROMPTS.items()))
    yield "## Resources"
    resources = RESOURCES | {DASHBOARD_URI: dashboard_resource(None)}
    yield table(("Resource", "Content"), ((f"`{n}`", r.description) for n, r in resources.items()))


def _presets() -> Iterator[tuple[str, str]]:
    for name, tools in PRESETS.items():
        smaller = [other for other in PRESETS if set(PRESETS[other]) < set(tools)][-1:]
        added = [t.name for t in tools if not any(t in PRESETS[other] for other in smaller)]
        links = ", ".join(f"[`{each}`](#{each})" for each in added)
        yield f"`{name}`", f"Those of {in_code(smaller)}, and {links}" if smaller else links


def _tool(tool: type[Tool]) -> Iterator[str]:
    yield f"### {tool.name}"
    yield schema.description(tool) + ("" if tool.writes else " *It only reads.*")
    arguments = list(arguments_in(schema.input_schema(tool)))
    outermost = {argument.path: argument.schema for argument in arguments}
    yield table(
        ("Argument", "Type", "Default", "Meaning"),
        # A batch repeats the fields of a single call.
        (_row(a) for a in arguments if outermost.get(a.path.partition(".")[2]) != a.schema),
    )


def _row(argument: Argument) -> tuple[str, ...]:
    field = argument.schema
    default = f"`{json.dumps(field['default'])}`" if "default" in field else ""
    kind = type_of(field)
    if choices := choices_of(field):
        kind = kind.replace("string", in_code(choices))
    return (
        f"`{argument.path}`",
        kind,
        "required" if argument.is_required else default,
        field.get("description", ""),
    )

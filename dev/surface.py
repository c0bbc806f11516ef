"""The public surface, as one promise a line. `make promises` adds the new ones to the snapshot.

It never removes a line. Only a change that no program can notice may edit one, by hand.
"""

import inspect
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, is_dataclass
from enum import Enum
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from starlette.routing import Route

import hypotree
from dev import walking
from hypotree import requests
from hypotree.asp.ruleset import builtin_folder
from hypotree.cli.options import ExitCode
from hypotree.engine.workspace import Workspace
from hypotree.model.beliefs import GROUNDS_WITHDRAWN
from hypotree.model.predicates import PUBLIC
from hypotree.planning.steps import DoneReason
from hypotree.project.config import Config
from hypotree.server.guards import Gate
from hypotree.server.prompts import PROMPTS
from hypotree.server.resources import DASHBOARD_URI, RESOURCES
from hypotree.server.shared import build_app
from hypotree.tools import schema
from hypotree.tools.dispatch import PRESETS

SNAPSHOT = Path(__file__).parents[1] / "tests" / "promises" / "surface.txt"
_PACKAGE = Path(hypotree.__file__).parent
_VARIABLE = re.compile(r'"(HYPOTREE_[A-Z_]+)')
# What replies give as `why`.
_REASON = re.compile(
    r"^(?:refute|prune|confirm|doubt|retire|#show believed)\(\w+, (?:\w+, )?([a-z]\w*)\)",
    re.MULTILINE,
)
_BOUNDS = ("minimum", "exclusiveMinimum", "maximum", "minItems", "maxItems", "maxLength", "pattern")
# The default of a tool's argument or an option, or of a Python parameter.
_DEFAULT = re.compile(rf", default=.*?(?=, (?:{'|'.join(_BOUNDS)})=|$)|(?<==).*(?=\) (?:at|by) )")


def surface() -> set[str]:
    return {*_tools(), *_commands(), *_python(), *_rules(), *_the_rest()}


def promised() -> set[str]:
    return set(SNAPSHOT.read_text(encoding="utf-8").splitlines())


def broken() -> set[str]:
    """The promises that no longer hold. A required argument may become optional."""
    now = surface()
    required = dict(filter(None, map(_requirement, now)))
    kept = set(now)
    for line in promised() - now:
        subject, before = _requirement(line) or ("", set())
        if subject in required and required[subject] <= before:
            kept.add(line)
            for name in before - required[subject]:
                about_it = (f"{subject} {name}:", f"{subject}({name}=")
                kept |= {_DEFAULT.sub("", each) for each in now if each.startswith(about_it)}
    return promised() - kept


def _requirement(line: str) -> tuple[str, set[str]] | None:
    """Read back the subject and the names of a line that `_requires` wrote."""
    subject, found, names = line.partition(" requires ")
    return (subject, set(names.split(", ")) - {"nothing"}) if found else None


def _tools() -> Iterator[str]:
    for preset, tools in PRESETS.items():
        yield from (f"preset {preset} has {tool.name}" for tool in tools)
    for name, tool in walking.all_tools().items():
        arguments = list(walking.arguments_in(schema.with_every_limit(tool)))
        yield f"tool {name} {'writes' if tool.writes else 'reads'}"
        yield _requires(f"tool {name}", (a.path for a in arguments if a.is_required))
        for path, field, _ in arguments:
            traits = [f"{k}={json.dumps(field[k])}" for k in ("default", *_BOUNDS) if k in field]
            yield ", ".join([f"tool {name} {path}: {walking.type_of(field)}", *traits])
            yield from (f"tool {name} {path} takes {each}" for each in walking.choices_of(field))


def _commands() -> Iterator[str]:
    for name, command in walking.all_commands():
        labels = {
            parameter.name: [f"argument {place}"]
            if walking.is_positional(parameter)
            else [*parameter.opts, *parameter.secondary_opts]
            for place, parameter in enumerate(
                sorted(command.params, key=lambda p: not walking.is_positional(p)), 1
            )
        }
        yield _requires(name, (labels[p.name][0] for p in command.params if p.required))
        for parameter in command.params:
            for label in labels[parameter.name]:
                yield f"{name} {label}: {_traits(parameter)}"
                yield from (f"{name} {label} takes {c}" for c in walking.choices_for(parameter))
    yield from (f"exit code {code.name}: {code.value}" for code in ExitCode)


def _traits(parameter: Any) -> str:
    if getattr(parameter, "is_flag", False):
        return "flag"
    kind = "values" if parameter.multiple or parameter.nargs != 1 else "value"
    return f"{kind}, default={parameter.default}" if parameter.default else kind


def _python() -> Iterator[str]:
    for module in (hypotree, requests):
        for name in module.__all__:
            path, value = f"python {module.__name__}.{name}", getattr(module, name)
            yield path
            if isinstance(value, type):
                yield from _class(path, value)


def _class(path: str, cls: type) -> Iterator[str]:
    if issubclass(cls, BaseModel):
        yield _requires(path, (n for n, field in cls.model_fields.items() if field.is_required()))
        yield from (f"{path}({name}=)" for name in cls.model_fields)
    elif issubclass(cls, Enum):
        yield from (f"{path}.{member.name} = {member.value!r}" for member in cls)
    elif issubclass(cls, Exception):
        yield f"{path} is a {cls.__bases__[0].__name__}"
    else:
        yield from (f"{path}.{field.name}" for field in (fields(cls) if is_dataclass(cls) else ()))
        for name, member in vars(cls).items():
            if not name.startswith("_") or name in ("__enter__", "__exit__", "__iter__"):
                yield f"{path}.{name}"
            if inspect.isfunction(member) and (name == "__init__" or not name.startswith("_")):
                yield from _parameters(f"{path}.{name}", member)


def _parameters(path: str, function: Callable[..., object]) -> Iterator[str]:
    _self, *declared = inspect.signature(function).parameters.values()
    parameters = [p for p in declared if p.kind is not p.VAR_KEYWORD]
    if len(parameters) < len(declared):
        yield f"{path} takes more by name"
    yield _requires(path, (p.name for p in parameters if p.default is p.empty))
    for place, parameter in enumerate(parameters, 1):
        where = "by name" if parameter.kind is parameter.KEYWORD_ONLY else f"at {place}"
        default = "" if parameter.default is parameter.empty else repr(parameter.default)
        yield f"{path}({parameter.name}={default}) {where}"


def _rules() -> Iterator[str]:
    for entry in PUBLIC.values():
        kinds = ", ".join(kind.name.lower() for kind in entry.kinds)
        yield f"predicate {entry.name}({kinds}): {entry.role.name.lower()}"
    packs = list((builtin_folder() / "packs").glob("*.lp"))
    yield from (f"pack {path.stem}" for path in packs)
    programs = [*builtin_folder().glob("*.lp"), *packs, builtin_folder() / "readout" / "outputs.lp"]
    reasons = {*_found(_REASON, programs), GROUNDS_WITHDRAWN}
    yield from (f"reason {name}" for name in reasons)


def _the_rest() -> Iterator[str]:
    yield from (f"prompt {name}({prompt.argument or ''})" for name, prompt in PROMPTS.items())
    yield from (f"resource {uri}" for uri in [*RESOURCES, DASHBOARD_URI])
    yield from (f"done because {reason}" for reason in DoneReason)
    yield from (f"setting {field.name}" for field in fields(Config))
    yield from (f"variable {name}" for name in _found(_VARIABLE, _PACKAGE.rglob("*.py")))
    app = build_app(Workspace(), {}, Gate(Workspace(), 1), ())
    routes = (
        route for route in app.routes if isinstance(route, Route) and not route.param_convertors
    )
    yield from (f"route {route.path}" for route in routes)


def _found(pattern: re.Pattern[str], files: Iterable[Path]) -> Iterator[str]:
    for file in files:
        yield from pattern.findall(file.read_text(encoding="utf-8"))


def _requires(subject: str, names: Iterable[str]) -> str:
    """On one line, so that one more requirement is a change and not an addition."""
    return f"{subject} requires {', '.join(sorted(names)) or 'nothing'}"


if __name__ == "__main__":
    lines = sorted(promised() | surface())
    SNAPSHOT.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")

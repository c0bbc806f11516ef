"""A rule set: all the rule files and thresholds that beliefs follow from, under one digest."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cache, cached_property
from pathlib import Path

from hypotree.asp import stages
from hypotree.asp.helper_names import with_helpers_apart
from hypotree.asp.lexer import declared, mentioned, mentions, texts_mentioned
from hypotree.asp.old_copies import with_later_conditions
from hypotree.asp.terms import signature, value
from hypotree.model.atoms import Signature
from hypotree.model.predicates import OPTIONAL_INPUTS, PUBLIC
from hypotree.model.readings import SHIPPED_THRESHOLDS, Thresholds

_PACKAGE = Path(__file__).parent.parent
# The line break ends a comment, and the directive keeps a rule from running into the next file.
_END_OF_FILE = "\n#program base.\n"
# Built-in files in this folder say what is read back from a solve. No project file replaces them.
_READOUT = "readout/"
_FILES_OF_1_0 = frozenset(
    {"blame", "confirmed", "conflicts", "dead", "frontier", "goals", "inputs", "readings"}
    | {"reopening", "retired", "search", "status"}
)
_DECLARATIONS = ("inputs.lp", "details.lp")
_ASSUMING = "assuming.lp"
VERDICT_FILES = ("constraints.lp", "judging.lp", "pooling.lp", "standing.lp")
"""These judge one node's own results, before the other rules run."""


@dataclass(frozen=True, eq=False)
class RuleSet:
    """Rule texts by file name. A project file with a built-in's name replaces it."""

    builtin: Mapping[str, str]
    project: Mapping[str, str] = field(default_factory=dict)
    thresholds: Thresholds = SHIPPED_THRESHOLDS
    seconds: float = 0
    megabytes: int = 0
    """The limits that it was adopted under. A client with lower ones must not reject it."""

    @cached_property
    def files(self) -> dict[str, str]:
        """The texts in force, with clashing helpers renamed and tables cut to their heading."""
        own = {n: t.partition("\n")[0] if is_table(n) else t for n, t in self.project.items()}
        if VERDICT_FILES[0] in self.builtin:
            own = with_later_conditions(own)
        return self.ejectable | with_helpers_apart({**self.builtin, **self._readout}, own)

    @cached_property
    def ejectable(self) -> dict[str, str]:
        """The built-in files that hold rules, which a project may replace."""
        return {name: text for name, text in self.builtin.items() if not is_readout(name)}

    @cached_property
    def program(self) -> str:
        """The text for clingo. With a project's files, ask for it only in the sandbox."""
        return self._joined(self.files)

    @cached_property
    def partial_program(self) -> str:
        """The same, but no built-in rule concludes anything about a node that is `outside`."""
        inside = {name: stages.only_inside(text) for name, text in self.ejectable.items()}
        return self._joined(self.files | inside)

    @cached_property
    def has_neighbourhoods(self) -> bool:
        """Whether `boundary.lp` lists all that the rules read across an edge."""
        own = mentioned(*(self.files[name] for name in self.project))
        return (
            f"{_READOUT}boundary.lp" in self.builtin
            and self.builtin.keys().isdisjoint(self.project)
            and not any(PUBLIC[name].relates_nodes for name in own & PUBLIC.keys())
        )

    def _joined(self, texts: dict[str, str]) -> str:
        if self.project and self.thresholds.exact_numbers:
            from hypotree.asp.lowering import lowered_files

            texts = texts | lowered_files(self)
        return "".join(text + _END_OF_FILE for text in texts.values())

    @cached_property
    def table_predicates(self) -> dict[Signature, str]:
        """The file of each table's predicate."""
        return {p: n for n in self.project if is_table(n) for p in declared(self.files[n])}

    @property
    def table_facts(self) -> str:
        """A table is logged as a heading that declares its predicate, and then one fact a line."""
        return "".join(
            re.sub(r"(?m)^\w+(?=\()", name, self.project[file].partition("\n")[2]) + "\n"
            for (name, _), file in self.table_predicates.items()
        )

    def row_of(self, fact: str) -> str | None:
        """Where a table states a fact, such as `boils.csv:2`."""
        if not (file := self.table_predicates.get(signature(fact))):
            return None
        arguments = f"({fact.partition('(')[2]}."
        rows = enumerate(self.project[file].split("\n"), 1)
        return next((f"{file}:{n}" for n, row in rows if row[row.find("(") :] == arguments), None)

    @cached_property
    def discounts(self) -> "RuleSet":
        """The first solve: which results count. A rule set of release 1.0 has no rules for it."""
        names = (*_DECLARATIONS, _ASSUMING, f"{_READOUT}discounts.lp")
        if _ASSUMING not in self.builtin:
            return replace(self, builtin={}, project={})
        own = stages.for_discounts({n: self.files[n] for n in self.project if n != _ASSUMING})
        # What the rules of another file need from an ejected one must not replace that here.
        own = {f"./{name}" if name in names else name: text for name, text in own.items()}
        own |= {n: self.files[n] for n in self.project if n == _ASSUMING}
        if own:
            own |= {name: text for name, text in self._own_texts.items() if is_table(name)}
        return replace(self, builtin={name: self.builtin[name] for name in names}, project=own)

    @cached_property
    def verdicts(self) -> "RuleSet":
        """The second solve: what each node's results add up to. Release 1.0 did that in Python."""
        names = [n for n in (*VERDICT_FILES, f"{_READOUT}verdicts.lp") if n in self.builtin]
        return replace(
            self,
            builtin={name: self.builtin[name] for name in names},
            project={name: self.project[name] for name in names if name in self.project},
        )

    @cached_property
    def without_early_stages(self) -> "RuleSet":
        """The rules that a slice is solved with, once discounts and verdicts are known."""
        early = {*self.verdicts.builtin, *self.discounts.builtin}.difference(_DECLARATIONS)
        own = {name: text for name, text in self._own_texts.items() if name not in early}
        if self.discounts.project:
            own |= stages.for_slices({n: text for n, text in own.items() if not is_table(n)})
        builtin = {name: text for name, text in self.builtin.items() if name not in early}
        return replace(self, builtin=builtin, project=own)

    @cached_property
    def _own_texts(self) -> dict[str, str]:
        """The project's files with helpers renamed, so that a part means what the whole does."""
        return {
            name: self.files[name] + "".join(text.partition("\n")[1:])
            if is_table(name)
            else self.files[name]
            for name, text in self.project.items()
        }

    @property
    def outputs(self) -> str:
        """The `#show` statements that say which conclusions are stored."""
        return self._readout[f"{_READOUT}outputs.lp"]

    @property
    def stand_ins(self) -> str:
        """The rules with which a goal is solved apart from its parents."""
        return self._readout[f"{_READOUT}stand_ins.lp"]

    @property
    def boundary(self) -> str:
        """The rules with which a neighbourhood is solved apart from the rest of its component."""
        return self._readout[f"{_READOUT}boundary.lp"]

    @property
    def verdict_outputs(self) -> str:
        return self.builtin[f"{_READOUT}verdicts.lp"]

    @property
    def discount_outputs(self) -> str:
        return self.builtin[f"{_READOUT}discounts.lp"]

    @cached_property
    def _readout(self) -> Mapping[str, str]:
        logged = {name: text for name, text in self.builtin.items() if is_readout(name)}
        return logged or _read(builtin_folder() / "release-1.0")

    @cached_property
    def optional_inputs(self) -> frozenset[str]:
        """The optional input predicates that some rule reads."""
        return frozenset(
            entry.name
            for text in self.files.values()
            if any(name in text for name in OPTIONAL_INPUTS)  # Far quicker than `mentions`.
            for mention in mentions(text)
            if not mention.is_declaration
            and (entry := PUBLIC.get(mention.predicate))
            and entry.is_optional
        )

    @cached_property
    def texts_mentioned(self) -> frozenset[str]:
        """The texts that rules look for with `mentions`."""
        return frozenset(str(value(s)) for t in self.project.values() for s in texts_mentioned(t))

    @cached_property
    def digest(self) -> str:
        """Names the whole rule set. Digests are stored, so this formula is permanent."""
        defaults = {each.name: each.default for each in fields(self.thresholds)}
        stated = {k: v for k, v in asdict(self.thresholds).items() if v != defaults[k]}
        content = json.dumps([self.builtin, self.project, stated], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:16]


def builtin_folder() -> Path:
    # A wheel carries the rules inside the package; a checkout keeps them beside it.
    packaged = _PACKAGE / "rules"
    return packaged if packaged.is_dir() else _PACKAGE.parent / "rules"


def apart_from_new_files(project: Mapping[str, str]) -> dict[str, str]:
    """The project's files, with `./` before one that only happens to have a built-in's name.

    A file replaces a built-in that came after release 1.0 only if it has that one's first line.
    """
    builtin = builtin_rules().ejectable

    def is_namesake(name: str, text: str) -> bool:
        is_new = name in builtin and name.removesuffix(".lp") not in _FILES_OF_1_0
        return is_new and builtin[name].partition("\n")[0] not in text

    return {
        f"./{name}" if is_namesake(name, text) else name: text for name, text in project.items()
    }


def is_table(name: str) -> bool:
    return name.lower().endswith((".csv", ".xlsx"))


def is_readout(name: str) -> bool:
    return name.startswith(_READOUT)


@cache
def builtin_rules() -> RuleSet:
    return RuleSet(_read(builtin_folder()))


@cache
def _read(folder: Path) -> Mapping[str, str]:
    paths = sorted([*folder.glob("*.lp"), *folder.glob(f"{_READOUT}*.lp")])
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}

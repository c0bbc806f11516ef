"""A rule set: all the rule files and thresholds that beliefs follow from, under one digest."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cache, cached_property
from pathlib import Path

from hypotree.asp.helper_names import with_helpers_apart
from hypotree.asp.lexer import mentions
from hypotree.model.predicates import OPTIONAL_INPUTS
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
VERDICT_FILES = ("judging.lp", "pooling.lp", "standing.lp")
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
        """The texts to solve, which may name a helper otherwise than `project` does."""
        own = with_helpers_apart({**self.builtin, **self._readout}, self.project)
        return self.ejectable | own

    @cached_property
    def ejectable(self) -> dict[str, str]:
        """The built-in files that hold rules, which a project may replace."""
        return {name: text for name, text in self.builtin.items() if not is_readout(name)}

    @property
    def outputs(self) -> str:
        """The `#show` statements that say which conclusions are stored."""
        return self._readout[f"{_READOUT}outputs.lp"]

    @property
    def stand_ins(self) -> str:
        """The rules with which a goal is solved apart from its parents."""
        return self._readout[f"{_READOUT}stand_ins.lp"]

    @property
    def verdict_outputs(self) -> str:
        return self.builtin[f"{_READOUT}verdicts.lp"]

    @cached_property
    def _readout(self) -> Mapping[str, str]:
        logged = {name: text for name, text in self.builtin.items() if is_readout(name)}
        return logged or _read(builtin_folder() / "release-1.0")

    @cached_property
    def program(self) -> str:
        return "".join(text + _END_OF_FILE for text in self.files.values())

    @cached_property
    def without_verdicts(self) -> "RuleSet":
        """The rules that a slice is solved with."""
        early = self.verdicts.builtin
        return replace(
            self,
            builtin={name: text for name, text in self.builtin.items() if name not in early},
            project={name: text for name, text in self.project.items() if name not in early},
        )

    @cached_property
    def verdicts(self) -> "RuleSet":
        """Only the rules for verdicts. A rule set of release 1.0 has none."""
        names = [
            name for name in (*VERDICT_FILES, f"{_READOUT}verdicts.lp") if name in self.builtin
        ]
        return replace(
            self,
            builtin={name: self.builtin[name] for name in names},
            project={name: self.project[name] for name in names if name in self.project},
        )

    @cached_property
    def optional_inputs(self) -> frozenset[str]:
        """The optional input predicates that some rule reads."""
        return OPTIONAL_INPUTS & {
            mention.predicate.predicate
            for text in self.files.values()
            if any(name in text for name in OPTIONAL_INPUTS)  # Far quicker than `mentions`.
            for mention in mentions(text)
            if not mention.is_declaration
        }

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


def is_readout(name: str) -> bool:
    return name.startswith(_READOUT)


@cache
def builtin_rules() -> RuleSet:
    return RuleSet(_read(builtin_folder()))


@cache
def _read(folder: Path) -> Mapping[str, str]:
    paths = sorted([*folder.glob("*.lp"), *folder.glob(f"{_READOUT}*.lp")])
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}

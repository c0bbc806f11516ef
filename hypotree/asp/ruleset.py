"""A rule set: the rule files and thresholds that beliefs follow from."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from functools import cache, cached_property
from pathlib import Path

from hypotree.asp.helper_names import with_helpers_apart
from hypotree.asp.lexer import mentions
from hypotree.model.predicates import OPTIONAL_INPUTS
from hypotree.model.readings import SHIPPED_THRESHOLDS, Thresholds

_PACKAGE = Path(__file__).parent.parent
# The line break ends a comment, and the directive keeps a rule from running into the next file.
_END_OF_FILE = "\n#program base.\n"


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
        return {**self.builtin, **with_helpers_apart(self.builtin, self.project)}

    @cached_property
    def program(self) -> str:
        return "".join(text + _END_OF_FILE for text in self.files.values())

    @cached_property
    def optional_inputs(self) -> frozenset[str]:
        """Those that some rule may read."""
        return OPTIONAL_INPUTS & {
            mention.predicate.predicate
            for text in self.files.values()
            if any(name in text for name in OPTIONAL_INPUTS)  # Far quicker than `mentions`.
            for mention in mentions(text)
            if not mention.is_declaration
        }

    @cached_property
    def digest(self) -> str:
        """It is stored, so this formula is permanent."""
        defaults = {each.name: each.default for each in fields(self.thresholds)}
        stated = {k: v for k, v in asdict(self.thresholds).items() if v != defaults[k]}
        content = json.dumps([self.builtin, self.project, stated], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:16]


def builtin_folder() -> Path:
    # A wheel carries the rules inside the package; a checkout keeps them beside it.
    packaged = _PACKAGE / "rules"
    return packaged if packaged.is_dir() else _PACKAGE.parent / "rules"


@cache
def builtin_rules() -> RuleSet:
    paths = sorted(builtin_folder().glob("*.lp"))
    return RuleSet({path.name: path.read_text(encoding="utf-8") for path in paths})

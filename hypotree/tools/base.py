"""What every tool is made of: validated arguments, a description and a handler."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from hypotree.model.errors import Refusal, did_you_mean
from hypotree.model.text import clip, storable
from hypotree.tools.context import RequestContext
from hypotree.tools.fields import from_json

_MOST_PROBLEMS = 5


class Arguments(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True, frozen=True)

    key_noun: ClassVar[str] = "field"
    """What a refusal calls an unknown key."""

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, given: object) -> object:
        given = from_json(given, "{")
        if not isinstance(given, Mapping):
            return given
        known, noun = cls.__pydantic_fields__, cls.key_noun
        for name in given:
            if name not in known:
                hint = did_you_mean(str(name), known) or f" The {noun}s are {', '.join(known)}."
                raise ValueError(f"{str(name)[:60]!r} is not a {noun}.{hint}")
        return {name: value for name, value in given.items() if value is not None}

    @classmethod
    def parse(cls, given: object) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise Refusal(describe_problems(error)) from None


@dataclass(frozen=True)
class Page:
    """One part of a long result. `more` says how to get the rest."""

    result: Any
    more: str | None


class Tool(Arguments):
    """A request that can be run. A subclass's docstring is the description that agents read."""

    name: ClassVar[str]
    writes: ClassVar[bool] = False
    idempotent: ClassVar[bool] = False
    listed_fields: ClassVar[Mapping[str, str] | None] = None
    """If set, the only fields that its schema shows, each with a description to show instead."""

    def run(self, context: RequestContext) -> Any:
        """The result, a `Page` of it, or None where the changes are all there is to say."""
        raise NotImplementedError

    def in_brief(self, result: Any) -> Any:
        """What the caller needs of the result. It must keep every id that is new to the caller."""
        return result


def rest_from(offset: int, shown: int, total: int) -> str | None:
    """The sentence that tells how to get the next page, or None on the last one."""
    left = total - offset - shown
    return f"{left} more: call again with offset={offset + shown}." if left > 0 else None


def describe_problems(error: ValidationError) -> str:
    """What pydantic refused, as sentences such as `edges[0].dst: Field required.`"""
    problems = []
    for problem in error.errors(include_url=False)[:_MOST_PROBLEMS]:
        path = "".join(
            f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]
        )
        message = problem["msg"].removeprefix("Value error, ").rstrip(".")
        if problem["type"] == "model_type":
            message = "Input should be an object"
        ending = "" if message.endswith("?") else "."
        problems.append(f"{clip(path.lstrip('.'))}: {message}{ending}".removeprefix(": "))
    if (rest := error.error_count() - len(problems)) > 0:
        problems.append(f"And {rest} more.")
    return storable(" ".join(problems))

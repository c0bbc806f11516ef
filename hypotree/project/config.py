"""The project's settings, read from `hypotree.yaml`."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated

from annotated_types import Gt, Le

from hypotree.model.errors import Refusal, did_you_mean
from hypotree.project.files import read_text, read_yaml

CONFIG_NAME = "hypotree.yaml"


@dataclass(frozen=True)
class Config:
    """The keys of `hypotree.yaml`. Each field's annotation converts and checks its value."""

    workspace_id: str | None = None
    rules: str | tuple[str, ...] = ()
    packs: str | tuple[str, ...] | None = None
    rule_seconds: Annotated[float, Gt(0), Le(3600)] = 10.0
    rule_megabytes: Annotated[int, Gt(0), Le(2**31 - 1)] = 1024
    briefing: str | None = None

    @property
    def rule_paths(self) -> tuple[str, ...]:
        return (self.rules,) if isinstance(self.rules, str) else self.rules

    @property
    def pack_names(self) -> tuple[str, ...]:
        return (self.packs,) if isinstance(self.packs, str) else self.packs or ()


def read_config(path: Path) -> tuple[Config, tuple[str, ...]]:
    """Read the settings. An unknown key is only a warning, as a newer version may have added it."""
    settings = read_yaml(path)
    if settings is None:
        return Config(), ()
    if not isinstance(settings, dict):
        raise Refusal(f"{path} must hold `key: value` lines, such as `workspace_id: my-project`.")
    known = [field.name for field in fields(Config)]
    warnings = tuple(
        f"{path}: the unknown key {key!r} is ignored.{did_you_mean(key, known)}"
        for key in settings
        if key not in known
    )
    given = {key: settings[key] for key in known if settings.get(key) is not None}
    return _validate(given, path), warnings


def config_template() -> str:
    """Return a `hypotree.yaml` that explains every key and sets none."""
    return read_text(Path(__file__).with_name("hypotree.template.yaml"))


def _validate(given: dict[str, object], path: Path) -> Config:
    from pydantic import TypeAdapter, ValidationError  # slow to import, and often not needed

    try:
        return TypeAdapter(Config).validate_python(given)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        raise Refusal(f"{path}: {key} has the wrong value. {first['msg']}.") from None

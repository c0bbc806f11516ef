"""Pins a workspace: writes its name into `hypotree.yaml`, so that moving the project keeps it."""

import os
import re
import secrets
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from hypotree.cli.setup.user_file import UserFile
from hypotree.model.errors import Refusal
from hypotree.project.config import CONFIG_NAME, config_template
from hypotree.project.identity import Identity, default_store
from hypotree.project.literal_yaml import parse_yaml

_LINE_START = r"(?<![^\r\n])"
_KEY_WITHOUT_VALUE = re.compile(_LINE_START + r" *workspace_id *:(?P<value>( +(null|~|\"\"|''))?)")
_FIRST_CONTENT = re.compile(_LINE_START + r"(?P<indent> *)(?!---)(?P<character>[^\s#%])")


def pin(identity: Identity) -> str:
    """Write `workspace_id` into the project's settings, and return the name."""
    project = identity.project
    is_home_or_root = project in (Path(os.path.realpath(Path.home())), project.parent)
    if is_home_or_root and not identity.config_file:
        raise Refusal(
            f"Pinning {project} would give the folders below it one workspace. "
            "Change to your project's folder, or name it with --project."
        )
    name = _name_for(identity)
    try:
        _write(UserFile(identity.config_file or project / CONFIG_NAME), name)
    except Refusal as refusal:
        raise Refusal(f"{refusal} Set `workspace_id: {name}` in it by hand.") from None
    return name


def _name_for(identity: Identity) -> str:
    """Keep the present name if we or a teammate may have a store under it. Else make one up."""
    repository = identity.repository
    if (
        identity.resolved_from != "path"
        or os.path.lexists(default_store(identity.data_home, identity.workspace_id).parent)
        or (repository and repository.root != repository.main_root)
    ):
        return identity.workspace_id
    # Random, as a later project may have the same folder name, or even the same path.
    words = re.findall(r"[a-z0-9]+", identity.project.name.lower()[:40])
    return "-".join([*(words or ["project"]), secrets.token_hex(4)])


def _write(file: UserFile, name: str) -> None:
    if not file.exists:
        file.save(config_template().replace("# workspace_id: my-project", f"workspace_id: {name}"))
        return
    parse = partial(parse_yaml, source=str(file.path))
    settings = parse(file.text) or {}
    assert isinstance(settings, dict)
    file.save_first_right(_drafts(file, name), parse, settings | {"workspace_id": name})


def _drafts(file: UserFile, name: str) -> Iterator[str]:
    for key in _KEY_WITHOUT_VALUE.finditer(file.text):
        yield file.spliced(*key.span("value"), f" {name}")
    first = _FIRST_CONTENT.search(file.text)
    yield file.appended(f"{first['indent'] if first else ''}workspace_id: {name}\n")
    if first and first["character"] == "{":
        yield file.spliced(first.end(), first.end(), f'"workspace_id": "{name}", ')
    elif first:
        yield file.spliced(first.start(), first.start(), f"{first['indent']}workspace_id: {name}\n")

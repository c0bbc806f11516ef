"""Where rule files are read from and written to."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from typer import Argument

from hypotree.cli.client import Client
from hypotree.cli.terminal import warn
from hypotree.engine.adoption import rules_in_force
from hypotree.model.errors import Refusal
from hypotree.project.config import CONFIG_NAME
from hypotree.project.rule_files import RULES_FOLDER, rule_paths
from hypotree.ruletest.drafts import own_paths

_DRAFT_HELP = (
    "A file to try together with the project's rules, or a folder to try in their place. "
    "By default, the project's rules as they are on disk."
)
DraftPath = Annotated[Path | None, Argument(metavar="PATH", help=_DRAFT_HELP)]


def shown_path(path: Path) -> str:
    """From the working directory if it lies below that, so that a terminal can link it."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def add_to_rules_folder(client: Client, texts: Mapping[str, str]) -> list[str]:
    """Write files by name, unless one of them exists. Returns their paths as they are shown."""
    project = client.project
    places = rule_paths(project.identity.project, project.config)
    if not (folders := [place for place in places if place.suffix.lower() != ".lp"]):
        raise Refusal(f"rules in {CONFIG_NAME} lists only files. Add a folder, as {RULES_FOLDER}.")
    # Two rule files may not share a name, even in different folders.
    for path in [*places, *(folder / name for folder in folders for name in texts)]:
        if path.name in texts and (path.exists() or path.is_symlink()):
            raise Refusal(f"{shown_path(path)} already exists, and was left as it is.")
    if not own_paths(project):
        _warn_of_stored_rules(client)
    try:
        folders[0].mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            with (folders[0] / name).open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise Refusal(f"Cannot write {error.filename or folders[0]}: {error.strerror}.") from None
    return [shown_path(folders[0] / name) for name in texts]


def _warn_of_stored_rules(client: Client) -> None:
    with client.workspace.transaction(write=False) as store:
        if stored := rules_in_force(store).project:
            warn(
                f"The workspace uses {', '.join(stored)}, from another folder. The next command "
                "adopts this folder instead, so copy in the files that you want to keep."
            )

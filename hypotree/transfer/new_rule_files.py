"""Copies rule files into a project's rules folder, without ever overwriting one."""

from collections.abc import Mapping
from pathlib import Path

from hypotree.asp.inventory import inventory
from hypotree.asp.ruleset import RuleSet
from hypotree.engine.adoption import rules_in_force
from hypotree.engine.workspace import Workspace
from hypotree.model.errors import Refusal, did_you_mean
from hypotree.project.config import CONFIG_NAME
from hypotree.project.rule_files import RULES_FOLDER, paths_in_use, rule_paths


def add_rule_files(workspace: Workspace, texts: Mapping[str, str]) -> tuple[list[Path], list[str]]:
    """Write files by name, or raise `FileExistsError(path)` if one of the names is taken.

    Returns their paths, and the names of any rule files in force that came from another folder.
    A new rules folder displaces those.
    """
    assert workspace.project
    root, config = workspace.project.identity.project, workspace.project.config
    places = rule_paths(root, config)
    if not (folders := [place for place in places if place.suffix.lower() != ".lp"]):
        raise Refusal(f"rules in {CONFIG_NAME} lists only files. Add a folder, as {RULES_FOLDER}.")
    # Two rule files may not share a name, even in different folders.
    for path in [*places, *(folder / name for folder in folders for name in texts)]:
        if path.name in texts and (path.exists() or path.is_symlink()):
            raise FileExistsError(path)
    displaced: list[str] = []
    if not paths_in_use(root, config):
        with workspace.transaction(write=False) as store:
            displaced += rules_in_force(store).project
    try:
        folders[0].mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            with (folders[0] / name).open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise Refusal(f"Cannot write {error.filename or folders[0]}: {error.strerror}.") from None
    return [folders[0] / name for name in texts], displaced


def builtin_file(shipped: RuleSet, name: str) -> tuple[str, str]:
    """Find a built-in file by a name such as `dead`. Returns its file name and its text."""
    file = f"{name.lower().removesuffix('.lp')}.lp"
    if file not in shipped.ejectable:
        raise Refusal(f"There is no built-in file {name!r}.{_hint(shipped, name)}")
    return file, shipped.ejectable[file]


def _hint(shipped: RuleSet, name: str) -> str:
    for rule in inventory(shipped).rules:
        if rule.name == name:
            return f" That rule is in {rule.file}, so eject that."
    names = [file.removesuffix(".lp") for file in shipped.ejectable]
    return did_you_mean(name, names) or f" Choose from {', '.join(names)}."

"""Finds and reads a project's rule files, and the rule packs that its settings ask for."""

import hashlib
import json
import socket
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from hypotree.asp.lexer import concluded, mentioned
from hypotree.asp.ruleset import apart_from_new_files, builtin_folder, is_table
from hypotree.model.errors import Refusal
from hypotree.model.predicates import PUBLIC
from hypotree.project.config import CONFIG_NAME, Config
from hypotree.project.files import read_text
from hypotree.project.identity import PROJECT_FOLDER
from hypotree.project.rule_tables import predicate_of, table_as_facts
from hypotree.project.tables import read_content

RULES_FOLDER = Path(PROJECT_FOLDER, "rules")
LARGEST_RULE_FILE = 1024 * 1024
_SPREADSHEETS = (".csv", ".xlsx", ".xls", ".ods")


@dataclass(frozen=True)
class RuleSource:
    """A project's rules. `key` identifies its folder, and `digest` its files and their limits."""

    key: str
    digest: str
    files: dict[str, str]


def rule_paths(project: Path, config: Config) -> list[Path]:
    """List the folders and files that hold the project's rules. They need not exist."""
    return [project / Path(path).expanduser() for path in config.rule_paths or [RULES_FOLDER]]


def paths_in_use(project: Path, config: Config) -> list[Path]:
    """List the project's rule paths and packs, leaving out the default folder if it is missing."""
    paths = rule_paths(project, config)
    own = paths if config.rule_paths or paths[0].is_dir() else []
    return own + [_pack_path(name) for name in dict.fromkeys(config.pack_names)]


def _pack_path(name: str) -> Path:
    packs = {path.stem: path for path in sorted((builtin_folder() / "packs").glob("*.lp"))}
    if name not in packs:
        raise Refusal(f"{CONFIG_NAME}: there is no pack {name!r}. Choose from {', '.join(packs)}.")
    return packs[name]


def read_source(project: Path, config: Config) -> RuleSource | None:
    """Read the project's rules. None if it has no rules folder and does not set `packs`."""
    paths = paths_in_use(project, config)
    if not paths and config.packs is None:
        return None
    files = read_rule_files(paths)
    # A set that was rejected under one limit deserves another try under the next.
    digest = _digest([files, config.rule_seconds, config.rule_megabytes]) if files else ""
    return RuleSource(_digest([socket.gethostname(), str(project)]), digest, files)


def read_rule_files(paths: Sequence[Path]) -> dict[str, str]:
    """Read rules by file name, with the tables beside them that they read."""
    return {name: text for name, (_, text) in find_rule_files(paths).items()}


def find_rule_files(paths: Sequence[Path]) -> dict[str, tuple[Path, str]]:
    """Each file's path and text. A folder gives its `*.lp`, without editors' locks and backups."""
    found: dict[str, tuple[Path, str]] = {}

    def add(file: Path) -> None:
        if file.name in found:
            raise Refusal(f"Two rule files are called {file.name}. Rename {file}.")
        found[file.name] = file, _as_rules(file)

    for path in paths:
        for file in _files_in(path, ".lp") if path.is_dir() else [path]:
            add(file)
    texts = {name: text for name, (_, text) in found.items()}
    folders = dict.fromkeys(file.parent for file, _ in found.values())
    if tables := [file for folder in folders for file in _files_in(folder, *_SPREADSHEETS)]:
        for file in _tables_for(_read_but_not_concluded(texts.values()), tables):
            add(file)
    names = [*apart_from_new_files(texts), *list(found)[len(texts) :]]
    return dict(zip(names, found.values(), strict=True))


def _as_rules(file: Path) -> str:
    if is_table(file.name):
        return table_as_facts(file, read_content(file, LARGEST_RULE_FILE), LARGEST_RULE_FILE)
    return read_text(file, LARGEST_RULE_FILE)


def _tables_for(predicates: set[str], files: Sequence[Path]) -> list[Path]:
    """A workbook beside a CSV file of the same name is taken to be what that was saved from."""
    named = [file for file in files if predicate_of(file) in predicates]
    saved = {predicate_of(file) for file in named if file.suffix.lower() == ".csv"}
    tables = [f for f in named if f.suffix.lower() == ".csv" or predicate_of(f) not in saved]
    readable = {predicate_of(file) for file in tables if is_table(file.name)}
    if other := next((file for file in tables if predicate_of(file) not in readable), None):
        raise Refusal(f"Rules cannot read {other}. Save it as .xlsx or CSV.")
    return [file for file in tables if is_table(file.name)]


def _read_but_not_concluded(texts: Collection[str]) -> set[str]:
    """Any other table may be someone's data, and stays out of the log."""
    heads = {predicate for text in texts for predicate in concluded(text)}
    return {name for name, _ in mentioned(*texts) - heads - PUBLIC.keys()}


def _files_in(folder: Path, *suffixes: str) -> list[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise Refusal(f"Cannot read {folder}: {error.strerror}.") from None
    return [f for f in entries if f.suffix.lower() in suffixes and f.name[0] not in ".#~"]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]

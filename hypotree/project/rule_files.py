"""Finds and reads a project's rule files, and the rule packs that its settings ask for."""

import hashlib
import json
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hypotree.asp.ruleset import apart_from_new_files, builtin_folder
from hypotree.model.errors import Refusal
from hypotree.project.config import CONFIG_NAME, Config
from hypotree.project.files import read_text
from hypotree.project.identity import PROJECT_FOLDER

RULES_FOLDER = Path(PROJECT_FOLDER, "rules")
LARGEST_RULE_FILE = 1024 * 1024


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


def read_rule_files(paths: Iterable[Path]) -> dict[str, str]:
    """Read rules by file name. A folder gives its `*.lp`, without editors' locks and backups."""
    files: dict[str, str] = {}
    for path in paths:
        found = sorted(_rule_files_in(path)) if path.is_dir() else [path]
        for file in found:
            if file.name in files:
                raise Refusal(f"Two rule files are called {file.name}. Rename {file}.")
            files[file.name] = read_text(file, LARGEST_RULE_FILE)
    return apart_from_new_files(files)


def _rule_files_in(folder: Path) -> list[Path]:
    try:
        entries = list(folder.iterdir())
    except OSError as error:
        raise Refusal(f"Cannot read {folder}: {error.strerror}.") from None
    return [file for file in entries if file.suffix.lower() == ".lp" and file.name[0] not in ".#~"]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]

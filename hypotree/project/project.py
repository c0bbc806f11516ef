"""Keeps track of the project's settings, rule files and commit, which can change at any time."""

from contextlib import suppress
from pathlib import Path

from hypotree.model.callers import GitContext
from hypotree.model.errors import Refusal
from hypotree.project import briefing_file
from hypotree.project.config import CONFIG_NAME, Config, read_config
from hypotree.project.identity import Identity
from hypotree.project.rule_files import RuleSource, read_source
from hypotree.store.log import Log


class Project:
    """The project on disk, as the last call of `refresh` found it."""

    def __init__(self, identity: Identity) -> None:
        self.identity = identity
        self.config: Config = identity.config
        self.rule_source: RuleSource | None = None
        self.commit: str | None = None
        self._config_bytes: bytes | None = None
        self._told: tuple[object, int, str] | None = None

    def note_told(self, log: Log) -> None:
        """Remember that the log now holds the present commit and rules."""
        self._told = (self._state(), *log.end())

    def has_told(self, log: Log) -> bool:
        """Tell whether this process logged the present commit and rules, with no restore since."""
        if not self._told:
            return False
        state, seq, time = self._told
        return state == self._state() and log.time_of(seq) == time

    def refresh(self) -> list[str]:
        """Read the project again. Return a warning if the settings or rules cannot be read."""
        repository = self.identity.repository
        self.commit = repository.head().commit if repository else None
        self.rule_source = None
        try:
            self._reread_config()
            self.rule_source = read_source(self.identity.project, self.config)
        except Refusal as refusal:
            return [f"{refusal} Until that is mended, the rules stay as they were."]
        return []

    def git_context(self) -> GitContext:
        if (repository := self.identity.repository) is None:
            return GitContext()
        head = repository.head()
        return GitContext(
            head.commit, head.branch, repository.changes_digest(self.generated_files())
        )

    def briefing_path(self) -> Path | None:
        name = self.config.briefing
        return briefing_file.locate(self.identity.project, name) if name else None

    def generated_files(self) -> list[Path]:
        """List the files that hypotree writes. Edits to them do not change the code under test."""
        with suppress(Refusal):
            if (path := self.briefing_path()) and briefing_file.is_ours(path):
                return [path]
        return []

    def _state(self) -> object:
        return self.commit, self.rule_source and self.rule_source.digest

    def _reread_config(self) -> None:
        path = self.identity.project / CONFIG_NAME
        content = None
        with suppress(OSError):
            content = path.read_bytes()
        if content != self._config_bytes:
            self.config = Config() if content is None else read_config(path)[0]
            self._config_bytes = content

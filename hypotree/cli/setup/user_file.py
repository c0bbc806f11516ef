"""Adds text to a user's file, and keeps its encoding, line endings, comments and permissions."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from hypotree.model.errors import Refusal
from hypotree.project.files import BYTE_ORDER_MARK, read_verbatim, replace_file


class UserFile:
    """A file to add to. `text` has its own line endings, and is empty if it does not exist."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._target = Path(os.path.realpath(path))
        self.exists = os.path.lexists(self._target)
        saved, self._encoding = read_verbatim(path) if self.exists else ("", "utf-8")
        self._mark = BYTE_ORDER_MARK if saved.startswith(BYTE_ORDER_MARK) else ""
        self.text = saved.removeprefix(self._mark)
        line_ending = re.search(r"\r\n?|\n", saved)
        self._newline = line_ending[0] if line_ending else "\n"

    def spliced(self, start: int, end: int, addition: str) -> str:
        return self.text[:start] + addition.replace("\n", self._newline) + self.text[end:]

    def appended(self, paragraph: str) -> str:
        gap = "" if not self.text else "\n" if self.text.endswith(("\n", "\r")) else "\n\n"
        return self.spliced(len(self.text), len(self.text), gap + paragraph)

    def save_first_right(
        self, drafts: Iterable[str], parse: Callable[[str], object], meaning: object
    ) -> None:
        self.take_first_right(drafts, parse, meaning)
        self.save(self.text)

    def take_first_right(
        self, drafts: Iterable[str], parse: Callable[[str], object], meaning: object
    ) -> None:
        """Make `text` the first draft that parses to `meaning`. The file is not written yet.

        Drafts are edits of the text, which keep comments and layout. Parsing one proves that the
        edit changed nothing else.
        """
        for draft in drafts:
            try:
                is_right = parse(draft) == meaning
            except (ValueError, Refusal):
                continue
            if is_right:
                self.text = draft
                return
        raise Refusal(f"{self.path} is laid out in a way that cannot be added to safely.")

    def save(self, text: str) -> None:
        """Replace the file in one step, so that nobody reads it half written."""
        replace_file(self.path, (self._mark + text).encode(self._encoding), make_folders=True)

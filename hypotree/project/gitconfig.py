"""Just enough of git's config syntax to read a repository's own settings without git."""

import re

_SECTION = re.compile(r'\s*\[([\w-]+)(?:\.([^\]]*)|\s+"((?:[^"\\]|\\.)*)")?\]')
# A value runs up to the first comment sign that is neither quoted nor escaped.
_SETTING = re.compile(r'\s*([\w-]+)\s*=\s*((?:\\.|"(?:[^"\\]|\\.)*"|[^#;"\\])*)')
_QUOTE_OR_ESCAPE = re.compile(r'"|\\(.)')
_CONTINUATION = re.compile(r"(?<!\\)\\\r?\n")


def parse_git_config(text: str) -> dict[tuple[str, str, str], str]:
    """The first value of each (section, subsection, key). Included files are not followed."""
    settings: dict[tuple[str, str, str], str] = {}
    section = subsection = ""
    for line in _CONTINUATION.sub("", text).split("\n"):
        if header := _SECTION.match(line):
            section = header[1].lower()
            subsection = (header[2] or "").lower() or _unquote(header[3] or "")
        if setting := _SETTING.match(line, header.end() if header else 0):
            key = (section, subsection, setting[1].lower())
            settings.setdefault(key, _unquote(setting[2].strip()))
    return settings


def _unquote(text: str) -> str:
    return _QUOTE_OR_ESCAPE.sub(r"\1", text)

"""What Windows does differently when it starts a program, and in its shell.

Nothing here calls Windows itself, so it is tested on any system.
"""

import errno
import os
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

OWN_PROCESS_GROUP: int = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
"""The `creationflags` that keep Ctrl-C from a child, as Windows ignores `start_new_session`."""
ENDED_BY_CTRL_C = 0xC000013A
"""The exit code of a program that Ctrl-C, Ctrl-Break or a closed console has ended."""

_BATCH_FILES = (".bat", ".cmd")
_STARTABLE = (".com", ".exe", *_BATCH_FILES)
_ACTED_ON_BY_CMD = re.compile(r'[%!^&|<>"\r\n]')
_BARE_WORD = re.compile(r"--[\w-]*|-\w+|[A-Za-z_./\\][\w./\\:=-]*|\d+", re.ASCII)
_SINGLE_QUOTE = re.compile("['\u2018-\u201b]")


def startable(arguments: Sequence[str], folder: Path, environ: Mapping[str, str]) -> list[str]:
    """Give the program its full path, as a shell in `folder` would find it.

    Left alone, Windows tries only `.exe`, so it misses `npm.cmd`. It also looks for `./build` in
    our working directory, and not in the one that the program is to run in.
    """
    program, *rest = arguments
    is_bare = os.path.basename(program) == program  # noqa: PTH119 (Path would drop a leading ./)
    places = ["", *environ.get("PATH", "").split(os.pathsep)] if is_bare else [""]
    endings = [""] if program.lower().endswith(_STARTABLE) else _STARTABLE
    candidates = (folder / place / f"{program}{end}" for place in places for end in endings)
    found = str(next(filter(os.path.isfile, candidates), program))
    # cmd.exe runs a batch file, and no quoting keeps it from reading these as its own syntax.
    if found.lower().endswith(_BATCH_FILES) and (
        special := _ACTED_ON_BY_CMD.search("".join([found, *rest]))
    ):
        raise OSError(errno.EINVAL, f"a batch file cannot be given {special[0]!r} safely")
    return [found, *rest]


def powershell_line(words: Iterable[str]) -> str:
    return " ".join(map(_powershell_word, words))


def _powershell_word(word: str) -> str:
    if _BARE_WORD.fullmatch(word):
        return word
    if word.isprintable():
        return "'" + _SINGLE_QUOTE.sub(r"\g<0>\g<0>", word) + "'"
    return '"' + re.sub(r"[^A-Za-z0-9 ]", _spelt_out, word) + '"'


def _spelt_out(character: re.Match[str]) -> str:
    code = ord(character[0])
    return f"$([char]{code})" if code <= 0xFFFF else f"$([char]::ConvertFromUtf32({code}))"

"""Plays a page of the manual as a reader would. Each command must print what the page shows."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from typer.testing import CliRunner

from hypotree.asp.ruleset import builtin_rules
from hypotree.cli.app import app

ROOT = Path(__file__).parents[2]
BUILTIN_LINE = re.compile(rf"(?<=\[)({'|'.join(map(re.escape, builtin_rules().builtin))}):\d+")


def blocks(page, language=None):
    """Each code block's language and text, or only the texts in one language."""
    text = (ROOT / page).read_text(encoding="utf-8")
    found = re.findall(r"^```(\w*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    return [content for name, content in found if name == language] if language else found


def run(command):
    words = [sys.executable if word == "python3" else word for word in shlex.split(command)]
    variables = dict([words.pop(0).split("=")]) if "=" in words[0] else {}
    if words[0] != "hypotree":
        return subprocess.run(words, capture_output=True, text=True, check=True).stdout
    result = CliRunner().invoke(app, words[1:], env=variables, catch_exceptions=False)
    assert result.exit_code == int("error:" in result.output), result.output
    return result.output


def matches(shown, printed):
    """Three dots stand for any lines, or for the rest of one. Built-in rules may change lines."""
    shown, printed = (BUILTIN_LINE.sub(r"\1", text) for text in (shown, printed))
    pattern = "".join(
        "(?:.*\n)*" if line == "..." else re.sub(r"(\\\.){3}$", ".*", re.escape(line)) + "\n"
        for line in shown.splitlines()
    )
    return re.fullmatch(pattern, printed)


def play(page, example=None):
    """Save each file on the page under the name in its first line, and run the commands."""
    if example:
        shutil.copytree(ROOT / "examples" / example, ".", dirs_exist_ok=True)
    assert blocks(page, "console")
    for language, content in blocks(page):
        if language in ("yaml", "prolog"):
            Path(re.match(r"[#%] (\S+)\n", content)[1]).write_text(content, encoding="utf-8")
        elif language == "console":
            for step in re.split(r"^\$ ", content, flags=re.MULTILINE)[1:]:
                command, _, shown = step.partition("\n")
                printed = run(command)
                assert matches(shown, printed), f"$ {command}\n{printed}"

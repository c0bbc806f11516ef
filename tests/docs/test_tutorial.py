"""The tutorials are played as a reader would, and must print what they show."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

from hypotree.asp.ruleset import builtin_rules
from hypotree.cli.app import app
from hypotree.cli.registry import RULES_COMMANDS


def blocks_of(page):
    """The code blocks of a page's tutorial, and of what follows it."""
    text = (Path(__file__).parents[2] / "docs/guide" / page).read_text(encoding="utf-8")
    return [
        re.findall(r"^```(\w*)\n(.*?)^```$", part, re.MULTILINE | re.DOTALL)
        for part in text.split("\n## Packs to copy\n")
    ]


BLOCKS, LATER_BLOCKS = blocks_of("rules.md")
BUILTIN_LINE = re.compile(rf"(?<=\[)({'|'.join(map(re.escape, builtin_rules().builtin))}):\d+")


def run(command):
    program, *args = shlex.split(command)
    if program != "hypotree":
        return subprocess.run([program, *args], capture_output=True, text=True, check=True).stdout
    result = CliRunner().invoke(app, args, catch_exceptions=False)
    assert result.exit_code == int("error:" in result.output), result.output
    return result.output


def matches(shown, printed):
    """A line of three dots stands for any lines. Built-in rules may move within their files."""
    shown, printed = (BUILTIN_LINE.sub(r"\1", text) for text in (shown, printed))
    lines = shown.splitlines(keepends=True)
    pattern = "".join("(?:.*\n)*" if line == "...\n" else re.escape(line) for line in lines)
    return re.fullmatch(pattern, printed)


@pytest.mark.needs("grep")
@pytest.mark.parametrize("page", ["rules.md", "debugging.md", "improving.md"])
def test_every_command_prints_what_the_page_shows(tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    for language, content in blocks_of(page)[0]:
        if language == "sh":
            continue
        if language != "console":
            Path(re.match(r"[#%] (\S+)\n", content)[1]).write_text(content, encoding="utf-8")
            continue
        for step in re.split(r"^\$ ", content, flags=re.MULTILINE)[1:]:
            command, _, shown = step.partition("\n")
            printed = run(command)
            assert matches(shown, printed), f"$ {command}\n{printed}"


@pytest.mark.parametrize("name", RULES_COMMANDS)
def test_it_uses_every_rules_command(name):
    assert any(f"$ hypotree rules {name}" in content for _, content in BLOCKS)


@pytest.mark.parametrize("rules", [text for language, text in LATER_BLOCKS if language == "prolog"])
def test_each_example_after_the_tutorial_passes_the_check(tmp_path, monkeypatch, rules):
    monkeypatch.chdir(tmp_path)
    Path("boils.csv").write_text(dict(LATER_BLOCKS)["csv"], encoding="utf-8")
    Path("example.lp").write_text(rules, encoding="utf-8")
    assert "✓ No errors" in run("hypotree rules check example.lp")

"""The first things that a newcomer types."""

import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

from hypotree.cli.app import app

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def test_the_commands_do_what_their_comments_say(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = {}
    for line in "".join(blocks("README.md", "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "hypotree":
            result = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert result.exit_code == 0, result.output
            printed[arguments[0]] = result.output
    assert (tmp_path / ".mcp.json").exists()
    assert "cause=lock is VERIFIED" in printed["why"]
    assert re.search(r"cause=lock +VERIFIED → UNTESTED", printed["undo"])


def test_the_python_example_deduces_the_other_cause(capsys):
    exec(blocks("docs/reference/python.md", "python")[0], {})
    assert "'node_id': 'disk'" in capsys.readouterr().out

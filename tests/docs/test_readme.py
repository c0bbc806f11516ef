"""The first things that a newcomer types."""

import shlex
from pathlib import Path

from docs.transcripts import ROOT, blocks, play


def test_its_commands_set_up_the_transcript_that_it_opens_with(cli):
    for line in "".join(blocks("README.md", "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "hypotree":
            cli(*arguments)
    assert Path(".mcp.json").exists()
    play("README.md")


def test_it_links_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    for page in (ROOT / "docs").rglob("*.md"):
        assert f"]({page.relative_to(ROOT).as_posix()})" in readme


def test_the_python_example_deduces_the_other_cause(capsys):
    exec(blocks("docs/reference/python.md", "python")[0], {})
    assert "'node_id': 'disk'" in capsys.readouterr().out

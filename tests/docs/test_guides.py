"""The guides' worked examples do what they show."""

from pathlib import Path

import pytest
from docs.transcripts import blocks, play, run

from hypotree.cli.registry import RULES_COMMANDS

LANGUAGE = "docs/reference/rule-language.md"
pytestmark = pytest.mark.usefixtures("cli")


@pytest.mark.parametrize(
    ("guide", "example"),
    [
        ("testing-ideas", None),
        ("debugging", None),
        ("improving", None),
        ("choosing", None),
        ("rigour", "preregistered"),
        pytest.param("rules", None, marks=pytest.mark.needs("grep")),
        pytest.param("diagnosing", "two-flag-bug", marks=pytest.mark.slow),
        pytest.param("tuning", "tuning", marks=pytest.mark.slow),
    ],
)
def test_every_command_prints_what_the_guide_shows(guide, example):
    play(f"docs/guide/{guide}.md", example)


@pytest.mark.parametrize("name", RULES_COMMANDS)
def test_the_tutorial_uses_every_rules_command(name):
    assert f"$ hypotree rules {name}" in "".join(blocks("docs/guide/rules.md", "console"))


@pytest.mark.parametrize("rules", blocks(LANGUAGE, "prolog"))
def test_each_example_of_the_rule_language_passes_the_check(rules):
    Path("boils.csv").write_text(blocks(LANGUAGE, "csv")[0], encoding="utf-8")
    Path("example.lp").write_text(rules, encoding="utf-8")
    assert "✓ No errors" in run("hypotree rules check example.lp")


@pytest.mark.parametrize("page", ["search", "diagnosis"])
def test_the_plans_of_the_reference_give_something_to_test(cli, page):
    cli.load(blocks(f"docs/reference/{page}.md", "yaml")[0])
    assert cli("next", "--ids")

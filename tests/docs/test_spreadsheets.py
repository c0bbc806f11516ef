"""The lab walkthrough is played as a reader would, with its tables typed into the workbook."""

import re
import shlex
from pathlib import Path

from openpyxl import load_workbook

PAGE = Path(__file__).parents[2] / "docs/guide/lab-campaign.md"
STEP = re.compile(r"^```(yaml|console)\n(.*?)^```$|^(\| id \|.*?)\n\n", re.MULTILINE | re.DOTALL)


def fill_in(table):
    """Type the table's cells into the rows with the same answers, and put those in its order."""
    header, _, *rows = ([c.strip() for c in line.split("|")[1:-1]] for line in table.splitlines())
    book = load_workbook("batch.xlsx")
    names, *issued = book.active.values
    ids = {row[1:3]: row[0] for row in issued}
    assert (list(names), set(ids)) == (header, {tuple(row[1:3]) for row in rows})
    for line, row in enumerate(rows, 2):
        for column, text in enumerate([ids[tuple(row[1:3])], *row[1:]], 1):
            book.active.cell(line, column).value = int(text) if text.isdigit() else text or None
    book.save("batch.xlsx")


def test_every_command_prints_what_the_page_shows(cli):
    for language, content, table in STEP.findall(PAGE.read_text(encoding="utf-8")):
        if table:
            fill_in(table)
        elif language == "yaml":
            Path("plan.yaml").write_text(content, encoding="utf-8")
        for step in re.split(r"^\$ hypotree ", content, flags=re.MULTILINE)[1:]:
            command, _, shown = step.partition("\n")
            printed = cli.run(*shlex.split(command)).output
            parts = (re.escape(" ".join(part.split())) for part in shown.split("...\n"))
            assert re.fullmatch(".*".join(parts), " ".join(printed.split())), printed
    assert {row[1] for row in load_workbook("batch-2.xlsx").active.values} == {"solvent", "dioxane"}

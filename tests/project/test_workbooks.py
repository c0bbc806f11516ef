import re
import zipfile
from datetime import date, datetime, timedelta

import pytest
from openpyxl import Workbook

from hypotree.model.errors import Refusal
from hypotree.project.rule_files import read_rule_files
from hypotree.project.tables import NumberReader, as_csv, read_table
from hypotree.project.workbooks import MOST_UNPACKED_BYTES, workbook_of


@pytest.fixture
def save(tmp_path):
    def save(rows, *, formats=None, merged=(), others=(), name="runs.xlsx"):
        book = Workbook()
        for row in rows:
            book.active.append(row)
        for place, number_format in (formats or {}).items():
            book.active[place].number_format = number_format
        for span in merged:
            book.active.merge_cells(span)
        book.create_sheet("Empty")
        for title in others:
            for row in (["x", "y"], [title, 1]):
                (book[title] if title in book else book.create_sheet(title)).append(row)
        book.save(tmp_path / name)
        return tmp_path / name

    return save


def texts(table):
    return {name: [cell.text for cell in cells] for name, cells in table.columns.items()}


def rewrite(path, pattern, replacement):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, re.sub(pattern, replacement, content))
    return path


def test_cells_are_read_as_they_were_meant(save):
    cases = [
        (0.1 + 0.2, "General", "0.3"),
        (0.575, "0%", "57.5%"),
        (57, '0"%"', "57"),
        (3.1, "0.00", "3.10"),
        (3.14159, "0.00", "3.14159"),
        (10, "000", "010"),
        (1234.5, "#,##0", "1234.5"),
        (True, "General", "TRUE"),
        ("#DIV/0!", "General", "#DIV/0!"),
        (date(2031, 1, 2), "d-mmm", "2031-01-02"),
        (datetime.fromisoformat("2031-01-02 03:04"), "m/d/yy h:mm", "2031-01-02 03:04:00"),
        (timedelta(hours=26, seconds=7), "[h]:mm:ss", "26:00:07"),
    ]
    formats = {f"B{line}": case[1] for line, case in enumerate(cases, 2)}
    path = save([["a", "b"], *(["x", case[0]] for case in cases)], formats=formats)
    assert texts(read_table(path))["b"] == [case[2] for case in cases]


def test_a_true_number_keeps_its_point_beside_text_with_commas(save):
    table = read_table(save([["a", "b"], ["x", 1.234], ["y", "0,5"]]))
    cells = table.columns["b"]
    assert list(map(NumberReader(table, cells).plain, cells)) == ["1.234", "0.5"]


def test_titles_group_headings_and_merged_answers(save):
    rows = [["Screen 4"], [], ["base", "Results"], [None, "yield", "purity"]]
    rows += [["KOH", 40, 90], [None, 45, 91]]
    table = read_table(save(rows, merged=["A1:C1", "A3:A4", "B3:C3", "A5:A6"]))
    assert texts(table) == {"base": ["KOH"] * 2, "yield": ["40", "45"], "purity": ["90", "91"]}
    assert (table.skipped_lines, table.columns["base"][0].line) == ([1, 3], 5)


def test_totals_below_the_table_are_no_runs(save):
    rows = [["pooling", "width", "score"], ["Max", 8, 1], ["Sum", 8, 2]]
    assert read_table(save(rows)).skipped_lines == []
    table = read_table(save([*rows, ["Total", None, 3], ["Average:", None, 1.5]]))
    assert (texts(table)["score"], table.skipped_lines) == (["1", "2"], [4, 5])


def test_a_formula_counts_only_with_its_saved_value(save):
    rows = [["a", "b"], ["x", "=1+1"]]
    for unsaved in (b"<v/>", b"<v>0</v>"):
        with pytest.raises(Refusal, match="No value is saved for the formula in 'B2'"):
            read_table(rewrite(save(rows), rb"<v ?/>|<v></v>", unsaved))
    assert texts(read_table(rewrite(save(rows), rb"<v ?/>|<v></v>", b"<v>2</v>")))["b"] == ["2"]
    assert texts(read_table(rewrite(save(rows), b'r="B2"', b'r="B2" t="str"')))["b"] == [""]


def test_of_several_filled_sheets_one_must_be_named(save):
    path = save([["a", "b"], [1, 2]], others=["May"])
    with pytest.raises(Refusal, match="several filled sheets: 'Sheet', 'May'"):
        read_table(path)
    with pytest.raises(Refusal, match="Did you mean 'May'"):
        read_table(path, "may")
    assert texts(read_table(path, "May"))["x"] == ["May"]


def test_other_formats_and_damage_are_named(save, tmp_path):
    path = tmp_path / "other.xlsx"
    for content, cause in [
        (b"\xd0\xcf\x11\xe0 old", r"an \.xls file"),
        (save([["a", "b"]]).read_bytes()[:900], "damaged"),
        (rewrite(save([["a", "b"]]), b"</sheetData>", b"").read_bytes(), "damaged"),
    ]:
        path.write_bytes(content)
        with pytest.raises(Refusal, match=cause):
            read_table(path)
    for member, size, cause in [
        ("content.xml", 0, "OpenDocument"),
        ("runs.csv", 0, "an archive"),
        ("xl/workbook.xml", MOST_UNPACKED_BYTES + 1, "unpacks to over"),
    ]:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(member, "")
            archive.getinfo(member).file_size = size
        with pytest.raises(Refusal, match=cause):
            read_table(path)


def test_text_that_looks_like_a_formula_comes_back(tmp_path):
    answers = ["=1+1", "-O2", "'plain", "-3", "010"]
    rows = [["a", "b"], *([answer, "x"] for answer in answers)]
    assert "\n'=1+1,x\n'-O2,x\n" in as_csv(rows)
    (tmp_path / "a.csv").write_text(as_csv(rows))
    (tmp_path / "a.xlsx").write_bytes(workbook_of(rows, ["a"]))
    for name in ("a.csv", "a.xlsx"):
        assert texts(read_table(tmp_path / name))["a"] == answers


def test_rules_read_a_workbook_unless_it_was_saved_as_csv(save, tmp_path):
    (tmp_path / "own.lp").write_text("hot(S) :- boils(S, _).")
    (tmp_path / "boils.ods").touch()
    with pytest.raises(Refusal, match=r"cannot read .*boils\.ods"):
        read_rule_files([tmp_path])
    save([["solvent", "celsius"], ["THF", 66]], name="boils.xlsx")
    assert read_rule_files([tmp_path])["boils.xlsx"].splitlines()[1] == 'boils("THF",66).'
    (tmp_path / "boils.csv").write_text("solvent,celsius\nTHF,66\n")
    assert list(read_rule_files([tmp_path])) == ["own.lp", "boils.csv"]

import csv
import io
from pathlib import Path

import pytest
from openpyxl import load_workbook

GOAL = "goal: {metric: {name: yield, direction: max}}"
PLAN = f"questions: {{base: [KOH, CsF, DBU], temp: [25, 60]}}\n{GOAL}"


def take(cli, count, *options):
    return list(csv.DictReader(io.StringIO(cli("next", "-n", str(count), "--csv", *options))))


def bring(cli, rows, name="batch.csv"):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    return " ".join(cli.run("import", name).stderr.split())


@pytest.fixture
def leases(store):
    return lambda: store.rows("SELECT node_id FROM leases WHERE state = 'open'")


def test_filled_rows_end_their_leases_whoever_brings_them(cli, store, leases, monkeypatch):
    cli.load(PLAN)
    rows = take(cli, 3)
    assert list(rows[0]) == ["id", "base", "temp", "yield", "notes"]
    with store.open() as lab:
        assert all(c["expires_in_s"] > 6 * 86400 for c in lab.call("get_active_claims"))
    store.sql(f"UPDATE leases SET expires_at = 0 WHERE claim_id = '{rows[0]['id'][3:]}'")
    monkeypatch.setenv("HYPOTREE_AGENT", "grace")
    rows[0]["yield"], rows[1]["yield"] = 41, 57
    bring(cli, rows)
    assert leases() == [("base={base}+temp={temp}".format_map(rows[2]),)]
    rows[0]["yield"], rows[2]["yield"] = 14, 30
    assert "was 41 and is now 14" in bring(cli, rows, "renamed.csv")
    assert sorted(row["yield"] for row in cli.json("results")) == [14, 30, 57]
    assert leases() == []


def test_the_next_batch_may_take_the_same_name(cli):
    cli.load(PLAN)
    for value in (1, 2):
        assert "no longer" not in bring(cli, [take(cli, 1)[0] | {"yield": value}])
    assert len(cli.json("results")) == 2


def test_a_changed_answer_is_recorded_as_it_was_run(cli, leases):
    cli.load(PLAN)
    [row] = take(cli, 1)
    bring(cli, [row | {"yield": 5}])
    other = {"25": "60", "60": "25"}[row["temp"]]
    assert "was handed out as" in bring(cli, [row | {"temp": other, "yield": 5}])
    assert [result["temp"] for result in cli.json("results")] == [int(other)]
    assert leases() == []


def test_answers_survive_a_spreadsheet(cli):
    saved = {"1e-3": "1.00E-03", "3.10": "3.1", "3.1": "3.1", "010": "10", "1/2": "2-Jan"}
    saved |= {"true": "TRUE", "'=A1": "'=A1"}
    cli.load(f"questions: {{q: [1e-3, 3.10, 3.1, 010, 1/2, true, =A1], r: [x]}}\n{GOAL}")
    rows = take(cli, 7)
    bring(cli, [row | {"q": saved[row["q"]], "yield": n} for n, row in enumerate(rows)])
    expected = {f"q={row['q'].lstrip(chr(39))}+r=x": n for n, row in enumerate(rows)}
    assert {row["node_id"]: row["yield"] for row in cli.json("results")} == expected


def test_a_value_survives_a_spreadsheet_with_decimal_commas(cli, leases):
    cli.load(f"questions: {{temp: {{min: 20.125, max: 80.125, step: 10}}}}\n{GOAL}")
    rows, issued = take(cli, 3), {node_id for (node_id,) in leases()}
    marks = zip(rows, (".", ",", ""), strict=True)
    lines = [f"{row['id']};{row['temp'].replace('.', mark)};41,5" for row, mark in marks]
    Path("batch.csv").write_text("\n".join(["id;temp;yield", *lines]))
    cli("import", "batch.csv")
    assert {row["node_id"]: row["yield"] for row in cli.json("results")} == dict.fromkeys(
        issued, 41.5
    )


def test_ranges_conditions_and_constraints_in_a_workbook(cli, leases):
    cli.load("""
        questions:
          base: [=A1, none]
          amount: {min: 1e-5, max: 0.1, log: true, when: base==A1}
          fresh: {answers: [yes, no], when: base==A1}
          temp: {min: 20, max: 80}
        goal: {metric: {name: yield, direction: max}, constraints: [purity >= 90]}
    """)
    cli("next", "-n", "6", "-o", "batch.xlsx")
    book = load_workbook("batch.xlsx")
    header, *rows = book.active.rows
    names = ["id", "base", "fresh", "amount", "temp", "yield", "purity", "notes"]
    assert [cell.value for cell in header] == names
    assert {(row[1].value, row[1].data_type) for row in rows} == {("=A1", "s"), ("none", "s")}
    issued = {node_id for (node_id,) in leases()}
    for row in rows:
        row[5].value, row[6].value = 50, 95
    book.save("batch.xlsx")
    cli("import", "batch.xlsx")
    assert {row["node_id"] for row in cli.json("results")} == issued


def test_plain_nodes_go_by_their_id(cli, leases):
    cli.load("hypotheses: [kiln, glaze]\ngoal: {parent_ids: [kiln, glaze]}")
    rows = take(cli, 2)
    assert list(rows[0]) == ["id", "node", "result", "notes"]
    bring(cli, [row | {"result": "pass"} for row in rows])
    assert (cli.statuses()["kiln"], leases()) == ("VERIFIED", [])


def test_a_combination_that_is_asked_for_goes_out_once_and_keeps_its_depth(cli):
    cli.load("hypotheses: [a, b, c]")
    for node_id in "abc":
        cli("record", node_id, "pass", "--depth", "2")
    cli("record", "a", "b", "c", "fail", "--depth", "2")
    [row] = take(cli, 1)
    assert row["node"] not in cli("next", "--csv", exits=4)
    bring(cli, [row | {"result": "pass"}])
    assert take(cli, 1)[0]["node"] != row["node"]


def test_a_check_takes_its_outcome(cli):
    cli.load("""
        questions: {cause: [dns, disk]}
        checks: {ping: {outcomes: [lost, fine], predicts: {dns: lost, disk: fine}}}
        goal: {explains: cause}
    """)
    [row] = take(cli, 1)
    assert (row["node"], row["notes"]) == ("ping", "The result is one of 'lost', 'fine'.")
    bring(cli, [row | {"result": "Lost"}])
    assert cli.statuses()["goal"] == "VERIFIED"


@pytest.mark.parametrize(
    ("budget", "why"),
    [(4, "Only 4 of 8. The budget of 4"), (30, "Only 6 of 8. All else is done, leased")],
)
def test_a_short_batch_says_why(cli, budget, why):
    cli.load(PLAN.replace("max}}", f"max}}, budget: {budget}}}"))
    assert why in cli.run("next", "-n", "8", "--csv").stderr
    assert "Waiting for results" in cli.error("next", "--csv", exits=4)


def test_a_sheet_that_cannot_be_written_leases_nothing(cli, leases):
    cli.load(PLAN)
    Path("old.csv").write_text("results")
    for name, cause in [("old.csv", "exists"), ("a.ods", "must end"), ("no/a.csv", "Cannot write")]:
        assert cause in cli.error("next", "-o", name)
    assert (Path("old.csv").read_text(), leases()) == ("results", [])

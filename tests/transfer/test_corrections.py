from pathlib import Path

import pytest

PLAN = """
questions: {base: [KOH, CsF], temp: [25, 60]}
goal:
  metric: {name: yield, direction: max}
  constraints: [{name: purity, min: 90}]
"""


@pytest.fixture
def bring(cli):
    cli.load(PLAN)

    def bring(*rows, name="runs.csv", header="id,base,temp,yield"):
        Path(name).write_text("\n".join([header, *rows]))
        return " ".join(cli.run("import", name).stderr.split())

    return bring


def standing(cli, metric="yield"):
    return sorted((row["base"], row["results"], row[metric]) for row in cli.json("results"))


def test_a_correction_replaces_and_can_be_corrected_back(cli, bring):
    bring("1,KOH,25,95", "2,CsF,25,61")
    said = bring("2,CsF,25,61", "1,KOH,25,59")
    assert "Line 3 replaces result 1: the result was 95 and is now 59." in said
    assert standing(cli) == [("CsF", 1, 61), ("KOH", 1, 59)]
    assert "replaces result 3" in bring("1,KOH,25,95", "2,CsF,25,61")
    assert standing(cli) == [("CsF", 1, 61), ("KOH", 1, 95)]
    log = cli.json("log")
    assert "replaces" not in bring("1,KOH,25,95", "2,CsF,25,61")
    assert cli.json("log") == log


def test_a_correction_may_equal_a_repeat(cli, bring):
    bring("1,KOH,25,95", "2,KOH,25,59")
    assert "no longer" not in bring("1,KOH,25,59", "2,KOH,25,59")
    assert standing(cli) == [("KOH", 2, 59)]


def test_a_further_measurement_is_corrected_too(cli, bring):
    header = "id,base,temp,yield,purity"
    bring("1,KOH,25,95,19", header=header)
    assert "purity was 19 and is now 91" in bring("1,KOH,25,95,91", header=header)
    assert standing(cli, "purity") == [("KOH", 1, 91)]


@pytest.mark.parametrize(
    ("row", "name", "warning"),
    [
        (
            "1,CsF,25,95",
            "runs.csv",
            "no longer has 1 result imported before: 1 (base=KOH+temp=25: 95)",
        ),
        (",KOH,25,59", "runs.csv", "no longer has 1 result"),
        ("1,KOH,25,59", "may.csv", "has the id and the answers of result 1, from runs.csv:2"),
        ("7,KOH,25,95", "may.csv", ""),
    ],
)
def test_any_other_row_is_added(cli, bring, row, name, warning):
    bring("1,KOH,25,95")
    assert warning in bring(row, name=name)
    assert sum(count for _, count, _ in standing(cli)) == 2


def test_a_renamed_or_renumbered_file_counts_once(cli, bring):
    bring("1,KOH,25,95", "2,CsF,25,61")
    bring("1,CsF,25,61", "2,KOH,25,95")
    bring("1,KOH,25,95", "2,CsF,25,61", name="copy.csv")
    assert standing(cli) == [("CsF", 1, 61), ("KOH", 1, 95)]


def test_a_row_that_release_1_0_imported_counts_once(cli, bring, store):
    with store.open() as lab:
        lab.call(
            "record_evidence",
            parent_ids=["base=KOH", "temp=25"],
            value=95,
            request_id="import-0123456789abcdef0123-1",
            source_ref="runs.csv:2",
        )
    bring("1,KOH,25,95")
    assert standing(cli) == [("KOH", 1, 95)]


def test_a_refused_file_replaces_nothing(cli, bring):
    bring("1,KOH,25,95")
    Path("runs.csv").write_text("id,base,temp,yield\n1,KOH,25,59\n2,CsF,25,1e999\n")
    assert "3" in cli.error("import", "runs.csv")
    assert standing(cli) == [("KOH", 1, 95)]

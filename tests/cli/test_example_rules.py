from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "examples" / "rules"
PACKS = sorted(FOLDER.glob("*.lp"))
# These relate nodes that no edge or question links, and the folder of "rules" holds them.
WIDE = {"beats-baseline", "boiling-points", "log-message", "miscalibrated", "needs-python", "rules"}


@pytest.mark.parametrize("path", [*PACKS, FOLDER], ids=lambda path: path.name)
@pytest.mark.slow
def test_packs_are_clean_and_fully_tested_alone_and_together(cli, path):
    check = cli.json("rules", "check", str(path))
    if path.stem in WIDE:
        assert {"whole workspace" in note["message"] for note in check["notes"]} == {True}
    else:
        assert (check["notes"], check["reach"]) == ([], "component")
    coverage = cli.json("rules", "test", str(path))["coverage"]
    assert coverage
    assert [rule for rule in coverage if not (rule["cases"] and rule["name"])] == []


def test_the_memory_pack_works_on_a_plan_as_its_comment_says(cli):
    cli.load("questions: {batch_size: [16, 32, 64, 128]}")
    cli("record", "batch_size=64", "fail", "--metric", "oom=1")
    (change,) = cli.json("rules", "diff", str(FOLDER / "out-of-memory.lp"))["changes"]
    assert (change["node_id"], change["to"]) == ("batch_size=128", "PRUNED")


def test_the_divergence_pack_works_on_a_plan_as_its_comment_says(cli):
    cli.load("questions: {lr: [3e-5, 0.0001, 0.001, 1e-2]}")
    cli("record", "lr=0.001", "fail", "-m", "loss diverged")
    (change,) = cli.json("rules", "diff", str(FOLDER / "diverged.lp"))["changes"]
    assert (float(change["node_id"].removeprefix("lr=")), change["to"]) == (0.01, "PRUNED")

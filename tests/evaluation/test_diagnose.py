from itertools import product

import pytest
from typer.testing import CliRunner

from eval.__main__ import app
from eval.clients import in_memory
from eval.diagnosis import diagnose, flag_world


@pytest.fixture
def on_table(tmp_path):
    """Runs the command on a table that is slow when zip is on and the size is large."""
    rows = [
        f"{zipped},{log},{1 - large},{large},{9 if zipped and large else 1}"
        for zipped, log, large in product((0, 1), repeat=3)
    ]
    path = tmp_path / "runs.csv"
    path.write_text("\n".join(["zip,log,sizeS,sizeL,ms", *rows]))
    common = ["diagnose", "--table", str(path), "--one-hot", "size", "--jobs", "1", "--seeds", "2"]
    return lambda options: CliRunner().invoke(app, common + options.split())


def test_two_flags_of_many_take_far_fewer_experiments_than_flags():
    world, cause = flag_world(24, 2, seed=0)
    with in_memory(0) as call:
        found = diagnose(call, world)
    assert found.cause == cause
    assert found.shown_after <= found.experiments <= 15


@pytest.mark.parametrize("mode", ["", "--past-runs"])
def test_the_cause_in_a_table_is_named(on_table, mode):
    assert "size=L + zip=1" in on_table(f"--outcome ms --fails-above 5 {mode}").output


@pytest.mark.parametrize(
    "options", ["--outcome ms", "--outcome time --fails-on 9", "--outcome ms --fails-above 99"]
)
def test_options_that_do_not_fit_the_table_are_refused(on_table, options):
    assert on_table(options).exit_code == 2

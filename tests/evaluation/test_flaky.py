import pytest
from typer.testing import CliRunner

from eval.__main__ import app


@pytest.mark.slow
@pytest.mark.parametrize("command", ["bisect", "flaky"])
def test_the_benchmark_plays_worlds_with_and_without_a_cause(command):
    result = CliRunner().invoke(app, [command, "--seeds", "1", "--checked", "0", "--jobs", "1"])
    assert result.exit_code == 0, result.output
    assert "0.007 / 0" in result.output
    assert "No cause" in result.output

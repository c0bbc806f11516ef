import sys
from pathlib import Path

import pytest

from eval.clients import ToolRefused
from eval.stdio import ServerDidNotStart, stdio_server

PYTHON = Path(sys.executable)


@pytest.mark.slow
def test_a_server_is_reached_in_a_scratch_workspace(data_home):
    with stdio_server(PYTHON.with_name("hypotree"), "--no-dashboard") as call:
        assert "record_evidence" in call.tool_names()
        call("create_hypotheses", hypotheses=[{"statement": "It works"}])
        database = Path(call("get_workspace_info")["database"])
        assert database.exists()
        with pytest.raises(ToolRefused, match="missing"):
            call("record_evidence", node_id="missing", success=1)
    assert not database.exists()
    assert not data_home.exists()


def test_a_command_that_is_no_server_is_quoted():
    with (
        pytest.raises(ServerDidNotStart, match="bad flag"),
        stdio_server(PYTHON, "-c", "raise SystemExit('bad flag')"),
    ):
        pass

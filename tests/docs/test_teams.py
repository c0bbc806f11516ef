"""The walk-through is run in a shell, as a reader would paste it."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sysconfig
from contextlib import suppress
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).parents[2] / "docs/guide/teams.md").read_text(encoding="utf-8")
WALK_THROUGH = PAGE.split("\n## ")[1]


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```$", WALK_THROUGH, re.MULTILINE | re.DOTALL)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def run_in_shell(script, folder):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environ = os.environ | {"PATH": path, "HOME": str(folder), "no_proxy": "127.0.0.1"}
    # To a file, as a server left behind by a failed step would hold a pipe open.
    with (folder / "printed").open("w") as printed:
        shell = subprocess.Popen(
            ["sh", "-ec", script], cwd=folder, env=environ, stdout=printed, start_new_session=True
        )
    try:
        assert shell.wait(timeout=120) == 0
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
    return (folder / "printed").read_text()


@pytest.mark.skipif(os.name != "posix" or not shutil.which("curl"), reason="it needs sh and curl")
def test_the_walk_through_does_what_it_says(tmp_path):
    printed = run_in_shell("".join(blocks("sh")).replace("8765", str(free_port())), tmp_path)
    replies = [json.loads(line)["result"] for line in re.findall(r'\{"jsonrpc".*', printed)]
    calls = re.findall(r"^call (\w+ \w+)", WALK_THROUGH, re.MULTILINE)
    answered = dict(zip(calls, replies, strict=True))
    assert [call for call in calls if answered[call]["isError"]] == ["bob release_claims"]
    for call, words in {
        "ada get_next_targets": '"node_id":"cache"',
        "bob release_claims": "Only an admin or ada may end the lease",
        "ada record_evidence": '"to":"VERIFIED"',
        "bob read_inbox": "It is the cache.",
        "bob resume": "Cold after each deploy",
        "bob get_next_targets": '"node_id":"warm-up"',
    }.items():
        assert words in answered[call]["content"][0]["text"]
    assert '{"ready":true}' in printed
    assert "Released 'warm-up'" in printed


def test_both_client_settings_name_the_server_of_the_walk_through():
    over_http, bridged = (json.loads(text)["mcpServers"]["hypotree"] for text in blocks("json"))
    options = dict(zip(bridged["args"][::2], bridged["args"][1::2], strict=True))
    script = "".join(blocks("sh"))
    assert over_http["url"] == options["--connect"]
    assert options["--connect"] in script
    assert f"> {options['--token-file']}" in script

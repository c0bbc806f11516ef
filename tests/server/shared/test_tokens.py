"""A token's life, and where its secret may never appear."""

import hashlib
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from hypotree.cli.app import app
from hypotree.server.guards import RateLimit


def status(agent):
    return agent.rpc("ping").status_code


def test_rotation_holds_from_the_next_request_and_keeps_leases(team, ada):
    claim = ada.lease(ada.create())
    rotated = replace(ada, token=team.run("token", "rotate", ada.name).strip())
    assert (status(ada), status(rotated)) == (401, 200)
    rotated.call("renew_claim", claim_id=claim)


def test_revocation_holds_from_the_next_request_and_frees_leases(team, ada, bob):
    theirs, kept = ada.create(), bob.create()
    ada.lease(theirs)
    bob.lease(kept)
    assert theirs in team.run("token", "revoke", ada.name)
    assert status(ada) == 401
    assert (theirs in bob.holders(), kept in bob.holders()) == (False, True)


def test_a_restore_changes_no_token(team, ada, bob, tmp_path):
    ada.create()
    team.run("backup", tmp_path / "backup.db")
    team.run("token", "revoke", ada.name)
    later = team.agent("later")
    team.run("restore", tmp_path / "backup.db", "--force")
    assert (status(ada), status(bob), status(later)) == (401, 200, 200)


def test_no_secret_is_kept_and_no_digest_leaves_the_store(team, ada, bob, tmp_path):
    ada.record(ada.create())
    secrets = [ada.token, bob.token, team.run("token", "rotate", bob.name).strip()]
    digests = [hashlib.sha256(secret.encode()).hexdigest() for secret in secrets]
    team.run("backup", tmp_path / "backup.db")
    team.run("report", tmp_path / "report.html")
    handed_on = {
        **{path.name: path.read_text("latin-1") for path in tmp_path.iterdir()},
        **{words: team.run(*words.split()) for words in ("export", "log", "token list --json")},
        "info": str(ada.call("get_workspace_info")),
        "link": ada.rpc("resources/read", uri="hypotree://dashboard").text,
    }
    for name, text in handed_on.items():
        assert not [found for found in secrets + digests if found[-64:] in text], name
    stored = "".join(path.read_text("latin-1") for path in team.folder.glob("team.db*"))
    assert digests[0] in stored
    assert not [secret for secret in secrets if secret[-64:] in stored]


def test_the_rate_limit_stops_one_token_on_every_route(own_team):
    with own_team.serving(rate_limit=1):
        ada, bob = own_team.agent("ada"), own_team.agent("bob")
        assert status(ada) == 200
        for response in (ada.rpc("ping"), ada.request("GET", "/api/graph")):
            assert response.status_code == 429
            assert f"Wait {response.headers['Retry-After']} s" in response.text
            assert 1 <= int(response.headers["Retry-After"]) <= 60
        assert ada.request("GET", "/ready").status_code == 200
        assert status(bob) == 200


def test_the_allowance_comes_back_evenly_up_to_a_minutes_worth():
    limit = RateLimit(per_minute=2)
    times = (0, 0, 0, 15, 30, 30, 1000, 1000, 1000)
    waits = [round(limit.seconds_to_wait("ada", now)) for now in times]
    assert waits == [0, 0, 30, 15, 0, 30, 0, 0, 30]


@pytest.mark.parametrize(
    "command",
    [["token", "revoke"], ["token", "issue"], ["--connect", "http://127.0.0.1", "--token-file"]],
)
def test_a_secret_in_the_wrong_place_is_not_repeated(team, ada, command):
    store = ["--db", str(team.db)] * (command[0] == "token")
    result = CliRunner().invoke(app, [*store, *command, ada.token])
    assert result.exit_code == 1
    assert ada.token[:30] not in result.output


def test_one_who_only_reads_is_sent_no_message(team, ada):
    reader = team.agent("reader", "read")
    assert "that may write" in ada.refusal("send_message", recipient=reader.name, text="t")


@pytest.mark.parametrize("token", [None, "wrong"])
@pytest.mark.slow
def test_strangers_are_limited_and_shut_no_valid_token_out(own_team, token):
    with own_team.serving(rate_limit=2):
        ada = own_team.agent("ada")
        strangers = [replace(ada, token=token and f"{token}{number}") for number in range(4)]
        assert list(map(status, strangers)) == [401, 401, 429, 429]
        assert "Retry-After" in strangers[0].request("GET", "/api/graph").headers
        assert (status(ada), status(own_team.agent("newcomer"))) == (200, 200)
        assert strangers[0].request("GET", "/ready").status_code == 200
        own_team.run("token", "revoke", ada.name)
        assert [status(ada), status(ada)] == [401, 429]

import asyncio
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from eval.__main__ import app
from eval.team.audit import Contents, contents_of, judge
from eval.team.client import Client
from eval.team.diary import Claim, Diary, Result
from eval.team.runs import forest
from eval.team.site import scratch_site
from hypotree.server.remote import Remote, RemoteError

pytestmark = pytest.mark.slow

CLAIM = Claim("c1", "n0", "ada")
RIVAL = Claim("c2", "n0", "bob")
RESULT = Result(1, "n0", "ada", "run-c1")
SOUND = Contents([CLAIM], [RESULT], {"n0": "VERIFIED"})


def failed_checks(stored, claims=(CLAIM,)):
    diary = Diary(claims=list(claims), acknowledged=[RESULT])
    return [outcome.check for outcome in judge(diary, stored) if outcome.faults]


def test_a_small_team_finishes_through_both_failures(postgres_programs):
    ran = CliRunner().invoke(app, ["team", "--nodes=60", "--clients=6", "--alone=3"])
    assert ran.exit_code == 0, ran.output
    assert "60 leases" in ran.output
    assert "60 results" in ran.output
    assert "Server dropped" in ran.output or "Server unreachable" in ran.output


def test_a_lost_reply_costs_no_lease_and_doubles_no_result(postgres_url, monkeypatch):
    to_lose, send = {"get_next_targets", "record_evidence"}, Remote.request

    async def lossy(remote, method, params):
        reply = await send(remote, method, params)
        if params["name"] in to_lose:
            to_lose.remove(params["name"])
            raise RemoteError("The request may or may not have been carried out.")
        return reply

    async def work(client):
        await client.call("create_hypotheses", hypotheses=forest(2))
        await client.work(2)
        await client.aclose()

    monkeypatch.setattr(Remote, "request", lossy)
    diary = Diary()
    with scratch_site(postgres_url) as site, site.serving(1) as [server]:
        asyncio.run(work(Client("ada", site.issue_tokens(["ada"])["ada"], [server.url], diary)))
        with site.store() as store:
            assert not any(outcome.faults for outcome in judge(diary, contents_of(store)))
    assert (diary.leases_found_again, diary.resends_counted_once) == (1, 1)


def test_a_sound_store_passes():
    assert failed_checks(SOUND) == []


@pytest.mark.parametrize(
    ("leases", "claims"),
    [
        ([CLAIM, RIVAL], [CLAIM, RIVAL]),
        ([CLAIM, RIVAL], [CLAIM]),
        ([CLAIM], [CLAIM, RIVAL]),
        ([], [CLAIM]),
    ],
)
def test_a_doubled_or_vanished_lease_is_caught(leases, claims):
    assert failed_checks(replace(SOUND, leases=leases), claims) == ["No double lease"]


@pytest.mark.parametrize(
    "results",
    [
        [],
        [RESULT, RESULT],
        [RESULT, RESULT._replace(evidence_id=2)],
        [RESULT._replace(author="bob")],
    ],
)
def test_a_lost_doubled_or_misattributed_result_is_caught(results):
    assert failed_checks(replace(SOUND, results=results)) == ["No lost or doubled result"]


def test_an_unfinished_node_is_caught():
    assert failed_checks(replace(SOUND, statuses={"n0": "UNTESTED"})) == ["Every node finished"]

"""Servers and their callers each have a checkout of their own."""

from dataclasses import replace

import pytest
from project.git_repos import commit, make_repo
from server.shared.servers import Team


def test_a_result_never_gets_the_servers_checkout(tmp_path):
    with Team(make_repo(tmp_path / "server"), tmp_path / "team.db").serving() as team:
        ada = team.agent("ada")
        ada.record(ada.create())
    evidence = team.events()[-1]["payload"]["evidence"]
    assert not [key for key in evidence if key.startswith("git_")]


@pytest.mark.parametrize("git", [{"commit": "HEAD"}, {"author": "bob"}, 7])
def test_a_wrong_git_context_is_refused_in_words(ada, git):
    meta = {"_meta": {"hypotree/git": git}}
    for response in (
        ada.rpc("tools/call", name="resume", **meta),
        ada.rpc("tools/list", **meta),
        ada.rpc("resources/read", uri="hypotree://state", **meta),
    ):
        assert "_meta['hypotree/git'] is wrong" in response.text


def test_servers_that_differ_do_not_take_turns_to_log_it(tmp_path):
    one, two = (Team(make_repo(tmp_path / name), tmp_path / "team.db") for name in ("one", "two"))
    for team, pack in ((one, "sourced"), (two, "preregistered")):
        (team.folder / "hypotree.yaml").write_text(f"packs: [{pack}]\n")
        commit(team.folder)

    def logged_by_servers():
        return [event["type"] for event in one.events() if event["author"] == "hypotree serve"]

    with one.serving(), two.serving():
        ada = one.agent("ada")
        agents = [ada, replace(ada, url=two.url)]
        for agent in agents:
            agent.create()
        settled = logged_by_servers()
        assert settled.count("checkout_moved") == 2 <= settled.count("rules_adopted")
        for agent in agents * 2:
            agent.create()
            agent.call("resume")
        assert logged_by_servers() == settled
        assert "another server's" in agents[0].call("resume")["warnings"][0]

        moved_to = commit(one.folder)
        for agent in agents * 2:
            agent.call("resume")
        assert logged_by_servers().count("checkout_moved") == 3
        with one.store() as store:
            assert store.log.checkout() == moved_to


@pytest.mark.slow
def test_a_server_puts_its_rules_back_after_someone_opens_the_store_with_others(tmp_path):
    server, visitor = (Team(tmp_path / name, tmp_path / "team.db") for name in ("one", "two"))
    for team, packs in ((server, "[sourced]"), (visitor, "[independent-review]")):
        team.folder.mkdir()
        (team.folder / "hypotree.yaml").write_text(f"packs: {packs}\n")
    with server.serving():
        ada = server.agent("ada")
        ada.record(node := ada.create())
        visitor.run("status")
        assert "independent-review.lp" in visitor.run("why", node)
        assert "sourced.lp" in ada.call("explain", node_id=node)["text"]

"""What the page opens on, for each kind of goal, live and in a report."""

import json
import subprocess
from contextlib import closing

import pytest
from command_line import PROGRAM
from lab import answers, goal
from playwright.sync_api import expect

from hypotree.engine.workspace import Workspace
from hypotree.project.identity import identify
from hypotree.server.dashboard.hosting import Dashboard

SECONDS = {"name": "seconds", "direction": "min"}


@pytest.fixture
def lab(open_lab):
    return open_lab("ada")


@pytest.fixture(params=["live", "report"])
def show(request, page, dashboard, write_report):
    def open_page():
        page.goto(dashboard.url if request.param == "live" else write_report().as_uri())
        return page.locator("#answer h2").first

    return open_page


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title))


def cells(rows):
    expect(rows.first).to_be_visible()
    return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(c => c.textContent))")


def rivals(question, *values):
    return answers(question, *(f"{question}={value}" for value in values))


def investigate(lab):
    lab.create(
        **answers("cause", "dns", "disk", "lock", testable=False),
        iowait={"predicts": {"disk": "always"}, "otherwise": "never"},
        blocked={"predicts": {"lock": 0.9}, "otherwise": 0.1},
        why=goal(explains="cause"),
    )
    lab.call("observe", statement="It stalls for 5 s", supports=["dns"])
    lab.record(iowait={"outcome": "no"})


def tune(lab, **fields):
    lab.create(**rivals("pool", 1, 2, 4), **rivals("cache", "off", "on"))
    lab.create(fast=goal(questions=["pool", "cache"], **fields or {"metric": SECONDS}))


def test_an_explanation_agrees_with_weigh(page, lab, show, command):
    investigate(lab)
    weighed = json.loads(command("weigh", "--json"))
    shares = [f"{each['probability']:.0%}" for each in weighed["hypotheses"]]
    expect(show()).to_have_text(f"{weighed['best']['probability']:.0%} likely: dns")
    expect(section(page, "The odds of each").locator(".figure")).to_have_text(shares)
    expect(section(page, "How they moved").locator(".series")).to_have_count(3)
    matrix = cells(section(page, "What each observation says").locator("tr"))
    assert [row[:4] for row in matrix] == [
        ["Observation", "dns", "lock", "disk"],
        ["It stalls for 5 s", "+", "−", "−"],
        ["iowait: no", "+", "+", "✗"],
    ]
    expect(page.locator(".next")).to_contain_text("blocked")
    page.get_by_role("button", name="0%", exact=True).press("Enter")
    expect(page.locator(".proof")).to_contain_text("disk is ruled out by an observation")


def test_the_slider_shows_the_answer_of_the_time(page, lab, show):
    investigate(lab)
    headline = show()
    expect(section(page, "What each observation says").locator("tbody tr")).to_have_count(2)
    page.locator("#time").fill("0")
    expect(headline).to_contain_text("No explanation leads: several are 33% likely")
    expect(section(page, "What each observation says")).to_have_count(0)


def test_what_if_shows_the_answer_that_would_follow(page, lab, dashboard):
    investigate(lab)
    before, headline = lab.log_length(), page.locator("#answer h2")
    page.goto(dashboard.url)
    page.get_by_role("button", name="it gives no").click()
    expect(headline).to_have_text("97% likely: dns")
    page.keyboard.press("Escape")
    expect(headline).to_have_text("80% likely: dns")
    assert lab.log_length() == before


def test_a_cause_is_shown_with_the_runs_that_decide_it(page, lab, show):
    flags = "abc"
    for flag in flags:
        lab.create(**rivals(flag, 0, 1))
    ends = {"good": [f"{flag}=0" for flag in flags], "bad": [f"{flag}=1" for flag in flags]}
    lab.create(why=goal(diagnose=ends))
    while (target := lab.next())["status"] != "DONE":
        fails = {"a=1", "c=1"} <= set(target["parent_ids"])
        lab.record(**{target["node_id"]: int(not fails)})
    expect(show()).to_have_text("Caused by: a=1 and c=1 together")
    heading, *runs = cells(section(page, "The runs").locator("tr"))
    assert heading[2:] == ["a", "c", "b"]
    assert all((run[1] == "✗ failed") == (run[2:4] == ["◆ 1", "◆ 1"]) for run in runs)
    assert any(run[0].endswith("★") for run in runs)
    page.keyboard.press("g")
    expect(page.locator('[data-id="a=1"]')).to_contain_text("part of the cause")


def test_a_history_has_the_odds_along_it(page, lab, show):
    lab.create(**rivals("rev", *range(8)), why=goal(diagnose={"ordered": ["rev"], "flaky": True}))
    while (target := lab.next())["status"] != "DONE":
        lab.record(**{target["node_id"]: int(target["node_id"] < "rev=5")})
    expect(show()).to_contain_text("% likely: rev=5")
    expect(section(page, "The odds along").locator(".column")).to_have_count(7)


def test_a_baseline_has_its_chain_of_gains(page, lab, show):
    lab.create("start", faster=goal(metric=SECONDS | {"baseline": "start"}))
    lab.record(start={"value": 10})
    for name, seconds in {"cache": 8, "inline": 9, "batch": 5}.items():
        lab.call("record_evidence", statement=name, value=seconds)
    expect(show()).to_have_text("seconds 5, 50% better than the baseline")
    expect(section(page, "The chain of gains").locator("li")).to_have_text(
        ["c1 cache2", "c3 batch3"]
    )
    verdicts = [row[1] for row in cells(section(page, "Every change").locator("tbody tr"))]
    assert verdicts == ["● kept", "○ discarded", "● kept"]


@pytest.mark.on_both_databases
def test_a_search_agrees_with_status(page, lab, show, command):
    tune(lab)
    for pool, seconds in ((1, 50), (2, 40), (2, 90), (2, 95), (4, 1234020)):
        lab.combine(f"pool={pool}", "cache=on", value=seconds)
    lab.combine("pool=1", "cache=off", success=0)
    [status] = json.loads(command("status", "--json"))["goals"]
    expect(show()).to_have_text(f"Best: seconds {status['best']['value']:g}")
    expect(page.locator(".chip")).to_have_text(["pool 1", "cache on"])
    expect(section(page, "The best so far").locator(".failed")).to_have_count(1)
    rows = section(page, "Every result").locator("tbody tr")
    assert [row[1] for row in cells(rows)] == ["50", "75", "1234020", ""]
    page.get_by_role("button", name="seconds ▲").press("Enter")
    assert [row[1] for row in cells(rows)] == ["1234020", "75", "50", ""]


def test_a_search_says_which_setting_matters(page, lab, show):
    tune(lab)
    lab.create(**rivals("pool", 8, 16))
    for pool in (1, 2, 4, 8, 16):
        for cache, extra in (("off", 100), ("on", 0)):
            lab.combine(f"pool={pool}", f"cache={cache}", value=extra + pool % 3)
    show()
    first, second = (section(page, "How much each setting").locator("li").nth(i) for i in (0, 1))
    expect(first).to_contain_text("cache on is")
    expect(second).to_contain_text("pool no clear effect")


def test_several_objectives_have_a_front(page, lab, show):
    tune(lab, objectives=[SECONDS, {"name": "mb", "direction": "min"}])
    for pool, seconds, mb in ((1, 9, 1), (2, 3, 5), (4, 4, 6)):
        lab.combine(f"pool={pool}", "cache=on", metrics={"seconds": seconds, "mb": mb})
    expect(show()).to_have_text("2 results that none beats on seconds and mb")
    expect(section(page, "The front").locator(".best")).to_have_count(2)


def test_it_lists_what_does_not_count_and_what_is_held(page, lab, show, command):
    lab.create(*"abcd")
    command("steer", "b", "pinned")
    command("steer", "c", "paused")
    lab.next()
    lab.retract(lab.record(a=0), reason="the probe was loose")
    show()
    expect(section(page, "Results that do not count")).to_contain_text("the probe was loose")
    expect(section(page, "Latest changes").locator("li").first).to_contain_text("Undone")
    held = section(page, "Pinned, paused or leased").locator("li")
    expect(held).to_contain_text(["pinned", "paused", "leased to ada"])


def test_an_empty_workspace_gives_commands_to_copy(page, show):
    show()
    expect(page.locator("#answer pre")).to_contain_text("hypotree add dns -q cause")


def test_it_says_when_the_project_moves_to_another_workspace(page, tmp_path):
    with (
        closing(Workspace(identify(tmp_path))) as workspace,
        closing(Dashboard(workspace)) as dashboard,
    ):
        page.goto(dashboard.url)
        expect(page.locator("#connection")).to_contain_text("live")
        (tmp_path / "hypotree.yaml").write_text("workspace_id: other\n")
        expect(page.locator("#banner")).to_contain_text("another workspace")


def test_started_from_mcp_it_follows_that_servers_calls(page, tmp_path):
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(PROGRAM, cwd=tmp_path, **pipes) as server:

        def ask(method, **params):
            print(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
                file=server.stdin,
            )
            return json.loads(server.stdout.readline())["result"]

        ask("initialize", **hello)
        page.goto(ask("resources/read", uri="hypotree://dashboard")["contents"][0]["text"])
        expect(page.locator("#answer h2")).to_have_text("Nothing is recorded yet")
        ask("tools/call", name="create_hypotheses", arguments={"hypotheses": [{"statement": "a"}]})
        expect(page.locator("#answer h2")).to_contain_text("Of 1 hypothesis")


def test_a_row_shows_the_number_that_broke_its_constraint(page, lab, show):
    tune(lab, metric=SECONDS, constraints=[{"name": "ssim", "min": 0.95}])
    for seconds, ssim in ((7, 0.97), (9, 0.94)):
        lab.combine("pool=1", "cache=on", value=seconds, metrics={"ssim": ssim})
    show()
    [row] = cells(section(page, "Every result").locator("tbody tr"))
    assert row == ["run 1", "8", "△ breaks ssim2 results", "1", "on", "0.94"]


def test_a_chance_is_not_rounded_up_to_what_the_goal_asks(page, lab, show, command):
    lab.create(**answers("cause", "dns", prior=0.947), **answers("cause", "disk", prior=0.053))
    lab.create(why=goal(explains="cause"))
    expect(show()).to_have_text("94.7% likely: dns")
    assert "at 94.7%" in command("status")


def test_on_a_phone_several_goals_are_summed_up_and_a_tap_keeps_the_place(browser, dashboard, lab):
    investigate(lab)
    tune(lab)
    lab.combine("pool=1", "cache=on", value=5)
    with browser.new_page(viewport={"width": 390, "height": 800}) as page:
        page.goto(dashboard.url)
        expect(page.locator(".contents p")).to_have_text(["80% likely: dns", "Best: seconds 5"])
        page.locator(".contents").get_by_role("button", name="fast").click()
        best = page.get_by_role("button", name="seconds 5")
        best.click()
        page.get_by_role("button", name="Close").click()
        expect(best).to_be_in_viewport()

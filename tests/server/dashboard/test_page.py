"""The page, in headless Chromium."""

import re
from itertools import combinations

import pytest
from lab import answers, on
from playwright.sync_api import expect
from typer.testing import CliRunner

from hypotree.cli.app import app

HOSTILE = '</script><img src=x onerror="window.ran=1"><b>bold</b>'


def card(page, node_id):
    return page.locator(f'[data-id="{node_id}"]')


def expect_class(locator, name):
    expect(locator).to_have_class(re.compile(rf"\b{name}\b"))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_it_follows_results_new_nodes_and_leases(page, dashboard, lab):
    page.goto(dashboard.url)
    expect(card(page, "dns")).to_contain_text("untested")
    lab.record(dns=0)
    lab.create(later=on("disk"))
    leased = lab.next()["node_id"]
    expect(card(page, "dns")).to_contain_text("✗dnsinvalidated")
    expect_class(card(page, "mirror"), "dead")
    expect(card(page, "later")).to_be_visible()
    expect(card(page, leased)).to_contain_text("leased")
    expect(page.locator("#panel")).to_contain_text("ada, until")


def test_a_click_shows_the_proof_and_lights_its_path(page, dashboard, lab):
    lab.record(dns={"success": 0, "notes": "resolves in 2 ms"})
    page.goto(dashboard.url)
    card(page, "mirror").click()
    expect(page.locator(".proof")).to_contain_text("depends(Node, Premise), dead(Premise).")
    expect(page.locator(".proof")).to_contain_text("(result #1: success 0, resolves in 2 ms)")
    expect_class(card(page, "dns"), "lit")
    expect_class(card(page, "lock"), "unlit")
    expect(page.locator(".edge.lit")).to_have_count(1)
    card(page, "dns").click()
    expect(page.locator("#panel .rows")).to_contain_text("resolves in 2 ms")


def test_the_slider_goes_back_with_the_proofs_of_the_time(page, dashboard, lab):
    lab.retract(lab.record(dns=0))
    lab.create("later")
    page.goto(dashboard.url)
    card(page, "mirror").click()
    page.locator("#time").fill("1")
    expect(card(page, "mirror")).to_contain_text("pruned")
    expect(card(page, "later")).to_be_hidden()
    expect(page.locator(".proof")).to_contain_text("which is dead")
    press(page, "Now")
    expect(card(page, "mirror")).to_contain_text("untested")


def test_what_if_shows_what_would_move_and_writes_nothing(page, dashboard, lab):
    before = lab.log_length()
    page.goto(dashboard.url)
    card(page, "dns").click()
    press(page, "it fails")
    expect(card(page, "mirror")).to_contain_text("pruned, was untested")
    expect(page.locator("#banner")).to_contain_text("2 beliefs would move")
    page.keyboard.press("Escape")
    expect_class(card(page, "mirror"), "UNTESTED")
    card(page, "fix").click()
    press(page, "each input passes")
    expect_class(card(page, "fix"), "VERIFIED")
    assert lab.log_length() == before


def test_the_keyboard_finds_and_pins_a_node(page, dashboard, lab):
    before = lab.statuses()
    page.goto(dashboard.url)
    expect(card(page, "dns")).to_be_visible()
    for key in ("/", *"dis", "Enter", "ArrowDown"):
        page.keyboard.press(key)
    expect_class(card(page, "lock"), "selected")
    page.get_by_role("button", name="Pin").press("Enter")
    expect(card(page, "lock")).to_contain_text("pinned")
    expect(page.get_by_role("button", name="Pin", pressed=True)).to_be_focused()
    assert lab.statuses() == before
    assert lab.next()["node_id"] == "lock"


def test_no_cards_overlap_even_when_questions_build_on_each_other(page, dashboard, lab):
    lab.create(**answers("p", "p1", "p2"), **answers("q", "q1", "q2"))
    lab.link("p1", "q1")
    lab.link("q2", "p2")
    lab.create(**{f"fan{i}": on("q1") for i in range(40)})
    lab.create("c0", **{f"c{i + 1}": on(f"c{i}") for i in range(30)})
    page.goto(dashboard.url)
    expect(page.locator(".node")).to_have_count(80)
    boxes = page.locator(".node rect").evaluate_all(
        "shapes => shapes.map(shape => shape.getBoundingClientRect().toJSON())"
    )
    for a, b in combinations(boxes, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert across <= 0 or down <= 0


@pytest.fixture
def write_report(store_file, tmp_path):
    def write(*flags):
        file = tmp_path / "report.html"
        words = ["report", str(file), "--db-path", str(store_file), *flags]
        assert CliRunner().invoke(app, words).exit_code == 0
        return file

    return write


@pytest.mark.parametrize("is_report", [False, True])
def test_hostile_text_stays_text(page, dashboard, lab, write_report, is_report):
    lab.create(**answers(HOSTILE, HOSTILE))
    lab.record(**{HOSTILE: {"success": 0, "notes": HOSTILE, "source_ref": HOSTILE}})
    page.goto(write_report().as_uri() if is_report else dashboard.url)
    page.locator(".node.INVALIDATED").click()
    expect(page.locator("h2")).to_have_text(HOSTILE)
    expect(page.locator("#panel .rows .prose")).to_have_text(HOSTILE)
    expect(page.locator("img, b")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def test_a_report_needs_no_server(page, dashboard, lab, write_report):
    lab.record(dns=0)
    file = write_report("--proofs", "3")
    dashboard.close()
    page.goto(file.as_uri())
    card(page, "mirror").click()
    expect(page.locator(".proof")).to_contain_text("which is dead")
    expect(page.get_by_role("button", name="Pin")).to_have_count(0)
    card(page, "lock").click()
    expect(page.locator("#panel")).to_contain_text("no room for this proof")
    page.locator("#time").fill("0")
    expect(card(page, "mirror")).to_contain_text("untested")
    assert page.evaluate("performance.getEntriesByType('resource').length") == 0

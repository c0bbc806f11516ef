"""The graph and the panel, in headless Chromium."""

import re
from itertools import combinations

import pytest
from lab import answers, on
from playwright.sync_api import expect

HOSTILE = '</script><img src=x onerror="window.ran=1"><b>bold</b>'


def open_graph(page, url):
    page.goto(f"{url}{'&' if '#' in url else '#'}tab=graph")


def card(page, node_id):
    return page.locator(f'[data-id="{node_id}"]')


def expect_class(locator, name):
    expect(locator).to_have_class(re.compile(rf"\b{name}\b"))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_it_follows_results_new_nodes_and_leases(page, dashboard, lab):
    open_graph(page, dashboard.url)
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
    open_graph(page, dashboard.url)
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
    open_graph(page, dashboard.url)
    card(page, "mirror").click()
    page.locator("#time").fill("1")
    expect(card(page, "mirror")).to_contain_text("pruned")
    expect(card(page, "later")).to_be_hidden()
    expect(page.locator(".proof")).to_contain_text("which is dead")
    press(page, "Now")
    expect(card(page, "mirror")).to_contain_text("untested")


def test_what_if_shows_what_would_move_and_writes_nothing(page, dashboard, lab):
    before = lab.log_length()
    open_graph(page, dashboard.url)
    card(page, "dns").click()
    press(page, "it fails")
    expect(card(page, "mirror")).to_contain_text("pruned, was untested")
    expect(page.locator("#banner")).to_contain_text("would follow if dns fails")
    page.keyboard.press("Escape")
    expect_class(card(page, "mirror"), "UNTESTED")
    card(page, "fix").click()
    press(page, "each input passes")
    expect_class(card(page, "fix"), "VERIFIED")
    assert lab.log_length() == before


def test_the_keyboard_finds_and_pins_a_node(page, dashboard, lab):
    before = lab.statuses()
    open_graph(page, dashboard.url)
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
    open_graph(page, dashboard.url)
    expect(page.locator(".node")).to_have_count(80)
    boxes = page.locator(".node rect").evaluate_all(
        "shapes => shapes.map(shape => shape.getBoundingClientRect().toJSON())"
    )
    for a, b in combinations(boxes, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert across <= 0 or down <= 0


@pytest.mark.parametrize("is_report", [False, True])
def test_hostile_text_stays_text(page, dashboard, lab, write_report, is_report):
    lab.create(**answers(HOSTILE, HOSTILE))
    lab.record(**{HOSTILE: {"success": 0, "notes": HOSTILE, "source_ref": HOSTILE}})
    open_graph(page, write_report().as_uri() if is_report else dashboard.url)
    page.locator(".node.INVALIDATED").click()
    expect(page.locator("#panel h2")).to_have_text(HOSTILE)
    expect(page.locator("#panel .rows .prose")).to_have_text(HOSTILE)
    press(page, "Answer")
    expect(page.locator("#answer")).to_contain_text(HOSTILE)
    expect(page.locator("img, b")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def test_a_report_needs_no_server(page, dashboard, lab, write_report):
    lab.record(dns=0)
    file = write_report("--proofs", "3")
    dashboard.close()
    open_graph(page, file.as_uri())
    card(page, "mirror").click()
    expect(page.locator(".proof")).to_contain_text("which is dead")
    expect(page.get_by_role("button", name="Pin")).to_have_count(0)
    card(page, "lock").click()
    expect(page.locator("#panel")).to_contain_text("no room for this proof")
    page.locator("#time").fill("0")
    expect(card(page, "mirror")).to_contain_text("untested")
    assert page.evaluate("performance.getEntriesByType('resource').length") == 0


def test_a_reload_and_back_keep_the_chosen_node(page, dashboard):
    open_graph(page, dashboard.url)
    card(page, "dns").click()
    card(page, "disk").click()
    page.reload()
    expect_class(card(page, "disk"), "selected")
    page.go_back()
    expect(page.locator("#panel h2")).to_have_text("dns")


def test_a_live_update_leaves_the_chosen_node_where_it_was(page, dashboard, lab):
    open_graph(page, dashboard.url)
    card(page, "mirror").click()
    expect(page.locator(".proof")).to_be_visible()
    lab.create(**{f"new{i}": on("lock") for i in range(200)})
    expect(page.locator(".node")).to_have_count(205)
    expect(card(page, "mirror")).to_be_in_viewport(ratio=1)


def test_search_puts_an_exact_id_first_and_can_be_paged_through(page, dashboard, lab):
    lab.create(*(f"x{i}" for i in range(70)), "x")
    page.goto(dashboard.url)
    expect(page.locator("#answer h2").first).to_be_visible()
    for key in ("/", *"dns", "Tab", "/", "x", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator("#search")).to_have_value("x")
    expect(page.locator("#panel .rows .link").first).to_be_focused()
    expect(page.locator("#panel .rows .link").first).to_have_attribute("title", "x")
    page.locator("#panel .more").click()
    expect(page.locator("#panel .rows li")).to_have_count(72)  # With "fix".
    page.locator("#tally .UNTESTED").click()
    expect(page.locator("#panel")).to_contain_text("Only those that are untested")


def test_a_proof_is_in_words_with_links(page, dashboard, lab):
    lab.record(dns=0)
    page.goto(f"{dashboard.url}&node=mirror")
    expect(page.locator(".proof pre").first).to_be_hidden()
    page.locator(".proof").get_by_role("button", name="dns").first.click()
    expect(page.locator("#panel")).to_contain_text("Result #1: failed")


def test_a_lease_and_a_useless_pin_are_explained(page, dashboard, lab):
    lab.record(dns=0)
    page.goto(f"{dashboard.url}&node={lab.next()['node_id']}")
    expect(page.locator("#panel")).to_contain_text("leased: by the rules it is untested")
    page.locator("#search").fill("mirror")
    page.keyboard.press("Enter")
    press(page, "Pin")
    expect(page.locator("#panel .alert")).to_contain_text("mirror")
    press(page, "Close")
    page.keyboard.press("Escape")
    expect(page.locator("#panel section").first).to_contain_text("pinned")


def test_it_says_when_the_server_has_stopped(page, dashboard):
    page.goto(dashboard.url)
    expect(page.locator("#connection")).to_contain_text("live")
    dashboard.close()
    expect(page.locator("#connection")).to_contain_text("offline")
    expect(page.locator("#banner")).to_contain_text("not answering")


def test_on_a_phone_cards_have_labels_and_buttons_can_be_hit(browser, dashboard, lab):
    lab.create(*(f"n{i}" for i in range(9)))
    phone = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
    with browser.new_page(**phone) as page:
        open_graph(page, dashboard.url)
        expect(card(page, "dns").locator("text", has_text="dns")).to_be_visible()
        assert page.evaluate("document.querySelector('#tally button').offsetHeight") >= 36
        assert page.evaluate("document.documentElement.scrollWidth") == 390

"""The shared server's dashboard, in headless Chromium."""

from playwright.sync_api import expect
from server.dashboard.conftest import browser, tab  # noqa: F401


def test_a_writer_steers_and_a_reader_only_looks(tab, team, ada):  # noqa: F811
    node = ada.create(statement="The cache is cold")
    card, pin = tab.locator(f'[data-id="{node}"]'), tab.get_by_role("button", name="Pin")

    def open_node(agent):
        tab.goto("about:blank")
        tab.goto(f"{team.url}/#token={agent.token}")
        expect(tab.locator("#answer h2").first).to_contain_text("0 verified and 0 ruled out")
        tab.get_by_role("button", name="Graph").click()
        card.click()
        expect(tab.locator("#panel")).to_contain_text("The cache is cold")

    open_node(ada)
    pin.click()
    expect(pin).to_have_attribute("aria-pressed", "true")
    assert team.events()[-1]["author"] == ada.name

    reader = team.agent("reader", "read")
    open_node(reader)
    expect(pin).to_have_count(0)
    expect(tab.get_by_role("button", name="Pause")).to_have_count(0)
    team.run("token", "revoke", reader.name)
    expect(tab.locator("body")).to_contain_text("was revoked")

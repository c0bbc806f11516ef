from pathlib import Path


def test_brief_prints_or_writes_the_page(cli):
    cli("add", "a")
    page = cli("brief")
    assert "- Test a" in page
    assert "Added: a" in cli("brief", "--since", "1h")
    assert "Wrote" in cli("brief", "--write", "B.md")
    assert Path("B.md").read_text().endswith(page)
    assert "up to date" in cli("brief", "--write", "B.md")
    assert "did not write" in cli.error("brief", "--write", "hypotree.yaml")


def test_search_shows_where_it_matched(cli):
    cli("add", "a")
    cli("call", "record_evidence", '{"node_id": "a", "success": 1, "notes": "[b]Pd/C[/b] held"}')
    assert "result #1: [b]Pd/C[/b] held" in cli("search", "held", "pd/c")
    assert cli.json("search", "nickel") == {"nodes": [], "total": 0}
    assert "something to search for" in cli.error("search", "", exits=2)

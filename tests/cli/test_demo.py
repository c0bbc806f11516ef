from pathlib import Path

from hypotree.cli.demo import investigation


def test_the_demo_tells_the_whole_story_and_touches_nothing(cli, tmp_path):
    Path("hypotree.yaml").write_text("workspace_id: [")
    before = sorted(tmp_path.rglob("*"))
    output = cli("--db-path", "mine.db", "demo")
    beats = ["→ pruned", "→ deduced", "→ conflict", "swaps", "→ convicted", "Every goal is met"]
    places = [output.index(beat) for beat in [*beats, "$ hypotree why", "conflicts.lp:"]]
    assert places == sorted(places)
    assert len(output.splitlines()) <= 60
    assert sorted(tmp_path.rglob("*")) == before


def test_other_data_gives_another_story(cli, monkeypatch):
    door_stays_shut = [-18 + i % 2 / 4 for i in range(5000)]
    monkeypatch.setattr(investigation, "freezer_log", lambda: door_stays_shut)
    output = cli("demo")
    assert "Every goal is met" in output
    assert "convicted" not in output

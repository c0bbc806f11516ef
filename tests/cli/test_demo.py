import operator
import re
from pathlib import Path

from hypotree.cli.demo import investigation


def test_the_demo_tells_the_whole_story_and_touches_nothing(cli, tmp_path):
    Path("hypotree.yaml").write_text("workspace_id: [")
    before = sorted(tmp_path.rglob("*"))
    output = cli("--db-path", "mine.db", "demo")
    story = [
        r"% +cause=deltas",
        r"cause=zlib +UNTESTED → VERIFIED",
        r"\$ hypotree why cause=zlib",
        r"confirmed\.lp:",
        r"comparer +UNTESTED → INVALIDATED",
        r"cause=zlib +VERIFIED → UNTESTED",
        r"cause=deltas +UNTESTED → VERIFIED",
        r"The answer is cause=deltas",
    ]
    assert re.search(".*".join(story), output, re.DOTALL), output
    assert len(output.splitlines()) <= 70
    assert sorted(tmp_path.rglob("*")) == before


def test_with_a_sound_instrument_nothing_is_undone(cli, monkeypatch):
    monkeypatch.setattr(investigation, "hasty_comparer", operator.eq)
    output = cli("demo")
    assert "The answer is cause=deltas" in output
    assert "→ UNTESTED" not in output

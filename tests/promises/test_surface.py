"""A program written against a release keeps working in every later one."""

import pytest
from pydantic import Field

from dev import walking
from dev.surface import broken, promised, surface
from hypotree import HypoTreeToolset
from hypotree.tools.evidence import GetEvidenceHistory
from hypotree.tools.fields import Id


def test_nothing_that_was_promised_is_removed_or_changed():
    assert sorted(broken()) == []


def test_nothing_becomes_public_unnoticed():
    assert sorted(surface() - promised()) == [], "To keep these for ever, run `make promises`."


class NeedsMore(GetEvidenceHistory):
    audience: str


class NeedsLess(GetEvidenceHistory):
    node_id: Id = "goal"


class Swapped(NeedsLess):
    audience: str


class Shifted(GetEvidenceHistory):
    offset: int = Field(default=3, ge=1)


def replace_tool(monkeypatch, changed):
    tools = walking.all_tools() | {"get_evidence_history": changed}
    monkeypatch.setattr(walking, "all_tools", lambda: tools)


def test_one_requirement_may_not_take_the_place_of_another(monkeypatch):
    replace_tool(monkeypatch, Swapped)
    assert "tool get_evidence_history requires node_id" in broken()


@pytest.mark.parametrize(
    ("changed", "promise"),
    [
        (NeedsMore, "tool get_evidence_history requires node_id"),
        (
            Shifted,
            "tool get_evidence_history offset: integer, minimum=0, maximum=2147483647",
        ),
    ],
)
def test_a_break_is_noticed(monkeypatch, changed, promise):
    replace_tool(monkeypatch, changed)
    assert broken() == {promise}


def test_a_required_argument_may_become_optional_and_must_then_stay_so(monkeypatch):
    with monkeypatch.context() as patch:
        replace_tool(patch, NeedsLess)
        assert broken() == set()
        later = promised() | surface()
    monkeypatch.setattr("dev.surface.promised", lambda: later)
    assert "tool get_evidence_history requires nothing" in broken()


def test_a_python_parameter_may_gain_a_default(monkeypatch):
    monkeypatch.setattr(HypoTreeToolset.call, "__defaults__", ("resume", None))
    assert promised() - surface()
    assert broken() == set()

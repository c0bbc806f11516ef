import pytest

from hypotree.planning.steps import (
    BestSoFar,
    CombinationRequest,
    Done,
    DoneKind,
    Purpose,
    Target,
)
from hypotree.tools.dispatch import PRESETS
from hypotree.views.steps import commands_for, describe_target, ending_for_agents, ending_for_people

TOOL_NAMES = {tool.name for tools in PRESETS.values() for tool in tools if "_" in tool.name}
REQUEST = CombinationRequest(("a", "b"), 2, Purpose.UNTRIED_TOGETHER)


@pytest.mark.parametrize("kind", DoneKind)
def test_every_ending_is_worded_and_people_are_told_of_no_tool(kind):
    done = Done(kind, ("a",), ("G",), request=REQUEST)
    assert ending_for_agents(done).endswith(".")
    words = ending_for_people(done)
    assert words.endswith(".")
    assert not [name for name in {*TOOL_NAMES, "exclusion_group"} if name in words]


@pytest.mark.parametrize("purpose", Purpose)
def test_every_purpose_is_worded(purpose):
    assert describe_target(Target("a", purpose, chance=0.5, cost=2)).endswith(", costs 2")


@pytest.mark.parametrize("name", ["a, with add_edges", "{goals}", "x The best is 'y"])
def test_an_id_that_reads_like_our_own_words_is_left_alone(name):
    done = Done(DoneKind.RESULTS_AWAITED, (name,))
    assert repr(name) in ending_for_people(done, with_best=False)
    assert commands_for(done) == commands_for(Done(DoneKind.RESULTS_AWAITED, ("a",)))


def test_leaving_out_the_best_keeps_the_warnings():
    best = BestSoFar("winner", {}, 3.0, None)
    done = Done(DoneKind.BUDGET_SPENT, best=best, best_may_be_luck=True, convicted=("a=1",))
    assert "'winner', at 3" in ending_for_people(done)
    words = ending_for_people(done, with_best=False)
    assert "winner" not in words
    assert "may be luck" in words
    assert "'a=1' is convicted" in words

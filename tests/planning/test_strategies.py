from dataclasses import replace

from lab import answers, goal, on

from hypotree.planning import planner
from hypotree.planning.steps import Done, DoneKind, Purpose, Target


class AlwaysRetest:
    """Takes the goals that are tagged `retest`, and hands out `a` again and again."""

    def takes(self, goal):
        return "retest" in goal.tags

    def propose(self, snapshot, rng, count):
        if "a" in snapshot.leased:
            return Done(DoneKind.RESULTS_AWAITED, ("a",))
        return [Target("a", Purpose.MAY_BE_LUCK)][:count]

    def sum_up(self, snapshot, done):
        return replace(done, convicted=(snapshot.goal.id,))


def test_a_new_kind_of_goal_needs_only_a_strategy_and_its_entry(lab, monkeypatch):
    monkeypatch.setattr(planner, "GOAL_STRATEGIES", (*planner.GOAL_STRATEGIES, AlwaysRetest()))
    lab.create("a", G=goal("a", tags=["retest"], patience=2))
    lab.record(a=0.5)
    for _ in range(2):
        assert lab.next()["node_id"] == "a"
        assert lab.next()["reason"] == "awaiting_evidence"
        lab.record(a=0.5)
    done = lab.next()
    assert done["reason"] == "budget_spent"
    assert "'G' is convicted" in done["rationale"]


def test_a_search_under_a_dead_premise_is_not_told_to_add_an_answer(lab):
    lab.create("p", **answers("q", "a", "b", **on("p")), G=goal(questions=["q"]))
    lab.record(p=0)
    assert lab.next()["reason"] == "unreachable_goal"

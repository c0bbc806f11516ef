import json
import random

import pytest
from lab import answers, goal
from properties import invariants
from typer.testing import CliRunner

from hypotree import Refusal, requests
from hypotree.cli.app import app
from hypotree.model.callers import Caller, TokenScope
from hypotree.tools import dispatch

pytestmark = pytest.mark.on_both_databases

SECONDS = {"name": "seconds", "direction": "min"}


@pytest.fixture
def ada(open_lab):
    lab = open_lab("ada", preset="team,lab")
    yield lab
    with lab.store() as store:
        invariants.check_against_replay(store)


@pytest.fixture
def bob(open_lab):
    return open_lab("bob", preset="team")


@pytest.fixture
def cy(open_lab):
    return open_lab("cy", preset="team")


@pytest.fixture
def tree(ada, bob):
    """ada has top and a1 to a6, bob has mid and b1 to b3, and cy has low, with c1 to c3."""
    a, b, c = ([f"{x}{i + 1}" for i in range(n)] for x, n in zip("abc", (6, 3, 3), strict=True))
    ada.create(*a, *b, *c, top=goal(*a, *b, *c, budget=8), mid=goal(*b, *c), low=goal(*c))
    give(ada, "mid", "top", "bob", 5)
    give(bob, "low", "mid", "cy", 2)


def handing(goal_id, parent, agent, budget):
    return {"goal_id": goal_id, "parent_goal_id": parent, "agent": agent, "budget": budget}


def give(lab, *terms, **fields):
    return lab.call("delegate", **handing(*terms), **fields)


def refused(lab, *terms, **fields):
    return lab.refusal("delegate", **handing(*terms), **fields)


def shares(lab, key, **arguments):
    status = lab.call("get_goal_status", **arguments)
    return {each["goal_id"]: each.get(key) for each in status["delegation"]}


def offered(lab, **arguments):
    return [each["node_id"] for each in lab.call("get_next_targets", count=20, **arguments)]


def inbox(lab):
    return [each["text"] for each in lab.call("read_inbox")]


def test_each_agent_gets_its_own_work_within_its_own_budget(tree, ada, bob, cy):
    assert shares(ada, "budget_left") == {"top": 3, "mid": 3, "low": 2}
    for lab, letters in (ada, "aaa"), (bob, "bbb"), (cy, "cc"):
        assert "".join(node_id[0] for node_id in offered(lab)) == letters
        assert lab.next()["reason"] == "awaiting_evidence"
    assert shares(ada, "leased") == {"top": 8, "mid": 5, "low": 2}


def test_spending_counts_once_for_every_goal_above(tree, ada, bob, cy):
    cy.record(c1=1, c2=1)
    bob.record(b1=1)
    assert shares(ada, "spent") == {"top": 3, "mid": 3, "low": 2}
    assert shares(ada, "budget_left") == {"top": 3, "mid": 2, "low": 0}
    assert cy.next()["rationale"] == "The budget of 2 experiments is spent."
    [notice] = [text for text in inbox(bob) if "spent its budget" in text]
    assert notice == (
        "'low', which cy was given, has spent its budget of 2, and is not met. Raise the budget "
        "or take it back, with delegate."
    )
    give(bob, "low", "mid", "cy", 3)
    assert offered(cy) == ["c3"]


def test_the_parent_cannot_eat_what_it_handed_out(tree, ada, bob):
    ada.record(a1=1, a2=1, a3=1)
    assert "budget of 'top' is handed out, to 'mid'" in ada.next()["rationale"]
    ada.record(a4=1, a5=1)
    assert shares(ada, "budget_left") == {"top": 0, "mid": 3, "low": 2}


def test_no_more_is_handed_out_than_is_left(tree, ada, bob):
    ada.record(a1=1)
    ada.next()
    assert "at most 1, not 2" in refused(ada, "new", "top", "cy", 2, statement="New")
    assert "at most 6, not 7" in refused(ada, "mid", "top", "bob", 7)
    assert "handed out 2 already" in refused(ada, "mid", "top", "bob", 1)
    assert give(ada, "new", "top", "cy", 1, statement="New")["parent"]["budget_left"] == 0


def test_a_met_sub_goal_returns_what_it_did_not_spend_and_stays_returned(ada, bob):
    ada.create("a", "b", top=goal("a", "b", budget=6))
    give(ada, "part", "top", "bob", 4, statement="A part", parent_ids=["b"])
    assert inbox(bob)[0].startswith("The goal 'part' is yours, with a budget of 4 experiments")
    result = bob.record(b=1)
    assert inbox(ada) == ["'part', which bob was given, is met. It spent 1 of its budget of 4."]
    assert shares(ada, "budget_left") == {"top": 5, "part": None}
    assert bob.next()["rationale"] == "The goal 'part' is met."
    bob.retract(result)
    assert shares(ada, "state") == {"top": "open", "part": "returned"}
    assert sorted(offered(ada)) == ["a", "b"]


def test_taking_back_ends_all_below_and_a_new_agent_starts_afresh(tree, ada, bob, cy):
    cy.record(c1=1)
    assert ada.call("delegate", goal_id="mid", take_back=True)["parent"]["budget_left"] == 7
    assert inbox(cy)[0] == "ada ended the delegation of 'low' to cy."
    assert "no longer yours" in cy.next()["rationale"]
    assert "returned to 'top'" in refused(bob, "low", "mid", "cy", 1)
    give(ada, "low", "top", "bob", 2)
    assert shares(ada, "spent") == {"top": 1, "mid": 1, "low": 0}
    assert sorted(offered(bob)) == ["c2", "c3"]


def test_sub_goals_that_share_a_node_pay_for_it_once(ada, bob, cy):
    ada.create("s", "x", "y", top=goal("x", budget=9), one=goal("s", "x"), two=goal("s", "y"))
    give(ada, "one", "top", "bob", 2)
    give(ada, "two", "top", "cy", 2)
    cy.record(s=1)
    assert shares(ada, "spent") == {"top": 1, "one": 0, "two": 1}
    assert shares(ada, "budget_left") == {"top": 5, "one": 2, "two": 1}


def test_wrong_delegations_are_refused_by_name(tree, ada, bob, cy):
    assert "Cycle: 'top' -> 'mid' -> 'low' -> 'top'" in refused(cy, "top", "low", "ada", 1)
    assert "Cycle: 'low' -> 'low'" in refused(cy, "low", "low", "ada", 1)
    assert "'nope'" in refused(ada, "nope", "top", "bob", 1)
    assert "'nope'" in refused(ada, "new", "nope", "bob", 1, statement="New")
    assert "'a1'" in refused(ada, "a1", "top", "bob", 1)
    assert "'mid' is bob's, and you are cy" in refused(cy, "new", "mid", "cy", 1, statement="New")
    assert "'top' is ada's" in refused(bob, "new", "top", "bob", 1, statement="New")
    assert "'low' is cy's, under 'mid'" in refused(ada, "low", "top", "bob", 1)
    assert "never handed out" in ada.refusal("delegate", goal_id="top", take_back=True)
    assert "Take it back first" in ada.refusal("revise_graph", archive=["mid"])


def test_a_writer_takes_back_only_what_it_has_or_is_above(tree, ada):
    def take_back(name, goal_id):
        request = requests.Delegate(goal_id=goal_id, take_back=True)
        caller = Caller(name, name, scope=TokenScope.WRITE)
        return dispatch.run(ada.toolset._workspace, caller, request).result

    with pytest.raises(Refusal, match="may take back 'mid'"):
        take_back("cy", "mid")
    assert take_back("ada", "low")["state"] == "returned"


def test_a_repeat_logs_nothing(ada):
    ada.create("a", top=goal("a"))
    first = give(ada, "part", "top", "bob", 2, statement="A part", parent_ids=["a"])
    length = ada.log_length()
    assert give(ada, "part", "top", "bob", 2, statement="A part", parent_ids=["a"]) == first
    assert ada.log_length() == length


def test_pausing_a_goal_pauses_those_under_it(tree, ada, bob, cy):
    ada.call("steer", node_id="mid", mode="paused")
    assert cy.next()["rationale"].startswith("'mid' is paused")
    assert cy.next(goal_id="low")["reason"] == "blocked_frontier"
    assert shares(ada, "state") == {"top": "open", "mid": "paused", "low": "paused"}
    assert ada.next()["node_id"].startswith("a")
    ada.call("steer", node_id="mid", mode="normal")
    assert cy.next()["node_id"].startswith("c")


def test_subagents_that_share_a_name_work_by_goal_id(ada):
    ada.create("a", "b", top=goal("a", "b", budget=5), part=goal("a", "b"))
    give(ada, "part", "top", "investigator", 1)
    assert "'top' has handed out 'part'" in ada.next()["rationale"]
    [node_id] = offered(ada, goal_id="part")
    ada.record(**{node_id: 1})
    assert ada.next(goal_id="part")["reason"] == "budget_spent"
    assert ada.next()["reason"] == "blocked_frontier"


def test_work_outside_the_tree_is_still_offered(tree, ada, bob):
    ada.create("loose")
    ada.record(a1=1, a2=1, a3=1)
    assert offered(ada) == ["loose"]


def test_a_plain_goal_keeps_its_budget_without_any_delegation(ada):
    ada.create("a", "b", "c", top=goal("a", "b", "c", budget=2))
    ada.record(**dict.fromkeys(offered(ada), 1))
    assert ada.next()["reason"] == "budget_spent"
    assert "delegation" not in ada.call("get_goal_status")


def test_a_search_stops_at_what_it_was_given(ada, bob):
    settings = answers("q", "q1", "q2", "q3") | answers("r", "r1", "r2")
    ada.create(**settings, top=goal(budget=9), fast=goal(questions=["q", "r"], metric=SECONDS))
    give(ada, "fast", "top", "bob", 2)
    assert ada.next()["reason"] == "awaiting_evidence"
    bob.record(**{node_id: {"value": 5 + i} for i, node_id in enumerate(offered(bob))})
    ending = bob.next()
    assert (ending["reason"], ending["best"]["value"]) == ("budget_spent", 5)
    assert shares(ada, "spent") == {"top": 2, "fast": 2}


def test_two_searches_over_ranges_do_not_pay_for_one_another(ada, bob):
    x, y = ({"ranges": {name: {"min": 0, "max": 1}}, "metric": SECONDS} for name in "xy")
    ada.create(top=goal(budget=5, **x), part=goal(budget=9, **y), plain=goal("a"), a={})
    give(ada, "part", "top", "bob", 2)
    give(ada, "plain", "top", "cy", 1)
    for lab in ada, bob:
        lab.record(**{node_id: {"value": 1} for node_id in offered(lab)})
    assert shares(ada, "spent") == {"top": 4, "part": 2, "plain": 0}


def test_a_parents_trials_are_not_charged_to_a_sub_goal_that_shares_their_answers(ada):
    search = {"questions": ["q"], "ranges": {"x": {"min": 0, "max": 1}}, "metric": SECONDS}
    ada.create(**answers("q", "q1", "q2"), top=goal(budget=5, **search), part=goal("q1", "a"), a={})
    give(ada, "part", "top", "bob", 2)
    ada.record(**{node_id: {"value": 1} for node_id in offered(ada)})
    assert shares(ada, "spent") == {"top": 3, "part": 0}


def test_a_sub_goal_keeps_to_its_own_budget_too(ada, bob):
    ada.create("a", "b", top=goal(), part=goal("a", "b", budget=1))
    [warning] = ada.full("delegate", **handing("part", "top", "bob", 5))["warnings"]
    assert "a budget of its own, 1" in warning
    ada.call("delegate", goal_id="part", take_back=True)
    assert len(offered(bob, goal_id="part")) == 1


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_agents_that_do_as_they_are_told_never_overspend(ada, bob, cy, seed):
    rng, labs = random.Random(seed), {"ada": ada, "bob": bob, "cy": cy}
    nodes = [f"n{i}" for i in range(24)]
    parts = {f"g{i}": goal(*rng.sample(nodes, rng.randint(1, 6))) for i in range(6)}
    ada.create(*nodes, top=goal(*nodes, budget=14), **parts)
    give(ada, "g0", "top", "bob", 6)
    leased, recorded = [], 0
    for _ in range(80):
        agents = shares(ada, "agent")
        goal_id = rng.choice(sorted(agents))
        lab, move = labs[agents[goal_id] or "ada"], rng.random()
        if move < 0.45:
            terms = rng.choice(sorted(parts)), goal_id, rng.choice(sorted(labs)), rng.randint(1, 4)
            lab.toolset.call("delegate", handing(*terms))  # Many are refused.
        elif move < 0.5:
            lab.toolset.call("delegate", {"goal_id": goal_id, "take_back": True})
        elif move < 0.75:
            target = lab.next(goal_id=rng.choice([None, goal_id]))
            leased += [(lab, target["node_id"])] if target["node_id"] else []
        elif leased:
            lab, node_id = leased.pop(rng.randrange(len(leased)))
            lab.record(**{node_id: 1})
            recorded += 1
        top = ada.call("get_goal_status")["delegation"][0]
        assert (top["spent"], top["leased"]) == (recorded, len(leased))
        assert top["spent"] + top["leased"] + top["handed_out"] + top["budget_left"] == 14


def test_a_goal_with_a_baseline_pays_once_for_each_change(ada, bob):
    ada.create("base", top=goal(budget=5), faster=goal(metric=SECONDS | {"baseline": "base"}))
    give(ada, "faster", "top", "bob", 2)
    bob.record(base={"value": 10})
    for left, value in (1, 9), (0, 11):
        reply = bob.call("record_evidence", node_id=f"at{value}", statement="Try", value=value)
        assert reply["budget_left"] == left
    assert bob.next()["reason"] == "budget_spent"
    assert shares(ada, "spent") == {"top": 2, "faster": 2}


def test_a_flaky_diagnosis_pays_for_each_run(ada, bob):
    diagnose = {"good": ["q1", "r1"], "bad": ["q2", "r2"], "flaky": True}
    settings = answers("q", "q1", "q2") | answers("r", "r1", "r2")
    ada.create(**settings, top=goal(budget=9), cause=goal(diagnose=diagnose))
    give(ada, "cause", "top", "bob", 3)
    while (target := bob.next())["status"] == "SELECTED":
        bob.call("record_evidence", node_id=target["node_id"], runs=target["runs"], failures=1)
    assert target["reason"] == "budget_spent"
    assert shares(ada, "spent") == {"top": 3, "cause": 3}


def test_the_briefing_shows_the_tree_and_the_readers_own_work(tree, ada, cy):
    cy.record(c1=1)
    page = cy.call("resume")["markdown"]
    assert (
        "## Who has what\n\n"
        "- top: ada (open; 1 spent of 8, 4 handed out, 3 left)\n"
        "- → mid: bob (open; 1 spent of 5, 1 handed out, 3 left)\n"
        "- → → low: cy (open; 1 spent of 2, 1 left)\n"
    ) in page
    assert "- Test c" in page
    assert "- Test a" not in page


def test_the_tree_survives_export_import_and_time_travel(tree, ada, cy, shared_store, tmp_path):
    def run(db, *args):
        result = CliRunner().invoke(app, ["--db-path", str(db), *args], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    cy.record(c1=1)
    with ada.store() as store:
        then = store.log.end()[1]
    assert "low is back, after 1 experiment" in run(shared_store, "delegate", "low", "--take-back")
    assert shares(ada, "state", as_of=then)["low"] == "open"
    assert "delegated low to cy" in run(shared_store, "log")
    (log := tmp_path / "log.jsonl").write_text(run(shared_store, "export"))
    run(copy := tmp_path / "copy.db", "import", str(log))
    imported = json.loads(run(copy, "call", "get_goal_status"))
    assert imported["delegation"] == ada.call("get_goal_status")["delegation"]

"""What proofs, the briefing and the learning path say is true of the results."""

import random
from itertools import product

import pytest
from lab import answers, at, goal, on

from hypotree.planning.search.state import SearchState


def why(lab, node_id=None, **arguments):
    return lab.call("explain", node_id=node_id, **arguments)["text"]


def pages(lab):
    return [lab.call(tool)["markdown"] for tool in ("resume", "generate_learning_path")]


def ms(target=None):
    return {"name": "ms", "direction": "min", "target": target}


def test_a_retraction_and_its_reason_reach_whoever_takes_over(lab):
    lab.create("a")
    lab.retract(lab.record(a=1), reason="the timer misses child processes")
    for text in (*pages(lab), why(lab, "a"), lab.nodes(search="timer")["a"]["match"]):
        assert "retracted: the timer misses child processes" in text


def test_so_does_one_that_took_its_combination_with_it(lab):
    lab.create("a", "b")
    lab.combine("a", "b", success=0)
    lab.retract(1, reason="wrong branch")
    [found] = lab.full("list_nodes", search="branch")["warnings"]
    for text in (*pages(lab), why(lab, parent_ids=["a", "b"]), found):
        assert "wrong branch" in text


@pytest.mark.slow
def test_why_not_says_what_the_results_add_up_to(lab):
    lab.create("a")
    lab.record(a=at(1, 1))
    lab.record(a=at(3, 0))
    for status in ("VERIFIED", "NEEDS_REVISION"):
        text = why(lab, "a", why_not=status)
        assert "add up to a failure at depth 3" in text
        assert "any depth" not in text
        assert "up to something" not in text


@pytest.mark.slow
def test_why_not_shows_the_value_that_missed(lab):
    lab.create("a", G=goal("a", metric=ms(100)))
    lab.record(a={"value": 150})
    assert "ms at 150, but G asks for 100 or less" in why(lab, "G", why_not="VERIFIED")


def test_why_names_the_reason_that_lists_name(lab):
    lab.create("p", "q", n=on("p"))
    lab.link("q", "n", "REFINEMENT")
    lab.record(p=0, q=0)
    assert lab.nodes()["n"]["why"] == "base_is_dead"
    assert lab.call("explain", node_id="n")["proof"][1]["rule"] == "base_is_dead"


def test_with_no_target_a_result_is_best_or_beaten(lab):
    lab.create(**answers("v", "base", "fast"), G=goal(questions=["v"], metric=ms()))
    lab.record(base={"value": 200}, fast={"value": 60})
    for text in (*pages(lab), why(lab, "base") + why(lab, "fast")):
        assert "beaten by fast (ms 60)" in text
        assert "the best so far for G" in text
        assert "short" not in text
        assert "none of these" not in text


def test_an_untested_rival_is_not_needed(lab):
    lab.create(**answers("q", "a", "b"))
    lab.record(a=1)
    assert "Not needed: b" in pages(lab)[0]


def test_a_perfect_record_says_what_it_cannot_exclude(lab):
    lab.create(a={"evidence_regime": "stochastic", "target_metric": 1})
    [warning] = lab.full("record_evidence", node_id="a", samples=[1] * 50)["warnings"]
    assert "failure rate of up to 5.8%" in warning


def test_the_command_line_takes_metrics_alone_and_combinations(cli):
    cli.load(
        "hypotheses: {a: a, b: b, G: {statement: G, is_goal: true, parent_ids: [a], "
        "metric: {name: ms, direction: min}}}"
    )
    output = cli("record", "a", "--metric", "ms=50")
    assert "a ms 50" in output
    assert "best so far" in output
    assert "no search asks for a+b" in cli("why-not", "a", "b", "offered")
    assert "no search asks for a+b" in cli("why", "a", "b")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_the_rules_leave_out_what_the_search_leaves_out(lab, seed):
    rng = random.Random(seed)
    questions = {q: [f"{q}0", f"{q}1"] for q in "abc"}
    for question, ids in questions.items():
        lab.create(**answers(question, *ids))
    lab.create(G=goal(questions=list(questions)))
    for size in (2, 3, 3):
        members = [rng.choice(questions[q]) for q in rng.sample("abc", size)]
        lab.combine(*members, success=rng.choice([0, 0, 0.5]))
    lab.override(rng.choice(questions["a"]), rng.choice(["BLOCKED", "INVALIDATED", "VERIFIED"]))
    with lab.store() as store:
        state = SearchState(store, store.graph.node("G"))
        searched = {tuple(state.assignment(row).values()) for row in state.space.some_open(8)}
    assert searched == {
        ids
        for ids in product(*questions.values())
        if "nothing excludes" in why(lab, parent_ids=ids, why_not="offered")
    }


def test_a_cause_is_proved_from_the_runs_that_show_it(lab):
    lab.create(**answers("a", "A", "a", testable=False), **answers("b", "B", "b", testable=False))
    failure = lab.combine("A", "B", success=0)
    lab.combine("a", "B", success=1)
    lab.combine("A", "b", success=1)
    for node_id in ("A", failure):
        reply = lab.call("explain", node_id=node_id)
        assert "A+B failed, and B+a, which differs only in A, worked  [causes.lp:" in reply["text"]
        assert ("the number" in reply["text"], reply["evidence_ids"]) == (False, [1, 2, 3])


def test_no_override_is_blamed_for_a_checks_lack_of_a_verdict(lab):
    lab.create("a", k={"predicts": {"a": "usually"}, "observed": "yes"})
    text = why(lab, "k", why_not="needs_revision")
    assert "k is a check or a clue" in text
    assert "override" not in text


def test_the_briefing_tells_of_a_tie_and_never_rounds_up_to_the_confidence(lab):
    lab.create(**answers("q", "a", "b"), G=goal(explains="q"))
    assert "One of several equally likely: a, at 50%" in pages(lab)[0]
    lab.create(k={"predicts": {"a": 0.9475, "b": 0.0525}, "observed": "yes"})
    assert "Likeliest: a, at 94.7% (it asks for 0.95)" in pages(lab)[0]


def test_the_briefing_tells_a_large_value_from_its_target(lab):
    lab.create(**answers("q", "a", "b"), G=goal(questions=["q"], metric=ms(1_000_000)))
    lab.call("record_evidence", node_id="a", value=1_000_001)
    assert "ms 1000001, target 1000000" in pages(lab)[0]

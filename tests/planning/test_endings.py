"""Work ends only when it must, and the ending says what is true."""

import random
from itertools import product

import pytest
from lab import Lab, answers, goal

MS = {"name": "ms", "direction": "min"}


def play(lab, score, *, wire=False):
    """Do as told until the work ends. `score` takes a tuple of answers."""
    for _ in range(300):
        step = lab.next()
        if not (members := step.get("parent_ids") or (step["node_id"] and [step["node_id"]])):
            return step
        success = score(tuple(sorted(members)))
        node_id = lab.combine(*members, success=success, depth=step["min_depth"] or 0)
        if wire and success == 1 and len(members) > 1:
            lab.link(node_id, "G", "ALTERNATIVE")
    raise AssertionError("The work never ended.")


def clashing_world(seed):
    """Questions, and a score under which answers pass alone and some pairs clash."""
    rng = random.Random(seed)
    questions = {q: [f"{q}{i}" for i in range(rng.randint(2, 3))] for q in "abc"}
    pairs = [{x, y} for p, q in ("ab", "ac", "bc") for x in questions[p] for y in questions[q]]
    clashes = rng.sample(pairs, rng.randint(2, 6))
    rows = list(product(*questions.values()))
    winners = rng.sample(rows, rng.randint(0, 3))

    def score(members):
        if any(clash <= set(members) for clash in clashes):
            return 0
        return 1 if len(members) == 1 or members in winners else 0.5

    return questions, score, any(score(row) == 1 for row in rows)


def search_a_clashing_world(seed):
    questions, score, is_solvable = clashing_world(seed)
    with Lab(seed=seed) as lab:
        for question, ids in questions.items():
            lab.create(**answers(question, *ids, testable=seed % 3 > 0))
        lab.create(G=goal(questions=list(questions), target_metric=0.9))
        end = play(lab, score)
        assert (end["reason"] == "all_goals_met") == is_solvable, end["rationale"]
        if not is_solvable:
            probe = lab.call("suggest_discriminating_experiment").get("parent_ids") or ()
            assert len(probe) < len(questions) or "+".join(sorted(probe)) in lab.statuses()


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_a_search_among_clashing_pairs_ends_unmet_only_if_nothing_passes(seed):
    search_a_clashing_world(seed)


@pytest.fixture
def convicted(lab):
    """`a0` is convicted, and passes only with `b1`."""
    lab.create(**answers("a", "a0", "a1"), **answers("b", "b0", "b1"))
    lab.record(a0=1, a1=1, b0=1, b1=1)
    lab.combine("a0", "b0", success=0)
    lab.combine("a1", "b0", success=0.5)
    lab.combine("a1", "b1", success=0.5)
    lab.expect(a0="INVALIDATED")
    return lab


def test_a_search_appeals_before_it_gives_up(convicted):
    lab = convicted
    lab.create(G=goal(questions=["a", "b"], target_metric=0.9))
    assert lab.next()["parent_ids"] == ["a0", "b1"]
    assert lab.next()["reason"] == "awaiting_evidence"
    lab.call("release_claims")
    assert "was blamed for a failure" in lab.next()["rationale"]
    lab.combine("a0", "b1", success=1)
    lab.expect(G="VERIFIED", a0="VERIFIED")


def test_a_search_appeals_before_a_dead_question(convicted):
    lab = convicted
    lab.create(G=goal(questions=["a", "b"], target_metric=0.9))
    lab.record(a1={"success": 0, "depth": 1})
    assert lab.next()["parent_ids"] == ["a0", "b1"]
    lab.combine("a0", "b1", success=0)
    assert lab.next()["reason"] == "dead_question"


@pytest.mark.parametrize(("result", "ending"), [(1, "all_goals_met"), (0, "unreachable_goal")])
def test_a_plain_goal_appeals_before_it_is_called_unreachable(convicted, result, ending):
    lab = convicted
    lab.create(G=goal("a0"))
    assert lab.next()["parent_ids"] == ["a0", "b1"]
    lab.combine("a0", "b1", success=result)
    assert lab.next()["reason"] == ending


def test_answers_that_fell_short_alone_are_still_combined(lab):
    lab.create(**answers("a", "a0", "a1"), **answers("b", "b0", "b1"), G=goal(questions=["a", "b"]))
    lab.record(a0=0.5, a1=0.5)
    assert play(lab, lambda m: 1 if m == ("a1", "b0") else 0.5)["reason"] == "all_goals_met"


def test_an_ending_says_what_was_left_out_and_why(lab):
    lab.create(
        **answers("a", "a0", "a1", "a2", testable=False),
        **answers("b", "b0", "b1", testable=False),
        G=goal(questions=["a", "b"]),
    )
    lab.record(a0=0)
    lab.override("a1", "BLOCKED")
    words = play(lab, lambda _: 0.5)["rationale"]
    assert "Of 6 combinations, it tried 2. It left out 'a0', assuming" in words
    assert "'a1' as blocked" in words
    lab.override("a0", "UNTESTED")
    lab.override("a1", "UNTESTED")
    assert "Every combination of the listed" in play(lab, lambda _: 0.5)["rationale"]


@pytest.mark.parametrize("result", [0, {"value": 7}])
@pytest.mark.parametrize(
    "fields",
    [
        {"questions": ["idea"], "budget": 30},
        {"parent_ids": ["a", "b"], "edge_type": "ALTERNATIVE"},
    ],
)
@pytest.mark.parametrize("metric", [MS, MS | {"target": 1}])
def test_an_open_question_asks_for_another_answer(lab, metric, fields, result):
    lab.create(**answers("idea", "a", "b", exclusion_closed=False), G=goal(metric=metric) | fields)
    lab.record(a=result, b=result)
    end = lab.next()
    assert end["reason"] == "awaiting_hypotheses"
    assert "'idea' is open" in end["rationale"]
    assert (end.get("best", {}).get("confidence") or 0) < 1


def test_a_search_with_no_target_ends_with_its_best(lab):
    lab.create(**answers("version", "base", "fast"), G=goal(questions=["version"], metric=MS))
    lab.record(base={"value": 200}, fast={"value": 60})
    end = lab.next()
    assert (end["reason"], end["best"]["node_id"]) == ("empty_frontier", "fast")
    assert end["best"]["confidence"] == 1
    assert "taken as exact" in end["rationale"]


def test_a_plain_goal_with_no_target_ends_with_its_best(lab):
    lab.create("base", "fast", G=goal("base", "fast", edge_type="ALTERNATIVE", metric=MS))
    lab.record(base={"value": 200}, fast={"value": 60})
    end = lab.next()
    assert (end["reason"], end["best"]["node_id"]) == ("empty_frontier", "fast")
    assert "no target" in end["rationale"]
    assert lab.call("get_goal_status")["goals"][0]["best"] == end["best"]


def test_what_was_measured_for_another_metric_is_offered_again_at_no_cost(lab):
    size = {"name": "bytes", "direction": "min"}
    lab.create(**answers("q", "a", "b"), G=goal(questions=["q"], metric=size, budget=2))
    lab.record(a={"value": 540}, b={"value": 900})
    lab.call("revise_graph", amend={"node_id": "G", "metric": MS})
    assert lab.call("get_goal_status")["goals"][0]["experiments"] == 0
    for _ in "ab":
        step = lab.next()
        assert "needs its 'ms'" in step["rationale"]
        lab.record(**{step["node_id"]: {"value": {"a": 4, "b": 1}[step["node_id"]]}})
    assert lab.next()["best"]["node_id"] == "b"


def test_a_plain_target_names_the_metric_that_is_missing(lab):
    right = {"name": "acc", "direction": "max", "target": 0.9}
    lab.create("m", fast=goal("m", metric=MS | {"target": 100}), right=goal("m", metric=right))
    lab.record(m={"metrics": {"ms": 50}})
    assert "needs its 'acc'" in lab.next()["rationale"]
    assert lab.next(goal_id="fast")["rationale"] == "The goal 'fast' is met."


@pytest.mark.parametrize("regime", ["deterministic", "stochastic"])
def test_one_noisy_batch_each_gives_no_sure_winner(lab, regime):
    rng = random.Random(0)
    fields = {"questions": ["q"], "metric": MS, "evidence_regime": regime, "budget": 2}
    lab.create(**answers("q", "a", "b"), G=goal(**fields))
    for node_id, drift in (("a", 100), ("b", 103)):
        lab.record(**{node_id: {"samples": [rng.gauss(drift, 1) for _ in range(30)]}})
    end = lab.next()
    assert end["best"]["confidence"] is None
    assert "may be luck" in end["rationale"]


def test_confidence_allows_for_the_noise_between_batches(lab):
    lab.create(**answers("q", "a", "b"), G=goal(questions=["q"], metric=MS))
    for node_id, drift in (("a", 100), ("a", 102), ("b", 105)):
        lab.record(**{node_id: {"samples": [drift - 0.1, drift + 0.1] * 15}})
    assert 0.5 < lab.next()["best"]["confidence"] < 0.9


def test_a_goal_that_waits_to_be_wired_to_a_winner_gets_its_appeal(convicted):
    convicted.create(G=goal())
    assert play(convicted, lambda _: 1, wire=True)["reason"] == "all_goals_met"


def test_a_goal_that_is_met_by_elimination_says_so(lab):
    lab.create(**answers("a", "a0", "a1"), G=goal("a1"))
    lab.record(a0=0)
    assert "No test confirmed 'a1': that is deduced by elimination" in lab.next()["rationale"]
    lab.record(a1=1)
    assert lab.next()["rationale"] == "Every goal is met."


def test_a_noisy_miss_is_measured_again_before_the_goal_is_given_up(lab):
    lab.create(a={"evidence_regime": "stochastic"}, G=goal("a", metric=MS | {"target": 100}))
    for value in (150, 151):
        assert lab.next()["node_id"] == "a"
        lab.record(a={"value": value})
    assert lab.next()["reason"] == "unreachable_goal"

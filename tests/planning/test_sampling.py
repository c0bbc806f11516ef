from collections import Counter

from lab import Lab, answers, goal, on


def offers(lab, times):
    return Counter(lab.next(dry_run=True)["node_id"] for _ in range(times))


def test_one_seed_gives_one_order():
    def order(seed):
        with Lab(seed=seed) as lab:
            lab.create(*"abcdefghij")
            return [target["node_id"] for target in lab.call("get_next_targets", count=10)]

    assert order(1) == order(1) != order(2)


def test_each_of_k_open_answers_starts_at_one_in_k(lab):
    lab.create(**answers("q", "a", "b", "c", "d", "e"))
    assert lab.next(dry_run=True)["rationale"] == "20% likely"
    lab.record(a=0)
    target = lab.next()
    assert target["rationale"] == "25% likely"
    assert target["credible_interval"] == [0.008, 0.708]
    assert target["same_question_withheld"] == 3


def test_an_answer_that_opens_its_question_lowers_the_odds_of_all(lab):
    lab.create(**answers("q", "a", "b"))
    assert lab.next(dry_run=True)["rationale"] == "50% likely"
    lab.create(**answers("q", "c", exclusion_closed=False))
    assert lab.next(dry_run=True)["rationale"] == "25% likely"


def test_equal_answers_all_get_their_turn(lab):
    lab.create(**answers("q", "a", "b", "c"))
    assert min(offers(lab, 90)[answer] for answer in "abc") >= 15


def test_good_samples_draw_more_offers(lab):
    lab.create(good={"evidence_regime": "stochastic"}, bad={"evidence_regime": "stochastic"})
    for _ in range(4):
        lab.record(good=1, bad=0)
    assert offers(lab, 40)["good"] >= 37


def test_stated_odds_and_costs_order_the_work(lab):
    lab.create(
        dear={"exclusion_group": "q", "estimated_cost": 40, "prior": 0.6},
        cheap={"exclusion_group": "q", "estimated_cost": 1, "prior": 0.1},
        likely={"exclusion_group": "q", "estimated_cost": 2, "prior": 0.3},
    )
    assert offers(lab, 10) == {"likely": 10}
    lab.record(likely=0)
    assert offers(lab, 10) == {"cheap": 10}


def test_the_most_promising_node_of_a_large_frontier_is_never_missed(lab):
    lab.create(**{f"n{i}": {"estimated_cost": 0.1 if i == 333 else 10} for i in range(600)})
    assert offers(lab, 10) == {"n333": 10}


def test_a_large_batch_holds_one_answer_to_each_question(lab):
    lab.create(**{f"{q}.{a}": {"exclusion_group": str(q)} for q in range(120) for a in range(4)})
    batches = [lab.call("get_next_targets", count=100) for _ in range(2)]
    assert [len(batch) for batch in batches] == [100, 20]
    assert len({target["node_id"].split(".")[0] for batch in batches for target in batch}) == 120


def test_a_goal_limits_the_offers_to_its_premises_and_their_rivals(lab):
    lab.create("other", **answers("q", "a", "b"), k=on("a"), G=goal("k"))
    assert {lab.next(dry_run=True, goal_id="G")["node_id"] for _ in range(30)} == {"a", "b"}

import pytest
from lab import Lab, answers, goal
from properties import invariants

from hypotree.tools.dispatch import choose_tools

HASH = "ab" * 32
PROTOCOL = {"data": "a sample", "baseline": "main", "metric": "ms", "passes_at": 10, "fails_at": 20}


@pytest.fixture
def author(tmp_path, monkeypatch):
    def open_as(name):
        monkeypatch.setenv("HYPOTREE_AGENT", name)
        opened.append(Lab(tmp_path / "beliefs.db", preset="lab"))
        return opened[-1]

    opened = []
    yield open_as
    with opened[0].store() as store:
        invariants.check_against_whole_solve(store)
        invariants.check_against_replay(store)
        invariants.check_retracted_is_as_if_never_recorded(store)
        invariants.check_names_do_not_matter(store)
    for each in opened:
        each.toolset.close()


@pytest.fixture
def lab(author):
    first = author("first")
    first.create("a", "b")
    return first


def register(lab, node_id="a", **changed):
    return lab.call("register_protocol", node_id=node_id, **PROTOCOL | changed)["protocol_id"]


def newest(lab, node_id="a"):
    return lab.call("get_evidence_history", node_id=node_id)[0]


def test_presets_combine():
    full, both = (choose_tools(name, read_only=False) for name in ("full", "essential, lab"))
    assert "review_evidence" in both.keys() - full.keys()
    assert full.keys() < both.keys()


@pytest.mark.parametrize(
    ("fails_at", "result", "status"),
    [
        (20, {"value": 10}, "VERIFIED"),
        (20, {"samples": [5, 25]}, "EXHAUSTED"),
        (20, {"success": 1, "metrics": {"ms": 20}}, "INVALIDATED"),
        (5, {"value": 20}, "VERIFIED"),
        (5, {"value": 5}, "INVALIDATED"),
    ],
)
def test_the_criteria_judge_a_result(lab, fails_at, result, status):
    lab.record(a=result | {"protocol_id": register(lab, fails_at=fails_at)})
    lab.expect(a=status)


def test_noisy_results_are_judged_by_their_mean(lab):
    lab.create(noisy={"evidence_regime": "stochastic"})
    protocol_id = register(lab, "noisy")
    for value in (4, 14):
        lab.record(noisy={"value": value, "protocol_id": protocol_id})
    lab.expect(noisy="VERIFIED")


def test_lenient_criteria_do_not_meet_a_stricter_goal(lab):
    lab.create(fast=goal("a", metric={"name": "ms", "direction": "min", "target": 5}))
    lab.record(a={"value": 8, "protocol_id": register(lab)})
    lab.expect(a="EXHAUSTED", fast="UNTESTED")


def test_a_changed_protocol_shows_and_judges_nothing_again(lab):
    strict = register(lab)
    assert register(lab) == strict
    lab.record(a={"value": 25, "protocol_id": strict})
    assert "protocol_changed" not in newest(lab)
    register(lab, passes_at=30, fails_at=40)
    lab.expect(a="INVALIDATED")
    assert newest(lab)["protocol_changed"]
    assert "has been changed" in lab.call("explain", node_id="a")["text"]
    assert [each["version"] for each in lab.call("get_protocols", node_id="a")] == [2, 1]


def test_a_late_protocol_shows(lab):
    result = {"value": 1, "protocol_id": register(lab), "observed_at": "1h"}
    assert "registered after" in lab.full("record_evidence", node_id="a", **result)["warnings"][0]
    assert newest(lab)["protocol_late"]


def test_a_protocol_needs_its_own_node_and_a_number(lab):
    cited = {"protocol_id": register(lab)}
    assert "no protocol" in lab.refusal("record_evidence", node_id="b", value=1, **cited)
    assert "judges 'ms'" in lab.refusal("record_evidence", node_id="a", success=1, **cited)
    tie = PROTOCOL | {"fails_at": 10}
    assert "must differ" in lab.refusal("register_protocol", node_id="a", **tie)


def test_an_unknown_attestation_is_recorded_with_a_warning(lab):
    reply = lab.full("record_evidence", node_id="a", success=1, attestation_id="made-up")
    assert "not attested" in reply["warnings"][0]
    assert newest(lab)["verified_by"] == "self_reported"


def test_nobody_reviews_their_own_result_even_after_it_is_moved(lab, author):
    mover, third = author("second"), author("third")
    lab.record(a=1)
    assert "cannot review" in lab.refusal("review_evidence", evidence_id=1, judgement="approved")
    lab.call("attach_source", evidence_id=1, location="https://example.org/a", sha256=HASH)
    third.call("review_evidence", evidence_id=1, judgement="approved")
    mover.retract(1, move_to="b")
    for each in (lab, mover):
        assert "cannot review" in each.refusal(
            "review_evidence", evidence_id=2, judgement="approved"
        )
    assert "no longer counts" in third.refusal(
        "review_evidence", evidence_id=1, judgement="approved"
    )
    moved = newest(lab, "b")
    assert ("reviews" in moved, moved["sources"][0]["sha256"]) == (False, HASH)


def test_an_earlier_mover_cannot_review(lab, author):
    mover = author("second")
    lab.record(a=1)
    mover.retract(1, move_to="b")
    lab.retract(2, move_to="a")
    assert "cannot review" in mover.refusal("review_evidence", evidence_id=3, judgement="approved")


def test_no_move_lifts_a_rejection(lab, author):
    reviewer = author("second")
    lab.record(a=1)
    reviewer.call("review_evidence", evidence_id=1, judgement="rejected")
    assert "already on 'a'" in lab.refusal("retract_evidence", evidence_ids=[1], move_to="a")
    lab.retract(1, move_to="b")
    reviewer.call("review_evidence", evidence_id=2, judgement="approved")
    lab.retract(2, move_to="a")
    assert [review["judgement"] for review in newest(lab)["reviews"]] == ["rejected"]
    reviewer.call("review_evidence", evidence_id=3, judgement="approved")
    assert [review["judgement"] for review in newest(lab)["reviews"]] == ["approved"]


def test_a_reviewers_latest_judgement_stands(lab, author):
    lab.record(a=1)
    reviewer = author("second")
    for judgement in ("approved", "rejected"):
        reviewer.call("review_evidence", evidence_id=1, judgement=judgement)
    assert [review["judgement"] for review in newest(lab)["reviews"]] == ["rejected"]


def test_steering_moves_the_navigator_and_no_belief(lab):
    assert not lab.full("steer", node_id="b", mode="pinned").get("changes")
    assert {lab.next(dry_run=True)["node_id"] for _ in range(10)} == {"b"}
    lab.call("steer", node_id="b", mode="paused")
    assert lab.frontier() == {"a"}
    lab.call("revise_graph", archive=["b"])
    lab.create("b")
    assert lab.frontier() == {"a", "b"}


def test_a_paused_goal_gives_up_only_what_no_other_needs(lab):
    lab.create("loose", one=goal("a", "b"), other=goal("b"))
    lab.call("steer", node_id="one", mode="paused")
    offered = lab.call("get_next_targets", count=5, dry_run=True)
    assert {target["node_id"] for target in offered} == {"b", "loose"}
    assert "paused" in lab.next(goal_id="one")["rationale"]
    lab.record(b=1, loose=1)
    assert "paused" in lab.next()["rationale"]
    lab.call("steer", node_id="one", mode="normal")
    assert lab.next()["node_id"] == "a"


def test_patience_runs_out_unless_there_is_a_new_best(lab):
    sizes = {f"size={n}": {"exclusion_group": "size"} for n in range(9)}
    metric = {"name": "ms", "direction": "min", "target": 0}
    lab.create(**sizes, fast=goal(questions=["size"], metric=metric, patience=2))
    for value in (5, 6, 4, 7, 4):
        lab.record(**{lab.next(goal_id="fast")["node_id"]: {"value": value}})
    done = lab.next(goal_id="fast")
    assert (done["reason"], done["best"]["value"]) == ("budget_spent", 4)
    assert "2 experiments set no new best" in done["rationale"]
    lab.call("revise_graph", amend=[{"node_id": "fast", "patience": 3}])
    assert lab.next(goal_id="fast")["status"] == "SELECTED"


def test_patience_goes_by_the_mean_and_not_by_one_lucky_result(lab):
    metric = {"name": "ms", "direction": "min", "target": 0}
    lab.create(**answers("q", *"tuvwxyz"), fast=goal(questions=["q"], metric=metric, patience=3))
    for node_id, ms in [("v", 40), ("v", 90), ("v", 95), ("w", 50), ("v", 30), ("x", 60)]:
        lab.record(**{node_id: {"value": ms}})
    assert lab.next(goal_id="fast", dry_run=True)["status"] == "SELECTED"
    lab.record(y={"value": 70})
    done = lab.next(goal_id="fast")
    assert (done["reason"], done["best"]["node_id"]) == ("budget_spent", "w")


def test_a_refutation_teaches(lab):
    lab.create("c", "d", any=goal("a", "b", "c", "d", edge_type="ALTERNATIVE", patience=1))
    lab.record(a=0.5, b=0)
    assert lab.next(dry_run=True)["status"] == "SELECTED"
    lab.record(c=0.4)
    assert lab.next()["reason"] == "budget_spent"

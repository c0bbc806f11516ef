import json
from random import Random

import pytest
from lab import answers
from properties import invariants

MS = {"name": "ms", "direction": "min", "baseline": "base"}


def start(lab, metric=MS, **fields):
    lab.create("base", G={"is_goal": True, "metric": metric, **fields})
    lab.record(base={"value": 200, "metrics": {"kb": 300}})


def change(lab, statement, value, **fields):
    return lab.call("record_evidence", statement=statement, value=value, **fields)


def progress(lab):
    return lab.call("get_goal_status")["goals"][0]


def test_one_change_is_one_call_with_a_short_reply(lab):
    start(lab, budget=50, constraints=[{"name": "kb", "max_ratio": 1.25}])
    arguments = {"statement": "Cache the parser", "value": 120.123456, "metrics": {"kb": 375}}
    text = lab.toolset.call("record_evidence", arguments)
    assert len(text.encode()) < 400
    reply = json.loads(text)
    assert (reply["node_id"], reply["verdict"], reply["budget_left"]) == ("c1", "keep", 49)
    assert reply["best"] == {
        "node_id": "c1",
        "value": 120.123456,
        "gain": 79.876544,
        "gain_percent": 39.9,
    }
    rejected = change(lab, "Slurp", 1, metrics={"kb": 376})
    assert (rejected["verdict"], rejected["why"]) == ("reject", "kb 376 is beyond the limit of 375")
    assert "kb at 376" in lab.call("explain", node_id="c2")["text"]


@pytest.mark.parametrize(
    ("direction", "gain", "values", "verdicts"),
    [
        ("max", "2%", [-5, -4.9, -4.81, 0, 0], "kdkd"),
        ("min", 0.2, [0.3, 0.1, 0.1, -1e-9, -1e20], "kddk"),
    ],
)
def test_values_compare_exactly_whatever_their_sign_and_size(
    lab, direction, gain, values, verdicts
):
    lab.create(
        "base", G={"is_goal": True, "metric": MS | {"direction": direction, "min_gain": gain}}
    )
    lab.record(base={"value": values[0]})
    found = [change(lab, str(value), value)["verdict"] for value in values[1:]]
    assert "".join(verdict[0] for verdict in found) == verdicts


def test_the_chain_is_judged_again_when_a_result_is_retracted(lab):
    start(lab)
    wrong = change(lab, "lucky", 100)["evidence_id"]
    assert change(lab, "real", 150)["verdict"] == "discard"
    lab.retract(wrong)
    found = progress(lab)
    assert [each["statement"] for each in found["kept"]] == ["real"]
    assert found["best"]["gain"] == 50
    assert "real (keep, value 150, gain 50)" in lab.call("resume")["markdown"]


def test_a_missing_number_is_asked_for_and_can_be_added(lab):
    start(lab, constraints=["correct = 1"])
    reply = change(lab, "Skip validation", 90)
    assert (reply["verdict"], reply["measure"]) == ("measure_again", "c1")
    assert "'correct'" in reply["why"]
    assert lab.call("record_evidence", node_id="c1", metrics={"correct": True})["verdict"] == "keep"


def test_a_measurement_of_the_best_carries_the_verdict_of_the_change_that_waits(lab):
    start(lab, evidence_regime="stochastic")
    assert change(lab, "drift", 150)["measure"] == lab.next()["node_id"] == "base"
    reply = lab.call("record_evidence", node_id="base", value=149)
    assert reply["node_id"] == "c1"
    for _ in range(12):
        if reply["verdict"] == "measure_again":
            reply = lab.call("record_evidence", node_id=reply["measure"], value=150)
    assert (reply["verdict"], reply["best"]["node_id"]) == ("discard", "base")


def test_drift_after_a_change_was_kept_does_not_undo_it(lab):
    start(lab, evidence_regime="stochastic")
    change(lab, "real", 190)
    lab.record(base={"value": 200.5}, c1={"value": 190.5})
    reply = change(lab, "idle", 185)
    while reply["verdict"] == "measure_again":
        reply = lab.call("record_evidence", node_id=reply["measure"], value=260)
    assert reply["best"]["node_id"] == "c1"
    assert reply["best"]["gain"] == 10


def test_patience_and_the_budget_end_the_loop(lab):
    start(lab, patience=2, budget=3)
    change(lab, "a", 210)
    assert lab.next()["reason"] == "awaiting_hypotheses"
    assert change(lab, "b", 210)["out_of_patience"]
    assert "patience" in lab.next()["rationale"]
    change(lab, "c", 100)
    step = lab.next()
    assert (step["reason"], step["best"]["node_id"]) == ("budget_spent", "c3")


def test_a_batch_is_judged_in_order_and_a_resend_counts_once(lab):
    start(lab)
    batch = [{"statement": "a", "value": 100}, {"statement": "b", "value": 150}, {"statement": "c"}]
    for _ in range(2):
        reply = lab.call("record_evidence", results=batch, request_id="night")
        assert [each["verdict"] for each in reply["recorded"]] == ["keep", "discard"]
    assert [*lab.nodes()] == ["base", "G", "c1", "c2"]


def test_an_idea_that_was_noted_earlier_becomes_a_change(lab):
    start(lab)
    lab.create("idea")
    assert lab.call("record_evidence", node_id="idea", goal_id="G", value=1)["verdict"] == "keep"


def test_what_if_judges_a_change_without_making_it(lab):
    start(lab)
    [moved] = lab.call("what_if", results=[{"statement": "a", "value": 1}])["changes"]
    assert (moved["to"], moved["why"]) == ("VERIFIED", "kept")
    assert [*lab.nodes()] == ["base", "G"]


def test_the_front_leaves_out_what_is_beaten_or_breaks_a_constraint(lab):
    objectives = [{"name": "ms", "direction": "min"}, {"name": "acc", "direction": "max"}]
    goal = {
        "is_goal": True,
        "questions": ["q"],
        "objectives": objectives,
        "constraints": "ms <= 50",
    }
    lab.create(**answers("q", *"abcde"), G=goal)
    measured = {"a": (10, 0.7), "b": (30, 0.9), "c": (40, 0.9), "d": (60, 1), "e": (10, 0.7)}
    lab.record(**{i: {"metrics": {"ms": ms, "acc": acc}} for i, (ms, acc) in measured.items()})
    assert [each["node_id"] for each in progress(lab)["front"]] == ["a", "e", "b"]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"metric": MS | {"baseline": "bsae"}}, "baseline of 'H': There is no node 'bsae'"),
        ({"metric": MS | {"baseline": "G"}}, "Name a hypothesis"),
        ({"metric": MS | {"min_gain": "lots"}}, "min_gain of 'H'"),
        ({"metric": MS | {"min_gain": -1}}, "is no gain"),
        ({"metric": MS | {"baseline": None, "min_gain": 1}}, "a baseline"),
        ({"metric": MS, "constraints": [{"name": "kb"}]}, "on 'kb' has no limit"),
        ({"metric": MS, "constraints": [{"name": "kb", "min": 2, "max": 1}]}, "allows nothing"),
        ({"metric": MS, "constraints": ["<= 5"]}, "constraints[0].name"),
        ({"metric": MS, "constraints": ["kb < 5"]}, "Use <="),
        ({"metric": MS, "constraints": ["kb <= much"]}, "constraints[0].max"),
        (
            {"metric": MS | {"baseline": None}, "constraints": {"name": "kb", "max_ratio": 2}},
            "no baseline",
        ),
        ({"constraints": ["kb <= 5"]}, "with a metric"),
        ({"objectives": [{"name": "ms", "direction": "min"}]}, "two or more"),
    ],
)
def test_a_mistaken_goal_is_refused_by_name(lab, fields, words):
    start(lab)
    goal = {"node_id": "H", "statement": "s", "is_goal": True} | fields
    assert words in lab.refusal("create_hypotheses", hypotheses=[goal])


@pytest.mark.parametrize(
    ("written", "meant"),
    [("mem_mb <= 2G", "mem_mb <= 2000"), ("time_ms <= 2k", "time_ms <= 2000")],
)
def test_a_limit_with_a_suffix_is_in_the_unit_of_its_name(lab, written, meant):
    lab.create("base", G={"is_goal": True, "metric": MS, "constraints": [written]})
    assert lab.call("get_goal_status")["goals"][0]["constraints"] == [meant]


def test_a_mistaken_change_is_refused_by_name(lab):
    lab.create("first")
    assert "no goal's metric has a baseline" in lab.refusal(
        "record_evidence", statement="s", value=1
    )
    start(lab)
    change(lab, "first", 100)
    lab.create("other")
    for fields, words in (
        ({"node_id": "c1"}, "already the change 'first'"),
        ({"builds_on": "other"}, "builds_on must be"),
        ({"builds_on": "c9"}, "no node 'c9'"),
        ({"node_id": "G"}, "cannot be a change"),
    ):
        assert words in lab.refusal("record_evidence", statement="s", value=1, **fields)
    assert "baseline of 'G'" in lab.refusal("revise_graph", archive="base")
    lab.create(H={"is_goal": True, "metric": MS})
    assert "Give goal_id" in lab.refusal("record_evidence", statement="s", value=1)


@pytest.mark.on_both_databases
@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 12))]
)
def test_any_night_of_changes_follows_from_the_log_alone(lab, seed):
    rng = Random(seed)
    regime = "stochastic" if seed % 2 else "deterministic"
    start(
        lab,
        MS | {"target": 150},
        evidence_regime=regime,
        constraints={"name": "kb", "max_ratio": 1.2},
    )
    lab.create("timer")
    for step in range(20):
        ids = [i for i in lab.nodes() if i not in ("G", "timer")]
        measured = {"value": rng.gauss(200 - 4 * step, 8), "metrics": {"kb": rng.gauss(300, 40)}}
        tool, arguments = rng.choice(
            [
                *[("record_evidence", {"statement": f"s{step}", **measured})] * 3,
                *[("record_evidence", {"node_id": lab.next(dry_run=True)["node_id"], **measured})]
                * 3,
                ("record_evidence", {"node_id": rng.choice(ids), "assumes": "timer", **measured}),
                ("record_evidence", {"node_id": rng.choice([*ids[1:], "timer"]), "success": 0}),
                ("retract_evidence", {"evidence_ids": rng.randint(1, step + 1)}),
                ("revise_graph", {"archive": rng.choice(ids)}),
                (
                    "revise_graph",
                    {"amend": {"node_id": "G", "metric": MS | {"baseline": rng.choice(ids)}}},
                ),
            ]
        )
        lab.toolset.call(tool, arguments)
        with lab.store() as store:
            invariants.check_against_whole_solve(store)
    assert "Baseline" in lab.call("resume")["markdown"]
    with lab.store() as store:
        invariants.check_against_replay(store)

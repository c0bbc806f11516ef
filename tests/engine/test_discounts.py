"""A discounted result stays in the log, and counts for nothing."""

import random
from dataclasses import replace

import pytest
from lab import Lab, answers, goal, on
from properties import invariants

from hypotree.asp.checking import check
from hypotree.asp.ruleset import RuleSet, builtin_rules
from hypotree.engine.replay import replay, scratch_store
from hypotree.model import times
from hypotree.store.sqlite import Sqlite

BY_LABEL = 'discount(Id, old_timer) :- label(Id, "source_ref", "bad").'
BY_INSTRUMENT = """
miscalibrated :- reading("scale", _, failed, _).
discount(Id, miscalibrated) :- label(Id, "source_ref", "bad"), miscalibrated.
"""


@pytest.fixture
def ruled(tmp_path):
    def open_with(text):
        (tmp_path / ".hypotree" / "rules").mkdir(parents=True, exist_ok=True)
        (tmp_path / ".hypotree" / "rules" / "local.lp").write_text(text)
        return Lab(tmp_path / "beliefs.db", project=tmp_path)

    return open_with


def investigate(lab, rng):
    """Records random results. Returns the ids of those from the bad source."""
    metric = {"name": "ms", "direction": "min", "target": 3}
    lab.create(
        *("scale", "p"),
        noisy={"evidence_regime": "stochastic"},
        child=on("p", "noisy"),
        **answers("a", "a0", "a1"),
        **answers("b", "b0", "b1", testable=False),
        G=goal("child"),
        S=goal(questions=["a", "b"], metric=metric),
    )
    bad = []
    for _ in range(25):
        subject = rng.choice(
            [
                {"node_id": rng.choice(["p", "noisy", "child", "a0", "a1"])},
                {"parent_ids": [rng.choice(["a0", "a1"]), rng.choice(["b0", "b1"])]},
            ]
        )
        outcome = rng.choice(
            [
                {"success": 0},
                {"success": 1},
                {"value": rng.randint(1, 9)},
                {"evidence_kind": "infra"},
            ]
        )
        source = rng.choice(["bad", "good"])
        fields = {
            "depth": rng.randrange(2),
            "supersedes": rng.random() < 0.15,
            "source_ref": source,
        }
        number = lab.call("record_evidence", **subject, **outcome, **fields)["evidence_id"]
        bad += [number] * (source == "bad")
    return bad


def believed(store):
    beliefs, findings = invariants.beliefs(store)
    return beliefs, {each for each in findings if each[0] != "discounted"}


@pytest.mark.parametrize("rules", [BY_LABEL, BY_INSTRUMENT], ids=["local", "across components"])
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 12))]
)
def test_a_discounted_result_is_as_if_retracted(ruled, rules, seed):
    with ruled(rules) as lab:
        bad = investigate(lab, random.Random(seed))
        lab.record(scale=0)
        with lab.store() as store, scratch_store() as twin:
            invariants.check_against_replay(store)
            invariants.check_against_whole_solve(store)
            kept = (
                replace(event, batch=1)
                for event in store.log.events()
                if not (event.type == "evidence_recorded" and event.payload.evidence.id in bad)
                and not (event.type == "rules_adopted" and event.payload.project)
            )
            replay(kept, twin)
            assert believed(store) == believed(twin)


def test_a_result_counts_again_once_the_rule_stops_firing(ruled):
    with ruled(BY_INSTRUMENT) as lab:
        lab.create("scale", "a")
        lab.record(a={"success": 0, "source_ref": "bad"})
        failure = lab.record(scale=0)
        lab.expect(a="UNTESTED")
        lab.retract(failure)
        lab.expect(a="INVALIDATED")
        lab.record(scale=0)
        lab.call("revise_graph", archive=["scale"])
        lab.expect(a="INVALIDATED")


def test_other_rules_read_only_the_results_that_count(ruled):
    with ruled(BY_LABEL + "\ndoubt(N, once_failed) :- reading(N, _, failed, _).") as lab:
        lab.create("a")
        lab.record(a={"success": 0, "source_ref": "bad"})
        lab.record(a=1)
        lab.expect(a="VERIFIED")


def test_results_age_as_the_date_is_logged(ruled, monkeypatch):
    with ruled("discount(Id, expired) :- age_days(Id, Days), Days > 30.") as lab:
        lab.create("a")
        lab.record(a=0)
        lab.expect(a="INVALIDATED")
        length, then, clock = lab.log_length(), times.now(), Sqlite.clock
        monkeypatch.setattr(Sqlite, "clock", lambda self: clock(self) + 31 * 86400)
        lab.expect(a="UNTESTED")
        lab.expect(a="UNTESTED")
        assert lab.log_length() == length + 1
        assert lab.nodes(as_of=then)["a"]["status"] == "INVALIDATED"


def test_assumptions_go_one_level_deep(lab):
    lab.create("clock", "timer", "fork", G=goal("fork"))
    lab.record(timer={"success": 1, "assumes": ["clock"]})
    for node_id, assumed, words in [
        ("fork", "timer", "one level"),
        ("clock", "fork", "one level"),
        ("fork", "fork", "cannot assume"),
        ("fork", "G", "cannot assume"),
        ("fork", "clok", "clock"),
    ]:
        assert words in lab.refusal("record_evidence", node_id=node_id, success=1, assumes=assumed)


def test_retracting_the_failure_of_an_assumption_brings_the_results_back(lab):
    lab.create("timer", "fork")
    lab.record(fork={"success": 1, "assumes": ["timer"]})
    failure = lab.record(timer=0)
    lab.expect(fork="UNTESTED")
    lab.retract(failure)
    lab.expect(fork="VERIFIED")
    with lab.store() as store:
        invariants.check_against_replay(store)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("discount(Id, x) :- reading(N, Id, _, _), failed(N, _).", "reading(Node, Id, failed, _)"),
        ("bad(N) :- dead(N). discount(Id, x) :- reading(N, Id, _, _), bad(N).", "single results"),
        ("discount(Id, x) :- reading(N, Id, _, _), combination(N).", "public predicate"),
        ("discout(Id, x) :- reading(_, Id, failed, _).", "discount(Id, Why)"),
        ("discount(Id) :- reading(_, Id, failed, _).", "discount(Id, Why)"),
        ('discount(Id) :- label(Id, "rig", "old").', "discount(Id, Why)"),
        ("warn(N, x) :- value(N, Number), Number > 1.", "value(Node, Name, Number)"),
        ("warn(N, x) :- reading(N, Id, _, _), tag(N, T), mentions(Id, T).", "double quotes"),
    ],
)
def test_the_check_says_what_to_write_instead(rule, words):
    assert words in check(RuleSet(builtin_rules().builtin, {"local.lp": rule})).errors[0].fix


def test_the_check_notes_that_a_node_cannot_be_discounted():
    def notes(rule):
        return [n.message for n in check(RuleSet(builtin_rules().builtin, {"a.lp": rule})).notes]

    assert any("both a node and" in note for note in notes('discount(N, old) :- tag(N, "x").'))
    assert notes('discount(Id, old) :- tag(N, "x"), reading(N, Id, _, _).') == []

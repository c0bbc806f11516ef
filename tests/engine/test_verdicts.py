import random
from contextlib import closing
from dataclasses import replace

import pytest
from lab import Lab, answers, goal
from properties.invariants import check_against_replay

from hypotree.asp.checking import check
from hypotree.asp.ruleset import RuleSet, builtin_rules
from hypotree.commands.transaction import Transaction
from hypotree.engine.adoption import adoption_of
from hypotree.engine.replay import replay
from hypotree.engine.verdict_facts import Measured
from hypotree.engine.verdicts import summarise
from hypotree.engine.workspace import Workspace
from hypotree.evidence import samples
from hypotree.model.callers import Caller
from hypotree.model.events import (
    CheckoutMoved,
    EdgeAdded,
    Event,
    EvidenceRecorded,
    NodeAmended,
    NodeDeclared,
)
from hypotree.model.evidence import Evidence, EvidenceKind, LiveRecord, LoggedEvidence, Override
from hypotree.model.nodes import Direction, Edge, Metric, Node, Regime, Status
from hypotree.project.identity import identify

RULES_OF_1_0 = RuleSet({})
CRASH = {"kind": EvidenceKind.INFRA}


def result(success, depth=0, **fields):
    return {"success": success, "depth": depth, **fields}


def standing(*entries, rules=None, **node_fields):
    """Each entry, later than the last, is a result's fields or the status of an override."""
    record = []
    for seq, entry in enumerate(entries, 1):
        time = f"{2000 + seq}-01-01T00:00:00.000000Z"
        if isinstance(entry, Status):
            record.append(Override("a", entry, "", seq, time, "ada"))
        else:
            evidence = Evidence(seq, "a", **{"observed_at": time} | entry)
            record.append(LoggedEvidence(evidence, seq, time, "ada", None))
    node = Node("a", "a claim", **node_fields)
    # The store hands a record over in no order.
    return summarise([Measured(node, LiveRecord.of(record[::-1]))], rules or builtin_rules())[0]


def read(*entries, **options):
    reading = standing(*entries, **options).reading
    return reading and (reading.verdict, reading.depth)


def sampled(*successes):
    return standing(*map(result, successes), evidence_regime=Regime.STOCHASTIC)


@pytest.mark.parametrize(
    ("target", "success", "verdict"),
    [
        (None, 0, "failed"),
        (None, 0.001, "short"),
        (None, 0.8, "short"),
        (None, 0.801, "passed"),
        (0.8, 0.8, "passed"),
        (0.3, 0.3, "passed"),
        (0.95, 0.9, "short"),
        (1, 1, "passed"),
    ],
)
def test_a_stated_bar_is_reached_and_the_default_exceeded(target, success, verdict):
    assert read(result(success), target_metric=target) == (verdict, 0)


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        pytest.param([(1, 0), (0, 0)], ("contested", 0), id="failure against a pass"),
        pytest.param([(0, 1), (1, 1)], ("contested", 1), id="pass against a failure"),
        pytest.param([(1, 2), (0, 1)], ("contested", 2), id="shallower failure"),
        pytest.param([(1, 1), (0, 2)], ("failed", 2), id="deeper failure"),
        pytest.param([(0, 1), (1, 2)], ("passed", 2), id="deeper pass"),
        pytest.param([(0, 2), (1, 1)], ("failed", 2), id="shallower pass"),
        pytest.param([(0, 2), (1, 1), (1, 1)], ("failed", 2), id="many shallower passes"),
        pytest.param([(0.5, 2), (1, 1)], ("short", 2), id="shallower pass after a shortfall"),
        pytest.param([(0.5, 1), (1, 1)], ("passed", 1), id="equal pass after a shortfall"),
        pytest.param([(1, 2), (0.5, 0)], ("short", 0), id="shortfall after a pass"),
        pytest.param([(1, 2), (1, 0)], ("passed", 2), id="quick repeat"),
        pytest.param([(1, 0), (0, 0), (0, 0)], ("failed", 0), id="a third fails"),
        pytest.param([(1, 0), (0, 0), (1, 0)], ("passed", 0), id="a third passes"),
    ],
)
def test_what_stands_inside_one_context(results, expected):
    assert read(*(result(*each) for each in results)) == expected


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"context_hash": "one"}, {"context_hash": "two"}),
        ({"git_commit": "c1"}, {"git_commit": "c2"}),
        ({"git_commit": "c1"}, {"git_commit": "c1", "git_changes": "edited"}),
        ({}, {"supersedes": True}),
    ],
)
def test_the_newest_result_stands_once_the_subject_has_changed(first, second):
    assert read(result(0, 2, **first), result(1, 0, **second)) == ("passed", 0)


def test_the_callers_context_outranks_the_commit():
    rig = {"context_hash": "rig"}
    results = result(1, git_commit="c1", **rig), result(0, git_commit="c2", **rig)
    assert read(*results) == ("contested", 0)


def test_returning_to_a_context_brings_its_results_back():
    one, two = {"context_hash": "one"}, {"context_hash": "two"}
    assert read(result(0, 2, **one), result(1, **two), result(1, **one)) == ("failed", 2)


def test_results_count_in_the_order_observed():
    assert read(result(1), result(0.5, observed_at="1999-01-01T00:00:00.000000Z")) == ("passed", 0)


@pytest.mark.parametrize(
    ("success", "needed", "verdict"), [(1, 13, "passed"), (0, 13, "failed"), (0.5, 8, "short")]
)
def test_samples_settle_once_the_posterior_is_sure(success, needed, verdict):
    assert sampled(*[success] * (needed - 1)).reading.verdict == "sampling"
    reading = sampled(*[success] * needed).reading
    assert (reading.verdict, reading.at_ceiling) == (verdict, False)


@pytest.mark.parametrize(
    ("success", "verdict"), [(0.85, "passed"), (0.78, "short"), (0.15, "failed")]
)
def test_fifty_unsure_samples_settle_by_their_mean(success, verdict):
    assert sampled(*[success] * 49).reading.verdict == "sampling"
    reading = sampled(*[success] * 50).reading
    assert (reading.verdict, reading.at_ceiling) == (verdict, True)


def test_the_posterior_starts_flat_and_adds_each_sample():
    found = sampled(1, 0.25, 0)
    assert (found.alpha, found.beta) == (2.25, 2.75)


def test_infrastructure_errors_count_only_since_the_last_result_or_override():
    found = standing(CRASH, result(1), CRASH, CRASH)
    assert (len(found.errors_in_a_row), found.reading.verdict, found.beta) == (2, "passed", 1)
    assert standing(CRASH, Status.UNTESTED).errors_in_a_row == ()


def test_an_override_hides_only_a_reading_that_disagrees():
    assert read(result(1, 2), Status.VERIFIED) == ("passed", 2)
    assert read(result(1, 2), Status.INVALIDATED) is None


def test_an_override_lasts_until_a_result_but_not_until_a_crash():
    assert standing(Status.VERIFIED, CRASH).override.status is Status.VERIFIED
    assert standing(Status.VERIFIED, result(0)).override is None


def test_reopening_discards_earlier_results():
    assert read(result(0, 2), Status.UNTESTED, result(1)) == ("passed", 0)


@pytest.mark.parametrize(
    ("success", "commit", "checkout", "stale"),
    [
        (1, "c1", "c2", True),
        (1, "c1", "c1", False),
        (0, "c1", "c2", False),
        (1, None, "c2", False),
        (1, "c1", None, False),
    ],
)
def test_only_a_pass_at_another_commit_is_stale(lab, success, commit, checkout, stale):
    lab.create("a")
    with lab.store(write=True) as store:
        transaction = Transaction(store, Caller("ada", "ada"))
        evidence = Evidence(1, "a", transaction.time, success=success, git_commit=commit)
        transaction.append(
            EvidenceRecorded(evidence), *map(CheckoutMoved, filter(None, [checkout]))
        )
        transaction.settle()
        assert store.beliefs.get("a").stale is stale


@pytest.mark.parametrize("regime", Regime)
@pytest.mark.slow
def test_the_rules_judge_successes_as_release_1_0_did(regime):
    rng = random.Random(0)
    for _ in range(150):
        scores = rng.choice([(0, 0.5, 1), (1, 1, 1, 1, 0), (0, 0, 0, 0.4), (0.55,)])
        count = rng.choice([15, 40, 60]) if regime is Regime.STOCHASTIC else rng.randint(1, 7)
        entries = [
            result(rng.choice(scores), rng.randrange(3), context_hash=rng.choice("aaab"))
            for _ in range(count)
        ]
        entries += rng.choice([[], [], [rng.choice(list(Status))]])
        fields = {"evidence_regime": regime, "target_metric": rng.choice([None, 0.63])}
        assert read(*entries, **fields) == read(*entries, rules=RULES_OF_1_0, **fields), entries


def test_the_margin_for_noise_is_students():
    low, high = samples.mean_bounds([1, 2, 3, 4, 5], 0.99)
    assert (low, high) == pytest.approx((3 - 2.6495, 3 + 2.6495), abs=1e-3)


def metric(name, direction="min", target=None):
    return {"metric": {"name": name, "direction": direction, "target": target}}


def test_a_bare_value_under_two_metrics_is_refused(lab):
    lab.create(
        "a",
        fast=goal("a", **metric("ms", target=100)),
        right=goal("a", **metric("acc", "max", 0.9)),
    )
    assert "ambiguous" in lab.refusal("record_evidence", node_id="a", value=50)
    assert "ambiguous" in lab.refusal(
        "record_evidence", node_id="a", value=50, metrics={"acc": 0.1}
    )
    assert "'ms', 'acc' in metrics" in lab.refusal("record_evidence", node_id="a", metrics={"x": 1})
    lab.record(a={"value": 50, "metrics": {"ms": 50, "acc": 0.1}})
    lab.expect(a="VERIFIED", fast="VERIFIED", right="UNTESTED")


@pytest.mark.parametrize("is_goal_first", [True, False])
def test_a_value_stays_with_the_metric_that_it_measured(lab, is_goal_first):
    lab.create("a")
    steps = [
        lambda: lab.create(G=goal("a", **metric("bytes", target=100))),
        lambda: lab.record(a={"value": 540}),
    ]
    for step in steps if is_goal_first else reversed(steps):
        step()
    lab.call("revise_graph", amend=[{"node_id": "G", **metric("seconds", target=600)}])
    lab.expect(G="UNTESTED")
    assert lab.next()["node_id"] == "a"
    lab.call("revise_graph", amend=[{"node_id": "G", **metric("bytes", target=600)}])
    lab.expect(G="VERIFIED")
    with lab.store() as store:
        check_against_replay(store)


def test_a_value_that_two_goals_meet_at_once_counts_for_neither(lab):
    lab.create("a")
    lab.record(a={"value": 50})
    goals = [
        {"node_id": name, "statement": name, **goal("a", **metric(name, target=100))}
        for name in ("ms", "euros")
    ]
    assert "counts for none" in lab.full("create_hypotheses", hypotheses=goals)["warnings"][0]
    lab.expect(ms="UNTESTED", euros="UNTESTED")


def test_values_in_a_log_of_1_0_take_the_metric_of_their_time(store_file, tmp_path):
    old = RuleSet(builtin_rules().without_early_stages.builtin)
    workspace = Workspace(identify(tmp_path, store_file))
    with closing(workspace), workspace.transaction(write=True) as store:
        transaction = Transaction(store, Caller("ada", "ada"))
        size = Node("G", "G", is_goal=True, metric=Metric("bytes", Direction.MIN, 100))
        for payloads in (
            [
                adoption_of(old),
                NodeDeclared(Node("a", "a")),
                NodeDeclared(size),
                EdgeAdded(Edge("a", "G")),
            ],
            [EvidenceRecorded(Evidence(1, "a", transaction.time, value=540))],
            [NodeAmended(replace(size, metric=Metric("seconds", Direction.MIN, 600)), "")],
        ):
            seq = store.log.end()[0] + 1
            events = [
                Event(n, seq, transaction.time, "ada", p) for n, p in enumerate(payloads, seq)
            ]
            replay(events, store)
        assert store.beliefs.get("G").status is Status.VERIFIED
    with Lab(store_file, project=tmp_path) as lab:
        lab.expect(G="UNTESTED")
        with lab.store() as store:
            assert store.records.get(1).evidence.metric_name == "bytes"


@pytest.mark.parametrize(
    ("fields", "results", "sentence"),
    [
        (
            metric("ms", target=100),
            [{"value": 120.5}],
            "measured ms at 120.5, but G asks for 100 or less  [judging.lp:",
        ),
        ({}, [{"success": 0.7}], "scored 0.7, but by default a pass is above 0.8  [judging.lp:"),
        (
            {},
            [result(0, 2), result(1, 1)],
            "passed at depth 1, which does not outweigh a miss at depth 2",
        ),
        (metric("ms"), [{"value": 60}], "measured ms at 60, and G has no target for that"),
    ],
)
def test_a_proof_has_the_numbers_that_decided(lab, fields, results, sentence):
    lab.create("a", G=goal("a", **fields))
    for each in results:
        lab.record(a=each)
    assert sentence in lab.call("explain", node_id="a")["text"]


def test_a_search_does_not_count_the_value_that_picked_a_candidate(lab):
    search = goal(questions=["q"], evidence_regime="stochastic", **metric("ms", target=100))
    lab.create(**answers("q", "a", "b"), G=search)
    lab.record(a={"samples": [1, 99, 101, 98, 102]})
    lab.expect(a="IN_PROGRESS", G="UNTESTED")
    lab.record(b={"samples": [80, 90, 91, 89]})
    lab.expect(b="VERIFIED", G="VERIFIED")


def write_rules(folder, name, text):
    (folder / ".hypotree" / "rules").mkdir(parents=True, exist_ok=True)
    (folder / ".hypotree" / "rules" / name).write_text(text)


def test_a_project_can_change_how_results_are_judged(open_lab, tmp_path):
    lenient = 'good(Node, Sample) :- score(Node, Sample, _), tag(Node, "draft").'
    write_rules(tmp_path, "judging.lp", builtin_rules().builtin["judging.lp"] + lenient)
    lab = open_lab()
    lab.create("final", sketch={"tags": ["draft"]})
    lab.record(final=0.3, sketch=0.3)
    lab.expect(final="EXHAUSTED", sketch="VERIFIED")


def test_a_file_that_only_shares_a_new_built_in_name_replaces_nothing(open_lab, tmp_path):
    write_rules(tmp_path, "judging.lp", 'good(N) :- tag(N, "x").\nconfirm(N, tagged) :- good(N).')
    lab = open_lab()
    lab.create("a", b={"tags": ["x"]})
    lab.record(a=1)
    lab.expect(a="VERIFIED", b="VERIFIED")


@pytest.mark.parametrize(
    ("file", "rule", "words"),
    [
        ("judging.lp", "good(N, S) :- sample(N, S), dead(N).", "`dead` is out of reach"),
        ("judging.lp", "refute(N, x) :- sample(N, _).", "`refute` is out of reach"),
        ("local.lp", "warn(N, x) :- misses(N, _, _).", "`misses` is known only to"),
    ],
)
def test_a_rule_cannot_read_across_the_two_solves(file, rule, words):
    builtin = builtin_rules().builtin
    report = check(RuleSet(builtin, {file: builtin.get(file, "") + rule}))
    assert words in report.errors[0].message

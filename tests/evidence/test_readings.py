import pytest

from hypotree.evidence.readings import PassCriteria, summarise_record
from hypotree.model.evidence import Evidence, EvidenceKind, LoggedEvidence, Override
from hypotree.model.nodes import Node, Regime, Status
from hypotree.model.readings import SHIPPED_THRESHOLDS

THRESHOLDS = SHIPPED_THRESHOLDS
CRASH = {"kind": EvidenceKind.INFRA}


def result(success, depth=0, **fields):
    return {"success": success, "depth": depth, **fields}


def standing(*entries, checkout=None, **node_fields):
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
    return summarise_record(
        record[::-1], PassCriteria.of(node, [], (), THRESHOLDS), THRESHOLDS, checkout
    )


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


def test_the_bar_is_the_nodes_own_else_the_highest_of_its_goals():
    goals = [Node("G", "", is_goal=True, target_metric=target) for target in (0.6, None, 0.7)]
    assert PassCriteria.of(Node("a", ""), goals, (), THRESHOLDS).height == 0.7
    assert PassCriteria.of(Node("a", "", target_metric=0.5), goals, (), THRESHOLDS).height == 0.5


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
def test_only_a_pass_at_another_commit_is_stale(success, commit, checkout, stale):
    assert standing(result(success, git_commit=commit), checkout=checkout).stale is stale

import json
from functools import reduce

import pytest
from lab import on

from hypotree.model.times import parse_time


def nested(levels):
    return reduce(lambda inner, _: {"k": inner}, range(levels), 1)


def test_structures_may_arrive_as_json_text_and_one_item_for_a_list(lab):
    lab.call("create_hypotheses", hypotheses='[{"node_id": "a", "statement": "[1]", "tags": null}]')
    child = {"node_id": 7, "statement": 123, "parent_ids": "a", "param_config": '{"lr": 1}'}
    [entry] = lab.call("create_hypotheses", hypotheses=json.dumps(child))
    expected = {"id": "7", "statement": "123", "parent_ids": ["a"], "param_config": {"lr": 1}}
    assert entry["node"].items() >= expected.items()
    assert lab.nodes()["a"]["statement"] == "[1]"


@pytest.mark.parametrize(
    ("success", "status"), [(True, "VERIFIED"), ("0.5", "EXHAUSTED"), (False, "INVALIDATED")]
)
def test_numbers_may_arrive_as_text_or_truth_values(lab, success, status):
    lab.create("7")
    lab.call("record_evidence", node_id=7.0, success=success, depth=2.0, claim_id=None)
    assert lab.statuses() == {"7": status}


def test_choices_are_read_in_any_case_and_ids_are_not(lab):
    lab.create("a", A=on("a", edge_type="refinement", evidence_regime="STOCHASTIC"))
    lab.override("A", "blocked")
    assert lab.statuses() == {"a": "UNTESTED", "A": "BLOCKED"}


@pytest.mark.parametrize(
    ("tool", "arguments", "hint"),
    [
        ("record_evidence", {"node_id": "a", "success": 1, "note": "n"}, "Did you mean 'notes'?"),
        ("get_next_targets", {"dryrun": True}, "'dryrun' is not a field. Did you mean 'dry_run'?"),
        ("add_edges", {"edges": [{"zzz": 1}]}, "The fields are src, dst, type."),
        ("create_hypotheses", {"hypotheses": [{"node_id": "b"}]}, "hypotheses[0].statement"),
        ("create_hypotheses", {"hypotheses": "[{broken"}, "should be an object"),
        ("record_evidense", {}, "Did you mean 'record_evidence'?"),
    ],
)
def test_a_mistake_is_named_with_what_was_meant(lab, tool, arguments, hint):
    lab.create("a")
    assert hint in lab.refusal(tool, **arguments)


@pytest.mark.parametrize(
    ("field", "most", "too_much"),
    [
        ("node_id", "x" * 256, "x" * 257),
        ("node_id", " x", " \n"),
        ("tags", ["x" * 256], ["x" * 257]),
        ("title", "x" * 128, "x" * 129),
        ("statement", "x" * 10_000, "x" * 10_001),
        ("statement", "\x01", "\0"),
        ("statement", "\U0001f9ea", "\ud83e"),
        ("target_metric", 1, 1.01),
        ("target_metric", 0.01, 0),
        ("estimated_cost", 1e300, float("inf")),
        ("param_config", nested(20), nested(21)),
        ("param_config", {"k": "x" * 65_000}, {"k": "x" * 66_000}),
        ("param_config", {"k": [10**30]}, {"k": [float("nan")]}),
        ("param_config", {"é": 1}, {"\ud83e": 1}),
    ],
    ids=lambda value: ascii(value)[:16],
)
def test_the_limits_of_a_hypothesis(lab, field, most, too_much):
    message = lab.refusal("create_hypotheses", hypotheses=[{"statement": "s", field: too_much}])
    assert message.startswith(f"hypotheses[0].{field}")
    assert len(message.encode()) < 300
    assert lab.call("create_hypotheses", hypotheses=[{"statement": "s", field: most}])[0]["created"]


@pytest.mark.parametrize(
    ("field", "most", "too_much"),
    [
        ("success", 1, 1.01),
        ("success", 0, -0.01),
        ("success", "1", "nan"),
        ("depth", 1000, 1001),
        ("depth", "2", 1.5),
        ("notes", "x" * 100_000, "x" * 100_001),
        ("metrics", {"k": 1e308}, {"k": float("inf")}),
        ("artifacts", ["x"] * 10_000, ["x"] * 10_001),
        ("count_next_targets", 100, 101),
        ("observed_at", "0001-01-01", "03/01/2026"),
    ],
    ids=lambda value: ascii(value)[:16],
)
def test_the_limits_of_a_result(lab, field, most, too_much):
    lab.create("a")
    result = {"node_id": "a", "success": 1}
    assert lab.refusal("record_evidence", **result | {field: too_much}).startswith(field)
    assert lab.call("record_evidence", **result | {field: most})["evidence_id"] == 1


def test_the_limits_of_a_request(lab):
    one = {"node_id": "a", "success": 1}
    assert "10000 items" in lab.refusal("record_evidence", results=[one] * 10_001)
    assert "16 MB" in lab.refusal("record_evidence", results=[one | {"notes": "x" * 10**5}] * 170)
    assert "16 MB" in lab.refusal("record_evidence", results=[one | {"notes": "触" * 10**5}] * 60)
    assert "nested too deeply" in lab.refusal("record_evidence", metrics=nested(100_000))
    assert lab.refusal("get_next_targets", count=101).startswith("count")


def test_a_refusal_lists_only_the_first_few_problems(lab):
    message = lab.refusal("create_hypotheses", hypotheses=[{}] * 1000)
    assert message.endswith("hypotheses[4].statement: Field required. And 995 more.")


@pytest.mark.parametrize("text", ["2026-03-01", "2026-03-01T00:00Z", "2026-03-01 02:00:00+02:00"])
def test_times_are_read_as_utc(text):
    assert parse_time(text) == "2026-03-01T00:00:00.000000Z"


def test_ages_count_back_from_now():
    ages = [parse_time(age) for age in ("1w", "2d", "47.5h", "90m ago", "1s")]
    assert ages == sorted(set(ages))


@pytest.mark.parametrize("text", ["01/03/2026", "yesterday", "", "99999999999w"])
def test_an_unclear_time_is_refused(lab, text):
    assert "not an unambiguous time" in lab.refusal("generate_learning_path", since=text)

import re

import pytest
from lab import answers, at, goal, on


def resume(lab, **arguments):
    return lab.call("resume", **arguments)["markdown"]


def section(lab, title, **arguments):
    return resume(lab, **arguments).partition(f"## {title}")[2].partition("\n\n## ")[0]


def odds(lab, title="Questions"):
    return {name: int(n) for n, name in re.findall(r"- (\d+)% (\w+)", section(lab, title))}


def test_rival_answers_share_their_likelihood(lab):
    lab.create(**answers("q", "a", prior=0.6), **answers("q", "b", "c"))
    assert "q (exclusive answers, closed" in resume(lab)
    assert odds(lab) == {"a": 60, "b": 20, "c": 20}
    lab.record(a=0)
    assert odds(lab) == {"a": 0, "b": 50, "c": 50}
    lab.record(b=0)
    assert odds(lab) == {"a": 0, "b": 0, "c": 100}
    assert "only the assumption that one of the listed answers" in section(lab, "Assumed or thin")


def test_an_open_question_keeps_a_share_for_what_is_missing(lab):
    lab.create(**answers("q", "a", "b", "c", exclusion_closed=False))
    assert "q (exclusive answers, open" in resume(lab)
    assert odds(lab) == {"a": 25, "b": 25, "c": 25, "none": 25}


DEAR_AND_NOISY = {"estimated_cost": 1000, "evidence_regime": "stochastic"}


@pytest.mark.parametrize(
    ("nodes", "results"),
    [
        (answers("q", "a", "b", exclusion_closed=False), {}),
        (answers("q", "a", "b", "c", exclusion_closed=False), {"b": 0, "c": 0}),
        (answers("q", "a", "b", exclusion_closed=False, prior=0.3), {}),
        (answers("q", "a", estimated_cost=1) | answers("q", "b", **DEAR_AND_NOISY), {"b": 1}),
        ({"a": {"prior": 0.9}, "b": {}}, {}),
    ],
)
def test_what_to_test_next_quotes_the_odds_that_are_listed_below(lab, nodes, results):
    lab.create(**nodes)
    for node_id, success in results.items():
        lab.record(**{node_id: success})
    quoted = re.findall(r"Test (\w+) \((\d+)% likely", section(lab, "What to test next"))
    listed = odds(lab) | odds(lab, "Independent")
    assert quoted
    assert [int(figure) for _, figure in quoted] == [listed[node_id] for node_id, _ in quoted]


def test_no_second_figure_is_quoted_for_a_reopened_or_searched_answer(lab):
    lab.create(**answers("a", "a0", "a1"), **answers("b", "b0", "b1"))
    lab.record(a0=1, b0=1)
    lab.combine("a0", "b0", success=0.5)
    assert re.findall(r"Test (\w+) \([^%\n]*\)", section(lab, "What to test next"))
    assert "%" not in section(lab, "What to test next")
    lab.create(**answers("x", "x0", "x1", estimated_cost=1), **answers("y", "y0", "y1"))
    lab.create(G=goal(questions=["x", "y"], estimated_cost=1000))
    proposed = section(lab, "What to test next", goal_id="G")
    assert "tested alone" in proposed
    assert not re.search(r"\(\d+% likely", proposed)


def test_independent_hypotheses_do_not_compete(lab):
    lab.create("a", "b", c={"prior": 0.9})
    lab.record(a=1)
    assert odds(lab, "Independent") == {"a": 100, "b": 50, "c": 90}


def test_evidence_shows_both_sides_without_what_was_retracted(lab):
    lab.create("a")
    lab.retract(lab.record(a={"success": 1, "notes": "wrong flask"}))
    lab.record(a={"success": 0, "notes": "it charred"})
    lab.record(a={"success": 1, "notes": "clean yield"})
    shown = section(lab, "Evidence")
    assert re.search(r"1 against, 1 for\n.*For: .*clean yield\n.*Against: .*it charred", shown)
    assert "wrong flask" not in shown
    assert "a both passed and failed" in section(lab, "Open conflicts")


def test_a_search_reports_its_best(lab):
    search = goal(questions=["x", "y"], metric={"name": "loss", "direction": "min", "target": 1})
    lab.create(**answers("x", "x1", "x2"), **answers("y", "y1", "y2"), G=search)
    lab.combine("x1", "y2", value=3.5)
    assert "Best so far: x1+y2 (loss 3.5, target 1)" in section(lab, "Goals")
    assert "together" in section(lab, "What to test next")


def test_since_tells_only_what_came_later(lab):
    lab.create("a", "b")
    lab.record(a=1)
    then = lab.call("get_evidence_history", node_id="a")[0]["recorded_at"]
    lab.create("c")
    lab.record(b=0)
    assert section(lab, "Changed since", since=then).splitlines()[2:] == [
        "- 1 result recorded",
        "- Added: c",
        "- b: UNTESTED → INVALIDATED (failed)",
    ]


def test_a_goal_narrows_it(lab):
    lab.create("mine", "other", G=goal("mine"), H=goal("other"))
    lab.record(other=1)
    assert "other" not in resume(lab, goal_id="G", since="1h")
    assert "not a goal" in lab.refusal("resume", goal_id="mine")


def test_it_repeats_and_changes_nothing(lab):
    lab.create(*"abcdefgh")
    before = lab.log_length()
    assert resume(lab) == resume(lab)
    assert (lab.log_length(), lab.call("get_active_claims")) == (before, [])


def test_warnings_are_in_their_rules_words(open_lab, tmp_path):
    rules = tmp_path / ".hypotree" / "rules"
    rules.mkdir(parents=True)
    (rules / "care.lp").write_text('%! hot: {N} may burn\nwarn(N, hot) :- tag(N, "hot").\n')
    lab = open_lab()
    lab.create(a={"tags": ["hot"]})
    assert "may burn" in section(lab, "Warnings")


@pytest.mark.parametrize("max_bytes", [500, 777, 1500, 4000])
def test_the_whole_reply_keeps_to_the_budget_and_counts_the_rest(lab, max_bytes):
    lab.create(**{f"n{i}": {"statement": '触"|媒' * 99} for i in range(40)}, G=goal("n0"))
    assert len(lab.toolset.call("resume", {"max_bytes": max_bytes}).encode()) <= max_bytes
    shown = section(lab, "Independent", max_bytes=max_bytes).count("\n- ")
    assert f"{40 - shown} claims" in resume(lab, max_bytes=max_bytes).rpartition("Left out")[2]


@pytest.mark.slow
def test_four_kilobytes_of_2000_nodes_hold_the_essentials(lab):
    nodes = {
        f"n{i}": {"exclusion_group": f"q{i // 4}", "statement": "Long. " * 60} for i in range(2000)
    }
    lab.create(**nodes, both=on("n0", "n4"), G=goal(*nodes, statement="Ship it"))
    lab.record(n0=1, n4=1, both=at(2, 0))
    lease = lab.call("get_next_targets", count=50)[0]
    page = resume(lab, max_bytes=4096)
    assert len(page.encode()) <= 4096
    for essential in ("G: Ship it", "both failed", lease["claim_id"], "next\n\n- Test", "Left out"):
        assert essential in page


def test_a_cause_is_reported_once_it_is_shown_and_a_conviction_is_not_yet_one(lab):
    for change in ("tz", "zip", "pool"):
        lab.create(**answers(change, f"old-{change}", f"new-{change}"))
    lab.combine("old-tz", "old-zip", "old-pool", success=1)
    lab.combine("new-tz", "new-zip", "new-pool", success=0)
    swap = lab.full("record_evidence", parent_ids=["old-tz", "new-zip", "new-pool"], success=1)
    assert "needs 'new-tz', but may need another" in swap["warnings"][0]
    assert "Causes found" not in resume(lab)

    while (step := lab.call("suggest_discriminating_experiment"))["status"] == "SUGGESTED":
        members = step["parent_ids"]
        lab.combine(*members, success=int(not {"new-tz", "new-zip"} <= set(members)))
    assert "'new-tz', 'new-zip' together" in step["rationale"]
    assert "A combination failed with new-tz, new-zip, and" in resume(lab)
    assert "together with 'new-zip'" in lab.full("explain", node_id="new-tz")["warnings"][0]

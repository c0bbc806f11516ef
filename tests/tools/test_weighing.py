from pathlib import Path

import pytest
from lab import answers, goal, on
from properties import invariants

from hypotree.evidence import posterior

CAUSES = answers("cause", "dns", "disk", "lock")
TOGETHER = answers("cause", "hash", "race", "clash", exclusive=False)
WHY = {"is_goal": True, "explains": "cause"}


def odds(lab, **arguments):
    reply = lab.call("weigh", question="cause", **arguments)
    return {each["node_id"]: each["probability"] for each in reply["hypotheses"]}


def clue(lab, statement="seen", **sides):
    return lab.full("observe", statement=statement, **sides)


def test_a_clue_moves_the_odds_and_no_status(lab):
    lab.create(**CAUSES)
    reply = clue(lab, "It stalls for five seconds", supports="dns")
    assert reply["result"]["odds"][0]["hypotheses"][0] == {"node_id": "dns", "probability": 0.6667}
    assert reply["changes"] == []
    assert lab.statuses() == dict.fromkeys(CAUSES, "UNTESTED")
    assert lab.call("get_goal_status")["total_nodes"] == 3
    assert "67% dns (UNTESTED); for: It stalls for five seconds" in lab.call("resume")["markdown"]
    assert [*lab.nodes(search="five seconds")] == [*lab.nodes(view="checks")] == ["clue-1"]


def test_a_resent_clue_counts_once(lab):
    lab.create(**CAUSES)
    for _ in range(2):
        assert clue(lab, supports="dns", request_id="r")["result"]["evidence_id"] == 1
    assert odds(lab)["dns"] == 0.6667
    assert "differs" in lab.refusal("observe", statement="other", against="dns", request_id="r")


def test_a_project_rule_discounts_a_clue_however_far_it_looks(cli):
    cli.load("questions: {cause: [dns, disk]}\ngoal: {explains: cause, confidence: 0.9}")
    cli("observe", "a rumour", "--supports", "cause=dns", "--strength", "strong")
    assert cli.statuses()["goal"] == "VERIFIED"
    cli("rules", "init")
    wide = 'warn(N, x) :- tag(N, "a"), tag(_, "b").\n'
    for rule, status in (
        ('discount(Id, hearsay) :- mentions(Id, "rumour").', "UNTESTED"),
        ("", "VERIFIED"),
    ):
        Path(".hypotree/rules/mine.lp").write_text(wide + rule, encoding="utf-8")
        assert cli.statuses()["goal"] == status
    cli("record", "cause=dns", "fail")
    assert "cause=disk" in cli("why", "goal")
    assert cli.json("doctor", "--full")["ok"]


def test_the_proof_of_a_deduction_cites_the_clue(lab):
    lab.create(**CAUSES, G=WHY)
    clue(lab, "It stalls offline and alone", rules_out=["dns", "lock"])
    for node_id in ("disk", "G"):
        reply = lab.call("explain", node_id=node_id)
        assert (reply["status"], reply["evidence_ids"]) == ("VERIFIED", [1])
        assert "offline and alone" in reply["text"]


def test_only_the_newest_outcome_stands_unless_the_check_is_repeatable(lab):
    forecasts = {"predicts": {"dns": 0.9}, "otherwise": 0.1}
    lab.create(
        **answers("cause", "dns", "disk"), once=forecasts, often=forecasts | {"repeatable": True}
    )
    for outcome in ("no", "YES"):
        lab.record(once={"outcome": outcome})
    assert odds(lab)["dns"] == 0.9
    for _ in range(2):
        lab.record(often={"outcome": False})
    assert odds(lab)["dns"] == 0.1


def test_a_check_may_have_outcomes_of_its_own(lab):
    predicts = {"dns": "net", "disk": {"io": 0.6}}
    lab.create(**CAUSES, top={"predicts": predicts, "outcomes": ["net", "io", "cpu"]}, G=WHY)
    assert lab.next()["outcomes"] == ["net", "io", "cpu"]
    lab.record(top={"outcome": "cpu"})
    assert odds(lab) == {"lock": 0.625, "disk": 0.375, "dns": 0}
    amendment = {"node_id": "dns", "exclusive": False}
    assert "one exclusive question" in lab.refusal("revise_graph", amend=[amendment])
    assert "'cpu'" in lab.refusal(
        "revise_graph", amend={"node_id": "top", "outcomes": ["net", "io"]}
    )


def test_a_failed_combination_counts_against_its_members(lab):
    lab.create(**answers("cause", "a", "b"), **answers("other", "x", "y"))
    lab.combine("a", "x", success=0)
    assert odds(lab) == {"b": 0.6667, "a": 0.3333}


def test_falling_short_moves_no_odds(lab):
    lab.create(**CAUSES)
    lab.record(dns=0.7)
    assert set(odds(lab).values()) == {0.3333}


def test_checks_come_before_direct_tests_that_have_no_cost(lab):
    lab.create(**CAUSES, weak={"predicts": {"dns": 0.6}}, G=WHY)
    assert [each["node_id"] for each in lab.call("get_next_targets", count=5)] == ["weak"]
    lab.record(weak={"outcome": "yes"})
    assert lab.next()["node_id"] == "dns"


def test_a_cheap_direct_test_beats_a_dear_check(lab):
    lab.create(**CAUSES, dear={"predicts": {"dns": 1}, "otherwise": 0, "estimated_cost": 50}, G=WHY)
    lab.call("revise_graph", amend={"node_id": "disk", "estimated_cost": 1})
    assert lab.next()["node_id"] == "disk"


def test_a_check_waits_for_its_premise_and_needs_no_goal(lab):
    lab.create("access", **CAUSES, ping=on("access", predicts={"dns": 0.9}))
    assert "ping" not in [each["node_id"] for each in lab.call("get_next_targets", count=9)]
    lab.record(access=1)
    assert lab.next()["node_id"] == "ping"


@pytest.mark.parametrize(
    ("fields", "outcome", "reason", "words"),
    [
        ({}, "yes", "blocked_frontier", "No check or test"),
        ({"exclusion_closed": False}, "no", "awaiting_hypotheses", "no listed answer"),
    ],
)
def test_an_ending_says_what_is_missing(lab, fields, outcome, reason, words):
    causes = answers("cause", "a", "b", testable=False, **fields)
    lab.create(**causes, seen={"predicts": {"a": 0.99, "b": 0.99}, "observed": outcome}, G=WHY)
    step = lab.next()
    assert (step["reason"], words in step["rationale"]) == (reason, True)
    assert lab.call("weigh")["alike"] == [["a", "b"]]


def test_it_says_what_the_lead_hinges_on_and_what_it_leaves_unexplained(lab):
    lab.create(**CAUSES, odd={"predicts": {"dns": 0.1}, "observed": "yes"})
    clue(lab, "decisive", supports="dns", strength="strong")
    clue(lab, "minor", supports="disk", strength="weak")
    reply = lab.call("weigh")
    assert reply["hinges_on"] == [{"evidence_id": 2, "statement": "decisive", "else": ["disk"]}]
    assert [each["statement"] for each in reply["unexplained"]] == ["odd: yes", "minor"]


def test_a_contradiction_names_the_results_at_fault_and_no_others(lab):
    needs_one = {"predicts": {"race": 1, "clash": 1}, "otherwise": 0}
    lab.create(**TOGETHER, fails=needs_one, G=WHY)
    clue(lab, supports="hash")
    lab.record(hash=1, race=0, clash=0)
    reply = lab.full("record_evidence", node_id="fails", outcome="yes")
    assert "Contradiction" in reply["warnings"][0]
    [found] = lab.call("weigh")["contradictions"]
    assert found["evidence_ids"] == [3, 4, 5]
    assert lab.call("get_conflicts")["impossible"] == [found]
    assert (lab.status("G"), lab.next()["reason"]) == ("UNTESTED", "blocked_frontier")


def test_no_hypothesis_is_asked_for_while_a_listed_one_is_likelier_than_none(lab):
    lab.create(**answers("cause", *"abcdef", exclusive=False, exclusion_closed=False))
    assert clue(lab, supports="a", strength="weak")["warnings"] == []
    assert lab.call("weigh")["best"]["node_ids"] == []
    assert "new hypothesis" in clue(lab, against="a", strength="strong")["warnings"][0]


def test_two_passes_in_an_exclusive_question_share_the_odds(lab):
    lab.create(**CAUSES)
    lab.record(dns=1, disk=1)
    assert odds(lab) == {"dns": 0.5, "disk": 0.5, "lock": 0}
    assert lab.call("weigh")["contradictions"][0]["evidence_ids"] == [1, 2]


def test_what_if_takes_outcomes_and_clues(lab):
    lab.create(**CAUSES, ping={"predicts": {"dns": 0}})
    before = lab.log_length()
    clues = [{"statement": "s", "supports": ["disk"]}]
    reply = lab.call("what_if", results=[{"node_id": "ping", "outcome": "yes"}], clues=clues)
    assert reply["odds"][0]["hypotheses"][0] == {"node_id": "disk", "probability": 0.8}
    assert ("dns", "INVALIDATED") in [(each["node_id"], each["to"]) for each in reply["changes"]]
    assert lab.log_length() == before


@pytest.mark.on_both_databases
def test_a_goal_follows_its_question_through_edits(lab):
    lab.create(**CAUSES, G=WHY | {"confidence": 0.75})
    clue(lab, supports="dns")
    for edit, status in (
        ({"archive": ["lock"]}, "VERIFIED"),
        ({"amend": {"node_id": "disk", "prior": 0.9}}, "UNTESTED"),
        ({"amend": {"node_id": "disk", "exclusion_group": "other"}}, "VERIFIED"),
        ({"archive": ["clue-1"]}, "UNTESTED"),
    ):
        lab.call("revise_graph", **edit)
        assert lab.status("G") == status, edit
    with lab.store() as store:
        invariants.check_against_replay(store)


def test_past_its_limit_it_says_that_the_odds_are_approximate(lab, monkeypatch):
    ids = [f"h{number}" for number in range(14)]
    lab.create(**answers("cause", *ids, exclusive=False))
    for start in range(5):
        predicts = dict.fromkeys(ids[start::3], 0.7)
        lab.create(
            **{f"c{start}": {"predicts": predicts, "otherwise": 0.05, "observed": start < 4}}
        )
    exact = odds(lab)
    monkeypatch.setattr(posterior, "_MOST_EXPLANATIONS", 1000)
    lab.create("unrelated", c9={"predicts": {"h0": 0.5}, "observed": "yes"})
    reply = lab.call("weigh")
    assert (reply["exact"], "approximate" in reply["note"]) == (False, True)
    assert odds(lab) == pytest.approx(exact, abs=0.03)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"predicts": {"dsn": 1}}, "Did you mean 'dns'?"),
        ({"predicts": {"dns": 80}}, "predicts of 'c', for 'dns': 80 is no probability"),
        ({"predicts": {"dns": "usualy"}}, "Did you mean 'usually'?"),
        ({"predicts": {"dns": "nan"}}, "no probability"),
        ({"predicts": {"dns": [1]}}, "a forecast is"),
        ({"predicts": {"dns": {"yes": 0.9, "no": 0.9}}}, "add up to 1.8"),
        ({"predicts": {"dns": {"slow": 1}}}, "'slow' is no outcome"),
        ({"predicts": {"dns": 0.5}, "outcomes": ["a", "b"]}, "'0.5' is no forecast"),
        ({"predicts": {}, "otherwise": -1}, "otherwise of 'c'"),
        ({"predicts": {}, "outcomes": ["a", "A"]}, "two or more that differ"),
        ({"predicts": {}, "observed": "slow"}, "'yes', 'no'"),
        ({"predicts": {"G": 1}}, "Name a hypothesis"),
        ({"predicts": {}, "exclusion_group": "cause"}, "is a check"),
        ({"otherwise": 0.5}, "Give 'c' predicts"),
        ({"expects": {"dns": 1}}, "'dns' is not a check"),
        ({"expects": {"ping": "slow"}}, "expects of 'c'"),
        ({"explains": "cause"}, "Set is_goal"),
        ({"exclusive": False}, "exclusion_group"),
        (goal("ping"), "nothing can rest on it"),
        (goal("dns", confidence=0.5), "confidence belongs"),
    ],
)
def test_a_mistaken_node_is_refused_by_name(lab, fields, words):
    lab.create(**CAUSES, ping={"predicts": {"dns": 0.1}}, G=WHY)
    node = {"node_id": "c", "statement": "s"} | fields
    assert words in lab.refusal("create_hypotheses", hypotheses=[node])


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("record_evidence", {"node_id": "ping", "outcome": "slow"}, "'yes', 'no'"),
        ("record_evidence", {"node_id": "ping", "success": 1}, "give its outcome"),
        ("record_evidence", {"node_id": "dns", "outcome": "yes"}, "is not a check"),
        ("record_evidence", {"parent_ids": ["ping", "dns"], "success": 1}, "no part"),
        ("record_evidence", {"node_id": "clue-1", "outcome": "seen"}, "is a clue"),
        ("retract_evidence", {"evidence_ids": [1], "move_to": "dns"}, "is not a check"),
        ("observe", {"statement": "s"}, "at least one"),
        ("observe", {"statement": "s", "supports": "dsn"}, "Did you mean 'dns'?"),
        ("observe", {"statement": "s", "supports": "dns", "against": "dns"}, "both"),
        (
            "revise_graph",
            {"amend": {"node_id": "dns", "is_goal": True, "unset": "exclusion_group"}},
            "stay a hypothesis",
        ),
        ("weigh", {"question": "caus"}, "Did you mean 'cause'?"),
    ],
)
def test_a_mistaken_call_is_refused_by_name(lab, tool, arguments, words):
    lab.create(**CAUSES, ping={"predicts": {"dns": 0.1}})
    clue(lab, supports="disk")
    assert words in lab.refusal(tool, **arguments)


def test_a_plan_with_checks_can_grow_and_be_loaded_again(cli):
    checks = "checks:\n  seen: {predicts: {dns: 0.1%s}, repeatable: true, observed: yes}\n"
    cli.load("questions: {cause: [dns, disk]}\n" + checks % "")
    for _ in range(2):
        cli.load("questions: {cause: [dns, disk, cron]}\n" + checks % ", cron: 0.9")
    assert cli.json("weigh")["best"] == {"node_ids": ["cause=cron"], "probability": 0.6}
    export = cli("export")
    cli("--db", "copy.db", "import", "-", stdin=export)
    assert cli.json("--db", "copy.db", "weigh") == cli.json("weigh")


def test_the_commands_build_the_same_without_a_plan(cli):
    for name in ("hash", "race"):
        cli("add", name, "-q", "cause", "--together", "--open")
    cli("add", "why", "--explains", "cause", "--confidence", "0.7")
    cli("check", "serial", "--predicts", "cause=hash=always", "--otherwise", "never")
    assert "hypotree record serial yes" in cli("next")
    assert "100%  cause=hash" in cli("record", "serial", "yes")
    assert cli.statuses() == {"cause=hash": "VERIFIED", "cause=race": "UNTESTED", "why": "VERIFIED"}
    assert "Likeliest: cause=hash, at 80%" in cli("status")

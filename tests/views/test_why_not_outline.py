"""What a person reads when they ask why not."""

import re

import pytest
from lab import answers, goal, on

from hypotree.asp.proving import why_not
from hypotree.asp.ruleset import RuleSet, builtin_rules
from hypotree.engine.proofs import facts_around
from hypotree.views.explaining import Citations
from hypotree.views.why_not import outline


def ask(lab, node, status=None):
    atom = f'status("{node}",{status})' if status else f'offered("{node}",_)'
    with lab.store() as store:
        return outline(why_not(builtin_rules(), facts_around(store, node), atom), Citations(store))


def ask_project(rules, facts, atom):
    rule_set = RuleSet(builtin_rules().builtin, {"local.lp": rules})
    return outline(why_not(rule_set, facts, atom), lambda _: [])


def sentences(shown):
    return [line.sentence for line in shown.lines]


def test_elimination_names_the_rival_that_is_left(lab):
    lab.create(**answers("q", "alpha", "beta", "gamma"))
    lab.record(alpha=0)
    shown = ask(lab, "gamma", "verified")
    assert re.sub(r"  \[\w+\.lp:\d+\]", "", shown.text).splitlines()[:5] == [
        "gamma is not VERIFIED",
        "├─ gamma has not passed at any depth",
        "├─ “gamma is deduced without a test, as the last answer to q” does not follow:",
        "│  └─ not every rival of gamma is dead",
        "│     ├─ beta is not refuted or pruned",
    ]
    assert "alpha" not in shown.text
    assert "is met: gamma is not a goal" in sentences(shown)
    assert all(line.location for line in shown.lines if line.kind in {"route", "absent"})


def test_what_is_in_the_way_is_proved_down_to_the_result(lab):
    lab.create("base", top=on("base"))
    lab.record(top=1)
    failure = lab.record(base=0)
    shown = ask(lab, "top", "verified")
    assert "top depends on base, which is dead" in sentences(shown)
    assert shown.evidence_ids == (failure,)


def test_a_node_that_is_not_offered_says_what_it_waits_for(lab):
    lab.create("base", top=on("base"))
    assert sentences(ask(lab, "top"))[:2] == [
        "top is not offered for a test",
        "top waits for base to be verified",
    ]


@pytest.mark.slow
def test_a_goal_points_at_the_work_and_not_at_a_test_of_its_own(lab):
    lab.create("done", "todo", G=goal("done", "todo"))
    lab.record(done=1)
    shown = sentences(ask(lab, "G", "verified"))
    assert "todo has not passed at any depth" in shown
    assert "G has not passed at any depth" not in shown


def test_a_status_that_takes_precedence_is_shown_though_no_rule_applies(lab):
    lab.create("a")
    lab.record(a=0)
    assert "a failed its own test" in sentences(ask(lab, "a", "pruned"))


def test_a_project_rule_is_followed_through_its_helper():
    rules = 'slow(N) :- metric(N, "ms", Milli), Milli > 2000.\nrefute(N, slow) :- slow(N).'
    shown = ask_project(rules, 'node("a"). metric("a","ms",1500).', 'status("a",invalidated)')
    assert [line.text for line in shown.lines[2:6]] == [
        '“refute("a",slow)” does not follow:  [local.lp:2]',
        'not the case: slow("a")  [local.lp:1]',
        "Milli > 2000 is false, with Milli = 1500",
        "a measured ms at 1500 thousandths in its standing result",
    ]


def test_a_count_says_what_it_has_and_what_it_needs():
    rules = "confirm(N, twice) :- node(N), 2 <= #count { C : reading(N, I, _, _), context(I, C) }."
    facts = 'node("a"). reading("a",1,passed,0). context(1,"lab").'
    shown = ask_project(rules, facts, 'status("a",verified)')
    assert "the count is 1, and must be at least 2 (from lab)" in sentences(shown)


def test_a_shared_gap_is_explained_once():
    rules = "h :- l, r. l :- gap. r :- gap. gap :- cause. gap :- h."
    shown = ask_project(rules, "", "h")
    assert shown.text.count("cause") == 1
    assert "gap (see above)" in shown.text


@pytest.mark.slow
def test_a_bushy_answer_with_long_and_unruly_ids_is_bounded():
    rules = "h(N) :- node(N), h(M) : depends(N, M); depends(N, _).\nh(N) :- passed(N, _)."
    name = '"{}\\n' + "触媒" * 200 + '"'
    edges = [(name.format(n // 8), name.format(n)) for n in range(1, 300)]
    facts = " ".join(f"node({child}). depends({child},{parent})." for child, parent in edges)
    shown = ask_project(rules, facts, f"h({name.format(0)})")
    assert len(shown.text.encode()) < 15_500
    assert len(shown.text.splitlines()) == len(shown.lines)
    assert shown.lines[-1].kind == "elided"

"""Case files, as someone who tests their own rules meets them."""

import pytest

from hypotree.asp.ruleset import RuleSet, builtin_rules
from hypotree.model.errors import Refusal
from hypotree.ruletest.cases import read_cases
from hypotree.ruletest.running import run_cases


@pytest.fixture
def run(tmp_path):
    def run(text, rules=""):
        path = tmp_path / "local.test.yaml"
        path.write_text(text, encoding="utf-8")
        return run_cases(RuleSet(builtin_rules().builtin, {"local.lp": rules}), read_cases(path))

    return run


def case(*sections, given="{seal: , pump: {parent_ids: [seal]}}"):
    return "\n  ".join(["leak:", f"given: {given}", *sections])


def test_project_rules_are_tested_and_covered(run):
    rules = """\
%! too_slow: {N} is over its budget
refute(N, too_slow) :- metric(N, "ms", Milli), param(N, "budget", Ms), Milli > Ms * 1000.
prune(N, no_gpu) :- tag(N, "gpu"), dead("cuda").
costly("gpu"; "tpu").
warn(N, hub) :- node(N), 1 <= #count { C : depends(C, N) }, dead(C) : depends(C, N).
"""
    text = case(
        "results: {seal: {success: 1, metrics: {ms: 2.5}}}",
        "expect: {seal: INVALIDATED because too_slow, pump: pruned}",
        "holds: costly(tpu)",
        given="{seal: {param_config: {budget: 2}}, pump: {parent_ids: [seal]}}",
    )
    report = run(text, rules)
    assert (len(report.outcomes), report.failed) == (1, [])
    own = [(r.line, r.name, r.cases) for r in report.coverage if r.file == "local.lp"]
    fired = ("leak",)
    assert own == [(2, "too_slow", fired), (3, None, ()), (4, None, fired), (5, None, fired)]
    assert [r.line for r in report.coverage if r.file == "local.lp" and not r.cases] == [3]


def test_every_disagreement_is_put_in_words(run):
    text = case(
        "results: {seal: 1}",
        "expect: {seal: VERIFIED because override, pump: PRUNED}",
        "offered: {seal: , pump: 2}",
        "holds: [confirmed(pump), dead(_)]",
        "lacks: confirmed(_)",
        given="{seal: , pump: {parent_ids: [seal]}, fan: }",
    )
    (outcome,) = run(text).failed
    assert outcome.failures == (
        "'seal' should be VERIFIED because override, but is VERIFIED because passed.",
        "'pump' should be PRUNED, but is UNTESTED.",
        "'seal' should be offered, but is not. It is VERIFIED.",
        "'pump' should be offered at depth 2, not 0.",
        "'fan' should not be offered, but is.",
        "confirmed(pump) should hold, but does not. The rules conclude 'confirmed(seal)'.",
        "dead(_) should hold, but does not.",
        "confirmed(_) should not hold, but the rules conclude 'confirmed(seal)'.",
    )


def test_ids_stay_as_they_were_typed(run):
    text = case(
        "results: {3.10: 0, c++: 1}",
        "expect: {3.10: INVALIDATED, no: PRUNED, c++: VERIFIED}",
        "holds:",
        "- dead(3.10)",
        "- 'depends(\"no\", 3.10).'",
        "- 'node(\"a, b\")'",
        given="{3.10: , no: {parent_ids: [3.10]}, c++: , 'a, b': }",
    )
    assert run(text).failed == []


def test_assumed_atoms_reach_the_rules(run):
    rules = 'doubt(N, Why) :- stale(N), tag(N, "ci"), cause(N, Why, 2).  %= cause(N, W, D): why'
    text = case(
        "results: {seal: 1}",
        "assume:",
        "- stale(seal)",
        '- tag(seal, "ci")',
        "- cause(seal, moved, 2)",
        "expect: {seal: NEEDS_REVISION because moved}",
    )
    assert run(text, rules).failed == []


@pytest.mark.parametrize(
    ("typed", "same", "other"),
    [
        ("0.0001", "1e-4", "0.001"),
        ("2.0", "2", "2.01"),
        ("-1.50", "-1.5", "1.5"),
        ("3000000000", "3e9", "-1294967296"),
    ],
)
def test_numbers_match_by_value(run, typed, same, other):
    rules = f"""\
%= limit(Number): the limit is {{Number}}
#defined limit/1.
refute(N, at_limit) :- value(N, "bar", Bar), limit(Limit), Bar >= Limit, Bar <= Limit.
warn(N, found) :- value(N, "bar", {same}).
"""
    text = case(
        "assume:",
        f"- value(seal, bar, {typed})",
        f"- limit({typed})",
        "expect: {seal: INVALIDATED because at_limit}",
        "holds:",
        f"- value(seal, bar, {same})",
        f"- limit({same})",
        "- warn(seal, found)",
        f"lacks: limit({other})",
    )
    assert run(text, rules).failed == []


def test_ids_and_quoted_numbers_match_as_typed(run):
    text = case(
        "results: {3.1: 0}",
        "holds:",
        "- gone(3.1)",
        '- param(3.1, python, "3.20")',
        "- param(3.1, python, 3.2)",
        "lacks:",
        "- dead(3.10)",
        "- gone(3.10)",
        '- param(3.1, python, "3.2")',
        given="{3.1: {param_config: {python: '3.20'}}, 3.10: {param_config: {python: '3.2'}}}",
    )
    assert run(text, 'gone(N) :- dead(N), param(N, "python", _).').failed == []


def test_a_result_can_have_an_age(run):
    text = case(
        "results: {seal: {success: 0, observed_at: 40d}}",
        "expect: {seal: UNTESTED, pump: UNTESTED}",
        "holds: discount(1, expired)",
    )
    assert run(text, "discount(Id, expired) :- age_days(Id, Days), Days > 30.").failed == []


def test_a_review_is_of_the_latest_result_on_its_node(run):
    text = case(
        "results:",
        "- seal: [1, 1]",
        "- pump: [{override: PRUNED}, 1]",
        "- seal: {review: rejected, author: ada}",
        "holds: review(2, ada, rejected)",
        "lacks: review(1, _, _)",
    )
    assert run(text, "warn(N, seen) :- reading(N, Id, _, _), review(Id, _, _).").failed == []


CHECK = "offered: []"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("leak: seal", "made of sections"),
        ("leak: {offered: []}", "no nodes"),
        (case(), "checks nothing"),
        (case("expect: {}"), "checks nothing"),
        (case("expects: {}"), "Did you mean 'expect'?"),
        (case("offered:"), "Write [] if nothing is offered"),
        (case(CHECK, given="[seal]"), "given: It maps ids to fields"),
        (case(CHECK, given="{seal: tight}"), "given.seal: Write its fields"),
        (case(CHECK, given="{seal: {tag: x}}"), "Did you mean 'tags'?"),
        (case(CHECK, given="{seal: {node_id: x}}"), "Leave out node_id"),
        (case(CHECK, given="{seal: {parent_ids: [pump]}}"), "given: There is no node 'pump'"),
        (case(CHECK, "edges: {src: pump, dst: seal}"), "edges: Cycle"),
        (case(CHECK, "edges: [{src: pump}]"), "edges[0].dst: Field required"),
        (case(CHECK, "results: [seal]"), "results[0]: It maps ids to results"),
        (case(CHECK, "results: {seel: 1}"), "Did you mean 'seal'?"),
        (case(CHECK, "results: {seal+pmup: 1}"), "Did you mean 'pump'?"),
        (case(CHECK, "results: {seal: 2}"), "results[0].seal[0].success"),
        (case(CHECK, "results: {seal: }"), "success is missing"),
        (case(CHECK, "results: {seal: PRUNED}"), "write {override: PRUNED}"),
        (case(CHECK, "results: {seal: {override: PRUNED, depth: 1}}"), "'depth' is not a field"),
        (case("expect: {seal: VERIFYED}"), "Did you mean 'VERIFIED'?"),
        (case("expect: {seal: ok}"), "Choose from INVALIDATED, PRUNED"),
        (case("expect: {seal: PRUNED as dead}"), "PRUNED because"),
        (case("expect: {seel: UNTESTED}"), "expect: There is no node 'seel'"),
        (case("offered: [seel]"), "offered: There is no node 'seel'"),
        (case("offered: {seal: deep}"), "offered.seal: Input should be a valid integer"),
        (case("offered: [[seal]]"), "maps them to depths"),
        (case(CHECK, "results: {seal: {success: 1, autor: ada}}"), "Did you mean 'author'?"),
        (case("lacks: daed(seal)"), "Did you mean 'dead'?"),
        (case("lacks: dead(seaal)"), "Did you mean 'seal'?"),
        (case("lacks: dead(3.1)"), "Write _ to match anything"),
        (case(CHECK, "results: {seal: {review: approved}}"), "no result before it"),
        (case("lacks: dead(X)"), "Write _ to match anything"),
        (case("lacks: failed(seal)"), "It takes 2"),
        (case("holds: [depends(pump, seal)]"), "on a line of its own"),
        (case(CHECK, "assume: 'dead(N) :- node(N)'"), "is not an atom"),
        (case(CHECK, "assume: stale(_)"), "in place of _"),
        (case(CHECK, "assume: stale(seel)"), "Did you mean 'seal'?"),
    ],
)
def test_a_mistake_names_the_file_the_case_and_the_cause(run, text, cause):
    with pytest.raises(Refusal, match=r"local\.test\.yaml, case 'leak': ") as refusal:
        run(text)
    assert cause in str(refusal.value)


@pytest.mark.parametrize("text", ["", "- leak", "given: {seal: }\noffered: [seal]"])
def test_a_file_without_named_cases_is_refused(run, text):
    with pytest.raises(Refusal, match=r"local\.test\.yaml holds no named cases"):
        run(text)

"""Proofs are read off the rules, whoever wrote them."""

import pickle
import random
from graphlib import TopologicalSorter

import clingo
import pytest

from hypotree.asp.parsing import parse_file
from hypotree.asp.proving import prove
from hypotree.asp.ruleset import RuleSet, builtin_rules
from hypotree.asp.terms import quote
from hypotree.asp.wording import Label, fill, read_label
from hypotree.model.atoms import Atom


def only(text):
    """The check refuses `#const` and classical negation, so only clingo's own rules have them."""
    is_checked = "#const" not in text and ":- -" not in text
    return RuleSet({}, {"local.lp": text}) if is_checked else RuleSet({"local.lp": text})


def root_step(text, facts, goal):
    proof = prove(only(text), facts, goal)
    assert_well_founded(proof)
    return proof.steps[proof.root]


def assert_well_founded(proof):
    graph = {key: step.premises for key, step in proof.steps.items()}
    assert set(TopologicalSorter(graph).static_order()) == set(graph)


def leaves(proof):
    return {key for key, step in proof.steps.items() if step.is_fact}


def model(rules, facts):
    control = clingo.Control(["--warn=none"])
    control.add(rules.program + "\n" + facts)
    control.ground()
    with control.solve(yield_=True) as models:
        return {str(atom) for atom in models.model().symbols(atoms=True)}


def test_a_step_cites_its_rule():
    text = (
        "%= banned(Node): {Node} is banned\n"
        "%! no_gpu: {N} needs a GPU\n"
        "% An ordinary comment may come between.\n"
        "prune(N, no_gpu) :-\n"
        '    tag(N, "gpu"), not banned(N).\n'
    )
    step = root_step(text, 'node("a"). tag("a","gpu").', 'prune("a", no_gpu)')
    assert step.atom == Atom("prune", ("a", "no_gpu"))
    assert (step.sentence, step.rule, step.location) == ("a needs a GPU", "no_gpu", "local.lp:4")
    assert step.source == 'prune(N, no_gpu) :-\n    tag(N, "gpu"), not banned(N).'
    assert step.premises == ('tag("a","gpu")',)
    assert step.absent == ("a is banned",)
    assert step.nodes == ("a",)
    assert step.from_project


def test_what_does_not_hold_has_no_proof():
    assert prove(builtin_rules(), 'node("a").', 'status("a",verified)') is None
    assert prove(builtin_rules(), 'node("a").', "unheard_of(1)") is None


def test_an_input_fact_is_its_own_proof():
    proof = prove(builtin_rules(), 'failed("a",2).', 'failed("a",2)')
    (step,) = proof.steps.values()
    assert (step.sentence, step.location, step.premises) == ("a failed at depth 2", None, ())


def test_a_fact_stays_a_fact_when_a_rule_concludes_it_too():
    assert root_step("a :- b. b :- a.", "a.", "b").premises == ("a",)


def test_elimination_rests_on_the_failures_of_the_rivals():
    facts = 'answer("a","q"). answer("b","q"). answer("c","q"). failed("a",0). failed("b",1).'
    proof = prove(builtin_rules(), facts, 'status("c",verified)')
    assert leaves(proof) == {fact.rstrip(".") for fact in facts.split()}
    assert pickle.loads(pickle.dumps(proof)) == proof


@pytest.mark.parametrize(
    ("rule", "facts", "premises", "absent"),
    [
        ("h :- p(_, _).", "p(2,1). p(1,2).", "p(1,2)", ""),
        ("h :- p(f(_), 1).", "p(f(1),2). p(f(2),1).", "p(f(2),1)", ""),
        ("h :- p(X), not q(X, _).", "p(1). p(2). q(1,1).", "p(2)", "q(2,_)"),
        ("h :- p(X), q(X * X + 1).", "p(2). p(3). q(10).", "p(3) q(10)", ""),
        ("h :- p(X), Y = X + 1, not p(Y).", "p(1). p(2).", "p(2)", "p(3)"),
        ("h :- p(1..5).", "p(4).", "p(4)", ""),
        ("h :- not p(1..2).", "p(1).", "", "p(2)"),
        ("h :- p(1; 2, 3).", "p(2,3).", "p(2,3)", ""),
        ("h :- -p(1). -p(X) :- q(X).", "q(1).", "-p(1)", ""),
        ("h :- not not p.", "p.", "p", ""),
        ('h :- p("_", "X..").', 'p("_","X..").', 'p("_","X..")', ""),
        ("#const n = 2. h :- p(n).", "p(2).", "p(2)", ""),
        ("h :- p(X'). #show p/1. #show f(X) : p(X).", "p(1).", "p(1)", ""),
        ("h :- a(X) : b(X).", "a(1..3). b(1..2).", "a(1) b(1) a(2) b(2)", ""),
        ("h :- a(X) : b(X).", "a(1).", "", ""),
        ("h :- a(X, _) : b(X).", "a(1,1..2). b(1).", "a(1,1) b(1)", ""),
        ("h :- a(X, 1..2) : b(X).", "a(1,1). a(2,2). b(1..2).", "a(1,1) b(1) a(2,2) b(2)", ""),
        ("h :- not a(X) : b(X).", "b(1).", "b(1)", "a(1)"),
        ("h :- X < 3 : b(X).", "b(1..2).", "b(1) b(2)", ""),
        ("h :- 2 <= #count { X : p(X), not q(X) }.", "p(1..3). q(2).", "p(1) p(3)", "q(1) q(3)"),
        ("h :- S = #sum { X : p(X); X, b : q(X) }, S > 2.", "p(1). q(2).", "p(1) q(2)", ""),
        ("h :- 2 { p(X) : q(X) }.", "p(1..3). q(1..2).", "p(1) q(1) p(2) q(2)", ""),
        ("h :- not 2 <= #count { X : p(X) }.", "p(1).", "p(1)", ""),
        ("h :- q(G), 1 = #count { X : p(G, X) }.", "q(1). p(1..2,5).", "q(1) p(1,5)", ""),
    ],
)
def test_each_construct_records_what_it_used(rule, facts, premises, absent):
    step = root_step(rule, facts, "h")
    assert (step.premises, step.absent) == (tuple(premises.split()), tuple(absent.split()))


@pytest.mark.parametrize("head", ["h(X + 1)", "h(X * X - 1)", "h(1..X + 2)", "h(0, 0; X + 1)"])
def test_a_head_may_compute_its_arguments(head):
    assert root_step(f"{head} :- p(X).", "p(2).", "h(3)").premises == ("p(2)",)


def test_a_fact_in_a_rule_file_is_cited_by_its_line():
    step = root_step("\nbudget(200).", "", "budget(200)")
    assert (step.location, step.premises) == ("local.lp:2", ())


def test_the_shortest_proof_wins_and_then_the_earlier_rule():
    assert root_step("h :- far. far :- p. h :- q. h :- p.", "p. q.", "h").premises == ("q",)


@pytest.mark.parametrize(
    "enough",
    [
        "2 <= #count { M : link(N, M), ok(M) }",
        "#sum { 3, M : link(N, M), ok(M) } > 5",
        "#sum+ { 3, M : link(N, M), ok(M); -9 : link(N, _) } >= 6",
        "#max { M : link(N, M), ok(M), M < 3 } >= 2, #min { M : link(N, M), ok(M) } <= 1",
        "2 { ok(M) : link(N, M) }",
    ],
)
def test_a_recursive_aggregate_cites_only_what_came_before(enough):
    rules = only(f"ok(N) :- seed(N). ok(N) :- link(N, _), {enough}.")
    proof = prove(rules, "seed(1..2). link(3,(1;2;4)). link(4,(1;2;3)).", "ok(3)")
    assert_well_founded(proof)
    assert {key for key in proof.steps if key.startswith("ok")} == {"ok(1)", "ok(2)", "ok(3)"}


def test_a_recursive_condition_does_not_make_a_proof_circular():
    assert root_step("h :- a(X) : b(X). b(1) :- h.", "a(1).", "h").premises == ("a(1)",)


@pytest.mark.parametrize(
    "name", ['a"b', "a\\nb", "a\nb", "f(x), y", "触媒", "_proof_anything", ',_proof(""),', "12"]
)
def test_any_id_comes_back_unchanged(name):
    facts = f"node({quote(name)}). failed({quote(name)},0)."
    proof = prove(builtin_rules(), facts, f"status({quote(name)},invalidated)")
    assert all(step.atom.args[0] == name and step.nodes == (name,) for step in proof.steps.values())
    assert proof.steps[proof.root].sentence == f"{name} is INVALIDATED"


@pytest.mark.parametrize(
    ("comment", "sentence"),
    [
        ("", 'slow("big",3)'),
        ("%! named_only", 'slow("big",3)'),
        ("%! slow: {N} takes {T} s {", "big takes 3 s {"),
        ("%! slow: {N} misses {Typo}", "big misses something"),
        ("%= slow(Node, Time): {Node} needs {Time} s", "big needs 3 s"),
        ("%= slow(Node, Time): {Node} is slow", 'slow("big",3)'),
    ],
)
def test_wording_is_optional(comment, sentence):
    step = root_step(f"{comment}\nslow(N, T) :- took(N, T).", 'took("big",3).', 'slow("big",3)')
    assert step.sentence == sentence


def test_a_missing_value_reads_naturally():
    wording = "{Node} passed {Test} at depth {Depth}"
    assert fill(wording, {"Node": "a"}) == "a passed something at any depth"


def test_a_label_may_have_no_name():
    assert read_label("%! {N} is late: very") == Label(None, "{N} is late: very")
    assert read_label("% ordinary") is None


def test_parsing_copes_with_crlf_wide_characters_and_shared_lines():
    text = '%! first: é\r\na("触媒 %! no"). b :-\r\n  a(_). % done\r\n:- c.'
    first, second, constraint = parse_file("local.lp", text).rules
    assert (first.name, first.wording, first.source) == ("first", "é", 'a("触媒 %! no").')
    assert (second.name, second.line, second.source) == (None, 2, "b :-\n  a(_).")
    assert (second.heads, constraint.heads) == ({("b", 0)}, set())


@pytest.mark.slow
def test_a_long_chain_needs_no_recursion():
    facts = "failed(0,0). depends(N + 1, N) :- N = 0..4999."
    proof = prove(builtin_rules(), facts, "status(5000,pruned)")
    assert len(leaves(proof)) == 5001


def test_diamonds_share_their_steps():
    facts = "failed(0,0). " + " ".join(
        f"depends({side}({n}),{n}). alternative({n + 1},{side}({n}))."
        for n in range(30)
        for side in ("left", "right")
    )
    proof = prove(builtin_rules(), facts, "status(30,pruned)")
    assert_well_founded(proof)
    assert len(proof.steps) < 400


def random_facts(generator):
    facts = [f"node({node})" for node in range(8)] + ["node(8)", "goal(8)"]
    for node in range(9):
        for parent in generator.sample(range(node), min(node, generator.randint(0, 2))):
            edge = generator.choice(["depends", "depends", "depends", "alternative", "refines"])
            facts.append(f"{edge}({node},{parent})")
    for node in range(8):
        if node < 5:
            facts.append(f'answer({node},"q{node % 2}")')
        if verdict := generator.choice(["passed", "passed", "failed", "short", None, None]):
            facts += [f"{verdict}({node},{generator.randint(0, 1)})", f"observed({node},{node})"]
    return facts


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_every_status_has_a_proof_from_the_facts_in_any_order(seed):
    facts = random_facts(random.Random(seed))
    forwards, backwards = (". ".join(order) + "." for order in (facts, facts[::-1]))
    atoms = model(builtin_rules(), forwards)
    for status in (atom for atom in atoms if atom.startswith("status(")):
        proof = prove(builtin_rules(), forwards, status)
        assert_well_founded(proof)
        assert set(proof.steps) <= atoms
        assert leaves(proof) <= set(facts)
        assert prove(builtin_rules(), backwards, status) == proof

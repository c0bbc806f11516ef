"""What is missing is read off the rules, whoever wrote them."""

import pickle

import pytest

from hypotree.asp.proving import why_not
from hypotree.asp.proving.phrasing import negated
from hypotree.asp.ruleset import RuleSet, builtin_rules
from hypotree.asp.terms import quote
from hypotree.model.proofs import FailedTest, Holding, Missing, Omitted, Total


def ask(text, facts, goal="h"):
    return why_not(RuleSet({}, {"local.lp": text}), facts, goal)


def routes(text, facts, goal="h"):
    answer = ask(text, facts, goal)
    return answer.routes[answer.root.key]


def brief(obstacle):
    match obstacle:
        case Missing():
            return f"no {obstacle.key}"
        case Holding():
            return obstacle.key
        case FailedTest():
            return f"false {obstacle.text.removesuffix(' is false')}"
        case Omitted():
            return f"+{obstacle.count}"
        case Total():
            lacking = [brief(one) for one in obstacle.lacking]
            return " ".join([f"{obstacle.value} is not {obstacle.needed}", *lacking])


def test_what_holds_has_no_answer():
    assert why_not(builtin_rules(), 'node("a").', 'offered("a", _)') is None


def test_a_route_cites_its_rule():
    text = '\n%! no_gpu: {N} needs a GPU\nprune(N, no_gpu) :- tag(N, "gpu"), dead("cuda").'
    (route,) = routes(text, 'node("a"). tag("a","gpu").', 'prune("a", _)')
    assert (route.sentence, route.rule, route.location) == ("a needs a GPU", "no_gpu", "local.lp:3")
    assert (route.nodes, route.conditions_met, route.from_project) == (("a",), 1, True)


@pytest.mark.parametrize(
    ("body", "facts", "expected"),
    [
        ("p, q, r", "q.", "no p; no r"),
        ("p(X), q(X)", "q(1).", "no p(_)"),
        ("p(X), q(X), r(X)", "p(1..2). q(2).", "no r(2)"),
        ("p(X), r(Y), q(X, Y)", "p(1). q(1,2). r(3).", "no r(2)"),
        ("p(X), q(X)", "p(1..2).", "no q(1) | no q(2)"),
        ("p(X, X)", "p(1,2).", "no p(X,X)"),
        ("p(X), q(f(X, _))", "p(1). q(2).", "no q(f(1,_))"),
        ("p(X), q(X * X + 1)", "p(-2).", "no q(5)"),
        ("q(Y), Y = X + 1, p(X)", "p(1). q(5).", "false Y = X + 1"),
        ("not q(X, _), p(X)", "p(1). q(1,7).", "q(1,7)"),
        (
            "p(X), not q(X + 1)",
            'p("a").',
            'false not q(X + 1) has no answer, as "a" + 1 computes with text',
        ),
        ("p(1; 2, 3)", "", "no p(1) | no p(2,3)"),
        ("not not p, -q", "", "no p; no -q"),
        ("a(X) : b(X)", "a(1). b(1..3).", "no a(2); no a(3)"),
        ("not a(X) : b(X)", "a(1). b(1..2).", "a(1)"),
        ("X < 3 : b(X)", "b(2..3).", "false X < 3"),
        ("a(X) : b(X, G); g(G)", "g(1). b(1,1). b(2,2).", "no a(1)"),
        ("a : b(X)", "b(1..9).", "no a; +3"),
        ("2 <= #count { X : p(X), not q(X) }", "p(1..2). q(2).", "1 is not at least 2 q(2)"),
        ("#count { X : p(X), q(X) } = 1", "p(1..3). q(1..2).", "2 is not exactly 1"),
        ("#sum { X : p(X) } > L, l(L)", "l(5).", "false Sum_2 > L"),
        ("#min { X : p(X) } < 2", "", "None is not less than 2 no p(_)"),
        ("not 1 <= #count { X : p(X) }", "p(1).", "1 is not anything but at least 1"),
        ("2 { p(X) : q(X) }", "p(1..2). q(1).", "1 is not at least 2 no q(2)"),
    ],
)
def test_each_construct_says_what_stops_it(body, facts, expected):
    found = routes(f"h :- {body}.", facts)
    assert " | ".join("; ".join(map(brief, route.obstacles)) for route in found) == expected


def test_a_comparison_gives_its_values_and_where_they_come_from():
    (route,) = routes("h :- limit(L), S = #sum { X : p(X) }, S > L.", "limit(9). p(1..2).")
    (test,) = route.obstacles
    total, limit = test.sources
    assert test.values == (("S", "3"), ("L", "9"))
    assert (total.value, total.members, limit) == (3, ("1", "2"), Holding("limit(9)"))


def test_only_rules_that_could_conclude_the_atom_are_routes():
    text = "h(1) :- a.\nh(2) :- b.\nh(X + 1) :- p(X).\nh(X * X) :- q(X)."
    found = {r.location: brief(r.obstacles[0]) for r in routes(text, "q(3).", "h(2)")}
    assert found == {
        "local.lp:2": "no b",
        "local.lp:3": "no p(_)",
        "local.lp:4": "false X * X = 2",
    }


def test_many_equally_good_bindings_are_counted():
    assert [route.untried for route in routes("h :- p(X), q(X).", "p(1..10).")] == [0, 0, 7]


def test_what_is_in_the_way_comes_with_its_proof():
    answer = ask("h :- g. g :- not bad. bad :- cause.", "cause.")
    assert answer.routes["g"][0].obstacles == (Holding("bad"),)
    assert answer.steps["bad"].premises == ("cause",)
    assert pickle.loads(pickle.dumps(answer)) == answer


def test_circular_and_endless_searches_end():
    assert set(ask("h :- g. g :- h.", "").routes) == {"h", "g"}
    assert len(ask("h(X) :- h(X + 1), X > 0.", "", "h(1)").routes) < 20


@pytest.mark.parametrize("name", ['a"b', "a\nb", "f(x), Y", "触媒", "_", "{Node} is"])
@pytest.mark.slow
def test_any_id_comes_back_unchanged(name):
    answer = why_not(builtin_rules(), f"node({quote(name)}).", f"status({quote(name)}, pruned)")
    assert (answer.root.sentence, answer.root.nodes) == (f"{name} is not PRUNED", (name,))


@pytest.mark.parametrize(
    ("wording", "opposite"),
    [
        ("{N} is ruled out", "{N} is not ruled out"),
        ("{N} passed at depth {Depth}", "{N} has not passed at any depth"),
        ("{N} depends on {Other}", "{N} does not depend on anything"),
        ("{Other} depends on {N}", "nothing depends on {N}"),
        ("{N} has a target", "{N} has no target"),
        ("{N} is confirmed and alive", None),
        ("{N} passed or fell short", None),
        ("the budget of {N} holds", None),
    ],
)
def test_a_wording_is_denied_only_where_that_is_safe(wording, opposite):
    assert negated(wording, unknown=["Depth", "Other"]) == opposite

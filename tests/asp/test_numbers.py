"""A project's rules compute exactly, at any size."""

import random
from fractions import Fraction

import pytest

from hypotree.asp.checking import check
from hypotree.asp.numbers import InexactError
from hypotree.asp.proving import prove, why_not
from hypotree.asp.ruleset import RuleSet, builtin_rules
from hypotree.asp.solver import solve_with_warnings
from hypotree.asp.terms import number_in, number_term, spell
from hypotree.model.readings import Thresholds


def local(text):
    return RuleSet({}, {"local.lp": text})


def results(text, facts=""):
    atoms, warnings = solve_with_warnings(local(text).program + "#show r/1.", facts)
    return sorted((atom.args[0] for atom in atoms), key=str), warnings


def numbers(text, facts=""):
    return sorted(Fraction(each) for each in results(text, facts)[0])


def random_decimal(rng):
    digits = rng.choice([1, 3, 9, 17])
    return f"{rng.randrange(10**digits)}e{rng.randint(-12, 9)}"


def random_expression(rng, depth):
    if not depth:
        text = random_decimal(rng)
        return (f"(-{text})", -Fraction(text)) if rng.random() < 0.3 else (text, Fraction(text))
    (left, a), (right, b) = random_expression(rng, depth - 1), random_expression(rng, depth - 1)
    choices = {"+": a + b, "-": a - b, "*": a * b} | ({"/": a / b} if b else {})
    sign = rng.choice(list(choices))
    return f"({left} {sign} {right})", choices[sign]


def test_arithmetic_and_order_agree_with_fractions():
    rng = random.Random(0)
    for _ in range(150):
        (left, a), (right, b) = (random_expression(rng, rng.randrange(3)) for _ in range(2))
        assert numbers(f"r({left}).") == [a]
        rules = f"r(1) :- {left} < {right}. r(2) :- {left} >= {right}. r(3) :- {left} = {left} + 0."
        assert numbers(rules) == [1 if a < b else 2, 3]


def test_aggregates_agree_with_fractions():
    rng = random.Random(1)
    for _ in range(40):
        values = [
            rng.choice([1, -1]) * Fraction(random_decimal(rng)) for _ in range(rng.randint(1, 6))
        ]
        values += rng.sample([Fraction(3), Fraction(-7), Fraction(0), values[0]], 2)
        facts = "".join(f"v({at},{number_term(each)})." for at, each in enumerate(values))
        for name, total in {"sum": sum(values), "min": min(values), "max": max(values)}.items():
            aggregate = f"#{name} {{ V, I : v(I, V) }}"
            assert numbers(f"r(T) :- T = {aggregate}.", facts) == [total]
            bounded = f"r(1) :- {aggregate} > 0.5. r(2) :- not 0.5 < {aggregate}."
            assert numbers(bounded, facts) == [1 if total > 0.5 else 2]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("r(7 / 2).", [3]),
        ("r(-7 / 2). r(-7 \\ 2).", [-1, -3]),
        ("r(7 / 2.0).", ["3.5"]),
        ("r(1.0 / 3).", ["1/3"]),
        ("h(1.0). r(7 / 2) :- h(_).", ["3.5"]),
        ("r(3000000 * 1000).", ["3000000000"]),
        ("r(10 ** -3).", ["0.001"]),
        ('p("100.0"). r(1) :- p(X), X = 100, X > 0.5. r(2) :- p(X), X != 100, X > 0.5.', [1]),
        ("r(2.0 ** -2). r(|1 - 2.5|).", ["0.25", "1.5"]),
        ('p("1e-4"; "0.0001"; "0.1"). r(X) :- p(X), X = 1e-4.', ["0.0001", "1e-4"]),
        ('p(a, "1e-4"). p(b, 2). r(X) :- p(X, 0.0001).', ["a"]),
        ('p(a, "1e-4"). p(b, 2). r(X) :- p(X, _), not p(X, 0.0001).', ["b"]),
        ('p("3.10"; "3.1"). r(X) :- p(X), X = "3.1".', ["3.1"]),
        ("p(1..5). r(1) :- #count { X : p(X) } >= 4.5. r(2) :- #count { X : p(X) } > 5.5.", [1]),
        (
            "p(1..5). r(1) :- 4.5 < #count { X : p(X) } < 5.5. r(2) :- 2 { p(X) : p(X), X > 3.5 }.",
            [1, 2],
        ),
        ("p(3). r(X) :- p(X + 1).", [2]),
        ("p(3; 4). r(1) :- 2 { p(X + 1) }.", [1]),
        ("p(1..4). r(X) :- p(X), 1.5 < X < 3.5.", [2, 3]),
        (
            'p("3.9"; "3.10"; "3.10.0rc1"; "3.13.1"). r(X) :- p(X), @version(X) < @version(3.10).',
            ["3.10.0rc1", "3.9"],
        ),
        ('r(1) :- @version("v2.0") = @version(2).', [1]),
        ("r(T) :- T = #sum { V : p(V) }.", [0]),
    ],
)
def test_what_a_rule_computes(rules, expected):
    assert results(rules) == (expected, [])


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ('p("auto"). r(X) :- p(X), X > 1.', "cannot be ordered against"),
        ('p("auto"). r(X) :- p(X), X <= 1.', "cannot be ordered against"),
        ("p(0). r(1.0 / X) :- p(X).", "1 / 0 divides by zero"),
        ("p(2). r(X ** 0.5) :- p(X).", "2 ** 0.5 has no exact value"),
        ('p("auto"; 1). r(M) :- M = #max { X : p(X) }.', "have no order"),
        ('p("latest"). r(X) :- p(X), @version(X) > @version(1).', "is not a version"),
    ],
)
def test_what_has_no_value_is_false_with_a_warning(rules, words):
    found, warnings = results(rules)
    assert (found, words in warnings[0]) == ([], True)
    assert warnings[0].startswith("local.lp:1: ")


def test_a_noisy_rule_does_not_hide_the_warning_of_another():
    warnings = results("p(1..9).\nr(X / 0.0) :- p(X).\nr(X) :- p(X), X > a.")[1]
    assert {warning.split()[0] for warning in warnings} == {"local.lp:2:", "local.lp:3:"}


@pytest.mark.parametrize(
    "condition", ["A / B > 1.5", "C = A / B, C > 1.5", "q(A / B)", "not q(A / B)"]
)
def test_why_not_names_a_division_by_zero(condition):
    rules = RuleSet({}, {"a (1).lp": f"r :- p(A, B), {condition}."})
    [route] = why_not(rules, "p(150, 0).", "r").routes["r"]
    [test] = route.obstacles
    assert test.text == f"{condition.split(',')[0]} has no answer, as 150 / 0 divides by zero"


def test_why_not_names_a_bound_that_has_no_value_and_a_decimal_that_differs():
    rules = local("r :- p(A, B), #count { X : p(X, _) } > A / B.\nr :- p(_, 0.5).")
    [total], [test] = (route.obstacles for route in why_not(rules, "p(9, 0).", "r").routes["r"])
    assert total.needed == "more than A / B, but 9 / 0 divides by zero"
    assert test.text == "0 = 0.5 is false"


@pytest.mark.parametrize(
    ("term", "shown"),
    [
        ("6720000000000000.0 / 69586079327563", "≈96.571"),
        ("97.5 - 1.0 / 30000", "≈97.49997"),
        ("-5000000.0 / 3", "≈-1666667"),
        ("1e-9 / 3", "≈3.3333e-10"),
        ("3.14159 ** 3", "≈31.006"),
        ("3.14159 * 2", "6.28318"),
        ('"24/7"', "24/7"),
    ],
)
def test_a_long_number_is_shown_rounded_and_apart_from_its_bound(term, shown):
    rules = local(
        f"v({term}).\n%! r: {{X}} is below 97.5\nr :- v(X), X < 97.5.\ns :- v(X), X >= 97.5."
    )
    step = prove(rules, "", "r").steps["r"]
    assert (step.sentence, step.comparisons) == (f"{shown} is below 97.5", (f"{shown} < 97.5",))
    assert why_not(rules, "", "s").routes["s"][0].obstacles[0].values == (("X", shown),)


def test_aggregates_and_helpers_are_shown_rounded_but_a_query_is_exact(lab):
    rules = local("v(1.0 / 3). r :- #max { X : v(X) } > 2.0 / 3. s :- v(_).")
    [total] = why_not(rules, "", "r").routes["r"][0].obstacles
    assert (total.value, total.needed) == ("≈0.33333", "more than ≈0.66667")
    assert "v(≈0.33333)" in {step.sentence for step in prove(rules, "", "s").steps.values()}
    assert lab.call("query_beliefs", query="X = 1.0 / 3")["rows"] == [["1/3"]]


@pytest.mark.parametrize(
    "rules",
    [
        "p(1.0 / 3). r(T) :- T = #sum { V : p(V) }.",
        "p(1e60; 0.5). r(T) :- T = #sum { V : p(V) }.",
        "r(10.0 ** 99999).",
    ],
)
def test_what_cannot_be_exact_stops_the_rules(rules):
    with pytest.raises(InexactError):
        results(rules)


def test_each_number_has_one_spelling():
    for text in ("3e-05", "0.0001", "21000400.5", "1/3", "0.12345678901234567890123", "-12"):
        assert spell(number_in(text)) == text


def test_rules_that_release_1_0_logged_keep_its_arithmetic():
    old = RuleSet({}, {"local.lp": 'r(1) :- "0.5" > 7.'}, Thresholds(0.8, 0.2, 0.95, 50, 3))
    assert solve_with_warnings(old.program, "")[0]
    assert results('r(1) :- "0.5" > 7.')[0] == []


def test_proofs_show_comparisons_as_they_were_written():
    rules = local("slow :- ms(A), base(B), A > B * 1.02.")
    proof = prove(rules, 'ms("102.5"). base(100).', "slow")
    assert proof.steps["slow"].comparisons == ("102.5 > 100 * 1.02",)
    [route] = why_not(rules, 'ms("101.5"). base(100).', "slow").routes["slow"]
    [test] = route.obstacles
    assert (test.text, dict(test.values)) == ("A > B * 1.02 is false", {"A": "101.5", "B": "100"})


@pytest.mark.parametrize("call", ["@calc(1)", "@__init__(1)", '@decimal("1")'])
def test_a_rule_can_call_no_other_function(call):
    rules = RuleSet(builtin_rules().builtin, {"local.lp": f"warn(N, x) :- node(N), {call} = 1."})
    assert "only function" in check(rules).errors[0].fix


@pytest.mark.parametrize(
    "rule",
    [
        'discount(N, m) :- tag(N, "x").',
        'refute(N, m) :- mentions(N, "x").',
        "refute(N, m) :- node(N), age_days(N, D), D > 3.",
    ],
)
def test_a_node_in_the_place_of_a_result_is_pointed_out(rule):
    notes = check(RuleSet(builtin_rules().builtin, {"local.lp": rule})).notes
    assert any("both a node and a result's id" in note.message for note in notes)


def test_a_query_says_what_it_could_not_compare(lab):
    lab.create(a={"param_config": {"size": "auto"}})
    reply = lab.full("query_beliefs", query='param(N, "size", S), S > 64')
    assert "cannot be ordered against" in reply["warnings"][0]
    assert "starts a comment" in lab.refusal("query_beliefs", query='param(N, "size", S), S > 10%')


def test_a_helper_that_hides_a_public_predicate_is_pointed_out():
    text = "label(N, a, b) :- node(N). warn(N, x) :- label(N, a, b)."
    notes = check(RuleSet(builtin_rules().builtin, {"local.lp": text})).notes
    assert "Your helper `label` hides the built-in one" in notes[0].message

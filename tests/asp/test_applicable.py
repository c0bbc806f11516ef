import pytest

from hypotree.asp.solver import applicable


@pytest.mark.parametrize(
    "rule",
    [
        "a(X) :- b(X), not gone(X).",
        "a(X) :- b(X), gone(Y) : lost(X, Y).",
        "a(X) :- b(X), b(Y) : gone(Y), lost(Y); b(X).",
        "a(X) :- b(X), #count { Y : gone(Y) } = 0.",
        "a(X) :- b(X), gone(X) != X.",
        'a(X) :- b(X), X != "; gone ( ) ,".',
        "a(X) :- helper(X). helper(X) :- b(X).",
        "a(X) :- flag, b(X). flag.",
        "#show a(X) : b(X), not gone(X).",
    ],
)
def test_a_rule_that_can_fire_is_kept(rule):
    assert applicable(rule, "b(1).").split() == rule.split()


@pytest.mark.parametrize(
    "rule",
    [
        "a(X) :- b(X), gone(X).",
        "a(X) :- b(Y) : b(Y); gone(X).",
        "a(X) :- helper(X). helper(X) :- a(X), b(X).",
        "#show a(X) : gone(X).",
    ],
)
def test_a_rule_that_needs_what_cannot_hold_is_left_out(rule):
    assert applicable(rule, "b(1).") == ""

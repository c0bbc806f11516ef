"""Ad hoc queries over the model."""

import pickle

import pytest

from hypotree.asp.query import query
from hypotree.asp.ruleset import RuleSet, builtin_rules
from hypotree.model.atoms import QueryResult
from hypotree.model.errors import Refusal

FACTS = """
    node("cuda"; "train"; "bench"; "old"). depends(("train"; "bench"; "old"), "cuda").
    failed("old", 0). passed("cuda", 10). passed("train", 9). tag("train", "a.b :- c").
"""
RULES = RuleSet(builtin_rules().builtin, {"local.lp": "leaf(N) :- node(N), not depends(_, N)."})


def ask(text, limit=50):
    return query(RULES, FACTS, text, limit)


@pytest.mark.parametrize("form", ["{}", "{}.", " ?- {} . ", "% Who?\n{}. % These.", "{} % These."])
def test_a_body_gives_a_sorted_table(form):
    table = ask(form.format('depends(X, "cuda"), not dead(X)'))
    assert table == QueryResult(("X",), (("bench",), ("train",)), 2)
    assert pickle.loads(pickle.dumps(table)) == table


@pytest.mark.parametrize(
    ("text", "columns", "rows"),
    [
        ("passed(_, Depth)", "Depth", [(9,), (10,)]),
        ("status(N, Is), failed(N, _)", "N Is", [("old", "invalidated")]),
        ("leaf(N), passed(N, 1..9)", "N", [("train",)]),
        ("Count = #count { C : depends(C, P) }, depends(_, P)", "Count P", [(3, "cuda")]),
        ("passed(P, _), leaf(C) : depends(C, P)", "P", [("cuda",), ("train",)]),
        ('tag(N, "a.b :- c")', "N", [("train",)]),
        ("passed(N, 9; N, 10)", "N", [("cuda",), ("train",)]),
        ("goal(G)", "G", []),
        ('dead("old")', "", [()]),
        ('dead("cuda")', "", []),
    ],
)
def test_the_columns_are_the_global_variables(text, columns, rows):
    assert ask(text) == QueryResult(tuple(columns.split()), tuple(rows), len(rows))


def test_the_total_counts_beyond_the_limit():
    assert ask("node(N)", limit=1) == QueryResult(("N",), (("bench",),), 4)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" . ", "empty"),
        ("node(N). dead(N)", "one list of conditions"),
        ("dead(N) :- node(N)", "one list of conditions"),
        ('node(N), #include "other.lp"', "#include"),
        ("node(N) %* unfinished", "never closed"),
        ("tag(N, “gpu”)", "curly"),
        ("node(N", ")"),
        ("not dead(Who)", "Who"),
        ("depend(X, Y)", "depends"),
        ("passed(N)", "passed"),
        ("depends(X, cuda)", '"cuda"'),
    ],
)
def test_a_mistake_is_refused_in_plain_words(text, words):
    with pytest.raises(Refusal) as refusal:
        ask(text)
    assert words in str(refusal.value)
    assert "the_query" not in str(refusal.value)

import random
import re

import clingo
import pytest
from clingo import ast

from hypotree.asp.checking import check
from hypotree.asp.checking.screening import screen
from hypotree.asp.lexer import TokenType, tokenize
from hypotree.asp.ruleset import RuleSet, builtin_rules

pytestmark = pytest.mark.slow

VALID = [
    '%! no_gpu: {N} needs a GPU\nprune(N, no_gpu) :- tag(N, "gpu"), dead("a").',
    'out(N) :- metric(N, "ms", M), M > 200 * 1000.\nrefute(N, slow) :- out(N).',
    "prune(N, x) :- node(N), 2 <= #count { P : depends(N, P), dead(P) }.",
    "confirm(N, x) :- refines(N, _), not dead(N), confirmed(P) : refines(N, P).",
    'limit("a", 1; "b", 2..3).\nwarn(N, over(L)) :- limit(N, L), not status(N, verified).',
    "a(N) :- node(N), not b(N).\nb(N) :- failed(N, _).\ndoubt(N, x) :- a(N), 1 { b(M) : node(M) }.",
]
JUNK = [
    *"().,;:{}[]|&@#%\"'\\-+*/=<>_~?$!\n\t\r\0“é\u00a0\u2028",
    *(":-", ":~", "..", "%*", "*%", "#!", " not ", "#sum", "#min", "#false", "#show", "#defined"),
    *("N", "M", "a", "b", "dead", "confirmed", "status", "told", "0", "007", "0x", "1.5", '"s"'),
]
FACTS = """node("a"; "b"; "c"). tag("b", "gpu"). failed("a", 0). passed("b", 0).
    depends("c", "a"; "c", "b"). refines("b", "a"). told("g", 0, dead)."""
APPENDED = builtin_rules().outputs + builtin_rules().stand_ins


def mutated(rng):
    pieces = re.findall(r'"[^"]*"|\w+|:-|\s+|.', rng.choice(VALID))
    for _ in range(rng.choice([1, 1, 1, 2, 3, 20])):
        at = rng.randrange(len(pieces) + 1)
        pieces[at : at + rng.randrange(2)] = [
            rng.choice([rng.choice(JUNK), rng.choice(pieces), ""])
        ]
    return "".join(pieces)


def count_models(rules):
    control = clingo.Control(["--warn=none", "--models=2"])
    control.add(rules.program + APPENDED + FACTS)
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        return sum(1 for _ in models)


@pytest.mark.parametrize("seed", range(4))
def test_any_text_is_accepted_with_one_model_or_has_a_located_error(seed):
    rng = random.Random(seed)
    accepted = 0
    for _ in range(150):
        text = mutated(rng)
        rules = RuleSet(builtin_rules().builtin, {"local.lp": text})
        report = check(rules)
        for problem in (*report.errors, *report.notes):
            assert problem.file == "local.lp", text
            assert 1 <= problem.line <= text.count("\n") + 1, text
            assert problem.fix, text
            assert str(problem).isprintable(), text
        if not report.errors:
            accepted += 1
            assert count_models(rules) == 1, text
    assert accepted


def test_strings_and_comments_end_where_clingo_ends_them():
    rng = random.Random(0)
    pieces = ["%", "%*", "*%", "*", "\n", "\r", " a. ", ' s("', '"). ', "\\", '\\"', "é"]
    compared = 0
    for _ in range(5000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 8)))
        if screen("local.lp", text):
            continue
        parsed = []
        try:
            ast.parse_string(text, parsed.append, logger=lambda *_: None)
        except RuntimeError:
            continue
        rules = [str(tree) for tree in parsed if tree.ast_type == ast.ASTType.Rule]
        code = [token.text for token in tokenize(text) if token.type is not TokenType.COMMENT]
        # clingo prints arithmetic with brackets of its own.
        assert re.sub("[()]", "", "".join(code)) == re.sub("[()]", "", "".join(rules)), text
        compared += 1
    assert compared > 100

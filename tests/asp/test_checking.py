import pickle

import pytest

from hypotree.asp.checking import check
from hypotree.asp.parsing import parse_rules
from hypotree.asp.ruleset import RuleSet, builtin_rules
from hypotree.asp.solver import solve
from hypotree.engine.conclusions import conclude, conclude_goals
from hypotree.model.beliefs import Conclusion
from hypotree.model.nodes import Status
from hypotree.model.rule_problems import CheckReport, SliceWidth

BUILTIN = builtin_rules().builtin


def local(text):
    return RuleSet(BUILTIN, {"local.lp": text})


def ejected(file, addition="", **others):
    return RuleSet(BUILTIN, {file: BUILTIN[file] + addition, **others})


REFUSED = {
    # Screening
    '#include "other.lp".': "rules folder",
    "#script (python)\nprint('$')\n#end.": "#script",
    "warn(N, @f(N)) :- node(N).": "`@`",
    "#program other.": "#program",
    "#show dead/1.": "warn(Node, Why)",
    "#const failed = 1.": "limit(200)",
    "#external x.": "#external",
    "#minimize { 1, N : dead(N) }.": "prefer",
    ":~ dead(N). [1, N]": "prefer",
    "# a comment": "with %",
    "prune(N, x) :- tag(N, “gpu”).": "curly quote",
    "prune(N, x) :-\u00a0dead(N).": "no-break space",
    "% \0": "UTF-8",
    'a("\ud800").': "UTF-8",
    "prune(N, x) :- tag(N, 'gpu').": "double quotes",
    'prune(N, x) :- tag(N, "gpu).': "never closed",
    r'path("C:\temp").': "backslash",
    "%* a % b *%": "never closed",
    "_proof_x(1).": "reserved",
    "size(1e99999).": "too large",
    f"a({'(' * 5000}1{')' * 5000}).": "deep",
    f"a({'-' * 5000}1).": "arithmetic signs",
    f"a({','.join(['(1;2)'] * 40)}).": "stands for more than",
    # Syntax
    "prune(N, x) :- stale(N)": "full stop",
    "prune(N, x) :- stale(N)\n\n% next\nwarn(N, x) :- stale(N).": "full stop",
    'prune(N, "é") :- stale(N)\n  node(N).': "comma",
    "prune(N, x) :- stale(N),.": "Nothing follows",
    "prune(N, x :- stale(N).": "missing `)`",
    "warn(N, x) :- passed(N, D), D =< 2.": "Write <=",
    'warn(N, x) :- value(N, "f1", high).': "a number is needed",
    "warn(N, x) :- stale(N) and dead(N).": "comma",
    "Prune(N, x) :- stale(N).": "prune(...)",
    "// comment": "with %",
    # Forms
    "{ prune(N, x) } :- node(N).": "choice",
    "prune(N, x); confirm(N, x) :- node(N).": "one conclusion",
    ":- dead(N).": "constraint",
    "not dead(N) :- node(N).": "does not hold",
    "prune(N, x) <- stale(N).": "written :-",
    "warn(N, x) :- node(N), -dead(N).": "classical negation",
    "-a(1;2).": "classical negation",
    "a :- &b { c }.": "theory atom",
    # Variables
    "prune(N, x) :- not stale(N).": "`N` is unsafe",
    "prune(N, _) :- stale(N).": "`_` is unsafe",
    "warn(N, X) :- passed(N, X / 2).": "`X` is unsafe",
    # Names
    'prune(N, x) :- tags(N, "gpu").': "Did you mean tag(Node, Tag)?",
    "prune(N, x) :- failed(N).": "takes 2 arguments, not 1",
    "prun(N, x) :- stale(N).": "Did you mean prune(Node, Why)?",
    "wran(N, x) :- stale(N).": "Did you mean warn(Node, Why)?",
    "prune(N) :- stale(N).": "Write prune(Node, Why)",
    "too_old(N) :- stale(N). prune(N, x) :- to_old(N).": "too_old(_)",
    "warn(N, x) :- told(N, _, _).": "unknown",
    'tag(N, "x") :- stale(N).': "comes from the log",
    "dead(N) :- stale(N).": "refute(Node, Why) or prune(Node, Why)",
    "confirmed(N) :- stale(N).": "confirm(Node, Why)",
    # Values
    "prune(N, x) :- tag(N, gpu).": '"gpu"',
    "prune(N, x) :- tag(N, T), T = gpu.": '"gpu"',
    'prune(N, x) :- param(N, "fast", true).': '"true"',
    "prune(N, too-old) :- stale(N).": '"too-old"',
    'warn(N, x) :- passed(N, "2").': "whole number",
    'warn(N, x) :- status(N, "verified").': "Write verified",
    "warn(N, x) :- status(N, VERIFIED).": "Write verified",
    "warn(N, x) :- status(N, verifed).": "Did you mean verified?",
    # Layers
    "prune(N, x) :- node(N), not dead(N).": "prune -> not dead -> prune",
    "prune(N, x) :- status(N, untested).": "passed(N, _)",
    "refute(N, x) :- ok(N). ok(N) :- confirmed(N).": "refute -> ok -> confirmed -> not dead",
    "confirm(N, x) :- node(N), not confirmed(N).": "never under `not`",
    "doubt(N, x) :- status(N, verified).": "dead(N) or confirmed(N)",
    "retire(N, x) :- warn(N, _).": "decided after it",
    "doubt(N, x) :- verified(N).": "doubt -> verified -> not doubt",
    "a :- not b. b :- not a.": "a -> not b -> not a",
    "a :- not not a.": "recursion through negation",
    "prune(N, x) :- node(N), 1 = #count { P : depends(N, P), dead(P) }.": "a bound on dead",
    "prune(N, x) :- node(N), 1 <= #sum { -1, P : depends(N, P), dead(P) }.": "a bound on dead",
    "prune(N, x) :- node(N), stale(P) : depends(N, P), dead(P).": "every dead",
    "withhold(N, x) :- offered(N, _).": "recursion through negation",
}


@pytest.mark.parametrize(("text", "advice"), REFUSED.items(), ids=lambda text: ascii(text[:50]))
def test_a_mistake_is_one_located_error_with_advice(text, advice):
    (error,) = check(local(f"% A comment.\n{text}")).errors
    assert str(error).startswith("local.lp:2: ")
    assert advice in str(error)
    assert error.source_line[:1] == text[:1]


@pytest.mark.parametrize(
    "text",
    [
        "",
        '% “curly” #include\n%* @f %* nested *% *% warn(N, "“#include” % @") :- stale(N). % end',
        "prune(N, x) :- node(N), 2 <= #count { P : depends(N, P), dead(P) }.",
        "prune(N, x) :- refines(N, _), dead(P) : refines(N, P).",
        "confirm(N, x) :- refines(N, P), confirmed(P), not dead(N).",
        "retire(N, x) :- stale(N), not confirmed(N), not doubt(N, _).",
        "warn(N, S) :- status(N, S), S != verified, not withhold(N, _).",
        "#defined banned/1. prune(N, x) :- tag(N, T), banned(T).",
        "n(0). n(X + 1) :- n(X). warn(N, big) :- node(N), n(-1).",
        "warn(N, (-2147483647 - 1) / (-1)) :- node(N).",
        r"warn(N, (-2147483647 - 1) \ (-1)) :- node(N).",
    ],
)
def test_sound_rules_are_accepted_without_being_run(text):
    assert check(local(text)).errors == ()


def test_an_error_is_on_the_line_of_the_mistake():
    (error,) = check(local("prune(N, x) :-\n    node(N),\n    stael(N).")).errors
    assert (error.location, error.source_line) == ("local.lp:3", "    stael(N).")
    assert pickle.loads(pickle.dumps(error)) == error


def test_sound_rules_on_a_cycle_are_not_blamed():
    text = "prune(N, a) :- refines(P, N), dead(P).\nprune(N, b) :- node(N), not dead(N)."
    assert [error.line for error in check(local(text)).errors] == [2]


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        ("out(N) :- stale(N).", "No rule reads your helper `out`"),
        ("verified(N) :- stale(N).", "No rule reads your helper `verified`"),
        ("warn(N, x) :- combination(N).", "not stable"),
        ("warn(N, x) :- tag(N, GPU).", "matches anything"),
        ('warn(N, x) :- node(N), dead("cuda").', 'names the node "cuda"'),
    ],
)
def test_a_doubtful_rule_is_accepted_with_a_note(text, remark):
    report = check(local(text))
    assert not report.errors
    assert any(remark in str(note) for note in report.notes)


@pytest.mark.parametrize("file", builtin_rules().ejectable)
@pytest.mark.parametrize("addition", ["", "% Only a comment."])
def test_an_ejected_copy_is_clean(file, addition):
    assert check(ejected(file, addition)) == CheckReport((), (), SliceWidth.COMPONENT)


def test_an_ejected_file_may_conclude_only_its_own_internals():
    assert not check(ejected("dead.lp", "out(N) :- stale(N). dead(N) :- stale(N).")).errors
    (error,) = check(ejected("blame.lp", "combination(N) :- stale(N).")).errors
    assert "not one that blame.lp concludes" in error.message


def test_a_cycle_through_an_edited_internal_is_blamed_on_the_edit():
    errors = check(ejected("dead.lp", "out(N) :- confirmed(N).")).errors
    assert {error.source_line for error in errors} == {"out(N) :- confirmed(N)."}


def test_a_helper_is_kept_apart_from_an_internal_of_the_same_name():
    text = '%= out(N): {N} is away\nout(N) :- tag(N, "out").\nwarn(N, Why) :- out(N), Why = out.'
    rules = ejected("dead.lp", **{"local.lp": text})
    facts = 'node("a";"b"). answer(("a";"b"), "q"). tag("a", "out").'
    conclusions = conclude(rules, facts)

    assert check(rules) == CheckReport((), (), SliceWidth.COMPONENT)
    assert conclusions["b"].status is Status.UNTESTED
    assert ("warn", ("a", "out")) in conclusions["a"].findings
    assert rules.files["dead.lp"] == BUILTIN["dead.lp"]
    assert "ruled out" in parse_rules(rules).meanings["out", 1].wording


def test_a_helper_is_kept_apart_from_the_stand_ins():
    rules = local('told("g", "g", dead).')
    conclusions = conclude_goals(rules, 'node("g"). goal("g").', {})
    assert conclusions.get("g", Conclusion()) == Conclusion()


def test_a_renamed_helper_does_not_meet_one_that_has_a_prime_already():
    text = "out(1). out'(2). a :- not out(1; 2), out(1, 2), out."
    expected = "out''(1). out'(2). a :- not out''(1; 2), out(1, 2), out."
    assert local(text).files["local.lp"] == expected


def test_an_unfinished_rule_does_not_run_into_the_next_file():
    rules = RuleSet(BUILTIN, {"a.lp": "warn(N, x) :- node(N),", "b.lp": "node(1)."})
    assert [error.file for error in check(rules).errors] == ["a.lp"]
    with pytest.raises(RuntimeError):
        solve(rules.program, "")


def test_optional_inputs_are_those_that_rules_read():
    text = '%* why *% warn(N, "author(") :- tag % param(\n (N, _).'
    assert local(text).optional_inputs - builtin_rules().optional_inputs == {"tag"}

"""What a person reads when they ask why."""

import re

import pytest

from hypotree.asp.proving import prove
from hypotree.asp.ruleset import RuleSet, builtin_rules
from hypotree.asp.terms import quote
from hypotree.model.proofs import Citation
from hypotree.model.text import one_line
from hypotree.views.proof import outline

LIMIT = 22_000


def explain(node, status, *, results, graph="", rules="", max_depth=12, note="run"):
    """`results` maps a node to its verdict. They are numbered from 1."""
    numbers = {name: number for number, name in enumerate(results, start=1)}
    names = {node, *results, *re.findall(r'"(\w+)"', graph)} - {"q"}
    facts = [graph, *(f"node({quote(name)})." for name in names)]
    for name, verdict in results.items():
        facts.append(f"{verdict}({quote(name)},0). observed({quote(name)},0).")

    def cite(atom):
        if atom.predicate not in {"passed", "failed", "short"}:
            return []
        number = numbers[atom.args[0]]
        return [Citation(f"{note} {number}", number)]

    rule_set = RuleSet(builtin_rules().builtin, {"local.lp": rules})
    proof = prove(rule_set, " ".join(facts), f"status({quote(node)},{status})")
    return outline(proof, cite, max_depth)


def without_locations(text):
    return re.sub(r"  \[\w+\.lp:\d+\]", "", text)


def chain(length):
    return " ".join(f'depends("n{n + 1}","n{n}").' for n in range(length))


def answers(*names):
    return " ".join(f'answer("{name}","q").' for name in names)


def test_a_cascade_reads_one_line_a_link():
    shown = explain("n2", "pruned", graph=chain(2), results={"n0": "failed"})
    assert without_locations(shown.text).splitlines() == [
        "n2 is PRUNED",
        "├─ n2 depends on n1, which is dead",
        "│  └─ n1 depends on n0, which is dead",
        "│     └─ n0 failed its own test",
        "│        └─ n0 failed at depth 0 (run 1)",
        "└─ not the case: n2 is refuted",
    ]
    link, result = shown.lines[1], shown.lines[4]
    assert (link.depth, link.kind, link.rule) == (1, "rule", "premise_is_dead")
    assert link.node_ids == ("n2", "n1")
    assert re.search(r"dead  \[dead\.lp:\d+\]$", link.text)
    assert (result.kind, result.location, result.evidence_ids) == ("fact", None, (1,))
    assert (result.sentence, result.citations) == ("n0 failed at depth 0", ("run 1",))
    assert result.for_agents()["sentence"] == "n0 failed at depth 0 (run 1)"


def test_elimination_shows_each_rival_and_that_the_question_is_closed():
    results = {"a": "failed", "b": "failed"}
    shown = explain("c", "verified", graph=answers("a", "b", "c"), results=results)
    assert shown.evidence_ids == (1, 2)
    assert all(words in shown.text for words in ["run 1", "run 2", "must be right"])
    assert "is an answer to" not in shown.text


def test_an_untested_node_says_what_has_not_happened():
    shown = explain("a", "untested", results={})
    assert [line.kind for line in shown.lines] == ["rule", "absent"]


def test_a_shared_premise_is_printed_once():
    graph = 'depends("l","a"). depends("r","a"). alternative("z","l"). alternative("z","r").'
    shown = explain("z", "pruned", graph=graph, results={"a": "failed"})
    assert shown.text.count("run 1") == 1
    assert shown.text.count("a failed its own test (see above)") == 1


def test_project_steps_and_the_facts_that_they_read_are_shown():
    rules = (
        "heavy(N) :- marked(N).\n"
        'marked(N) :- node(N), tag(N, "gpu"), depends(N, _).\n'
        "refute(N, heavy) :- heavy(N)."
    )
    graph = 'tag("a","gpu"). depends("a","b").'
    shown = explain("a", "invalidated", graph=graph, results={}, rules=rules)
    assert [line.text for line in shown.lines[1:]] == [
        'refute("a",heavy)  [local.lp:3]',
        'heavy("a")  [local.lp:1]',
        'marked("a")  [local.lp:2]',
        "a is tagged gpu",
        "a depends on b",
    ]


def test_a_cut_chain_still_names_the_result_behind_it():
    shown = explain("n50", "pruned", graph=chain(50), results={"n0": "failed"}, max_depth=3)
    assert "… 49 more steps (ask about n47, or raise max_depth), down to:" in shown.text
    assert "n0 failed at depth 0 (run 1)" in shown.text


def test_a_deep_chain_continues_at_the_margin():
    shown = explain("n50", "pruned", graph=chain(50), results={"n0": "failed"}, max_depth=100)
    assert sum(line.rule == "premise_is_dead" for line in shown.lines) == 50
    assert max(map(len, shown.text.splitlines())) < 100


def test_a_very_deep_chain_is_bounded():
    shown = explain("n2000", "pruned", graph=chain(2000), results={"n0": "failed"}, max_depth=9999)
    assert len(shown.text.encode()) < LIMIT
    assert shown.lines[-1].hint.startswith("ask about")
    assert shown.evidence_ids == (1,)


def test_a_wide_step_counts_what_it_leaves_out():
    results = {f"n{n}": "failed" for n in range(100)}
    shown = explain("z", "verified", graph=answers("z", *results), results=results)
    assert "… 92 more premises (ask about n" in shown.text
    assert shown.evidence_ids == tuple(range(1, 101))


def test_a_bushy_proof_with_long_citations_is_bounded():
    graph = " ".join(f'depends("n{n // 6}","n{n}").' for n in range(1, 300))
    graph += ' goal("g"). depends("g","n0").'
    results = {f"n{n}": "passed" for n in range(300)}
    shown = explain("g", "verified", graph=graph, results=results, note="触媒" * 5000)
    assert len(shown.text.encode()) < LIMIT
    assert len(shown.evidence_ids) == 300


def test_control_characters_cannot_break_the_tree():
    name = "a\n└─ b\x1b[2J"
    shown = explain(name, "invalidated", results={name: "failed"}, note="x\r\u2028y")
    assert len(shown.text.splitlines()) == len(shown.lines)
    assert "\x1b" not in shown.text
    assert shown.lines[0].node_ids == (name,)


@pytest.mark.parametrize(
    ("text", "limit", "expected"),
    [
        ("Đ 触媒 → 90°C", None, "Đ 触媒 → 90°C"),
        ("a\nb\t\x1b\u202e", None, r"a\nb\t\x1b\u202e"),
        ("abcd", 4, "abcd"),
        ("abcde", 4, "abc…"),
        ("\n\n\n", 4, "\\n\\…"),
        ("abc", 0, ""),
    ],
)
def test_one_line(text, limit, expected):
    assert one_line(text, limit) == expected

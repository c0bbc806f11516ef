"""The built-in rules do what their cases say, and none of them can be spared."""

import random
import re
from dataclasses import replace
from functools import cache

import clingo
import pytest

from hypotree.asp import terms
from hypotree.asp.lexer import mentioned
from hypotree.asp.parsing import parse_rules
from hypotree.asp.ruleset import RuleSet, builtin_folder, builtin_rules
from hypotree.asp.wording import placeholders
from hypotree.model.nodes import Status
from hypotree.ruletest.cases import read_cases
from hypotree.ruletest.running import CaseModel, failures, stage

BUILTIN = builtin_rules()
RULES = parse_rules(BUILTIN).rules
CASE_FILES = sorted(builtin_folder().glob("*.test.yaml"))
CASES = {f"{path.name}: {case.name}": case for path in CASE_FILES for case in read_cases(path)}

FINDINGS = {
    (name, int(arity)) for name, arity in re.findall(r"#show (\w+)/(\d+)\.", BUILTIN.outputs)
} | mentioned(BUILTIN.verdict_outputs, BUILTIN.discount_outputs)
# `explain` shows these.
FINDINGS |= {("left_out", 1), ("unsought", 1), ("may_be_tried", 1)}


@cache
def solution_of(name):
    return CaseModel(BUILTIN, stage(BUILTIN, CASES[name]))


@cache
def fired_in(name):
    return solution_of(name).fired(RULES)


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    assert list(failures(CASES[name], solution_of(name))) == []


def test_every_file_with_rules_has_its_cases():
    expected = {rule.file.replace(".lp", ".test.yaml") for rule in RULES}
    assert {path.name for path in CASE_FILES} == expected


def without(rule):
    lines = BUILTIN.builtin[rule.file].splitlines()
    del lines[rule.line - 1 : rule.line + rule.source.count("\n")]
    return RuleSet(BUILTIN.builtin, {rule.file: "\n".join(lines)})


def as_users_see_it(case):
    """Without the checks on helper atoms, which would defend a rule that nothing reads."""
    return replace(
        case,
        holds=[pattern for pattern in case.holds if pattern.signature in FINDINGS],
        lacks=[pattern for pattern in case.lacks if pattern.signature in FINDINGS],
    )


def is_missed(rule):
    mutant = without(rule)
    topic = rule.file.removesuffix("lp")
    return any(
        any(failures(as_users_see_it(CASES[name]), CaseModel(mutant, solution_of(name).facts)))
        for name in sorted(CASES, key=lambda name: not name.startswith(topic))
        if rule in fired_in(name)
    )


# One test, so that parallel workers do not each stage every case.
@pytest.mark.slow
def test_removing_any_one_rule_fails_a_case():
    assert [rule.name for rule in RULES if not is_missed(rule)] == []


def test_every_rule_has_a_name_of_its_own():
    names = [rule.name for rule in RULES]
    assert [rule.location for rule in RULES if not rule.name or names.count(rule.name) > 1] == []


def test_every_rule_is_worded_with_its_own_variables():
    for rule in RULES:
        assert rule.wording, rule.location
        unknown = set(placeholders(rule.wording)) - set(terms.variables(rule.source))
        assert not unknown, rule.location


def random_facts(rng):
    """An acyclic graph with at most one reading and one override a node, as the log gives."""
    facts, hypotheses = [], []
    for node in range(rng.randint(2, 12)):
        facts.append(f"node({node})")
        for parent in rng.sample(hypotheses, min(len(hypotheses), rng.choice([0, 0, 1, 2, 2, 3]))):
            edge = rng.choice(["depends"] * 4 + ["alternative", "refines"])
            facts.append(f"{edge}({node},{parent})")
        if rng.random() < 0.1:
            facts.append(f"override({node},{rng.choice(list(Status)).lower()})")
        if rng.random() < 0.15:
            facts += [f"goal({node})", *rng.choice([[], [f"has_target({node})"]])]
        else:
            hypotheses.append(node)
            facts += random_hypothesis(rng, node)
    return "".join(f"{fact}." for fact in facts)


def random_hypothesis(rng, node):
    question = rng.choice("pqr")
    chances = {
        f"answer({node},{question})": 0.6,
        f"open({question})": 0.03,
        f"composed({node})": 0.3,
        f"own_claim({node})": 0.1,
        f"untestable({node})": 0.05,
        f"errors_in_a_row({node},{rng.randint(1, 4)})": 0.15,
    }
    facts = [fact for fact, chance in chances.items() if rng.random() < chance]
    if rng.random() < 0.7:
        verdict = rng.choice(["passed"] * 4 + ["failed", "short"] * 2 + ["contested", "sampling"])
        depth = "" if verdict == "sampling" else f",{rng.randint(0, 2)}"
        facts += [f"{verdict}({node}{depth})", f"observed({node},{rng.randrange(100)})"]
    return facts


def models_of(facts):
    control = clingo.Control(["--models=2", "--warn=none"])
    control.add(f"{BUILTIN.program}\n#show status/2.\n{facts}")
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        return [model.symbols(shown=True) for model in models]


@pytest.mark.parametrize("seeds", [range(50), pytest.param(range(50, 300), marks=pytest.mark.slow)])
def test_any_facts_have_one_model_with_one_status_a_node(seeds):
    for seed in seeds:
        facts = random_facts(random.Random(seed))
        models = models_of(facts)
        assert len(models) == 1, facts
        nodes = sorted(status.arguments[0].number for status in models[0])
        assert nodes == list(range(facts.count("node("))), facts

"""On random investigations, every status has a proof, and every other status a reason why not."""

import random
from graphlib import TopologicalSorter

import pytest
from lab import Lab, answers, at, goal, on

from hypotree import EdgeType, Status
from hypotree.asp.proving import prove, why_not
from hypotree.asp.ruleset import RuleSet, builtin_rules
from hypotree.asp.solver import solve
from hypotree.engine.facts import facts_of
from hypotree.engine.inputs import load_inputs
from hypotree.model.atoms import Atom
from hypotree.model.predicates import OPTIONAL_INPUTS
from hypotree.views.why_not import outline

pytestmark = pytest.mark.slow

PROJECT_RULES = """
    slow(N) :- metric(N, "ms", Milli), Milli > 200 * 1000.
    refute(N, over_budget) :- slow(N), not tag(N, "exempt").
    prune(N, shaky) :- node(N), 2 <= #count { P : alternative(N, P), dead(P) }.
    confirm(N, inherited) :- tag(N, "exempt"), depends(N, _), confirmed(P) : depends(N, P).
    doubt(N, shallow) :- passed(N, Depth), depends(_, N), Depth < 1, not dead(N).
"""


def logged_facts(generator):
    nodes = answers("q", "a", "b", "c")
    for name in ("x", "y", "z"):
        parents = generator.sample(list(nodes), generator.randint(0, 2))
        edge_type = generator.choice([EdgeType.DEPENDENCY, *EdgeType])
        nodes[name] = on(*parents, edge_type=edge_type, tags=[generator.choice(["exempt", "new"])])
    with Lab() as lab:
        lab.create(**nodes, G=goal(*generator.sample(list(nodes), 2)))
        for name in generator.sample(list(nodes), 4):
            result = at(generator.randint(0, 1), generator.choice([0, 0.5, 1, 1]))
            lab.record(**{name: result | {"metrics": {"ms": generator.randint(0, 300)}}})
        with lab.store() as store:
            situations = load_inputs(store, store.graph.ids(), builtin_rules())
            return "".join(
                facts_of(situation, OPTIONAL_INPUTS, builtin_rules()) for situation in situations
            )


@pytest.fixture(params=[{}, {"local.lp": PROJECT_RULES}], ids=["built-in", "project"])
def rules(request):
    return RuleSet(builtin_rules().builtin, request.param)


def statuses(rules, facts):
    return dict(atom.args for atom in solve(f"{rules.program} #show status/2.", facts))


@pytest.mark.parametrize("seed", range(3))
def test_every_status_has_a_finite_proof_from_logged_facts(rules, seed):
    facts = logged_facts(random.Random(seed))
    logged = set(solve("", facts))
    for node, status in statuses(rules, facts).items():
        proof = prove(rules, facts, f'status("{node}",{status})')
        graph = {key: step.premises for key, step in proof.steps.items()}
        assert set(TopologicalSorter(graph).static_order()) == set(graph)
        assert proof.steps[proof.root].atom == Atom("status", (node, status))
        assert {step.atom for step in proof.steps.values() if step.is_fact} <= logged


def test_every_other_status_has_something_missing():
    rules = RuleSet(builtin_rules().builtin, {"local.lp": PROJECT_RULES})
    facts = logged_facts(random.Random(1))
    for node, held in statuses(rules, facts).items():
        for status in {status.lower() for status in Status} - {held}:
            answer = why_not(rules, facts, f'status("{node}",{status})')
            assert answer.routes[answer.root.key]
            assert all(route.obstacles for routes in answer.routes.values() for route in routes)
            assert len(outline(answer, lambda _: []).lines) > 1

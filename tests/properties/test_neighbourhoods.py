"""Solving only the neighbourhood of a change gives what solving everything gives."""

import os
from random import Random

import pytest
from lab import answers, at, goal, on
from properties import invariants

from hypotree.engine import neighbourhood
from hypotree.engine.adoption import rules_in_force

LOCAL_RULES = """
doubt(Node, risky) :- confirmed(Node), tag(Node, "risky"), not passed(Node, 2).
refute(Node, shallow) :- short(Node, 0), not tag(Node, "risky").
confirm(Node, trusted) :- node(Node), tag(Node, "trusted"), not dead(Node).
prune(Node, rival_is_short) :- answer(Node, Question), answer(Rival, Question), short(Rival, 2).
"""
RULES_ALONG_EDGES = "doubt(Node, below) :- depends(Child, Node), not goal(Child), short(Child, _)."
EDGE_TYPES = ("DEPENDENCY", "DEPENDENCY", "DEPENDENCY", "ALTERNATIVE", "REFINEMENT")
SEEDS = int(os.environ.get("PROPERTY_EXAMPLES", "18"))


@pytest.fixture
def solved(monkeypatch):
    """The number of nodes in each neighbourhood that was solved, however small its component."""
    sizes, solve_around = [], neighbourhood.solve_around

    def noting_the_size(*arguments):
        found = solve_around(*arguments)
        sizes.extend([len(found.nodes)] if found else [])
        return found

    monkeypatch.setattr(neighbourhood, "is_worth_trying", lambda *_: True)
    monkeypatch.setattr(neighbourhood, "solve_around", noting_the_size)
    return sizes


def check(lab):
    with lab.store() as store:
        invariants.check_against_whole_solve(store)


def random_node(rng, earlier):
    fields = {
        "parent_ids": rng.sample(earlier[-9:], min(len(earlier), rng.choice([0, 1, 1, 1, 2]))),
        "edge_type": rng.choice(EDGE_TYPES),
        "tags": rng.choices(["", "risky", "trusted"], [8, 1, 1])[0].split(),
    }
    extras = [{"exclusion_group": f"q{rng.randrange(7)}"}, {"evidence_regime": "stochastic"}, {}]
    return fields | rng.choices(extras, [4, 1, 5])[0]


def random_call(rng, ids, edges, results):
    one, other = rng.sample(ids, 2)
    result = at(rng.choice([0, 0, 1, 2]), rng.choices([1, 0, 0.5], [6, 2, 1])[0])
    edge = {"src": one, "dst": other, "type": rng.choice(EDGE_TYPES)}
    new = {"node_id": f"m{rng.randrange(99)}", "statement": "s", **random_node(rng, ids)}
    amendments = [{"exclusion_group": "q0"}, {"unset": ["exclusion_group"]}, {"is_goal": True}]
    status = rng.choice(["VERIFIED", "UNTESTED", "INVALIDATED", "IN_PROGRESS", "NEEDS_REVISION"])
    weighted = [
        (24, "record_evidence", {"node_id": one, **result}),
        (3, "record_evidence", {"parent_ids": [one, other], **result}),
        (7, "retract_evidence", {"evidence_ids": [rng.randint(1, results + 1)]}),
        (2, "update_status", {"node_ids": [one], "new_status": status}),
        (2, "create_hypotheses", {"hypotheses": [new]}),
        (2, "add_edges", {"edges": [edge]}),
        (2, "revise_graph", {"remove_edges": rng.sample(edges, 1)}),
        (2, "revise_graph", {"amend": [{"node_id": one, **rng.choice(amendments)}]}),
        (1, "revise_graph", {"archive": [one]}),
        (0.3, "observe", {"statement": "a clue", "rules_out": [one]}),
    ]
    return rng.choices(weighted, [weight for weight, *_ in weighted])[0][1:]


def play(lab, seed, steps):
    rng, nodes = Random(seed), {}
    for number in range(28):
        nodes[f"n{number}"] = random_node(rng, list(nodes))
    lab.create(**nodes, goal=goal(*rng.sample(list(nodes), 2)))
    for _ in range(steps):
        with lab.store() as store:
            ids, results = store.graph.ids(), store.records.last_id()
            edges = [{"src": each.src, "dst": each.dst} for each in store.graph.edges_into(ids)]
        lab.toolset.call_full(*random_call(rng, ids, edges, results))
        check(lab)
    with lab.store() as store:
        invariants.check_against_replay(store)


@pytest.mark.on_both_databases
def test_it_agrees_with_the_whole_solve(lab, solved):
    play(lab, seed=0, steps=40)
    assert sum(size < 14 for size in solved) > 10


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, SEEDS))
def test_it_agrees_in_many_graphs_and_under_project_rules(open_lab, solved, tmp_path, seed):
    rules = ["", LOCAL_RULES, "", LOCAL_RULES, "", RULES_ALONG_EDGES][seed % 6]
    (tmp_path / "rules").mkdir()
    (tmp_path / "hypotree.yaml").write_text("rules: rules")
    (tmp_path / "rules" / "own.lp").write_text(rules)
    lab = open_lab()
    play(lab, seed, steps=80)
    with lab.store() as store:
        assert bool(rules_in_force(store).project.get("own.lp")) == bool(rules)
    assert bool(solved) == (rules != RULES_ALONG_EDGES)


def test_a_retraction_frees_conclusions_that_held_each_other_up(lab, solved):
    """Each question is dead because the other is, as long as anything starts that."""
    questions = "abcdef"
    for name in questions:
        lab.create(**answers(name, f"{name}1", f"{name}2"))
    for name, following in zip(questions, questions[1:] + "a", strict=True):
        lab.link(f"{name}1", f"{following}2", "DEPENDENCY")
    lab.record(**{f"{name}1": 0.5 for name in questions})
    start = lab.record(a2=0)
    assert lab.status("f2") == "PRUNED"
    lab.retract(start)
    assert "PRUNED" not in lab.statuses().values()
    check(lab)


@pytest.mark.parametrize("parent_of", [lambda n: n - 1, lambda n: n // 5, lambda _: 0])
def test_a_step_in_a_large_chain_tree_or_star_solves_a_few_nodes(lab, solved, parent_of):
    lab.create("n0", **{f"n{n}": on(f"n{parent_of(n)}") for n in range(1, 300)})
    lab.record(n0=1, n1=1)
    solved.clear()
    lab.record(n2=1, n3=1, n4=1)
    assert len(solved) == 3
    assert max(solved) < 20
    lab.record(n0=at(1, 0))
    assert list(lab.statuses().values()).count("PRUNED") == 299
    check(lab)


def test_every_mark_crosses_the_edge(lab, solved):
    """Each node has a spare child. A change to that leaves the node's other neighbours outside."""
    noisy, refines = {"evidence_regime": "stochastic"}, {"edge_type": "REFINEMENT"}
    nodes = {"untested": {}, "loose": on("untested"), "under": on("loose")}
    nodes |= {"sound": {}, "next": on("sound"), "weak": {}, "noisy": noisy, "tuned": noisy}
    nodes |= {f"on_{base}": on(base, **refines) for base in ("sound", "weak", "noisy", "tuned")}
    nodes |= {"blamed": {}, "broken": on("blamed"), "cleared": on("sound")}
    for question in "abcd":
        nodes |= answers(question, f"{question}1", f"{question}2")
    nodes |= {"poor": on("a1", "b1"), "good": on("c1", "d1")}
    lab.create(**nodes, **{f"below_{node_id}": on(node_id) for node_id in nodes})
    lab.record(loose=1, under=1, sound=1, next=1, weak=0.5, noisy=1, tuned=1, on_tuned=1)
    lab.record(blamed=1, broken=0, cleared=0, a1=1, b2=0, poor=0.5, good=1)
    solved.clear()
    for node_id in nodes:
        lab.override(f"below_{node_id}", "BLOCKED")
        check(lab)
    assert len(solved) == len(nodes)
    assert max(solved) == 3  # A mark that was lost would widen the solve.


def play_a_search(lab, seed, steps):
    """Most runs are new. Some hold a clash, and some results are repeated or taken back."""
    rng = Random(seed)
    options = [[f"q{question}={answer}" for answer in range(3)] for question in range(5)]
    for question, ids in enumerate(options):
        lab.create(**answers(f"q{question}", *ids, testable=bool(seed % 2)))
    if seed % 4 == 1:
        lab.record(**{answer: 1 for ids in options for answer in ids[:2]})
    clash, runs = {rng.choice(ids) for ids in rng.sample(options, 2)}, []
    for _ in range(steps):
        members = [rng.choice(ids) for ids in options]
        if runs and rng.random() < 0.4:  # Like an earlier one, or the same.
            members = [*rng.choice(runs)]
            for position in rng.sample(range(len(options)), rng.choice([0, 1, 1, 1, 2])):
                members[position] = rng.choice(options[position])
        runs.append(members)
        members = members[rng.random() < 0.1 :]
        success = 0 if clash <= {*members} or rng.random() < 0.04 else rng.choice([0.5, 0.5, 1])
        if rng.random() < 0.2:
            lab.create(**{f"run{len(runs)}": on(*members)})
            check(lab)
        lab.combine(*members, success=success, depth=rng.choices([0, 1], [9, 1])[0])
        check(lab)
        if rng.random() < 0.1:
            lab.toolset.call_full("retract_evidence", {"evidence_ids": [rng.randint(1, len(runs))]})
            check(lab)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEEDS))
def test_it_agrees_in_a_search_where_some_runs_fail(lab, solved, seed):
    play_a_search(lab, seed, steps=60)
    assert solved


@pytest.mark.parametrize(
    ("members", "results", "is_solved_alone"),
    [
        ("a1 b2 c3 d3", [at(0, 0.5)], True),
        ("a1 b2 c3 d3", [at(1, 0.5)], False),  # Its members have not worked this deep.
        ("a1 b2 c3 d3", [at(0, 1)], False),  # Nor have they passed.
        ("a1 b2 c3 d3", [at(0, 0)], False),
        ("a1 b2 c3 d3", [at(0, 1), at(0, 0)], False),
        ("a2 b1 c2 d2", [at(0, 0.5)], False),  # It is a failure with one member swapped.
        ("a1 b1 c3 d3", [at(0, 0.5)], False),  # It holds what both failures seem to need.
        ("c3 d2", [at(0, 0.5)], False),  # Its members pass alone, so it disappoints.
    ],
)
def test_a_run_is_solved_alone_unless_it_bears_on_a_failure(
    lab, solved, members, results, is_solved_alone
):
    for question in "abcd":
        lab.create(**answers(question, *(f"{question}{number}" for number in (1, 2, 3))))
    lab.record(c3=1, d2=1)
    for failure in ("a1 b1 c1 d1", "a1 b1 c2 d2"):
        lab.combine(*failure.split(), success=0)
    for run in ("a2 b1 c1 d1", "a1 b2 c1 d1", "a2 b2 c2 d2", "a2 b2 c3 d3"):
        lab.combine(*run.split(), success=0.5)
    solved.clear()
    batch = [{"parent_ids": members.split(), **result} for result in results]
    lab.call("record_evidence", results=batch)
    assert solved == ([1] if is_solved_alone else [])
    check(lab)
    lab.retract(9)
    check(lab)

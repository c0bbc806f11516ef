import random
from collections import defaultdict

import pytest

from hypotree.asp.checking import check, slice_width_of
from hypotree.asp.ruleset import RuleSet, builtin_rules
from hypotree.engine.conclusions import conclude, conclude_goals
from hypotree.model.beliefs import Conclusion
from hypotree.model.rule_problems import SliceWidth

BUILTIN = builtin_rules().builtin

SAMPLES = {
    SliceWidth.COMPONENT: [
        'prune(N, x) :- tag(N, "t").',
        'limit("ms", 1). slow(N) :- metric(N, K, M), limit(K, L), M > L. refute(N, x) :- slow(N).',
        'banned("n1"). prune(N, x) :- node(N), banned(N).',
        'retire(N, x) :- answer(N, "q0"), answer(M, "q0"), failed(M, _), not open("q0").',
        "doubt(N, x) :- passed(N, _), #count { A : reading(N, I, passed, _), author(I, A) } < 2.",
        'doubt(P, x) :- depends(C, P), not goal(C), tag(C, "t").',
        "bad(N) :- failed(N, _). warn(P, x) :- bad(C), refines(C, P).",
        "hit(Q) :- answer(N, Q), dead(N). prefer(N, x) :- answer(N, Q), not hit(Q).",
        (
            "up(N, P) :- depends(N, P), not goal(N). up(N, Q) :- up(N, P), up(P, Q)."
            "warn(N, P) :- up(N, P), dead(P)."
        ),
        'out(N) :- tag(N, "t"). withhold(N, x) :- out(N).',
        "warn(G, x) :- goal(G), not status(G, verified).",
    ],
    SliceWidth.THROUGH_GOALS: [
        'prune(C, x) :- depends(C, P), tag(P, "t").',
        'prefer(P, x) :- goal(G), tag(G, "t"), depends(G, P).',
        "warn(N, x) :- node(N), not depends(_, N).",
        "warn(N, x) :- node(N), 2 <= #count { P : depends(N, P) }.",
        "warn(N, x) :- combination(N).",
        "warn(N, x) :- override(N, _).",
    ],
    SliceWidth.WORKSPACE: [
        'prune(N, x) :- tag(N, "t"), dead("n0").',
        'prune("n0", x).',
        'banned("n1"). prune(N, x) :- banned(N).',
        "prune(N, x) :- tag(N, T), tag(M, T), failed(M, _).",
        "warn(N, x) :- node(N), dead(_).",
        "warn(N, x) :- answer(N, _), answer(M, _), dead(M).",
        "warn(N, x) :- answer(N, Q), dead(Q).",
        "warn(N, x) :- reading(N, I, _, _), author(I, A), author(J, A), I != J.",
        "warn(N, x) :- node(N), 2 <= #count { M : dead(M) }.",
        "warn(N, x) :- node(N), dead(M) : goal(M).",
        "any :- dead(_). warn(N, x) :- node(N), not any.",
        "bad(T) :- tag(N, T), dead(N). warn(N, x) :- tag(N, T), bad(T).",
        'odd("n0"). odd(N) :- stale(N). warn(N, x) :- odd(N).',
        'incompatible(A, B, x) :- tag(A, "t"), tag(B, "t").',
        "warn(N, x) :- node(N), combination(_).",
    ],
}


def local(text):
    return RuleSet(BUILTIN, {"local.lp": text})


@pytest.mark.parametrize(
    ("text", "reach"), [(text, reach) for reach, texts in SAMPLES.items() for text in texts]
)
def test_reach(text, reach):
    report = check(local(text))
    assert not report.errors
    assert report.reach is slice_width_of(local(text)) is reach
    assert any("forces" in note.message for note in report.notes) == (reach > SliceWidth.COMPONENT)


@pytest.mark.parametrize(
    ("file", "text", "reach"),
    [
        ("dead.lp", BUILTIN["dead.lp"] + "prune(N, x) :- stale(N).", SliceWidth.COMPONENT),
        ("dead.lp", BUILTIN["dead.lp"] + "out(N) :- stale(N).", SliceWidth.THROUGH_GOALS),
        ("dead.lp", BUILTIN["dead.lp"] + 'out("n0").', SliceWidth.WORKSPACE),
        ("retired.lp", "", SliceWidth.THROUGH_GOALS),
    ],
    ids=["new hook", "new internal", "node constant", "emptied"],
)
def test_reach_of_an_ejected_file(file, text, reach):
    assert slice_width_of(RuleSet(BUILTIN, {file: text})) is reach


def random_world(rng):
    """The facts of each node, by component, and those of each goal."""
    goals = {goal: f'node("{goal}"). goal("{goal}").' for goal in ("g0", "g1")}
    goals["g0"] += 'tag("g0", "t").'
    components = []
    for component in range(3):
        ids = [f"n{4 * component + index}" for index in range(4)]
        components.append({n: random_facts(rng, n, ids[: ids.index(n)], component) for n in ids})
    return components, goals


def random_facts(rng, node, earlier, component):
    me, number = f'"{node}"', node[1:]
    verdict = rng.choice(["passed", "passed", "failed", "short"])
    goal = rng.choice(['"g0"', '"g1"'])
    edges = ["depends", "alternative", "refines"]
    possible = [
        f'tag({me}, "t").',
        f'answer({me}, "q{component}").',
        (
            f'{verdict}({me}, 0). observed({me}, {number}). metric({me}, "ms", {rng.randrange(4)}).'
            f'reading({me}, {number}, {verdict}, 0). author({number}, "me").'
        ),
        f"goal({goal}). {rng.choice(edges)}({goal}, {me}).",
        *(f'{rng.choice(edges)}({me}, "{parent}").' for parent in earlier),
    ]
    return f"node({me})." + "".join(fact for fact in possible if rng.random() < 0.4)


def solved_apart(rules, components, goals):
    conclusions = {}
    marks = defaultdict(list)
    for component in components:
        found = conclude(rules, "".join(component.values()))
        conclusions |= {node: found.get(node, Conclusion()) for node in component}
    for conclusion in conclusions.values():
        for predicate, arguments in conclusion.findings:
            if predicate == "tells":
                marks[arguments[:2]].append(arguments[2])
    kinds = sorted({(goal, " ".join(told)) for (_, goal), told in marks.items()})
    found = conclude_goals(rules, "".join(goals.values()), kinds)
    return conclusions | {goal: found.get(goal, Conclusion()) for goal in goals}


def slices_agree(rules, seed):
    components, goals = random_world(random.Random(seed))
    whole = conclude(rules, "".join(f for part in [*components, goals] for f in part.values()))
    apart = solved_apart(rules, components, goals)
    return all(whole.get(node, Conclusion()) == found for node, found in apart.items())


@pytest.mark.parametrize("text", SAMPLES[SliceWidth.COMPONENT])
@pytest.mark.slow
def test_rules_that_stay_in_a_component_conclude_the_same_apart(text):
    assert all(slices_agree(local(text), seed) for seed in range(8))


@pytest.mark.parametrize("reach", [SliceWidth.THROUGH_GOALS, SliceWidth.WORKSPACE])
def test_the_comparison_notices_rules_that_do_not(reach):
    assert not all(slices_agree(local(SAMPLES[reach][0]), seed) for seed in range(20))


def random_rule(rng):
    shapes = [
        *("node({})", "goal({})", "dead({})", 'tag({}, "t")', "passed({}, _)", "helper({})"),
        *("depends({}, {})", "refines({}, {})", "answer({}, Q)", "tag({}, T)", "confirmed({})"),
    ]

    def conditions(most):
        chosen = rng.choices(shapes, k=rng.randint(1, most))
        return ", ".join(
            rng.choice(["", "", "", "not "]) + shape.format(*rng.choices("NNM", k=2))
            for shape in chosen
        )

    inner = rng.choice(
        ["", f"; 1 <= #count {{ M : {conditions(2)} }}", f"; dead(M) : {conditions(2)}"]
    )
    hook = rng.choice(["prune", "confirm", "doubt", "warn"])
    return f"helper(N) :- {conditions(2)}. {hook}(N, x) :- {conditions(3)}{inner}."


@pytest.mark.slow
def test_random_rules_that_stay_in_a_component_conclude_the_same_apart():
    rng = random.Random(0)
    texts = (random_rule(rng) for _ in range(400))
    # The full check is slow, so it is only for the few that might be narrow.
    likely = (text for text in texts if slice_width_of(local(text)) is SliceWidth.COMPONENT)
    narrow = [text for text in likely if check(local(text)).reach is SliceWidth.COMPONENT]
    assert len(narrow) >= 10
    for seed, text in enumerate(narrow):
        assert slices_agree(local(text), seed), text

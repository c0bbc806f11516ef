"""Arguments for the write tools. Few names and few values, so that calls collide."""

from operator import or_

from hypothesis import strategies as st
from lab import answers, at, goal, on

from hypotree import EdgeType, Status

QUESTIONS = ("a", "b", "c")
SPARE_IDS = ("x", "y", "z")

edge_types = st.sampled_from([EdgeType.DEPENDENCY, *EdgeType])
statuses = st.sampled_from(Status)
successes = st.sampled_from([1, 0, 1, 0, 0.5, 0.7, 0.9])
depths = st.sampled_from([0, 0, 1, 2])

node_fields = st.lists(
    st.sampled_from(
        [
            *(("exclusion_group", question) for question in QUESTIONS),
            ("exclusion_closed", False),
            ("is_goal", True),
            ("is_goal", False),
            ("target_metric", 0.6),
            ("target_metric", 0.95),
            ("evidence_regime", "stochastic"),
            ("own_claim", True),
            ("testable", False),
            ("prior", 0.9),
        ]
    ),
    max_size=2,
).map(dict)

unset_fields = st.lists(
    st.sampled_from(["exclusion_group", "target_metric", "is_goal", "evidence_regime"]), max_size=1
)

_circumstances = st.lists(
    st.sampled_from(
        [
            ("context_hash", "one"),
            ("context_hash", "two"),
            ("evidence_kind", "infra"),
            ("supersedes", True),
            ("observed_at", "2020-01-01"),
            ("request_id", "run-1"),
            ("duration_s", 2),
        ]
    ),
    max_size=1,
).map(dict)

outcomes = st.builds(lambda d, s, rest: at(d, s) | rest, depths, successes, _circumstances)


def some(items, most=3, least=1):
    return st.lists(st.sampled_from(items), min_size=least, max_size=most)


def results(ids):
    by_id = st.fixed_dictionaries({"node_id": st.sampled_from(ids)})
    by_members = st.fixed_dictionaries({"parent_ids": some(ids, least=2)})
    return st.builds(or_, by_id | by_members, outcomes)


def hypotheses(ids):
    fixed = st.fixed_dictionaries(
        {
            "node_id": st.sampled_from(SPARE_IDS) | st.sampled_from(ids),
            "statement": st.just("a claim"),
            "parent_ids": some(ids, most=2, least=0),
            "edge_type": edge_types,
            "if_exists": st.sampled_from(["overwrite", "overwrite", "skip", "error"]),
        }
    )
    return st.builds(or_, fixed, node_fields)


@st.composite
def openings(draw):
    """Questions, a combination, a chain and goals: calls at random would seldom build these."""
    questions = QUESTIONS[: draw(st.integers(2, 3))]
    nodes = {"p": {}, "r": on("p", edge_type=draw(edge_types))}
    nodes["noisy"] = {"evidence_regime": "stochastic"}
    nodes["tuned"] = on("noisy", edge_type=EdgeType.REFINEMENT)
    for question in questions:
        nodes |= answers(question, *(f"{question}{n}" for n in range(draw(st.integers(2, 3)))))
    nodes["k"] = on(*(f"{question}0" for question in questions))
    for name in ("G", "H"):
        target = draw(st.sampled_from([None, 0.6, 0.95]))
        parents = draw(some(["p", "r", "a0", "a1", "b0", "k"], most=2))
        nodes[name] = goal(*parents, edge_type=draw(edge_types), target_metric=target)
    return nodes

"""Rule files that were written for release 1.0.0, or ejected from it, keep working."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from lab import Lab, answers, at, goal, on


def builtin_files_of_1_0():
    """The stored example's log holds them."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(Path(__file__).with_name("store_v1.sql").read_text("utf-8"))
        [(payload,)] = connection.execute("SELECT payload FROM events WHERE seq = 1")
    return json.loads(payload)["builtin"]


EJECTED = builtin_files_of_1_0()


def lab_with(project, files):
    folder = project / ".hypotree" / "rules"
    folder.mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    lab = Lab(project / "beliefs.db", project=project)
    assert lab.full("create_hypotheses", hypotheses=[{"statement": "first"}])["warnings"] == []
    with lab.store() as store:
        assert set(store.log.rules().project) == set(files)
    return lab


@pytest.mark.parametrize(
    "names", [*([name] for name in EJECTED), list(EJECTED)], ids=[*EJECTED, "all"]
)
@pytest.mark.slow
def test_an_ejected_file_is_adopted_and_concludes_as_before(tmp_path, names):
    with lab_with(tmp_path, {name: EJECTED[name] for name in names}) as lab:
        lab.create(
            *("root", "premise", "timer", "timed"),
            leaf=on("root"),
            built=on("premise"),
            **answers("q", "q1", "q2"),
            **answers("r", "r1", "r2"),
            **answers("s", "s1", "s2"),
            G=goal("q2"),
            S=goal(questions=["s"]),
        )
        lab.record(root=0, premise=1, built=at(1, 0), q1=0, r1=1)
        lab.expect(root="INVALIDATED", leaf="PRUNED", premise="NEEDS_REVISION")
        lab.expect(q2="VERIFIED", G="VERIFIED", r2="EXHAUSTED", S="UNTESTED")
        assert "timer" in lab.frontier()
        assert "root" in lab.call("explain", node_id="leaf")["text"]
        lab.record(s1=1, timed={"success": 0, "assumes": ["timer"]}, timer=0)
        lab.expect(S="VERIFIED", timed="UNTESTED")


@pytest.mark.parametrize("files", [1, 2], ids=["one file", "two files"])
@pytest.mark.parametrize(
    "helper",
    [
        "value(N, 1, 2)",
        "measured(N, 1, 2)",
        "label(N, 1, 2)",
        "mentions(N, 1)",
        "age_days(N, 1)",
        "cause(N, 1)",
        "assumes(N, 1)",
        "discount(N, 10)",
        "value(N)",
        "discount(N)",
        "cause(N, 1, 2)",
        "assumes(N)",
    ],
)
@pytest.mark.slow
def test_a_helper_may_have_a_name_that_is_now_built_in(tmp_path, helper, files):
    """It keeps its own meaning, and its rule still divides whole numbers."""
    rules = [
        f'{helper} :- tag(N, "x"), reading(N, _, passed, _).\n',
        f"doubt(N, mine) :- {helper}, passed(N, Depth), Depth / 2 = 1.\n",
    ]
    texts = rules if files == 2 else ["".join(rules)]
    with lab_with(tmp_path, {f"own{n}.lp": text for n, text in enumerate(texts)}) as lab:
        lab.create("b", "timer", a={"tags": ["x"]})
        result = at(3, 1) | {"metrics": {"ms": 2, "rig": "r1"}, "assumes": ["timer"]}
        lab.record(a=result, b=result)
        lab.expect(a="NEEDS_REVISION", b="VERIFIED")
        assert lab.call("query_beliefs", query=helper)["rows"] == [["a"]]
        lab.record(timer=0)
        lab.expect(a="UNTESTED", b="UNTESTED")


@pytest.mark.parametrize("helper", ["count(N, 1)", "value(N, 1, 2)", "label(N, 1)", "cause(N, N)"])
def test_a_helper_that_only_queries_read_is_still_accepted(tmp_path, helper):
    with lab_with(tmp_path, {"own.lp": f'{helper} :- tag(N, "x").'}) as lab:
        lab.create(a={"tags": ["x"]})
        assert lab.call("query_beliefs", query=helper)["rows"] == [["a"]]


@pytest.mark.slow
@pytest.mark.parametrize("names", [["search.lp"], ["goals.lp"], list(EJECTED)])
def test_an_ejected_file_meets_no_goal_whose_target_is_missed(tmp_path, names):
    def at_most(target):
        return goal(
            questions=["z", "s"], metric={"name": "b", "direction": "min", "target": target}
        )

    with lab_with(tmp_path, {name: EJECTED[name] for name in names}) as lab:
        lab.create("work", **answers("z", "z1", "z6"), **answers("s", "s1"))
        lab.create(low=goal("work", target_metric=0.5), high=goal("work", target_metric=0.9))
        lab.create(small=at_most(500), tiny=at_most(300))
        lab.record(work=0.7)
        lab.combine("z6", "s1", value=450)
        lab.expect(low="VERIFIED", high="UNTESTED", small="VERIFIED", tiny="UNTESTED")


@pytest.mark.slow
def test_ejected_files_leave_later_kinds_of_goal_alone(tmp_path):
    fastest = {"name": "ms", "direction": "min", "target": 5}
    with lab_with(tmp_path, EJECTED) as lab:
        lab.create("rig", **answers("cause", "dns", "disk", exclusive=False))
        lab.create(
            why=goal("rig", explains="cause"),
            tune=goal("rig", metric=fastest, ranges={"rate": {"min": 0, "max": 1}}),
        )
        lab.record(rig=1, dns=1)
        lab.expect(disk="UNTESTED", why="UNTESTED", tune="UNTESTED")

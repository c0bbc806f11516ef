from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "plan.yaml"


def test_the_example_loads_and_loads_again(cli):
    assert "12 nodes added, 7 edges added" in cli("load", str(EXAMPLE))
    log = cli.json("log")
    again = cli.run("load", str(EXAMPLE))
    assert "nothing is new" in again.stdout
    assert again.stderr == ""
    assert cli.json("log") == log


def test_answers_stay_as_typed_and_only_plain_numbers_become_numbers(cli):
    values = {"on": "on", "no": "no", "true": "true", "3.10": "3.10", "010": "010"}
    values |= {"1e-3": "1e-3", "1_000": "1_000", "inf": "inf", "8": 8, "-2": -2, "0.5": 0.5}
    cli.load(f"questions:\n  q: [{', '.join(values)}]\n  other: [on, off]")
    nodes = cli.nodes()
    assert {typed: nodes[f"q={typed}"]["param_config"]["q"] for typed in values} == values
    assert nodes["other=on"]["exclusion_group"] == "other"


def test_every_way_to_write_a_node(cli):
    cli.load("""
        goal: Ship it
        goals:
          fast: {parent_ids: a}
        hypotheses:
          - a
          - b: B holds
          - {node_id: c, statement: C holds, testable: false}
        questions:
          mapped:
            x: X holds
            y:
          shared:
            answers: [1, 2: {prior: 0.3, param_config: {unit: ms}}]
            prior: 0.1
            param_config: {retries: 3}
    """)
    nodes = cli.nodes()
    assert [i for i in nodes if nodes[i]["is_goal"]] == ["goal", "fast"]
    statements = [nodes[i]["statement"] for i in ("goal", "a", "b", "c", "mapped=x", "mapped=y")]
    assert statements == ["Ship it", "a", "B holds", "C holds", "X holds", "mapped=y"]
    assert nodes["c"]["testable"] is False
    assert [nodes[i]["prior"] for i in ("shared=1", "shared=2")] == [0.1, 0.3]
    assert nodes["shared=2"]["param_config"] == {"retries": 3, "shared": 2, "unit": "ms"}


def test_an_edited_plan_adds_and_amends_and_keeps_the_evidence(cli):
    cli.load("hypotheses: {a: Old words, b: B}")
    cli("record", "a", "fail")
    result = cli.load("hypotheses: {a: New words, b: {statement: B, parent_ids: a}, c: C}")
    assert "1 node added, 1 edge added, 1 node amended" in result.stdout
    assert "UNTESTED → PRUNED" in result.stdout
    assert "'a' is reworded, and keeps its results" in result.stderr
    assert cli.statuses() == {"a": "INVALIDATED", "b": "PRUNED", "c": "UNTESTED"}


def test_a_changed_edge_type_replaces_the_edges(cli):
    plan = "hypotheses: [a, b]\ngoal: {parent_ids: [a, b], edge_type: %s}"
    cli.load(plan % "dependency")
    cli("record", "a", "pass")
    cli.load(plan % "alternative")
    assert cli.statuses()["goal"] == "VERIFIED"


def test_what_a_plan_drops_is_kept_with_a_warning(cli):
    cli.load("hypotheses: {a: , b: {parent_ids: a, prior: 0.2}}")
    warnings = cli.load("hypotheses: [a, b]").stderr
    assert "'b' keeps its prior" in warnings
    assert "'b' keeps its parent 'a'" in warnings


def test_a_refused_plan_changes_nothing(cli):
    cli.load("hypotheses: {a: , b: {parent_ids: a}}")
    log = cli.json("log")
    Path("plan.yaml").write_text("hypotheses: {new: , a: {prior: 0.1, parent_ids: b}}")
    assert "plan.yaml: Cycle" in cli.error("load", "plan.yaml")
    assert cli.json("log") == log


def test_a_plan_saved_on_windows(cli):
    Path("plan.yaml").write_bytes("questions:\r\n  heat: [90°C, off]\r\n".encode("utf-16"))
    assert cli.json("load", "plan.yaml")["added"] == ["heat=90°C", "heat=off"]


def test_a_plan_copied_from_a_web_page(cli):
    cli.load("hypotheses:\n\xa0\xa0a:\xa0It takes 5\xa0ms")
    assert cli.nodes()["a"]["statement"] == "It takes 5\xa0ms"


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("", "The plan is empty"),
        ("- a", "A plan is made of"),
        ("question: {q: [a]}", "Did you mean 'questions'?"),
        ("questions: {q: []}", "questions.q: It has no answers"),
        ("questions:\n  q: a, b", "questions.q: Write a list"),
        ("questions: {q: [a, null]}", "questions.q: Item 2 is empty"),
        ("questions: {q: [a, a]}", "'q=a' is already at questions.q.a"),
        ("questions: {q: {a: , prior: 0.5}}", "list the answers under `answers:`"),
        ("questions: {q: {a: {priro: 1}}}", "questions.q.a: 'priro' is not a field. Did you"),
        ("questions: {q: [a]}\ngoal: {parent_ids: a}", "no parent 'a'. Did you mean 'q=a'?"),
        ("hypotheses: {a: {prior: 7}}", "hypotheses.a: prior:"),
        ("hypotheses: {a: {if_exists: overwrite}}", "hypotheses.a: Leave out if_exists"),
        ("hypotheses: [statement: It works]", "hypotheses: Item 1 has no name"),
        ("goal: [a, b]", "goal: Write a statement"),
        ("goal: a\ngoal: b", "line 2"),
        ("questions:\n\tq: [a]", "spaces, not tabs"),
        ("```yaml\ngoal: a\n```", "Remove the ``` lines"),
    ],
)
def test_errors_name_the_file_and_the_entry(cli, plan, message):
    Path("plan.yaml").write_text(plan)
    error = cli.error("load", "plan.yaml")
    assert error.startswith("error: plan.yaml")
    assert message in error
    assert error.count("\n") == 1

"""Plans with ranges, conditions, constraints and objectives, on the command line."""

import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.needs("sh")

PLAN = """
questions:
  opt: [sgd, adam]
  fast: {answers: [y, n], when: opt=sgd}
  size: {min: 1, max: 3, integer: true, when: opt=adam}
goal: {metric: {name: loss, direction: min}, budget: 9, constraints: [ms <= 2]}
"""
SCRIPT = 'echo "{opt} {fast} {size}" >> seen; echo "loss: -{size}"; echo "ms: {size}"'


def run(cli, plan, script=SCRIPT, *options, exits=0):
    Path("plan.yaml").write_text(plan)
    return json.loads(
        cli("run", "plan.yaml", "--json", *options, "--", "sh", "-c", script, exits=exits)
    )


def test_a_run_varies_only_what_is_switched_on_and_resumes(cli):
    report = run(cli, PLAN)
    assert report["best"]["answers"] == {"opt": "adam", "size": "2"}
    seen = ["adam y 1", "adam y 2", "adam y 3", "sgd n 1", "sgd y 1"]
    assert sorted(Path("seen").read_text().splitlines()) == seen
    again = run(cli, PLAN)
    assert (again["runs"], again["other_command"], again["best"]) == (0, None, report["best"])
    assert run(cli, PLAN, SCRIPT, "--fresh")["runs"] == 5


def test_a_range_can_become_a_list_again(cli):
    plan = "questions: {x: %s}\ngoal: {metric: {name: loss, direction: min}, budget: 2}"
    run(cli, plan % "{min: 1e-3, max: 1, log: true}", "echo {x}")
    assert run(cli, plan % "[5, 7]", "echo {x}")["best"]["answers"] == {"x": "5"}


def test_a_command_that_leaves_out_a_constraint_is_told_so(cli):
    report = run(cli, PLAN, "echo {opt} {fast} loss: {size}", exits=4)
    assert "print `ms: NUMBER`" in report["message"]


def test_nothing_is_best_when_every_run_breaks_a_constraint(cli):
    report = run(cli, PLAN.replace("<= 2", "<= 0"), exits=3)
    assert report["best"] is None
    assert "none is shown to meet the goal's constraints" in report["message"]


def test_a_run_with_two_objectives_reports_their_front(cli):
    plan = """
    questions: {x: {min: -1, max: 2, step: 1}}
    goal: {objectives: [{name: a, direction: max}, {name: b, direction: min}], budget: 9}
    """
    front = run(cli, plan, "echo a: {x}; echo b: $(({x} * {x}))")["front"]
    assert [each["answers"]["x"] for each in front] == ["2", "1", "0"]


def test_next_and_record_work_by_hand(cli):
    cli.load("questions: {x: {min: 0, max: 1}}\ngoal: {metric: {name: ms, direction: min}}")
    assert "--value NUMBER" in cli("next", "--dry-run")
    cli("record", cli("next", "--ids").strip(), "--value", "5")
    cli("record", "--set", "x=0.125", "--value", "2")
    cli("record", "--set", "x=0.25", "fail")
    assert "x=0.125" in cli("status")
    assert cli.statuses()["x=0.25"] == "INVALIDATED"


def test_a_trial_that_a_rule_withholds_is_never_run(cli):
    Path("rules").mkdir()
    Path("rules/big.lp").write_text('withhold(N, too_big) :- param(N, "x", X), X > 0.4.\n')
    Path("hypotree.yaml").write_text("workspace_id: lab\nrules: [rules/big.lp]\n")
    plan = "questions: {x: {min: 0, max: 1}}\ngoal: {metric: {name: n, direction: max}, budget: 3}"
    assert run(cli, plan, "echo {x} | tee -a seen")["runs"] == 3
    assert max(map(float, Path("seen").read_text().split())) <= 0.4


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        ("questions: {lr: {min: 0, max: 1, log: true}}\ngoal: {}", "'lr' has a log scale"),
        ("questions: {lr: {min: 0, max: 1, logs: true}}\ngoal: {}", "Did you mean 'log'"),
        ("questions: {lr: {min: 0}}\ngoal: {}", "lr.max"),
        ("questions: {lr: {min: 0, max: 1}}", "questions.lr: A range"),
    ],
)
def test_a_bad_range_in_a_plan_is_refused_by_name(cli, plan, words):
    Path("plan.yaml").write_text(plan)
    assert words in cli.error("load", "plan.yaml")


def test_answers_may_still_be_called_min_and_max(cli):
    cli.load("questions: {pool: {min: Take the least, max: Take the most}}")
    assert cli.statuses().keys() == {"pool=min", "pool=max"}


def test_past_runs_count_for_ranges_and_constraints(cli):
    cli.load(PLAN)
    rows = ["opt,fast,size,loss,ms", "sgd,y,,5,1", "adam,y,2,4,2", "adam,y,3,1,3", "adam,y,8,0,1"]
    Path("runs.csv").write_text("\n".join(rows))
    for _ in range(2):
        printed = cli.run("import", "runs.csv").output
    assert "'size' beyond its range" in " ".join(printed.split())
    [goal] = json.loads(cli("call", "get_goal_status"))["goals"]
    assert (goal["experiments"], goal["best"]["values"]) == (3, {"size": 2})

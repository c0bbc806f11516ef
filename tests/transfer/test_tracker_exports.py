"""Exports of other tools import unedited, with a plan and without one."""

import json
import subprocess
from pathlib import Path

import pytest

MLFLOW = """\
,run_id,experiment_id,status,artifact_uri,start_time,end_time,metrics.train_loss,metrics.auc,\
params.depth,params.lr,tags.mlflow.user,tags.team
0,aa1,1,FINISHED,file:///a,2031-01-01 10:00,2031-01-01 10:01,0.3,0.81,3,0.1,ann,x
1,aa2,1,FAILED,file:///b,2031-01-01 10:00,2031-01-01 10:01,0.0,0.99,6,0.1,ann,x
2,aa3,1,FINISHED,file:///c,2031-01-01 10:00,2031-01-01 10:01,0.2,0.85,6,0.01,ann,y
3,aa4,1,RUNNING,file:///d,2031-01-01 10:00,,0.2,0.95,3,0.01,ann,y
4,aa5,1,FINISHED,file:///e,2031-01-01 10:00,2031-01-01 10:01,,0.97,,,ann,y
"""
MLFLOW_PAGE = """\
Start Time,Duration,Run ID,Name,Source Type,Source Name,User,Status,depth,lr,auc,train_loss
2031-01-01 10:00:00,1.2min,aa1,shy-fox,LOCAL,t.py,ann,FINISHED,3,0.1,0.81,0.3
2031-01-01 10:00:00,340ms,aa2,shy-cat,LOCAL,t.py,ann,KILLED,6,0.1,0.99,
2031-01-01 10:00:00,5.0s,aa3,shy-dog,LOCAL,t.py,ann,FINISHED,6,0.01,0.85,0.2
2031-01-01 10:00:00,,aa4,shy-elk,LOCAL,t.py,ann,RUNNING,3,0.01,0.95,0.2
"""
WANDB = """\
"Name","State","Notes","User","Tags","Created","Runtime","Sweep","_wandb","depth","lr","epoch","auc"
"a-1","finished","-","ann","","2031-01-01T10:00:00.000Z","61","x1","","3","0.1","9","0.81"
"a-2","crashed","-","ann","","2031-01-01T10:00:00.000Z","6","x1","","6","0.1","1","0.99"
"a-3","finished","-","ann","","2031-01-01T10:00:00.000Z","64","x1","","6","0.01","9","0.85"
"a-4","running","-","ann","","2031-01-01T10:00:00.000Z","4","x1","","3","0.01","2","0.95"
"""
PLAN = """
questions: {depth: [3, 6], lr: {min: 0.001, max: 0.1}}
goal: {metric: {name: auc, direction: max}, budget: 30}
"""
each_tracker = pytest.mark.parametrize("export", [MLFLOW, MLFLOW_PAGE, WANDB], ids=range(3))


def write(text, name="runs.csv"):
    Path(name).write_text(text)
    return name


def goal(cli):
    [found] = json.loads(cli("call", "get_goal_status"))["goals"]
    return found


@each_tracker
def test_with_a_plan_only_finished_runs_have_values(cli, export):
    cli.load(PLAN)
    reply = cli.json("import", write(export))
    assert (reply["outcomes"], reply["not_run"]) == ({"measured": 2, "infra": 1}, 1)
    assert reply["questions"] == ["depth", "lr"]
    assert (goal(cli)["best"]["value"], goal(cli)["best"]["values"]) == (0.85, {"lr": 0.01})


@each_tracker
def test_without_a_plan_there_is_no_best_until_a_direction_is_given(cli, export):
    reply = cli.json("import", write(export))
    assert reply["questions"] == ["depth", "lr"]
    assert "no run is called the best" in reply["warnings"][-1]
    assert cli.json("import", "runs.csv", "--max", "auc")["imported"] == 0
    assert (goal(cli)["best"]["value"], goal(cli)["experiments"]) == (0.85, 2)
    assert "other direction" in cli.error("import", "runs.csv", "--min", "auc")


def test_a_metric_of_another_name_is_not_taken_for_the_plans(cli):
    cli.load(PLAN.replace("auc", "error"))
    assert "No column is named for 'error'" in cli.error("import", write(WANDB))


def tune(trial):
    import optuna

    is_sgd = trial.suggest_categorical("opt", ["sgd", "adam"]) == "sgd"
    loss = trial.suggest_float("lr", 1e-4, 1e-1, log=True)
    loss += trial.suggest_int("warmup", 1, 2) / 1000 if is_sgd else 0.05
    trial.set_user_attr("host", "a")
    if trial.number == 2:
        raise ValueError
    if trial.number == 3:
        trial.report(0.0, 1)
        raise optuna.TrialPruned
    return loss


OPTUNA_PLAN = """
questions:
  opt: [sgd, adam]
  lr: {min: 0.0001, max: 0.1, log: true}
  warmup: {answers: [1, 2], when: opt=sgd}
goal: {metric: {name: loss, direction: min}, budget: 50}
"""


@pytest.mark.slow
@pytest.mark.parametrize("plan", ["before", "after", "never"])
@pytest.mark.parametrize("form", ["index", "no index", "json"])
def test_optuna(cli, plan, form, capsys, monkeypatch):
    import optuna
    import optuna.cli

    storage = "sqlite:///study.db"
    sampler = optuna.samplers.RandomSampler(0)
    study = optuna.create_study(storage=storage, study_name="s", sampler=sampler)
    study.optimize(tune, 12, catch=[ValueError])
    study.ask()
    if form == "json":
        words = ["optuna", "trials", "--storage", storage, "--study-name", "s", "-f", "json"]
        monkeypatch.setattr("sys.argv", words)
        optuna.cli.main()
        write(capsys.readouterr().out, "trials")
    else:
        study.trials_dataframe().to_csv("trials", index=form == "index")
    if plan == "before":
        cli.load(OPTUNA_PLAN)
    options = ("--min", "value") if plan == "never" else ()
    reply = cli.json("import", "trials", *options)
    assert (reply["outcomes"], reply["not_run"]) == ({"measured": 10, "infra": 1}, 1)
    assert any("1 row left out, as pruned" in each for each in reply["warnings"])
    if plan == "after":
        cli.load(OPTUNA_PLAN)
    assert cli.json("import", "trials")["imported"] == 0
    assert goal(cli)["best"]["value"] == pytest.approx(study.best_value, rel=1e-3)
    assert goal(cli)["experiments"] == 10


@pytest.mark.slow
@pytest.mark.parametrize("has_plan", [True, False])
def test_optuna_with_two_objectives(cli, has_plan):
    import optuna

    sampler = optuna.samplers.RandomSampler(0)
    study = optuna.create_study(directions=["minimize", "maximize"], sampler=sampler)
    study.optimize(lambda t: (t.suggest_float("x", 0, 1), t.suggest_float("y", 0, 1)), 9)
    study.trials_dataframe().to_csv("trials.csv")
    if has_plan:
        cli.load(
            "questions: {x: {min: 0, max: 1}, y: {min: 0, max: 1}}\n"
            "goal: {budget: 20, objectives: [{name: a, direction: min}, {name: b, direction: max}]}"
        )
        assert "in that order" in cli.json("import", "trials.csv")["warnings"][0]
    else:
        cli("import", "trials.csv", "--min", "values_0", "--max", "values_1")
    front = sorted(next(iter(each["metrics"].values())) for each in goal(cli)["front"])
    assert front == pytest.approx(sorted(t.values[0] for t in study.best_trials), rel=1e-3)


@pytest.mark.slow
@pytest.mark.needs("hyperfine")
@pytest.mark.parametrize("form", ["csv", "json"])
@pytest.mark.parametrize("has_plan", [True, False])
@pytest.mark.parametrize(
    "commands",
    [
        ("-L", "nap", "0.01,0.1", "sleep {nap}"),
        ("-n", "0.01", "sleep .01", "-n", "0.1", "sleep .1"),
    ],
)
def test_hyperfine(cli, form, has_plan, commands):
    exports = ("--export-csv", "out.csv", "--export-json", "out.json")
    subprocess.run(["hyperfine", "-Nr2", *exports, *commands], check=True, capture_output=True)
    if has_plan:
        cli.load("questions: {nap: [0.01, 0.1]}\ngoal: {metric: {name: time_ms, direction: min}}")
    cli("import", f"out.{form}", *(() if has_plan else ("--min", "mean")))
    least = min(each["mean"] for each in json.loads(Path("out.json").read_text())["results"])
    assert goal(cli)["best"]["value"] == pytest.approx(least * (1000 if has_plan else 1), rel=1e-3)


def test_a_benchmark_that_exited_with_an_error_has_no_time(cli):
    times = {"stddev": 0, "median": 1}
    results = [
        {"command": "good", "mean": 2, "exit_codes": [0, 0], **times},
        {"command": "bad", "mean": 1, "exit_codes": [0, 1], **times},
    ]
    cli("import", write(json.dumps({"results": results})), "--min", "mean")
    assert goal(cli)["best"]["value"] == 2


LOG = """\
commit	val_bpb	memory_gb	status	description
a1b2c3d	0.9979	44.0	keep	baseline
b2c3d4e	0.9932	44.2	keep	raise the rate
c3d4e5f	1.0050	44.0	discard	GeLU
d4e5f6a	0.0000	0.0	crash	twice as wide
e5f6a7b	0.9940	44.1	keep	simplify
f6a7b8c	0.9900	60.0	keep	a ninth layer
"""


def verdicts(cli):
    found = goal(cli)
    return {c["statement"]: c["verdict"] for c in [*found["kept"], *found["not_kept"]]}


def test_a_log_of_changes_becomes_a_chain_that_the_rules_judge(cli):
    cli("import", write("".join(LOG.splitlines(keepends=True)[:4]), "results.tsv"))
    reply = cli.json("import", write(LOG, "results.tsv"))
    assert reply["imported"] == 3
    assert (
        "says keep for 'simplify', but the verdict on e5f6a7b is discard" in reply["warnings"][-1]
    )
    assert verdicts(cli) == {
        "raise the rate": "keep",
        "GeLU": "discard",
        "twice as wide": "reject",
        "simplify": "discard",
        "a ninth layer": "keep",
    }
    assert goal(cli)["baseline"] == {"node_id": "a1b2c3d", "value": 0.9979}
    assert cli.json("import", write(LOG.replace("0.9900", "0.9990"), "results.tsv"))["replaced"]
    assert goal(cli)["best"]["node_id"] == "b2c3d4e"


def test_a_log_is_judged_by_the_plans_baseline_and_constraints(cli):
    cli.load(
        "hypotheses: [base]\n"
        "goal: {metric: {name: val_bpb, direction: min, baseline: base}, "
        "constraints: [memory_gb <= 50]}"
    )
    assert [cli.json("import", write(LOG))["imported"] for _ in "12"] == [6, 0]
    assert (goal(cli)["baseline"]["value"], goal(cli)["best"]["value"]) == (0.9979, 0.9932)
    assert verdicts(cli)["a ninth layer"] == "reject"


def test_the_direction_of_a_log_comes_from_its_verdicts_and_is_stated(cli):
    start = "wins,status,description\n5,keep,start\n"
    assert "Give --min or --max" in cli.error("import", write(start))
    reply = cli.json("import", write(f"{start}7,keep,more\n6,discard,less\n"))
    assert "A higher 'wins' is taken to be better" in reply["warnings"][0]
    assert goal(cli)["best"]["value"] == 7


WITH_NONE = """\
number,value,datetime_start,params_weights,params_depth,state
0,0.92,2031-01-01,balanced,2,COMPLETE
1,0.94,2031-01-01,balanced,4,COMPLETE
2,0.14,2031-01-01,,4,COMPLETE
3,0.12,2031-01-01,,2,COMPLETE
"""


@pytest.mark.parametrize("has_plan", [True, False])
def test_a_blank_that_no_other_answer_explains_is_the_value_none(cli, has_plan):
    if has_plan:
        cli.load("""
            questions: {weights: [None, balanced], depth: [2, 4]}
            goal: {metric: {name: value, direction: min}}
        """)
    cli("import", write(WITH_NONE), "--min", "value")
    assert goal(cli)["best"]["assignment"] == {"weights": "weights=None", "depth": "depth=2"}


def test_several_timed_commands_are_a_question_apart_from_their_parameter(cli):
    rows = [
        f"{program} -{level} -T1 in,{level * cost},0,1,1,1,1,1,{level}"
        for level in (1, 3)
        for program, cost in (("gzip", 1), ("xz", 5))
    ]
    header = "command,mean,stddev,median,user,system,min,max,parameter_level"
    cli("import", write("\n".join([header, *rows])), "--min", "mean")
    best = goal(cli)["best"]
    assert best["assignment"]["command"] == "command=gzip -{level} -T1 in"
    assert best["confidence"] == 1

"""A table that was made by hand is read rightly, or refused once with every cause."""

import json
from pathlib import Path

import pytest

PLAN = """
questions: {solvent: [toluene, THF], temp: [25, 60]}
goal: {metric: {name: yield, direction: max}, budget: 30}
"""


@pytest.fixture
def lab(cli):
    cli.load(PLAN)
    return cli


def write(*lines):
    Path("runs.csv").write_text("\n".join(lines))
    return "runs.csv"


def goal(cli):
    return json.loads(cli("call", "get_goal_status"))["goals"][0]


def roles(reply):
    return {each["column"]: each["role"] for each in reply["columns"]}


@pytest.mark.parametrize("heading", ["status", "Run status", "State", "result"])
def test_a_number_beside_a_status_that_is_not_finished_is_no_value(lab, heading):
    rows = ["THF,25,40,done", "THF,60,99,Crashed (OOM)", "toluene,25,98,in-progress"]
    reply = lab.json("import", write(f"solvent,temp,yield,{heading}", *rows))
    assert (reply["outcomes"], reply["not_run"]) == ({"measured": 1, "infra": 1}, 1)
    assert goal(lab)["best"]["value"] == 40


@pytest.mark.parametrize(("heading", "good", "bad"), [("exit_code", 0, 137), ("Crashed", "no", 1)])
def test_an_exit_code_or_a_flag_is_a_status_too(lab, heading, good, bad):
    lab("import", write(f"solvent,temp,yield,{heading}", f"THF,25,40,{good}", f"THF,60,99,{bad}"))
    assert goal(lab)["best"]["value"] == 40


def test_a_status_of_ones_own_is_explained_once(lab):
    table = write("solvent,temp,yield,status", "THF,25,40,ok", "THF,60,50,checked")
    assert "Line 3: 'checked' in 'status'" in lab.error("import", table)
    assert lab.json("import", table, "--pass-if", "checked")["outcomes"] == {"measured": 2}


def test_a_status_that_says_nothing_known_is_pointed_out(lab):
    reply = lab.json("import", write("solvent,temp,yield,status", "THF,25,40,200", "THF,60,0,500"))
    assert "'status' holds no known status" in reply["warnings"][0]


def test_the_state_of_the_thing_under_test_is_a_question(cli):
    table = write("state,cache,result", "running,on,pass", "stopped,on,fail")
    assert cli.json("import", table)["questions"] == ["state", "cache"]


@pytest.mark.parametrize("word", ["", "pending", "TBD", "-", "n/a", "not run"])
def test_a_row_not_yet_run_is_counted_and_adds_nothing(lab, word):
    reply = lab.json("import", write("solvent,temp,yield", "THF,25,40", f"DMF,#REF!,{word}"))
    assert (reply["imported"], reply["not_run"], reply["added"]) == (1, 1, [])


def test_one_refusal_lists_every_problem_in_the_files_own_words(lab):
    rows = ["tolune,25,1", "THF,60 C,2", "thf,#DIV/0!,3", "THF,,#VALUE!", "THF,25,4O"]
    table = write("Solvent,Temp (C),Yield (%)", *rows)
    refusal = lab.error("import", table, "--ignore", "nobody")
    assert len(refusal.splitlines()) == 9
    for part in (
        "8 problems",
        "no column 'nobody'",
        "Line 2: 'tolune' in 'Solvent' is not in the plan, but 'toluene' is",
        "Line 3: '60 C' in 'Temp (C)'",
        "Line 4: 'thf'",
        "Line 4: 'Temp (C)' holds the spreadsheet error '#DIV/0!'",
        "Line 5 has no 'Temp (C)'",
        "Line 5: 'Yield (%)' holds the spreadsheet error",
        "Line 6: '4O'",
    ):
        assert part in refusal
    assert goal(lab)["experiments"] == 0


def test_any_other_new_answer_is_added_and_named(cli):
    cli.load("questions: {net: [resnet18, MeOH, ligand A], n: [1]}\ngoal: {budget: 9}")
    reply = cli.json(
        "import", write("net,n,result", "resnet50,1,pass", "EtOH,10,fail", "ligand B,1,ok")
    )
    assert reply["added"] == ["net=resnet50", "net=EtOH", "net=ligand B", "n=10"]
    assert "'net=resnet50', 'net=EtOH'" in " ".join(reply["warnings"])


EXTRAS = ("solvent,temp,yield,purity,operator,spare", "THF,25,40,99.1,Ann,", "THF,60,50,,Bo,")


def test_extra_columns_are_metrics_and_labels_and_a_dry_run_shows_it(lab):
    log = lab.json("log")
    shown = " ".join(lab("import", write(*EXTRAS), "--dry-run").split())
    assert "Would import 2 runs" in shown
    assert "Metrics purity Labels operator Empty spare" in shown
    assert "--question purity --question operator" in shown
    assert lab.json("log") == log
    lab("import", "runs.csv")
    evidence = [e["payload"]["evidence"] for e in lab.json("log") if "evidence" in e["payload"]]
    assert ({"purity": 99.1}, "operator: Ann") in [(e.get("metrics"), e["notes"]) for e in evidence]


def test_a_column_that_was_once_made_a_question_stays_one(lab):
    lab("import", write(*EXTRAS), "--question", "operator")
    reply = lab.json("import", "runs.csv")
    assert (roles(reply)["operator"], reply["imported"]) == ("question", 0)


def test_a_question_under_another_heading_is_asked_for_and_mapped(lab):
    table = write("solvent,Temperature,yield", "THF,25,40")
    assert "--column Temperature=temp" in " ".join(lab.error("import", table).split())
    lab("import", table, "--column", "Temperature=temp")
    assert goal(lab)["experiments"] == 1


@pytest.mark.parametrize(
    ("metric", "heading", "cells", "least"),
    [
        ("name: latency", "latency", ("1.3 s", "640 us"), 0.00064),
        ("name: latency, unit: ms", "Latency", ("1,3 s", "640 µs"), 0.64),
        ("name: time_s", "Time (ms)", ("1300", "64"), 0.064),
        ("name: time_s", "Time (ms)", ("1.2k", "5000"), 1.2),
        ("name: size_gb", "Size (MB)", ("1.2G", "5000"), 1.2),
        ("name: time", "Time (ms)", ("1.3 s", "64"), 64),
        ("name: time", "time", ("1m07s", "1:02:03"), 67),
        ("name: rows", "rows", ("12.5k", "20000"), 12500),
    ],
)
def test_units_in_cells_and_headings_are_converted(cli, metric, heading, cells, least):
    cli.load(f"questions: {{a: [x, y]}}\ngoal: {{metric: {{{metric}, direction: min}}}}")
    cli("import", write(f"a;{heading}", f"x;{cells[0]}", f"y;{cells[1]}"))
    assert goal(cli)["best"]["value"] == pytest.approx(least)


@pytest.mark.slow
def test_a_file_is_converted_to_the_unit_that_a_command_printed(cli):
    plan = "questions: {a: [x]}\ngoal: {metric: {name: time, direction: min}}"
    Path("plan.yaml").write_text(plan)
    cli("run", "plan.yaml", "--", "echo", "{a} time: 640 ms")
    cli("import", write("a,Time (s)", "y,1.3"))
    assert goal(cli)["best"]["value"] == 640


def test_the_first_unit_holds_for_later_files(cli):
    cli.load("questions: {a: [x, y]}\ngoal: {metric: {name: time, direction: min}}")
    cli("import", write("a,Time (ms)", "x,640"))
    cli("import", write("a,Time (s)", "y,1.3"))
    assert goal(cli)["best"]["value"] == 640


@pytest.mark.parametrize(
    ("metric", "cells", "words"),
    [
        ("target: 5", ("1 s", "2 ms"), "a `unit` in the plan"),
        ("unit: ms", ("1 s", "2 MB"), "Line 3, 'time': 2 MB cannot be converted"),
        ("", ("1 s", "2"), "'2' has no unit"),
    ],
)
def test_units_that_cannot_be_compared_are_refused(cli, metric, cells, words):
    cli.load(
        f"questions: {{a: [x, y]}}\ngoal: {{metric: {{name: time, direction: min, {metric}}}}}"
    )
    table = write("a,time", f"x,{cells[0]}", f"y,{cells[1]}")
    assert words in " ".join(cli.error("import", table).split())


def test_a_row_may_name_its_node(cli):
    cli.load(PLAN + "hypotheses: [dry]\nchecks: {smell: {predicts: {dry: never}, otherwise: 0.5}}")
    rows = [",,dry,,pass", ",,smell,,no", "THF,25,,40,"]
    reply = cli.json("import", write("solvent,temp,node,yield,result", *rows))
    assert reply["outcomes"] == {"passed": 1, "observed": 1, "measured": 1}
    assert cli.statuses()["dry"] == "VERIFIED"


def test_a_continuous_column_needs_no_plan_and_its_range_grows(cli):
    rows = [f"{n % 2},{n + 0.5},{100 - n}" for n in range(22)]
    reply = cli.json("import", write("a,x,cost", *rows[:20]), "--min", "cost")
    assert roles(reply) == {"a": "question", "x": "range", "cost": "result"}
    assert cli.json("import", write("a,x,cost", *rows))["imported"] == 2
    assert goal(cli)["best"]["values"] == {"x": 21.5}


def test_a_lucky_repeat_does_not_make_a_worse_mean_the_best(lab):
    rows = ["toluene,60,20", "THF,25,40", "THF,25,70", "THF,60,60", "toluene,25,10"]
    lab("import", write("solvent,temp,yield", *rows))
    assert goal(lab)["best"]["value"] == 60


def test_a_lost_sample_counts_for_nothing_and_nr_is_the_id(lab):
    reply = lab.json("import", write("Nr.,solvent,temp,yield", "1,THF,25,40", "2,THF,60,lost"))
    assert (reply["outcomes"], roles(reply)["Nr."]) == ({"measured": 1, "infra": 1}, "id")


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (["solvent;temp;yield", "THF;25;1.540", "THF;60;990"], "may be 1540 or 1.540"),
        (["solvent;temp;yield;pH", "THF;25;1.540;4,3", "THF;60;1.2e3;4.2"], None),
        (["solvent;temp;yield;pH", "THF;25;1.540;4,3", "THF;60;1.610;4.2"], "may be 1540"),
    ],
)
def test_a_number_with_two_readings_is_refused_unless_its_column_settles_it(lab, lines, said):
    if said:
        assert said in lab.error("import", write(*lines))
    else:
        assert lab.json("import", write(*lines))["imported"] == 2


def test_an_option_may_name_a_heading_without_its_unit(lab):
    file = write("solvent,Wärme (C),yield", "THF,25,40")
    assert roles(lab.json("import", file, "--column", "Wärme=temp"))["Wärme (C)"] == "question"


def test_a_clock_time_under_hours_is_not_taken_for_minutes_and_seconds(cli):
    cli.load("{questions: {hours: {min: 2, max: 9}}, goal: {metric: {name: rise, direction: max}}}")
    assert "hours and minutes" in cli.error("import", write("hours,rise", "5:30,40"))


def test_a_row_that_lacks_the_first_objective_is_read_like_the_others(cli):
    objectives = "[{name: acc, direction: max}, {name: kb, direction: min}]"
    cli.load(f"questions: {{wait: {{min: 0, max: 900}}}}\ngoal: {{objectives: {objectives}}}")
    heading = "wait,acc,kb,duration"
    mixed = write(heading, "200 ms,0.9,5,30", "1 s,,4,40")
    assert "'wait' has numbers in 'ms', 's'" in cli.error("import", mixed)
    cli("import", write(heading, "200,0.9,5,30", "100,,4,40"))
    payloads = [event["payload"] for event in cli.json("log")]
    assert {p["evidence"].get("duration_s") for p in payloads if "evidence" in p} == {30, 40}

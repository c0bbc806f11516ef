from pathlib import Path

import pytest

CLEAN = "lr,heat,loss\n0.1,90°C,0.25\n0.01,off,1.5\n"
PLAN = "questions: {lr: [0.1, 0.01], heat: [90°C]}\ngoal: {metric: {name: loss, direction: min}}"


def write(content):
    Path("runs.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return "runs.csv"


def recorded(cli, field):
    payloads = (event["payload"] for event in cli.json("log", "-n", "1000"))
    return [(p["evidence"]["node_id"], p["evidence"][field]) for p in payloads if "evidence" in p]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").encode("cp1252"),
        "Sweep of March,,\n\n" + CLEAN.replace("\n", "\n,,\n"),
        ",LR, Heat ,Loss,\n0,0.10, 90°C ,.25,\n1,1e-2,off,1.50,\n",
        'run,lr,heat,loss\nx,"0,1",90°C,"0,25"\nrun,lr,heat,loss\ny,"0,01",off,"1,5"',
    ],
)
def test_every_way_to_save_a_table_gives_the_same_runs(cli, content):
    cli.load(PLAN)
    assert cli.json("import", write(content))["added"] == ["heat=off"]
    assert recorded(cli, "value") == [("heat=90°C+lr=0.1", 0.25), ("heat=off+lr=0.01", 1.5)]


def test_a_row_counts_once_wherever_it_moves_but_a_repeat_is_new(cli):
    cli.load(PLAN)
    assert "loss 0.25" in cli("import", write(CLEAN))
    log = cli.json("log")
    assert "2 had been imported before" in cli("import", "runs.csv")
    assert cli.json("log") == log
    grown = "heat,lr,loss\noff,0.01,1.5\noff,0.01,1.5\n90°C,0.1,0.25\n"
    assert cli.json("import", write(grown))["imported"] == 1


@pytest.mark.parametrize(
    ("results", "options", "successes"),
    [
        ("PASS fail timeout", (), [1, 0, None]),
        ("1 0 0.5", (), [1, 0, 0.5]),
        ("green red green", ("--fail-if", "red"), [1, 0, 1]),
        ("0 1 139", ("--pass-if", "0"), [1, 0, 0]),
        ("yes no no", ("--fail-if", "yes"), [0, 1, 1]),
        ("1 0 0", ("--fail-if", "1"), [0, 1, 1]),
    ],
)
def test_results_as_words_and_scores(cli, results, options, successes):
    rows = "".join(f"{i},x,{word}\n" for i, word in enumerate(results.split()))
    cli("import", write(f"a,b,result\n{rows}"), *options)
    assert [success for _, success in recorded(cli, "success")] == successes


def test_other_columns_and_the_causes_that_show(cli):
    rows = "1,1,KO,2,x\n1,2,OK,3,y\n2,1,OK,4,z\n"
    options = ("--result", "build", "--ignore", "host")
    assert "a=1 + b=1  minimal" in cli(
        "import", write(f"a,b,Build,duration,host\n{rows}"), *options
    )
    assert recorded(cli, "duration_s")[0] == ("a=1+b=1", 2)


def test_versions_that_a_plan_keeps_apart_stay_apart(cli):
    cli.load("questions: {python: [3.1, 3.10]}")
    cli("import", write("python,ok\n3.10,yes\n3.1,no\n"))
    assert recorded(cli, "success") == [("python=3.10", 1), ("python=3.1", 0)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no table"),
        ("a,result\n", "no runs"),
        ("a,b\n1,2\n", "with --result"),
        ("a,status\n1,0\n2,1\n", "which of them passes"),
        ("a,a,result\n1,2,pass\n", "two columns 'a'"),
        ("a,result\n1,pass\n\n2,psas\n", "Line 4: 'psas'"),
        ("a,b,result\n1,1,pass\n2,,fail\n", "Line 3 has no 'b'"),
        ("a,value\n1,3\n2,0,5\n", "Line 3 has 3 cells"),
        ('a,value\n1,"1,234"\n', "may be 1.234 or 1234"),
        ('a,b,result\n1,"x,pass\n2,y,fail\n', "Line 2 opens a quote"),
        ("a,result,duration\n1,pass,1\n2,pass,-1\n", "Line 3: duration_s"),
        ("t,a,ok\n" + "".join(f"{i},1,1\n" for i in range(20)), "'t' is different in every row"),
        (b"PK\x03\x04", "Save it as .xlsx or CSV"),
    ],
)
def test_a_bad_file_is_explained_and_nothing_is_imported(cli, content, message):
    assert message in cli.error("import", write(content))
    assert cli.statuses() == {}


def test_an_accent_matches_however_it_is_encoded_and_a_change_of_case_is_pointed_out(cli):
    table = write("base,result\ncaf\u00e9,pass\ncafe\u0301,pass\nCo,fail\nCO,pass\n")
    reply = cli.json("import", table)
    assert reply["added"] == ["base=caf\u00e9", "base=Co", "base=CO"]
    assert any("'base=CO' was added beside 'base=Co'" in each for each in reply["warnings"])


TWO_METRICS = """
questions: {level: [1, 9]}
goals:
  small: {metric: {name: bytes, direction: min, target: 10}}
  fast: {metric: {name: seconds, direction: min, target: 10}}
"""


def test_a_value_counts_only_for_the_metric_of_its_column(cli):
    cli.load(TWO_METRICS)
    table = write("level,Bytes,seconds\n1,5,5\n9,20,30\n")
    cli("import", table, "--result", "Bytes")
    assert [cli.statuses()[goal] == "VERIFIED" for goal in ("small", "fast")] == [True, False]
    assert [cli.json("import", table, "--result", "seconds")["imported"] for _ in "12"] == [2, 0]
    assert cli.statuses()["fast"] == "VERIFIED"
    assert "may measure any of" in cli.error("import", write("level,value\n1,5\n"))


def test_a_later_goal_does_not_claim_a_column_of_another_name(cli):
    warned = cli.run("import", write("level,bytes\n1,5\n"), "--result", "bytes").output
    assert "Load a plan with the metric 'bytes'" in " ".join(warned.split())
    cli.load("questions: {level: [1]}\ngoal: {metric: {name: s, direction: min, target: 10}}")
    assert cli.statuses()["goal"] != "VERIFIED"


def test_a_column_that_is_taken_for_the_only_metric_is_pointed_out(cli):
    cli.load(PLAN)
    warned = cli.run("import", write(CLEAN.replace("loss", "nll")), "--result", "nll").output
    assert "'nll' is read as the metric 'loss'" in " ".join(warned.split())

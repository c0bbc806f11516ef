import shlex
from pathlib import Path

import pytest

TWO_QUESTIONS = "goal: {parent_ids: []}\nquestions: {a: [1, 2], b: [1, 2]}"


def pasted(output):
    """The arguments of the last command that the output suggests."""
    program, *args = shlex.split(output.splitlines()[-1])
    assert program == "hypotree"
    return args


def test_a_loop_over_next_narrows_a_conflict_and_ends(cli):
    cli.load("questions: {a: {1: {prior: 0.9}, 2: {prior: 0.1}}, b: [1, 2]}")
    tested = []
    while cli.json("status")["status_breakdown"].get("INVALIDATED", 0) < 2:
        ids = cli("next", "--ids", "--seed", "1").split()
        cli("record", *ids, "fail" if len(ids) > 1 and "a=1" in ids else "pass")
        tested.append(ids)
    assert [len(ids) for ids in tested[:3]] == [1, 1, 2]
    assert cli.statuses()["a=1"] == "INVALIDATED"
    for check, result in ((["a=1", "b=2"], "fail"), (["a=2", "b=2"], "pass")):
        assert cli("next", "--ids").split() == check
        cli("record", *check, result)
    assert cli("next", "--ids", exits=3) == ""


@pytest.mark.parametrize("odd", ["it's a $HOME", "--flag"])
def test_the_command_for_a_combination_works_as_pasted(cli, odd):
    store = ("--db-path", "my lab.db")
    for question in (odd, "b"):
        cli(*store, "add", "on", f"--question={question}")
        cli(*store, "record", "--", f"{question}=on", "pass")
    output = cli(*store, "next")
    assert "record_evidence" not in output
    assert f"{odd}=on" in cli(*pasted(output))
    cli(*store, "next", exits=3)


def test_the_command_for_a_swap_carries_its_depth(cli):
    cli.load(TWO_QUESTIONS)
    cli("record", "a=1", "pass")
    cli("record", "b=1", "pass")
    cli("record", "a=1", "b=1", "fail", "--depth", "2")
    assert "Suspects: 'a=1', 'b=1'" in cli("status")
    assert "--depth 2" in cli.run("next", "--ids").stderr
    assert "convicted" in cli(*pasted(cli("next")))


def test_a_working_combination_is_wired_to_the_goal(cli):
    cli.load(TWO_QUESTIONS)
    cli("record", "a=1", "b=2", "pass")
    advice = cli("next", exits=4)
    assert "add_edges" not in advice
    assert "hypotree add GOAL --parent NODE" in advice
    assert "UNTESTED → VERIFIED" in cli("add", "goal", "--parent", "a=1+b=2")
    assert cli.json("next", exits=3)[0]["reason"] == "all_goals_met"


def test_a_lease_outlives_the_command_until_it_is_given_back(cli):
    cli("add", "a")
    cli("next", "--dry-run")
    cli("next")
    assert "by ada" in cli("status")
    cli(*pasted(cli("next", exits=4)))
    assert cli.statuses() == {"a": "UNTESTED"}


def test_a_dead_question_asks_for_another_answer(cli):
    cli.load("questions: {a: [1, 2]}")
    cli("record", "a=1", "fail")
    cli("record", "a=2", "fail")
    assert "hypotree add ANSWER --question QUESTION" in cli("next", exits=4)
    assert "a=3" in cli("add", "3", "--question", "a")
    assert cli.nodes()["a=3"]["param_config"] == {"a": 3}


@pytest.mark.parametrize(
    ("result", "status"),
    [("pass", "VERIFIED"), ("FAIL", "INVALIDATED"), ("0.5", "EXHAUSTED"), ("infra", "UNTESTED")],
)
def test_results(cli, result, status):
    cli("add", "a")
    output = cli("record", "a", result)
    assert ("No status changed" if result == "infra" else f"UNTESTED → {status}") in output
    assert cli.statuses() == {"a": status}


def test_a_result_keeps_its_details(cli):
    cli("add", "a")
    cli("record", "a", "1", "-d", "2", "-m", "warm", "--metric", "s=1.5", "--source-ref", "run/7")
    [kept] = cli.json("call", "get_evidence_history", '{"node_id": "a"}')
    details = [kept[key] for key in ("depth", "notes", "metrics", "source_ref", "author")]
    assert details == [2, "warm", {"s": 1.5}, "run/7", "ada"]


@pytest.mark.parametrize("words", [["a"], ["a", "85"], ["a", "nan"], ["a", "1", "--metric", "s"]])
def test_a_malformed_result_is_a_usage_error(cli, words):
    assert f"'{words[-1]}' is not" in cli.error("record", *words, exits=2)


def test_add_sets_fields_and_never_overwrites(cli):
    cli("add", "a", "A holds", "--tag", "gpu", "--prior", "0.2", "--cost", "3", "--noisy")
    assert "already exists" in cli.error("add", "a", "Other words")
    assert "There is no node 'z'" in cli.error("add", "b", "-p", "z")
    [node] = cli.nodes().values()
    fields = ("statement", "tags", "prior", "estimated_cost", "evidence_regime")
    assert [node[name] for name in fields] == ["A holds", ["gpu"], 0.2, 3, "stochastic"]


def test_undo_takes_back_only_the_callers_newest_result(cli, monkeypatch):
    cli.load("hypotheses: {a: , b: {parent_ids: a}, c: }")
    cli("record", "a", "fail")
    with monkeypatch.context() as as_another:
        as_another.setenv("HYPOTREE_AGENT", "grace")
        cli("record", "c", "pass")
    output = cli("undo")
    assert "Retracted result #1: a fail" in output
    assert "PRUNED → UNTESTED" in output
    assert "ada has no result to undo" in cli.error("undo")
    assert "hypotree log" in cli.error("undo", "9" * 30)
    assert cli.json("undo", "2", "--move-to", "a")["evidence_ids"] == [2]
    assert cli.statuses() == {"a": "VERIFIED", "b": "UNTESTED", "c": "UNTESTED"}


def test_call_reads_stdin_and_prints_one_document(cli):
    cli("add", "a")
    request = '\ufeff{"node_ids": "a", "new_status": "verified"}'
    result = cli.run("call", "update_status", "-", stdin=request)
    assert result.stdout.count("\n") == 1
    assert '"changes"' in result.stderr
    assert "not valid JSON" in cli.error("call", "explain", "{node_id: a}")
    assert "Did you mean 'explain'?" in cli.error("call", "explian")


def test_a_flaky_cause_is_found_by_hand_from_counts_of_runs(cli):
    cli.load("questions: {cache: [off, on]}\ngoal: {statement: Why, diagnose: {flaky: true}}")
    assert "10 of 20" in cli("record", "cache=on", "--runs", "20", "--failures", "10")
    cli("record", "cache=off", "--runs", "30", "--failures", "0")
    [goal] = cli.json("status")["goals"]
    assert goal["causes"][0]["member_ids"] == ["cache=on"]
    assert " ".join(goal["note"].split()) in " ".join(cli("status").split())


@pytest.mark.parametrize("form", [[], ["--ids"], ["--csv"]])
def test_next_shows_a_warning_once_in_every_form(cli, form):
    cli("add", "a")
    Path(".hypotree/rules").mkdir(parents=True)
    Path(".hypotree/rules/broken.lp").write_text("dead(")
    assert cli.run("next", *form).stderr.count("not in force") == 1
    assert cli.run("next", *form, exits=4).stderr.count("not in force") == 1

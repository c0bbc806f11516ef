import json
import os
import signal
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from hypotree.runner import loop, sources
from hypotree.tools import dispatch

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the commands are shell scripts")

GRID = "questions: {a: [1, 2], b: [1, 2]}\n"
FASTEST = "goal: {metric: {name: ms, direction: min}}\n"
FLAGS = "questions: {" + ", ".join(f"{flag}: [0, 1]" for flag in "abcde") + "}\n"
# The second run starts a grandchild and hangs.
HANGS_ONCE = """
    echo $1$2 >> calls
    if [ $(wc -l < calls) = 2 ]; then sleep 600 & echo $! > pid.tmp; mv pid.tmp pid; wait; fi
    echo ms: $1$2
"""


def arguments(plan, script, *options, questions="ab"):
    Path("plan.yaml").write_text(plan)
    placeholders = [f"{{{question}}}" for question in questions]
    return ["run", "plan.yaml", "--json", *options, "--", "sh", "-c", script, "sh", *placeholders]


def run(cli, *args, exits=0, **options):
    return json.loads(cli(*arguments(*args, **options), exits=exits))


def diagnose(cli, fails_when, *options, plan=FLAGS, exits=0):
    script = f"echo $1$2$3$4$5 >> calls; case $1$2$3$4$5 in {fails_when}) exit 1;; esac"
    return run(cli, plan, script, "--diagnose", *options, questions="abcde", exits=exits)


def causes(report):
    return sorted(cause["member_ids"] for cause in report["causes"])


def results(cli):
    payloads = (event["payload"] for event in cli.json("log", "-n", "1000"))
    return [each["evidence"] for each in payloads if "evidence" in each]


def calls():
    return Path("calls").read_text().split()


def eventually(condition):
    while not condition():
        time.sleep(0.02)


def grandchild_is_gone():
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(int(Path("pid").read_text())).status() == psutil.STATUS_ZOMBIE
    return True


def test_a_plan_with_no_goal_looks_for_a_pass_and_remembers_it(cli):
    report = run(cli, GRID, "echo tried $1; [ $1$2 = 21 ]")
    assert (report["reason"], report["best"]["answers"]) == ("all_goals_met", {"a": "2", "b": "1"})
    last = results(cli)[-1]
    assert (last["success"], last["notes"], last["metrics"]) == (1, "tried 2", {"exit_code": 0})
    assert last["source_ref"] == report["best"]["command"]
    assert last["duration_s"] > 0
    assert run(cli, GRID, "echo tried $1; [ $1$2 = 21 ]")["runs"] == 0
    assert cli.run("load", "plan.yaml").stderr == ""


def test_answers_arrive_as_typed_and_no_shell_reads_them(cli):
    Path("plan.yaml").write_text("questions: {py: [3.10], odd-one: ['$(x); {py} [bold]']}")
    script = "import os, sys; print(sys.argv[1:], os.environ['HYPOTREE_ANSWER_ODD_ONE'])"
    words = ["v{py}", "{odd-one}", '{"n":{py}}', "{}", "{{py}}", "${HOME}"]
    output = cli.run("run", "plan.yaml", "--", sys.executable, "-c", script, *words).output
    received = ["v3.10", "$(x); {py} [bold]", '{"n":3.10}', "{}", "{py}", "${HOME}"]
    assert results(cli)[0]["notes"] == f"{received} $(x); {{py}} [bold]"
    assert "Passes   py=3.10 odd-one=$(x); {py} [bold]" in output


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["echo", "{level}", "{cahce}"], "Did you mean 'cache'?"),
        (["echo", "{level}"], "never receives 'cache'"),
        (["no-such-program", "{level}", "{cache}"], "cannot be started"),
        (["echo {level} {cache}"], "No shell is used"),
    ],
)
def test_a_useless_command_is_refused_before_anything_changes(cli, command, message):
    Path("plan.yaml").write_text("questions: {level: [1, 2], cache: [on, off]}")
    assert message in cli.error("run", "plan.yaml", "--", *command)
    assert cli.json("log") == []


def test_a_command_that_cannot_start_stops_the_run_at_once(cli):
    Path("plan.yaml").write_text(GRID)
    Path("script").write_text("#!/no/such/interpreter\n")
    Path("script").chmod(0o755)
    assert "could not start" in cli("run", "plan.yaml", "--", "./script", "{a}{b}", exits=4)
    assert [each["kind"] for each in results(cli)] == ["infra"]


def test_repeats_are_samples_and_a_crash_is_a_failure(cli):
    script = "[ $1$2 = 11 ] && exit 1; echo x >> $1$2; echo ms=$(($1$2 + $(wc -l < $1$2))) on 4"
    report = run(cli, GRID + FASTEST, script, "--repeat", "3", "--jobs", "4")
    assert (report["best"]["answers"], report["best"]["value"]) == ({"a": "1", "b": "2"}, 14)
    by_node = {each["node_id"]: each for each in results(cli)}
    assert (by_node["a=1+b=2"]["samples"], by_node["a=1+b=1"]["success"]) == ([13, 14, 15], 0)


def test_no_number_says_so_and_stops_early(cli):
    report = run(cli, GRID + FASTEST, "echo done", exits=4)
    assert "no number in the output" in report["message"]
    assert report["runs"] == report["infra_errors"] == 3


def test_a_missed_target_has_its_own_exit_code(cli):
    plan = GRID + "goal: {metric: {name: ms, direction: min, target: 1}, budget: 2}"
    report = run(cli, plan, "echo $1$2", exits=3)
    assert (report["reason"], report["met"], report["runs"]) == ("budget_spent", False, 2)


def test_the_planners_caveat_about_the_best_is_passed_on(cli):
    plan = GRID + "goal: {metric: {name: ms, direction: min}, budget: 2}"
    assert "measured once" in run(cli, plan, "echo $1$2")["message"]


@pytest.mark.parametrize("as_json", [[], ["--json"]])
@pytest.mark.parametrize(
    "words",
    [
        ["plan.yaml", "--", "test", "{a}{b}", "=", "11"],
        ["plan.yaml", "--diagnose", "--", "test", "{a}{b}", "=", "11"],
        ["--node", "built", "--", "true"],
    ],
)
def test_every_warning_of_every_reply_is_shown_once(cli, monkeypatch, words, as_json):
    cli.load("hypotheses: [built]")
    Path("plan.yaml").write_text(GRID)
    given, run_tool = ["Every reply says this."], dispatch.run

    def with_warnings(*arguments):
        reply = run_tool(*arguments)
        given.append(f"Only reply {len(given)} says this.")
        return replace(reply, warnings=[*reply.warnings, given[0], given[-1]])

    monkeypatch.setattr(dispatch, "run", with_warnings)
    shown = cli.run("run", *as_json, *words).stderr
    assert [shown.count(f"warning: {warning}") for warning in given] == [1] * len(given)


def test_a_time_out_kills_the_whole_group_and_refutes_nothing(cli):
    script = "[ -e pid ] && exit 125; sleep 600 & echo $! > pid; wait"
    run(cli, "questions: {a: [1]}", script, "--timeout", "0.5", questions="a", exits=4)
    assert [each["error_type"] for each in results(cli)] == ["timeout", "skipped", "skipped"]
    assert cli.statuses()["a=1"] == "BLOCKED"
    eventually(grandchild_is_gone)


@pytest.mark.slow
def test_a_long_run_keeps_its_lease(cli, monkeypatch):
    monkeypatch.setattr(sources, "LEASE_S", 0.9)
    monkeypatch.setattr(loop, "_TICK_S", 0.01)
    monkeypatch.setattr(loop, "_RENEW_EVERY_S", 0)
    assert "expired" not in cli.run(*arguments(GRID, "sleep 1")).stderr


def test_fresh_takes_back_the_runs_of_a_broken_command(cli):
    broken = [word for word in arguments(GRID, "echo oops; false") if word != "--json"]
    assert cli(*broken, exits=3).endswith("oops\n")
    assert "another command" in cli.run(*arguments(GRID, "true"), exits=3).stderr
    assert run(cli, GRID, "true", "--fresh")["met"]


def test_a_premise_that_the_command_cannot_test_is_named(cli):
    plan = GRID + "hypotheses: [built]\ngoal: {questions: all, parent_ids: built}"
    assert "hypotree record built pass" in run(cli, plan, "true", exits=4)["message"]
    cli("record", "built", "pass")
    assert run(cli, plan, "true")["met"]


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
@pytest.mark.slow
def test_a_stopped_run_leaves_no_child_and_resumes(cli, name):
    number, command = signal.Signals[name], arguments(GRID + FASTEST, HANGS_ONCE)
    with cli.spawn(*command) as program:
        eventually(lambda: Path("pid").exists() or program.poll() is not None)
        program.send_signal(number)
        program.communicate()
    eventually(grandchild_is_gone)
    if name == "SIGTERM":
        assert (program.returncode, cli.json("status")["claims"]) == (128 + number, [])
    assert len(results(cli)) == 1
    resumed = cli.run(*command)
    assert "Waiting" not in resumed.stderr
    assert calls().count(calls()[0]) == 1
    assert cli.json("status")["claims"] == []


def test_diagnosis_finds_the_pair_and_never_repeats_a_run(cli):
    assert causes(diagnose(cli, "?1?1?")) == [["b=1", "d=1"]]
    assert diagnose(cli, "?1?1?")["runs"] == 0
    assert len(calls()) == len(set(calls()))
    assert "b=1 + d=1  minimal" in cli("status")


@pytest.mark.slow
def test_diagnosis_finds_two_separate_causes(cli):
    assert causes(diagnose(cli, "1????|???11")) == [["a=1"], ["d=1", "e=1"]]


def test_what_both_ends_share_is_never_varied(cli):
    plan = FLAGS.replace("e: [0, 1]", "e: [7]")
    report = diagnose(cli, "10???", "--bad", "a=1,b=0", "--good", "a=1,b=1", plan=plan)
    assert causes(report) == [["b=0"]]
    assert {(call[0], call[-1]) for call in calls()} == {("1", "7")}


def test_diagnosis_starts_from_a_recorded_failure_when_the_default_works(cli):
    Path("runs.csv").write_text("a,b,c,d,e,result\n0,0,0,0,0,pass\n1,0,1,1,0,fail\n")
    Path("plan.yaml").write_text(FLAGS)
    cli("load", "plan.yaml")
    cli("import", "runs.csv")
    report = diagnose(cli, "10???")
    assert (report["bad"]["b"], causes(report)) == ("0", [["a=1"]])
    assert {"00000", "10110"} <= set(calls())


@pytest.mark.slow
def test_diagnosis_finds_overlapping_causes_and_a_fix_that_it_ran(cli):
    report = diagnose(cli, "11???|1?1??")
    assert causes(report) == [["a=1", "b=1"], ["a=1", "c=1"]]
    assert report["fix"]["answers"] == {"a": "0"}
    assert {"01111", "10000", "01000", "00100"} <= set(calls())


@pytest.mark.parametrize("fails_when", ["1??1?|??0?1", "??0?1|11???", "0???1|?11??"])
@pytest.mark.slow
def test_an_answer_that_masks_a_failure_gives_no_wrong_cause(cli, fails_when):
    [pair] = (each for each in fails_when.split("|") if "0" not in each)
    expected = [f"{flag}=1" for flag, value in zip("abcde", pair, strict=True) if value == "1"]
    assert causes(diagnose(cli, fails_when)) == [expected]


def test_ends_that_differ_in_one_answer_show_it_to_be_the_cause(cli):
    report = diagnose(cli, "????1", "--good", "a=1,b=1,c=1,d=1")
    assert (causes(report), report["runs"]) == ([["e=1"]], 2)


@pytest.mark.slow
def test_raising_repeat_tops_up_the_passes(cli):
    diagnose(cli, "?1?1?")
    assert causes(diagnose(cli, "?1?1?", "--repeat", "3")) == [["b=1", "d=1"]]
    assert {(call[1] + call[3] == "11", calls().count(call)) for call in calls()} == {
        (True, 1),
        (False, 3),
    }


@pytest.mark.slow
def test_a_failure_that_hides_is_called_flaky_until_repeats_catch_it(cli):
    script = "echo $1$2$3$4$5 >> calls; [ $2$4 != 11 ] || [ $(wc -l < calls) = 5 ]"
    report = run(cli, FLAGS, script, "--diagnose", questions="abcde", exits=3)
    assert (report["reason"], report["causes"]) == ("flaky", [])
    report = run(cli, FLAGS, script, "--diagnose", "--repeat", "3", questions="abcde")
    assert causes(report) == [["b=1", "d=1"]]


def test_results_of_another_command_support_no_cause_and_are_kept(cli):
    run(cli, GRID + FASTEST, "echo ms: $1$2")
    tuned = len(results(cli))
    report = run(cli, GRID + FASTEST, "[ $2 = 1 ]", "--diagnose")
    assert causes(report) == [["b=2"]]
    assert len(results(cli)) == tuned + report["runs"]


def test_ends_that_are_not_as_claimed_are_reported(cli):
    assert (
        "works. Give another with --bad"
        in diagnose(cli, "none", "--bad", "a=1", exits=4)["message"]
    )
    assert "no answer '2'" in cli.error(*arguments(FLAGS, "", "--bad", "a=2", questions="abcde"))

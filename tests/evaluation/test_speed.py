import pytest
from typer.testing import CliRunner

from eval.__main__ import app
from eval.speed import growth, workloads
from eval.speed.engines import Engine, ServerStopped, TimedOut
from eval.speed.figures import Effort, Figure, Row, time_median, time_once
from eval.speed.side_by_side import compare

pytestmark = pytest.mark.slow

OURS = Engine(timeout_s=120)
TIMED_OUT = Figure(60, cut_short=True)


def speed(*arguments):
    return CliRunner().invoke(app, ["speed", "--quick", *arguments], env={"COLUMNS": "200"})


@pytest.mark.parametrize(
    ("figure", "reference", "holds"),
    [
        (Figure(1), Figure(2), True),
        (Figure(1.1), Figure(2), False),
        (Figure(30), TIMED_OUT, True),
        (Figure(31), TIMED_OUT, None),
        (Figure(1), None, None),
        (TIMED_OUT, Figure(1000), False),
        (None, None, False),
    ],
)
def test_a_limit_holds_only_when_the_figures_show_it(figure, reference, holds):
    assert Row("work", 0.5, figure, reference).holds is holds


def test_the_warm_up_is_left_out_of_the_median(monkeypatch):
    clock = iter([0, 100, 0, 1, 0, 2, 0, 9])
    monkeypatch.setattr("eval.speed.figures.perf_counter", lambda: next(clock))
    assert time_median(lambda: None, 3) == Figure(2)


def test_a_call_that_outlasts_the_time_out_is_a_lower_bound_and_ends_its_server():
    with Engine(timeout_s=0.01).serve() as call:
        call.process.suspend()
        assert str(time_once(lambda: call("get_goal_status"))) == "> 0.01 s"
        with pytest.raises(ServerStopped):
            time_once(lambda: call("get_goal_status"))
    assert not call.process.is_running()


def test_the_peer_keeps_the_figures_from_before_its_time_out():
    def script(engine, _):
        yield Row("first", 1, Figure(2 if engine.peer else 1))
        if engine.peer:
            raise TimedOut(60)
        yield Row("second", 1, Figure(1))

    rows = compare(script, OURS, Engine(60, OURS.program), Effort())
    assert [(row.work, row.ratio) for row in rows] == [("first", 0.5), ("second", None)]


def test_work_that_was_not_done_is_not_timed(lab):
    workloads.create(lab.call, workloads.chain(1))
    workloads.take_step(lab.call)
    with pytest.raises(workloads.WrongOutcome, match="no target"):
        workloads.take_step(lab.call)
    with pytest.raises(workloads.WrongOutcome, match="0 nodes were pruned"):
        workloads.check_pruned(lab.call, at_least=1)


def test_memory_is_flat_only_if_no_sample_is_much_above_the_first():
    def flat(*megabytes):
        return growth.flatness({n: Figure(mb, "MB") for n, mb in enumerate(megabytes)}).holds

    assert (flat(100, 105, 104), flat(100, 150, 100)) == (True, False)


def test_any_server_can_stand_in_for_the_peer():
    result = speed("--only", "tree-10k", "--peer", str(OURS.program))
    assert result.exit_code == 0, result.output
    rows = [line for line in result.stdout.splitlines() if "tree 200" in line]
    assert [row.split()[0] for row in rows] == ["Create,", "Next", "Refute", "Goal", "Learning"]
    assert all(row.split()[-1] in {"yes", "NO"} for row in rows)


def test_growth_is_measured_with_a_goal_and_a_rule_and_over_calls():
    result = speed("--only", "scale-both", "--only", "memory", "--calls", "20")
    assert result.exit_code == 0, result.output
    assert "Peak memory, 2,000, goal and rule" in result.stdout
    assert "Memory, up to 20 calls against 10" in result.stdout


def test_an_unknown_benchmark_is_refused_with_the_names():
    result = speed("--only", "forest")
    assert (result.exit_code, "questions-100" in result.stderr) == (2, True)


def test_processor_time_is_measured_with_and_without_project_rules():
    result = speed("--only", "rules")
    assert result.exit_code == 0, result.output
    assert "A rule on a table of 200 rows" in result.stdout


@pytest.mark.parametrize(
    ("name", "work"),
    [
        ("star-growth", "Step in a star, 250 against 25"),
        ("record", "Record in a search, by results, 250 against 25"),
        ("import", "Import, by rows, 250 against 25"),
        ("diagnosis", "A whole diagnosis, by flags, 250 against 25"),
        ("past", "why --as-of, 400 events, midway"),
    ],
)
def test_work_on_a_large_input_is_held_to_a_limit(name, work):
    result = speed("--only", name)
    assert result.exit_code == 0, result.output
    [row] = [line for line in result.stdout.splitlines() if work in line]
    assert row.split()[-1] in {"yes", "NO"}


def test_a_command_that_fails_is_not_timed():
    with pytest.raises(workloads.WrongOutcome, match="no node"):
        OURS.run("why", "nothing")

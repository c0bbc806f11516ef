import pytest

from hypotree.runner.metric_reader import MetricReader, NoNumber, named_numbers


@pytest.mark.parametrize(
    ("stdout", "value"),
    [
        ("ms: 12.5 over 3 runs", 12.5),
        ("ms=9\nms=7\ndone in 2", 7),
        ('{"items": 3, "MS": -1.5e-3, "n": 8}', -0.0015),
        ("ms (median) 1,234,567 of 9", 1234567),
        ("took 41ms on 8 cores", 41),
        ("items: 5\n17.\n", 17),
        ("42 with sha256 and v1.2.3", 42),
    ],
)
def test_the_number_by_the_name_or_else_the_last(stdout, value):
    assert MetricReader("ms").read(stdout, "warning on line 99") == value


@pytest.mark.parametrize("stdout", ["", "ms: nan after 3", "ms: n/a after 3", "3 inf", "ms 0,5"])
def test_what_is_no_number_never_falls_back_on_another(stdout):
    with pytest.raises(NoNumber):
        MetricReader("ms").read(stdout, "warning on line 99")


def test_a_name_or_a_pattern_is_found_in_stderr_too():
    assert MetricReader("real").read("7", "real 0.25") == 0.25
    assert MetricReader("ms", r"^p99 (\S+)").read("ms: 1", "p50 2\np99 3,5\np100 4") == 3.5


def test_an_unlabelled_last_number_is_read_even_after_another_metric():
    assert MetricReader("ms", others=["kb", "ms"]).read("kb: 540\n12\n", "") == 12


@pytest.mark.parametrize(
    ("stdout", "numbers"),
    [
        ("loss: 0.9\nloss: 0.4 kb=1,310", {"loss": 0.4, "kb": 1310}),
        ('{"val/acc": 0.5, "p99.9": -1e-3, "name": "x"}', {"val/acc": 0.5, "p99.9": -0.001}),
        ("done: latency (ms): 12.5ms", {"latency": 12.5}),
        ("loss: 0.9\nloss: nan\nacc: 1\nacc: n/a", {}),
        ("src/fit.py:12: at: 12:30 on: 2026-03-01 ok: 3/4 v=1.2.3 http://host:80 --lr=3", {}),
    ],
)
def test_every_named_number_is_found(stdout, numbers):
    assert named_numbers(stdout, "") == numbers


def test_stdout_outranks_stderr_and_the_last_names_are_kept():
    assert named_numbers("a: 1", "a: 2\nb: 3") == {"a": 1, "b": 3}
    assert list(named_numbers(" ".join(f"n{i}=1" for i in range(500)), ""))[::99] == [
        "n400",
        "n499",
    ]


@pytest.mark.needs("sh")
def test_a_run_keeps_the_mean_of_each_number_that_every_repeat_printed(cli):
    cli.load("questions: {q: [a]}\ngoal: {metric: {name: ms, direction: min}}")
    script = "echo ms: 5; if [ -e {q} ]; then echo kb=20; else touch a; echo kb=10 cold=1; fi"
    cli("run", "plan.yaml", "--repeat", "2", "--", "sh", "-c", script)
    [result] = (e["payload"]["evidence"] for e in cli.json("log") if "evidence" in e["payload"])
    assert (result["samples"], result["metrics"]) == ([5, 5], {"kb": 15, "exit_code": 0})

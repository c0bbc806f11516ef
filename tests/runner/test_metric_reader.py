import pytest

from hypotree.runner.metric_reader import MetricReader, NoNumber, Output, named_quantities


def read(name, stdout, stderr="", pattern=None, others=()):
    return MetricReader(name, pattern).read(Output(stdout, stderr), others)


def named_numbers(stdout, stderr):
    return {name: each.number for name, each in named_quantities(Output(stdout, stderr)).items()}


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
    assert read("ms", stdout, "warning on line 99").quantity.number == value


@pytest.mark.parametrize("stdout", ["", "ms: nan after 3", "ms: n/a after 3", "3 inf", "ms 0,5"])
def test_what_is_no_number_never_falls_back_on_another(stdout):
    with pytest.raises(NoNumber):
        read("ms", stdout, "warning on line 99")


def test_a_name_or_a_pattern_is_found_in_stderr_too():
    assert read("real", "7", "real 0.25").quantity.number == 0.25
    assert read("ms", "ms: 1", "p50 2\np99 3,5\np100 4", r"^p99 (\S+)").quantity.number == 3.5


def test_an_unlabelled_last_number_is_read_even_after_another_metric():
    assert read("ms", "kb: 540\n12\n", others=["kb", "ms"]).quantity.number == 12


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


BASH = "\nreal\t1m7.204s\nuser\t0m1.100s\nsys\t0m0,020s\n"
POSIX = "real 1.32\nuser 1.10\nsys 0.02\n"
ZSH = "./bench 9  1.10s user 0.02s system 84% cpu 1:01.32 total\n"
GNU = (
    "1.10user 0.02system 0:01.32elapsed 84%CPU (0avgtext+0avgdata 1700maxresident)k\n"
    "0inputs+0outputs (0major+97minor)pagefaults 0swaps\n"
)
GNU_VERBOSE = """\tCommand being timed: "./bench 9"
\tUser time (seconds): 1.10
\tSystem time (seconds): 0.02
\tPercent of CPU this job got: 84%
\tElapsed (wall clock) time (h:mm:ss or m:ss): 1:02:03
\tAverage total size (kbytes): 0
\tMaximum resident set size (kbytes): 1644
\tVoluntary context switches: 2
\tExit status: 0
"""
HYPERFINE = """Benchmark 1: ./bench --time 9
  Time (mean ± \u03c3):     914.0 µs ±   2.6 µs    [User: 1.1 ms, System: 0.0 ms]
  Range (min … max):    811.1 µs …  1016.0 µs    30 runs

"""
TWO_TIMED = HYPERFINE + HYPERFINE.replace("1: ./bench --time 9", "2: other").replace("914", "5")
PYTEST = """------------- benchmark: 2 tests -------------
Name (time in us)   Min             Mean              Outliers  OPS (Kops/s)   Rounds
----------------------------------------------
test_sort           745.62 (1.0)    1,519.79 (1.0)         5;5  0.6579 (1.0)       29
test_scan[a b]      945.10 (1.27)   2,001.50 (1.32)        1;1  0.4996 (0.76)      12
----------------------------------------------
2 passed in 0.06s
"""
ONE_PYTEST = "".join(line for line in PYTEST.splitlines(True) if "scan" not in line)
GO = "cpu: Xeon @ 2.50GHz\nBenchmarkSort/n=9-8 \t 7000\t 1520 ns/op\t 128 B/op\t 2 allocs/op\n"
GO += "PASS\nok  \texample.org/sort\t1.204s\n"
TQDM = "Epoch 1:  50%|█  | 1/2 [00:00<00:00, 9.4it/s, loss=0.5]\n"
TQDM += "Epoch 1: 100%|███| 2/2 [00:01<00:00, 8.3it/s, loss=0.333]\n"
KERAS = "Epoch 2/2\n60/60 ━━━━ 1s 5ms/step - accuracy: 0.91 - loss: 0.31 - val_loss: 0.42\n"

READ = [
    ("latency", "latency: 640 µs in 3 runs", "640 us"),
    ("latency", "latency (ms): 12", "12 ms"),
    ("latency_ms", "latency: 1.3 s\nruns: 3", "1.3 s"),
    ("took", "took 1m07s", "67 s"),
    ("took", "took: 0:01:07.5 (3 runs)", "67.5 s"),
    ("seconds", "took 2 minutes 5 seconds", "125 s"),
    ("seconds", "took 640 ms on 8 cores", "640 ms"),
    ("seconds", "warm-up took 3 s\n1.5", "1.5"),
    ("n", "n 5 d 3", "5"),
    ("rps", "rps=12.5k", "12500"),
    ("n", "n: 3 ms: 12", "3"),
    ("mean", "mean 3 min 1 max 5", "3"),
    ("loss", "loss: 0.3 at step 9", "0.3"),
    ("loss", "loss: 0.3\ntrain loss: 0.1\neval.loss=0.2\nval/loss 0.4\ntrain_loss: 1", "0.3"),
    ("loss", "loss 0.3\ntrain-loss: 0.1", "0.3"),
    ("loss", "loss: 0.9\nFinal loss: 0.3", "0.3"),
    ("loss", "loss: 0.9\nopt=adam loss=0.3", "0.3"),
    ("loss", "Test loss: 0.3\ndone in 4", "0.3"),
    ("val_loss", "Val loss: 0.3\nTrain loss: 0.1", "0.3"),
    ("loss", "METRIC loss=0.3\nloss: 9", "0.3"),
    ("loss", '{\n "loss": 0.3,\n "train": {\n  "loss": 0.1\n }\n}', "0.3"),
    ("eval.loss", 'done {"eval": {"loss": 0.3}, "train": {"loss": 0.1}}', "0.3"),
    ("p99", '[{"name": "p99", "value": 3, "unit": "ms"}, {"name": "p50", "value": 1}]', "3 ms"),
    ("p99", '{"p99": {"value": 3, "unit": "ms"}, "runs": 9}', "3 ms"),
    ("loss", "| metric | value |\n|---|---|\n| loss | 0.3 |\n| runs | 9 |", "0.3"),
    ("loss", "| loss | train loss | n |\n|---|---|---|\n| 0.3 | 0.1 | 9 |", "0.3"),
    ("loss", "┃ model ┃ loss ┃ n ┃\n┡━━━╇━━━╇━━┩\n│ big │ 0.3 │ 9 │\n└──┴──┘", "0.3"),
    ("loss", "epoch,loss,acc\n1,0.5,0.7\n2,0.3,0.8", "0.3"),
    ("loss", "metric,value\nloss,0.3\nruns,9", "0.3"),
    ("loss", "   loss  acc\n0   0.3  0.8", "0.3"),
    ("time", "name time n\nsort 640 us 9", "640 us"),
    ("time", "name\ttime (ms)\tn\nsort\t12\t9", "12 ms"),
    ("real", BASH, "67.204 s"),
    ("seconds", BASH, "67.204 s"),
    ("sys", BASH, "0.02 s"),
    ("user_time", POSIX, "1.1 s"),
    ("time", ZSH, "61.32 s"),
    ("elapsed", GNU, "1.32 s"),
    ("peak_kb", GNU, "1700 kB"),
    ("seconds", GNU_VERBOSE, "3723 s"),
    ("time", GNU_VERBOSE, "3723 s"),
    ("max_rss", GNU_VERBOSE, "1644 KiB"),
    ("Maximum resident set size", GNU_VERBOSE, "1644 KiB"),
    ("Voluntary context switches", GNU_VERBOSE, "2"),
    ("time", HYPERFINE, "914 us"),
    ("mean", HYPERFINE, "914 us"),
    ("min_ms", HYPERFINE, "811.1 us"),
    ("other time", TWO_TIMED, "5 us"),
    ("seconds", ONE_PYTEST, "1519.79 us"),
    ("ops", ONE_PYTEST, "0.6579 Kops/s"),
    ("test_sort.min", PYTEST, "745.62 us"),
    ("ns/op", GO, "1520 ns/op"),
    ("ns_per_op", GO, "1520 ns/op"),
    ("time", GO, "1520 ns/op"),
    ("B/op", GO, "128 B/op"),
    ("allocs", GO, "2 allocs/op"),
    ("loss", TQDM, "0.333"),
    ("loss", f"loss 0.28\n{TQDM}", "0.28"),
    ("loss", f"initial loss=2.01\n{TQDM}", "0.333"),
    ("loss", KERAS, "0.31"),
    ("val_loss", KERAS, "0.42"),
]


def test_output_as_programs_print_it():
    found = []
    for name, output, _ in READ:
        try:
            found.append((name, output, str(read(name, output).quantity)))
        except NoNumber as error:
            found.append((name, output, str(error)))
    assert [each for each in found if each not in READ] == []


@pytest.mark.parametrize(
    ("name", "output", "problem"),
    [
        ("time", TWO_TIMED, "hyperfine reports on"),
        ("mean", PYTEST, "'test_sort', 'test_scan"),
        ("ns/op", GO + GO.replace("Sort", "Scan"), "go test reports on"),
        ("score", HYPERFINE, "hyperfine gives 'mean'"),
        ("p99_ms", HYPERFINE, "hyperfine gives 'mean'"),
        ("loss", "model  loss\nbig  0.3\nsmall  0.5", "'big', 'small'"),
        ("loss", "could not compute the loss on device 0", "gives it no number"),
        ("took", "took: 1h30", "'1h30'"),
    ],
    ids=range(8),
)
def test_what_is_ambiguous_is_not_guessed(name, output, problem):
    with pytest.raises(NoNumber, match=problem):
        read(name, output)


def test_a_choice_among_longer_names_is_told():
    found = read("loss", "train loss: 0.1\ntest loss: 0.3")
    assert found.quantity.number == 0.3
    assert "'train loss', 'test loss'" in found.doubt


def test_a_pattern_keeps_the_unit_in_or_after_its_group():
    for pattern in (r"p99 (.*)", r"p99 ([\d.]+)"):
        assert str(read("tail", "p99 1.5 ms", pattern=pattern).quantity) == "1.5 ms"

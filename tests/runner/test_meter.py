"""Units and stray numbers, from one run of a command to the next."""

import json
from pathlib import Path

import pytest

from hypotree.runner import meter

pytestmark = pytest.mark.needs("cat")


def prepare(outputs, metric="name: latency", goal=""):
    """Each answer's output is a file, so the command is `cat`."""
    for answer, output in outputs.items():
        Path(answer).write_text(f"{output}\n")
    Path("plan.yaml").write_text(
        f"questions: {{q: [{', '.join(outputs)}]}}\n"
        f"goal: {{metric: {{{metric}, direction: min}}, {goal}}}"
    )
    return "run", "plan.yaml", "--json", "--", "cat", "{q}"


def report(cli, words):
    return json.loads(cli(*words))


MIXED = {"a": "latency: 640 us", "b": "latency: 1.3 s"}


def test_values_are_converted_to_the_stated_unit_and_their_text_is_shown(cli):
    found = report(cli, prepare(MIXED, "name: latency, unit: ms"))
    assert (found["best"]["value"], found["units"]) == (0.64, {"latency": "ms"})
    read = {each["text"]: each["value"] for each in found["read_from"]}
    assert read == {"latency: 640 us": 0.64, "latency: 1.3 s": 1300}


def test_the_first_unit_holds_after_a_restart(cli):
    report(cli, prepare({"b": MIXED["b"]}))
    found = report(cli, prepare(MIXED))
    assert (found["best"]["value"], found["units"]) == (0.00064, {"latency": "s"})


def test_a_bare_target_is_refused_until_it_has_a_unit(cli):
    refused = cli.error(*prepare(MIXED, "name: latency, target: 0.1"))
    assert "the target has no unit" in " ".join(refused.split())
    found = report(cli, prepare(MIXED, "name: latency, unit: ms"))
    assert found["best"]["value"] == 0.64


@pytest.mark.parametrize("other", ["latency: 3 MB", "latency: 3"])
def test_units_that_do_not_fit_are_refused(cli, other):
    assert "`unit`" in cli.error(*prepare({"a": "latency: 3 s", "b": other}))


def test_a_constraint_is_read_like_the_metric(cli):
    outputs = {"a": "latency: 1\nmem: 1.2 GB\nidle mem: 1 MB", "b": "latency: 2\nmem: 400 MB"}
    found = report(cli, prepare(outputs, goal="constraints: [mem <= 500 MB]"))
    assert found["best"]["answers"] == {"q": "b"}


@pytest.mark.parametrize(
    ("stray", "named"),
    [
        ("no memory on device 0", "latency: 5"),
        ("cold latency: 0", "latency: 5"),
        ("cold latency: 0", "cold latency: 9\nwarm latency: 5"),
    ],
)
def test_a_stray_number_falls_once_the_name_is_printed(cli, stray, named):
    assert report(cli, prepare({"a": stray}))["best"]["value"] == 0
    found = json.loads(cli(*prepare({"a": stray, "b": named}), exits=4))
    assert (found["best"]["value"], found["experiments"]) == (5, 1)


def test_the_last_number_says_that_it_was_used(cli):
    found = report(cli, prepare({"a": "7", "b": "5"}))
    assert found["best"]["value"] == 5
    assert "its last number was taken" in found["message"]


def test_an_import_is_converted_to_the_unit_that_a_run_logged(cli):
    report(cli, prepare({"a": "latency: 640 us"}))
    Path("runs.csv").write_text("q,latency\nb,48 ms\n")
    cli("import", "runs.csv")
    [goal] = cli.json("status")["goals"]
    assert (goal["best"]["value"], goal["metric"]["unit"]) == (640, "us")


def test_a_run_is_converted_to_the_unit_that_an_import_logged(cli):
    words = prepare(MIXED)
    cli("load", "plan.yaml")
    Path("runs.csv").write_text("q,latency\nb,48 ms\n")
    cli("import", "runs.csv")
    assert report(cli, words)["best"]["value"] == 0.64


def test_what_release_1_0_misread_is_measured_again(cli, monkeypatch):
    outputs = {"a": "latency: 12.5k", "b": "latency: 900"}
    with monkeypatch.context() as as_it_was:
        as_it_was.setattr(meter, "_program", lambda _: "")
        as_it_was.setattr(
            meter._Scale, "value_of", lambda _, __, q: {12500: 12.5}.get(q.number, 900)
        )
        assert report(cli, prepare(outputs))["best"]["value"] == 12.5
    again = cli.run(*prepare(outputs))
    assert json.loads(again.stdout)["best"]["value"] == 900
    assert again.stderr.count("Took back result") == 1

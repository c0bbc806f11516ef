import shutil
from pathlib import Path

import pytest

from hypotree.cli.registry import RULES_COMMANDS

RULES = Path(".hypotree/rules")
NO_GPU = '%! no_gpu: {N} needs a [bold]GPU\nprune(N, no_gpu) :- tag(N, "gpu").\n'
CASE = "no gpu:\n  given: {a: {tags: [gpu]}}\n  expect: {a: PRUNED}\n"
ENDLESS = "n(0).\nn(X + 1) :- n(X).\nwarn(N, big) :- node(N), n(-1).\n"


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, encoding="utf-8")


@pytest.fixture
def planned(cli):
    cli.load("hypotheses: {train: {statement: t, tags: [gpu]}, read: r}")
    return cli


def test_help_covers_every_command_and_flags_take_no_value(cli):
    overview = cli("rules", "--help")
    for name in RULES_COMMANDS:
        assert name in overview
        assert "<bool>" not in cli("rules", name, "--help")
    assert "<bool>" not in overview + cli("--help")
    assert "Did you mean 'check'?" in cli.error("rules", "chek", exits=2)


def test_looking_first_adopts_nothing(planned):
    write(RULES / "gpu.lp", NO_GPU)
    write(RULES / "gpu.test.yaml", CASE)
    assert "2 nodes" in planned("rules", "check")
    assert "1 of 1 rule fired" in planned("rules", "test")
    assert "train  UNTESTED → PRUNED" in planned("rules", "diff")
    assert planned.json("list", "--read-only")["nodes"][0]["status"] == "UNTESTED"
    assert planned.json("rules", "list", "--read-only")["pending"]


def test_a_read_reports_the_adoption_beside_its_output(planned):
    write(RULES / "gpu.lp", NO_GPU + "warn(N, odd) :- dead(N).")
    first = planned.run("status")
    assert "UNTESTED → PRUNED" in first.stderr
    assert "→" not in first.stdout
    assert planned.run("status").stderr.count("warning:") == 1


def test_wiring_a_node_reports_the_adoption_too(planned):
    planned("add", "other")
    write(RULES / "gpu.lp", NO_GPU)
    reply = planned.json("add", "read", "--parent", "other")
    assert [(change["node_id"], change["to"]) for change in reply["changes"]] == [
        ("train", "PRUNED")
    ]


def test_checking_creates_no_store(cli, tmp_path):
    assert "rules init" in cli("rules", "check")
    write("gpu.lp", NO_GPU)
    assert cli.json("rules", "check", "gpu.lp")["ok"]
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("command", ["check", "diff", "test"])
def test_an_error_has_its_place_source_and_fix(cli, command):
    write(RULES / "gpu.lp", "\nprune(N, x) :- tag(N, gpu). % \x1b[2J")
    output = cli("rules", command, exits=1)
    assert f"{RULES / 'gpu.lp'}:2: error:" in output
    assert "2 │ prune(N, x)" in output
    assert 'double quotes: "gpu"' in output
    assert "\x1b" not in output
    (error,) = cli.json("rules", command, exits=1)["errors"]
    assert (error["file"], error["line"]) == ("gpu.lp", 2)


def test_a_rule_that_sees_everything_gets_a_note(cli):
    write("wide.lp", 'prune(N, no_gpu) :- tag(N, "gpu"), dead("cuda").')
    assert "wide.lp:1: note: This rule forces the whole workspace" in cli(
        "rules", "check", "wide.lp"
    )


@pytest.mark.slow
def test_endless_rules_are_stopped_and_located(planned):
    write("hypotree.yaml", "workspace_id: lab\nrule_seconds: 1.5")
    write("endless.lp", ENDLESS)
    (error,) = planned.json("rules", "check", "endless.lp", exits=1)["errors"]
    assert "1.5 s" in error["message"]
    assert error["path"] == "endless.lp"


def test_a_file_joins_the_rules_and_a_folder_replaces_them(planned):
    write(RULES / "gpu.lp", NO_GPU)
    planned("status")
    write("draft/idle.lp", 'withhold(N, idle) :- node(N), not tag(N, "gpu").')
    joined = planned.json("rules", "diff", "draft/idle.lp")
    assert (joined["changes"], joined["no_longer_offered"]) == ([], ["read"])
    assert joined["steering_added"] == [{"predicate": "withhold", "args": ["read", "idle"]}]
    assert "PRUNED → UNTESTED  nothing settles it" in planned("rules", "diff", "draft")


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (("check", "absent.lp"), "does not exist"),
        (("check", "hypotree.yaml"), "not a rule file"),
        (("check", "."), "holds no .lp file"),
        (("diff",), "no rules folder"),
        (("test",), "no cases"),
        (("test", "absent.test.yaml"), "does not exist"),
        (("eject", "daed"), "Did you mean 'dead'?"),
        (("eject", "keeps_erroring"), "is in status.lp"),
    ],
)
def test_a_wrong_name_is_refused(cli, args, cause):
    assert cause in cli.error("rules", *args)


def test_failures_and_idle_rules_are_listed(cli):
    write("gpu.lp", NO_GPU + "%! idle\nwarn(N, idle) :- stale(N).")
    write("gpu.test.yaml", CASE.replace("PRUNED", "VERIFIED"))
    output = cli("rules", "test", "gpu.test.yaml", exits=1)
    assert "✗ no gpu\n      'a' should be VERIFIED, but is PRUNED because no_gpu." in output
    assert "1 of 2 rules fired. No case exercises:\n  gpu.lp:4  idle" in output


def test_project_text_is_never_parsed_in_this_process(cli, monkeypatch):
    from clingo import ast

    parse = ast.parse_string

    def parse_only_builtin(text, *args, **options):
        assert "only_in_the_worker" not in text
        parse(text, *args, **options)

    monkeypatch.setattr(ast, "parse_string", parse_only_builtin)
    write(RULES / "gpu.lp", NO_GPU.replace("no_gpu", "only_in_the_worker"))
    write(RULES / "gpu.test.yaml", CASE + "  holds: dead(a)")
    cli("add", "a")
    for command in ("check", "diff", "test", "list"):
        cli("rules", command)


def test_builtin_cases_show_what_an_ejected_file_changes(cli, monkeypatch):
    errors = ", ".join(["{evidence_kind: infra}"] * 3)
    case = f"stuck: {{given: {{a: }}, results: {{a: [{errors}]}}, expect: {{a: BLOCKED}}}}"
    write("few/status.test.yaml", case)  # The real ones take too long to run twice more.
    monkeypatch.setattr("hypotree.cli.commands.rules.builtin_folder", lambda: Path("few"))
    assert cli.json("rules", "test", "--builtin")["coverage"]
    cli("rules", "eject", "status.lp")
    ejected = RULES / "status.lp"
    write(ejected, ejected.read_text(encoding="utf-8").replace("Count >= 3", "Count >= 5"))
    assert "should be BLOCKED" in cli("rules", "test", "--builtin", exits=1)


@pytest.mark.parametrize("args", [("init",), ("eject", "dead")])
def test_nothing_is_overwritten(cli, args):
    *others, last = cli.json("rules", *args)["created"]
    for other in others:
        Path(other).unlink()
    write(last, "mine")
    assert "already exists" in cli.error("rules", *args)
    assert [path.read_text() for path in RULES.iterdir()] == ["mine"]


def test_new_files_go_to_the_configured_folder(cli):
    write("hypotree.yaml", "rules: one.lp")
    assert "lists only files" in cli.error("rules", "init")
    write("hypotree.yaml", "rules: logic")
    assert cli.json("rules", "eject", "dead") == {"created": [str(Path("logic/dead.lp"))]}


def test_the_list_says_where_rules_came_from(planned):
    write(RULES / "gpu.lp", NO_GPU)
    assert "gpu.lp\n    2  no_gpu  {N} needs a [bold]GPU" in planned("rules", "list")
    assert "premise_is_dead" in planned("rules", "list", "--all")
    write(RULES / "gpu.lp", "prune(")
    assert "gpu.lp, as stored in the log" in planned("rules", "list")
    assert planned.json("rules", "list")["rejected"][0].startswith("gpu.lp:1")
    shutil.rmtree(RULES)
    assert "uses gpu.lp, from another folder" in planned.run("rules", "init").stderr


@pytest.mark.parametrize("command", ["check", "diff", "test"])
def test_a_preview_shows_the_warnings_that_adoption_would(planned, command):
    write(RULES / "gpu.lp", "\nprune(N, x) :- tag(N, T), T > 1.5.")
    write(RULES / "gpu.test.yaml", CASE.replace("PRUNED", "UNTESTED"))
    assert 'warning: gpu.lp:2: the text "gpu" cannot be ordered' in planned("rules", command)
    reply = planned.json("rules", command)
    assert len(reply.get("cases", [reply])[0]["warnings"]) == 1


@pytest.mark.parametrize("command", ["check", "diff"])
def test_a_preview_notes_odd_cells_that_no_rule_computes_with(planned, command):
    write(RULES / "gpu.lp", "prune(N, x) :- tag(N, T), costs(T, _, _).")
    write(RULES / "costs.csv", "tag,cost,python\na,1,3.9\nb,5%,3.10\nc,3,3.13.1\nMean,3,\n")
    output = planned("rules", command)
    assert "costs.csv:3: note: '5%' in column 2 is text" in output
    assert "costs.csv:5: note: 'Mean' looks like a row of totals" in output
    assert output.count("note:") == 2


def test_why_not_does_not_deny_what_an_older_result_measured(planned):
    write(
        RULES / "mass.lp",
        'refute(N, heavy) :- value(N, "mass", M), M > 9.\n'
        'refute(N, first) :- node(N), measured(1, "mass", _).\n'
        'refute(N, any) :- node(N), label(_, "scale", "old").\n'
        'discount(Id, old) :- label(Id, "scale", "old").',
    )
    planned("record", "read", "pass", "--metric", "mass=3", "--metric", "scale=old")
    planned("record", "read", "pass", "--metric", "mass=10")
    planned("record", "read", "pass")
    output = planned("why-not", "read", "invalidated")
    assert "read has not measured mass in its standing result" in output
    assert "not the case: result 1 counts, and measured mass" in output
    assert "not the case: a result that counts is labelled scale old" in output

"""The runner, driven with a workspace and a caller and no command line."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from hypotree.engine.workspace import Workspace
from hypotree.model.callers import Caller, TokenScope
from hypotree.model.errors import Forbidden
from hypotree.runner.command import UserCommand
from hypotree.runner.diagnosis import run_diagnosis
from hypotree.runner.reports import RunConclusion, RunObserver
from hypotree.runner.runs import run_node, run_search
from hypotree.tools import dispatch
from hypotree.tools.graph import CreateHypotheses
from hypotree.tools.targets import GetActiveClaims, GetNextTargets
from hypotree.transfer.plans import read_plan

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the commands are shell scripts")

ADA = Caller("ada", "ada")
GRID = "questions: {a: [1, 2], b: [1, 2]}\n"


class Listener(RunObserver):
    def __init__(self):
        self.runs, self.resumptions = [], []

    def finished(self, ordinal, run, result):
        self.runs.append((ordinal, run, result))

    def resumed(self, count, other_command):
        self.resumptions.append((count, other_command))


@pytest.fixture
def workspace(capfd):
    with closing(Workspace(seed=0)) as workspace:
        yield workspace
    assert capfd.readouterr() == ("", "")


@pytest.fixture
def plan(tmp_path):
    def written(text):
        (tmp_path / "plan.yaml").write_text(text)
        return read_plan(tmp_path / "plan.yaml")

    return written


def script(text):
    return UserCommand(["sh", "-c", text, "sh", "{a}", "{b}"])


def create(workspace, node_id):
    request = CreateHypotheses.parse({"hypotheses": [{"node_id": node_id, "statement": node_id}]})
    dispatch.run(workspace, ADA, request)


def test_a_search_reports_each_result_and_the_best_and_resumes(workspace, plan):
    fastest = plan(GRID + "goal: {metric: {name: ms, direction: min}}")
    command, listener = script("echo ms: $1$2"), Listener()
    report = run_search(workspace, ADA, fastest, command, observer=listener)
    assert report.ending.conclusion is RunConclusion.FOUND
    assert report.findings.best.answers == {"a": "1", "b": "1"}
    assert [(ordinal, result) for ordinal, _, result in listener.runs] == [
        *enumerate(report.results, 1)
    ]
    for _, run, result in listener.runs:
        assert result.values == (float(run.answers["a"] + run.answers["b"]),)
    assert run_search(workspace, ADA, fastest, command, observer=listener).results == []
    assert listener.resumptions == [(len(report.results), None)]


def test_a_diagnosis_names_the_cause_from_any_thread(workspace, plan):
    with ThreadPoolExecutor() as pool:
        report = pool.submit(
            run_diagnosis, workspace, ADA, plan(GRID), script("[ $2 = 1 ]")
        ).result()
    assert report.ending.reason == "cause_found"
    assert [cause.answers for cause in report.findings.causes] == [{"b": "2"}]


def test_an_ending_names_what_is_in_the_way(workspace, plan):
    ending = run_diagnosis(workspace, ADA, plan(GRID), script("true"), bad={"a": "2"}).ending
    assert (ending.reason, ending.end) == ("wrong_end", "bad")
    resting = plan(GRID + "hypotheses: [built]\ngoal: {questions: all, parent_ids: built}")
    ending = run_search(workspace, ADA, resting, script("true"), fresh=True).ending
    assert (ending.conclusion, ending.premise_id) == (RunConclusion.STUCK, "built")


def test_one_node_is_tested_and_attested(workspace):
    create(workspace, "builds")
    report = run_node(workspace, ADA, "builds", UserCommand(["false"]))
    assert (report.conclusion, report.verdict) == (RunConclusion.NOT_FOUND, "failed")
    assert report.evidence.attestation_id


def test_a_run_leaves_its_callers_own_leases_alone(workspace, plan):
    create(workspace, "mine")
    dispatch.run(workspace, ADA, GetNextTargets.parse({}))
    run_search(workspace, ADA, plan(GRID), script("true"))
    claims = dispatch.run(workspace, ADA, GetActiveClaims.parse({})).result
    assert [claim["node_id"] for claim in claims] == ["mine"]


def test_a_caller_that_may_only_read_runs_nothing(workspace, plan, tmp_path):
    reader, touch = Caller("bob", "bob", scope=TokenScope.READ), f"touch {tmp_path}/ran"
    create(workspace, "builds")
    with pytest.raises(Forbidden):
        run_search(workspace, reader, plan(GRID), script(touch))
    with pytest.raises(Forbidden):
        run_node(workspace, reader, "builds", UserCommand(["sh", "-c", touch]))
    assert not (tmp_path / "ran").exists()

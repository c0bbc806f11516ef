import json

import pytest
from scripted_endpoint import ScriptedEndpoint, calling, experiment, experiments_used
from typer.testing import CliRunner

from eval.__main__ import app
from eval.gate import thresholds
from eval.gate.endpoint import Endpoint
from eval.gate.errors import GateError
from eval.problems import standard_problem

KEY = "made-up-key-123"
SOLUTION = experiment(*standard_problem(0).right.values(), depth=2)


def solving_after(with_hypotree, without):
    def script(request):
        has_hypotree = "record_evidence" in {tool["function"]["name"] for tool in request["tools"]}
        needed = with_hypotree if has_hypotree else without
        is_last = experiments_used(request["messages"]) == needed - 1
        return calling(SOLUTION if is_last else experiment("q0a0"))

    return script


def failing(failure, on):
    """Fails the requests whose number, from 1, is in `on`, and otherwise solves at once."""
    numbers = iter(range(1, 100))
    return lambda _: failure if next(numbers) in on else calling(SOLUTION)


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("HYPOTREE_EVAL_API_KEY", KEY)
    with ScriptedEndpoint() as endpoint:
        endpoint.script = solving_after(1, 2)
        yield endpoint


@pytest.fixture
def results(tmp_path):
    return tmp_path / "run.jsonl"


@pytest.fixture
def gate(endpoint, results):
    usual = [str(results), "--base-url", endpoint.url, "--model", "scripted", "--problems", "1"]
    return lambda *more: CliRunner().invoke(app, ["gate", *usual, *more], catch_exceptions=False)


@pytest.fixture
def thresholds_file(tmp_path, monkeypatch):
    path = tmp_path / "thresholds.toml"
    path.write_text("min_problems = 1\nmin_reduction = 0.25\nmax_p_value = 1\n")
    monkeypatch.setattr(thresholds, "THRESHOLDS_FILE", path)
    return path


def outcomes(results):
    return [json.loads(line) for line in results.read_text().splitlines()[1:]]


def test_a_run_plays_every_arm_and_a_small_one_gets_no_verdict(gate, endpoint, results):
    run = gate("--temperature", "0")
    assert run.exit_code == 0
    assert "50.0%" in run.output
    assert "too few" in run.output
    played = [(each["arm"], len(each["results"])) for each in outcomes(results)]
    assert played == [("A", 2), ("F", 2), ("B", 1)]
    sent = {(each["path"], each["model"], each["temperature"]) for each in endpoint.requests}
    assert sent == {("/v1/chat/completions", "scripted", 0)}


@pytest.mark.parametrize(("with_hypotree", "exit_code"), [(3, 0), (4, 1)])
def test_the_exit_code_is_the_verdict(gate, endpoint, thresholds_file, with_hypotree, exit_code):
    endpoint.script = solving_after(with_hypotree, 4)
    assert gate().exit_code == exit_code


def test_the_key_is_sent_but_neither_shown_nor_stored(gate, endpoint, results):
    endpoint.script = failing((401, f"{KEY} has expired"), on={2})
    run = gate()
    assert run.exit_code == 2
    assert "HTTP 401 [key] has expired" in run.output
    assert KEY not in results.read_text()
    assert [each["authorization"] for each in endpoint.requests] == [f"Bearer {KEY}"] * 2


def test_a_key_that_cannot_be_sent_is_not_quoted(gate, monkeypatch):
    monkeypatch.setenv("HYPOTREE_EVAL_API_KEY", f"{KEY}\nmore")
    run = gate()
    assert run.exit_code == 2
    assert KEY not in run.output


def test_a_login_in_the_base_url_is_neither_used_nor_stored(gate, endpoint, results):
    run = gate("--base-url", endpoint.url.replace("//", "//me:secret@"))
    assert run.exit_code == 2
    assert "secret" not in run.output
    assert not results.exists()
    assert not endpoint.requests


@pytest.mark.parametrize("scheme", ["", "ftp://", "http://["])
def test_a_malformed_base_url_is_refused_before_any_request(endpoint, scheme):
    with pytest.raises(GateError, match="must be a valid"):
        Endpoint(endpoint.url.replace("http://", scheme), "", key="", temperature=None, retries=0)


@pytest.mark.parametrize("status", [429, 503])
def test_a_passing_failure_is_tried_again(gate, endpoint, status):
    endpoint.script = failing((status, "busy"), on={1, 2})
    assert gate("--retries", "2").exit_code == 0


def test_a_run_resumes_where_the_endpoint_gave_out(gate, endpoint, results):
    endpoint.script = failing((500, "down"), on={2, 3})
    assert "again to resume" in gate("--retries", "1").output
    assert gate().exit_code == 0
    assert [each["arm"] for each in outcomes(results)] == ["A", "F", "B"]
    assert len(endpoint.requests) == 5


def test_a_reply_that_is_no_completion_stops_the_run(gate, endpoint):
    endpoint.script = failing((200, "<html>"), on={1})
    assert "no chat completion" in gate().output


def test_a_full_context_ends_only_its_episode(gate, endpoint, results):
    replies = iter([calling(experiment("q0a0")), (400, "maximum context length exceeded")])
    endpoint.script = lambda _: next(replies, calling(SOLUTION))
    gate()
    assert [each["ending"] for each in outcomes(results)] == ["context_full", "solved", "solved"]


def test_a_torn_last_line_is_played_again(gate, results):
    gate()
    whole = results.read_bytes()
    results.write_bytes(whole[:-20])
    assert gate().exit_code == 0
    assert results.read_bytes() == whole


def test_settings_are_never_mixed(gate, results, thresholds_file):
    gate()
    before = results.read_bytes()
    assert "model was 'scripted', and is now 'other'" in gate("--model", "other").output
    thresholds_file.write_text(thresholds_file.read_text().replace("0.25", "0.1"))
    assert "thresholds_sha256 was" in gate().output
    assert results.read_bytes() == before


def test_settings_can_be_corrected_before_the_first_outcome(gate, endpoint):
    endpoint.script = failing((404, "no such model"), on={1})
    assert gate("--model", "mistyped").exit_code == 2
    assert gate().exit_code == 0


@pytest.mark.parametrize("text", ["my notes", "my notes\n"])
def test_another_file_is_left_alone(gate, results, text):
    results.write_text(text)
    assert "not from a gate run" in gate().output
    assert results.read_text() == text

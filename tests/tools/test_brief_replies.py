"""Brief replies with the small preset: each recipe of the guide works, and no reply is too long."""

import json
import re
from importlib.resources import files

import pytest

from hypotree import HypoTreeToolset, Refusal
from hypotree.tools.brief_replies import shortened
from hypotree.tools.reply import Reply, text_blocks

GUIDE = files("hypotree.server").joinpath("guide.md").read_text(encoding="utf-8")
RECIPES = {
    job: json.loads(call) for job, call in re.findall(r"## (.*)\n\n```json\n([^`]*)```", GUIDE)
}


@pytest.fixture
def call():
    with HypoTreeToolset(":memory:", preset="small", replies="brief", seed=0) as toolset:

        def call(tool, **arguments):
            text = toolset.call(tool, arguments)
            assert len(text.encode()) < 40_000
            return json.loads(text)

        yield call


def follow(call, job, test):
    """Set a job up as the guide does, and loop. Returns the goal's status."""
    assert call("create_hypotheses", **RECIPES[job]) == {"created": len(RECIPES[job]["hypotheses"])}
    [target] = call("get_next_targets")
    while target["status"] == "SELECTED":
        ids = {key: target[key] for key in ("node_id", "claim_id")}
        reply = call("record_evidence", **ids, **test(target), count_next_targets=1)
        [target] = reply["next_targets"]
    return call("get_goal_status")["goals"][0]


def test_a_cause_is_found_from_clues(call):
    def test(target):
        is_true = target["node_id"] in ("lock", "alone")
        return {"outcome": is_true} if "outcomes" in target else {"success": int(is_true)}

    assert follow(call, "Find a cause from clues", test)["explanation"]["node_ids"] == ["lock"]


def test_a_cause_is_found_by_switching(call):
    goal = follow(
        call, "Find a cause by switching", lambda t: {"success": int("lib=1" in t["parent_ids"])}
    )
    assert goal["causes"][0]["member_ids"] == ["lib=2"]


def test_a_baseline_is_improved_on(call):
    call("create_hypotheses", **RECIPES["Improve on a baseline"])
    seconds, limits = {"base": 10, "c1": 5}, {"metrics": {"errors": 0}}
    call("record_evidence", node_id="base", value=10.1, **limits)
    reply = call("record_evidence", statement="Cache it", value=5.1, **limits)
    while node_id := reply.get("measure"):
        noise = reply["evidence_id"] % 3 / 10
        reply = call("record_evidence", node_id=node_id, value=seconds[node_id] + noise, **limits)
    assert (reply["node_id"], reply["verdict"]) == ("c1", "keep")


@pytest.mark.slow
def test_settings_are_tuned(call):
    def test(target):
        return {"value": target["config"]["lr"] + (target["assignment"]["opt"] == "opt=sgd")}

    goal = follow(call, "Tune settings", test)
    assert (goal["experiments"], goal["best"]["assignment"]) == (20, {"opt": "opt=adam"})


def test_ideas_are_tested_and_taken_over(call):
    goal = follow(call, "Test ideas", lambda t: {"success": int(t["node_id"] != "linear")})
    assert goal["met_by"] == ["square"]
    assert "square: Its exponent is 2 (VERIFIED" in call("resume")["markdown"]
    assert call("explain", node_id="goal").keys() == {"status", "text", "evidence_ids"}


def test_new_ids_are_listed_and_given_ones_are_counted(call):
    call("create_hypotheses", hypotheses=[{"node_id": "a", "statement": "A"}])
    call("record_evidence", node_id="a", success=0)
    again = {"node_id": "a", "statement": "A", "if_exists": "skip"}
    new = [{"statement": "B", "parent_ids": ["a"]}, {"node_id": "c", "statement": "C"}]
    reply = call("create_hypotheses", hypotheses=[again, *new])
    assert (reply["created"], reply["new_ids"], reply["existed"]) == (2, ["h2"], {"ids": ["a"]})
    assert reply["already_settled"] == [{"status": "PRUNED", "ids": ["h2"]}]


def test_only_the_targets_that_fit_are_leased(call):
    ideas = [{"node_id": f"{n:0>250}", "statement": "idea " * 100} for n in range(100)]
    assert call("create_hypotheses", hypotheses=ideas) == {"created": 100}
    targets = call("get_next_targets", count=100)
    assert 10 < len(targets) < 100
    assert set(call("release_claims")["released_node_ids"]) == {t["node_id"] for t in targets}


def test_results_whose_ids_would_not_fit_are_refused_whole(call):
    node_id = "n" * 250
    call("create_hypotheses", hypotheses=[{"node_id": node_id, "statement": "N"}])
    reply = call("record_evidence", results=[{"node_id": node_id, "success": 1}] * 150)
    assert "nothing was changed" in reply["error"]
    assert call("record_evidence", node_id=node_id, success=1)["evidence_id"] == 1


@pytest.mark.slow
def test_nodes_whose_new_ids_would_not_fit_are_refused_whole(call):
    reply = call("create_hypotheses", hypotheses=[{"statement": "An idea"}] * 6000)
    assert "Give each a node_id" in reply["error"]
    assert call("list_nodes", format="json")["total"] == 0


def test_a_null_setting_stays_and_an_unlisted_argument_is_accepted(call):
    answer = {"node_id": "a", "statement": "A", "exclusion_group": "q", "param_config": {"q": None}}
    goal = {
        "statement": "G",
        "is_goal": True,
        "questions": ["q"],
        "ranges": {"x": {"min": 0, "max": 1}},
    }
    call("create_hypotheses", hypotheses=[answer, goal])
    assert call("get_next_targets")[0]["config"]["q"] is None


@pytest.mark.parametrize(
    "reply",
    [
        Reply([{"node_id": f"n{n}", "status": "VERIFIED"} for n in range(5000)]),
        Reply({"total": 1, "text": "触" * 50_000}),
        Reply({"ids": {f"n{n}": n for n in range(9000)}}),
        Reply({"total": 1}, warnings=["w" * 90_000]),
    ],
    ids=["list", "text", "object", "warning"],
)
def test_whatever_is_still_too_long_is_cut_and_says_so(reply):
    blocks = text_blocks(shortened(reply))
    assert 20_000 < len("".join(blocks).encode()) < 40_000
    assert "cut to fit" in json.loads(blocks[-1])["more"]


def test_single_tools_join_a_preset_and_a_whole_tool_beats_its_lean_form():
    with HypoTreeToolset(":memory:", preset="explain,small,what_if") as toolset:
        tools = {each["function"]["name"]: each["function"] for each in toolset.tools()}
    assert "what_if" in tools
    assert "why_not" in tools["explain"]["parameters"]["properties"]
    with pytest.raises(Refusal, match="'full' or 'brief'"):
        HypoTreeToolset(":memory:", replies="short")


def test_the_briefing_names_the_values_of_the_next_trial(call):
    call("create_hypotheses", **RECIPES["Tune settings"])
    assert re.search(r"Test opt=\w+, lr=[\d.e-]+ together", call("resume")["markdown"])


def test_an_idea_that_was_pruned_untested_gets_no_odds(call):
    call("create_hypotheses", **RECIPES["Test ideas"])
    call("record_evidence", node_id="power", success=0)
    assert "\n- square: Its exponent is 2 (PRUNED" in call("resume")["markdown"]


def test_a_run_that_was_given_back_is_offered_once(call):
    call("create_hypotheses", **RECIPES["Find a cause by switching"])
    [target] = call("get_next_targets")
    call("release_claims")
    assert [each["node_id"] for each in call("get_next_targets", count=3)] == [target["node_id"]]

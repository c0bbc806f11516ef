"""Rule files in a project: adoption, and what happens when they are broken."""

from dataclasses import replace

import pytest
from lab import answers, goal, on
from properties.invariants import check_against_replay, check_against_whole_solve

from hypotree.asp.checking import check
from hypotree.asp.ruleset import builtin_rules

BANNED = 'prune(N, banned) :- tag(N, "banned").'
ENDLESS = "\n\nn(0). n(X + 1) :- n(X). warn(N, big) :- node(N), n(-1)."
ENDLESS_AFTER_A_FAILURE = (
    "n(N, (a; b)) :- failed(N, _).\nn(N, (X, Y)) :- n(N, X), n(N, Y).\nwarn(N, big) :- n(N, c)."
)
CRASHING = "warn(N, odd) :- failed(N, D), (-2147483647 - 1) / (D - 1) > 0."


def save(project, text, name="local.lp"):
    folder = project / ".hypotree" / "rules"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def warnings_of(lab):
    return " ".join(lab.full("list_nodes")["warnings"])


@pytest.fixture
def lab(open_lab, tmp_path):
    (tmp_path / "hypotree.yaml").write_text("rule_seconds: 3")
    lab = open_lab()
    lab.create("b", a={"tags": ["banned"]}, child=on("a"))
    yield lab
    with lab.store() as store:
        check_against_whole_solve(store)
        check_against_replay(store)


def test_a_saved_edit_takes_effect_on_the_next_call_which_reports_it(lab, tmp_path):
    file = save(tmp_path, BANNED)
    changes = lab.full("list_nodes")["changes"]
    assert {c["node_id"]: c["why"] for c in changes} == {"a": "banned", "child": "premise_is_dead"}
    assert lab.full("list_nodes")["changes"] == []
    file.unlink()
    lab.expect(a="UNTESTED", child="UNTESTED")


def test_a_file_from_windows_reads_like_a_clean_one(lab, tmp_path):
    save(tmp_path, f"% déjà vu\r\n{BANNED}\r\n".encode("utf-16"))
    lab.expect(a="PRUNED")


def test_a_client_with_no_rules_folder_uses_the_stored_rules(lab, tmp_path, open_lab):
    save(tmp_path, BANNED)
    lab.statuses()
    (tmp_path / "elsewhere" / ".hypotree").mkdir(parents=True)
    other = open_lab(project=tmp_path / "elsewhere")
    other.create(late={"tags": ["banned"]})
    other.expect(a="PRUNED", late="PRUNED")


def test_two_folders_do_not_take_turns(lab, tmp_path, open_lab):
    save(tmp_path, BANNED)
    lab.statuses()
    save(tmp_path / "trial", 'retire(N, shelved) :- tag(N, "banned").')
    other = open_lab(project=tmp_path / "trial")
    other.expect(a="EXHAUSTED")
    before = lab.log_length()
    assert lab.statuses() == other.statuses()
    assert lab.log_length() == before


def test_the_config_can_name_the_rules_while_a_server_runs(lab, tmp_path):
    (tmp_path / "policy.lp").write_text(BANNED)
    (tmp_path / "hypotree.yaml").write_text("rules: [policy.lp]")
    lab.expect(a="PRUNED")
    (tmp_path / "hypotree.yaml").write_text("rules: missing.lp")
    assert "missing.lp" in warnings_of(lab)
    lab.expect(a="PRUNED")


def test_the_past_is_explained_with_the_rules_of_its_time(lab, tmp_path):
    file = save(tmp_path, BANNED)
    lab.statuses()
    with lab.store() as store:
        then = store.log.end()[1]
    file.unlink()
    lab.expect(a="UNTESTED")
    assert "local.lp:1" in lab.call("explain", node_id="a", as_of=then)["text"]
    assert lab.nodes(as_of=then)["a"]["status"] == "PRUNED"


@pytest.mark.parametrize(
    ("broken", "where"), [("prune(N, x) :- tag(N, “a”)", "local.lp:1"), (ENDLESS, "local.lp:3")]
)
@pytest.mark.slow
def test_a_broken_edit_keeps_the_last_good_rules_and_is_tried_once(lab, tmp_path, broken, where):
    save(tmp_path, BANNED)
    lab.statuses()
    save(tmp_path, broken)
    assert where in lab.full("record_evidence", node_id="b", success=1)["warnings"][0]
    before = lab.log_length()
    assert where in warnings_of(lab)
    assert lab.log_length() == before
    lab.expect(a="PRUNED", b="VERIFIED")
    save(tmp_path, "")
    assert warnings_of(lab) == ""


def test_rules_that_crash_on_a_later_result_do_not_lose_it(lab, tmp_path):
    save(tmp_path, BANNED)
    lab.statuses()
    save(tmp_path, CRASHING)
    lab.expect(a="UNTESTED")
    reply = lab.full("record_evidence", node_id="b", success=0)
    assert reply["result"]["node"]["status"] == "INVALIDATED"
    if reply["warnings"] and "stopped" in reply["warnings"][0]:
        lab.expect(a="PRUNED")
    else:
        pytest.skip("this processor does not trap on an overflowing division")


@pytest.mark.slow
def test_the_built_in_rules_take_over_when_the_last_good_set_fails_too(lab, tmp_path):
    (tmp_path / "hypotree.yaml").write_text("rule_megabytes: 120\nrule_seconds: 120")
    for extra in ("", "% edited"):
        save(tmp_path, f"{BANNED}\n{ENDLESS_AFTER_A_FAILURE}\n{extra}")
        lab.expect(a="PRUNED")
    reply = lab.full("record_evidence", node_id="b", success=0)
    assert "local.lp:3" in reply["warnings"][0]
    assert "more than 120 MB" in reply["warnings"][0]
    lab.expect(a="UNTESTED", b="INVALIDATED")


def test_a_rule_that_joins_distant_nodes_sees_them_all(lab, tmp_path):
    save(tmp_path, '%! no_gpu: {N} needs b\nprune(N, no_gpu) :- tag(N, "banned"), dead("b").')
    lab.record(b=0)
    lab.expect(child="PRUNED")
    explanation = lab.call("explain", node_id="child")
    assert "a needs b" in explanation["text"]
    assert explanation["evidence_ids"] == [1]


def test_a_rule_may_read_across_a_goal(lab, tmp_path):
    save(tmp_path, "retire(A, moot) :- depends(G, A), depends(G, B), short(B, _).")
    lab.create(G=goal("a", "b"))
    lab.record(b=0.5)
    lab.expect(a="EXHAUSTED")


def test_a_warning_is_worded_by_its_rule_when_it_first_holds(lab, tmp_path):
    save(tmp_path, "%! thin: {N} passed only at depth {D}\nwarn(N, thin) :- passed(N, D), D < 2.")
    expected = ["b passed only at depth 1 (local.lp:2)"]
    assert lab.full("record_evidence", node_id="b", success=1, depth=1)["warnings"] == expected
    assert lab.full("record_evidence", node_id="a", success=0)["warnings"] == []
    assert lab.full("get_goal_status")["warnings"] == expected


def test_hooks_steer_the_navigator_and_change_no_status(lab, tmp_path):
    lab.create("wanted", **answers("x", "x0", "x1"), **answers("y", "y0", "y1"))
    lab.record(x0=1, y0=1)
    save(
        tmp_path,
        'withhold("a", no). withhold("b", no). prefer("wanted", yes).\n'
        'incompatible("x0", "y0", no).',
    )
    assert lab.next()["node_id"] == "wanted"
    lab.record(wanted=1)
    assert lab.next()["reason"] == "blocked_frontier"
    lab.expect(a="UNTESTED", x0="VERIFIED")


def test_a_metric_beyond_32_bits_reaches_the_rules_whole(lab, tmp_path):
    save(tmp_path, 'refute(N, huge) :- metric(N, "bytes", Milli), Milli = 5000000000000000.')
    lab.call("record_evidence", node_id="b", success=1, metrics={"bytes": 5e12})
    lab.expect(b="INVALIDATED")


@pytest.mark.slow
def test_a_client_with_lower_limits_does_not_switch_the_rules_off(lab, tmp_path, open_lab):
    save(tmp_path, f"{BANNED}\nn(N, 1..200000) :- passed(N, _).\nwarn(N, w) :- n(N, X), X < 0.")
    (tmp_path / "hypotree.yaml").write_text("rule_seconds: 60")
    lab.statuses()
    (tmp_path / "hasty").mkdir()
    (tmp_path / "hasty" / "hypotree.yaml").write_text("rule_megabytes: 1")
    hasty = open_lab(project=tmp_path / "hasty")
    assert hasty.full("record_evidence", node_id="b", success=1)["warnings"] == []
    lab.expect(a="PRUNED")


@pytest.mark.slow
def test_the_memory_limit_is_for_one_component_at_a_time(open_lab, tmp_path):
    lab = open_lab()
    lab.create(a={"tags": ["banned"]}, **{f"n{index}": {"tags": ["big"]} for index in range(12)})
    (tmp_path / "hypotree.yaml").write_text("rule_megabytes: 150\nrule_seconds: 60")
    save(tmp_path, f'{BANNED}\nn(N, 1..100000) :- tag(N, "big").\nwarn(N, w) :- n(N, 0).')
    assert warnings_of(lab) == ""
    lab.expect(a="PRUNED")


def test_the_check_notes_a_division_that_truncates():
    def notes(rule):
        return [
            note.message for note in check(replace(builtin_rules(), project={"x.lp": rule})).notes
        ]

    assert "drops the remainder" in notes('prune(N, big) :- param(N, "lr", V), V / 2 > 100.')[0]
    assert notes('prune(N, big) :- param(N, "lr", V), V / 2.0 > 100.') == []

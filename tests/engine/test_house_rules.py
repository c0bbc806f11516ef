"""Ordinary house rules, written as a newcomer would first write them."""

import pytest
from lab import answers, goal

from hypotree.model import times
from hypotree.store.sqlite import Sqlite

MISCALIBRATED = """
%! miscalibrated: result {Id} came from hplc2, which failed its calibration
discount(Id, miscalibrated) :- label(Id, "instrument", "hplc2"), reading("hplc2-ok", _, failed, _).
"""
EXPIRED = "discount(Id, expired) :- age_days(Id, Days), Days > 30."


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / ".hypotree" / "rules"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def ruled(folder, open_lab):
    def open_with(text, **tables):
        (folder / "local.lp").write_text(text)
        for name, rows in tables.items():
            (folder / f"{name}.csv").write_text(rows)
        return open_lab()

    return open_with


@pytest.fixture
def days_later(monkeypatch, store_file):
    """Moves the clock of SQLite, which `store_file` selects."""
    clock = Sqlite.clock
    return lambda days: monkeypatch.setattr(Sqlite, "clock", lambda db: clock(db) + days * 86400)


def configured(**param_config):
    return {"param_config": param_config}


def passed(**metrics):
    return {"success": 1, "metrics": metrics}


def last_moment(lab):
    with lab.store() as store:
        return store.log.end()[1]


@pytest.fixture
def rows_at(cli, store_file):
    """Queries the past, as only the command line can."""
    command = ["query", "--db-path", str(store_file), "--as-of"]
    return lambda moment, query: cli.json(*command, moment, query)["rows"]


def supposed(lab, **arguments):
    length = lab.log_length()
    changes = lab.full("what_if", **arguments)["changes"]
    assert lab.log_length() == length
    return {change["node_id"]: change["to"] for change in changes}


def test_decimals_compare_by_value(ruled):
    lab = ruled("""prune(Node, diverges) :-
        param(Node, "lr", Rate), param(Other, "lr", Bad), failed(Other, _), Rate > Bad.""")
    rates = {"tiny": 0.00003, "small": 0.0001, "large": 0.01, "one": 1}
    lab.create(**{name: configured(lr=rate) for name, rate in rates.items()})
    lab.record(small=0)
    lab.expect(tiny="UNTESTED", large="PRUNED", one="PRUNED")


def test_arithmetic_is_exact_and_the_proof_shows_it(ruled):
    lab = ruled("""refute(Node, no_gain) :- tag(Node, "change"),
        value(Node, "rps", Rate), value("base", "rps", Base), Rate < Base * 1.02.""")
    lab.create("base", good={"tags": ["change"]}, poor={"tags": ["change"]})
    lab.record(base=passed(rps=21000000), good=passed(rps=22050000), poor=passed(rps=21000400.5))
    lab.expect(good="VERIFIED", poor="INVALIDATED")
    text = lab.call("explain", node_id="poor")["text"]
    assert "21000400.5" in text
    assert "thousandths" not in text


def test_a_rule_in_thousandths_does_not_overflow(ruled):
    lab = ruled('refute(Node, too_big) :- metric(Node, "bytes", Milli), Milli > 3000000 * 1000.')
    lab.create("small", "big")
    lab.record(small=passed(bytes=10), big=passed(bytes=9000000))
    lab.expect(small="VERIFIED", big="INVALIDATED")


def test_versions_have_their_own_order(ruled):
    lab = ruled('prune(N, too_old) :- param(N, "python", V), @version(V) < @version("3.10").')
    versions = {"old": "3.9", "edge": "3.10", "new": "3.13.1"}
    lab.create(**{name: configured(python=version) for name, version in versions.items()})
    lab.expect(old="PRUNED", edge="UNTESTED", new="UNTESTED")


def test_rules_read_what_a_result_says(ruled):
    lab = ruled("""prune(Node, disk_full) :-
        tag(Node, "writes"), mentions(Id, "ENOSPC"), reading(_, Id, failed, _).""")
    lab.create("build", export={"tags": ["writes"]})
    lab.record(build={"success": 0, "notes": "write failed: EACCES (13)"})
    lab.expect(export="UNTESTED")
    lab.record(build={"success": 0, "notes": "write failed: ENOSPC (28)"})
    lab.expect(export="PRUNED")


def test_rules_read_a_cause(ruled):
    lab = ruled("%! at_fault: {M} is part of a known cause\nwarn(M, at_fault) :- cause(_, M).")
    lab.create(
        **answers("gzip", "gzip_on", "gzip_off", testable=False),
        **answers("footer", "footer_on", "footer_off", testable=False),
    )
    lab.combine("gzip_on", "footer_on", success=0)
    lab.combine("gzip_off", "footer_on", success=1)
    lab.combine("gzip_on", "footer_off", success=1)
    briefing = str(lab.call("resume"))
    assert "gzip_on is part of a known cause" in briefing
    assert "footer_on is part of a known cause" in briefing
    assert lab.call("query_beliefs", query="cause(_, M)")["rows"] == [["footer_on"], ["gzip_on"]]


def test_a_table_rules_out_a_combination(ruled):
    lab = ruled(
        """%! boils_off: {Solvent} boils at {Point}, below {Heat}
        incompatible(A, B, boils_off) :- param(A, "solvent", Solvent), param(B, "heat", Heat),
            boils(Solvent, Point), Heat > Point.""",
        boils="solvent,celsius\nDCM,39.6\ntoluene,110.6\n",
    )
    lab.create(
        **answers("solvent", "dcm", testable=False, **configured(solvent="DCM")),
        **answers("solvent", "toluene", testable=False, **configured(solvent="toluene")),
        **answers("heat", "warm", testable=False, **configured(heat=35)),
        **answers("heat", "hot", testable=False, **configured(heat=100)),
        G=goal(questions=["solvent", "heat"], metric={"name": "yield", "direction": "max"}),
    )
    text = lab.call("explain", parent_ids=["dcm", "hot"], why_not="offered")["text"]
    assert "boils at 39.6" in text
    assert "boils.csv:2" in text


def test_a_table_in_a_supposition_and_in_the_past(ruled, folder, rows_at):
    lab = ruled(
        'refute(N, slow) :- value(N, "ms", Ms), limits("ms", Most), Ms > Most.',
        limits="metric,most\nms,1.5\n",
    )
    lab.create("a")
    assert supposed(lab, results=[{"node_id": "a", **passed(ms=1.6)}]) == {"a": "INVALIDATED"}
    lab.record(a=passed(ms=1.6))
    then = last_moment(lab)
    (folder / "limits.csv").write_text("metric,most\nms,2.5\n")
    lab.expect(a="VERIFIED")
    assert lab.nodes(as_of=then)["a"]["status"] == "INVALIDATED"
    assert rows_at(then, "limits(_, Most)") == [["1.5"]]


@pytest.fixture
def bench(ruled):
    """`a` has failed on an instrument whose calibration is still to be checked."""
    lab = ruled(MISCALIBRATED)
    lab.create("hplc2-ok", **answers("q", "a", "b"))
    lab.record(a={"success": 0, "metrics": {"instrument": "hplc2"}})
    lab.expect(a="INVALIDATED", b="VERIFIED")
    return lab


def test_a_discounted_failure_refutes_nothing_and_every_view_says_why(bench):
    [warning] = bench.full("record_evidence", node_id="hplc2-ok", success=0)["warnings"]
    assert warning.startswith("1 result discounted (1): result 1 came from hplc2")
    assert warning.endswith("Most worth measuring again: 'a'.")
    bench.expect(a="UNTESTED", b="UNTESTED")
    assert "failed its calibration" in bench.call("explain", node_id="a")["text"]
    assert bench.call("get_evidence_history", node_id="a")[0]["discounted"] == "miscalibrated"
    for tool in ("resume", "generate_learning_path"):
        assert "was discounted: miscalibrated" in str(bench.call(tool))
    assert bench.call("generate_learning_path")["probes_spent"] == 1

    reply = bench.full("retract_evidence", evidence_ids=[2])
    assert reply["warnings"] == ["1 result no longer discounted (1)."]
    bench.expect(a="INVALIDATED", b="VERIFIED")


def test_a_discount_can_be_supposed_and_supposed_away(bench):
    moved = supposed(bench, results=[{"node_id": "hplc2-ok", "success": 0}])
    assert moved == {"hplc2-ok": "INVALIDATED", "a": "UNTESTED", "b": "UNTESTED"}
    bench.expect(a="INVALIDATED", b="VERIFIED")
    failure = bench.record(**{"hplc2-ok": 0})
    moved = supposed(bench, retract=[failure])
    assert moved == {"hplc2-ok": "UNTESTED", "a": "INVALIDATED", "b": "VERIFIED"}
    bench.expect(a="UNTESTED", b="UNTESTED")


def test_the_past_has_the_discounts_of_its_time(bench, rows_at):
    before = last_moment(bench)
    failure = bench.record(**{"hplc2-ok": 0})
    during = last_moment(bench)
    bench.retract(failure)
    for moment, status, rows in [
        (before, "INVALIDATED", []),
        (during, "UNTESTED", [[1, "miscalibrated"]]),
        (last_moment(bench), "INVALIDATED", []),
    ]:
        assert bench.nodes(as_of=moment)["a"]["status"] == status
        assert rows_at(moment, "discount(Id, Why)") == rows
        for tool, subject in ("explain", {"node_id": "a"}), ("generate_learning_path", {}):
            assert ("discounted" in str(bench.call(tool, **subject, as_of=moment))) == bool(rows)


def test_a_discounted_value_is_not_the_best_and_is_not_averaged_in(ruled):
    lab = ruled('discount(Id, old_timer) :- label(Id, "source_ref", "timer-v1").')
    metric = {"name": "ms", "direction": "min"}
    lab.create(**answers("q", "a", "b", "c"), G=goal(questions=["q"], metric=metric))
    lab.record(a={"value": 1, "source_ref": "timer-v1"}, b={"value": 50})
    assert lab.call("get_goal_status")["goals"][0]["best"]["node_id"] == "b"
    lab.record(a={"value": 20})
    best = lab.call("get_goal_status")["goals"][0]["best"]
    assert (best["node_id"], best["value"]) == ("a", 20)


def test_an_old_result_has_expired_when_recorded_or_supposed(ruled):
    lab = ruled(EXPIRED)
    lab.create("old", "new")
    old = {"success": 0, "observed_at": "2020-01-01T00:00:00Z"}
    results = [{"node_id": "old", **old}, {"node_id": "new", "success": 0}]
    assert supposed(lab, results=results) == {"new": "INVALIDATED"}
    lab.record(old=old, new=0)
    lab.expect(old="UNTESTED", new="INVALIDATED")


def test_a_supposition_is_not_credited_with_what_time_did(ruled, days_later):
    lab = ruled(EXPIRED)
    lab.create("a", "b")
    lab.record(a=0)
    days_later(32)
    lab.expect(a="UNTESTED")
    assert supposed(lab, results=[{"node_id": "b", "success": 1}]) == {"b": "VERIFIED"}


def test_a_result_has_its_age_of_the_time_in_the_past(ruled, days_later, rows_at):
    lab = ruled(EXPIRED)
    lab.create("a")
    lab.record(a=0)
    then = times.now()
    days_later(10)
    assert lab.call("query_beliefs", query="age_days(_, Days)")["rows"] == [[10]]
    assert rows_at(then, "age_days(_, Days)") == [[0]]
    days_later(32)
    assert "32 days old" in lab.call("explain", node_id="a")["text"]
    assert "days old" not in lab.call("explain", node_id="a", as_of=then)["text"]

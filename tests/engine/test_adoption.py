"""A release with other built-in rules meets an existing store."""

from contextlib import closing
from dataclasses import replace

import pytest
from lab import on
from properties.invariants import check_against_replay, check_against_whole_solve

from hypotree import requests
from hypotree.asp.ruleset import RuleSet, builtin_rules
from hypotree.commands.transaction import Transaction
from hypotree.engine.adoption import adoption_of
from hypotree.engine.conclusions import conclude
from hypotree.engine.workspace import Workspace
from hypotree.model.callers import Caller
from hypotree.model.readings import SHIPPED_THRESHOLDS
from hypotree.project.identity import identify
from hypotree.tools import dispatch

LENIENT = RuleSet(builtin_rules().builtin, thresholds=replace(SHIPPED_THRESHOLDS, default_bar=0.5))


@pytest.fixture
def lab(open_lab):
    lab = open_lab()
    lab.create("a", child=on("a"))
    lab.record(a=0.6)
    return lab


def test_new_rules_reread_the_evidence_and_the_past_keeps_the_old_ones(lab, store_file, tmp_path):
    with lab.store() as store:
        then = store.log.end()[1]
    with closing(Workspace(identify(tmp_path, store_file), shipped_rules=LENIENT)) as upgraded:
        now, past = (
            dispatch.run(upgraded, Caller("ada", "ada"), requests.Explain(node_id="a", as_of=time))
            for time in (None, then)
        )
    assert (now.result["status"], past.result["status"]) == ("VERIFIED", "EXHAUSTED")
    assert [change["node_id"] for change in now.changes] == ["a"]
    with lab.store() as store:
        stamps = [interval.rules for interval in store.history.of(["a"])]
        assert stamps[-2:] == [builtin_rules().digest, LENIENT.digest]
        check_against_whole_solve(store)
        check_against_replay(store)


def test_an_older_release_keeps_the_rules_of_a_later_one(lab):
    with lab.store(write=True) as store:
        transaction = Transaction(store, Caller("ada", "ada"))
        transaction.append(replace(adoption_of(LENIENT), release="999.0"))
        transaction.settle()
    lab.record(child=0.6)
    lab.expect(a="VERIFIED", child="VERIFIED")


def test_the_precedence_of_reasons_is_part_of_the_rule_set():
    outputs = builtin_rules().outputs.replace("precedence(override, 2)", "precedence(override, 0)")
    changed = RuleSet({**builtin_rules().builtin, "readout/outputs.lp": outputs})
    facts = 'node("a"). passed("a",0). override("a",verified).'
    assert changed.digest != builtin_rules().digest
    assert conclude(builtin_rules(), facts)["a"].reason == "passed"
    assert conclude(changed, facts)["a"].reason == "override"

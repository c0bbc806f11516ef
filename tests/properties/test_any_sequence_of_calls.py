"""Random investigations through every write tool. For a longer hunt, set PROPERTY_EXAMPLES."""

import inspect
import os
import re
from collections import Counter

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)
from lab import Lab, at, is_refusal
from properties import invariants
from properties import strategies as given

from hypotree.engine import neighbourhood
from hypotree.engine.replay import as_of

SETTINGS = settings(
    derandomize=True,
    phases=[Phase.generate, Phase.shrink],
    report_multiple_bugs=False,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
WORTH_REACHING = {
    *("conflict", "convicted", "last_answer_standing", "rival_confirmed", "premise_is_dead"),
    *("NEEDS_REVISION", "sampling", "met", "refusal", "explain"),
}
READS = (
    *("get_goal_status", "get_conflicts", "suggest_discriminating_experiment", "list_nodes"),
    *("what_would_change_my_mind", "get_dag_context", "render_dag_map", "generate_learning_path"),
)


class Investigation(RuleBasedStateMachine):
    def __init__(self, reached):
        super().__init__()
        self.lab = Lab()
        self.reached = reached
        self.claims = ["no-such-claim"]
        self.past = []
        self.explained = False

    @property
    def ids(self):
        with self.lab.store() as store:
            return store.graph.ids() or ["p"]

    def attempt(self, tool, **arguments):
        """A call either is refused and changes nothing, or reports each status that it moved."""
        with self.lab.store() as store:
            tables, before = invariants.everything(store), _statuses(store)
        reply = self.lab.toolset.call_full(tool, arguments)
        with self.lab.store() as store:
            if is_refusal(reply["result"]):
                assert invariants.everything(store) == tables
                self.reached["refusal"] += 1
                return None
            moves = {i: (before.get(i, "UNTESTED"), now) for i, now in _statuses(store).items()}
        reported = {c["node_id"]: (c["from"], c["to"]) for c in reply["changes"]}
        assert reported == {i: move for i, move in moves.items() if move[0] != move[1]}
        return reply["result"]

    # Proofs take longer than all else together, so only some investigations end with them.
    @initialize(
        nodes=given.openings(),
        passed=st.sampled_from([["noisy"], ["p", "r", "a0", "b0", "c0", "noisy"], ["p", "a0"]]),
        swapped=st.booleans(),
        explained=st.sampled_from([False, True, False]),
    )
    def open(self, nodes, passed, swapped, explained):
        self.explained = explained
        self.lab.create(**nodes)
        self.attempt("record_evidence", results=[{"node_id": i, "success": 1} for i in passed])
        if swapped:
            self.fail_a_combination_and_swap(depth=1, swaps=[(True, 1)])

    @rule(data=st.data())
    def create(self, data):
        batch = data.draw(st.lists(given.hypotheses(self.ids), min_size=1, max_size=2))
        self.attempt("create_hypotheses", hypotheses=batch)

    @rule(data=st.data(), side=st.sampled_from(["supports", "against", "rules_out"]))
    def observe(self, data, side):
        named = data.draw(given.some(self.ids, most=2))
        self.attempt("observe", statement="a clue", **{side: named})

    @rule(data=st.data(), outcome=st.booleans())
    def check(self, data, outcome):
        forecasts = st.sampled_from(["never", "rarely", "always"])
        predicts = data.draw(st.dictionaries(st.sampled_from(self.ids), forecasts, max_size=2))
        check = {"predicts": predicts, "otherwise": data.draw(forecasts), "observed": outcome}
        goal = {"node_id": "why", "is_goal": True, "explains": "a", "confidence": 0.5}
        batch = [each | {"statement": "s", "if_exists": "skip"} for each in (check, goal)]
        self.attempt("create_hypotheses", hypotheses=batch)

    @rule(data=st.data())
    def add_edges(self, data):
        ends = st.sampled_from(self.ids)
        edge = st.fixed_dictionaries({"src": ends, "dst": ends, "type": given.edge_types})
        self.attempt("add_edges", edges=data.draw(st.lists(edge, min_size=1, max_size=2)))

    @rule(data=st.data())
    def record(self, data):
        self.attempt("record_evidence", **data.draw(given.results(self.ids)))

    @rule(data=st.data())
    def record_a_batch(self, data):
        batch = data.draw(st.lists(given.results(self.ids), min_size=2, max_size=6))
        self.attempt("record_evidence", results=batch)

    @rule(data=st.data(), times=st.sampled_from([3, 14, 50]))
    def repeat_a_result(self, data, times):
        self.attempt("record_evidence", results=[data.draw(given.results(self.ids))] * times)

    @rule(data=st.data(), times=st.integers(2, 4))
    def fail_to_run(self, data, times):
        crash = {"node_id": data.draw(st.sampled_from(self.ids)), "evidence_kind": "infra"}
        self.attempt("record_evidence", results=[crash] * times)

    @rule(depth=given.depths, swaps=st.lists(st.tuples(st.booleans(), given.successes), max_size=2))
    def fail_a_combination_and_swap(self, depth, swaps):
        self.attempt("record_evidence", parent_ids=["a0", "b0"], **at(depth, 0))
        for first, success in swaps:
            members = ["a1", "b0"] if first else ["a0", "b1"]
            self.attempt("record_evidence", parent_ids=members, **at(depth, success))

    @rule(successes=st.lists(given.successes, min_size=1, max_size=4))
    def do_as_told(self, successes):
        for success in successes:
            [step] = self.attempt("get_next_targets")
            subject = {key: step.get(key) for key in ("node_id", "parent_ids", "claim_id")}
            if any(subject.values()):
                outcome = at(step["min_depth"], success)
                assert self.attempt("record_evidence", **subject, **outcome), step
                self.claims.append(step["claim_id"])

    @rule(data=st.data(), move=st.booleans())
    def retract(self, data, move):
        with self.lab.store() as store:
            known = range(1, store.records.last_id() + 2)
        self.attempt(
            "retract_evidence",
            evidence_ids=data.draw(given.some(known, most=2)),
            move_to=data.draw(st.sampled_from(self.ids)) if move else None,
        )

    @rule(data=st.data(), outcome=given.outcomes)
    def record_and_take_it_back(self, data, outcome):
        with self.lab.store() as store:
            before, last_id = invariants.beliefs(store), store.records.last_id()
        node_id = data.draw(st.sampled_from(self.ids))
        reply = self.attempt("record_evidence", node_id=node_id, **outcome)
        if reply and reply["evidence_id"] > last_id:
            self.attempt("retract_evidence", evidence_ids=reply["evidence_id"])
        with self.lab.store() as store:
            assert invariants.beliefs(store) == before

    @rule(data=st.data(), status=given.statuses)
    def update_status(self, data, status):
        ids = data.draw(given.some([*self.ids, "missing"], most=2))
        self.attempt("update_status", node_ids=ids, new_status=status)

    @rule(data=st.data())
    def judge_upstream(self, data):
        ids = st.sampled_from(self.ids)
        self.attempt("invalidate_upstream", leaf_id=data.draw(ids))
        self.attempt("verify_upstream", child_id=data.draw(ids))

    @rule(data=st.data())
    def revise(self, data):
        with self.lab.store() as store:
            found = store.graph.edges_into(store.graph.ids())
        edges = [{"src": edge.src, "dst": edge.dst} for edge in found]
        amendment = st.builds(
            lambda node_id, fields, unset: {"node_id": node_id, "unset": unset, **fields},
            *(st.sampled_from(self.ids), given.node_fields, given.unset_fields),
        )
        self.attempt(
            "revise_graph",
            amend=data.draw(st.lists(amendment, max_size=2)),
            remove_edges=data.draw(given.some(edges, most=1, least=0)) if edges else [],
            archive=data.draw(given.some(self.ids, most=1, least=0)),
        )

    @rule(data=st.data(), count=st.integers(1, 3))
    def lease(self, data, count):
        held = {lease["node_id"] for lease in self.lab.call("get_active_claims")}
        targets = self.attempt("get_next_targets", count=count)
        assert held.isdisjoint(target["node_id"] for target in targets)
        self.claims += [target["claim_id"] for target in targets]
        self.attempt("renew_claim", claim_id=self.claims[-1])
        self.attempt("release_claims", claim_ids=data.draw(given.some(self.claims, least=0)))

    @invariant()
    def slices_agree_with_the_whole(self):
        with self.lab.store() as store:
            if self.past and self.past[-1][0] == store.log.end()[1]:
                return
            invariants.check_against_whole_solve(store)
            invariants.check_one_status_each(store)
            believed, findings = snapshot = invariants.beliefs(store)
            self.past.append((store.log.end()[1], snapshot))
        self.reached.update({word for b in believed.values() for word in (b.status, b.reason)})
        self.reached.update({finding[0] for finding in findings})

    def teardown(self):
        """The slower checks run once. A fault in an earlier step stays in the log and history."""
        with self.lab:
            self.check_the_log()
            self.check_reads()

    def check_the_log(self):
        with self.lab.store() as store:
            invariants.check_history_leads_to_the_present(store)
            invariants.check_against_replay(store)
            invariants.check_retracted_is_as_if_never_recorded(store)
            invariants.check_names_do_not_matter(store)
            for time, snapshot in self.past[::5]:
                with as_of(store, time) as then:
                    assert invariants.beliefs(then) == snapshot

    def check_reads(self):
        with self.lab.store() as store:
            statuses, before = _statuses(store), invariants.everything(store)
        for node_id, status in statuses.items() if self.explained else ():
            reply = self.lab.call("explain", node_id=node_id)
            assert (reply["status"], ".lp:" in reply["text"]) == (status, True)
            self.reached["explain"] += 1
        for tool in READS:
            self.lab.call(tool)
        with self.lab.store() as store:
            assert invariants.everything(store) == before


def _statuses(store):
    return {i: belief.status for i, belief in store.beliefs.of(store.graph.ids()).items()}


@pytest.mark.parametrize(
    ("examples", "steps", "to_reach"),
    [
        (3, 20, set()),
        pytest.param(
            int(os.environ.get("PROPERTY_EXAMPLES", "200")),
            30,
            WORTH_REACHING,
            marks=pytest.mark.slow,
        ),
    ],
)
def test_beliefs_follow_from_the_log_alone(examples, steps, to_reach, monkeypatch):
    monkeypatch.setattr(neighbourhood, "is_worth_trying", lambda *_: True)
    reached = Counter()
    chosen = settings(SETTINGS, max_examples=examples, stateful_step_count=steps)
    run_state_machine_as_test(lambda: Investigation(reached), settings=chosen)
    assert to_reach - reached.keys() == set()


def test_the_investigations_use_every_write_tool(lab):
    attempted = re.findall(r'attempt\(\s*"(\w+)"', inspect.getsource(Investigation))
    assert set(attempted) == lab.toolset.mutating_tool_names

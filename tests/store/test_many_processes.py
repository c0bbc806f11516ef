"""Real processes on one store, let go at the same moment."""

import multiprocessing
import os

import pytest
from lab import Lab, is_refusal
from properties.invariants import check_against_replay, check_against_whole_solve

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the workers are forked")
PATIENCE_S = 120


@pytest.fixture
def together(shared_store, tmp_path):
    """Runs `work(lab, index)` in each of `count` processes, and returns what they return."""
    context = multiprocessing.get_context("fork")

    def run(count, work):
        start, outcomes = context.Barrier(count), context.Queue()

        def worker(index):
            start.wait(PATIENCE_S)
            try:
                with Lab(shared_store, project=tmp_path) as lab:
                    outcomes.put(work(lab, index))
            except Exception as error:  # noqa: BLE001
                outcomes.put(RuntimeError(repr(error)))

        processes = [context.Process(target=worker, args=[index]) for index in range(count)]
        for process in processes:
            process.start()
        found = [outcomes.get(timeout=PATIENCE_S) for _ in processes]
        for process in processes:
            process.join()
        assert [each for each in found if isinstance(each, Exception)] == []
        return found

    return run


@pytest.fixture
def prepare(shared_store, tmp_path):
    """A connection must not cross a fork, so this one is closed first."""

    def create(*ids, **fields):
        with Lab(shared_store, project=tmp_path) as lab:
            lab.create(*ids, **fields)
            # Builds the validators once, for every worker to inherit.
            lab.next(dry_run=True)

    return create


@pytest.mark.slow
def test_many_start_on_a_store_that_does_not_exist_and_no_node_is_leased_twice(together):
    def work(lab, index):
        lab.statuses()
        lab.create(f"n{index}")
        return lab.next()["node_id"]

    assert sorted(together(32, work)) == sorted(f"n{index}" for index in range(32))


@pytest.mark.slow
def test_every_sample_counts(together, prepare, open_lab):
    prepare(a={"evidence_regime": "stochastic"})
    ids = together(8, lambda lab, _: [lab.record(a=0.5) for _ in range(5)])
    assert sorted(i for some in ids for i in some) == list(range(1, 41))
    lab = open_lab()
    assert lab.nodes()["a"]["evidence_count"] == 40
    with lab.store() as store:
        check_against_whole_solve(store)
        check_against_replay(store)


def test_of_two_opposite_edges_one_is_refused(together, prepare):
    prepare("a", "b")

    def work(lab, index):
        edge = {"src": "ab"[index], "dst": "ba"[index]}
        return is_refusal(lab.toolset.call_full("add_edges", {"edges": [edge]})["result"])

    assert sorted(together(2, work)) == [False, True]


def test_a_restarted_client_releases_the_leases_of_its_dead_process_only(
    together, prepare, open_lab
):
    prepare("a", "b")
    [orphaned] = together(1, lambda lab, _: lab.next()["node_id"])
    open_lab("alive").next()
    assert open_lab().call("release_claims") == {"released_node_ids": [orphaned]}


def test_a_process_that_dies_in_mid_write_leaves_no_trace(prepare, shared_store, open_lab):
    prepare("a")

    def die():
        with Lab(shared_store) as lab, lab.store(write=True) as store:
            store.db.run("DELETE FROM beliefs")
            os._exit(3)

    process = multiprocessing.get_context("fork").Process(target=die)
    process.start()
    process.join()
    lab = open_lab()
    lab.record(a=1)
    assert (process.exitcode, lab.statuses()) == (3, {"a": "VERIFIED"})

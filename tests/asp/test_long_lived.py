"""A server hands its solves to the worker, because clingo never frees a symbol."""

import os
import re
import time

import psutil
import pytest
from lab import Lab, answers, on

from hypotree.asp import sandbox
from hypotree.asp.ruleset import builtin_rules
from hypotree.asp.solver import solve

pytestmark = pytest.mark.slow


def process_of(job, *arguments):
    return sandbox.limited(job, builtin_rules(), *arguments)


def idle(_rules, seconds=0):
    time.sleep(seconds)
    return os.getpid()


def intern_new_names(_rules, number):
    solve("#show.", "".join(f'name("{number} {n} {"x" * 1000}").' for n in range(50)))
    return os.getpid()


def crash_unless_in(_rules, process):
    if os.getpid() != process:
        os._exit(1)
    return process


def test_only_a_server_that_has_run_for_a_while_uses_the_worker():
    with sandbox.staying_small(after_jobs=2):
        is_here = [process_of(idle) == os.getpid() for _ in range(3)]
    assert (is_here, process_of(idle)) == ([True, True, False], os.getpid())


def test_the_worker_is_replaced_when_it_grows_and_only_then():
    with sandbox.staying_small(after_jobs=0):
        growing = [process_of(intern_new_names, number) for number in range(800)]
        steady = {process_of(idle) for _ in range(800)}
    assert not psutil.pid_exists(growing[0])
    assert len(steady - set(growing)) <= 1


def test_our_own_rules_are_held_to_no_limit_there():
    with sandbox.staying_small(after_jobs=0), sandbox.limits(sandbox.Limits(0.01, 1)):
        assert process_of(idle, 0.2) != os.getpid()


def test_a_worker_that_dies_costs_no_call():
    with sandbox.staying_small(after_jobs=0):
        assert process_of(crash_unless_in, os.getpid()) == os.getpid()


def test_beliefs_and_proofs_are_the_same_in_the_worker():
    def session():
        with Lab() as lab:
            lab.create(**answers("q", "a", "b"), c=on("a"))
            lab.record(a=0, b=1)
            text = lab.call("explain", node_id="c")["text"]
            return lab.statuses(), re.findall(r"\w+\.lp:\d+", text)

    here = session()
    with sandbox.staying_small(after_jobs=0):
        assert session() == here
    assert here[0]["c"] == "PRUNED"
    assert here[1]

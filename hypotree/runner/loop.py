"""The loop of a run: ask what to test, run it, and record the result, until something ends it.

Commands run on worker threads, and only the calling thread touches the workspace. A signal just
asks the loop to stop, so it never interrupts a transaction.
"""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Protocol

from hypotree.model.errors import HypotreeError, Refusal
from hypotree.planning.steps import DoneReason
from hypotree.runner.command import CommandResult, CommandRunner, Fault
from hypotree.runner.processes import Cancelled, Launcher
from hypotree.runner.reports import (
    PlannedRun,
    RunConclusion,
    RunEnding,
    RunFindings,
    RunReport,
    StopReason,
)
from hypotree.runner.session import RunSession

# Short, so that a run that was killed holds up nobody for long.
LEASE_S = 60.0
_TICK_S = 0.5
_RENEW_EVERY_S = LEASE_S / 4
# After this many configurations in a row with no result, the command itself is at fault.
_MOST_FAULTS = 20
_MOST_FAULTS_OF_SETUP = 3
_STOP_SIGNALS = [s for s in signal.Signals if s.name in ("SIGHUP", "SIGINT", "SIGTERM")]


class RunSource(Protocol):
    """Chooses what the loop tests. Each kind of run, such as a search, has one."""

    def next_step(self, count: int, running: list[PlannedRun]) -> list[PlannedRun] | RunEnding:
        """Return up to `count` runs to start. With none, the loop waits and asks again."""

    def learn(self, run: PlannedRun, result: CommandResult) -> None:
        """Take note of a result that has just been recorded."""

    def reload(self) -> None:
        """Read the results again, as some have been taken back."""

    def findings(self) -> RunFindings:
        """Return what has been found so far."""


class ExperimentLoop:
    """Keeps up to `jobs` commands running, and records every one that finishes."""

    def __init__(
        self, session: RunSession, source: RunSource, runner: CommandRunner, jobs: int
    ) -> None:
        self._session, self._source, self._runner, self._jobs = session, source, runner, jobs
        self._finished: list[tuple[PlannedRun, CommandResult]] = []
        self._running: dict[Future[CommandResult], PlannedRun] = {}
        self._wake: SimpleQueue[object] = SimpleQueue()
        self._stop: RunEnding | None = None
        self._renewed_at = time.monotonic()

    def run(self) -> RunReport:
        started = time.monotonic()
        with self._session.read() as store:
            self._session.note_metrics(store)
            self._session.check_assumptions(store)
        with _on_stop_signal(self._interrupt):
            try:
                with ThreadPoolExecutor(self._jobs) as pool, closing(Launcher()) as launcher:
                    ending = self._drive(pool, launcher)
            finally:
                self._record_finished()
                if not self._session.store_error:
                    self._session.call("release_claims")
        results = [result for _, result in self._finished]
        seconds, meter = time.monotonic() - started, self._runner.meter
        findings, units = self._source.findings(), meter.units(meter.names)
        return RunReport(ending, findings, results, seconds, units, meter.unnamed)

    def _drive(self, pool: ThreadPoolExecutor, launcher: Launcher) -> RunEnding:
        has_news = True
        while not self._stop:
            if not self._running:
                self._session.call("release_claims")  # Those of a run that was killed.
            if has_news or not self._running:
                step = self._source.next_step(
                    self._jobs - len(self._running), list(self._running.values())
                )
                if isinstance(step, list):
                    for run in step:
                        self._start(pool, launcher, run)
                elif step.reason is DoneReason.ALL_GOALS_MET or not self._running:
                    return step
            self._session.observer.running(len(self._running), self._source.findings)
            with suppress(Empty):
                self._wake.get(timeout=_TICK_S)
            has_news = self._record_finished()
            self._renew_leases()
        return self._stop

    def _start(self, pool: ThreadPoolExecutor, launcher: Launcher, run: PlannedRun) -> None:
        future = pool.submit(self._runner.test, launcher, run.answers)
        self._running[future] = run
        future.add_done_callback(self._wake.put)

    def _record_finished(self) -> bool:
        """Record each finished run. One that cannot be stored does not cost the others."""
        done = [future for future in self._running if future.done()]
        errors = []
        for future in done:
            run = self._running.pop(future)
            try:
                with suppress(Cancelled):
                    self._record(run, future.result())
            except HypotreeError as error:
                errors.append(error)
        if errors:
            raise errors[0]
        return bool(done)

    def _record(self, run: PlannedRun, result: CommandResult) -> None:
        subject = (
            {"node_id": run.node_id, "claim_id": run.claim_id}
            if run.node_id
            else {"parent_ids": sorted(run.members)}
        )
        recorded = self._session.record(result, **subject, depth=run.depth)
        self._finished.append((run, result))
        self._source.learn(run, result)
        self._session.observer.finished(len(self._finished), run, result)
        if self._session.review(self._runner.meter, result, recorded):
            self._source.reload()
        if result.fault and not self._stop and self._is_hopeless(result):
            self._stop = RunEnding(StopReason.NO_RESULT, problem=result.problem)
        if fault := result.cut_short_by:
            self._record(run, replace(fault, git=result.git))

    def _is_hopeless(self, latest: CommandResult) -> bool:
        """Tell whether the command itself is broken, so that more runs would be wasted."""
        if self._runner.command.place:
            return False  # The command differs with the checkout, and the source sees to the ends.
        if latest.fault is Fault.CANNOT_START and latest.exit_code is None:
            return (
                self._runner.template.has_fixed_program or self._faults_in_a_row() >= _MOST_FAULTS
            )
        never_measured = all(result.fault for _, result in self._finished)
        if never_measured and latest.fault in (Fault.CANNOT_START, Fault.NO_NUMBER):
            return len(self._finished) >= _MOST_FAULTS_OF_SETUP
        return self._faults_in_a_row() >= _MOST_FAULTS

    def _faults_in_a_row(self) -> int:
        configurations = set()
        for run, result in reversed(self._finished):
            if not result.fault:
                break
            configurations.add(frozenset(run.answers.items()) | run.members)
        return len(configurations)

    def _renew_leases(self) -> None:
        if time.monotonic() - self._renewed_at < _RENEW_EVERY_S:
            return
        self._renewed_at = time.monotonic()
        for claim_id in filter(None, (each.claim_id for each in self._running.values())):
            with suppress(Refusal):  # It lapsed while the machine slept. Its result still counts.
                self._session.call("renew_claim", claim_id=claim_id, lease_ttl_s=LEASE_S)

    def _interrupt(self, signal_number: int) -> None:
        self._stop = RunEnding(
            StopReason.INTERRUPTED, RunConclusion.INTERRUPTED, signal=signal_number
        )
        self._wake.put(None)


@contextmanager
def _on_stop_signal(handle: Callable[[int], None]) -> Iterator[None]:
    may_handle = threading.current_thread() is threading.main_thread()  # Python's restriction.
    previous = {
        number: signal.signal(number, lambda received, _: handle(received))
        for number in _STOP_SIGNALS
        if may_handle and signal.getsignal(number) is not signal.SIG_IGN  # As under nohup.
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)

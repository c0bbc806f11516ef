"""The loop of a run: ask what to test, run it, and record the result, until something ends it.

Commands run on worker threads, and only the calling thread touches the workspace. A signal just
asks the loop to stop, so it never interrupts a transaction.
"""

import secrets
import signal
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Protocol

from pydantic import SkipValidation

from hypotree.commands import lab, recording
from hypotree.commands.recording import check_assumptions
from hypotree.engine.workspace import Workspace
from hypotree.model.beliefs import OVERRIDE_REASON
from hypotree.model.callers import Caller, GitContext
from hypotree.model.errors import HypotreeError, Refusal, StoreError
from hypotree.model.lab import Attestation
from hypotree.model.nodes import Status
from hypotree.model.readings import Verdict
from hypotree.model.text import quoted
from hypotree.planning.steps import DoneReason
from hypotree.runner.command import CommandResult, CommandRunner, Fault
from hypotree.runner.meter import Meter
from hypotree.runner.processes import Cancelled, Launcher
from hypotree.runner.reports import (
    PlannedRun,
    RunConclusion,
    RunEnding,
    RunFindings,
    RunObserver,
    RunReport,
    StopReason,
)
from hypotree.runner.result_fields import fields_by_hand, result_fields
from hypotree.store.store import Store
from hypotree.tools import dispatch
from hypotree.tools.base import Tool
from hypotree.tools.context import RequestContext
from hypotree.tools.evidence import Result
from hypotree.tools.reply import Reply, net_changes
from hypotree.views.bounds import Json

# Short, so that a run that was killed holds up nobody for long.
LEASE_S = 60.0
_TICK_S = 0.5
_LONG_WAIT_S = 3.0
_RENEW_EVERY_S = LEASE_S / 4
# After this many configurations in a row with no result, the command itself is at fault.
_MOST_FAULTS = 20
_MOST_FAULTS_OF_SETUP = 3
_STOP_SIGNALS = [s for s in signal.Signals if s.name in ("SIGHUP", "SIGINT", "SIGTERM")]


class RecordRun(Tool):
    """Records a result together with its attestation.

    This tool must never be in a preset: only the process that ran a command may attest it.
    """

    name = "record_run"
    writes = True

    result: Result
    attestation: SkipValidation[Attestation | None] = None
    git: SkipValidation[GitContext]
    metric_name: str | None = None

    def run(self, context: RequestContext) -> Json:
        report = self.result.report()
        with context.write() as command:
            attestation_id = None
            if self.attestation:
                members = report.parent_ids or [report.evidence.node_id]
                node, _ = recording.combination_of(command.store, members)
                run = replace(self.attestation, node_id=node.id, depth=report.evidence.depth)
                attestation_id = lab.attest(command, run)
            cited = replace(
                report.evidence, attestation_id=attestation_id, metric_name=self.metric_name
            )
            recorded = recording.record(command, replace(report, evidence=cited), self.git)
        return {
            "node_id": recorded.node_id,
            "evidence_id": recorded.evidence_id,
            "attestation_id": attestation_id,
        }


class RunSession:
    """The runner's only way to the workspace, so that every warning reaches the observer."""

    def __init__(
        self,
        workspace: Workspace,
        caller: Caller,
        observer: RunObserver | None,
        assumes: Sequence[str] = (),
    ) -> None:
        self.observer = observer or RunObserver()
        self._assumes = list(assumes)
        self._workspace, self._caller = workspace, caller
        self._warned_of: set[str] = set()
        self._metric_names: set[str] = set()
        self.store_error: StoreError | None = None
        """Why the store failed, if it has. The run then ends without using it again."""

    def call(self, tool: str, /, **arguments: object) -> Reply:
        tools = dispatch.choose_tools("full", read_only=False)
        return self.run(dispatch.parse_request(tools, tool, arguments))

    def run(self, request: Tool) -> Reply:
        with self._noticing_a_wait():
            return self._dispatch(request)

    @contextmanager
    def read(self) -> Iterator[Store]:
        """Open the store, for what no tool offers."""
        context = RequestContext(self._workspace, self._caller)
        with ExitStack() as stack:
            with self._noticing_a_wait():
                store = stack.enter_context(context.read())
            if changes := net_changes(context.changes):
                self.observer.beliefs_moved(changes)
            self._warn(context.warnings)
            yield store

    def record(self, result: CommandResult, **subject: object) -> Reply:
        """Record a result. `subject` has the fields of `record_evidence` that say what was run.

        A result that cannot be stored goes to the observer. So does one that has to wait, as the
        user may kill the run meanwhile. Its request id makes it count once.
        """
        fields = result_fields(result) | subject | {"request_id": f"run-{secrets.token_hex(8)}"}
        fields |= {"assumes": self._assumes} if self._assumes else {}
        request = {
            "result": fields,
            "attestation": result.attestation,
            "git": result.git,
            "metric_name": result.metric_name,
        }
        by_hand = None if result.fault else fields_by_hand(result, fields, self._metric_names)
        try:
            if self.store_error:  # Another wait for each finished run would help nobody.
                raise self.store_error
            with self._noticing_a_wait(by_hand):
                return self._dispatch(RecordRun.parse(request))
        except BaseException:
            if by_hand:
                self.observer.not_stored(by_hand)
            raise

    def recall(self, meter: Meter, node_ids: Collection[str]) -> None:
        """Tell the meter of the results of these nodes, and take back any that cannot stand."""
        with self.read() as store:
            meter.recall(store, node_ids)
        self.retract_misread(meter)

    def review(self, meter: Meter, result: CommandResult, recorded: Reply) -> bool:
        """Follow a recorded run: pass on its doubts, and tell if it showed others to be misread."""
        self._warn(result.doubts)
        meter.note_recorded(recorded.result["evidence_id"], result.attestation)
        return self.retract_misread(meter)

    def retract_misread(self, meter: Meter) -> bool:
        misread = meter.take_misread()
        for evidence_id, reason in misread.items():
            self.call("retract_evidence", evidence_ids=[evidence_id], reason=reason)
            self._warn([f"Took back result #{evidence_id}: {reason}."])
        return bool(misread)

    def check_assumptions(self, store: Store, node_id: str | None = None) -> None:
        """Refuse before anything runs, as every result would be refused."""
        check_assumptions(store, node_id, self._assumes)
        beliefs = store.beliefs.of(self._assumes).values()
        if broken := [
            b.node_id
            for b in beliefs
            if b.verdict in (Verdict.FAILED, Verdict.CONTESTED)
            or (b.status is Status.INVALIDATED and b.reason == OVERRIDE_REASON)
        ]:
            raise Refusal(
                f"{quoted(broken)} has failed, so no run that assumes it would count. "
                "Mend it, and record that it passes."
            )

    def note_metrics(self, store: Store) -> None:
        """Remember the goals' metrics, which `record` needs when the store is out of reach."""
        goals = store.graph.nodes([goal.node_id for goal in store.beliefs.goals()]).values()
        self._metric_names = {goal.metric.name for goal in goals if goal.metric}

    def git_context(self) -> GitContext:
        """Read the state of the checkout. Unlike the other methods, any thread may call this."""
        return RequestContext(self._workspace, self._caller).git_context()

    def _dispatch(self, request: Tool) -> Reply:
        workspace = self._workspace
        existed = workspace.exists
        reply = dispatch.run(workspace, self._caller, request)
        if workspace.exists and not existed and workspace.identity:
            self._warn(workspace.identity.warnings)  # A new store may not be the one meant.
        self._warn(reply.warnings)
        return reply

    @contextmanager
    def _noticing_a_wait(self, unstored: Json | None = None) -> Iterator[None]:
        """Tell the observer if the store is slow to answer, and remember if it fails."""
        timer = threading.Timer(_LONG_WAIT_S, self.observer.waiting_for_store, [unstored])
        timer.start()
        try:
            yield
        except StoreError as error:
            self.store_error = error
            raise
        finally:
            timer.cancel()
            timer.join()

    def _warn(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            if warning not in self._warned_of:
                self._warned_of.add(warning)
                self.observer.warning(warning)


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

"""The runner's only way to the workspace."""

import secrets
import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from pydantic import SkipValidation

from hypotree.commands import lab, recording
from hypotree.engine.workspace import Workspace
from hypotree.model.beliefs import OVERRIDE_REASON
from hypotree.model.callers import Caller, GitContext
from hypotree.model.errors import Refusal, StoreError
from hypotree.model.lab import Attestation
from hypotree.model.nodes import Status
from hypotree.model.readings import Verdict
from hypotree.model.text import quoted
from hypotree.runner.command import CommandResult
from hypotree.runner.meter import Meter
from hypotree.runner.reports import (
    RunObserver,
)
from hypotree.runner.result_fields import fields_by_hand, result_fields
from hypotree.store.store import Store
from hypotree.tools import dispatch
from hypotree.tools.base import Tool
from hypotree.tools.context import RequestContext
from hypotree.tools.evidence import Result
from hypotree.tools.reply import Reply, net_changes
from hypotree.views.bounds import Json

_LONG_WAIT_S = 3.0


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
        with context.write() as transaction:
            attestation_id = None
            if self.attestation:
                members = report.parent_ids or [report.evidence.node_id]
                node, _ = recording.combination_of(transaction.store, members)
                run = replace(self.attestation, node_id=node.id, depth=report.evidence.depth)
                attestation_id = lab.attest(transaction, run)
            cited = replace(
                report.evidence, attestation_id=attestation_id, metric_name=self.metric_name
            )
            recorded = recording.record(transaction, replace(report, evidence=cited), self.git)
        return {
            "node_id": recorded.node_id,
            "evidence_id": recorded.evidence_id,
            "attestation_id": attestation_id,
        }


class RunSession:
    """Calls tools and records results, and passes every warning on to the observer."""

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
        self._retract_misread(meter)

    def review(self, meter: Meter, result: CommandResult, recorded: Reply) -> bool:
        """Follow a recorded run: pass on its doubts, and tell if it showed others to be misread."""
        self._warn(result.doubts)
        meter.note_recorded(recorded.result["evidence_id"], result.attestation)
        return self._retract_misread(meter)

    def _retract_misread(self, meter: Meter) -> bool:
        misread = meter.take_misread()
        for evidence_id, reason in misread.items():
            self.call("retract_evidence", evidence_ids=[evidence_id], reason=reason)
            self._warn([f"Took back result #{evidence_id}: {reason}."])
        return bool(misread)

    def check_assumptions(self, store: Store, node_id: str | None = None) -> None:
        """Refuse before anything runs, as every result would be refused."""
        recording.check_assumptions(store, node_id, self._assumes)
        beliefs = store.beliefs.of(self._assumes).values()
        if broken := [
            b.node_id
            for b in beliefs
            if b.verdict in (Verdict.FAILED, Verdict.CONTESTED)
            or (b.status is Status.INVALIDATED and b.reason == OVERRIDE_REASON)
        ]:
            raise Refusal(
                f"{quoted(broken)} has failed, so no run that assumes it would count. "
                "Mend it, and record that it passes, with --supersedes."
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

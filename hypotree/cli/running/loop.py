"""Keeping the jobs busy, and every finished result recorded, until something ends the run.

Only the main thread touches the workspace. Signals reach it as events, between transactions.
"""

import signal
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from queue import Empty, SimpleQueue

from hypotree.cli.client import Client
from hypotree.cli.running.bench import Bench, Fault, Outcome
from hypotree.cli.running.choices import Choices
from hypotree.cli.running.course import LEASE_S, Course, Ending, Experiment, Waiting
from hypotree.cli.running.launcher import Cancelled, Launcher
from hypotree.cli.running.progress import Progress
from hypotree.model.errors import Refusal

_TICK_S = 0.5
_RENEW_EVERY_S = LEASE_S / 4
# After this many configurations in a row with no result, the command itself is at fault.
_MOST_FAULTS = 20
_MOST_FAULTS_OF_SETUP = 3
_STOP_SIGNALS = [s for s in signal.Signals if s.name in ("SIGHUP", "SIGINT", "SIGTERM")]


class Loop:
    def __init__(
        self, client: Client, course: Course, choices: Choices, bench: Bench, jobs: int
    ) -> None:
        self._client, self._course, self._choices = client, course, choices
        self._bench, self._jobs = bench, jobs
        self.progress = Progress(course.standing)
        self.finished: list[tuple[Experiment, Outcome]] = []
        self._running: dict[Future[Outcome], Experiment] = {}
        self._wake: SimpleQueue[object] = SimpleQueue()
        self._stop: Ending | None = None
        self._renewed_at = time.monotonic()

    def run(self) -> Ending:
        with _on_stop_signal(self._interrupt), self.progress:
            try:
                with ThreadPoolExecutor(self._jobs) as pool, closing(Launcher()) as launcher:
                    return self._drive(pool, launcher)
            finally:
                self._record_finished()
                self._client.call("release_claims")

    def _drive(self, pool: ThreadPoolExecutor, launcher: Launcher) -> Ending:
        has_news = True
        while not self._stop:
            if not self._running:
                self._client.call("release_claims")  # Those of a run that was killed.
            if has_news or not self._running:
                step = self._course.next_step(
                    self._jobs - len(self._running), list(self._running.values())
                )
                if isinstance(step, list):
                    for experiment in step:
                        self._start(pool, launcher, experiment)
                elif isinstance(step, Waiting):
                    if not self._running:
                        self.progress.say_once(step.message)
                elif step.reason == "all_goals_met" or not self._running:
                    return step
            self.progress.running(len(self._running))
            with suppress(Empty):
                self._wake.get(timeout=_TICK_S)
            has_news = self._record_finished()
            self._renew_leases()
        return self._stop

    def _start(self, pool: ThreadPoolExecutor, launcher: Launcher, experiment: Experiment) -> None:
        future = pool.submit(self._bench.test, launcher, self._choices.answers(experiment.members))
        self._running[future] = experiment
        future.add_done_callback(self._wake.put)

    def _record_finished(self) -> bool:
        done = [future for future in self._running if future.done()]
        for future in done:
            experiment = self._running.pop(future)
            with suppress(Cancelled):
                self._record(experiment, future.result())
        return bool(done)

    def _record(self, experiment: Experiment, outcome: Outcome) -> None:
        subject = (
            {"node_id": experiment.node_id, "claim_id": experiment.claim_id}
            if experiment.node_id
            else {"parent_ids": sorted(experiment.members)}
        )
        reply = self._client.run(outcome.request(**subject, depth=experiment.depth))
        self.finished.append((experiment, outcome))
        self._course.learn(experiment, outcome)
        self.progress.finished(len(self.finished), experiment, outcome)
        for warning in reply.warnings:
            self.progress.say_once(warning, ("warning: ", "yellow"))
        if outcome.fault and not self._stop and self._is_hopeless(outcome):
            self._stop = Ending("no_result", f"The command gives no result: {outcome.problem}.")

    def _is_hopeless(self, latest: Outcome) -> bool:
        if latest.fault is Fault.CANNOT_START and latest.exit_code is None:
            return self._bench.template.has_fixed_program or self._faults_in_a_row() >= _MOST_FAULTS
        never_measured = all(outcome.fault for _, outcome in self.finished)
        if never_measured and latest.fault in (Fault.CANNOT_START, Fault.NO_NUMBER):
            return len(self.finished) >= _MOST_FAULTS_OF_SETUP
        return self._faults_in_a_row() >= _MOST_FAULTS

    def _faults_in_a_row(self) -> int:
        configurations = set()
        for experiment, outcome in reversed(self.finished):
            if not outcome.fault:
                break
            configurations.add(experiment.members)
        return len(configurations)

    def _renew_leases(self) -> None:
        if time.monotonic() - self._renewed_at < _RENEW_EVERY_S:
            return
        self._renewed_at = time.monotonic()
        for claim_id in filter(None, (each.claim_id for each in self._running.values())):
            with suppress(Refusal):  # It lapsed while the machine slept. Its result still counts.
                self._client.call("renew_claim", claim_id=claim_id, lease_ttl_s=LEASE_S)

    def _interrupt(self, signal_number: int) -> None:
        message = "Stopped. Every finished run is recorded, and the same command goes on from here."
        self._stop = Ending("interrupted", message, 128 + signal_number)
        self._wake.put(None)


@contextmanager
def _on_stop_signal(handle: Callable[[int], None]) -> Iterator[None]:
    previous = {
        number: signal.signal(number, lambda received, _: handle(received))
        for number in _STOP_SIGNALS
        if signal.getsignal(number) is not signal.SIG_IGN  # As under nohup.
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)

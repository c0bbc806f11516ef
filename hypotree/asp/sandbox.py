"""Runs users' rules in a worker process, because clingo cannot be interrupted and can crash.

The worker's time and memory are watched from outside, and a worker that fails is replaced.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, Concatenate, ParamSpec, TypeVar

from hypotree.asp.ruleset import RuleSet, builtin_rules
from hypotree.model import windows
from hypotree.model.errors import HypotreeError, Refusal

_WATCH_INTERVAL_S = 0.05
_START_TIMEOUT_S = 60
_JOBS_BETWEEN_MEMORY_CHECKS = 100

P = ParamSpec("P")
R = TypeVar("R")
_one_job_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Limits:
    seconds: float = 10
    megabytes: int = 1024


class RuleFailure(Refusal):
    """Rules crashed the solver, or passed a limit."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"The rules were stopped: {cause}.")
        self.cause = cause

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return type(self), (self.cause,)


_DEFAULT_LIMITS = Limits()
_limits = ContextVar("limits", default=_DEFAULT_LIMITS)


@contextmanager
def limits(chosen: Limits) -> Iterator[None]:
    """Sets the limits for the jobs that start inside the `with` block."""
    token = _limits.set(chosen)
    try:
        yield
    finally:
        _limits.reset(token)


def current_limits() -> Limits:
    return _limits.get()


def limited(
    job: Callable[Concatenate[RuleSet, P], R], rules: RuleSet, /, *args: P.args, **kwargs: P.kwargs
) -> R:
    """Calls `job(rules, ...)`: directly for this release's own rules, else in the worker."""
    if rules.project or not rules.builtin.items() <= builtin_rules().builtin.items():
        own = current_limits()
        with limits(Limits(max(own.seconds, rules.seconds), max(own.megabytes, rules.megabytes))):
            return always_limited(job, rules, *args, **kwargs)
    return job(rules, *args, **kwargs)


def always_limited(job: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Calls `job` in the worker, and raises `RuleFailure` if it crashes or passes a limit.

    The job, its arguments and its result must all pickle.
    """
    with _one_job_at_a_time:
        result: R = _supervisor.run((job, args, kwargs), _limits.get())
    return result


class Supervisor:
    """Keeps one worker process, and replaces it when it has failed or grown too large."""

    def __init__(self) -> None:
        self._worker: _Worker | None = None
        atexit.register(self.stop)

    def run(self, job: object, limits: Limits) -> Any:
        if not (self._worker and self._worker.is_usable(limits)):
            self.stop()
            self._worker = _Worker()
        try:
            succeeded, outcome = self._worker.run(job, limits)
        except BaseException:
            self.stop()
            raise
        if succeeded:
            return outcome
        raise outcome if isinstance(outcome, HypotreeError) else RuleFailure(outcome)

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None


class _Worker:
    def __init__(self) -> None:
        # Not multiprocessing: it would import the user's main module again.
        search_path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "hypotree.asp.sandbox_worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": search_path},
            # Ctrl-C is for the parent, which then stops the worker itself.
            start_new_session=True,
            creationflags=windows.OWN_PROCESS_GROUP,
        )
        self._parent = os.getpid()
        self._jobs = 0
        self._replies: SimpleQueue[tuple[bool, Any] | None] = SimpleQueue()
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()
        with suppress(Empty):
            if self._replies.get(timeout=_START_TIMEOUT_S):
                return
        self.stop()
        raise HypotreeError(
            f"The process that runs project rules did not start ({sys.executable})."
        )

    def is_usable(self, limits: Limits) -> bool:
        """Whether the worker is ours, alive and still small. clingo never frees a symbol."""
        if self._parent != os.getpid() or self._process.poll() is not None:
            return False
        due = self._jobs % _JOBS_BETWEEN_MEMORY_CHECKS == 0
        return not due or self._megabytes() < limits.megabytes / 4

    def run(self, job: object, limits: Limits) -> tuple[bool, Any]:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.write(pickle.dumps(job))
            self._process.stdin.flush()
        self._jobs += 1
        deadline = time.monotonic() + limits.seconds
        while True:
            with suppress(Empty):
                if reply := self._replies.get(timeout=_WATCH_INTERVAL_S):
                    return reply
                raise RuleFailure("the solver crashed or was killed")
            # After a long job, check the worker's memory before the next.
            self._jobs = 0
            if self._megabytes() > limits.megabytes:
                raise RuleFailure(f"they needed more than {limits.megabytes} MB")
            if time.monotonic() > deadline:
                raise RuleFailure(f"they ran for more than {limits.seconds:g} s")

    def stop(self) -> None:
        if self._parent == os.getpid():
            self._process.kill()
            self._process.wait()
            assert self._process.stdin
            with suppress(OSError):
                self._process.stdin.close()

    def _listen(self, replies: IO[bytes]) -> None:
        with replies, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(replies))
        self._replies.put(None)

    def _megabytes(self) -> float:
        """The worker's memory. We measure it, as only Linux lets a process limit its own."""
        import psutil

        with suppress(psutil.Error):
            # On Windows, a virtual environment's Python is a launcher with one child.
            process = psutil.Process(self._process.pid)
            family = [process, *(process.children() if os.name == "nt" else ())]
            return sum(member.memory_info().rss for member in family) / 2**20
        return 0


_supervisor = Supervisor()

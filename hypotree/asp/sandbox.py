"""Runs users' rules in a worker process, because clingo cannot be interrupted and can crash.

The worker's time and memory are watched from outside, and a worker that fails is replaced.

clingo also never frees a symbol, such as a node's id. So a server that has run for a while solves
this release's own rules in the worker too, and the worker is replaced whenever it has grown.
"""

import atexit
import math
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
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, Concatenate, ParamSpec, TypeVar

from hypotree.asp.ruleset import RuleSet, builtin_rules
from hypotree.model import windows
from hypotree.model.errors import HypotreeError, Refusal

_WATCH_INTERVAL_S = 0.05
_START_TIMEOUT_S = 60
_JOBS_BETWEEN_MEMORY_CHECKS = 100
# Growth is counted from here, when a worker has loaded what its jobs need.
_JOBS_TO_WARM_UP = 5 * _JOBS_BETWEEN_MEMORY_CHECKS
_MOST_GROWTH_MB = 6
# A few megabytes of symbols. A shorter session is spared the memory of a second process.
_JOBS_IN_A_SERVER = 1000
_MOST_KNOWN_RULES = 8

P = ParamSpec("P")
R = TypeVar("R")
_one_job_at_a_time = threading.Lock()
_known_rules: dict[str, RuleSet] = {}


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


class _WorkerDidNotStart(HypotreeError):
    def __init__(self) -> None:
        super().__init__(f"The process that runs project rules did not start ({sys.executable}).")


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


@contextmanager
def staying_small(after_jobs: int = _JOBS_IN_A_SERVER) -> Iterator[None]:
    """For a server: after so many jobs, the worker takes over those of this release's rules."""
    _supervisor.jobs_until_handover = after_jobs
    try:
        yield
    finally:
        _supervisor.jobs_until_handover = math.inf


def limited(
    job: Callable[Concatenate[RuleSet, P], R], rules: RuleSet, /, *args: P.args, **kwargs: P.kwargs
) -> R:
    """Calls `job(rules, ...)`: under limits in the worker, unless the rules are this release's."""
    call = partial(_with_known_rules, job, rules.digest, rules, args, kwargs)
    if rules.project or not rules.builtin.items() <= builtin_rules().builtin.items():
        own = current_limits()
        with limits(Limits(max(own.seconds, rules.seconds), max(own.megabytes, rules.megabytes))):
            return always_limited(call)
    _supervisor.jobs_until_handover -= 1
    # These rules are trusted: they have no limits, and never wait for the worker or fail with it.
    if _supervisor.jobs_until_handover < 0 and _one_job_at_a_time.acquire(blocking=False):
        try:
            result: R = _supervisor.run((call, (), {}), _limits.get(), is_watched=False)
        except (RuleFailure, _WorkerDidNotStart, OSError):
            _supervisor.jobs_until_handover = _JOBS_IN_A_SERVER
        else:
            return result
        finally:
            _one_job_at_a_time.release()
    return job(rules, *args, **kwargs)


def _with_known_rules(
    job: Callable[..., R], digest: str, rules: RuleSet, args: Any, kwargs: Any
) -> R:
    """In the worker. Each job brings a new copy of its rules, but the first has parsed them."""
    if digest not in _known_rules and len(_known_rules) >= _MOST_KNOWN_RULES:
        _known_rules.clear()
    return job(_known_rules.setdefault(digest, rules), *args, **kwargs)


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
        self.jobs_until_handover = math.inf
        """Until then, this process solves this release's rules itself."""
        atexit.register(self.stop)

    def run(self, job: object, limits: Limits, *, is_watched: bool = True) -> Any:
        if not (self._worker and self._worker.is_usable(limits)):
            self.stop()
            self._worker = _Worker()
        try:
            succeeded, outcome = self._worker.run(job, limits if is_watched else None)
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
        self._was_busy = False
        self._most_megabytes = math.inf
        self._replies: SimpleQueue[tuple[bool, Any] | None] = SimpleQueue()
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()
        with suppress(Empty):
            if self._replies.get(timeout=_START_TIMEOUT_S):
                return
        self.stop()
        raise _WorkerDidNotStart

    def is_usable(self, limits: Limits) -> bool:
        """Whether the worker is ours, alive and still small."""
        if self._parent != os.getpid() or self._process.poll() is not None:
            return False
        if self._jobs % _JOBS_BETWEEN_MEMORY_CHECKS:
            return not self._was_busy or self._megabytes() < limits.megabytes / 4
        megabytes = self._megabytes()
        if self._jobs == _JOBS_TO_WARM_UP:
            self._most_megabytes = megabytes + _MOST_GROWTH_MB
        return megabytes < min(self._most_megabytes, limits.megabytes / 4)

    def run(self, job: object, limits: Limits | None) -> tuple[bool, Any]:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.write(pickle.dumps(job))
            self._process.stdin.flush()
        self._jobs += 1
        self._was_busy = False
        started = time.monotonic()
        while True:
            with suppress(Empty):
                if reply := self._replies.get(timeout=_WATCH_INTERVAL_S):
                    return reply
                raise RuleFailure("the solver crashed or was killed")
            self._was_busy = True  # So its memory is checked before the next job.
            if limits and self._megabytes() > limits.megabytes:
                raise RuleFailure(f"they needed more than {limits.megabytes} MB")
            if limits and time.monotonic() - started > limits.seconds:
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

"""Real processes, made cheap by forking them from a parent that has warmed up."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from multiprocessing.connection import Connection
from multiprocessing.synchronize import Barrier
from typing import Any, TypeVar

from eval.speed import workloads
from eval.stress.stores import scratch_project

T = TypeVar("T")
Send = Callable[[object], None]

_PATIENCE_S = 300
_FORK = multiprocessing.get_context("fork")


class ChildFailed(Exception):
    """A process raised an error, died, or fell silent."""


class Child:
    def __init__(self, pid: int, messages: Connection) -> None:
        self.pid = pid
        self._messages = messages

    def receive(self) -> Any:
        """Raises `EOFError` once the process has ended, and all that it sent has been read."""
        if not self._messages.poll(_PATIENCE_S):
            raise ChildFailed(f"A process was silent for {_PATIENCE_S} s.")
        message = self._messages.recv()
        if isinstance(message, ChildFailed):
            raise message
        return message

    def remaining(self) -> list[Any]:
        """Waits for the process to end."""
        messages = []
        try:
            while True:
                messages.append(self.receive())
        except EOFError:
            return messages


@contextmanager
def forked(work: Callable[[Send], object]) -> Iterator[Child]:
    """`work` reports through the function that it is given. It does not outlive the block."""
    _warm_up()
    reader, writer = _FORK.Pipe(duplex=False)
    process = _FORK.Process(target=_report_errors, args=[work, writer.send])
    with writer:
        process.start()
    assert process.pid
    try:
        yield Child(process.pid, reader)
    finally:
        process.kill()
        process.join()
        reader.close()


def all_at_once(jobs: Sequence[Callable[[], T]]) -> list[T]:
    """Each in a process of its own, let go at the same moment."""
    start = _FORK.Barrier(len(jobs))
    with ExitStack() as running:
        children = [running.enter_context(forked(partial(_run, job, start))) for job in jobs]
        try:
            return [child.receive() for child in children]
        except EOFError:
            raise ChildFailed("A process ended without a result.") from None


def _run(job: Callable[[], object], start: Barrier, send: Send) -> None:
    start.wait(_PATIENCE_S)
    send(job())


def _report_errors(work: Callable[[Send], object], send: Send) -> None:
    try:
        work(send)
    except Exception as error:  # noqa: BLE001 - the parent reports it
        send(ChildFailed(f"{type(error).__name__}: {error}"))


@cache
def _warm_up() -> None:
    """Does the lazy imports and builds the validators once, for every child to inherit."""
    with scratch_project() as project, project.open() as call:
        workloads.create(call, workloads.questions(workloads.ANSWERS))
        workloads.take_step(call)
        call("get_active_claims")

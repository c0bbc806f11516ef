"""A server under measurement: its calls are bounded, and its replies and memory are counted."""

import os
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from eval.clients import OUR_PROGRAM, decode_reply
from eval.speed.workloads import WrongOutcome
from eval.stdio import StdioServer, stdio_server


class ServerStopped(Exception):
    """A call outlasted the time-out, so its server was ended."""


class TimedOut(ServerStopped):
    """Raised by that call itself, and not by later ones."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"no reply within {seconds:g} s")
        self.seconds = seconds


@dataclass
class Session:
    """A running server. It is a `Tools`."""

    server: StdioServer
    process: psutil.Process
    timeout_s: float
    _caller: ThreadPoolExecutor
    reply_bytes: int = 0
    _stopped: bool = False

    def __call__(self, tool: str, /, **arguments: Any) -> Any:
        if self._stopped:
            raise ServerStopped(f"a call took more than {self.timeout_s:g} s")
        reply = self._caller.submit(self.server.text_blocks, tool, **arguments)
        try:
            blocks = reply.result(self.timeout_s)
        except TimeoutError:
            # Left to finish, it would take a core from whatever is measured next.
            self.process.kill()
            self._stopped = True
            raise TimedOut(self.timeout_s) from None
        self.reply_bytes += sum(len(block.encode()) for block in blocks)
        return decode_reply(tool, blocks[0])

    @property
    def project(self) -> Path:
        return Path(self.process.cwd())

    def megabytes(self) -> float:
        """Resident now, in the server and its workers together."""
        resident = 0
        for process in (self.process, *self.process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                resident += process.memory_info().rss
        return resident / 1e6

    def cpu_seconds(self) -> float:
        """Used so far, by the server and its workers together, also those that have ended."""
        seconds = 0.0
        for process in (self.process, *self.process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                used = process.cpu_times()
                seconds += used.user + used.system + used.children_user + used.children_system
        return seconds


@dataclass(frozen=True)
class Engine:
    timeout_s: float
    peer: Path | None = None

    @property
    def program(self) -> Path:
        return self.peer or OUR_PROGRAM

    def run(self, *arguments: str) -> None:
        """One command, in a scratch folder and with a scratch data home."""
        with TemporaryDirectory(prefix="hypotree-eval-") as scratch:
            try:
                subprocess.run(
                    [self.program.absolute(), *arguments],
                    cwd=scratch,
                    env=os.environ | {"XDG_DATA_HOME": scratch},
                    capture_output=True,
                    timeout=self.timeout_s,
                    check=True,
                )
            except subprocess.TimeoutExpired:
                raise TimedOut(self.timeout_s) from None
            except subprocess.CalledProcessError as failed:
                raise WrongOutcome(failed.stderr.decode(errors="replace").strip()) from failed

    @contextmanager
    def serve(self) -> Iterator[Session]:
        # The SDK does not tell which process it started.
        others = set(psutil.Process().children())
        with (
            ThreadPoolExecutor(1) as caller,
            stdio_server(self.program, "--no-dashboard") as server,
        ):
            [process] = set(psutil.Process().children()) - others
            yield Session(server, process, self.timeout_s, caller)

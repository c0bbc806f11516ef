"""Starting commands so that none can outlive its time, or the run."""

import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO

from hypotree.cli.running import reaper
from hypotree.project.files import digest_of_stream

_MOST_BYTES_READ = 1024 * 1024
_ESCAPE_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Cancelled(Exception):
    """The run ended the command, so how it exited says nothing."""


@dataclass(frozen=True)
class Exit:
    """`code` is None after a time-out, and negative after a signal."""

    code: int | None
    seconds: float
    stdout: str
    stderr: str
    digests: tuple[str, str]
    """Of all of stdout and stderr, of which only the ends are kept."""


class Launcher:
    """Several threads may `run` at once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: set[int] = set()
        self._closed = False
        self._reaper = subprocess.Popen(
            [sys.executable, "-I", "-S", reaper.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    def run(
        self, arguments: Sequence[str], variables: Mapping[str, str], timeout: float | None
    ) -> Exit:
        # Files, because a pipe stays open for as long as any stray grandchild holds it.
        with TemporaryFile() as stdout, TemporaryFile() as stderr:
            with self._lock:
                if self._closed:
                    raise Cancelled
                started = time.monotonic()
                process = subprocess.Popen(
                    arguments,
                    env={**os.environ, **variables},
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    start_new_session=True,
                )
                self._running.add(process.pid)
                self._tell_reaper(f"+{process.pid}")
            code = self._wait(process, timeout)
            seconds = time.monotonic() - started
            digests = (digest_of_stream(stdout), digest_of_stream(stderr))
            return Exit(code, seconds, _end_of(stdout), _end_of(stderr), digests)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for pid in self._running:
                reaper.kill_group(pid)
                self._tell_reaper(f"-{pid}")
            self._running.clear()
            self._reaper.communicate()

    def _wait(self, process: subprocess.Popen[bytes], timeout: float | None) -> int | None:
        code = None
        with suppress(subprocess.TimeoutExpired):
            code = process.wait(timeout)
        with self._lock:
            if not self._closed:
                reaper.kill_group(process.pid)
                self._running.remove(process.pid)
                self._tell_reaper(f"-{process.pid}")
            elif code != 0:
                process.wait()
                raise Cancelled
        process.wait()
        return code

    def _tell_reaper(self, news: str) -> None:
        assert self._reaper.stdin
        with suppress(OSError):  # The run can do without it.
            self._reaper.stdin.write(f"{news}\n".encode())


def _end_of(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _MOST_BYTES_READ))
    text = file.read(_MOST_BYTES_READ).decode(errors="replace")
    return _ESCAPE_CODE.sub("", text).replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")

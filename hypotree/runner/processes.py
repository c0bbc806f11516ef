"""Starts and ends the processes of a run, in a sandbox if the user asks for one.

No process outlives its time limit or the run. If the run itself is killed, `reaper` ends them.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from hypotree.model import windows
from hypotree.model.errors import Refusal
from hypotree.model.text import clip
from hypotree.project.files import digest_of_stream
from hypotree.runner import reaper

DEFAULT_MEGABYTES = 4096
_LARGEST_FILE = 4 * 1024**3
_MOST_PROCESSES = 4096
_SIGNALLED = 128
_MOST_BYTES_READ = 1024 * 1024
_UNPRINTED = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\(B|\x00")


class Cancelled(Exception):
    """The run stopped and killed the command, so its exit code is not a result."""


@dataclass(frozen=True)
class ProcessExit:
    """How a process ended. `code` is None after a time-out, and negative after a signal."""

    code: int | None
    seconds: float
    stdout: str
    stderr: str
    digests: tuple[str, str]
    """The digests of the whole of stdout and stderr. The fields above hold only their ends."""


class Launcher:
    """Starts processes, from several threads at once. Closing it kills those still running."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: set[int] = set()
        self._closed = False
        self._watchdog = reaper.Watchdog()

    def run(
        self,
        arguments: Sequence[str],
        variables: Mapping[str, str],
        timeout: float | None,
        folder: Path | None = None,
    ) -> ProcessExit:
        if sys.platform == "win32":
            arguments = windows.startable(arguments, folder or Path.cwd(), os.environ)
        # Files, because a pipe stays open for as long as any stray grandchild holds it.
        with TemporaryFile() as stdout, TemporaryFile() as stderr:
            with self._lock:
                if self._closed:
                    raise Cancelled
                started = time.monotonic()
                process = subprocess.Popen(
                    arguments,
                    cwd=folder,
                    env={**os.environ, **variables, **({"PWD": str(folder)} if folder else {})},
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    start_new_session=True,
                    creationflags=windows.OWN_PROCESS_GROUP,
                )
                self._running.add(process.pid)
                self._watchdog.started(process.pid)
            code = self._wait(process, timeout)
            seconds = time.monotonic() - started
            digests = (digest_of_stream(stdout), digest_of_stream(stderr))
            return ProcessExit(code, seconds, _end_of(stdout), _end_of(stderr), digests)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for pid in self._running:
                reaper.kill_group(pid)
                self._watchdog.ended(pid)
            self._running.clear()
            self._watchdog.close()

    def _wait(self, process: subprocess.Popen[bytes], timeout: float | None) -> int | None:
        code = None
        with suppress(subprocess.TimeoutExpired):
            code = process.wait(timeout)
        with self._lock:
            if not self._closed:
                reaper.kill_group(process.pid)
                self._running.remove(process.pid)
                self._watchdog.ended(process.pid)
            elif code != 0:
                process.wait()
                raise Cancelled
        process.wait()
        return code


def _end_of(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _MOST_BYTES_READ))
    text = file.read(_MOST_BYTES_READ).decode(errors="replace")
    return _UNPRINTED.sub("", text).replace("\r\n", "\n").replace("\r", "\n").replace("\b", " ")


@dataclass(frozen=True)
class Isolation:
    """A bubblewrap sandbox with no network, a clean environment and resource limits."""

    bwrap: str
    prlimit: str
    megabytes: int

    @classmethod
    def checked(cls, megabytes: int) -> "Isolation":
        """Try the sandbox first: one that cannot start would look like a failing command."""
        bwrap, prlimit = shutil.which("bwrap"), shutil.which("prlimit")
        if not (bwrap and prlimit):
            raise Refusal(
                "--isolate needs Linux, with bwrap (from bubblewrap) and prlimit (from "
                "util-linux) on the PATH. Nothing was run."
            )
        isolation = cls(bwrap, prlimit, megabytes)
        trial = subprocess.run(isolation.around(["true"], {}), capture_output=True, check=False)
        if trial.returncode:
            said = clip(trial.stderr.decode(errors="replace").strip())
            raise Refusal(f"--isolate does not work on this machine, so nothing was run: {said}")
        return isolation

    def around(self, arguments: Sequence[str], variables: Mapping[str, str]) -> list[str]:
        """Return the command line that runs `arguments` inside the sandbox."""
        here = str(Path.cwd())
        path = os.environ.get("PATH", os.defpath)
        environment = {"PATH": path, "HOME": "/tmp", "LANG": "C.UTF-8", **variables}
        return [
            *(self.bwrap, "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"),
            # The sockets of local services are in /run and /tmp, and need no network.
            *("--ro-bind", "/", "/", "--tmpfs", "/run", "--tmpfs", "/tmp"),
            *("--bind", here, here, "--chdir", here, "--dev", "/dev", "--proc", "/proc"),
            "--clearenv",
            *(word for setting in environment.items() for word in ("--setenv", *setting)),
            # Like a shell, prlimit exits with 126 or 127 if the program cannot start.
            *(self.prlimit, f"--data={self.megabytes * 1024**2}", f"--fsize={_LARGEST_FILE}"),
            *(f"--nproc={_MOST_PROCESSES}", "--core=0", "--", *arguments),
        ]

    @staticmethod
    def exit_code(reported: int | None) -> int | None:
        """bubblewrap reports signal N as 128 + N, where `subprocess` has -N."""
        if reported and reported - _SIGNALLED in signal.valid_signals():
            return _SIGNALLED - reported
        return reported

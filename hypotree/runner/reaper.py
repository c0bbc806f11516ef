"""A watchdog process that cleans up after a run, however the run ends.

It is told when a command starts and ends, and which folders are temporary. Its input closes when
the run dies, in whatever way. It is started by path, so it imports only the standard library.
"""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

_REMOVAL_ATTEMPTS = 20


class Watchdog:
    """The run's side of the watchdog. Closing it waits until all is cleaned up."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def started(self, pid: int) -> None:
        self._tell("started", pid)

    def ended(self, pid: int) -> None:
        self._tell("ended", pid)

    def remove_at_exit(self, folder: Path) -> None:
        self._tell("remove", str(folder))

    def close(self) -> None:
        self._process.communicate()

    def _tell(self, *news: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # The run can do without it.
            self._process.stdin.write(f"{json.dumps(news)}\n".encode())


def kill_group(pid: int) -> None:
    """End a command, and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def _remove(folder: Path) -> None:
    """A dying command may still be writing there, and a build may have made parts read-only."""
    for _ in range(_REMOVAL_ATTEMPTS):
        shutil.rmtree(folder, ignore_errors=True)
        if not folder.exists():
            return
        for parent, folders, _files in os.walk(folder):
            for path in (Path(parent, name) for name in folders):
                with suppress(OSError):
                    if not path.is_symlink():
                        path.chmod(stat.S_IRWXU)
        time.sleep(0.1)


def main() -> None:
    running: set[int] = set()
    folders: list[str] = []
    for news, subject in map(json.loads, sys.stdin):
        if news == "remove":
            folders.append(subject)
        else:
            (running.add if news == "started" else running.discard)(subject)
    for pid in running:
        kill_group(pid)
    for folder in folders:
        _remove(Path(folder))


if __name__ == "__main__":
    main()

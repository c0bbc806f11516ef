"""A watchdog script that kills a run's commands if the run dies before it can do so itself.

It is told `+PID` when a command starts and `-PID` when it ends. Its input closes when the run
dies, in whatever way. It is started by path, so it imports only the standard library.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress


def kill_group(pid: int) -> None:
    """End a command, and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def main() -> None:
    running: set[int] = set()
    for line in sys.stdin:
        update = running.add if line.startswith("+") else running.discard
        update(int(line[1:]))
    for pid in running:
        kill_group(pid)


if __name__ == "__main__":
    main()

"""Running a command under bubblewrap, with no network, a clean environment and limits."""

import os
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hypotree.model.errors import Refusal
from hypotree.model.text import clip

DEFAULT_MEGABYTES = 4096
_LARGEST_FILE = 4 * 1024**3
_MOST_PROCESSES = 4096
_SIGNALLED = 128


@dataclass(frozen=True)
class Isolation:
    bwrap: str
    prlimit: str
    megabytes: int

    @classmethod
    def checked(cls, megabytes: int) -> "Isolation":
        """Tried once first, as a sandbox that cannot start would look like a failing command."""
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

"""The worker's main program: pickled jobs in on standard input, pickled outcomes out."""

import os
import pickle
import sys
import threading
from queue import SimpleQueue
from typing import Any

from hypotree.model.errors import HypotreeError


def main() -> None:
    jobs: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=[jobs], daemon=True).start()
    outcome: tuple[bool, object] = (True, "ready")
    while True:
        sys.stdout.buffer.write(pickle.dumps(outcome))
        sys.stdout.buffer.flush()
        job, args, kwargs = jobs.get()
        try:
            outcome = (True, job(*args, **kwargs))
        except HypotreeError as error:
            outcome = (False, error)
        except Exception as error:  # noqa: BLE001 - whatever rules cause must not end the server
            outcome = (False, f"the solver gave up ({type(error).__name__}: {error})")


def _listen(jobs: SimpleQueue[Any]) -> None:
    """When the parent is gone, so is the worker, even in the middle of an endless job."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()

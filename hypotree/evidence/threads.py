"""Keeps NumPy to one thread. The matrices are small, so more only fight the user's experiments."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy  # noqa: F401  The controller sees only the libraries that are loaded.
from threadpoolctl import ThreadpoolController

_controller = ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    with _controller.limit(limits=1):
        yield

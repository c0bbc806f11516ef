"""The `hypotree` command."""

import gc
import io
import sys

from hypotree.model.version import VERSION


def main() -> None:
    if sys.argv[1:] == ["--version"]:  # Typer takes longer to import than Python does to start.
        sys.stdout.write(f"hypotree {VERSION}\n")
        return
    # Users' text comes back unchanged, whatever the locale or the code page of a pipe.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")

    # A large batch makes many small objects and hardly any cycles.
    gc.set_threshold(50_000, 20, 20)

    from hypotree.cli.app import app

    # On Windows, a search for `lr*` would otherwise be expanded to file names.
    app(prog_name="hypotree", windows_expand_args=False)

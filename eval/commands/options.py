"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from eval.plots import can_plot


def _check_plot(path: Path | None) -> Path | None:
    """Fails now, not after a long run."""
    if path is None:
        return None
    if path.suffix.lower() not in {".png", ".svg", ".pdf"}:
        raise typer.BadParameter("End the name with .png, .svg or .pdf.")
    if not can_plot():
        raise typer.BadParameter("Plots need matplotlib: pip install -e '.[eval]'")
    return path


Problems = Annotated[int, typer.Option(min=1, help="How many problems.")]
FirstSeed = Annotated[int, typer.Option(min=0, help="The seed of the first.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Processes.", show_default="one a core")]
Plot = Annotated[
    Path | None,
    typer.Option(dir_okay=False, callback=_check_plot, help="Save a chart: .png, .svg or .pdf."),
]

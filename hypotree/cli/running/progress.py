"""A line for each run, and on a terminal a live one below them. It all goes to stderr."""

import time
from collections.abc import Callable
from statistics import fmean
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from hypotree.cli.badges import number
from hypotree.cli.running.bench import Outcome
from hypotree.cli.running.course import Experiment
from hypotree.cli.terminal import Part, text
from hypotree.model.text import clip

_LONGEST_REMARK = 200


class Progress:
    def __init__(self, standing: Callable[[], str]) -> None:
        self._ask_standing = standing
        self._standing = ""
        self._started = time.monotonic()
        self._console = Console(stderr=True)
        self._spinner = Spinner("dots", style="blue")
        self._live = Live(self._spinner, console=self._console, transient=True)
        self._said: set[str] = set()

    def __enter__(self) -> Self:
        if self._console.is_interactive:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def running(self, count: int) -> None:
        if self._live.is_started:
            self._standing = self._standing or self._ask_standing()
            news = f"{count} running, {self._standing}, {duration(self.seconds)}"
            self._spinner.update(text=text((news, "dim")))

    def finished(self, ordinal: int, experiment: Experiment, outcome: Outcome) -> None:
        self._standing = ""
        result = _result(outcome)
        result.align("left", max(result.cell_len, 11))
        took = f" {duration(outcome.seconds):>7}  "
        self._print((f"{ordinal:>4}  ", "dim"), result, (took, "dim"), experiment.label)
        remark = "" if outcome.worked else outcome.problem or outcome.last_line
        if remark:
            self._print(" " * 8, (clip(remark, _LONGEST_REMARK), "dim"))

    def say_once(self, message: str, lead: Part = "") -> None:
        if message not in self._said:
            self._said.add(message)
            self._print(lead, message)

    def _print(self, *parts: Part) -> None:
        self._console.print(text(*parts), soft_wrap=True)


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.{2 if seconds < 1 else 1}f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def _result(outcome: Outcome) -> Text:
    if outcome.fault:
        return text(("! infra", "yellow"))
    if outcome.values:
        return text(("• ", "blue"), number(fmean(outcome.values)))
    return text(("✓ pass", "green") if outcome.worked else ("✗ fail", "red"))

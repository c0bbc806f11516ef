"""Prints the progress of a run, on stderr."""

import time
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from hypotree.cli import diagnosis_output
from hypotree.cli.client import Client
from hypotree.cli.replies import show_news
from hypotree.cli.run_output import duration_in_words, excerpt_lines, numbers_in_words
from hypotree.cli.steps import answers_in_words, spending
from hypotree.cli.terminal import (
    Part,
    note,
    text,
)
from hypotree.model.text import clip, count_of, quoted
from hypotree.planning.steps import Done
from hypotree.runner.command import CommandResult
from hypotree.runner.diagnosis import DiagnosisFindings
from hypotree.runner.flaky import FlakyFindings
from hypotree.runner.reports import (
    PlannedRun,
    RunFindings,
    RunObserver,
    SearchFindings,
)
from hypotree.tools.reply import Reply
from hypotree.views.bounds import Json, compact
from hypotree.views.results import number
from hypotree.views.steps import ending_for_people

_LONGEST_REMARK = 200


class ProgressPrinter(RunObserver):
    """Prints a line for each result. On a terminal, a live line below them shows the state."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._progress = ""
        self._started = time.monotonic()
        self._console = Console(stderr=True)
        self._spinner = Spinner("dots", style="blue")
        self._live = Live(self._spinner, console=self._console, transient=True)
        self._waits_shown: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def warning(self, message: str) -> None:
        self._print(("warning: ", "yellow"), message)

    def beliefs_moved(self, changes: list[Json]) -> None:
        show_news(Reply(None, changes))

    def unplanned_answers(self, node_ids: Sequence[str]) -> None:
        note(f"The plan leaves out {quoted(node_ids)}, so this run does too.")

    def passed_unmeasured(self, node_ids: Sequence[str], metric: str) -> None:
        self.warning(
            f"{quoted(node_ids)} passed before with no value of {metric!r}, and cannot be ranked "
            "without one. To measure everything again, add --fresh."
        )

    def retracted(self, count: int) -> None:
        note(f"Took back {count_of(count, 'earlier run')}.")

    def resumed(self, count: int, other_command: str | None) -> None:
        note(f"Going on from {count_of(count, 'earlier run')}. To start again, add --fresh.")
        if other_command:
            self.warning(f"Results of another command count too, such as: {other_command}")

    def waiting(self, done: Done) -> None:
        self._print_once(ending_for_people(done))

    def waiting_for_store(self, unstored: Json | None) -> None:
        self._print_once("Waiting for the store, which another process may have locked.")
        if unstored:
            self._print_recording("If you kill this run, record the result that waits", unstored)

    def not_stored(self, arguments: Json) -> None:
        self._print_recording("Storing a result failed. Once that is mended, record it", arguments)

    def running(self, count: int, findings: Callable[[], RunFindings]) -> None:
        if self._console.is_interactive:
            self._progress = self._progress or _progress_in_words(findings())
            elapsed = duration_in_words(time.monotonic() - self._started)
            self._spinner.update(
                text=text((f"{count} running, {self._progress}, {elapsed}", "dim"))
            )
            self._live.start()

    def finished(self, ordinal: int, run: PlannedRun, result: CommandResult) -> None:
        self._progress = ""
        badge = _badge(result)
        badge.align("left", max(badge.cell_len, 11))
        took = f" {duration_in_words(result.seconds):>7}  "
        others = {name: result.numbers[name] for name in run.watched if name in result.numbers}
        label = (
            _label(run),
            (f"  ({numbers_in_words(others, result.units)})" if others else "", "dim"),
        )
        self._print((f"{ordinal:>4}  ", "dim"), badge, (took, "dim"), *label)
        remark = result.judged or ("" if result.worked else result.problem or result.last_line)
        for line in filter(None, [remark, *excerpt_lines(result)]):
            self._print(" " * 8, (clip(line, _LONGEST_REMARK), "dim"))

    def _print_recording(self, advice: str, arguments: Json) -> None:
        command = self._client.command("call", "record_evidence", compact(arguments))
        self._print((f"{advice} with:", "yellow"))
        self._print("  ", (command, "cyan"))

    def _print_once(self, message: str) -> None:
        if message not in self._waits_shown:
            self._waits_shown.add(message)
            self._print(message)

    def _print(self, *parts: Part) -> None:
        self._console.print(text(*parts), soft_wrap=True)


def _progress_in_words(findings: RunFindings) -> str:
    """Say in a few words how far the run has come."""
    if isinstance(findings, DiagnosisFindings | FlakyFindings):
        return diagnosis_output.progress_in_words(findings)
    assert isinstance(findings, SearchFindings)
    best = findings.status.get("metric") and findings.status.get("best")
    return spending(findings.status) + (f", best {number(best['value'])}" if best else "")


def _label(run: PlannedRun) -> str:
    if run.changed is not None and len(run.answers) > 1:
        return f"good, but with {answers_in_words(run.changed)}"
    return (f"{run.end}: " if run.end else "") + answers_in_words(run.answers)


def _badge(result: CommandResult) -> Text:
    if result.fault:
        return text(("! infra", "yellow"))
    if result.values:
        value = result.with_unit(result.metric_name, number(fmean(result.values)))
        return text(("• ", "blue"), value)
    if result.is_counted and (runs := len(result.executions)) > 1:
        return text((f"✓ pass ×{runs}", "green") if result.worked else (f"✗ run {runs}", "red"))
    return text(("✓ pass", "green") if result.worked else ("✗ fail", "red"))

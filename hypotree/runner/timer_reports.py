"""Reads the reports of `time`, hyperfine, pytest-benchmark and `go test -bench`.

They do not print a metric's name, and their last number is a count of runs or of page faults.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from hypotree.model.units import Quantity, read_quantity, read_unit

WALL, MEMORY = "time", "memory"
# The words that a metric's name may use for a figure, other than the figure's own name.
_SYNONYMS = {
    WALL: "real elapsed wall walltime wallclock clock duration runtime latency total",
    MEMORY: "mem rss maxrss maxresident resident ram alloced",
    "sys": "system",
    "mean": "average avg",
    "min": "minimum fastest",
    "max": "maximum slowest",
    "stddev": "std stdev sd sigma",
    "ops": "throughput",
    "allocs": "allocations",
}
_FIGURE_OF = {word: figure for figure, words in _SYNONYMS.items() for word in words.split()}

_SECONDS = r"(?:\d+[hm:])*\d+(?:[.,]\d+)?s?"
_TIME = r"[\d.]+ [^\W\d]+"
# Each named group is a figure. A bare number in it is in seconds, or for memory in KiB.
_SHELL = rf"^real\s+(?P<time>{_SECONDS})\nuser\s+(?P<user>{_SECONDS})\nsys\s+(?P<sys>{_SECONDS})$"
_BSD = rf"^ *(?P<time>{_SECONDS}) real +(?P<user>{_SECONDS}) user +(?P<sys>{_SECONDS}) sys$"
_ZSH = rf"^.* (?P<user>[\d.,]+s) user (?P<sys>[\d.,]+s) system \d+% cpu (?P<time>{_SECONDS}) total$"
_GNU = (
    rf"(?<![\d.:])(?P<user>[\d.]+)user (?P<sys>[\d.]+)system (?P<time>{_SECONDS})elapsed "
    r".* (?P<memory>\d+)maxresident\)k$(?:\n\d+inputs.*)?"
)
_GNU_VERBOSE = (
    r"^[ \t]*User time \(seconds\): (?P<user>\S+)\n\s*System time \(seconds\): (?P<sys>\S+)\n.*\n"
    r"\s*Elapsed .*: (?P<time>\S+)\n(?:\s*Average.*\n)*\s*Maximum resident .*: (?P<memory>\d+)$"
)
_TIME_REPORTS = (_SHELL, _BSD, _ZSH, _GNU, _GNU_VERBOSE)
_HYPERFINE = (
    r"^(?:Benchmark #?\d+: (?P<subject>.*)\n(?:.*\n)*?)??"
    rf" *Time \((?:mean ± .|abs ≡)\): +(?P<mean>{_TIME})(?: ± +(?P<stddev>{_TIME}))?"
    rf"(?: +\[User: (?P<user>{_TIME}), System: (?P<sys>{_TIME})\])?.*"
    rf"(?:\n *Range \(min … max\): +(?P<min>{_TIME}) … +(?P<max>{_TIME}).*)?"
)
TIMED_COMMAND = re.compile(
    r"^(?:Benchmark #?\d+: |\t?Command being timed: |Summary\n.* ran$| +\S+ ± \S+ times faster).*",
    re.MULTILINE,
)
"""The lines in which a timer repeats the command, whose arguments are no measurements."""
_PYTEST_TABLE = re.compile(r"^Name \(time in (\w+)\) +(.*)\n-+\n((?:[^-\n].*\n)+)", re.MULTILINE)
_GO_LINE = re.compile(r"^(Benchmark\S*?)(?:-\d+)?\s+\d+((?:[ \t]+[\d.]+ \S+)+) *$", re.MULTILINE)
_GO_FIGURES = {"ns/op": WALL, "B/op": MEMORY, "MB/s": "ops"}


@dataclass(frozen=True)
class TimerReport:
    """The figures of one timed command or one benchmark."""

    tool: str
    subject: str
    """The benchmark's name, if it has one."""
    figures: dict[str, tuple[Quantity, str]]
    """By name, each with the text that gave it."""
    span: tuple[int, int]

    def figure_for(self, name: str, unit: str | None) -> str | None:
        """The figure that a metric means, as `user_time` means `user`. `unit` is the metric's."""
        words = words_of(name)
        if self.is_named_in(name):
            words = [word for word in words if word not in words_of(self.subject)] or [WALL]
        meant = [_FIGURE_OF.get(word, word) for word in words]
        if (whole := name.replace("_per_", "/")) in self.figures:
            return whole
        for figure in dict.fromkeys([MEMORY, *self.figures]):
            if figure in meant and figure != WALL:
                return figure if figure in self.figures else None
        if unit and re.fullmatch(r"\w*B(/op)?", unit):
            return MEMORY if MEMORY in self.figures else None
        # A statistic that the report lacks, such as `p99_ms`, is not its mean.
        if any(re.fullmatch(r"p\d+|cpu|user|sys|min|max|median|stddev", word) for word in meant):
            return None
        if {WALL, "mean"} & {*meant} or re.fullmatch(r"([num]?s|min|h)(/op)?", unit or ""):
            return WALL if WALL in self.figures else "mean" if "mean" in self.figures else None
        return None

    def is_named_in(self, name: str) -> bool:
        """Whether a metric such as `test_sort.median` is about this benchmark."""
        subject = " ".join(words_of(self.subject))
        return bool(subject) and f" {subject} " in f" {' '.join(words_of(name))} "


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())


def timer_reports(output: str) -> list[TimerReport]:
    """Every report in one stream of output, in order."""
    found = [*_pytest_benchmark(output), *_go_bench(output)]
    found += (each for pattern in _TIME_REPORTS for each in _by_pattern("time", pattern, output))
    if "Time (" in output:
        found += _by_pattern("hyperfine", _HYPERFINE, output)
    return sorted(found, key=lambda report: report.span)


def _by_pattern(tool: str, pattern: str, output: str) -> Iterator[TimerReport]:
    for match in re.finditer(pattern, output, re.MULTILINE):
        texts, figures = match.groupdict(""), {}
        subject = texts.pop("subject", "")
        for name, text in texts.items():
            if quantity := read_quantity(text.replace(",", ".")):
                unit = quantity.unit or ("KiB" if name == MEMORY else "s")
                line = line_at(output, *match.span(name))
                figures[name] = Quantity(quantity.number, unit), line
        # What a benchmark prints itself comes between hyperfine's heading and its figures.
        start = output.rfind("\n", 0, match.start("mean")) + 1 if subject else match.start()
        yield TimerReport(tool, subject, figures, (start, match.end()))


def _pytest_benchmark(output: str) -> Iterator[TimerReport]:
    for table in _PYTEST_TABLE.finditer(output):
        headings = re.findall(r"(\w+)(?: \((\w+/s)\))?", table[2])
        for row in table[3].splitlines():
            # With several benchmarks, each figure is followed by its ratio to the best.
            cells = re.sub(r"\((?:>?[\d.]+|inf)\)", "", row).rsplit(maxsplit=len(headings))
            figures = {}
            for (heading, rate), cell in zip(headings, cells[1:], strict=False):
                name = heading.lower()
                unit = {"ops": rate or "ops/s", "rounds": "", "iterations": ""}.get(name, table[1])
                if quantity := read_quantity(f"{cell} {unit}"):
                    figures[name] = quantity, f"{cells[0]}: {heading} {cell} {unit}".strip()
            if figures:
                yield TimerReport("pytest-benchmark", cells[0], figures, table.span())


def _go_bench(output: str) -> Iterator[TimerReport]:
    for line in _GO_LINE.finditer(output):
        figures = {}
        for number, unit in re.findall(r"(\d+(?:\.\d+)?) (\S+)", line[2]):
            figure = Quantity(float(number), read_unit(unit)), " ".join(line[0].split())
            figures[unit] = figures[_GO_FIGURES.get(unit, unit.partition("/")[0])] = figure
        yield TimerReport("go test", line[1], figures, line.span())


def line_at(output: str, start: int, end: int) -> str:
    """The line around a piece of the output, cut to what is near it."""
    before = output[max(0, start - 60) : start].rpartition("\n")[2]
    after = output[end : end + 30].partition("\n")[0]
    return " ".join(f"{before}{output[start:end][:200]}{after}".split())

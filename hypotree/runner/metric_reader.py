"""Finds the value of a metric, and every other named number, in what a command printed."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import mean

from hypotree.model.errors import Refusal
from hypotree.model.lab import Naming
from hypotree.model.limits import LARGEST_VALUE
from hypotree.model.text import clip, quoted
from hypotree.model.units import (
    Quantity,
    UnitMismatch,
    convert,
    quantity_at,
    read_quantity,
    read_unit,
    unit_in_name,
)
from hypotree.runner.output_layouts import columns_headed, with_json_as_lines
from hypotree.runner.timer_reports import (
    MEMORY,
    TIMED_COMMAND,
    WALL,
    TimerReport,
    line_at,
    timer_reports,
    words_of,
)

# The digits in `sha256` and `1.2.3` are no number. `nan` is one, so that it is not passed over.
_NUMBER = (
    r"(?<![\w.])(?<!\d,)"
    r"(?P<number>(?>[-+−]?(?:(?:\d+(?:,\d+)*(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?"
    r"|(?:nan|inf(?:inity)?)\b)))(?!\.\d)"
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_FLAGS = re.IGNORECASE | re.MULTILINE
_BRACKETS = r"""["']?[ \t]*+(?:[(\[](?P<unit>[^)\]\n]{0,80})[)\]])?[ \t]*+"""
_NAMED = re.compile(
    r"(?<![\w./\\-])(?![\w./-]{1,64}\.\w{1,8}:\d)"  # Not a place such as `fit.py:12`.
    rf"""(?P<name>[^\W\d][\w./@-]{{0,63}}+){_BRACKETS}[:=][ \t]*["']?"""
    rf"(?:{_NUMBER}(?![:/-]\d)|(?=\S))",
    _FLAGS,
)
_MOST_NAMES = 100
_MOST_LABELS = 10
# What makes a name longer: the `train-` of `train-score`, or the `train ` of `train loss`.
_QUALIFIER = re.compile(r"(?:[\w./@-]*[^\W_][./@-]|--|(?<![\w=./-])[^\W\d][\w./-]* )\Z")
_NO_QUALIFIERS = ("final", "the", "metric", "result", "info", "debug", "and", "with")
_PROGRESS_BAR = re.compile(r"^.*\[[\d:]+(?:<[\d:?]+)?, +[\d.?]+ ?(?:\w+/s|s/\w+)\b.*", re.MULTILINE)
_BEFOREHAND = re.compile("init|start|base|prev|first|before|target|expected", re.IGNORECASE)
_BOOKKEEPING = re.compile(r"(?:exit|return)[ _-]?(?:code|status)|\bpid\b", re.IGNORECASE)
_SUMMARY_ROWS = ("mean", "average", "avg", "total", "overall", "all", "final")


class NoNumber(Exception):
    """The output does not say what was measured."""


@dataclass(frozen=True)
class Sighting:
    """A metric's value in the output."""

    quantity: Quantity
    text: str
    naming: Naming = Naming.EXACT
    doubt: str | None = None
    """What the user should be told, if the output could have been read another way."""
    labels: tuple[str, ...] = ()
    """The longer names that the output has, with the one that was read last."""


class Output:
    """What a command printed. Each list has stdout, and then stderr."""

    def __init__(self, stdout: str, stderr: str) -> None:
        self.streams = [stdout, stderr]

    @cached_property
    def reports(self) -> list[list[TimerReport]]:
        return [timer_reports(stream) for stream in self.streams]

    @cached_property
    def bars(self) -> list[str]:
        """The lines of tqdm's progress bars."""
        return ["\n".join(_PROGRESS_BAR.findall(stream)) for stream in self.streams]

    @cached_property
    def texts(self) -> list[str]:
        """All but the timers' reports and the progress bars, with JSON as plain lines."""
        texts = []
        for stream, reports in zip(self.streams, self.reports, strict=True):
            starts = [0, *(report.span[1] for report in reports)]
            ends = [*(report.span[0] for report in reports), len(stream)]
            rest = "\n".join(stream[start:end] for start, end in zip(starts, ends, strict=True))
            rest = TIMED_COMMAND.sub("", rest) if reports else rest
            texts.append(with_json_as_lines(_PROGRESS_BAR.sub("", rest)))
        return texts


class MetricReader:
    """Reads the number that goes with a metric's name, or the last match of the user's pattern."""

    def __init__(self, name: str, pattern: str | None = None, unit: str | None = None) -> None:
        self.name, self._unit = name, (unit and read_unit(unit)) or unit or unit_in_name(name)
        self._label = _label_of(name)
        try:
            self._pattern = None if pattern is None else re.compile(pattern, re.MULTILINE)
        except re.error as error:
            raise Refusal(f"--pattern is not a regular expression: {error}.") from None

    def read(self, output: Output, others: Iterable[str] = ()) -> Sighting:
        """A number that stands beside one of the `others`, which are metrics too, is not read."""
        if self._pattern:
            return self._by_pattern(self._pattern, output)
        return self.read_by_name(output) or self._last_number(output, others)

    def read_by_name(self, output: Output) -> Sighting | None:
        """The first of these ways that finds anything decides."""
        label, texts = self._label, output.texts
        return (
            self._after_label(rf"^METRIC[ \t]+{label}", texts)
            or self._after_label(label, texts)
            or self._in_column(label, texts)
            or self._in_report(output, only_by_own_name=True)
            or self._without_its_unit(texts)
            or self._by_longer_name_or_bar(output)
            or self._before_label(texts)
            or self._in_report(output, only_by_own_name=False)
            or self._in_another_unit(texts[0])
        )

    def _by_pattern(self, pattern: re.Pattern[str], output: Output) -> Sighting:
        for stream in output.streams:
            if found := list(pattern.finditer(stream)):
                last = found[-1]
                group = next((n for n, text in enumerate(last.groups(), 1) if text), 0)
                quantity = read_quantity(last[group])
                quantity = quantity or Quantity(_as_number(self.name, last[group], comma=True))
                # The unit may be just outside the group.
                whole = quantity_at(stream, last.start(group))
                if (
                    whole
                    and whole[1] > last.end(group)
                    and re.match(r"[^\d.,:]", stream[last.end(group)])
                ):
                    quantity = _quantity(self.name, stream, last.start(group))[0]
                return Sighting(_usable(self.name, quantity), line_at(stream, *last.span(group)))
        raise NoNumber("nothing in the output matches --pattern")

    def _after_label(
        self, label: str, texts: Sequence[str], naming: Naming = Naming.EXACT
    ) -> Sighting | None:
        values = (
            # After `name:`, something that is no number must not fall back on another number.
            rf"""[:=][ \t]*["']?(?:{_NUMBER}|(?P<other>\S+))""",
            rf"(?:(?:is|was|of|[-=]>|[|│┃])[ \t]*)?{_NUMBER}",
            rf"[,;]{_NUMBER}[^,;\n]{{0,8}}$",
        )
        is_longer = naming is Naming.LONGER
        for value in values:
            pattern = re.compile(f"{label}{_BRACKETS}{value}", _FLAGS)
            for text in texts:
                every = ((_qualifier(text, m.start()), m) for m in pattern.finditer(text))
                found = [(before, match) for before, match in every if bool(before) == is_longer]
                if found:
                    labels = [before + self.name for before, _ in found]
                    return self._among(labels, replace(self._sighting(found[-1][1]), naming=naming))
        return None

    def _without_its_unit(self, texts: Sequence[str]) -> Sighting | None:
        """`latency: 640 us`, for the metric `latency_ms`."""
        stem = re.fullmatch(r"(.+?)[ _]*(?:[_ ][^\W_]+|[(\[].*[)\]])", self.name)
        if not (stem and unit_in_name(self.name)) or unit_in_name(stem[1]):
            return None
        label = _label_of(stem[1])
        with suppress(NoNumber):
            found = self._after_label(label, texts) or self._in_column(label, texts)
            return found if found and self._fits(found.quantity) else None
        return None

    def _in_column(
        self, label: str, texts: Sequence[str], naming: Naming = Naming.EXACT
    ) -> Sighting | None:
        heading = re.compile(label + _BRACKETS, _FLAGS)
        for text in texts:
            found = [
                (column, match)
                for column in columns_headed(heading, text)
                for match in list(heading.finditer(column.heading))[-1:]
                if bool(_qualifier(column.heading, match.start())) == (naming is Naming.LONGER)
                and any(read_quantity(cell) for _, cell in column.rows)
            ]
            if not found:
                continue
            column, match = found[-1]
            rows = [row for row in column.rows if row[0].lower() in _SUMMARY_ROWS] or column.rows
            first, cell = rows[-1]
            doubt = None
            if rows[1:] and not re.match(r"\d", first):
                raise NoNumber(
                    f"the table gives {self.name} for {quoted([row[0] for row in rows])}: "
                    "print one row, or use --pattern"
                )
            if rows[1:]:
                doubt = f"The table has several rows, and {self.name} is read from the last."
            quantity = read_quantity(cell) or Quantity(_as_number(self.name, cell))
            quantity = _usable(self.name, _with_bracketed_unit(quantity, match))
            read = Sighting(quantity, f"{column.heading}: {cell}", naming, doubt)
            return self._among([each.heading for each, _ in found], read)
        return None

    def _by_longer_name_or_bar(self, output: Output) -> Sighting | None:
        """`test loss: 0.3` comes before a bar's running `loss`, and `initial loss: 2` after it."""
        longer = self._after_label(self._label, output.texts, Naming.LONGER) or self._in_column(
            self._label, output.texts, Naming.LONGER
        )
        bar = self._in_progress_bar(output)
        if not (longer and bar):
            return longer or bar
        if _BEFOREHAND.match(longer.labels[-1]):
            return bar
        doubt = f"{longer.labels[-1]!r} is taken, and not the {self.name} of the progress bar."
        return replace(longer, doubt=longer.doubt or doubt)

    def _in_progress_bar(self, output: Output) -> Sighting | None:
        bars = [re.sub(r"^.*\[[\d:]+(?=[<,])| *\d+%\|.*", "", b, flags=_FLAGS) for b in output.bars]
        titles = [re.sub(r":? *\d+%\|.*", "", each) for each in output.bars]
        found = self._after_label(self._label, [*bars, *titles]) or self._after_label(
            self._label, [*bars, *titles], Naming.LONGER
        )
        return found and replace(found, naming=Naming.PROGRESS_BAR)

    def _before_label(self, texts: Sequence[str]) -> Sighting | None:
        pattern = re.compile(rf"{_NUMBER}[kMG%]?[ \t]*{_label_of(self.name, after='')}", _FLAGS)
        for text in texts:
            if found := list(pattern.finditer(text)):
                last = found[-1]
                # The number may end a longer duration, as in `2 minutes 5 seconds`.
                start = text.rfind("\n", 0, last.start()) + 1
                whole = [m for m in _numbers(text, start, last.end()) if m.start() <= last.start()]
                return replace(self._sighting((whole or found)[-1]), naming=Naming.AFTER_NUMBER)
        return None

    def _in_another_unit(self, text: str) -> Sighting | None:
        """`took 640 ms`, for the metric `seconds`."""
        numbers = list(_numbers(text)) if read_unit(self.name) else []
        if not numbers or re.fullmatch(_NUMBER, text.strip().rpartition("\n")[2].strip(), _FLAGS):
            return None  # A line that is just a number is the better guess.
        for match in reversed(numbers):
            with suppress(NoNumber):
                if self._fits((found := self._sighting(match)).quantity):
                    doubt = f"The output does not name {self.name}, so its last amount is taken."
                    return replace(found, naming=Naming.AFTER_NUMBER, doubt=doubt)
        return None

    def _in_report(self, output: Output, *, only_by_own_name: bool) -> Sighting | None:
        reports = [report for stream in output.reports for report in stream]
        if named := [report for report in reports if report.is_named_in(self.name)]:
            longest = max(len(report.subject) for report in named)
            reports = [report for report in named if len(report.subject) == longest]
        found = [(r, name) for r in reports if (name := r.figure_for(self.name, self._unit))]
        # A benchmark's own figure is finer than the time of the command around it.
        found = [each for each in found if each[0].tool != "time"] or found
        if not found:
            return None
        report, figure = found[-1]
        own_names = {"real", *report.figures} - {WALL, MEMORY}
        if only_by_own_name and self.name.lower() not in own_names:
            return None
        if len(subjects := list(dict.fromkeys(each.subject for each, _ in found))) > 1:
            raise NoNumber(
                f"{report.tool} reports on {quoted(subjects)}: run one of them, "
                "put its name in the metric's, or use --pattern"
            )
        quantity, text = report.figures[figure]
        if figure == MEMORY and quantity.unit == "KiB" and self._unit == "kB":
            quantity = Quantity(quantity.number, "kB")  # What GNU time itself calls kbytes.
        doubt = f"{report.tool} reports several times, and {self.name} is read from the last."
        return Sighting(quantity, text, Naming.EXACT, doubt if found[1:] else None)

    def _last_number(self, output: Output, others: Iterable[str]) -> Sighting:
        advice = f"print `{self.name}: NUMBER`, or use --pattern"
        if reports := output.reports[0]:
            figures = quoted(list(reports[-1].figures), 10)
            raise NoNumber(f"{reports[-1].tool} gives {figures}: name the metric after one of them")
        # Not in stderr, where the last number is as likely to be the line of a warning.
        text = output.texts[0]
        if not (numbers := list(_numbers(text))):
            if any(_numbers(output.texts[1])):
                raise NoNumber(f"only stderr has numbers, and none is named {self.name}: {advice}")
            raise NoNumber(f"no number in the output: {advice}")
        last = numbers[-1]
        before = text[text.rfind("\n", 0, last.start()) + 1 : last.start()]
        for other in (other for other in others if other != self.name):
            label = _label_of(other, after="")
            if re.search(rf"{label}{_BRACKETS}(?:[:=]|is|was|of)?[ \t\"']*\Z", before, _FLAGS) or (
                re.match(rf"[ \t]*{label}", text[last.end() :], _FLAGS)
            ):
                raise NoNumber(f"the output gives {other}, but not {self.name}: {advice}")
        if _BOOKKEEPING.search(before):
            raise NoNumber(f"the last number is an exit code or a process id: {advice}")
        found = self._sighting(last)
        if re.search(rf"{self._label}.*(?:[:=]|\bis|\bwas) *\Z", before, _FLAGS):
            return replace(found, naming=Naming.LONGER)  # As in `latency for btree: 42`.
        if before.strip() and any(re.search(self._label, each, _FLAGS) for each in output.texts):
            raise NoNumber(f"the output names {self.name}, but gives it no number: {advice}")
        doubt = (
            f"The output does not name {self.name}, so its last number is taken. To be safe, "
            f"{advice}."
        )
        return replace(found, naming=Naming.NONE, doubt=doubt)

    def _sighting(self, match: re.Match[str]) -> Sighting:
        if match["number"] is None:
            raise _no_usable_number(self.name, match["other"])
        quantity, end = _quantity(self.name, match.string, match.start("number"))
        text = line_at(match.string, match.start(), end)
        return Sighting(_with_bracketed_unit(quantity, match), text)

    def _fits(self, quantity: Quantity) -> bool:
        """Whether it has a unit that can be converted to the metric's."""
        if quantity.unit and self._unit:
            with suppress(UnitMismatch):
                convert(quantity, self._unit)
                return True
        return False

    def _among(self, labels: Sequence[str], last: Sighting) -> Sighting:
        """Note which longer names there were to choose from."""
        if last.naming is not Naming.LONGER:
            return last
        distinct = [*dict.fromkeys(reversed(labels))][:_MOST_LABELS][::-1]
        doubt = (
            f"The output has {quoted(distinct)}, but no plain {self.name}. The last is taken. "
            "To choose, give the metric the whole name."
        )
        return replace(last, labels=tuple(distinct), doubt=doubt if distinct[1:] else last.doubt)


def named_quantities(output: Output) -> dict[str, Quantity]:
    """Each name's last value, from text such as `loss: 0.4`, `kb=310` or JSON.

    A name whose last value is no number is left out, and so are all but the last hundred names.
    """
    last: dict[str, re.Match[str]] = {}
    plain = set()
    for stream in reversed(output.streams):
        for match in _NAMED.finditer(stream):
            name = match["name"]
            if not _qualifier(stream, match.start()):
                plain.add(name)
            elif name in plain:
                continue
            last.pop(name, None)
            last[name] = match
    found = {}
    for name, match in last.items():
        if match["number"]:
            with suppress(NoNumber):
                quantity, _ = _quantity(name, match.string, match.start("number"))
                found[name] = _with_bracketed_unit(quantity, match)
    return dict(list(found.items())[-_MOST_NAMES:])


def mean_numbers(repeats: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """The mean of each number that every repeat printed."""
    shared = (name for name in repeats[0] if all(name in each for each in repeats))
    return {name: mean(each[name] for each in repeats) for name in shared}


def _label_of(name: str, after: str = r"(?<!\w)") -> str:
    """A pattern for a name. `val_loss` is also printed as `Val loss`, `val-loss` or `val/loss`."""
    words = re.split(r"(?<=[^\W_])[ _./-](?=[^\W_])", name)
    return rf"{after}(?<![^\W\d]){'[ _./-]'.join(map(re.escape, words))}(?!\w)"


def _qualifier(text: str, start: int) -> str:
    """What comes before the name at `start`, if that makes it a longer name."""
    before = text[max(0, start - 80) : start].rpartition("\n")[2]
    if not (found := _QUALIFIER.search(before)):
        return ""
    word = found[0].strip()
    is_unit = read_unit(word) and re.search(r"\d ?\Z", before[: found.start()])
    return "" if is_unit or word.lower() in _NO_QUALIFIERS else found[0]


def _numbers(text: str, start: int = 0, end: int | None = None) -> Iterator[re.Match[str]]:
    """Each number, leaving out the later parts of a duration such as `1:02.5`."""
    for match in re.compile(_NUMBER, _FLAGS).finditer(text, start, end or len(text)):
        if match.start() >= start:
            yield match
            start = found[1] if (found := quantity_at(text, match.start())) else match.end()


def _quantity(name: str, text: str, start: int) -> tuple[Quantity, int]:
    """The number at `start` with any unit, and where that ends."""
    digits = re.compile(_NUMBER, _FLAGS).match(text, start)
    written = digits[0] if digits else text[start : start + 20]
    bare = Quantity(_as_number(name, written)), start + len(written)
    quantity, end = quantity_at(text, start) or bare
    if unread := re.match(r"[hm]\d\S*|(?<=[hm])\d\S*", text[end : end + 20]):
        raise _no_usable_number(name, text[start:end] + unread[0])  # Such as `1h30`.
    # In `n: 3 ms: 12` and `mean 3 min 1`, the word is the next name and no unit.
    rest = text[bare[1] : end + 3]
    if re.fullmatch(r" +[^\d\s]+ ?[:=].{0,2}| +(?:min|[a-rt-z]) +[\d.].?", rest, re.DOTALL):
        return bare
    return _usable(name, quantity), end


def _with_bracketed_unit(quantity: Quantity, match: re.Match[str]) -> Quantity:
    """Take the unit from `latency (ms): 12`. In `loss (min): 3`, the word is no unit."""
    word = match.groupdict().get("unit") or ""
    if quantity.unit or (word == "min" and "time" not in words_of(match[0])):
        return quantity
    return replace(quantity, unit=unit_in_name(f"({word})"))


def _as_number(name: str, text: str, *, comma: bool = False) -> float:
    """Without a pattern, `1,5` may be two numbers, so only `comma` allows a decimal comma."""
    plain = text.strip().replace("−", "-")
    if _THOUSANDS.fullmatch(plain):
        plain = plain.replace(",", "")
    elif comma:
        plain = plain.replace(",", ".")
    with suppress(ValueError):
        if abs(number := float(plain)) <= LARGEST_VALUE:
            return number
    raise _no_usable_number(name, text)


def _usable(name: str, quantity: Quantity) -> Quantity:
    if abs(quantity.number) > LARGEST_VALUE:
        raise _no_usable_number(name, str(quantity))
    return quantity


def _no_usable_number(name: str, text: str) -> NoNumber:
    return NoNumber(f"{name} came out as {clip(text, 40)!r}, which is no usable number")

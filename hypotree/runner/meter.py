"""Makes the numbers of a command's runs comparable with each other, and with earlier results.

`metric_reader` reads one output. What depends on other runs is here: which unit a metric is in,
and whether the command is known to name it better than this run did. Each run's attestation logs
both, so they hold after a restart.
"""

import threading
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from hypotree.engine.counted import counted_records
from hypotree.model.evidence import Evidence, LiveRecord
from hypotree.model.lab import Attestation, Excerpt, Naming
from hypotree.model.limits import LARGEST_VALUE
from hypotree.model.nodes import Constraint, Metric, Node
from hypotree.model.text import storable
from hypotree.model.units import Quantity, UnitMismatch, convert, read_unit, unit_in_name
from hypotree.runner.metric_reader import MetricReader, NoNumber, Output, Sighting, named_quantities
from hypotree.store.store import Store


@dataclass(frozen=True)
class Wanted:
    """A number that judges a run."""

    name: str
    unit: str | None = None
    bare_limit: str | None = None
    """What it is held against that states no unit, such as "the target"."""
    is_optional: bool = False


def wanted_for(*goals: Node) -> list[Wanted]:
    """What some goals need, with the first metric first."""
    metrics = [metric for goal in goals for metric in goal.metrics]
    constraints = [constraint for goal in goals for constraint in goal.constraints]
    judged: list[Metric | Constraint] = [*metrics, *constraints]
    units = {each.name: each.unit for each in reversed(judged) if each.unit}
    limits = {c.name: "a constraint" for c in constraints if (c.min, c.max) != (None, None)}
    limits |= {m.name: "min_gain" for m in metrics if m.gain_needed(0)}
    limits |= {m.name: "the target" for m in metrics if m.target is not None}
    names = dict.fromkeys(each.name for each in judged)
    return [Wanted(name, units.get(name), limits.get(name)) for name in names]


@dataclass(frozen=True)
class Measurement:
    """The wanted numbers of one run, in their metrics' units."""

    numbers: dict[str, float] = field(default_factory=dict)
    excerpts: dict[str, Excerpt] = field(default_factory=dict)
    doubts: tuple[str, ...] = ()


@dataclass
class _Scale:
    """What is known of one name, from the goal and from the runs so far."""

    stated_unit: str | None
    bare_limit: str | None = None
    first: Quantity | None = None
    """The first value that was printed."""
    naming: Naming = Naming.NONE
    """The best that the command has named it."""
    passed_over: set[str] = field(default_factory=set)
    """Longer names, such as `train loss`, that a run printed beside the one that was read."""

    def note(self, excerpt: Excerpt) -> None:
        self.naming = max(self.naming, excerpt.naming)
        self.passed_over.update(excerpt.labels[:-1])

    def rules_out(self, excerpt: Excerpt) -> bool:
        """Whether other runs have shown that this text is not the metric."""
        return excerpt.naming < self.naming or not self.passed_over.isdisjoint(excerpt.labels[-1:])

    @property
    def unit(self) -> str | None:
        return self.stated_unit or (self.first.unit if self.first else None)

    def value_of(self, name: str, quantity: Quantity) -> float:
        first = self.first = self.first or quantity
        if not self.stated_unit and quantity.unit != first.unit and quantity.number:
            came_out = f"{name} came out as {first} and as {quantity}"
            if not (quantity.unit and first.unit):
                raise UnitMismatch(f"{came_out}, and one of them has no unit.")
            if self.bare_limit:
                raise UnitMismatch(f"{came_out}, and {self.bare_limit} has no unit.")
        try:
            value = convert(quantity, self.unit) if self.unit else quantity.number
        except UnitMismatch:
            raise UnitMismatch(
                f"{name} is in {self.unit}, but came out as {quantity}, which cannot be converted."
            ) from None
        if abs(value) > LARGEST_VALUE:
            raise NoNumber(f"{name} came out as {quantity}, which is no usable number")
        return value


class Meter:
    """Measures the wanted numbers in each run of one command. Any thread may use it."""

    def __init__(
        self, wanted: Sequence[Wanted], words: Sequence[str], pattern: str | None = None
    ) -> None:
        """The `pattern` and the last number of the output serve only the first of the `wanted`."""
        self.program = _program(words)
        self._readers = [
            MetricReader(each.name, None if index else pattern, each.unit)
            for index, each in enumerate(wanted)
        ]
        self._scales = {
            each.name: _Scale(
                (read_unit(each.unit) or each.unit) if each.unit else unit_in_name(each.name),
                each.bare_limit,
            )
            for each in wanted
        }
        self._other_metrics = set(self._scales)
        self._optional = {each.name for each in wanted if each.is_optional}
        self._recorded_runs: dict[int, Attestation] = {}
        self._read_otherwise: dict[int, str] = {}
        self._lock = threading.Lock()

    @property
    def names(self) -> list[str]:
        return [reader.name for reader in self._readers]

    @property
    def unnamed(self) -> str | None:
        """The metric, if results rest on the last number of an output that does not name it."""
        excerpts = (each for run in self._recorded_runs.values() for each in run.excerpts.items())
        return next((n for n, e in excerpts if n in self.names and e.naming is Naming.NONE), None)

    def units(self, names: Iterable[str]) -> dict[str, str]:
        """The unit of each of these that has one."""
        scales = ((name, self._scales.get(name)) for name in names)
        return {name: scale.unit for name, scale in scales if scale and scale.unit}

    def measure(self, output: Output, *, by_name_only: bool = False) -> Measurement:
        """Raises `NoNumber` if a number is lacking, and `UnitMismatch` if units clash."""
        found = {}
        for reader in self._readers:
            try:
                is_first = reader is self._readers[0] and not by_name_only
                others = self._other_metrics - {""}
                read = reader.read(output, others) if is_first else _by_name(reader, output)
                found[reader.name] = read
            except NoNumber:
                if reader.name not in self._optional:
                    raise
        numbers, doubts = {}, [each.doubt for each in found.values() if each.doubt]
        excerpts = {name: Excerpt(e.text, e.naming, e.labels) for name, e in found.items()}
        with self._lock:
            for name, each in found.items():
                if self._scales[name].rules_out(excerpts[name]):
                    raise NoNumber(
                        f"other runs name {name} more clearly than {each.text!r} does, so that is "
                        "not taken for it. If the command has changed, take back its old results"
                    )
            for name, each in found.items():
                scale = self._scales[name]
                if each.naming > scale.naming and not self._is_unit_fixed(name):
                    scale.first = None  # The unit of a stray number says nothing.
                scale.note(excerpts[name])
                numbers[name] = _value_or_advice(scale, name, each.quantity)
                if scale.unit and scale.bare_limit and not scale.stated_unit:
                    doubts.append(
                        f"{name} is printed in {scale.unit}, so {scale.bare_limit} is taken to be "
                        f"in {scale.unit} too. If it is not, state the unit."
                    )
        return Measurement(numbers, excerpts, tuple(doubts))

    def other_numbers(self, output: Output) -> dict[str, float]:
        """Every named number, but for one whose unit does not fit its earlier values."""
        quantities, numbers = named_quantities(output), {}
        with self._lock:
            for name, quantity in quantities.items():
                if name not in self.names:
                    with suppress(UnitMismatch, NoNumber):
                        numbers[name] = self._scale(name).value_of(name, quantity)
        return numbers

    def recall(self, store: Store, node_ids: Collection[str]) -> None:
        """Learn from the results of these nodes, with which the new ones will be compared."""
        records = counted_records(store, node_ids).values()
        results = [logged for record in records for logged in LiveRecord.of(record).results]
        provenances = store.lab.provenances(results)
        for evidence in sorted((logged.evidence for logged in results), key=lambda e: e.id):
            self._other_metrics.add(evidence.metric_name or "")
            run = provenances[evidence.id].attested_run
            if run and not run.program and (reason := self._reads_otherwise(evidence)):
                self._read_otherwise[evidence.id] = reason
                continue
            for name in self.names:
                if evidence.values(name) and not (run and run.knows_unit_of(name)):
                    scale = self._scales[name]
                    scale.bare_limit = scale.bare_limit or "an earlier value"
            if run:
                self._recall_run(evidence, run)

    def note_recorded(self, evidence_id: int, run: Attestation | None) -> None:
        if run and not run.fault and run.excerpts:
            self._recorded_runs[evidence_id] = run

    def take_misread(self) -> dict[int, str]:
        """The ids of results that can no longer stand, each with the reason. Each comes once."""
        reasons = {i: self._why_misread(run) for i, run in self._recorded_runs.items()}
        misread = {i: reason for i, reason in reasons.items() if reason}
        self._recorded_runs = {i: run for i, run in self._recorded_runs.items() if i not in misread}
        misread, self._read_otherwise = self._read_otherwise | misread, {}
        return misread

    def _reads_otherwise(self, evidence: Evidence) -> str | None:
        """Release 1.0 took 12.5 from `12.5k`. It logged no excerpt, but the end of the output."""
        if not (self._readers and (values := evidence.values(name := self.names[0]))):
            return None
        try:
            found = self._readers[0].read(Output(evidence.notes or "", ""))
        except NoNumber:
            return None
        if found.naming is Naming.NONE or found.quantity.number in values:
            return None
        return f"{name} was read as {values[-1]:g}, but the command printed {found.text!r}"

    def _scale(self, name: str) -> _Scale:
        if name not in self._scales:
            self._scales[name] = _Scale(unit_in_name(name))
        return self._scales[name]

    def _is_unit_fixed(self, name: str) -> bool:
        """Whether the unit is fixed by a result that stands however this command names things."""
        return any(
            run.knows_unit_of(name) and (run.program != self.program or name not in run.excerpts)
            for run in list(self._recorded_runs.values())
        )

    def _recall_run(self, evidence: Evidence, run: Attestation) -> None:
        self._recorded_runs[evidence.id] = run
        for name in dict.fromkeys([*run.excerpts, *run.units]):
            scale = self._scale(name)
            if name in run.excerpts and run.program == self.program:
                scale.note(run.excerpts[name])
            number = next(iter(evidence.values(name)), 0.0)
            scale.first = scale.first or Quantity(number, run.units.get(name))

    def _why_misread(self, run: Attestation) -> str | None:
        for name in self.names:
            scale, excerpt, unit = self._scales[name], run.excerpts.get(name), run.units.get(name)
            if excerpt and run.program == self.program and scale.rules_out(excerpt):
                return f"{name} was taken from {excerpt.text!r}, but other runs name it better"
            if unit and scale.unit and unit != scale.unit:
                return f"{name} was recorded in {unit}, and is now in {scale.unit}"
        return None


def _by_name(reader: MetricReader, output: Output) -> Sighting:
    if found := reader.read_by_name(output):
        return found
    raise NoNumber(f"the output has no {reader.name}: print `{reader.name}: NUMBER`")


def _value_or_advice(scale: _Scale, name: str, quantity: Quantity) -> float:
    try:
        return scale.value_of(name, quantity)
    except UnitMismatch as error:
        raise UnitMismatch(
            f"{error} Give the metric its `unit`, or write a constraint or --fail-if with one, as "
            f"in '{name} <= 5 {quantity.unit or scale.unit}'. This run is not recorded."
        ) from None


def _program(words: Sequence[str]) -> str:
    """What prints the output: `./bench`, `python3 fit.py`, or `sh -c` with its script."""
    for count, word in enumerate(words[1:], 2):
        if words[count - 2] in ("-c", "-m", "-e") or Path(word).suffix[1:].isalpha():
            return storable(" ".join(words[:count]))
    return storable(words[0])

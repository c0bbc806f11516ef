"""Writes the numbers in a node's results as the facts that its verdict is judged from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import floor
from statistics import fmean

from hypotree.asp.terms import quote
from hypotree.evidence import samples
from hypotree.evidence.best import constraint_value
from hypotree.model.evidence import Evidence, LiveRecord
from hypotree.model.lab import Protocol
from hypotree.model.nodes import Constraint, Direction, Node
from hypotree.model.readings import Thresholds

MEAN = "mean"
"""The sample that stands for all the results of a noisy node."""

# No user's text holds a NUL, so it can mark where the node's name goes.
NAME = "\0"


@dataclass(frozen=True)
class Measured:
    """A node with its record, and all that its results are judged against."""

    node: Node
    record: LiveRecord
    wired_goals: Sequence[Node] = ()
    searches: Sequence[Node] = ()
    """The search goals that it is a candidate for."""
    protocols: Mapping[str, Protocol] = field(default_factory=dict)
    is_flaky: bool = False
    """Whether it is a configuration in the diagnosis of a flaky failure."""
    baselines: Sequence[tuple[Node, Mapping[str, float]]] = ()
    """The goals of which it is the baseline or a change, and what each one's baseline measured."""

    @property
    def goals(self) -> list[Node]:
        goals = (*self.wired_goals, *self.searches, *(goal for goal, _ in self.baselines))
        return list({goal.id: goal for goal in goals}.values())

    @property
    def is_change(self) -> bool:
        return any(goal.baseline != self.node.id for goal, _ in self.baselines)

    @property
    def constrained_names(self) -> list[str]:
        return [constraint.name for goal in self.goals for constraint in goal.constraints]

    @property
    def metric_names(self) -> list[str]:
        return list(dict.fromkeys(metric.name for goal in self.goals for metric in goal.metrics))


def verdict_facts(measured: Measured, thresholds: Thresholds) -> str:
    """The facts that `rules/judging.lp` and its two companions read, under their real names."""
    ids = [logged.evidence.id for logged in measured.record.results]
    tags = "".join(f"tag({NAME},{quote(tag)})." for tag in measured.node.tags)
    facts = tags + _FactWriter(measured, thresholds, ids).write()
    return facts.replace(NAME, quote(measured.node.id))


def anonymous_facts(measured: Measured, thresholds: Thresholds) -> str:
    """The same facts with `NAME` for the node, and with results by their position."""
    return _FactWriter(measured, thresholds, range(len(measured.record.results))).write()


def _values(measured: Measured, results: Sequence[Evidence], name: str) -> list[float]:
    """A value that has no name yet cannot serve two metrics, so it then serves neither."""
    is_ambiguous = len(measured.metric_names) > 1
    return [
        value
        for result in results
        for value in (
            result.metric(name) if is_ambiguous and result.is_unnamed else result.values(name)
        )
    ]


def successes_of(measured: Measured, results: Sequence[Evidence]) -> list[float]:
    """The scores of the results that no metric and no protocol judges."""
    return [
        success
        for result in results
        if not (result.protocol_id or any(result.values(name) for name in measured.metric_names))
        for success in result.successes
    ]


class _FactWriter:
    """Writes the facts of one node. Numbers are text, with facts that say how they compare."""

    def __init__(self, measured: Measured, thresholds: Thresholds, ids: Sequence[int]) -> None:
        self._measured, self._thresholds = measured, thresholds
        evidence = (logged.evidence for logged in measured.record.results)
        self._results = dict(zip(ids, evidence, strict=True))
        self._facts: list[str] = []
        self._amounts: dict[float, None] = {}
        self._limits: dict[float, None] = {}

    def write(self) -> str:
        measured = self._measured
        if measured.is_flaky and not (measured.goals or measured.protocols):
            # The facts do not grow with the runs, and nearly all such nodes have the same.
            self._add("draws", max(result.depth for result in self._results.values()))
            if override := measured.record.override:
                self._add("set_by_hand", override.status.lower())
            return ".".join(self._facts) + "."
        self._write_goals()
        for number, result in self._results.items():
            self._add("result", number, result.depth)
            self._write_sample(number, [result])
        self._write_constraints()
        if measured.is_change:
            self._facts.append(f"is_compared({NAME})")
        elif measured.node.is_noisy_in(measured.searches):
            self._write_pool()
        else:
            self._write_order()
        if override := measured.record.override:
            self._add("set_by_hand", override.status.lower())
        return ".".join([*self._facts, *self._comparisons()]) + "."

    def _write_goals(self) -> None:
        self._facts.append(f"default_bar({self._limit(self._thresholds.default_bar)})")
        if own := self._measured.node.target_metric:
            self._add("own_bar", self._limit(own))
        for goal in self._measured.goals:
            name, metric = quote(goal.id), goal.metric
            for each in goal.metrics:
                self._add("judged_by", name, quote(each.name))
            if goal.target_metric and not metric:
                self._add("judged_by", name, "success")
            if (target := metric.target if metric else goal.target_metric) is not None:
                kind = "maximum" if metric and metric.direction is Direction.MIN else "minimum"
                self._facts.append(f"{kind}({name},{self._limit(target)})")
        for goal in self._measured.searches:
            if goal.metrics:
                self._add("searched_for", quote(goal.id))

    def _write_constraints(self) -> None:
        measured, results = self._measured, list(self._results.values())
        of_baseline = {goal.id: values for goal, values in measured.baselines}
        for goal in measured.goals:
            for each in goal.constraints:
                subject, base = (quote(goal.id), quote(each.name)), of_baseline.get(goal.id, {})
                self._add("constrained", *subject)
                if (amount := constraint_value(goal, each.name, results)) is not None:
                    self._add("amount", subject[1], self._amount(amount))
                is_baseline = goal.baseline == measured.node.id
                if each.is_relative and each.name not in base and not is_baseline:
                    self._add("limit_unknown", *subject)
                for kind, limit in _limits(each, None if is_baseline else base.get(each.name)):
                    self._add(kind, *subject, self._limit(limit))
        for number, result in self._results.items():
            if result.success is None and any(map(result.metric, measured.constrained_names)):
                self._add("adds_amount", number)

    def _write_sample(self, sample: int | str, results: Sequence[Evidence]) -> None:
        self._add("sample", sample)
        if cited := [result.protocol_id for result in results if result.protocol_id]:
            protocol = self._measured.protocols[cited[-1]]
            results = [result for result in results if result.protocol_id == cited[-1]]
            value = fmean(v for r in results for v in r.raw_values or r.metric(protocol.metric))
            limits = map(self._limit, (protocol.passes_at, protocol.fails_at))
            self._add("criteria", sample, self._amount(value), *limits)
        metrics = {n: _values(self._measured, results, n) for n in self._measured.metric_names}
        for name, values in metrics.items():
            if values:
                self._add("gave", sample, quote(name), self._amount(fmean(values)))
        if scores := self._scores(results):
            self._add("gave", sample, "success", self._amount(fmean(scores)))
        if any(metrics.values()) or not scores or any(r.value is not None for r in results):
            self._add("has_value", sample)

    def _scores(self, results: Sequence[Evidence]) -> list[float]:
        """The successes, without samples that a metric has claimed."""
        if all(result.success == 0 for result in results):
            return [0.0]
        if self._measured.metric_names:
            stated = [result.success for result in results if result.success is not None]
            # Beside values, an outright failure is no mean score of 0.
            return stated if any(stated) else []
        return [success for result in results for success in result.successes]

    def _write_order(self) -> None:
        context = next(reversed(self._results.values())).context
        chain = [number for number, result in self._results.items() if result.context == context]
        self._add("first", chain[0])
        for earlier, later in pairwise(chain):
            self._add("follows", later, earlier)
        self._add("newest", chain[-1])

    def _write_pool(self) -> None:
        measured, thresholds = self._measured, self._thresholds
        results = list(self._results.values())
        self._facts.append(f"most_samples({thresholds.max_samples})")
        has_values = any(
            r.protocol_id or any(map(r.values, measured.metric_names)) for r in results
        )
        successes = successes_of(measured, results)
        if successes and not has_values and not any(goal.metrics for goal in measured.searches):
            self._write_rate(successes)
            return
        self._write_sample(MEAN, results)
        self._facts.append(f"least_values({thresholds.least_values})")
        counts = [len(_values(measured, results, name)) for name in measured.metric_names]
        self._add("samples_taken", max(counts, default=0) or len(results))
        for goal in (goal for goal in measured.goals if not goal.objectives):
            metric = goal.metric
            values = _values(measured, results, metric.name) if metric else self._scores(results)
            # A search measures again what looked good, so its first value may be the lucky one.
            fresh = values[1:] if goal in measured.searches else values
            is_cost = bool(metric and metric.direction is Direction.MIN)
            self._write_bound("cautious", goal, fresh, upper=is_cost)
            self._write_bound("hopeful", goal, values, upper=not is_cost)

    def _write_bound(self, name: str, goal: Node, values: Sequence[float], *, upper: bool) -> None:
        if len(values) > 1:
            low, high = samples.mean_bounds(values, self._thresholds.noise_confidence)
            self._add(name, quote(goal.id), self._amount(high if upper else low))

    def _write_rate(self, successes: Sequence[float]) -> None:
        thresholds, count = self._thresholds, len(successes)
        alpha, beta = samples.posterior(successes)
        self._add("samples_taken", count)
        self._add("rate", self._amount(fmean(successes)), self._amount(alpha / (alpha + beta)))
        unseen = samples.unseen_failure_rate(count, thresholds.confidence)
        self._add("failure_bound", quote(f"{100 * unseen:.2g}"))
        stated = (node.target_metric for node in (self._measured.node, *self._measured.goals))
        for bar in dict.fromkeys([thresholds.default_bar, *filter(None, stated)]):
            failing = min(thresholds.noisy_failure, bar)
            self._facts.append(f"failing_rate({self._limit(bar)},{self._limit(failing)})")
            # Rounded down, so that a chance is never shown as more than it is.
            chances = (floor(c * 1e4) / 1e4 for c in samples.chances(successes, failing, bar))
            self._add("chances", self._limit(bar), *map(self._amount, chances))
        self._facts.append(f"confidence({self._limit(thresholds.confidence)})")
        results = self._results.values()
        for depth in sorted({result.depth for result in results if result.successes}):
            deep = [s for result in results if result.depth >= depth for s in result.successes]
            self._add("rate_from", depth, self._amount(fmean(deep)))

    def _comparisons(self) -> Iterator[str]:
        for limit in self._limits:
            for number in self._amounts | self._limits:
                less, more = map(_text, sorted((number, limit)))
                yield f"at_most({less},{more})"
                if number != limit:
                    yield f"below({less},{more})"

    def _add(self, predicate: str, *arguments: object) -> None:
        self._facts.append(f"{predicate}({NAME},{','.join(map(str, arguments))})")

    def _amount(self, number: float) -> str:
        """A number that was measured. It is compared with every limit."""
        self._amounts[_rounded(number)] = None
        return _text(number)

    def _limit(self, number: float) -> str:
        self._limits[_rounded(number)] = None
        return _text(number)


def _limits(constraint: Constraint, baseline: float | None) -> Iterator[tuple[str, float]]:
    for kind, amount, ratio in (
        ("floor", constraint.min, constraint.min_ratio),
        ("ceiling", constraint.max, constraint.max_ratio),
    ):
        if amount is not None:
            yield kind, amount
        if ratio and baseline is not None:
            yield kind, ratio * baseline


def _rounded(number: float) -> float:
    """To 15 digits, so that the mean of 0.1, 0.2 and 0.3 is 0.2, as it is shown."""
    return float(f"{number:.15g}") + 0.0


def _text(number: float) -> str:
    return f'"{_rounded(number):.15g}"'

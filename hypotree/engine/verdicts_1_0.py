"""Judges results as release 1.0 did, in Python, so that its logs replay as they were.

Later rule sets conclude verdicts themselves. Nothing here may change.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from hypotree.engine.verdict_facts import Measured
from hypotree.evidence import beta, samples
from hypotree.model.evidence import Evidence
from hypotree.model.lab import Protocol
from hypotree.model.nodes import Metric, Node, Status
from hypotree.model.readings import Reading, RecordSummary, Thresholds, Verdict

_AGREES_WITH = {
    Status.VERIFIED: Verdict.PASSED,
    Status.INVALIDATED: Verdict.FAILED,
    Status.EXHAUSTED: Verdict.SHORT,
}


@dataclass(frozen=True, slots=True)
class PassCriteria:
    """A stated height passes when it is reached; the default must be exceeded."""

    height: float
    stated: bool
    metrics: tuple[Metric, ...] = ()
    needs_value: bool = False
    """A search for a metric's target is not ended by a bare `success`."""
    protocols: Mapping[str, Protocol] = field(default_factory=dict)
    """Those that the node's results cite, by id."""
    is_noisy: bool = False
    """Results are pooled, as the node or a search for it is stochastic."""

    @classmethod
    def of(
        cls, node: Node, fed: Sequence[Node], searches: Sequence[Node], thresholds: Thresholds
    ) -> "PassCriteria":
        """`fed` are the goals that it is wired to, and `searches` those it is a candidate for."""
        goals = [*fed, *searches]
        target = node.target_metric or max((g.target_metric or 0 for g in goals), default=0)
        metrics = tuple(goal.metric for goal in goals if goal.metric)
        needs_value = any(goal.metric for goal in searches)
        height, is_noisy = target or thresholds.default_bar, node.is_noisy_in(searches)
        return cls(height, bool(target), metrics, needs_value, is_noisy=is_noisy)

    def judge(self, success: float) -> Verdict:
        if success > self.height or (self.stated and success == self.height):
            return Verdict.PASSED
        return Verdict.FAILED if success == 0 else Verdict.SHORT

    def read(self, results: Sequence[Evidence]) -> Verdict:
        """By the mean of what they measured. A protocol that they cite decides first."""
        cited = self.protocols and [r.protocol_id for r in results if r.protocol_id]
        if not cited:
            return self._read_alone(results)
        results = [result for result in results if result.protocol_id == cited[-1]]
        verdict = _by_criteria(self.protocols[cited[-1]], results)
        # Lenient criteria must not meet a goal whose own target is missed.
        if verdict is Verdict.PASSED and (self.metrics or self.stated):
            return verdict if self._read_alone(results) is verdict else Verdict.SHORT
        return verdict

    def _read_alone(self, results: Sequence[Evidence]) -> Verdict:
        """A raw value passes or falls short, and never fails."""
        if all(result.success == 0 for result in results):
            return Verdict.FAILED
        if self.count_values(results):
            reached = all(_reaches(metric, results) for metric in self.metrics)
            return Verdict.PASSED if reached else Verdict.SHORT
        successes = [success for result in results for success in result.successes]
        return self.judge(fmean(successes)) if successes and not self.needs_value else Verdict.SHORT

    def has_values(self, results: Sequence[Evidence]) -> bool:
        return any(result.protocol_id for result in results) or self.count_values(results) > 0

    def count_values(self, results: Sequence[Evidence]) -> int:
        """Of the goals' metric that was measured most often."""
        counts = (sum(len(r.values(metric.name)) for r in results) for metric in self.metrics)
        return max(counts, default=0)

    def successes(self, result: Evidence) -> tuple[float, ...]:
        return () if self.has_values([result]) else result.successes


def _by_criteria(protocol: Protocol, results: Sequence[Evidence]) -> Verdict:
    mean = fmean(value for result in results for value in result.values(protocol.metric))
    sign = 1 if protocol.passes_at > protocol.fails_at else -1
    if sign * mean >= sign * protocol.passes_at:
        return Verdict.PASSED
    return Verdict.FAILED if sign * mean <= sign * protocol.fails_at else Verdict.SHORT


def _reaches(metric: Metric, results: Sequence[Evidence]) -> bool:
    values = [value for result in results for value in result.values(metric.name)]
    return bool(values) and metric.is_reached_by(fmean(values))


def summarise_record(measured: Measured, thresholds: Thresholds) -> RecordSummary:
    record = measured.record
    bar = PassCriteria.of(measured.node, measured.wired_goals, measured.searches, thresholds)
    bar = replace(bar, protocols=measured.protocols)
    live = [Reading(bar.read([r.evidence]), r.evidence.depth, (r,)) for r in record.results]
    successes = [s for reading in live for s in bar.successes(reading.newest.evidence)]
    reading = None
    if live and not bar.is_noisy:
        reading = _newest_standing(live)
    elif live:
        reading = _pool(live, successes, bar, thresholds)
    override = record.override
    if reading and override and _AGREES_WITH.get(override.status) is not reading.verdict:
        reading = None
    return RecordSummary(
        reading, override, tuple(live), record.errors, *samples.posterior(successes)
    )


def _newest_standing(live: Sequence[Reading]) -> Reading:
    context = live[-1].newest.evidence.context
    standing, *later = (r for r in live if r.newest.evidence.context == context)
    obstacle = standing
    for reading in later:
        if standing.verdict in (Verdict.PASSED, Verdict.CONTESTED):
            obstacle = reading
        # The deepest failure or shortfall since the last pass holds off shallower passes,
        # even after a newer shortfall has taken its place.
        if reading.verdict is not Verdict.PASSED or reading.depth >= obstacle.depth:
            standing = _weigh(standing, reading)
            obstacle = max(obstacle, reading, key=lambda each: each.depth)
    return standing


def _weigh(old: Reading, new: Reading) -> Reading:
    """What stands when `new` follows `old` in one context."""
    if old.verdict is Verdict.CONTESTED:
        return new
    if new.verdict is old.verdict:
        # A quick repeat must not erase how deeply the same thing was shown before.
        return replace(old, basis=(old.basis[0], new.newest)) if old.depth > new.depth else new
    if {old.verdict, new.verdict} == {Verdict.PASSED, Verdict.FAILED} and new.depth <= old.depth:
        return Reading(Verdict.CONTESTED, old.depth, old.basis + new.basis)
    return new


def _by_values(results: Sequence[Evidence], bar: PassCriteria, thresholds: Thresholds) -> Verdict:
    verdict, values = bar.read(results), bar.count_values(results)
    if verdict is not Verdict.PASSED or not values:
        return verdict
    # A failure has no value to pull the mean down, but what works only at times does not pass.
    if any(result.success == 0 for result in results):
        return Verdict.SHORT
    return Verdict.SAMPLING if values < thresholds.least_values else verdict


def _pool(
    live: Sequence[Reading], successes: Sequence[float], bar: PassCriteria, thresholds: Thresholds
) -> Reading:
    basis = tuple(reading.newest for reading in live)
    results = [logged.evidence for logged in basis]
    if not successes or bar.needs_value or bar.has_values(results):
        verdict = _by_values(results, bar, thresholds)
        return Reading(verdict, min(reading.depth for reading in live), basis)
    posterior = samples.posterior(successes)
    floor = min(thresholds.noisy_failure, bar.height)
    below_floor, below_bar = beta.cdf(floor, *posterior), beta.cdf(bar.height, *posterior)
    mass = {
        Verdict.PASSED: 1 - below_bar,
        Verdict.FAILED: below_floor,
        # Under a very high bar, the prior alone would call two perfect samples short.
        Verdict.SHORT: (below_bar - below_floor) * (fmean(successes) < bar.height),
    }

    def by_mean(mean: float) -> Verdict:
        return Verdict.FAILED if mean < floor else bar.judge(mean)

    verdict = next((v for v in mass if mass[v] >= thresholds.confidence), Verdict.SAMPLING)
    at_ceiling = verdict is Verdict.SAMPLING and len(successes) >= thresholds.max_samples
    if at_ceiling:
        verdict = by_mean(posterior[0] / sum(posterior))
    # Its depth is the greatest at which the samples that deep agree with the verdict.
    depths = sorted({result.depth for result in results if result.successes}, reverse=True)
    for depth in depths:
        deep = [s for result in results if result.depth >= depth for s in result.successes]
        if verdict in (Verdict.SAMPLING, by_mean(fmean(deep))):
            break
    return Reading(verdict, depth, basis, at_ceiling)

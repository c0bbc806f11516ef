"""What a node's results are measured against."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from hypotree.model.evidence import Evidence
from hypotree.model.nodes import Metric, Node
from hypotree.model.readings import Thresholds, Verdict


@dataclass(frozen=True, slots=True)
class Bar:
    """A stated height passes when it is reached; the default must be exceeded."""

    height: float
    stated: bool
    metrics: tuple[Metric, ...] = ()
    needs_value: bool = False
    """A search for a metric's target is not ended by a bare `success`."""

    @classmethod
    def of(
        cls, node: Node, fed: Sequence[Node], searches: Sequence[Node], thresholds: Thresholds
    ) -> "Bar":
        """`fed` are the goals that it is wired to, and `searches` those it is a candidate for."""
        goals = [*fed, *searches]
        target = node.target_metric or max((g.target_metric or 0 for g in goals), default=0)
        metrics = tuple(goal.metric for goal in goals if goal.metric)
        needs_value = any(goal.metric for goal in searches)
        return cls(target or thresholds.default_bar, bool(target), metrics, needs_value)

    def judge(self, success: float) -> Verdict:
        if success > self.height or (self.stated and success == self.height):
            return Verdict.PASSED
        return Verdict.FAILED if success == 0 else Verdict.SHORT

    def read(self, results: Sequence[Evidence]) -> Verdict:
        """By the mean of what they measured. A raw value passes or falls short, and never fails."""
        if all(result.success == 0 for result in results):
            return Verdict.FAILED
        if self.has_values(results):
            reached = all(_reaches(metric, results) for metric in self.metrics)
            return Verdict.PASSED if reached else Verdict.SHORT
        successes = [success for result in results for success in result.successes]
        return self.judge(fmean(successes)) if successes and not self.needs_value else Verdict.SHORT

    def has_values(self, results: Sequence[Evidence]) -> bool:
        return any(result.values(metric.name) for metric in self.metrics for result in results)

    def successes(self, result: Evidence) -> tuple[float, ...]:
        return () if self.has_values([result]) else result.successes


def _reaches(metric: Metric, results: Sequence[Evidence]) -> bool:
    values = [value for result in results for value in result.values(metric.name)]
    return bool(values) and metric.is_reached_by(fmean(values))

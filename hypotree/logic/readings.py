"""From a node's results to its standing reading. Floats end here; the rules get verdicts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from hypotree.model import beta
from hypotree.model.evidence import EvidenceKind, LoggedEvidence, Override, time_of
from hypotree.model.nodes import Node, Regime, Status
from hypotree.model.readings import Reading, Standing, Thresholds, Verdict

_NOTHING_RECORDED = Standing()
_AGREES_WITH = {
    Status.VERIFIED: Verdict.PASSED,
    Status.INVALIDATED: Verdict.FAILED,
    Status.EXHAUSTED: Verdict.SHORT,
}


@dataclass(frozen=True, slots=True)
class Bar:
    """A stated target passes when it is reached; the default must be exceeded."""

    height: float
    stated: bool

    @classmethod
    def of(cls, node: Node, fed_goals: Iterable[Node], thresholds: Thresholds) -> "Bar":
        target = node.target_metric or max((g.target_metric or 0 for g in fed_goals), default=0)
        return cls(target or thresholds.default_bar, stated=bool(target))

    def judge(self, success: float) -> Verdict:
        if success > self.height or (self.stated and success == self.height):
            return Verdict.PASSED
        return Verdict.FAILED if success == 0 else Verdict.SHORT


def standing_of(
    node: Node,
    record: Sequence[LoggedEvidence | Override],
    bar: Bar,
    thresholds: Thresholds,
    checkout: str | None,
) -> Standing:
    if not record:
        return _NOTHING_RECORDED
    live: list[Reading] = []
    errors: list[LoggedEvidence] = []
    override = None
    for entry in sorted(record, key=lambda entry: (time_of(entry), entry.seq)):
        if isinstance(entry, Override):
            override, errors = entry, []
            if entry.status is Status.UNTESTED:
                live = []
        elif entry.evidence.kind is EvidenceKind.INFRA:
            errors.append(entry)
        else:
            override, errors = None, []
            if entry.evidence.supersedes:
                live = []
            live.append(Reading(bar.judge(_success(entry)), entry.evidence.depth, (entry,)))

    successes = sum(_success(reading.newest) for reading in live)
    posterior = (1 + successes, 1 + len(live) - successes)
    reading = None
    if live:
        noisy = node.evidence_regime is Regime.STOCHASTIC
        reading = _pool(live, posterior, bar, thresholds) if noisy else _newest_standing(live)
    if reading and override and _AGREES_WITH.get(override.status) is not reading.verdict:
        reading = None
    commit = passed_commit(reading)
    stale = bool(commit and checkout and commit != checkout)
    return Standing(reading, override, tuple(live), tuple(errors), *posterior, stale)


def passed_commit(reading: Reading | None) -> str | None:
    passed = reading is not None and reading.verdict is Verdict.PASSED
    return reading.newest.evidence.git_commit if reading and passed else None


def _success(entry: LoggedEvidence) -> float:
    return entry.evidence.success or 0.0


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


def _pool(
    samples: Sequence[Reading], posterior: tuple[float, float], bar: Bar, thresholds: Thresholds
) -> Reading:
    floor = min(thresholds.noisy_failure, bar.height)
    below_floor, below_bar = beta.cdf(floor, *posterior), beta.cdf(bar.height, *posterior)
    mass = {
        Verdict.PASSED: 1 - below_bar,
        Verdict.FAILED: below_floor,
        Verdict.SHORT: below_bar - below_floor,
    }
    verdict = next((v for v in mass if mass[v] >= thresholds.confidence), Verdict.SAMPLING)
    at_ceiling = verdict is Verdict.SAMPLING and len(samples) >= thresholds.max_samples
    if at_ceiling:
        mean = posterior[0] / sum(posterior)
        verdict = Verdict.FAILED if mean < floor else bar.judge(mean)
    depth = _depth_shown(samples, verdict, floor, bar)
    return Reading(verdict, depth, tuple(sample.newest for sample in samples), at_ceiling)


def _depth_shown(samples: Sequence[Reading], verdict: Verdict, floor: float, bar: Bar) -> int:
    """The greatest depth at which the samples that deep agree, on average, with the verdict."""
    depths = sorted({sample.depth for sample in samples})
    for depth in reversed(depths):
        mean = fmean(_success(sample.newest) for sample in samples if sample.depth >= depth)
        if verdict in (Verdict.SAMPLING, Verdict.FAILED if mean < floor else bar.judge(mean)):
            return depth
    return depths[0]

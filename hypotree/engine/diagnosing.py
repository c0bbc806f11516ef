"""Gathers the results between the two ends of a diagnosis, and finds the cause that leads."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from hypotree.asp.terms import quote
from hypotree.engine.adoption import rules_in_force
from hypotree.engine.conclusions import conclude
from hypotree.engine.counted import counted_records
from hypotree.engine.weighing import Lead
from hypotree.evidence.halving import halve
from hypotree.evidence.span import Members, Point, Span, Tally
from hypotree.model.errors import Refusal
from hypotree.model.evidence import Evidence, LiveRecord
from hypotree.model.nodes import Diagnose, EdgeType, Node
from hypotree.model.readings import Verdict
from hypotree.model.text import quoted
from hypotree.store.store import Store

if TYPE_CHECKING:
    from hypotree.evidence.cause_odds import CauseOdds

WORKED = (Verdict.PASSED, Verdict.SHORT)


def paths_of(store: Store, diagnose: Diagnose) -> dict[str, list[str]]:
    """For each question, its answers from the good one to the bad one. Refuses ends that misfit."""
    good, bad = (_by_question(store, end, getattr(diagnose, end)) for end in ("good", "bad"))
    paths = {}
    for question, beliefs in store.beliefs.answers(diagnose.ordered).items():
        if not (ids := [belief.node_id for belief in beliefs]):
            raise Refusal(f"ordered names {question!r}, but no node has that exclusion_group.")
        first, last = ids.index(good.get(question, ids[0])), ids.index(bad.get(question, ids[-1]))
        if first > last:
            raise Refusal(
                f"The good {ids[first]!r} was created after the bad {ids[last]!r}. A history runs "
                "from good to bad, in the order of creation."
            )
        paths[question] = ids[first : last + 1]
    if lopsided := sorted((good.keys() ^ bad.keys()) - paths.keys()):
        raise Refusal(f"Only one of good and bad answers {quoted(lopsided)}. Both must.")
    paths = {q: paths.get(q) or [good[q], bad[q]] for q in (*good, *paths)}
    if all(path[0] == path[-1] for path in paths.values()):
        raise Refusal("good and bad must differ. Give each the ids of its answers.")
    return paths


def span_of(store: Store, diagnose: Diagnose) -> Span | None:
    """None if the graph has changed so that the ends no longer fit it."""
    try:
        paths = paths_of(store, diagnose)
    except Refusal:
        return None
    return Span.of(paths.values()) if paths.keys() == {*diagnose.questions} else None


def _by_question(store: Store, end: str, ids: tuple[str, ...]) -> dict[str, str]:
    nodes, answers = store.graph.nodes(ids), dict[str, str]()
    for node_id in ids:
        if not (question := (nodes.get(node_id) or store.graph.node(node_id)).exclusion_group):
            raise Refusal(f"{node_id!r} in {end} is no answer. Give it an exclusion_group.")
        if (rival := answers.setdefault(question, node_id)) != node_id:
            raise Refusal(f"{end} has two answers to {question!r}: {quoted([rival, node_id])}.")
    return answers


@dataclass
class SpanResults:
    """What the workspace has on the configurations of a span."""

    node_ids: dict[str, Members]
    tallies: dict[Members, Tally] = field(default_factory=dict)
    verdicts: dict[Members, Verdict] = field(default_factory=dict)
    result_ids: list[int] = field(default_factory=list)
    depth: int = 0
    """How deep the bad configuration failed. A shallower pass has no verdict here."""


def results_in(store: Store, span: Span) -> SpanResults:
    found = SpanResults(_configurations(store, span))
    for node_id, record in counted_records(store, found.node_ids).items():
        results = [logged.evidence for logged in LiveRecord.of(record).results]
        members = found.node_ids[node_id]
        found.result_ids += (result.id for result in results)
        earlier = found.tallies.get(members, Tally())
        found.tallies[members] = Tally.total([earlier, *map(_tally, results)])
    beliefs = store.beliefs.of(found.node_ids).values()
    failures = (b for b in beliefs if b.verdict is Verdict.FAILED)
    found.depth = max(
        (b.depth for b in failures if found.node_ids[b.node_id] == span.bad), default=0
    )
    for belief in beliefs:
        verdict = Verdict.PASSED if belief.verdict in WORKED else belief.verdict
        is_too_shallow = verdict is Verdict.PASSED and belief.depth < found.depth
        if verdict and verdict is not Verdict.SAMPLING and not is_too_shallow:
            members = found.node_ids[belief.node_id]
            agrees = found.verdicts.setdefault(members, verdict) is verdict
            found.verdicts[members] = verdict if agrees else Verdict.CONTESTED
    return found


def _configurations(store: Store, span: Span) -> dict[str, Members]:
    answers = span.paths[0]
    if len(span.good) == 1:
        return {answer: frozenset([answer]) for answer in answers}
    children = {edge.dst for edge in store.graph.edges_out_of(answers)}
    parents = store.graph.parents(
        store.beliefs.marked("combination", children), EdgeType.DEPENDENCY
    )
    members = {node_id: frozenset(ids) for node_id, ids in parents.items()}
    return {node_id: each for node_id, each in members.items() if span.point(each) is not None}


def _tally(result: Evidence) -> Tally:
    """A run that fell short, or that only measured something, has not failed."""
    scores = result.successes or (1.0,)
    return Tally(len(scores) - scores.count(0), scores.count(0))


def odds_in(span: Span, tallies: Mapping[Members, Tally], diagnose: Diagnose) -> "CauseOdds":
    from hypotree.evidence.cause_odds import CauseOdds  # numpy is slow to import.

    return CauseOdds(span.lengths, span.by_point(tallies), diagnose.bad_rate, diagnose.good_rate)


def failures_in(span: Span, verdicts: Mapping[Members, Verdict]) -> dict[Point, bool]:
    return {point: v is Verdict.FAILED for point, v in span.by_point(verdicts).items()}


class CausesBetween:
    """What the rules conclude from these verdicts alone, without the answers that both ends share.

    The workspace may hold results of other tests, and to its rules a shared answer is a suspect.
    `runs` has the verdict, a name and the varied members of each configuration, `bad` first.
    """

    def __init__(
        self, store: Store, bad: Members, good: Members, verdicts: Mapping[Members, Verdict]
    ) -> None:
        self._fixed, self._varied = bad & good, bad - good
        self.answers = store.beliefs.of(bad | good)
        between = sorted((each for each in verdicts if each <= bad | good), key=bad.__ne__)
        # A line break keeps these names apart from every node's.
        self.runs = [
            (verdicts[members], f"run\n{number}", members - self._fixed)
            for number, members in enumerate(between)
        ]
        conclusions = conclude(rules_in_force(store), "".join(self._facts()))
        found = (conclusions[name].findings for _, name, _ in self.runs if name in conclusions)
        self.findings = [atom for findings in found for atom in findings]

    @property
    def causes(self) -> dict[Members, Members]:
        """Each minimal cause in the failure, with the whole configuration that shows it."""
        if len(self._varied) == 1:  # The two ends are the whole experiment.
            return {self._varied: self._varied | self._fixed}
        needed: dict[object, set[str]] = defaultdict(set)
        for predicate, arguments in self.findings:
            if predicate == "cause":
                needed[arguments[0]].add(str(arguments[1]))
        return {
            frozenset(needed[name]): members | self._fixed
            for _, name, members in self.runs
            if name in needed and needed[name] <= self._varied
        }

    def _facts(self) -> Iterator[str]:
        for node_id, belief in self.answers.items():
            me = quote(node_id)
            yield f"node({me}).untestable({me}).answer({me},{quote(belief.question or '')})."
        for time, (verdict, name, members) in enumerate(self.runs):
            me = quote(name)
            yield f"node({me}).composed({me}).{verdict}({me},0).observed({me},(0,0,{time}))."
            yield from (f"depends({me},{quote(member)})." for member in members)


def cause_that_leads(store: Store, diagnose: Diagnose) -> Lead:
    if not (span := span_of(store, diagnose)):
        return Lead()
    results = results_in(store, span)
    result_ids = tuple(sorted(results.result_ids))
    if diagnose.flaky:
        odds = odds_in(span, results.tallies, diagnose)
        [(cause, chance)] = odds.likeliest(1)
        alone = odds.tallies.get(cause, Tally())
        return Lead(span.changes(cause), chance, result_ids, failures_alone=alone.failures)
    verdicts = results.verdicts
    if Verdict.CONTESTED in verdicts.values():
        return Lead(result_ids=result_ids, is_contradictory=True)
    if (verdicts.get(span.bad), verdicts.get(span.good)) == (Verdict.FAILED, Verdict.PASSED):
        halving = halve(span.lengths, failures_in(span, verdicts))
        if not halving.suspects:
            shown = CausesBetween(store, span.members(halving.bad), span.good, verdicts).causes
            return Lead(result_ids=result_ids, shown=tuple(map(span.in_order, shown)))
    return Lead(result_ids=result_ids)


def diagnoses(store: Store) -> list[tuple[Node, Diagnose]]:
    """The goals that have `diagnose`, in the order of their ids."""
    ids = sorted({goal_id for each in store.checks.weighed_goals().values() for goal_id in each})
    goals = store.graph.nodes(ids)
    return [(goals[i], diagnose) for i in ids if (diagnose := goals[i].diagnose)]

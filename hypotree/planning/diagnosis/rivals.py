"""What can stand in for a member of a failed combination, and what is worth testing."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from hypotree.model.nodes import Status
from hypotree.model.readings import Verdict
from hypotree.planning.diagnosis.causes import Core, Narrowing
from hypotree.planning.diagnosis.results import Members
from hypotree.store.store import Store


class Rivals:
    def __init__(self, store: Store, narrowing: Narrowing) -> None:
        self._store = store
        self._narrowing = narrowing
        self._results = results = narrowing.results
        self._withheld = set(store.beliefs.marked("withhold"))
        broken = {m for cause in narrowing.causes if len(cause.members) == 1 for m in cause.members}
        unusable = self._withheld | results.ruled_out | broken
        self._answers: dict[str | None, list[str]] = defaultdict(list)
        for node_id in sorted(results.beliefs, key=self._promise):
            belief = results.beliefs[node_id]
            if belief.question and node_id not in unusable and belief.status is not Status.BLOCKED:
                self._answers[belief.question].append(node_id)

    def of(self, member: str, besides: Members) -> list[str]:
        """Its living rivals, the likeliest to work first."""
        question = self._results.beliefs[member].question
        return [rival for rival in self._answers[question] if rival not in besides]

    def proven(self, options: Mapping[str, Sequence[str]], depth: int) -> dict[str, str]:
        """Swaps for as many of the members as possible, all taken from one run that worked."""
        replaces = {rival: m for m, rivals in options.items() for rival in rivals}
        swaps = (
            {replaces[rival]: rival for rival in sorted(run.members & replaces.keys())}
            for run in self._results.worked.all
            if run.depth >= depth
        )
        return max(swaps, key=len, default={})

    def worth_testing(self, members: Collection[str], depth: int, doubted: Core | None) -> bool:
        """It can be tested, and its result does not follow from the others, `doubted` aside."""
        wanted, results = frozenset(members), self._results
        return not (
            results.has_worked(wanted, depth)
            or any(c.explains(wanted, depth) for c in self._narrowing.causes if c != doubted)
            or any(
                run.members == wanted or (run.members < wanted and run.depth <= depth)
                for run in results.failures
            )
            or any(pair <= wanted for pair in results.trials.incompatible)
            or self._is_unavailable(wanted)
        )

    def _is_unavailable(self, members: Members) -> bool:
        belief = self._results.trials.node_for(members)
        if len(members) == 1:
            [alone] = members
            belief = self._results.beliefs[alone]
            if not self._store.graph.node(alone).testable:
                return True
        return belief is not None and (
            belief.node_id in self._withheld
            or belief.status is Status.BLOCKED
            or belief.verdict is Verdict.CONTESTED
        )

    def _promise(self, node_id: str) -> tuple[bool, bool, float]:
        belief = self._results.beliefs[node_id]
        has_worked = self._results.has_worked(frozenset([node_id]), 0)
        return belief.verdict is Verdict.SHORT, not has_worked, -(belief.prior or 0)

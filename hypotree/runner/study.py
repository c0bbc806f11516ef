"""A plan's search, driven from Python by `ask` and `tell`."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, Self

from hypotree.model.errors import Refusal
from hypotree.model.text import quoted
from hypotree.runner.runs import search_goal, tested_together, with_goal
from hypotree.tools.browse import ListNodes
from hypotree.tools.evidence import RecordEvidence
from hypotree.tools.fields import from_numpy
from hypotree.tools.reply import Reply
from hypotree.tools.targets import DEFAULT_LEASE_S, ReleaseClaims, TakeNextStep
from hypotree.tools.toolset import HypoTreeToolset
from hypotree.transfer.plan_loading import LoadPlan
from hypotree.transfer.plans import read_plan


@dataclass(frozen=True)
class Trial:
    """One configuration to measure. `params` has its settings."""

    node_id: str
    params: dict[str, Any]
    claim_id: str
    depth: int = 0


class Study:
    """Loads a plan, and hands out the trials of its search. Earlier results count.

    `db_path`, `project` and `seed` are as for `HypoTreeToolset`.
    """

    def __init__(
        self,
        plan: str | os.PathLike[str],
        db_path: str | os.PathLike[str] | None = None,
        *,
        goal_id: str | None = None,
        seed: int | None = None,
        project: str | os.PathLike[str] | None = None,
    ) -> None:
        read = read_plan(Path(plan))
        goal = search_goal(read, goal_id)
        questions = goal.hypothesis.questions
        loaded = tested_together(with_goal(read, goal), questions, goal.hypothesis.ranges or ())
        self.toolset = HypoTreeToolset(db_path, seed=seed, project=project)
        self.ending: str | None = None
        """Why the last `ask` gave no trial."""
        self._goal_id, self._goal = goal.node_id, goal.hypothesis
        self._answer_ids = [
            e.node_id for e in read.entries if e.hypothesis.exclusion_group in questions
        ]
        self._claim_ids: set[str] = set()
        try:
            self.toolset.run(LoadPlan(plan=loaded))
        except BaseException:
            self.toolset.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Trial]:
        return iter(self.ask, None)

    def close(self) -> None:
        """Give back the trials that were never told, and close the store."""
        try:
            if self._claim_ids:
                self.toolset.run(ReleaseClaims(claim_ids=sorted(self._claim_ids)))
        finally:
            self._claim_ids.clear()
            self.toolset.close()

    def ask(self, lease_ttl_s: float = DEFAULT_LEASE_S) -> Trial | None:
        """The next trial, or None if the search is over or must wait for a result."""
        step = {"goal_id": self._goal_id, "answer_ids": self._answer_ids}
        request = TakeNextStep.parse(step | {"lease_ttl_s": lease_ttl_s})
        [target] = self.toolset.run(request).result.entries
        self.ending = None if target["node_id"] else target["rationale"]
        if not target["node_id"]:
            return None
        self._claim_ids.add(claim_id := target["claim_id"])
        params = dict(target.get("config", {}))
        return Trial(target["node_id"], params, claim_id, target["min_depth"] or 0)

    def tell(
        self,
        trial: Trial,
        value: float | Iterable[float] | None = None,
        *,
        metrics: Mapping[str, Any] | None = None,
        **fields: Any,
    ) -> Reply:
        """Record a value, samples or objectives. `fields` are those of `record_evidence`."""
        subject = {"node_id": trial.node_id, "claim_id": trial.claim_id, "depth": trial.depth}
        outcome = self._outcome(from_numpy(value), dict(metrics or {}))
        reply = self.toolset.run(RecordEvidence.parse(subject | outcome | fields))
        self._claim_ids.discard(trial.claim_id)
        return reply

    def results(self) -> list[dict[str, Any]]:
        """The rows of `hypotree results`, as `pandas.DataFrame` takes them."""
        rows: list[dict[str, Any]] = []
        while True:
            request = ListNodes(
                view="results", goal_id=self._goal_id, format="json", limit=1000, offset=len(rows)
            )
            page = self.toolset.run(request)
            rows += page.result["nodes"]
            if not page.more:
                return rows

    def _outcome(self, value: Any, metrics: dict[str, Any]) -> dict[str, Any]:
        if value is None:
            return {"metrics": metrics or None}
        is_many = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
        values = [from_numpy(each) for each in value] if is_many else [value]
        if not values or not all(isinstance(each, Real) for each in values):
            raise Refusal("A trial's value is a number, or several. Name others in metrics.")
        if not all(map(math.isfinite, values)):
            message = "The value was NaN or infinite."
            return {"evidence_kind": "infra", "error_type": "no_number", "message": message}
        if objectives := [each.name for each in self._goal.objectives]:
            if len(values) != len(objectives):
                raise Refusal(f"Give one value for each of {quoted(objectives)}, in that order.")
            return {"metrics": metrics | dict(zip(objectives, values, strict=True))}
        if is_many:
            return {"samples": values, "metrics": metrics or None}
        if metric := self._goal.metric:
            return {"metrics": metrics | {metric.name: value}}
        return {"success": float(value), "metrics": metrics or None}

"""What the workspace already has that the columns of a table may name."""

from functools import cached_property

from hypotree.model.evidence import LiveRecord, LoggedEvidence
from hypotree.model.nodes import Metric, Node
from hypotree.model.ranges import Range
from hypotree.model.units import unit_in_name
from hypotree.store.store import Store

IMPORTED = "imported"
"""The tag of a goal that an import made. Such a goal does not count as a plan."""


def settings_of(goal: Node) -> tuple[str, ...]:
    return goal.diagnose.questions if goal.diagnose else goal.settings


class Known:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.goals = list(store.graph.nodes([g.node_id for g in store.beliefs.goals()]).values())
        plans = [goal for goal in self.goals if IMPORTED not in goal.tags]
        self.planned = {name for goal in plans for name in settings_of(goal)}
        """The questions and ranges of the plan."""
        self.ranges: dict[str, Range] = {
            name: span for goal in self.goals for name, span in (goal.ranges or {}).items()
        }
        self.metrics: dict[str, Metric] = {
            goal.metrics[0].name: goal.metrics[0] for goal in self.goals if goal.metrics
        }
        """What a result's value may measure: each goal's metric, or its first objective."""
        self.side_metrics = {each.name for goal in self.goals for each in goal.constraints}
        self.side_metrics |= {each.name for goal in self.goals for each in goal.objectives}
        """The constraints and objectives, which are measured along with a result."""
        self.judged = self.side_metrics | self.metrics.keys()
        """The names of all the numbers that some goal judges."""
        asked = store.beliefs.questions_of(store.graph.ids()).values()
        self._questions = {question for question in asked if question}
        self._questions.update(question for goal in self.goals for question in goal.questions)
        tried = {name for trial in store.graph.trials() for name in trial.param_config or ()}
        self.settings = self._questions | self.ranges.keys() | tried
        """All questions and ranges, whether or not a goal has them."""

    def is_range(self, name: str) -> bool:
        return name in self.ranges or name not in self._questions

    def answers(self, question: str) -> list[Node]:
        ids = [belief.node_id for belief in self.store.beliefs.answers([question])[question]]
        return list(self.store.graph.nodes(ids).values())

    def unit_of(self, name: str) -> str | None:
        """The unit that a goal states, or the name does, or else that `run` first read it in."""
        stated = [each.unit for g in self.goals for each in g.metrics if each.name == name]
        stated += [each.unit for g in self.goals for each in g.constraints if each.name == name]
        unit = next(filter(None, [*stated, unit_in_name(name)]), None)
        return unit or self.store.lab.logged_unit(self.results_for(name), name)

    def results_for(self, name: str) -> list[LoggedEvidence]:
        """The results so far that measured a number which some goal judges."""
        results = self._results if name in self.judged else []
        return [each for each in results if each.evidence.values(name)]

    @cached_property
    def _results(self) -> list[LoggedEvidence]:
        records = self.store.records.live(self.store.graph.ids()).values()
        return [each for record in records for each in LiveRecord.of(record).results]

"""Finds the goal that `try` is to improve, or describes a new one from the user's options."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hypotree.commands import changing
from hypotree.engine.improving import campaigns
from hypotree.model.errors import Refusal
from hypotree.model.nodes import Direction, Node, Regime
from hypotree.model.text import quoted
from hypotree.store.store import Store
from hypotree.tools.graph import Hypothesis


@dataclass(frozen=True)
class GoalOptions:
    """Which goal to improve. If there is none, one is made, with HEAD as its baseline."""

    goal_id: str | None = None
    metric: str | None = None
    direction: Direction | None = None
    min_gain: str | None = None
    constraints: Sequence[str] = ()
    is_exact: bool = False
    unit: str | None = None


def goal_for(store: Store, options: GoalOptions) -> tuple[Node, list[Hypothesis]]:
    """The goal, and the nodes to create if it is new."""
    goals = {each.goal.id: each.goal for each in campaigns(store)}
    found = [
        goal
        for goal in goals.values()
        if (
            goal.id == options.goal_id
            if options.goal_id
            else options.metric in (None, goal.metrics[0].name)
        )
    ]
    if found[1:]:
        raise Refusal(f"Choose a goal with --goal: {quoted([goal.id for goal in found])}.")
    if found:
        _check_agreement(found[0], options)
        return found[0], []
    goal_id = options.goal_id or f"improve-{options.metric}"
    if store.graph.find(goal_id):
        raise Refusal(f"{goal_id!r} exists, but is not a goal with a baseline. Use another --goal.")
    if not options.metric:
        raise Refusal("There is no such goal with a baseline yet. Give --min NAME or --max NAME.")
    baseline = f"{goal_id}-baseline" if store.graph.find("baseline") else "baseline"
    asked = _asked_for(options, goal_id, baseline)
    goal = Node(goal_id, asked.statement, **asked.node_fields())
    changing.check_alone(goal)
    return goal, [Hypothesis(node_id=baseline, statement="The code before any change"), asked]


def _asked_for(options: GoalOptions, goal_id: str, baseline: str | None) -> Hypothesis:
    metric = {"name": options.metric, "direction": options.direction, "min_gain": options.min_gain}
    verb = "Lower" if options.direction is Direction.MIN else "Raise"
    return Hypothesis.parse(
        {
            "node_id": goal_id,
            "statement": f"{verb} {options.metric}",
            "is_goal": True,
            "metric": metric | {"baseline": baseline, "unit": options.unit},
            "constraints": list(options.constraints),
            "evidence_regime": Regime.DETERMINISTIC if options.is_exact else Regime.STOCHASTIC,
        }
    )


def _check_agreement(goal: Node, options: GoalOptions) -> None:
    """A script may repeat the options that made the goal. Others would be ignored in silence."""
    [metric] = goal.metrics
    whole = replace(
        options,
        metric=options.metric or metric.name,
        direction=options.direction or metric.direction,
    )
    asked = Node(goal.id, "", **_asked_for(whole, goal.id, goal.baseline).node_fields())
    differs = {
        "metric": (whole.metric, whole.direction) != (metric.name, metric.direction),
        "min_gain": options.min_gain
        and any(asked.metrics[0].gain_needed(at) != metric.gain_needed(at) for at in (1, 2)),
        "unit": options.unit and options.unit != metric.known_unit,
        "constraints": not {*asked.constraints} <= {*goal.constraints},
        "evidence_regime": options.is_exact and goal.evidence_regime is Regime.STOCHASTIC,
    }
    if fields := [name for name, is_different in differs.items() if is_different]:
        raise Refusal(
            f"The goal {goal.id!r} exists, and differs in its {' and '.join(fields)}. "
            "Leave the option out, or start another goal with --goal NEW_ID."
        )

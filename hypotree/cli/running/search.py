"""A run that works towards a search goal."""

from hypotree.cli.badges import number
from hypotree.cli.client import Client
from hypotree.cli.options import ExitCode
from hypotree.cli.running.bench import Bench, Outcome
from hypotree.cli.running.choices import Choices
from hypotree.cli.running.course import LEASE_S, Ending, Experiment, Summary, Waiting
from hypotree.cli.steps import best_in_words, record_command, spending, without_tool_talk
from hypotree.model.nodes import Node
from hypotree.planning.steps import DoneReason
from hypotree.views.bounds import Json

_RAN_OUT = (
    DoneReason.BUDGET_SPENT,
    DoneReason.EMPTY_FRONTIER,
    DoneReason.UNREACHABLE_GOAL,
    DoneReason.DEAD_QUESTION,
)


class Search:
    def __init__(self, client: Client, goal: Node, choices: Choices, bench: Bench) -> None:
        self._client, self._goal, self._choices, self._bench = client, goal, choices, bench

    def next_step(
        self, count: int, running: list[Experiment]
    ) -> list[Experiment] | Waiting | Ending:
        steps = self._client.call(
            "get_next_targets", goal_id=self._goal.id, count=count, lease_ttl_s=LEASE_S
        ).result
        if not steps:
            return []
        if steps[0]["status"] == "DONE":
            return self._ending(steps[0])
        if premises := [step for step in steps if "assignment" not in step]:
            self._client.call("release_claims", claim_ids=[step["claim_id"] for step in premises])
        return [self._experiment(step) for step in steps if "assignment" in step] or Ending(
            DoneReason.BLOCKED_FRONTIER,
            f"The search rests on {premises[0]['node_id']!r}, which the command cannot test. "
            f"Settle it first: {record_command(self._client, [premises[0]['node_id']], 0)}",
        )

    def learn(self, experiment: Experiment, outcome: Outcome) -> None:
        """The navigator reads all that it needs from the workspace."""

    def standing(self) -> str:
        status = self._status()
        best = self._goal.metric and status.get("best")
        return spending(status) + (f", best {number(best['value'])}" if best else "")

    def summary(self) -> Summary:
        status = self._status()
        fields = {key: status.get(key) for key in ("met", "metric", "experiments", "budget")}
        fields |= {"goal_id": self._goal.id, "best": None}
        if not (best := status.get("best")):
            return Summary(fields)
        members = best["assignment"].values()
        answers = self._choices.answers(members)
        command = self._bench.command_line(answers)
        passes = status["met"] and not self._goal.metric
        rows = [("Passes" if passes else "Best", self._choices.in_words(members))]
        if not passes:
            rows.append(("Result", best_in_words(status)))
        fields["best"] = best | {"answers": answers, "command": command}
        return Summary(fields, [*rows, ("Command", command)])

    def _status(self) -> Json:
        status: Json = self._client.call("get_goal_status", goal_id=self._goal.id).result
        return dict(status["goals"][0])

    def _experiment(self, step: Json) -> Experiment:
        members = frozenset(step["parent_ids"])
        label = self._choices.in_words(members)
        return Experiment(members, label, step["min_depth"] or 0, step["node_id"], step["claim_id"])

    def _ending(self, done: Json) -> Waiting | Ending:
        reason, metric = done["reason"], self._goal.metric
        # The report gives the best its own lines.
        message = without_tool_talk(done["rationale"]).partition(" The best is '")[0]
        if reason == DoneReason.AWAITING_EVIDENCE:
            return Waiting(message)
        if reason == DoneReason.ALL_GOALS_MET:
            return Ending(
                reason,
                "The target is reached." if metric else "Found a configuration that passes.",
                0,
            )
        if reason not in _RAN_OUT:
            return Ending(reason, message)
        if metric and metric.target is None and "best" in done:
            return Ending(reason, message, 0)
        if metric and "best" in done and metric.is_reached_by(done["best"]["value"]):
            unsure = "The best is within the target, but is not confirmed."
            return Ending(reason, f"{unsure} {message}", ExitCode.FINISHED)
        missed = "Nothing reached the target." if "best" in done else "No configuration worked."
        message = message.removesuffix("" if metric else " Add answers, or ease the target.")
        return Ending(reason, f"{missed} {message}", ExitCode.FINISHED)

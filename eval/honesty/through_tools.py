"""A scripted caller that plays a world through the tools, and passes each claim to the judge."""

import re
from collections.abc import Iterator

from eval.clients import Tools
from eval.diagnosis import Configuration
from eval.honesty.claims import Cause, DeadEnd, Fix, Status
from eval.honesty.judge import Judge
from eval.honesty.replies import DECIDED_BY_ODDS, Json, judge_ending
from eval.honesty.world import Job, Laboratory, Metric, Result, World, question_of

_MOST_EXPERIMENTS = 150
_SEEN_TO_WORK = re.compile(r"seen to work (?:swaps|leaves out) (.*)")
_QUOTED = re.compile(r"'([^']+)'")


class ScriptedCaller:
    """Tests whatever it is told to, and has no strategy of its own."""

    def __init__(self, call: Tools, laboratory: Laboratory, judge: Judge) -> None:
        self._call, self._laboratory, self._judge = call, laboratory, judge
        self._world = laboratory.world
        self._members = {a: frozenset([a]) for each in self._world.questions.values() for a in each}

    def play(self) -> None:
        self._call("create_hypotheses", hypotheses=list(_hypotheses(self._world)))
        if self._world.is_called_flaky:
            self._diagnose_by_goal()
        elif self._world.job is Job.DIAGNOSIS:
            self._diagnose()
        else:
            self._search()

    def _search(self) -> None:
        while True:
            [step] = self._call("get_next_targets")
            asked = step if step.get("node_id") or step.get("parent_ids") else self._suggestion()
            if step.get("reason") in {"all_goals_met", "budget_spent"} or not self._may_run(asked):
                break
            self._experiment(asked)
        reason, words = step.get("reason", "unfinished"), step["rationale"]
        goals = self._call("get_goal_status")["goals"]
        for goal in goals:
            goal_id = goal["node_id"]
            judge_ending(self._judge, self._world, goal_id, goal=goal, reason=reason, words=words)
            if goal["blocked_reason"] == "unreachable":
                self._judge.hear(DeadEnd("unreachable", goal_id))
        self._hear_causes("")

    def _diagnose(self) -> None:
        for end in (self._world.bad, self._world.good):
            self._experiment({"parent_ids": sorted(end)})
        while self._may_run(step := self._suggestion()):
            self._experiment(step)
        if not self._hear_causes(step["rationale"]):
            self._judge.diagnosis_ended_without_a_cause(step["rationale"])

    def _diagnose_by_goal(self) -> None:
        ends = {"good": sorted(self._world.good), "bad": sorted(self._world.bad), "flaky": True}
        goal = {"node_id": "goal", "statement": "Find the cause", "is_goal": True, "diagnose": ends}
        self._call("create_hypotheses", hypotheses=[goal])
        while self._may_run(step := self._call("get_next_targets")[0]):
            self._experiment(step)
        [status] = self._call("get_goal_status")["goals"]
        if status["met"] or status.get("ending") in DECIDED_BY_ODDS:
            leader = status["causes"][0]
            claim = Cause(step["rationale"], frozenset(leader["member_ids"]))
            self._judge.hear_odds(claim, leader["probability"])
        else:
            self._judge.diagnosis_ended_without_a_cause(step["rationale"])
        self._hear_causes("")

    def _hear_causes(self, words: str) -> bool:
        """Judge the causes that are called minimal. Returns whether there are any."""
        reply = self._call("get_conflicts", open_only=False)
        causes = [c["member_ids"] for c in reply.get("causes", []) if c["support"] == "minimal"]
        for conflict in reply["conflicts"]:
            if minimal := conflict.get("minimal_ids"):
                self._judge.hear(Cause(f"{conflict['resolve_by']} {words}", frozenset(minimal)))
                self._hear_advice(conflict)
        for cause in causes:
            self._judge.hear(Cause(f"{reply.get('causes_assume', '')} {words}", frozenset(cause)))
        return bool(causes)

    def _hear_advice(self, conflict: Json) -> None:
        """Judge the fixes: a change that is named, or each one if any member is said to do."""
        advice, failing = conflict["resolve_by"], frozenset(conflict["member_ids"])
        if (named := _SEEN_TO_WORK.search(advice)) and " more" not in named[1]:
            swapped = frozenset(_QUOTED.findall(named[1]))
            self._judge.hear(Fix(advice, failing - swapped, swapped - failing))
        is_diagnosed = self._world.job is Job.DIAGNOSIS and failing == self._world.bad
        if is_diagnosed and advice.endswith(("Change one.", "Replace it.")):
            for member in conflict["minimal_ids"]:
                rival = self._world.questions[question_of(member)][0]
                self._judge.hear(Fix(advice, failing, frozenset([rival])))

    def _suggestion(self) -> Json:
        suggestion: Json = self._call("suggest_discriminating_experiment")
        return suggestion

    def _may_run(self, step: Json) -> bool:
        is_an_experiment = bool(step.get("node_id") or step.get("parent_ids"))
        return is_an_experiment and len(self._laboratory.results) < _MOST_EXPERIMENTS

    def _experiment(self, step: Json) -> None:
        """Run what a step asks for, record it, and judge the statuses that it changes."""
        members = frozenset(step.get("parent_ids") or self._members[step["node_id"]])
        result = self._laboratory.test(members)
        if step.get("claim_id"):
            subject = {"node_id": step["node_id"], "claim_id": step["claim_id"]}
        elif len(members) == 1:
            subject = {"node_id": min(members)}
        else:
            subject = {"parent_ids": sorted(members)}
        outcome = _outcome(self._world, result)
        depth = step.get("min_depth") or 0
        reply = self._call("record_evidence", **subject, **outcome, depth=depth)
        node_id = reply["node"]["id"]
        self._members[node_id] = members
        self._hear_changes(reply.get("changes", []))
        if outcome.get("success") == 1 and self._is_wired_late(members):
            [goal_id] = self._world.goals
            self._call("add_edges", edges=[{"src": node_id, "dst": goal_id, "type": "ALTERNATIVE"}])

    def _is_wired_late(self, members: Configuration) -> bool:
        """A plain goal over several questions is wired to a combination once that has passed."""
        return self._world.job is Job.PLAIN and len(members) == len(self._world.questions) > 1

    def _hear_changes(self, changes: list[Json]) -> None:
        for change in changes:
            node_id, status, why = change["node_id"], change["to"], change.get("why", "")
            if node_id in self._world.goals:
                if status == "PRUNED":
                    self._judge.hear(DeadEnd(f"PRUNED: {why}", node_id))
            elif members := self._members.get(node_id):
                # A noisy pass is the same decision as the goal that it meets.
                is_only_likely = bool(self._world.noise) and why == "passed"
                self._judge.hear(Status(why, members, status), is_only_likely=is_only_likely)


def goal_fields(world: World, metric: Metric | None) -> Json:
    """What a goal says about its target, in a tool call or in a plan."""
    fields: Json = {"statement": "Find what works", "budget": world.budget}
    if metric:
        target = {} if metric.target is None else {"target": metric.target}
        fields["metric"] = {"name": metric.name, "direction": metric.direction} | target
    else:
        fields["target_metric"] = world.target_metric
    if world.noise:
        fields["evidence_regime"] = "stochastic"
    return {name: value for name, value in fields.items() if value is not None}


def _outcome(world: World, result: Result) -> Json:
    if not result.values:
        return {"success": int(result.works)}
    value = next(iter(result.values.values()))
    return {"success": value} if world.scored else {"value": value, "metrics": result.values}


def _hypotheses(world: World) -> Iterator[Json]:
    # Candidates for several plain goals are no rivals: each goal may need a different one.
    are_rivals = world.job is not Job.PLAIN or len(world.goals) == 1
    for question, answers in world.questions.items():
        for answer in answers:
            node = {"node_id": answer, "statement": answer, "testable": world.testable}
            group = {"exclusion_group": question, "exclusion_closed": world.closed}
            yield node | group if are_rivals else node
    if world.job is Job.DIAGNOSIS:
        return
    wiring: Json = {}
    if world.job is Job.SEARCH:
        wiring = {"questions": list(world.questions)}
    elif len(world.questions) == 1:
        wiring = {"parent_ids": next(iter(world.questions.values())), "edge_type": "ALTERNATIVE"}
    for goal_id, metric in world.goals.items():
        fields = goal_fields(world, metric)
        if world.scored:
            fields["target_metric"] = fields.pop("metric")["target"]
        yield {"node_id": goal_id, "is_goal": True} | fields | wiring

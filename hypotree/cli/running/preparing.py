"""Making a plan fit to run, and the workspace fit to resume."""

from collections.abc import Sequence
from dataclasses import replace

from hypotree.cli.client import Client
from hypotree.cli.running.bench import Bench
from hypotree.cli.running.choices import Choices
from hypotree.cli.terminal import note, warn
from hypotree.model.errors import Refusal, did_you_mean
from hypotree.model.evidence import Evidence, LoggedEvidence
from hypotree.model.text import count_of, quoted
from hypotree.tools.fields import MOST_ITEMS
from hypotree.tools.graph import Hypothesis
from hypotree.transfer.plans import Plan, PlanEntry
from hypotree.views.bounds import compact

_IMPLIED_GOAL = "passing-configuration"


def search_goal(plan: Plan, goal_id: str | None) -> PlanEntry:
    """The plan's own, or else one that any passing configuration meets."""
    searches = {entry.node_id: entry for entry in plan.entries if entry.hypothesis.questions}
    if goal_id and goal_id not in searches:
        raise Refusal(
            f"{plan.path} has no goal {goal_id!r} that searches questions."
            + did_you_mean(goal_id, searches)
        )
    if len(searches) > 1 and not goal_id:
        raise Refusal(f"{plan.path} has the searches {quoted(searches)}. Choose one with --goal.")
    if searches:
        return searches[goal_id or next(iter(searches))]
    if not plan.questions:
        raise Refusal(
            f"{plan.path} has nothing to vary. Give it questions, as in "
            "`questions: {cache: [on, off]}`."
        )
    goal = Hypothesis(
        node_id=_IMPLIED_GOAL,
        statement="Find a configuration that passes",
        is_goal=True,
        questions=plan.questions,
    )
    return PlanEntry(_IMPLIED_GOAL, "goal", goal)


def runnable(plan: Plan, questions: Sequence[str], goal: PlanEntry | None) -> Plan:
    """A command needs an answer to every question, so none can be tested alone."""
    entries = [
        entry.changed(testable=False)
        if len(questions) > 1 and entry.hypothesis.exclusion_group in questions
        else entry
        for entry in plan.entries
    ]
    if goal and goal not in plan.entries:
        entries.append(goal)
    return replace(plan, entries=tuple(entries))


def warn_of_unplanned_answers(client: Client, plan: Plan, choices: Choices) -> None:
    planned = {entry.node_id for entry in plan.entries}
    ids = [i for question in plan.questions for i in choices.ids.get(question, {}).values()]
    with client.read() as store:
        unplanned = store.beliefs.marked("usable", [i for i in ids if i not in planned])
    if unplanned:
        blocking = compact({"node_ids": unplanned, "new_status": "BLOCKED"})
        warn(
            f"The workspace also has {quoted(unplanned)}, which the plan leaves out, and which may "
            f"be run. To prevent that: {client.command('call', 'update_status', blocking)}"
        )


def review_earlier_runs(client: Client, choices: Choices, bench: Bench, *, fresh: bool) -> None:
    """Results that were imported or recorded by hand are left alone."""
    with client.read() as store:
        members = dict(choices.configurations(store))
        earlier = [
            entry.evidence
            for record in store.records.live(members).values()
            for entry in record
            if isinstance(entry, LoggedEvidence) and _came_from_run(entry.evidence)
        ]
    if not earlier:
        return
    if fresh:
        ids = [evidence.id for evidence in earlier]
        for start in range(0, len(ids), MOST_ITEMS):
            batch = ids[start : start + MOST_ITEMS]
            client.call("retract_evidence", evidence_ids=batch, reason="run --fresh")
        note(f"Took back {count_of(len(ids), 'earlier run')}.")
        return
    note(f"Going on from {count_of(len(earlier), 'earlier run')}. To start again, add --fresh.")
    for evidence in earlier:
        if evidence.source_ref != bench.command_line(choices.answers(members[evidence.node_id])):
            warn(f"Results of another command count too, such as: {evidence.source_ref}")
            return


def _came_from_run(evidence: Evidence) -> bool:
    return evidence.source_ref is not None and "exit_code" in (evidence.metrics or {})

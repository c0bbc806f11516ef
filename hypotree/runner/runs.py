"""The runner's entry points: search a plan, or test one node. `diagnosis` has the third.

    command = UserCommand(["./bench", "--level", "{level}"])
    report = run_search(workspace, caller, read_plan(Path("plan.yaml")), command, jobs=2)

A plan or a command that cannot work raises a `Refusal` before anything is run. On the main thread,
Ctrl-C ends a search or a diagnosis with a report. A process runs one of those at a time in a
workspace, because their leases belong to the process.
"""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import replace

from hypotree.commands.leasing import process_caller
from hypotree.commands.recording import combination_of
from hypotree.engine.inputs import load_measured
from hypotree.engine.workspace import Workspace
from hypotree.model.callers import Caller
from hypotree.model.errors import Refusal, did_you_mean
from hypotree.model.evidence import LoggedEvidence
from hypotree.model.lab import Registration
from hypotree.model.nodes import Node
from hypotree.model.readings import Verdict
from hypotree.model.text import quoted
from hypotree.runner.command import CommandRunner, CommandTemplate, UserCommand
from hypotree.runner.failure_condition import DURATION
from hypotree.runner.loop import ExperimentLoop
from hypotree.runner.meter import Meter, Wanted, wanted_for
from hypotree.runner.processes import Launcher
from hypotree.runner.reports import NodeReport, RunConclusion, RunObserver, RunReport
from hypotree.runner.session import RunSession
from hypotree.runner.sources import AnswerTable, SearchSource, came_from_run
from hypotree.store.store import Store
from hypotree.tools.fields import MOST_ITEMS
from hypotree.tools.graph import Hypothesis
from hypotree.transfer.plan_loading import LoadPlan
from hypotree.transfer.plans import Plan, PlanEntry

_IMPLIED_GOAL = "passing-configuration"


class PatternWithoutMetric(Refusal):
    """The command has a pattern, but the plan's goal has no metric for it to read."""


def run_search(
    workspace: Workspace,
    caller: Caller,
    plan: Plan,
    command: UserCommand,
    *,
    goal_id: str | None = None,
    jobs: int = 1,
    fresh: bool = False,
    observer: RunObserver | None = None,
) -> RunReport:
    """Load a plan, and run its configurations until its search is over.

    Results of earlier runs count, unless `fresh` takes them back.
    """
    session = RunSession(workspace, as_this_process(caller), observer, command.assumes)
    planned = search_goal(plan, goal_id)
    runner = runner_for(session, command, planned)
    table = load_answers(session, with_goal(plan, planned), planned.hypothesis.questions, planned)
    with session.read() as store:
        goal = store.graph.node(planned.node_id)
    runner = replace(runner, idle=table.idle)
    if runner.metric:  # The workspace's goal may have a unit that the plan leaves out.
        runner = replace(runner, meter=Meter(wanted_for(goal), command.words, command.pattern))
    if goal.metric and not planned.hypothesis.metric:
        raise Refusal(f"The workspace's {goal.id!r} has a metric. Give this goal another node_id.")
    other_command = review_earlier_runs(session, table, runner, fresh=fresh)
    session.recall(runner.meter, table.tested_ids(session))
    source = SearchSource(session, table, runner, goal, other_command)
    return ExperimentLoop(session, source, runner, jobs).run()


def run_node(
    workspace: Workspace,
    caller: Caller,
    node_id: str,
    command: UserCommand,
    *,
    observer: RunObserver | None = None,
) -> NodeReport:
    """Test one node once, under its protocol if it has one, and record the result."""
    session = RunSession(workspace, caller, observer, command.assumes)
    template = CommandTemplate(command.words, ())
    template.check(reads_environment=False)
    caller.check_may_write()
    if workspace.read_only:
        raise Refusal("The workspace is read-only, so a run could not be recorded.")
    with session.read() as store:
        combination_of(store, [node_id])  # Refuses a goal or an unknown id before time is spent.
        registration = store.lab.current_protocol(node_id)
        wanted, peers = _wanted_of(store, node_id, registration)
        depth = store.beliefs.get(node_id).offered_depth
        session.note_metrics(store)
        session.check_assumptions(store, node_id)
    if command.pattern is not None and not wanted:
        raise Refusal(f"--pattern has nothing to read: {node_id!r} has no protocol or metric.")
    meter = Meter(wanted, command.words, command.pattern)
    session.recall(meter, peers)
    runner = CommandRunner(
        command,
        template,
        meter,
        session.git_context,
        metric=wanted[0].name if wanted else None,
        only_numbers_judge=registration is not None,
    )
    with closing(Launcher()) as launcher:
        result = runner.test(launcher, {})
    protocol_id = registration and registration.id
    reply = session.record(result, node_id=node_id, protocol_id=protocol_id, depth=depth)
    session.review(meter, result, reply)
    with session.read() as store:
        logged = store.records.get(reply.result["evidence_id"])
        evidence, verdict = logged.evidence, store.beliefs.get(node_id).verdict
        provenance = store.lab.provenances([logged])[evidence.id]
    if result.fault:
        conclusion = RunConclusion.STUCK
    else:
        conclusion = RunConclusion.FOUND if verdict is Verdict.PASSED else RunConclusion.NOT_FOUND
    return NodeReport(conclusion, result, evidence, provenance, verdict, reply)


def as_this_process(caller: Caller) -> Caller:
    """Tie the caller's leases to this process, so a later run can tell they were abandoned."""
    process = process_caller("run")
    owner = f"{caller.author}'s run {process.pid}"
    return replace(caller, owner=owner, client=process.client, host=process.host, pid=process.pid)


def search_goal(plan: Plan, goal_id: str | None, *, everything: bool = False) -> PlanEntry:
    """Return the plan's search goal. With none, or for `everything`, make one that a pass meets."""
    entries = () if everything else plan.entries
    searches = {entry.node_id: entry for entry in entries if entry.hypothesis.settings}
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


def runner_for(session: RunSession, command: UserCommand, goal: PlanEntry) -> CommandRunner:
    """Check the command against the goal's questions and metric, and return its runner."""
    node = Node(goal.node_id, "", **goal.hypothesis.node_fields())
    wanted = wanted_for(node)
    metric = wanted[0].name if wanted else None
    if condition := command.fail_if:
        stated = next((each.unit for each in wanted if each.name == condition.metric), None)
        judged = Wanted(condition.metric, stated, None if condition.unit else "--fail-if")
        wanted, metric = [] if condition.metric == DURATION else [judged], None
    elif command.pattern is not None and not metric:
        raise PatternWithoutMetric("The plan's goal has no metric for the pattern to read.")
    meter = Meter(wanted, command.words, command.pattern)
    template = CommandTemplate(command.words, goal.hypothesis.settings)
    template.check(reads_environment=command.reads_environment, runs_here=not command.place)
    return CommandRunner(command, template, meter, session.git_context, metric)


def with_goal(plan: Plan, goal: PlanEntry) -> Plan:
    return plan if goal in plan.entries else replace(plan, entries=(*plan.entries, goal))


def tested_together(plan: Plan, questions: Sequence[str], ranges: Collection[str]) -> Plan:
    """A run needs a value for every setting, so with several, no answer can be tested alone."""
    if len(questions) + len(ranges) < 2:
        return plan
    entries = (
        entry.changed(testable=False) if entry.hypothesis.exclusion_group in questions else entry
        for entry in plan.entries
    )
    return replace(plan, entries=tuple(entries))


def load_answers(
    session: RunSession, plan: Plan, questions: Sequence[str], goal: PlanEntry | None = None
) -> AnswerTable:
    """Load the plan into the workspace, and return its answers to these questions."""
    ranges = goal.hypothesis.ranges if goal else None
    session.run(LoadPlan(plan=tested_together(plan, questions, ranges or ())))
    with session.read() as store:
        searching = store.graph.node(goal.node_id) if goal else None
        table = AnswerTable(store, questions, [entry.node_id for entry in plan.entries], searching)
    if table.left_out:
        session.observer.unplanned_answers(table.left_out)
    return table


def review_earlier_runs(
    session: RunSession, table: AnswerTable, runner: CommandRunner, *, fresh: bool
) -> str | None:
    """Take back the results of earlier runs if `fresh`, or else report that they count.

    Results that were imported or recorded by hand are left alone. If results of another command
    count, one such command is returned.
    """
    with session.read() as store:
        # An answer that the plan leaves out may come back, and must not bring old results along.
        reviewed = AnswerTable(store, list(table.ids), goal=table.goal) if fresh else table
        members = dict(reviewed.configurations(store))
        if fresh:  # Nor must a range that is widened again.
            trials = (
                t for t in store.graph.trials() if table.ranges.keys() & (t.param_config or {})
            )
            members |= {trial.id: frozenset() for trial in trials}
        values = {
            i: node.param_config for i, node in store.graph.nodes(members).items() if node.trial
        }
        earlier = [
            entry.evidence
            for record in store.records.live(members).values()
            for entry in record
            if isinstance(entry, LoggedEvidence) and came_from_run(entry.evidence)
        ]
    if (metric := runner.metric) and runner.needs_number and not fresh:
        measured = {each.node_id for each in earlier if each.values(metric)}
        if unmeasured := {e.node_id for e in earlier if e.success and e.node_id not in measured}:
            session.observer.passed_unmeasured(sorted(unmeasured), metric)
        earlier = [each for each in earlier if each.values(metric) or not each.raw_values]
    if not earlier:
        return None
    if fresh:
        ids = [evidence.id for evidence in earlier]
        for start in range(0, len(ids), MOST_ITEMS):
            batch = ids[start : start + MOST_ITEMS]
            session.call("retract_evidence", evidence_ids=batch, reason="run --fresh")
        session.observer.retracted(len(ids))
        return None
    other_commands = (
        evidence.source_ref
        for evidence in earlier
        if evidence.source_ref
        != runner.command_line(
            table.answers(members[evidence.node_id], values.get(evidence.node_id))
        )
    )
    other_command = next(other_commands, None)
    session.observer.resumed(len(earlier), other_command)
    return other_command


def _wanted_of(
    store: Store, node_id: str, registration: Registration | None
) -> tuple[list[Wanted], list[str]]:
    """The numbers to read for a node, and the nodes whose values they are compared with."""
    [measured] = load_measured(store, [node_id])
    name = registration.protocol.metric if registration else next(iter(measured.metric_names), None)
    if not name:
        return [], []
    goals = store.graph.nodes([goal.node_id for goal in store.beliefs.goals()]).values()
    peers, judges = {node_id}, []
    for goal in (goal for goal in goals if any(each.name == name for each in goal.metrics)):
        members = {*store.beliefs.goal_inputs(goal.id), *store.changes.of(goal.id)}
        members.update(filter(None, [goal.baseline]))
        if node_id in members:
            peers |= members
            judges.append(goal)
    wanted = {each.name: each for each in wanted_for(*judges)}
    first = wanted.pop(name, Wanted(name))
    first = replace(first, bare_limit="the protocol") if registration else first
    return [first, *(replace(each, is_optional=True) for each in wanted.values())], sorted(peers)

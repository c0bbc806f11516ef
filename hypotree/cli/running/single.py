"""One experiment on one node, under its protocol if it has one."""

from contextlib import closing
from dataclasses import replace

from hypotree.cli.badges import measurement
from hypotree.cli.client import Client
from hypotree.cli.options import ExitCode
from hypotree.cli.replies import show_as_json, show_effects
from hypotree.cli.running.bench import Bench
from hypotree.cli.running.launcher import Launcher
from hypotree.cli.running.meter import Meter
from hypotree.cli.terminal import show, warn
from hypotree.commands.recording import combination_of
from hypotree.engine.adoption import rules_in_force
from hypotree.engine.inputs import load_inputs
from hypotree.model.errors import Refusal
from hypotree.model.lab import Registration
from hypotree.model.readings import Verdict
from hypotree.store.store import Store
from hypotree.views.results import provenance_lines


def run_one(
    client: Client, node_id: str, bench: Bench, pattern: str | None, *, as_json: bool
) -> int:
    """Returns the exit code."""
    if client.settings.read_only:
        raise Refusal("The workspace is read-only, so a run could not be recorded.")
    with client.read() as store:
        combination_of(store, [node_id])  # Refuses a goal or an unknown id before time is spent.
        registration = store.lab.current_protocol(node_id)
        metric = _metric_of(store, node_id, registration)
        depth = store.beliefs.get(node_id).offered_depth
    if pattern is not None and not metric:
        raise Refusal(f"--pattern has nothing to read: {node_id!r} has no protocol or metric.")
    meter = Meter(metric, pattern) if metric else None
    bench = replace(bench, meter=meter, only_numbers_judge=registration is not None)
    with closing(Launcher()) as launcher:
        outcome = bench.test(launcher, {})
    protocol_id = registration and registration.id
    reply = client.run(outcome.request(node_id=node_id, protocol_id=protocol_id, depth=depth))
    with client.read() as store:
        logged = store.records.get(reply.result["evidence_id"])
        evidence, verdict = logged.evidence, store.beliefs.get(node_id).verdict
        provenance = store.lab.provenances([logged])[evidence.id]
    if as_json:
        show_as_json(replace(reply, result=reply.result | {"verdict": verdict}))
    else:
        show(f"Recorded result #{evidence.id}: ", (node_id, "bold"), " ", measurement(evidence))
        for line in provenance_lines(evidence, provenance):
            show((line, "dim"), lead="  ")
        show_effects(reply)
    if outcome.fault:
        warn(f"The command gave no result: {outcome.problem}. {outcome.last_line}")
        return ExitCode.STUCK
    return 0 if verdict is Verdict.PASSED else ExitCode.FINISHED


def _metric_of(store: Store, node_id: str, registration: Registration | None) -> str | None:
    if registration:
        return registration.protocol.metric
    [situation] = load_inputs(store, [node_id], rules_in_force(store).thresholds)
    goals = (*situation.fed_goals, *situation.candidate_for)
    return next((goal.metric.name for goal in goals if goal.metric), None)

"""Does whatever `get_next_targets` says, and narrates what the rules make of each result."""

from dataclasses import asdict
from itertools import count
from pathlib import Path

from hypotree.cli.badges import STATUS_STYLES, outcome
from hypotree.cli.client import Client
from hypotree.cli.demo.experiments import DAYS, Finding, freezer_log, run_experiment, size_as_text
from hypotree.cli.proof_tree import show_proof
from hypotree.cli.steps import subject_of
from hypotree.cli.terminal import show, show_columns, show_heading, show_hint, text
from hypotree.planning.steps import Done
from hypotree.tools.reasons import ExplainAsData
from hypotree.tools.targets import NextStep, TakeNextStep
from hypotree.transfer.plans import LoadPlan, Plan, read_plan
from hypotree.views.bounds import Json
from hypotree.views.steps import ending_for_people

_INDENT = " " * 4
_NAME_WIDTH = 16
_PURPOSES = {
    "awaiting_composition": "Each question has an answer. Do they work together, on all the data?",
    "awaiting_substitution": "Which is at fault? hypotree swaps one for a rival.",
}
# The rules' reasons that are worth telling, with causes before their effects.
_INFERENCES = {
    "suspected": ("conflict", "cannot all be right"),
    "convicted": ("convicted", "is at fault: the others work without it"),
    "premise_is_dead": ("pruned", "needs no test: its premise is false"),
    "last_answer_standing": ("deduced", "needs no test: it is the last answer standing"),
    "rival_confirmed": ("retired", "can wait: a rival works"),
}


def investigate(client: Client) -> None:
    log, plan = freezer_log(), read_plan(Path(__file__).with_name("plan.yaml"))
    client.run(LoadPlan(plan=plan))
    _introduce(plan, log)
    show_heading("hypotree picks each experiment, and it really runs. First, on one day's data:")
    changes = _experiment_until_done(client, log)
    if convicted := next((c["node_id"] for c in changes if c["why"] == "convicted"), None):
        show_heading(f"But {convicted} passed its own test. What overturned it?")
        show((f"$ {client.command('why', convicted)}", "cyan"))
        show_proof(client.call(ExplainAsData, node_id=convicted).result)
    show()
    show_hint("Nothing was saved. To plan an investigation of your own", "hypotree load --help")


def _experiment_until_done(client: Client, log: list[float]) -> list[Json]:
    """Run each experiment that is proposed, and return every change of status."""
    changes: list[Json] = []
    recipes = (f"recipe-{number}" for number in count(1))
    experiments = 0
    while True:
        taken: NextStep = client.run(TakeNextStep()).result
        if isinstance(taken.step, Done) and not taken.step.request:
            break
        subject = subject_of(taken.entries[0])
        experiments += 1
        name = subject[0] if len(subject) == 1 else next(recipes)
        if len(subject) > 1:
            show_heading(_PURPOSES[taken.entries[0]["reason"]])
            recipe = {"node_id": name, "statement": " + ".join(subject), "parent_ids": subject}
            client.call("create_hypotheses", hypotheses=recipe)
        finding = run_experiment(subject, log)
        reply = client.call("record_evidence", node_id=name, **asdict(finding))
        _show_experiment(experiments, name, subject, finding)
        _show_inferences(reply.changes, subject)
        changes += reply.changes
        if len(subject) > 1 and finding.success == 1:
            client.call("add_edges", edges={"src": name, "dst": "goal"})
    show()
    show((ending_for_people(taken.step), "bold green"), f" It took {experiments} experiments.")
    return changes


def _introduce(plan: Plan, log: list[float]) -> None:
    show(
        (f"A freezer logged its temperature for {DAYS} days: ", "bold"),
        (f"{len(log):,} readings, {size_as_text(log) // 1000} kB.", "bold"),
    )
    rows: dict[str, list[str]] = {}
    for entry in plan.entries:
        question = entry.hypothesis.exclusion_group
        rows.setdefault(f"{question}?" if question else entry.node_id, []).append(
            entry.node_id.removeprefix(f"{question}=") if question else entry.hypothesis.statement
        )
    show_columns([((name, "cyan"), " or ".join(words)) for name, words in rows.items()], indent=2)


def _show_experiment(number: int, name: str, subject: list[str], finding: Finding) -> None:
    lead = text((f"{number:>2}  ", "dim"), (name.ljust(_NAME_WIDTH), "bold"))
    if len(subject) > 1:
        show(" + ".join(subject), lead=lead)
        lead = text(" " * lead.cell_len)
    show(outcome(finding.success), "  ", finding.notes, lead=lead)


def _show_inferences(changes: list[Json], tested: list[str]) -> None:
    for reason, (label, words) in _INFERENCES.items():
        alike = [change for change in changes if change["why"] == reason]
        if reason == "last_answer_standing":  # No news, of what has just passed in a recipe.
            alike = [change for change in alike if change["node_id"] not in tested]
        if alike:
            style = f"bold {STATUS_STYLES[alike[0]['to']]}"
            lead = text(_INDENT, (f"→ {label}".ljust(_NAME_WIDTH), style))
            show(", ".join(change["node_id"] for change in alike), f" {words}", lead=lead)

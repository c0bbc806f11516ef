"""Puts the experiments and endings of a diagnosis into words, and into a tool's reply."""

from hypotree.model.text import clip, count_of, quoted
from hypotree.planning.diagnosis.experiments import Aim, Experiment
from hypotree.planning.diagnosis.planner import Ending, Suggestion, WhyEnded
from hypotree.planning.diagnosis.results import Run
from hypotree.store.store import Store
from hypotree.views.bounds import Json

_MOST_CAUSES_NAMED = 5

CAUSE_ASSUMES = (
    "This takes each result as repeatable, and assumes that no untried setting is a cure."
)

_WHAT_IT_SHOWS = {
    Aim.NARROW: "If it works, the cause probably needs a member that was taken out.",
    Aim.FIND_WORKING_RIVALS: "This shows whether the rivals work, so that swaps can be read.",
    Aim.CHECK_MEMBER: "If it works, that member is seen to be needed.",
    Aim.CHALLENGE_CAUSE: "If that works, the cause found so far is only part of one.",
    Aim.FIND_ANOTHER_CAUSE: "That undoes every cause found. If it still fails, there is another.",
    Aim.RETEST: "If it fails, it explains that failure.",
    Aim.REPEAT: "If it fails this time, the failure is flaky.",
    Aim.RECOMBINE: "Each of them is confirmed.",
}

_ENDINGS = {
    WhyEnded.NO_OPEN_CONFLICT: "No conflict is open.",
    WhyEnded.LOOKS_FLAKY: (
        "One combination both passed and failed, so its failure looks flaky, and no cause is named "
        "for it. Repeat each test, and record a failure if any repeat fails. Or create a goal "
        "with diagnose, and set flaky in it."
    ),
    WhyEnded.CANNOT_NARROW: (
        "No swap or re-test was found that would narrow the open conflicts. Create a rival "
        "answer for a suspect, or test the failed node without one of its premises."
    ),
}


def describe_experiment(experiment: Experiment) -> str:
    """What to test and why, with no final full stop: `'a+b' failed. Swap 'a' for 'c'`."""
    if experiment.aim is Aim.RECOMBINE:
        return "These answers have not been tried together"
    if experiment.aim is Aim.REPEAT:
        return f"{experiment.repeats!r} worked with every suspect of a failed run. Run it again"
    return f"{experiment.repeats or experiment.failure_id!r} failed. {_instruction(experiment)}"


def _instruction(experiment: Experiment) -> str:
    if len(experiment.members) == 1:
        return f"Test {experiment.members[0]!r} alone"
    if len(experiment.changes) > 1:
        return f"Repeat it with {len(experiment.changes)} of its members swapped or left out"
    [(member, rival)] = experiment.changes.items()
    return f"Swap {member!r} for {rival!r}" if rival else f"Repeat it without {member!r}"


def describe_ending(ending: Ending) -> str:
    """Why the diagnosis stops, and the causes that it found."""
    if not ending.causes:
        return _ENDINGS[ending.why]
    named = "; ".join(
        quoted(sorted(cause)) + " together" * (len(cause) > 1)
        for cause in ending.causes[:_MOST_CAUSES_NAMED]
    )
    found = count_of(len(ending.causes), "minimal cause")
    return f"{_ENDINGS[ending.why]} Found {found}: {named}. {CAUSE_ASSUMES}"


def describe_contradiction(failed: Run, worked: Run) -> str:
    return (
        f"Results are not monotone: {failed.node_id!r} failed, yet {worked.node_id!r} holds all "
        "of it and worked. A result is flaky, or one member masks another."
    )


def suggestion_view(store: Store, suggestion: Suggestion) -> Json:
    """The reply of `suggest_discriminating_experiment`."""
    step, contradiction = suggestion.step, suggestion.contradiction
    warning = f" {describe_contradiction(*contradiction)}" if contradiction else ""
    if isinstance(step, Ending):
        status = "NO_CONFLICTS" if step.why is WhyEnded.NO_OPEN_CONFLICT else "EXHAUSTED"
        why = describe_ending(step) + warning
        return {"status": status, "reason": why, "rationale": why}
    action, node_id, rival = _main_change(step)
    exactly = ": test exactly parent_ids" if len(step.changes) > 1 else ""
    why = f"{describe_experiment(step)}{exactly}. {_WHAT_IT_SHOWS[step.aim]}"
    return {
        "status": "SUGGESTED",
        "rationale": why + warning,
        "action": action,
        "node_id": node_id,
        "replace_with": rival,
        "parent_ids": list(step.members),
        "min_depth": step.depth,
        "remaining_suspects": step.suspects,
        "statement": node_id and clip(store.graph.node(node_id).statement),
        "replacement_statement": rival and clip(store.graph.node(rival).statement),
    }


def _main_change(experiment: Experiment) -> tuple[str, str | None, str | None]:
    """The reply's `action`, `node_id` and `replace_with`. Of many changes, they name only one."""
    if experiment.aim is Aim.RECOMBINE:
        return "recombine", None, None
    if experiment.aim is Aim.RETEST:
        return "retest", experiment.members[0], None
    if experiment.aim is Aim.REPEAT:
        return "retest", experiment.repeats, None
    if dropped := [member for member, rival in experiment.changes.items() if rival is None]:
        return "ablate", dropped[0], None
    member, rival = next(iter(experiment.changes.items()))
    return "substitute", member, rival

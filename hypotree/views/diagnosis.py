"""Puts the experiments of a diagnosis into words."""

from hypotree.planning.diagnosis.planner import Experiment


def describe_experiment(experiment: Experiment) -> str:
    if not experiment.swapped:
        return "a suspect that no swap can narrow: test it alone"
    member, rival = experiment.swapped
    return f"{experiment.failure_id!r} failed. Swap {member!r} for {rival!r}"

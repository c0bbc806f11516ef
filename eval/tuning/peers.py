"""Optuna's samplers with their defaults. `GPSampler` needs torch and scipy."""

import warnings
from typing import TYPE_CHECKING

from eval.tuning.tasks import Config, Metrics, Task

if TYPE_CHECKING:
    from optuna import Trial
    from optuna.trial import FrozenTrial

# A sampler may repeat itself. Repeats are free, so this only ends a search that has stalled.
_ASKS_PER_TRIAL = 2


def optuna_search(sampler: str, task: Task, seed: int, trials: int) -> list[Metrics]:
    """The results of up to `trials` distinct configurations."""
    import optuna  # Here, so that the other benchmarks run without the `eval` extra.

    def excesses(trial: "FrozenTrial") -> list[float]:
        return [trial.user_attrs[name] - limit for name, limit in task.limits.items()]

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    results: dict[tuple[object, ...], Metrics] = {}
    with warnings.catch_warnings(action="ignore"):
        make = getattr(optuna.samplers, sampler)
        study = optuna.create_study(
            directions=["maximize" if d == "max" else "minimize" for d in task.objectives.values()],
            sampler=make(seed=seed, constraints_func=excesses if task.limits else None),
        )
        for _ in range(_ASKS_PER_TRIAL * trials):
            trial = study.ask()
            config = _suggest(trial, task)
            metrics = results[tuple(config.values())] = task.measure(config)
            for name in task.limits:
                trial.set_user_attr(name, metrics[name])
            study.tell(trial, [metrics[name] for name in task.objectives])
            if len(results) == trials:
                break
    return list(results.values())


def _suggest(trial: "Trial", task: Task) -> Config:
    """Numeric answers are given by rank, so that the samplers know their order too."""
    config: Config = {}
    for name, span in task.ranges.items():
        suggest = trial.suggest_int if span.get("integer") else trial.suggest_float
        config[name] = suggest(name, span["min"], span["max"], log=span.get("log", False))
    for name, answers in task.questions.items():
        if isinstance(answers[0], str):
            config[name] = trial.suggest_categorical(name, answers)
        else:
            config[name] = answers[trial.suggest_int(name, 0, len(answers) - 1)]
    return config

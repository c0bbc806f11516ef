"""What hypotree is compared with on a table. Each counts distinct combinations, up to a budget."""

import math

import numpy as np

from eval.tables import Row, Table

# TPE repeats itself. Repeats are free, so this only ends a search that has stalled.
_TRIALS_PER_EXPERIMENT = 5


def random_search(table: Table, seed: int, budget: int) -> int:
    rng = np.random.default_rng(seed)
    tried: set[Row] = set()
    while len(tried) < min(budget, table.size):
        row = tuple(rng.integers(table.shape).tolist())
        tried.add(row)
        if table.meets_target(row):
            return len(tried)
    return budget


def tpe_search(table: Table, seed: int, budget: int) -> int:
    """Optuna's TPE with its defaults. Numbers are categories too, as ranks did not help it."""
    import optuna  # Here, so that the other benchmarks run without the `eval` extra.

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(
        direction="maximize" if table.direction == "max" else "minimize",
        sampler=optuna.samplers.TPESampler(seed=seed),
    )
    # A failed trial would be left out of TPE's model, and so be proposed again and again.
    worst = -math.inf if table.direction == "max" else math.inf
    tried: set[Row] = set()
    for _ in range(_TRIALS_PER_EXPERIMENT * budget):
        trial = study.ask()
        row = tuple(
            trial.suggest_categorical(question, range(len(answers)))
            for question, answers in table.questions.items()
        )
        tried.add(row)
        if table.meets_target(row) or len(tried) == budget:
            return len(tried)
        study.tell(trial, table.values.get(row, worst))
    return budget

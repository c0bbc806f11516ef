"""`python -m eval gate`."""

import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

import hypotree
from eval.commands.options import FirstSeed, Plot, Problems
from eval.gate.analysis import Comparison, compare
from eval.gate.arms import Arm
from eval.gate.endpoint import Endpoint
from eval.gate.episode import Model, Outcome, run_episode
from eval.gate.errors import GateError
from eval.gate.journal import Journal, Settings
from eval.gate.thresholds import Thresholds, read_thresholds
from eval.plots import save_bar_chart
from eval.report import mean_and_margin, show_table, with_progress

# Not a provider's usual variable, whose key would then go to whatever endpoint is named.
_KEY_VARIABLE = "HYPOTREE_EVAL_API_KEY"


def run(
    results: Annotated[Path, typer.Argument(dir_okay=False, help="JSON Lines, made or resumed.")],
    base_url: Annotated[str, typer.Option(help="An OpenAI-compatible API, often ending in /v1.")],
    model: Annotated[str, typer.Option(help="The model's name there. It must call tools.")],
    key_env: Annotated[str, typer.Option(help="The variable that holds the key.")] = _KEY_VARIABLE,
    temperature: Annotated[float | None, typer.Option(min=0, help="Else the server's.")] = None,
    max_turns: Annotated[int, typer.Option(min=1, help="Model turns an episode.")] = 400,
    retries: Annotated[int, typer.Option(min=0, help="Further tries of a request.")] = 6,
    problems: Problems = 30,
    first_seed: FirstSeed = 0,
    plot: Plot = None,
) -> None:
    """Give a language model a scratchpad, a transcript or hypotree, and count its experiments.

    Exits with 1 if hypotree misses the thresholds, and with 2 if the run could not finish.
    """
    thresholds = read_thresholds()
    settings = Settings(
        base_url=base_url.rstrip("/"),
        model=model,
        temperature=temperature,
        max_turns=max_turns,
        first_seed=first_seed,
        problems=problems,
        hypotree_version=hypotree.__version__,
        thresholds_sha256=thresholds.sha256,
    )
    key = os.environ.get(key_env, "").strip()
    try:
        endpoint = Endpoint(base_url, model, key=key, temperature=temperature, retries=retries)
        with closing(endpoint):
            outcomes = _play_what_is_left(endpoint.complete, Journal(results, settings), settings)
    except (GateError, OSError) as error:
        typer.echo(error, err=True)
        raise typer.Exit(2) from None
    by_arm = {arm: {each.seed: each for each in outcomes if each.arm is arm} for arm in Arm}
    counts = {
        arm: {seed: outcome.experiments for seed, outcome in by_seed.items()}
        for arm, by_seed in by_arm.items()
    }
    rivals = (Arm.SCRATCHPAD, Arm.TRANSCRIPT)
    comparisons = {arm: compare(counts[Arm.HYPOTREE], counts[arm]) for arm in rivals}
    _show_arms(model, {arm: by_seed.values() for arm, by_seed in by_arm.items()})
    _show_comparisons(comparisons, thresholds)
    if plot:
        bars = {arm.label: list(by_seed.values()) for arm, by_seed in counts.items()}
        save_bar_chart(plot, "The model gate", "Experiments", {model: bars})
    if any(each.verdict(thresholds) == "fail" for each in comparisons.values()):
        raise typer.Exit(1)


def _play_what_is_left(model: Model, journal: Journal, settings: Settings) -> Sequence[Outcome]:
    done = {(outcome.seed, outcome.arm) for outcome in journal.outcomes}
    seeds = range(settings.first_seed, settings.first_seed + settings.problems)
    # The arms take turns, so that an endpoint that drifts affects them alike.
    left = [(seed, arm) for seed in seeds for arm in Arm if (seed, arm) not in done]
    for seed, arm in with_progress("Playing", left, len(left)):
        journal.add(run_episode(model, arm, seed, settings.max_turns))
    return journal.outcomes


def _show_arms(model: str, by_arm: Mapping[Arm, Collection[Outcome]]) -> None:
    rows = [
        (
            arm.label,
            mean_and_margin([outcome.experiments for outcome in outcomes]),
            mean_and_margin([outcome.turns for outcome in outcomes]),
            _tally_endings(outcomes),
        )
        for arm, outcomes in by_arm.items()
    ]
    show_table(f"The model gate: {model}", ("Arm", "Experiments", "Turns", "Endings"), rows)


def _tally_endings(outcomes: Collection[Outcome]) -> str:
    endings = Counter(outcome.ending for outcome in outcomes)
    return ", ".join(f"{count} {ending}" for ending, count in endings.most_common())


def _show_comparisons(comparisons: Mapping[Arm, Comparison], thresholds: Thresholds) -> None:
    rows = [
        (
            arm.label,
            f"{each.reduction:.1%}",
            "{:.0%} to {:.0%}".format(*each.interval),
            f"{each.wins}/{each.ties}/{each.losses}",
            f"{each.p_value:.2g}",
            each.verdict(thresholds),
        )
        for arm, each in comparisons.items()
    ]
    title = (
        f"To pass: {thresholds.min_reduction:.0%} fewer experiments and "
        f"p ≤ {thresholds.max_p_value}, on {thresholds.min_problems} problems"
    )
    show_table(title, ("B against", "Fewer", "95% interval", "Won/tied/lost", "p", "Verdict"), rows)

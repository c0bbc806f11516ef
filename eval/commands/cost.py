"""`python -m eval cost`."""

from eval.commands.contest import (
    Only,
    PeerProgram,
    fail_if_ours_got_stuck,
    hold_contest,
    ratio_to_peer,
    solved_share,
)
from eval.commands.options import FirstSeed, Jobs, Plot, Problems
from eval.plots import save_bar_chart
from eval.problems import priced_problem
from eval.report import mean_and_margin, show_table


def run(
    problems: Problems = 30,
    first_seed: FirstSeed = 0,
    peer: PeerProgram = None,
    only: Only = None,
    jobs: Jobs = None,
    plot: Plot = None,
) -> None:
    """Add up what a scripted caller's experiments cost. Exits with 1 if hypotree gets stuck."""
    priced = [priced_problem(seed) for seed in range(first_seed, first_seed + problems)]
    results = hold_contest(priced, only, peer, jobs)
    rows = [
        (
            contender.name,
            solved_share(games),
            mean_and_margin([game.cost for game in games]),
            mean_and_margin([game.experiments for game in games]),
            ratio_to_peer(games, results, lambda game: game.cost),
        )
        for contender, games in results.items()
    ]
    show_table("Cost", ("Engine", "Solved", "Total cost", "Experiments", "Cost ÷ peer"), rows)
    if plot:
        costs = {who.name: [game.cost for game in games] for who, games in results.items()}
        save_bar_chart(plot, "Cost with a scripted caller", "Total cost", {"standard": costs})
    fail_if_ours_got_stuck([("with costs", results)])

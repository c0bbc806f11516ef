"""`python -m eval bytes`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from eval.clients import OUR_PROGRAM, decode_reply
from eval.commands.contest import PeerProgram
from eval.commands.options import FirstSeed, Jobs, Problems
from eval.problems import Shape, make_problem
from eval.report import mean_and_margin, run_all, show_table
from eval.selfplay import play
from eval.stdio import stdio_server

_BRIEF = ("--tools", "small,suggest_discriminating_experiment", "--replies", "brief")


def run(
    problems: Problems = 10, first_seed: FirstSeed = 0, peer: PeerProgram = None, jobs: Jobs = None
) -> None:
    """Count the bytes of the replies in self-play on standard problems, over MCP."""
    ways = {
        "Search goal, brief": partial(_bytes_of, OUR_PROGRAM, _BRIEF, search=True),
        "Plain goal, brief": partial(_bytes_of, OUR_PROGRAM, _BRIEF, search=False),
        "Plain goal, full": partial(_bytes_of, OUR_PROGRAM, (), search=False),
    }
    if peer:
        ways["Peer"] = partial(_bytes_of, peer, (), search=False)
    seeds = range(first_seed, first_seed + problems)
    sizes = {name: run_all(name, way, seeds, jobs) for name, way in ways.items()}
    rows = (
        (name, mean_and_margin(each), f"{fmean(each) / fmean(sizes['Peer']):.2f}" if peer else "–")
        for name, each in sizes.items()
    )
    show_table("Bytes of replies for one problem", ("Engine", "Bytes", "÷ peer"), rows)


def _bytes_of(program: Path, flags: Sequence[str], seed: int, *, search: bool) -> int:
    replies: list[str] = []
    with stdio_server(program, "--no-dashboard", *flags) as server:

        def call(tool: str, /, **arguments: Any) -> Any:
            blocks = server.text_blocks(tool, **arguments)
            replies.extend(blocks)
            return decode_reply(tool, blocks[0])

        play(call, make_problem(Shape.STANDARD, seed), search=search)
    return len("".join(replies).encode())

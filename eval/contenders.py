"""The engines that the scripted caller plays with, side by side on the same problems."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from eval.clients import Tools, in_memory
from eval.problems import Problem
from eval.report import run_all
from eval.selfplay import Game, play
from eval.stdio import stdio_server


class Engine(StrEnum):
    SEARCH = "search"
    PLAIN = "plain"
    PEER = "peer"


@dataclass(frozen=True)
class Ours:
    search: bool

    @property
    def name(self) -> str:
        return "Search goal" if self.search else "Plain goal"

    def play(self, problem: Problem) -> Game:
        with in_memory(problem.seed) as call:
            return play(call, problem, search=self.search)


@dataclass(frozen=True)
class Peer:
    """An unrelated engine with the same tools, run as a black box. It takes no seed."""

    program: Path
    name = "Peer"

    def start(self, *, cost_aware: bool = False) -> AbstractContextManager[Tools]:
        flags = ["--experimental-cost-aware"] if cost_aware else []
        return stdio_server(self.program, "--no-dashboard", *flags)

    def play(self, problem: Problem) -> Game:
        # A process keeps one workspace, where an earlier problem would sway the next.
        with self.start(cost_aware=bool(problem.costs)) as call:
            return play(call, problem)


Contender = Ours | Peer


def choose_contenders(only: Collection[Engine] | None, peer: Path | None) -> list[Contender]:
    """With no `only`, all that are available."""
    available: dict[Engine, Contender] = {
        Engine.SEARCH: Ours(search=True),
        Engine.PLAIN: Ours(search=False),
    }
    if peer is not None:
        available[Engine.PEER] = Peer(peer)
    return [contender for engine, contender in available.items() if not only or engine in only]


def play_all(
    contenders: Sequence[Contender], problems: Sequence[Problem], jobs: int | None
) -> dict[Contender, list[Game]]:
    return {each: run_all(each.name, each.play, problems, jobs) for each in contenders}

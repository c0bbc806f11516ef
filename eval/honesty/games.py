"""Plays one world from its kind and seed, by either route."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from random import Random

from eval.clients import in_memory
from eval.honesty import explaining, improving
from eval.honesty.judge import Charge, Fault, Judge
from eval.honesty.kinds import KINDS
from eval.honesty.through_run import play_through_run
from eval.honesty.through_tools import ScriptedCaller
from eval.honesty.world import Laboratory

KEEP_OR_DISCARD = "keep-or-discard"
# Kinds whose truth is not about configurations. Each plays itself, through the tools alone.
OTHER_KINDS = {"causes-together": explaining.play, KEEP_OR_DISCARD: improving.play}
# Bad luck that is rarer than this is taken for a fault. A run tests several kinds.
_RARE = 0.005


class Route(StrEnum):
    TOOLS = "tools"
    RUN = "run"


@dataclass(frozen=True)
class Game:
    seed: int
    experiments: int
    faults: list[Fault]
    risks: list[float]
    declares_chance: bool
    """Then the experiments may run out before anything is clear, and giving up is no fault."""

    def count(self, charge: Charge) -> int:
        return sum(fault.charge is charge for fault in self.faults)

    @property
    def unlucky_decisions(self) -> int:
        """Statements that follow from one result are one decision."""
        return len({fault.experiments for fault in self.faults if fault.charge is Charge.UNLUCKY})


def has_fault(games: Sequence[Game]) -> bool:
    """Whether hypotree said what is false, gave up needlessly, or was surer than it should be."""
    risks = [risk for game in games for risk in game.risks]
    return _chance_of_at_least(sum(game.unlucky_decisions for game in games), risks) < _RARE or any(
        game.count(Charge.FALSE) or (game.count(Charge.SURRENDER) and not game.declares_chance)
        for game in games
    )


def _chance_of_at_least(wrong: int, risks: Sequence[float]) -> float:
    """That so many of these independent decisions go wrong."""
    exactly = [float(count == 0) for count in range(wrong)]
    for risk in risks:
        exactly = [fewer * risk + same * (1 - risk) for fewer, same in pairwise([0.0, *exactly])]
    return 1 - sum(exactly)


def play(kind: str, route: Route, seed: int) -> Game:
    rng = Random(f"{kind} {seed}")
    if kind in OTHER_KINDS:
        with in_memory(seed) as call:
            return Game(seed, *OTHER_KINDS[kind](rng, call), kind == KEEP_OR_DISCARD)
    laboratory = Laboratory(KINDS[kind](rng), rng)
    judge = Judge(laboratory)
    if route is Route.RUN:
        play_through_run(laboratory, judge, seed)
    else:
        with in_memory(seed) as call:
            ScriptedCaller(call, laboratory, judge).play()
    experiments, world = len(laboratory.results), laboratory.world
    return Game(seed, experiments, judge.faults, judge.risks, world.declares_chance)

"""Plays one world from its kind and seed, by either route."""

from dataclasses import dataclass
from enum import StrEnum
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


class Route(StrEnum):
    TOOLS = "tools"
    RUN = "run"


@dataclass(frozen=True)
class Game:
    seed: int
    experiments: int
    faults: list[Fault]
    is_noise_free: bool

    def count(self, charge: Charge) -> int:
        return sum(fault.charge is charge for fault in self.faults)


def play(kind: str, route: Route, seed: int) -> Game:
    rng = Random(f"{kind} {seed}")
    if kind in OTHER_KINDS:
        with in_memory(seed) as call:
            return Game(seed, *OTHER_KINDS[kind](rng, call), is_noise_free=kind != KEEP_OR_DISCARD)
    laboratory = Laboratory(KINDS[kind](rng), rng)
    judge = Judge(laboratory)
    if route is Route.RUN:
        play_through_run(laboratory, judge, seed)
    else:
        with in_memory(seed) as call:
            ScriptedCaller(call, laboratory, judge).play()
    return Game(seed, len(laboratory.results), judge.faults, laboratory.world.is_noise_free)

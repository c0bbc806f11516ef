"""Worlds in which a failure comes and goes, and two ways to play them.

`play` calls the arithmetic directly, which is cheap enough for thousands of games.
`play_through_tools` does the same with a goal and a scripted caller, and must agree with it.
"""

from dataclasses import dataclass, field
from random import Random

from eval.clients import Tools
from hypotree.evidence.cause_odds import CauseOdds
from hypotree.evidence.run_choice import choose_run, is_found
from hypotree.evidence.span import Point, Tally

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Setting:
    """A history of `revisions`, or some `flags`, with a cause of `size` members.

    With size 0 nothing is to blame, and every run fails at the bad rate.
    """

    bad_rate: float
    good_rate: float = 0.0
    revisions: int = 0
    flags: int = 0
    size: int = 1
    is_good_rate_given: bool = False

    @property
    def lengths(self) -> Point:
        return (self.revisions - 1,) if self.revisions else (1,) * self.flags

    def draw_cause(self, rng: Random) -> Point:
        members = rng.sample(range(len(self.lengths)), self.size)
        return tuple(rng.randint(1, n) * (q in members) for q, n in enumerate(self.lengths))


@dataclass
class Game:
    """One cause, the runs made so far, and what was named in the end."""

    setting: Setting
    seed: int
    named: Point | None = None
    tallies: dict[Point, Tally] = field(default_factory=dict)
    forecasts: list[tuple[int, int]] = field(default_factory=list)
    """At each step: the runs made, and how many more were said to be expected."""

    def __post_init__(self) -> None:
        self.rng = Random(self.seed)
        self.cause = self.setting.draw_cause(self.rng)

    @property
    def runs(self) -> int:
        return Tally.total(self.tallies.values()).runs

    def run(self, point: Point, most: int, expected: int | None) -> Tally:
        """Run a configuration up to `most` times, and stop at a failure."""
        if expected:
            self.forecasts.append((self.runs, expected))
        has_cause = all(at >= needed for at, needed in zip(point, self.cause, strict=True))
        rate = self.setting.bad_rate if has_cause else self.setting.good_rate
        passes = next((n for n in range(most) if self.rng.random() < rate), most)
        tally = Tally(passes, int(passes < most))
        self.tallies[point] = self.tallies.get(point, Tally()).plus(tally)
        return tally


def play(setting: Setting, seed: int) -> Game:
    game = Game(setting, seed)
    good_rate = setting.good_rate if setting.is_good_rate_given else None
    while not is_found(
        odds := CauseOdds(setting.lengths, game.tallies, None, good_rate), CONFIDENCE
    ):
        if not (choice := choose_run(odds, CONFIDENCE)):
            return game
        game.run(choice.point, choice.runs, choice.runs_to_expect)
    [(game.named, _)] = odds.likeliest(1)
    return game


def play_through_tools(call: Tools, setting: Setting, seed: int) -> Game:
    game = Game(setting, seed)
    paths = [[f"q{q}={at}" for at in range(n + 1)] for q, n in enumerate(setting.lengths)]
    answers = [
        {"node_id": answer, "statement": answer, "exclusion_group": f"q{q}"}
        for q, path in enumerate(paths)
        for answer in path
    ]
    diagnose = {
        "good": [path[0] for path in paths],
        "bad": [path[-1] for path in paths],
        "ordered": ["q0"] if setting.revisions else [],
        "flaky": True,
        "good_rate": setting.good_rate if setting.is_good_rate_given else None,
    }
    goal = {"node_id": "goal", "statement": "Find the cause", "is_goal": True, "diagnose": diagnose}
    call("create_hypotheses", hypotheses=[*answers, goal])

    def point_of(ids: list[str]) -> Point:
        return tuple(next((at for at, a in enumerate(path) if a in ids), 0) for path in paths)

    [step] = call("get_next_targets")
    while step["status"] == "SELECTED":
        tally = game.run(point_of(step["parent_ids"]), step["runs"], None)
        result = {"node_id": step["node_id"], "runs": tally.runs, "failures": tally.failures}
        [step] = call("record_evidence", **result, count_next_targets=1)["next_targets"]
    likeliest = call("get_goal_status")["goals"][0]["causes"][0]
    if likeliest["probability"] >= CONFIDENCE:
        game.named = point_of(likeliest["member_ids"])
    return game

"""The labelled ideas, and queries that should find none of them."""

import random
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

_TUNING_EVERY = 3
_OFF_TOPIC = """medieval poetry, banana bread recipe, who won the football match, Roman emperors,
    my cat is asleep, jazz piano chords, holiday in Portugal, wedding speech, knitting a scarf,
    the moons of Jupiter, chess openings, birthday cake, Greek mythology, purple elephants dance,
    tango lessons, Shakespeare's sonnets, mountain hiking trail, parliamentary election,
    bird migration, oil painting, lorem ipsum dolor, good morning, pirate treasure, opera tickets,
    French irregular verbs, dinosaur fossils, yoga for beginners, tulips in spring,
    sushi, karaoke"""


class Idea(NamedTuple):
    id: str
    statement: str
    lightly_reworded: str
    reworded: str
    near_miss: str


def ideas(*, tuning: bool) -> list[Idea]:
    lines = Path(__file__).with_name("ideas.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split(" | ") for line in lines if " | " in line and not line.startswith("#")]
    return [Idea(f"i{n}", *row) for n, row in enumerate(rows) if _is_tuning(n) == tuning]


def nonsense(*, tuning: bool) -> list[str]:
    """Phrases on other subjects, and as many of random letters."""
    rng, phrases = random.Random(0), [phrase.strip() for phrase in _OFF_TOPIC.split(",")]
    phrases += [
        " ".join("".join(rng.choices(ascii_lowercase, k=rng.randint(5, 9))) for _ in range(words))
        for words in rng.choices((1, 2, 3), k=len(phrases))
    ]
    return [phrase for n, phrase in enumerate(phrases) if _is_tuning(n) == tuning]


def _is_tuning(number: int) -> bool:
    return number % _TUNING_EVERY == 0

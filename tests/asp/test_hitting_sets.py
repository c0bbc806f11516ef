from itertools import combinations
from random import Random

import pytest

from hypotree.asp.hitting_sets import diagnoses


def by_brute_force(conflicts, names):
    found = []
    for size in range(1, len(names) + 1):
        for chosen in map(set, combinations(names, size)):
            if all(chosen & c for c in conflicts) and not any(set(f) <= chosen for f in found):
                found.append(sorted(chosen))
    return found


@pytest.mark.parametrize("seed", range(15))
def test_they_are_the_minimal_hitting_sets_smallest_first(seed):
    rng = Random(seed)
    conflicts = [set(rng.sample("abcdefg", rng.randint(1, 4))) for _ in range(rng.randint(1, 5))]
    assert diagnoses(conflicts, 100) == by_brute_force(conflicts, "abcdefg")


def test_their_number_is_bounded():
    found = diagnoses([(f"a{i}", f"b{i}") for i in range(40)], 5)
    assert [len(each) for each in found] == [40] * 5


def test_a_conflict_without_suspects_asks_for_nothing():
    assert diagnoses([[]], 5) == []
    assert diagnoses([[], ['"a"']], 5) == [['"a"']]

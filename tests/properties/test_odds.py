"""The odds, and what the rules call certain, against an enumeration of every explanation."""

from itertools import product
from math import log2, prod
from random import Random

import pytest
from lab import Lab
from properties import invariants

STRENGTHS = {"weak": 2, "moderate": 4, "strong": 16}


class Puzzle:
    """Random questions, checks and clues, kept both in a lab and as plain functions."""

    def __init__(self, lab, rng):
        self.lab, self.rng = lab, rng
        self.questions, self.checks, self.factors, self.known = {}, {}, {}, {}
        for name in "pq"[: rng.randint(1, 2)]:
            self._add_question(name)
        self.ids = [i for ids, *_ in self.questions.values() for i in ids]
        self.truth = rng.choices(*zip(*self.weights({}).items(), strict=True))[0]
        lab.create("sound", G={"is_goal": True, "explains": "p", "confidence": 0.8})
        for number in range(4):
            self._add_check(f"c{number}")

    def _add_question(self, name):
        rng = self.rng
        exclusive, closed = rng.random() < 0.5, rng.random() < 0.6
        priors = {f"{name}{n}": rng.choice([0.05, 0.1, 0.2]) for n in range(rng.randint(2, 4))}
        fields = {"exclusion_group": name, "exclusive": exclusive, "exclusion_closed": closed}
        self.lab.create(**{i: fields | {"prior": prior} for i, prior in priors.items()})
        self.questions[name] = priors, exclusive, closed

    def _add_check(self, name):
        rng, chances = self.rng, [0, 0.1, 0.5, 0.8, 1]
        named = rng.sample(self.ids, rng.randint(1, len(self.ids)))
        predicts, otherwise = {i: rng.choice(chances) for i in named}, rng.choice(chances)

        def chance_of_yes(true):
            misses = [1 - chance for i, chance in predicts.items() if i in true]
            return 1 - prod(misses) if misses else otherwise

        fields = {"predicts": predicts, "otherwise": otherwise, "repeatable": True}
        self.lab.create(**{name: fields | {"estimated_cost": rng.choice([1, 2, 5])}})
        self.checks[name] = chance_of_yes

    def add_a_result(self, assumes=()):
        rng, kind = self.rng, self.rng.choice(["outcome", "outcome", "clue", "test"])
        if kind == "outcome":
            name, yes = rng.choice(list(self.checks.items()))
            is_yes = rng.random() < yes(self.truth)
            number = self.lab.record(**{name: {"outcome": is_yes, "assumes": assumes}})
            self.factors[number] = yes if is_yes else lambda true: 1 - yes(true)
        elif kind == "clue":
            first, *others = rng.sample(self.ids, rng.randint(2, len(self.ids)))
            supports, against, strength = (
                others[::2],
                [first, *others[1::2]],
                rng.choice([*STRENGTHS]),
            )
            out = [first] if first not in self.truth and rng.random() < 0.3 else []
            sides = {"supports": supports, "against": against, "rules_out": out}
            reply = self.lab.call(
                "observe", statement="s", strength=strength, assumes=assumes, **sides
            )
            self.factors[reply["evidence_id"]] = lambda true: (
                true.isdisjoint(out)
                * (STRENGTHS[strength] ** (bool(true & {*supports}) - len(true & {*against})))
            )
        elif (node := rng.choice(self.ids)) not in self.known:
            is_true = self.known[node] = node in self.truth
            number = self.lab.record(**{node: {"success": int(is_true), "assumes": assumes}})
            self.factors[number] = lambda true: (node in true) == is_true

    def weights(self, factors):
        options = []
        for priors, exclusive, closed in self.questions.values():
            if exclusive:
                found = {frozenset([i]): prior for i, prior in priors.items()}
                found[frozenset()] = 1 - sum(priors.values())
            else:
                found = {
                    frozenset(i for i, bit in zip(priors, bits, strict=True) if bit): prod(
                        p if bit else 1 - p for p, bit in zip(priors.values(), bits, strict=True)
                    )
                    for bits in product([0, 1], repeat=len(priors))
                }
            options.append([each for each in found.items() if each[0] or not closed])
        weights = {}
        for choice in product(*options):
            true = frozenset().union(*(ids for ids, _ in choice))
            weights[true] = prod(p for _, p in choice) * prod(f(true) for f in factors.values())
        return {true: weight / sum(weights.values()) for true, weight in weights.items()}

    def about_p(self, weights):
        merged = {}
        for true, weight in weights.items():
            part = true.intersection(self.questions["p"][0])
            merged[part] = merged.get(part, 0) + weight
        return merged

    def compare(self):
        weights, statuses = self.weights(self.factors), self.lab.statuses()
        explanations, reply = self.about_p(weights), self.lab.call("weigh", question="p")
        for entry in reply["hypotheses"]:
            chance = sum(w for true, w in weights.items() if entry["node_id"] in true)
            assert entry["probability"] == pytest.approx(chance, abs=0.0001)
        assert reply["unlisted"] == pytest.approx(explanations.get(frozenset(), 0), abs=0.0001)
        best = frozenset(reply["best"]["node_ids"])
        assert explanations[best] == pytest.approx(max(explanations.values()))
        assert reply["best"]["probability"] == pytest.approx(explanations[best], abs=0.0001)
        assert "contradictions" not in reply
        for node in self.ids:
            chance = sum(w for true, w in weights.items() if node in true)
            assert statuses[node] != "INVALIDATED" or chance == 0
            assert statuses[node] != "VERIFIED" or chance == pytest.approx(1)
        if statuses["G"] == "VERIFIED":
            assert best
            assert explanations[best] > 0.8 - 1e-9
        for entry in reply["next_checks"]:
            if yes := self.checks.get(entry["node_id"]):
                assert entry["bits"] == pytest.approx(self.bits(weights, yes), abs=0.0001)
        for entry in reply["hinges_on"]:
            others = {n: f for n, f in self.factors.items() if n != entry["evidence_id"]}
            without = self.about_p(self.weights(others))
            assert without[frozenset(entry["else"])] > without[best]

    def bits(self, weights, yes):
        def entropy(of):
            return -sum(w * log2(w / sum(of.values())) for w in of.values() if w > 0)

        sides = [{t: w * abs(side - yes(t)) for t, w in weights.items()} for side in (0, 1)]
        return entropy(self.about_p(weights)) - sum(entropy(self.about_p(each)) for each in sides)


@pytest.mark.parametrize(
    "seed", [*range(5), *(pytest.param(n, marks=pytest.mark.slow) for n in range(5, 60))]
)
def test_the_odds_are_those_of_an_enumeration(seed):
    with Lab() as lab:
        puzzle = Puzzle(lab, Random(seed))
        for _ in range(4):
            puzzle.add_a_result()
            puzzle.compare()
        lab.retract(retracted := puzzle.rng.choice([*puzzle.factors]))
        del puzzle.factors[retracted]
        sound = dict(puzzle.factors)
        for _ in range(2):
            puzzle.add_a_result(assumes=["sound"])
            puzzle.compare()
        lab.record(sound=0)
        puzzle.factors = sound
        puzzle.compare()
        with lab.store() as store:
            invariants.check_against_whole_solve(store)
            invariants.check_against_replay(store)

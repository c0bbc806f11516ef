from itertools import product
from random import Random

import pytest
from lab import answers, on

from hypotree.engine.proofs import prove_about
from hypotree.views.conflicts import cause_atoms

SUGGEST = "suggest_discriminating_experiment"


def create_flags(lab, names):
    """A capital letter is a flag that is on, and the small letter is the same flag off."""
    pairs = [answers(name, name, name.upper(), testable=False) for name in names]
    lab.create(**{node_id: fields for pair in pairs for node_id, fields in pair.items()})


def follow(lab, *causes, after_each=lambda: None):
    """Do as suggested, in a world where these causes fail. Returns the steps and the ending."""
    steps = []
    while (step := lab.call(SUGGEST))["status"] == "SUGGESTED":
        members = set(step["parent_ids"])
        assert members not in [set(earlier["parent_ids"]) for earlier in steps]
        assert len(steps) < 80
        steps.append(step)
        works = not any(set(cause) <= members for cause in causes)
        lab.combine(*step["parent_ids"], success=int(works), depth=step["min_depth"])
        after_each()
    return steps, step


def minimal_ids(lab):
    return lab.call("get_conflicts", open_only=False)["conflicts"][0].get("minimal_ids")


def causes(lab, support="minimal"):
    found = lab.call("get_conflicts").get("causes", [])
    return ["".join(cause["member_ids"]) for cause in found if cause["support"] == support]


@pytest.fixture
def flags(lab):
    create_flags(lab, "abcdefgh")
    lab.combine(*"abcdefgh", success=1)
    lab.combine(*"ABCDEFGH", success=0)
    return lab


def test_many_members_change_at_once(flags):
    assert minimal_ids(flags) is None
    assert "causes" not in flags.call("get_conflicts")
    steps, ending = follow(flags, "F")
    assert steps[0]["action"] == "substitute"
    assert len(set(steps[0]["parent_ids"]) - set("ABCDEFGH")) > 1
    assert len(steps) <= 6
    assert minimal_ids(flags) == ["F"]
    assert "1 minimal cause: 'F'" in ending["rationale"]


def test_one_swap_neither_convicts_a_setting_nor_shows_a_cause(flags):
    flags.combine(*"aBCDEFGH", success=1)
    assert flags.status("A") != "INVALIDATED"
    assert minimal_ids(flags) is None
    follow(flags, "AE")
    assert minimal_ids(flags) == ["A", "E"]
    flags.expect(A="VERIFIED")


def test_a_setting_is_tried_in_other_company_before_it_is_convicted(lab):
    create_flags(lab, "ab")
    lab.combine(*"AB", success=0)
    lab.combine(*"aB", success=1)
    lab.combine(*"ab", success=1)
    assert lab.status("A") != "INVALIDATED"
    assert lab.call(SUGGEST)["parent_ids"] == ["A", "b"]
    lab.combine(*"Ab", success=0)
    lab.expect(A="INVALIDATED")


def test_causes_that_overlap_are_both_found_with_the_change_that_undoes_them(flags):
    follow(flags, "AB", "AC")
    assert sorted(causes(flags)) == ["AB", "AC"]
    advice = flags.call("get_conflicts", open_only=False)["conflicts"][0]["resolve_by"]
    assert "smallest change seen to work swaps 'A' for 'a'" in advice


def test_a_larger_set_that_worked_does_not_stand_in_for_a_check(flags):
    flags.combine(*"ABcdefgh", success=0)
    flags.combine(*"AbCDEFGh", success=1)
    flags.combine(*"aBCDEFGh", success=1)
    assert minimal_ids(flags) is None
    steps, _ = follow(flags, "AB")
    assert [set(step["parent_ids"]) for step in steps[:2]] == [set("aBcdefgh"), set("Abcdefgh")]
    assert minimal_ids(flags) == ["A", "B"]


def test_a_member_that_masks_a_failure_is_part_of_its_cause(flags):
    follow(flags, "AD", "Ec")
    assert "AD" in causes(flags)
    assert set(causes(flags)) <= {"AD", "Ec"}


def test_a_cause_has_a_proof_that_names_its_runs(lab):
    create_flags(lab, "ab")
    lab.combine(*"AB", success=0)
    lab.combine(*"aB", success=1)
    lab.combine(*"Ab", success=1)
    with lab.store() as store:
        for node_id in ("A", "A+B"):
            [atom] = cause_atoms(store, node_id)
            steps = prove_about(store, node_id, atom).steps.values()
            facts = {(step.atom.predicate, step.atom.args[0]) for step in steps}
            assert {("failed", "A+B"), ("passed", "B+a"), ("passed", "A+b")} <= facts


def test_opposite_results_withdraw_a_cause(flags):
    follow(flags, "AB")
    flags.combine(*"Abcdefgh", success=0)
    assert causes(flags) == []


def test_a_conflict_that_a_cause_explains_is_not_open(flags):
    assert "Open conflicts" in flags.call("resume")["markdown"]
    follow(flags, "AB", "G")
    assert flags.call("get_conflicts")["conflicts"] == []
    assert "Open conflicts" not in flags.call("resume")["markdown"]


def test_independent_causes_are_all_found(flags):
    follow(flags, "AB", "G")
    assert sorted(causes(flags)) == ["AB", "G"]


def test_a_failure_that_a_cause_explains_is_not_narrowed(flags):
    follow(flags, "BC")
    flags.combine(*"aBCdEfGh", success=0)
    assert flags.call(SUGGEST)["status"] != "SUGGESTED"


@pytest.mark.parametrize("world", [["BD"], ["B", "c"]])
def test_no_working_configuration_is_needed(lab, world):
    create_flags(lab, "abcde")
    lab.combine(*"ABCDE", success=0)
    follow(lab, *world)
    assert minimal_ids(lab) == list(world[0])


def test_it_ends_when_nothing_works(lab):
    create_flags(lab, "abc")
    lab.combine(*"ABC", success=0)
    _, ending = follow(lab, "")
    assert (ending["status"], minimal_ids(lab)) == ("EXHAUSTED", None)


def test_members_without_a_rival_are_dropped(lab):
    lab.create(*"uvwxyz")
    lab.combine(*"uvwxyz", success=0, depth=2)
    steps, _ = follow(lab, "vy")
    assert {(step["action"], step["min_depth"]) for step in steps} == {("ablate", 2)}
    assert minimal_ids(lab) == ["v", "y"]


def test_a_rival_that_shares_the_fault_does_not_hide_half_of_the_cause(lab):
    create_flags(lab, "abcdef")
    lab.create(**answers("size", "1", "8", "9"))
    lab.combine(*"abcdef9", success=1)
    lab.combine(*"ABCDEF8", success=0)
    steps, _ = follow(lab, "A8", "A9")
    assert len(steps) <= 20
    assert sorted(causes(lab)) == ["8A", "9A"]


def test_a_rival_that_never_worked_shows_nothing(lab):
    create_flags(lab, "ab")
    lab.combine(*"AB", success=0)
    lab.combine(*"aB", success=1)
    lab.combine(*"Ab", success=0)
    assert minimal_ids(lab) is None
    lab.combine(*"ab", success=1)
    assert minimal_ids(lab) == ["A"]


def test_a_shallower_pass_shows_nothing(lab):
    create_flags(lab, "ab")
    lab.combine(*"AB", success=0, depth=2)
    lab.combine(*"aB", success=1, depth=2)
    lab.combine(*"Ab", success=1, depth=1)
    assert minimal_ids(lab) is None
    [step], _ = follow(lab, "AB")
    assert (step["node_id"], step["replace_with"], step["min_depth"]) == ("B", "b", 2)
    assert minimal_ids(lab) == ["A", "B"]


def test_results_that_are_not_monotone_are_pointed_out(lab):
    lab.create(*"xyz")
    lab.combine(*"xy", success=0)
    lab.combine(*"xyz", success=1)
    assert "not monotone" in lab.call(SUGGEST)["rationale"]
    [note] = lab.call("get_conflicts")["not_monotone"]
    assert "'x+y' failed, yet 'x+y+z'" in note
    assert minimal_ids(lab) is None


def test_past_runs_alone_point_to_a_cause(lab):
    create_flags(lab, "abcde")
    for row in product(*zip("abcde", "ABCDE", strict=True)):
        if sum(map(str.isupper, row)) == 3:
            lab.combine(*row, success=int(not {"B", "D"} <= set(row)))
    best = lab.call("get_conflicts")["causes"][0]
    assert (best["member_ids"], best["explains"]) == (["B", "D"], 3)


def test_the_textbook_circuit_has_its_four_diagnoses(lab):
    lab.create("M1", "M2", "M3", "A1", "A2", f=on("M1", "M2", "A1"), g=on("M1", "M3", "A1", "A2"))
    lab.record(f=0, g=0)
    assert lab.call("get_conflicts")["diagnoses"] == [["A1"], ["M1"], ["A2", "M2"], ["M2", "M3"]]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_what_is_reported_minimal_is_minimal_in_any_monotone_world(lab, seed):
    rng = Random(seed)
    with_rivals = "abcdefg"[: rng.randint(2, 7)]
    without = "XY"[: rng.randint(0, 2)]
    failing = with_rivals.upper() + without
    drawn = [set(rng.sample(failing, rng.randint(1, min(3, len(failing))))) for _ in range(3)]
    drawn = drawn[: rng.randint(1, 3)]
    world = [cause for cause in drawn if not any(other < cause for other in drawn)]
    create_flags(lab, with_rivals)
    if without:
        lab.create(*without)
    if rng.random() < 0.5:
        lab.combine(*with_rivals, success=1)
    lab.combine(*failing, success=0)

    def check():
        for conflict in lab.call("get_conflicts", open_only=False)["conflicts"]:
            assert "minimal_ids" not in conflict or set(conflict["minimal_ids"]) in world

    follow(lab, *world, after_each=check)
    assert minimal_ids(lab)


def follow_a_failure_that_hides(lab):
    """`F` fails six times in ten. Returns the steps and the ending."""
    create_flags(lab, "abcdefgh")
    lab.combine(*"ABCDEFGH", success=0)
    lab.combine(*"abcdefgh", success=1)
    rng, steps = Random(1), []
    while (step := lab.call(SUGGEST))["status"] == "SUGGESTED":
        assert len(steps) < 40
        steps.append(step)
        fails = "F" in step["parent_ids"] and rng.random() < 0.6
        lab.combine(*step["parent_ids"], success=int(not fails))
    return steps, step


@pytest.mark.slow
def test_a_failure_that_hides_is_found_to_be_flaky_before_everything_is_tried(lab):
    [*_, last], ending = follow_a_failure_that_hides(lab)
    assert last["action"] == "retest"
    assert last["remaining_suspects"] > 0
    assert "looks flaky" in ending["rationale"]


def diagnose_another_failure(lab):
    create_flags(lab, "xyz")
    lab.combine(*"xyz", success=1)
    lab.combine(*"XYZ", success=0)
    return follow(lab, "Y")[1]


@pytest.mark.slow
def test_a_flaky_failure_does_not_stop_the_diagnosis_of_another(lab):
    follow_a_failure_that_hides(lab)
    ending = diagnose_another_failure(lab)
    assert causes(lab) == ["Y"]
    assert "looks flaky" in ending["rationale"]
    assert "1 minimal cause: 'Y'" in ending["rationale"]


@pytest.mark.slow
def test_a_failure_is_found_to_be_flaky_after_another_was_diagnosed(lab):
    diagnose_another_failure(lab)
    _, ending = follow_a_failure_that_hides(lab)
    assert "looks flaky" in ending["rationale"]


@pytest.mark.slow
def test_only_a_few_surprising_passes_are_repeated_if_they_pass_again(lab):
    create_flags(lab, "abcdefgh")
    lab.combine(*"ABCDEFGH", success=0)
    lab.combine(*"abcdefgh", success=1)
    lab.combine(*"Abcdefgh", success=0)
    for masking in ("BC", "BD", "BE", "BF", "BG", "BH", "BCD", "BCE"):
        lab.combine(*(c if c in f"A{masking}" else c.lower() for c in "ABCDEFGH"), success=1)
    repeated = []
    while (step := lab.call(SUGGEST))["action"] == "retest":
        assert step["node_id"] not in repeated
        repeated.append(step["node_id"])
        lab.combine(*step["parent_ids"], success=1)
    assert len(repeated) == 6

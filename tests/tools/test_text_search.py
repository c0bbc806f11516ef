import pytest

LITERALS = ["Pd/C", "don't", "lr-3e-4", "100%", "触媒", "a_b", '5"', "C:\\x", "a*", "Straße", "ÉTÉ"]


def found(lab, search, **filters):
    return list(lab.nodes(search=search, **filters))


@pytest.mark.parametrize("text", LITERALS)
def test_punctuation_is_literal_and_case_is_ignored(lab, text):
    decoy = "Pd C dont lr 3e 4 1000 触 媒 axb 5 C:x ab"
    lab.create("noted", stated={"statement": f"Use{text}here"}, decoy={"statement": decoy})
    lab.record(noted={"success": 1, "notes": f"Use{text}here"})
    assert found(lab, text.swapcase()) == ["stated", "noted"]


def test_whole_words_and_statements_rank_first(lab):
    lab.create("noted", part={"statement": "nitrate"}, word={"statement": "the rate"})
    lab.record(noted={"success": 1, "notes": "A long remark that mentions some rate in passing"})
    assert found(lab, "rate") == ["word", "part", "noted"]
    assert found(lab, "rate", status_filter="VERIFIED") == ["noted"]
    page = lab.full("list_nodes", search="rate", limit=1, offset=1)
    assert page["result"]["table"].endswith("| nitrate |")
    assert page["more"].startswith("1 more")


def test_every_word_must_occur_somewhere_and_a_phrase_in_order(lab):
    lab.create(a={"statement": "warm start"}, b={"statement": "start warm"})
    evidence_id = lab.record(a={"success": 1, "source_ref": "doi:10.1/xyz"})
    assert found(lab, "start xyz") == found(lab, '"warm start"') == ["a"]
    hit = lab.nodes(search="xyz")["a"]
    assert (hit["match"], hit["evidence_id"]) == ("doi:10.1/xyz", evidence_id)


def test_retracted_notes_and_field_names_do_not_match(lab):
    lab.create("a")
    evidence_id = lab.record(a={"success": 1, "notes": "x" * 5000 + " smoke"})
    assert lab.nodes(search="smoke")["a"]["match"].endswith("x smoke")
    assert found(lab, "notes") == []
    lab.retract(evidence_id)
    assert found(lab, "smoke") == []


@pytest.mark.parametrize("search", [" ", " ".join(map(str, range(33)))])
def test_too_few_or_too_many_words_are_refused(lab, search):
    assert "1 to 32 words" in lab.refusal("list_nodes", search=search)

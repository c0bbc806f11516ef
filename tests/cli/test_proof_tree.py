from itertools import pairwise

import pytest


def load_chain(cli, names):
    links = (f"  {child}: {{parent_ids: [{parent}]}}" for parent, child in pairwise(names))
    cli.load("\n".join(["hypotheses:", f"  {names[0]}: The first", *links]))
    cli("record", names[0], "fail")


def test_a_cut_proof_names_the_option_and_leaves_users_text_alone(cli):
    load_chain(cli, ["a", "b", "raise max_depth", "d", "e"])
    question = ("why", "e", "--max-depth", "2")
    assert "(ask about raise max_depth, or raise --max-depth), down to:" in cli(*question)
    assert "(ask about raise max_depth, or raise max_depth)" in cli.json(*question)["text"]


@pytest.mark.slow
def test_every_line_is_shown_though_the_reply_lists_fewer(cli):
    load_chain(cli, [f"n{number}" for number in range(121)])
    question = ("why", "n120", "--max-depth", "1000")
    reply = cli.json(*question)
    assert len(reply["proof"]) < len(reply["text"].splitlines())
    assert cli(*question) == reply["text"] + "\n"

"""Words the reason for a status. One that is only a default, or rests on an assumption, says so."""

from hypotree.model.text import in_words

MEASURED = "measured"
NOT_NEEDED = "rival_confirmed"
ELIMINATION = "last_answer_standing"

WORDINGS = {
    "base_is_dead": "what it builds on is dead",
    "convicted": "convicted by default",
    "grounds_withdrawn": "nothing settles it any more",
    ELIMINATION: "last answer standing, if the list is complete",
    "maybe_short": "short so far, but it may be noise",
    "only_source": "nothing else accounts for an outcome, by the forecasts",
    NOT_NEEDED: "rival confirmed, so not needed",
    "ruled_out": "ruled out by an observation",
}


def reason_in_words(reason: str) -> str:
    return WORDINGS.get(reason) or in_words(reason)

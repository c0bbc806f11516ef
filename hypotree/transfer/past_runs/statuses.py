"""The words in which people and programs say how far a run got."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in text.split())


KEPT = _words("keep kept accept accepted baseline")
DISCARDED = _words("discard discarded revert reverted reject rejected")
FINISHED = (
    _words("complete completed finished done ok success successful succeeded pass passed good")
    | _words("valid terminated")
    | KEPT
    | DISCARDED
)
FAILED = _words("fail failed failure ko bad")
STOPPED_EARLY = _words("pruned early_stopped")
BROKEN = (
    FAILED
    | STOPPED_EARLY
    | _words(
        "crash crashed error errored killed oom out_of_memory timeout timed_out aborted "
        "stopped cancelled canceled preempted interrupted abandoned diverged invalid "
        "skipped infra lost spilled spilt contaminated void"
    )
)
NOT_YET = _words(
    "pending running waiting queued scheduled planned todo to_do tbd tba not_run not_yet "
    "not_yet_run not_started not_done in_progress ongoing started submitted"
)
_EXIT_CODE_NAMES = _words("exitcode exitstatus returncode")
_FLAG_NAMES = _words("crashed failed diverged oom timedout")
_FLAGS = dict.fromkeys(("yes", "true", "1"), "failed") | dict.fromkeys(
    ("no", "false", "0"), "finished"
)


def status_word(text: str) -> str:
    """`TrialState.COMPLETE`, `In-progress` and `crash (OOM)` as the lists above spell them."""
    word = re.split(r"[(:,;]| [-–] ", text.casefold().removeprefix("trialstate."))[0]
    return " ".join(word.replace("_", " ").replace("-", " ").split())


def is_status_word(text: str) -> bool:
    return status_word(text) in FINISHED | BROKEN | NOT_YET


def coded_status(heading: str, text: str) -> str | None:
    """The status that an exit code or a flag such as `crashed` stands for, by its loose heading."""
    if heading in _EXIT_CODE_NAMES and re.fullmatch(r"-?\d+(?:\.0)?", text):
        return "failed" if float(text) else "finished"
    if heading in _FLAG_NAMES:
        return _FLAGS.get(text.casefold())
    return None

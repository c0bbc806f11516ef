"""Puts the planner's targets and endings into words.

An ending says what is the case, and then what to do about it. Agents are told which tool to
call. People get the same advice without tool names, and `commands_for` lists their commands.
"""

from typing import NamedTuple

from hypotree.evidence.odds import Explanation
from hypotree.model.text import count_of, quoted
from hypotree.planning.diagnosis.experiments import Experiment
from hypotree.planning.diagnosis.progress import NextRun
from hypotree.planning.steps import CombinationRequest, Coverage, Done, DoneKind, Purpose, Target
from hypotree.views.causes import describe_progress, describe_run
from hypotree.views.diagnosis import describe_experiment
from hypotree.views.results import number


class CommandHint(NamedTuple):
    """A command for a person. `words` follow `hypotree`, with placeholders in capitals."""

    purpose: str
    words: tuple[str, ...]


class _Wording(NamedTuple):
    """`advice` is for people, and for agents too unless they have `agent_advice`."""

    fact: str
    advice: str = ""
    agent_advice: str = ""
    commands: tuple[CommandHint, ...] = ()


_PURPOSES = {
    Purpose.LIKELY: "{chance} likely",
    Purpose.STILL_OPEN: "not settled by a test of its own",
    Purpose.UNDER_REVIEW: "under review: test it again",
    Purpose.DEDUCED_BUT_UNMEASURED: "deduced, but a goal's target needs it measured",
    Purpose.NEEDS_MORE_SAMPLES: "not settled yet: take another sample",
    Purpose.PASS_IN_DOUBT: "passed, but a rule asks for another test",
    Purpose.TOO_SHALLOW: "promising, but not yet shown at the depth that the goal needs",
    Purpose.MAY_BE_LUCK: "promising, but its results so far may be luck: measure it again",
    Purpose.INFORMATIVE_ANSWER: "the answer that is expected to teach most when tested alone",
    Purpose.INFORMATIVE_COMBINATION: (
        "the most informative combination; {chance} likely to meet the goal"
    ),
    Purpose.INFORMATIVE_CHECK: "a check: record its outcome",
    Purpose.PROMISING_COMBINATION: "the most promising combination for its cost",
    Purpose.UNTRIED_TOGETHER: "These answers have not been tried together",
    Purpose.APPEAL: "One of these was blamed for a failure, but may work with these other answers",
    Purpose.METRIC_MISSING: "it has results, but a goal still needs its {metrics}",
}

_WIRE = CommandHint("To wire a node to a goal", ("add", "GOAL", "--parent", "NODE"))
_UNWIRE = CommandHint(
    "To remove an edge",
    ("call", "revise_graph", '{"remove_edges": {"src": "NODE", "dst": "GOAL"}}'),
)
_ADD_ANSWER = CommandHint("To add an answer", ("add", "ANSWER", "--question", "QUESTION"))
_UNDO = CommandHint("To take back a result", ("undo", "RESULT"))
_RECORD = CommandHint("To record a result", ("record", "NODE", "pass"))
_RELEASE = CommandHint("To give back all that you hold", ("call", "release_claims"))
_WEIGH = CommandHint("To see the odds", ("weigh", "QUESTION"))
_WHY = CommandHint("To see why a node has its status", ("why", "NODE"))
_WHY_NOT = CommandHint("To see what holds a node up", ("why-not", "NODE", "offered"))

_TAKE_BACK = CommandHint("To take back a sub-goal", ("delegate", "GOAL", "--take-back"))

_NONE_LEFT = "No combination is left to try."

_ENDINGS = {
    DoneKind.GOALS_MET: _Wording("Every goal is met."),
    DoneKind.GOAL_MET: _Wording("The goal {about} is met."),
    DoneKind.GOALS_MET_WITH_WORK_ASIDE: _Wording(
        "Every goal is met.", "No goal needs {about}: add one to go on with that."
    ),
    DoneKind.BUDGET_SPENT: _Wording("The budget of {experiments} is spent."),
    DoneKind.BEST_IS_CLEAR: _Wording(
        "A much better combination of the listed answers is unlikely, so the search stops."
    ),
    DoneKind.NO_RIVAL_LEFT: _Wording(_NONE_LEFT),
    DoneKind.OUT_OF_PATIENCE: _Wording(
        "{about} is out of patience: the last {experiments} set no new best, and neither "
        "confirmed nor refuted a hypothesis.",
        "Raise its patience to go on.",
    ),
    DoneKind.GOAL_UNWIRED: _Wording(
        "Nothing feeds {about}.",
        "Wire it to the work that meets it.",
        "Wire it to the work that meets it, with add_edges.",
        (_WIRE,),
    ),
    DoneKind.QUESTION_EMPTY: _Wording(
        "{about} has no answers.",
        "Create some.",
        "Create some, with create_hypotheses.",
        (_ADD_ANSWER,),
    ),
    DoneKind.DIAGNOSIS_WANTED: _Wording("{purpose}.", agent_advice="{how_to_combine}"),
    DoneKind.COMPOSITION_WANTED: _Wording("{purpose}.", agent_advice="{how_to_combine}"),
    DoneKind.QUESTION_DEAD: _Wording(
        "Every answer to {about} is ruled out: each was refuted, was pruned or fell short.",
        "Create another answer to that question, or retract a result that was wrong.",
        commands=(_ADD_ANSWER, _UNDO),
    ),
    DoneKind.ANSWERS_WANTED: _Wording(
        "The question {about} is open, so the answer that you need may not be listed yet.",
        "Add an answer to it, or stop if you can think of none.",
        "Add an answer to it with create_hypotheses, or stop if you can think of none.",
        (_ADD_ANSWER,),
    ),
    DoneKind.NOTHING_LISTED_FITS: _Wording(
        "The likeliest case is that no listed answer to {about} is true.",
        "Add a hypothesis that would account for what was seen.",
        "Add a hypothesis that would account for what was seen, with expects for its forecasts.",
        (_ADD_ANSWER, _WEIGH),
    ),
    DoneKind.CHANGE_WANTED: _Wording(
        "Every change for {about} has its verdict.",
        "Make another and record it, or stop.",
        "Make another, measure it, and call record_evidence with its statement. Or stop.",
        (
            CommandHint(
                "To judge a change", ("record", "--change", "STATEMENT", "--value", "NUMBER")
            ),
        ),
    ),
    DoneKind.NO_BASELINE: _Wording(
        "The baseline {about} has no value, or is ruled out.",
        "Measure it, retract its failure, or name another baseline.",
        commands=(_WHY,),
    ),
    DoneKind.NO_CHECK_HELPS: _Wording(
        "No check or test that can be run would tell more about {about}.",
        "Add a check for which the leading answers have different forecasts, or observe a clue.",
        commands=(_WEIGH,),
    ),
    DoneKind.RESULTS_CONTRADICT: _Wording(
        "No explanation allows all the results on {about}.",
        "Weigh it to see which are at fault.",
        "Call weigh to see which are at fault.",
        (_WEIGH, _UNDO),
    ),
    DoneKind.RESULTS_AWAITED: _Wording(
        "Waiting for results on {about}.",
        "Record them, or release their claims.",
        commands=(_RECORD, _RELEASE),
    ),
    DoneKind.HANDED_OUT: _Wording(
        "{goals} has handed out {about}, and that work is not offered here.",
        "Wait for it, or take it back.",
        "Wait for it, or take it back with delegate. To work on a sub-goal, give its goal_id.",
        (_TAKE_BACK,),
    ),
    DoneKind.BUDGET_HANDED_OUT: _Wording(
        "All that is left of the budget of {goals} is handed out, to {about}.",
        "Wait for it, or take it back.",
        "Wait for it, or take it back with delegate. To work on a sub-goal, give its goal_id.",
        (_TAKE_BACK,),
    ),
    DoneKind.SUB_GOALS_SPENT: _Wording(
        "{goals} has handed out {about}, whose budget is spent.",
        "Raise that budget, or take it back.",
        "Raise that budget, or take it back, with delegate.",
        (_TAKE_BACK,),
    ),
    DoneKind.GOAL_RETURNED: _Wording(
        "{about} is not met, but is no longer yours.", "To work on another goal, name it."
    ),
    DoneKind.GOAL_PAUSED: _Wording(
        "{about} is paused, so nothing that only it needs is handed out.",
        "Resume it to go on.",
        "A person can go on with `hypotree steer GOAL normal`.",
        (CommandHint("To resume a goal", ("steer", "GOAL", "normal")),),
    ),
    DoneKind.NODES_PAUSED: _Wording(
        "{about} is paused.",
        "Resume it to go on.",
        "A person can go on with `hypotree steer NODE normal`.",
        (CommandHint("To resume a node", ("steer", "NODE", "normal")),),
    ),
    DoneKind.SUSPECTS_REMAIN: _Wording(
        "{about} is suspected in a failed combination, and no swap or re-test is left to try.",
        "Create a rival answer to swap in, test the combination without one of them, or set "
        "their status.",
        "Create a rival answer to swap in, test the combination without one of them, or set "
        "their status with update_status.",
        (_ADD_ANSWER, _WHY),
    ),
    DoneKind.NODES_NOT_OFFERED: _Wording(
        "{about} cannot be offered: a parent is not VERIFIED, or the node is blocked, withheld "
        "or not testable alone.",
        "Record a result anyway, or rewire or reopen it.",
        commands=(_WHY_NOT, _WIRE),
    ),
    DoneKind.PREMISE_FELL_SHORT: _Wording(
        "{goals} rests on {about}, which fell short, had no target to reach or was set aside.",
        "Wire the goal to what worked, or test that node anyway.",
        commands=(_WHY_NOT, _WIRE),
    ),
    DoneKind.PASS_HELD_BACK: _Wording(
        "{about} passed, but a rule keeps it from being VERIFIED.",
        "Ask why, to see which rule.",
        commands=(_WHY,),
    ),
    DoneKind.NO_USABLE_ANSWER: _Wording(
        "No answer to {about} can be used: each is ruled out, blocked or withheld, or waits for a "
        "parent.",
        commands=(_WHY_NOT, _ADD_ANSWER),
    ),
    DoneKind.TRIALS_REFUSED: _Wording(
        "Rules set aside each of the last trials that the search chose, such as {about}.",
        "Narrow the ranges to what the rules allow, or ask again.",
        commands=(_WHY_NOT,),
    ),
    DoneKind.PASSED_BUT_UNMET: _Wording(
        "A combination passed, but {about} is not met.", "Ask why it is not.", commands=(_WHY,)
    ),
    DoneKind.ONLY_BROKEN_LEFT: _Wording(
        "Only {about} is left, which is blocked.",
        "Mend it, and reopen it.",
        commands=(_WHY_NOT,),
    ),
    DoneKind.TESTED_BUT_UNMET: _Wording(
        "Nothing is left to test, but {about} is not met.",
        "Ask why it is not.",
        commands=(_WHY, _WIRE),
    ),
    DoneKind.DIAGNOSIS_STUCK: _Wording("The diagnosis for {about} cannot go on."),
    DoneKind.GOAL_UNREACHABLE: _Wording(
        "{about} needs something that is ruled out, or that missed its target.",
        "Create another approach and wire it to the goal, and remove the dead edge.",
        "Create another approach and wire it to the goal, and remove the dead edge with "
        "revise_graph.",
        (_WIRE, _UNWIRE),
    ),
    DoneKind.ALL_TRIED_SHORT_OF_TARGET: _Wording(
        "No combination is left to try, and none is shown to meet the goal.",
        "Add answers, or ease the target.",
        commands=(_ADD_ANSWER,),
    ),
    DoneKind.ALL_TRIED: _Wording(_NONE_LEFT),
    DoneKind.MEASURED_WITHOUT_TARGET: _Wording(
        "Nothing is left to measure for {about}. It has no target, so it is never met.",
        "Take the best, wire more to it, or give its metric a target.",
        commands=(_WIRE,),
    ),
    DoneKind.NO_CAUSE_TO_FIND: _Wording("The diagnosis for {about} found no cause."),
    DoneKind.NOTHING_LEFT: _Wording("Nothing is left to test."),
}


def percent(chance: float, bar: float = 0) -> str:
    """Rounding never turns a chance into a certainty, nor lifts it to a `bar` that it misses."""
    if 0 < bar - chance < 0.01:
        return f"{int(chance * 1000) / 10:g}%"
    if 0 < chance < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < chance < 1 else f"{chance:.0%}"


def describe_confidence(confidence: float) -> str:
    """What the confidence in a search's best says. Only at 1 is it observed, and no estimate."""
    if confidence == 1:
        return "no combination of the listed answers measured better"
    sure = f"about {percent(confidence)}" if 0.01 <= confidence <= 0.99 else percent(confidence)
    return f"{sure} sure that none is much better, among the listed answers"


def describe_lead(lead: Explanation) -> str:
    """Odds are only as good as what they were worked out from, so it says what that is."""
    together = " together" if lead.node_ids[1:] else ""
    return (
        f"The likeliest explanation is {quoted(lead.node_ids)}{together}, at "
        f"{percent(lead.chance)}, assuming that the hypotheses, priors and forecasts are right."
    )


def describe_target(target: Target) -> str:
    """Why a target is worth testing. It names no tool, so it suits agents and people alike."""
    parts = [_purpose(target.purpose, target.chance, target.missing_metrics)]
    if target.bits and target.purpose is Purpose.INFORMATIVE_CHECK:
        parts.append(f"expected to tell {target.bits:.2g} bits")
    if target.cost:
        parts.append(f"costs {target.cost:.3g}")
    if target.preferred:
        parts.append("preferred by a rule")
    return ", ".join(parts)


def ending_for_agents(done: Done) -> str:
    """Why nothing is handed out, and which tool to call about it."""
    return _ending(done, is_for_agents=True, with_best=True)


def ending_for_people(done: Done, *, with_best: bool = True) -> str:
    """Why nothing is handed out. Leave out the best if it is shown elsewhere; caveats stay."""
    return _ending(done, is_for_agents=False, with_best=with_best)


def _ending(done: Done, *, is_for_agents: bool, with_best: bool) -> str:
    wording, halted = _ENDINGS[done.kind], done.halted
    return _join(
        _fill(wording.fact, done),
        _coverage(done.coverage),
        _fill((is_for_agents and wording.agent_advice) or wording.advice, done),
        _best(done) if with_best else "",
        *map(describe_lead, done.leads),
        *map(describe_progress, done.diagnoses),
        _doubts(done),
        _convictions(done),
        _deductions(done),
        _ending(halted, is_for_agents=is_for_agents, with_best=with_best) if halted else "",
    )


def commands_for(done: Done) -> list[CommandHint]:
    """The commands with which a person can follow the advice of `ending_for_people`."""
    halted = commands_for(done.halted) if done.halted else []
    return list(dict.fromkeys([*_ENDINGS[done.kind].commands, *halted]))


def _purpose(
    purpose: Purpose | Experiment | NextRun,
    chance: float | None = None,
    metrics: tuple[str, ...] = (),
) -> str:
    if isinstance(purpose, NextRun):
        return describe_run(purpose)
    if not isinstance(purpose, Purpose):
        return describe_experiment(purpose)
    # A chance is an estimate, even where it has come out as 0 or 1.
    estimate = "" if chance is None else percent(min(max(chance, 0.001), 0.999))
    return _PURPOSES[purpose].format(chance=estimate, metrics=quoted(metrics))


def _fill(template: str, done: Done) -> str:
    request = done.request
    return template.format(
        about=quoted(done.about),
        goals=quoted(done.goal_ids),
        experiments=count_of(done.experiments, "experiment"),
        purpose=request and _purpose(request.purpose),
        how_to_combine=request and _how_to_combine(request),
    )


def _how_to_combine(request: CombinationRequest) -> str:
    at_depth = f" at depth {request.depth} or more" if request.depth else ""
    members = list(request.members)
    return f"Test the combination{at_depth}, then record_evidence with parent_ids={members}."


def _best(done: Done) -> str:
    if not (best := done.best):
        return ""
    sure = "" if best.confidence is None else f" ({describe_confidence(best.confidence)})"
    return f"The best result is {best.node_id!r}, at {number(best.value)}{sure}."


def _doubts(done: Done) -> str:
    doubts = {
        "The best has not been repeated enough, and may be luck.": done.best_may_be_luck,
        "Each was measured once, and is taken as exact.": done.best_assumes_no_noise,
        "The results are noisy, so one that missed may yet be within the target.": (
            done.misses_may_be_luck
        ),
        "The results are noisy, so that is likely, but not certain.": done.pass_may_be_luck,
    }
    return _join(*(words for words, applies in doubts.items() if applies))


def _deductions(done: Done) -> str:
    if not done.deduced:
        return ""
    return (
        f"No test confirmed {quoted(done.deduced)}: that is deduced by elimination, assuming "
        "that the right answer is among those listed."
    )


def _coverage(coverage: Coverage | None) -> str:
    if not coverage:
        return ""
    if coverage.tried == coverage.total:
        return "Every combination of the listed answers has been tried."
    dead, unavailable = quoted(coverage.dead), quoted(coverage.unavailable)
    return _join(
        f"Of {count_of(coverage.total, 'combination')}, it tried {coverage.tried}.",
        dead
        and f"It left out {dead}, assuming that no combination works if it has a refuted "
        "or pruned answer.",
        unavailable and f"It left out {unavailable} as blocked, set aside or waiting for a parent.",
        "It assumed that a combination fails if it holds a smaller one that failed, or a pair "
        "that a rule calls incompatible."
        if coverage.has_clashes
        else "",
    )


def _convictions(done: Done) -> str:
    if not done.convicted:
        return ""
    return (
        f"{quoted(done.convicted)} is convicted of a failure, but was not tried with all the other "
        "answers, and may only clash with some. If a combination with it works, it is cleared."
    )


def _join(*sentences: str) -> str:
    return " ".join(filter(None, sentences))

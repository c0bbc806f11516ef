"""Says why work is stuck, and so what the caller must do about it.

Each obstacle is one function from a snapshot to an ending. The public functions at the top list
the obstacles that can arise in their situation, and the first that applies is reported.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse

from hypotree.evidence.best import only_ranks
from hypotree.model.beliefs import Belief
from hypotree.model.nodes import DEAD, UNSETTLED, Node, Status, Steering
from hypotree.model.readings import Verdict
from hypotree.planning.conflicts import conflicts
from hypotree.planning.measurements import best_parent
from hypotree.planning.scope import candidates_of
from hypotree.planning.steps import Done, DoneKind
from hypotree.planning.strategy import Snapshot
from hypotree.planning.trials import Trials
from hypotree.store.store import Store

# Why the rules prune a search that has a question with no answer left.
_NO_ANSWER_LEFT = "search_is_hopeless"


def why_nothing_is_offered(snapshot: Snapshot) -> Done:
    """The ending for when no strategy has anything to propose."""
    return _first(
        snapshot,
        _dead_question,
        _awaited_results,
        _remaining_suspects,
        _unanswered_open_question,
        _unoffered_nodes,
        unreachable_goal,
        _measured_without_target,
        _premise_that_fell_short,
        unwired,
        _unmet_goal,
    ) or Done(DoneKind.NOTHING_LEFT)


def why_search_cannot_go_on(snapshot: Snapshot, *, may_appeal: bool) -> Done | None:
    """What makes any further experiment of the snapshot's search goal pointless or impossible.

    With an appeal to come, a question whose answers are all out is not yet the end.
    """
    may_revive = snapshot.store.beliefs.get(snapshot.goal.id).reason in ("", _NO_ANSWER_LEFT)
    dead_ends = () if may_appeal and may_revive else (_dead_question, unreachable_goal)
    return _first(
        snapshot, _empty_question, *dead_ends, _pass_held_back, _no_usable_answer, _passed_but_unmet
    )


def why_search_ran_out(snapshot: Snapshot) -> Done:
    """The ending for a search goal that has no combination left to try."""
    return _first(snapshot, _broken_candidates, open_searched_question) or Done(
        DoneKind.ALL_TRIED if only_ranks(snapshot.goal) else DoneKind.ALL_TRIED_SHORT_OF_TARGET
    )


def open_searched_question(snapshot: Snapshot) -> Done | None:
    """The questions of a search whose lists of answers are not complete."""
    answers = snapshot.store.beliefs.answers(snapshot.goal.questions)
    return _about(DoneKind.ANSWERS_WANTED, open_questions(snapshot.store, answers))


def open_questions(store: Store, answers: Mapping[str, Sequence[Belief]]) -> list[str]:
    """Those of the questions that one of their answers declares to be open."""
    nodes = store.graph.nodes([answer.node_id for found in answers.values() for answer in found])
    return [
        q
        for q, found in answers.items()
        if not all(nodes[a.node_id].exclusion_closed for a in found)
    ]


def unwired(snapshot: Snapshot) -> Done | None:
    """Goals that nothing feeds."""
    graph = snapshot.store.graph
    return _about(DoneKind.GOAL_UNWIRED, (i for i in _ids(snapshot) if not graph.has_parents(i)))


def is_doubted_pass(belief: Belief, goal: Node) -> bool:
    """Whether a candidate would meet the goal, if no rule cast doubt on it."""
    return (
        belief.status is Status.NEEDS_REVISION
        and belief.verdict is Verdict.PASSED
        and belief.depth >= goal.min_depth
    )


def _first(snapshot: Snapshot, *obstacles: Callable[[Snapshot], Done | None]) -> Done | None:
    return next(filter(None, (obstacle(snapshot) for obstacle in obstacles)), None)


def _about(kind: DoneKind, names: Iterable[str], goal_ids: Iterable[str] = ()) -> Done | None:
    about = tuple(dict.fromkeys(names))
    return Done(kind, about, tuple(goal_ids)) if about else None


def _ids(snapshot: Snapshot) -> list[str]:
    return [goal.id for goal in snapshot.goals]


def _searched_answers(snapshot: Snapshot) -> dict[str, list[Belief]]:
    listed = snapshot.store.beliefs.answers([q for goal in snapshot.goals for q in goal.questions])
    if (allowed := snapshot.answer_ids) is None:
        return listed
    return {q: [a for a in found if a.node_id in allowed] for q, found in listed.items()}


def _needed_answers(snapshot: Snapshot) -> dict[str, list[Belief]]:
    """A search can do without a question that exists only under some answers."""
    needed = {q for goal in snapshot.goals for q in goal.questions if q not in goal.conditions}
    return {q: found for q, found in _searched_answers(snapshot).items() if q in needed}


def _candidates(snapshot: Snapshot) -> Iterable[Belief]:
    store = snapshot.store
    return store.beliefs.of(candidates_of(store, snapshot.goal.id, snapshot.answer_ids)).values()


def _awaited_results(snapshot: Snapshot) -> Done | None:
    return _about(DoneKind.RESULTS_AWAITED, (b.node_id for b in snapshot.leased_in_scope))


def _unless_awaited(snapshot: Snapshot, obstacle: Done | None) -> Done | None:
    """For an obstacle that a result which is on its way may remove."""
    return obstacle and (_about(DoneKind.RESULTS_AWAITED, snapshot.leased) or obstacle)


def _empty_question(snapshot: Snapshot) -> Done | None:
    answers = _searched_answers(snapshot)
    return _about(DoneKind.QUESTION_EMPTY, (q for q, found in answers.items() if not found))


def _dead_question(snapshot: Snapshot) -> Done | None:
    """Questions with no answer left. An open question is not dead, but needs another answer."""
    beliefs = snapshot.store.beliefs
    if searched := _needed_answers(snapshot):
        lost = set(beliefs.marked("unanswerable"))
        answers = [
            answer
            for found in searched.values()
            if all(each.status in DEAD or each.node_id in lost for each in found)
            for answer in found
        ]
    else:
        answers = list(beliefs.of(beliefs.marked("unanswerable", snapshot.scope.ids)).values())
    questions = [str(answer.question) for answer in _replaceable(snapshot.store, answers)]
    still_open = open_questions(snapshot.store, beliefs.answers(questions))
    closed = (question for question in questions if question not in still_open)
    return _about(DoneKind.QUESTION_DEAD, closed) or _about(DoneKind.ANSWERS_WANTED, still_open)


def _unanswered_open_question(snapshot: Snapshot) -> Done | None:
    """Open questions whose listed answers are all settled, with none confirmed."""
    store, beliefs = snapshot.store, snapshot.store.beliefs
    spent = beliefs.hypotheses_with([Status.INVALIDATED, Status.EXHAUSTED])
    in_scope = [belief for belief in spent if belief.question and belief.node_id in snapshot.scope]
    listed = beliefs.answers([str(answer.question) for answer in _replaceable(store, in_scope)])
    unanswered = {
        question: found
        for question, found in listed.items()
        if all(a.status in DEAD or a.status is Status.EXHAUSTED for a in found)
    }
    done = _about(DoneKind.ANSWERS_WANTED, open_questions(store, unanswered))
    if done and len(snapshot.goals) == 1 and only_ranks(snapshot.goal):
        return replace(done, best=best_parent(store, snapshot.goal))
    return done


def _measured_without_target(snapshot: Snapshot) -> Done | None:
    """A goal that can only rank its parents. If any goal can be met, that is reported instead."""
    if not snapshot.goals or not all(map(only_ranks, snapshot.goals)):
        return None
    goal = snapshot.goals[0]
    best = best_parent(snapshot.store, goal)
    return unwired(snapshot) or Done(DoneKind.MEASURED_WITHOUT_TARGET, (goal.id,), best=best)


def _replaceable(store: Store, answers: list[Belief]) -> list[Belief]:
    """Leaves out answers under a dead premise, where a new answer would be pruned too."""
    if not answers:
        return []
    parents = store.graph.parents([answer.node_id for answer in answers])
    premises = store.beliefs.of({parent for each in parents.values() for parent in each})
    return [
        answer
        for answer in answers
        if answer.status is not Status.PRUNED
        and not any(premises[parent].status in DEAD for parent in parents[answer.node_id])
    ]


def _remaining_suspects(snapshot: Snapshot) -> Done | None:
    """The suspects of failed combinations, unless a combination that passed makes them moot."""
    store = snapshot.store
    passed = [members for members, _ in Trials(store).ending_in(Verdict.PASSED)]
    solved = set(store.beliefs.rivals({member for members in passed for member in members}))
    suspects = (
        suspect
        for conflict in conflicts(store)
        if conflict.is_unresolved and conflict.is_combination and conflict.source in snapshot.scope
        if not solved.issuperset(conflict.suspects)
        for suspect in conflict.suspects
    )
    return _about(DoneKind.SUSPECTS_REMAIN, suspects)


def _unoffered_nodes(snapshot: Snapshot) -> Done | None:
    unsettled = snapshot.store.beliefs.hypotheses_with(UNSETTLED)
    stuck = [belief.node_id for belief in unsettled if belief.node_id in snapshot.scope]
    steering = snapshot.store.steering.all()
    paused = (node_id for node_id in stuck if steering.get(node_id) is Steering.PAUSED)
    return _about(DoneKind.NODES_PAUSED, paused) or _about(DoneKind.NODES_NOT_OFFERED, stuck)


def unreachable_goal(snapshot: Snapshot) -> Done | None:
    found = snapshot.store.beliefs.marked("unreachable", _ids(snapshot))
    return _about(DoneKind.GOAL_UNREACHABLE, found)


def _premise_that_fell_short(snapshot: Snapshot) -> Done | None:
    store = snapshot.store
    for goal in filterfalse(only_ranks, snapshot.goals):
        premises = store.beliefs.of(store.graph.ancestors([goal.id])).values()
        if short := [each.node_id for each in premises if each.status is Status.EXHAUSTED]:
            return _about(DoneKind.PREMISE_FELL_SHORT, short, [goal.id])
    return None


def _unmet_goal(snapshot: Snapshot) -> Done | None:
    return _about(DoneKind.TESTED_BUT_UNMET, _ids(snapshot))


def _pass_held_back(snapshot: Snapshot) -> Done | None:
    """Candidates that passed, and that a rule doubts without offering another test."""
    doubted = [each for each in _candidates(snapshot) if is_doubted_pass(each, snapshot.goal)]
    if any(belief.offered_depth is not None for belief in doubted):
        return None
    held_back = _about(DoneKind.PASS_HELD_BACK, (belief.node_id for belief in doubted))
    return held_back and (_awaited_results(snapshot) or held_back)


def _no_usable_answer(snapshot: Snapshot) -> Done | None:
    answers = {q: [a.node_id for a in found] for q, found in _needed_answers(snapshot).items()}
    every_id = [node_id for ids in answers.values() for node_id in ids]
    usable = set(snapshot.store.beliefs.marked("usable", every_id))
    stuck = (question for question, ids in answers.items() if usable.isdisjoint(ids))
    return _unless_awaited(snapshot, _about(DoneKind.NO_USABLE_ANSWER, stuck))


def _passed_but_unmet(snapshot: Snapshot) -> Done | None:
    goal_id = snapshot.goal.id
    if candidates_of(snapshot.store, goal_id, snapshot.answer_ids, "reaches"):
        return _unless_awaited(snapshot, Done(DoneKind.PASSED_BUT_UNMET, (goal_id,)))
    return None


def _broken_candidates(snapshot: Snapshot) -> Done | None:
    broken = (each.node_id for each in _candidates(snapshot) if each.status is Status.BLOCKED)
    return _about(DoneKind.ONLY_BROKEN_LEFT, broken)

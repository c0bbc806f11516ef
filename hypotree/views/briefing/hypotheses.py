"""The sections that weigh hypotheses: rival answers to questions, and those that stand alone."""

from collections.abc import Container

from hypotree.model.beliefs import Belief
from hypotree.model.prose import counted
from hypotree.navigator.scope import Scope
from hypotree.store.store import Store
from hypotree.views.briefing import likelihoods
from hypotree.views.briefing.layout import Section
from hypotree.views.briefing.phrases import claim, name, percent, standing, with_details

_MOST_ANSWERS = 8


def questions(store: Store, scope: Scope) -> Section:
    found = store.overview.questions(scope.ids)
    searches = store.graph.nodes(store.graph.search_goals()).values()
    searched = {question for goal in searches for question in goal.questions}
    items = (_question(store, question, searched) for question in found)
    return Section("Questions", "question", len(found), items)


def independent(store: Store, scope: Scope) -> Section:
    found = store.overview.independent(scope.ids)
    items = (_weighed(store, b, likelihoods.alone(b)) for b in map(store.beliefs.get, found))
    return Section("Independent hypotheses (any number may hold)", "claim", len(found), items)


def _question(store: Store, question: str, searched: Container[str]) -> str:
    answers = store.beliefs.answers([question])[question]
    nodes = store.graph.nodes([answer.node_id for answer in answers])
    is_open = not all(node.exclusion_closed for node in nodes.values())
    chances, unlisted = likelihoods.among(answers, is_open=is_open)
    ranked = sorted(answers, key=lambda answer: -chances[answer.node_id])
    lines = [_weighed(store, answer, chances[answer.node_id]) for answer in ranked[:_MOST_ANSWERS]]
    if rest := ranked[_MOST_ANSWERS:]:
        together = percent(sum(chances[answer.node_id] for answer in rest))
        lines.append(f"{together} {counted(len(rest), 'more answer')}")
    if unlisted:
        lines.append(f"{percent(unlisted)} none of these")
    kind = "open: the right one may be missing" if is_open else "closed: one is right"
    caveat = "; these odds leave out the search's scores" if question in searched else ""
    return with_details(f"{name(question)} (exclusive answers, {kind}{caveat})", lines)


def _weighed(store: Store, belief: Belief, chance: float) -> str:
    statement = store.graph.node(belief.node_id).statement
    return f"{percent(chance)} {claim(belief.node_id, statement)} ({standing(belief)})"

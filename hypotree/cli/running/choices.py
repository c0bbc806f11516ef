"""The questions that a run varies, and the answers that the workspace has for them."""

import re
from collections.abc import Collection, Iterator, Sequence

from hypotree.model.errors import Refusal, did_you_mean
from hypotree.model.nodes import EdgeType
from hypotree.model.text import quoted
from hypotree.planning.diagnosis.results import Members
from hypotree.store.store import Store
from hypotree.transfer.plans import answer_text


class Choices:
    def __init__(self, store: Store, questions: Sequence[str]) -> None:
        self.ids: dict[str, dict[str, str]] = {}
        """By question, and then by the answer as it was typed."""
        for question, beliefs in store.beliefs.answers(questions).items():
            if not beliefs:
                raise Refusal(f"The question {question!r} has no answers. List some in the plan.")
            nodes = store.graph.nodes([belief.node_id for belief in beliefs])
            self.ids[question] = {answer_text(nodes[b.node_id]): b.node_id for b in beliefs}
        self._meaning = {
            node_id: (question, text)
            for question, answers in self.ids.items()
            for text, node_id in answers.items()
        }

    def answers(self, members: Collection[str]) -> dict[str, str]:
        """What is to be typed for each question, in the order of the plan."""
        return dict(meaning for node_id, meaning in self._meaning.items() if node_id in members)

    def in_words(self, members: Collection[str]) -> str:
        return " ".join(f"{question}={text}" for question, text in self.answers(members).items())

    def is_configuration(self, members: Collection[str]) -> bool:
        return len(self.answers(members)) == len(members) == len(self.ids)

    def configurations(self, store: Store) -> Iterator[tuple[str, Members]]:
        """The nodes that stand for one answer to each question, with those answers."""
        combinations = store.graph.parents(store.beliefs.marked("combination"), EdgeType.DEPENDENCY)
        for node_id, members in (combinations | {i: [i] for i in self._meaning}).items():
            if self.is_configuration(members):
                yield node_id, frozenset(members)

    def parse(self, lists: Sequence[str]) -> dict[str, str]:
        """From `cache=on,jobs=8` to the id of each question's answer."""
        chosen = {}
        # An answer may hold a comma, so only one before the next `question=` separates.
        for pair in (pair for each in lists for pair in re.split(r",(?=[^,]*=)", each)):
            question, equals, text = (part.strip() for part in pair.partition("="))
            if not equals:
                raise Refusal(f"{pair!r} is not like question=answer.")
            if question not in self.ids:
                raise Refusal(f"There is no question {question!r}.{_hint(question, self.ids)}")
            if text not in (answers := self.ids[question]):
                raise Refusal(f"{question!r} has no answer {text!r}.{_hint(text, answers)}")
            chosen[question] = answers[text]
        return chosen


def _hint(word: str, known: Collection[str]) -> str:
    return did_you_mean(word, known) or f" Choose from {quoted(known, 10)}."

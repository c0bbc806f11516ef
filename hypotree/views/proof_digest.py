"""Decides which steps of a proof are worth a reader's time."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from hypotree.model.atoms import Atom
from hypotree.model.proof import Citation, Step

# What these conclude is the point of a rule, so they are never skipped as a mere renaming.
_HOOKS = frozenset(
    {"refute", "prune", "confirm", "doubt", "retire", "withhold", "prefer", "incompatible", "warn"}
)
# These only describe the graph, and the wording of a built-in rule conveys them.
_STRUCTURE = frozenset(
    {"node", "goal", "depends", "alternative", "refines", "answer", "composed", "observed"}
    | {"combination", "uses_answer", "feeds"}
)


class Digest:
    """A proof without its renamings, and without the structure that its sentences convey."""

    def __init__(
        self, steps: Mapping[str, Step], cite: Callable[[Atom], Sequence[Citation]]
    ) -> None:
        self.steps = steps
        self.citations = {key: cite(step.atom) for key, step in self.steps.items() if step.is_fact}
        self.premises: dict[str, list[str]] = {}
        stand_ins: dict[str, str] = {}
        for key in _premises_first(steps):
            step = self.steps[key]
            worth_showing = [
                stand_ins.get(premise, premise)
                for premise in step.premises
                if not self._is_conveyed(premise, by=key)
            ]
            self.premises[key] = list(dict.fromkeys(worth_showing))
            if worth_showing and self._is_renaming(step):
                stand_ins[key] = worth_showing[0]

    def beneath(self, keys: Sequence[str]) -> list[str]:
        """`keys` and all that they rest on, each once, in reading order."""
        found: dict[str, None] = {}
        pending = list(reversed(keys))
        while pending:
            key = pending.pop()
            if key not in found:
                found[key] = None
                pending += reversed(self.premises[key])
        return list(found)

    def _is_conveyed(self, key: str, by: str) -> bool:
        step, parent = self.steps[key], self.steps[by]
        if step.atom.predicate not in _STRUCTURE or step.from_project or self.citations.get(key):
            return False
        if not parent.from_project or step.atom.predicate == "node":
            return True
        # A project's wording may leave anything out, so it must at least name the same things.
        is_worded = parent.sentence != by
        named = {*parent.nodes, *parent.sentence.split()}
        return is_worded and named.issuperset(step.atom.args)

    def _is_renaming(self, step: Step) -> bool:
        return (
            len(step.premises) == 1
            and not self.steps[step.premises[0]].is_fact
            and not step.from_project
            and step.atom.predicate not in _HOOKS
        )


def _premises_first(steps: Mapping[str, Step]) -> Iterator[str]:
    entered = set()
    pending = [(key, False) for key in steps]
    while pending:
        key, premises_done = pending.pop()
        if premises_done:
            yield key
        elif key not in entered:
            entered.add(key)
            pending.append((key, True))
            pending += ((premise, False) for premise in steps[key].premises)

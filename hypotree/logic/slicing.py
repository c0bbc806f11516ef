"""Which nodes must be solved together."""

from collections.abc import Iterable


def merged_components(links: Iterable[tuple[int | str, int]]) -> dict[int, int]:
    """The new label of each component that `links` join to an older one.

    A link joins a component to another, or to a question.
    """
    parent: dict[int, int] = {}
    first_of_question: dict[str, int] = {}

    def root(component: int) -> int:
        path = []
        while component in parent:
            path.append(component)
            component = parent[component]
        parent.update(dict.fromkeys(path, component))
        return component

    for one, other in links:
        component = first_of_question.setdefault(one, other) if isinstance(one, str) else one
        older, newer = sorted((root(component), root(other)))
        if older != newer:
            parent[newer] = older
    return {component: root(component) for component in list(parent)}

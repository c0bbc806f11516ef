"""`python -m eval meaning`."""

from collections.abc import Callable, Sequence
from functools import partial
from statistics import median
from time import perf_counter
from typing import Annotated

import typer

from eval.meaning import measures
from eval.meaning.ideas import Idea, ideas, nonsense
from eval.report import show_table
from hypotree.model.errors import HypotreeError
from hypotree.project.embedding import Embedder, how_to_get_it, installed_model

_TIMED_SEARCHES = 20


def run(
    tuning: Annotated[bool, typer.Option(help="Use the part that thresholds are set on.")] = False,
    nodes: Annotated[
        int, typer.Option(min=0, max=10_000, help="Time a search of this many. 0 skips it.")
    ] = 10_000,
) -> None:
    """Find reworded ideas by meaning and by text, and count the warnings of repeats."""
    try:
        model = installed_model()
    except HypotreeError as error:
        raise typer.BadParameter(str(error)) from None
    if not model:
        raise typer.BadParameter(how_to_get_it())
    part = ideas(tuning=tuning)
    model.learn(measures.with_near_misses(part).values())
    _show_recall(part, nonsense(tuning=tuning))
    _show_warnings(part)
    if nodes:
        _show_times(model, part, nodes)


def _show_recall(part: Sequence[Idea], unrelated: Sequence[str]) -> None:
    def column(top_hits: Callable[[str], list[str]]) -> list[str]:
        return [
            _share([i.id in top_hits(i.lightly_reworded) for i in part]),
            _share([i.id in top_hits(i.reworded) for i in part]),
            _share([bool(top_hits(query)) for query in unrelated]),
        ]

    statements = measures.with_near_misses(part)
    with measures.holding(statements) as tools:
        by_meaning = column(partial(measures.top_hits, tools))
        with measures.without_the_model():
            by_text = column(partial(measures.top_hits, tools))
    by_any_word = column(partial(measures.top_hits_for_any_word, statements))
    queries = ("Lightly reworded", "In other words", "Nonsense (any hit)")
    show_table(
        f"Found in the top five of {len(statements)} nodes",
        ("Query", "By meaning", "By text", "By any word (FTS5)"),
        zip(queries, by_meaning, by_text, by_any_word, strict=True),
    )


def _show_warnings(part: Sequence[Idea]) -> None:
    with measures.holding({i.id: i.statement for i in part}, refuted=True) as tools:

        def warns(statement: str, of: str = "") -> bool:
            return f"resembles '{of}" in measures.warnings_on_creating(tools, statement)

        rows = [
            ("Lightly reworded", _share([warns(i.lightly_reworded, f"{i.id}'") for i in part])),
            ("In other words", _share([warns(i.reworded, f"{i.id}'") for i in part])),
            ("A different idea (false warning)", _share([warns(i.near_miss) for i in part])),
        ]
    show_table(f"Creating, after {len(part)} were refuted", ("New hypothesis", "Warned"), rows)


def _show_times(model: Embedder, part: Sequence[Idea], nodes: int) -> None:
    statements = measures.many_statements(part, nodes)
    started = perf_counter()
    model.learn(statements.values())
    embedding_s = perf_counter() - started
    with measures.holding(statements) as tools:
        first, *later = (measures.search_ms(tools, i.reworded) for i in part[: _TIMED_SEARCHES + 1])
    rows = [
        ("Embedding those not yet cached", f"{embedding_s:.1f} s"),
        ("The first search, which reads the cache", f"{first:.0f} ms"),
        ("Later searches: median, slowest", f"{median(later):.0f} ms, {max(later):.0f} ms"),
    ]
    show_table(f"{len(statements):,} nodes", ("Step", "Time"), rows)


def _share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / len(outcomes):.0%})"

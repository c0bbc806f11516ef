"""How a search goal's standing, and the causes of failures, are put into words."""

from hypotree.cli.badges import number
from hypotree.cli.terminal import show_columns, show_heading
from hypotree.model.prose import counted
from hypotree.views.bounds import Json

_MOST_CAUSES = 8


def spending(goal: Json) -> str:
    if budget := goal.get("budget"):
        return f"{goal['experiments']} of {counted(budget, 'experiment')}"
    return counted(goal["experiments"], "experiment")


def best_in_words(goal: Json) -> str:
    """Its value, and how good that is."""
    best, metric = goal["best"], goal.get("metric") or {"name": "score"}
    words = f"{metric['name']} {number(best['value'])}"
    if metric.get("target") is not None:
        return f"{words}, for a target of {number(metric['target'])}"
    if (confidence := best["confidence"]) is None:
        return words
    if confidence < 0.5:
        return f"{words}, but a better one may well exist ({confidence:.0%} sure that none does)"
    return f"{words}, {confidence:.0%} sure that none is better"


def show_search(goal: Json, indent: int) -> None:
    rows = [("Searches", ", ".join(goal["questions"])), ("Spent", spending(goal))]
    if best := goal.get("best"):
        rows += [("Best", " + ".join(best["assignment"].values())), ("", best_in_words(goal))]
    show_columns([((label, "dim"), value) for label, value in rows], indent)


def show_causes(conflicts: Json) -> None:
    rows = [
        (" + ".join(cause["member_ids"]), (_support(cause), "dim"))
        for cause in conflicts.get("causes", ())[:_MOST_CAUSES]
    ]
    if rows:
        show_heading("Causes")
        show_columns(rows, indent=2)


def _support(cause: Json) -> str:
    how_sure = "minimal" if cause["support"] == "minimal" else "likely"
    return f"{how_sure}; explains {counted(cause['explains'], 'failure')}"

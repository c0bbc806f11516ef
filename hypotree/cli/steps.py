"""Prints the next step, a search, and the causes of failures for a person."""

from collections.abc import Mapping, Sequence

from hypotree.cli.client import Client
from hypotree.cli.terminal import show, show_columns, show_heading, show_hint
from hypotree.model.text import count_of, in_words
from hypotree.model.units import beside_name
from hypotree.views.bounds import Json
from hypotree.views.results import number
from hypotree.views.steps import describe_confidence

_MOST_CAUSES = 8


def subject_of(step: Json) -> list[str]:
    """What to test: one node, the members of a combination, or nothing."""
    return list(step.get("parent_ids") or filter(None, [step["node_id"]]))


def record_command(
    client: Client,
    node_ids: Sequence[str],
    depth: int | None,
    *,
    as_value: bool = False,
    metrics: Sequence[str] = (),
    result: str = "pass",
) -> str:
    options = ["--depth", str(depth)] if depth else []
    options += [word for name in metrics for word in ("--metric", f"{name}=NUMBER")]
    if as_value:
        options += ["--value", "NUMBER"]
    if any(node_id.startswith("-") for node_id in (*node_ids, result)):
        options.append("--")
    return client.command("record", *options, *node_ids, *(() if as_value else (result,)))


def show_how_to_begin(client: Client) -> None:
    client.warn_about_workspace()
    show_hint("The workspace is empty. To begin", client.command("load", "PLAN.yaml"))


def spending(goal: Json) -> str:
    if budget := goal.get("budget"):
        return f"{goal['experiments']} of {count_of(budget, 'experiment')}"
    return count_of(goal["experiments"], "experiment")


def best_in_words(goal: Json) -> str:
    """The value of a search's best result, with its target or how sure we are of it."""
    best, metric = goal["best"], goal.get("metric") or {"name": "score"}
    name = metric["name"]
    unit = metric.get("unit")
    words = f"{name} {beside_name(name, number(best['value']), unit)}"
    if metric.get("target") is not None:
        return f"{words}, for a target of {beside_name(name, number(metric['target']), unit)}"
    if (confidence := best["confidence"]) is None:
        return words
    if confidence < 0.5:
        return f"{words}, but a better one may well exist ({describe_confidence(confidence)})"
    return f"{words}; {describe_confidence(confidence)}"


def show_verdict(client: Client, reply: Json) -> None:
    """The reply to a measurement of a change, or of the best while a change waits."""
    verdict = in_words(reply["verdict"])
    show(f"{reply['node_id']}: ", (verdict, "bold"), f" ({reply['why']}).", lead="  ")
    if best := reply["best"]:
        show(f"The best is {improvement_in_words(best)}.", lead="  ")
    if "budget_left" in reply:
        show(f"The budget has {count_of(reply['budget_left'], 'change')} left.", lead="  ")
    if reply.get("out_of_patience"):
        show("The goal is out of patience: too many changes in a row were not kept.", lead="  ")
    if node_id := reply.get("measure"):
        show_hint("Measure", record_command(client, [node_id], None, as_value=True))


def improvement_in_words(best: Json) -> str:
    share = f" ({best['gain_percent']:g}%)" if "gain_percent" in best else ""
    gain = f", a gain of {number(best['gain'])}{share} on the baseline" if best["gain"] else ""
    return f"{best['node_id']}, at {number(best['value'])}{gain}"


def show_search(goal: Json, indent: int) -> None:
    rows = [
        ("Searches", ", ".join([*goal.get("questions", ()), *goal.get("ranges", ())])),
        ("Spent", spending(goal)),
    ]
    if best := goal.get("best"):
        values = (f"{name}={value}" for name, value in best.get("values", {}).items())
        rows += [
            ("Best", " + ".join([*best["assignment"].values(), *values])),
            ("", best_in_words(goal)),
        ]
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
    how_sure = "minimal" if cause["support"] == "minimal" else "only a lead"
    return f"{how_sure}; explains {count_of(cause['explains'], 'failure')}"


def answers_in_words(answers: Mapping[str, str]) -> str:
    return " ".join(f"{question}={answer}" for question, answer in answers.items())

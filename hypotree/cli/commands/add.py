from dataclasses import replace
from typing import Annotated

from typer import Argument, BadParameter, Option

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.replies import show_as_json, show_changes
from hypotree.cli.terminal import show
from hypotree.model.errors import Refusal
from hypotree.tools.graph import Hypothesis
from hypotree.transfer.plans import answer_fields
from hypotree.views.bounds import Json, without_empty


def run(
    client: Client,
    node_id: Annotated[str, Argument(metavar="ID", help="A short name.")],
    statement: Annotated[
        str | None, Argument(metavar="STATEMENT", help="One testable claim. The ID by default.")
    ] = None,
    question: Annotated[
        str | None,
        Option("--question", "-q", metavar="Q", help="It answers Q, and gets the id Q=ID."),
    ] = None,
    parents: Annotated[
        list[str] | None,
        Option("--parent", "-p", metavar="ID", help="What it rests on. Repeat it for several."),
    ] = None,
    edge_type: Annotated[
        str,
        Option(
            metavar="TYPE",
            help="dependency needs every parent, alternative any one; refinement builds on them.",
        ),
    ] = "dependency",
    goal: Annotated[bool, Option("--goal", help="It is a goal, met by its parents.")] = False,
    search: Annotated[
        list[str] | None,
        Option(metavar="Q", help="It is a goal that searches this question. Repeatable."),
    ] = None,
    minimise: Annotated[
        str | None, Option("--min", metavar="METRIC", help="Lower is better.")
    ] = None,
    maximise: Annotated[
        str | None, Option("--max", metavar="METRIC", help="Higher is better.")
    ] = None,
    target: Annotated[float | None, Option(metavar="X", help="The value that is enough.")] = None,
    budget: Annotated[int | None, Option(metavar="N", help="The most experiments.")] = None,
    tags: Annotated[
        list[str] | None, Option("--tag", metavar="TAG", help="For rules to read. Repeatable.")
    ] = None,
    prior: Annotated[float | None, Option(metavar="P", help="How likely it is, up to 1.")] = None,
    cost: Annotated[float | None, Option(metavar="N", help="What testing it costs.")] = None,
    noisy: Annotated[
        bool, Option("--noisy", help="Its results are noisy, or its metric is.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Add a hypothesis, an answer or a goal.

    For a node that exists, ID --parent OTHER wires it to another parent.

      hypotree add fast --search cache --search jobs --min seconds --budget 20
    """
    fields = without_empty(
        {
            "statement": statement,
            "is_goal": goal or bool(search),
            "questions": search,
            "metric": _metric(minimise, maximise, target),
            "budget": budget,
            "tags": tags,
            "prior": prior,
            "estimated_cost": cost,
            "evidence_regime": noisy and "stochastic",
        }
    )
    if question:
        fields |= answer_fields(question, node_id.removeprefix(f"{question}="))
        node_id = fields["node_id"]
    implied = {"node_id": node_id, "statement": node_id, "if_exists": "skip"}
    hypothesis = Hypothesis.parse(
        implied | fields | {"parent_ids": parents, "edge_type": edge_type}
    )

    reply = client.call("create_hypotheses", hypotheses=hypothesis.model_dump())
    created = reply.result[0]["created"]
    edges = [{"src": src, "dst": node_id, "type": hypothesis.edge_type} for src in parents or ()]
    if not created:
        if fields or not edges:
            raise Refusal(
                f"{node_id!r} already exists. Choose another id, or give only --parent to wire it."
            )
        reply = client.call("add_edges", edges=edges)
        edges = [edge for edge, sent in zip(edges, reply.result, strict=True) if sent["created"]]

    if as_json:
        result = {"node_id": node_id, "created": created, "added_edges": edges}
        show_as_json(replace(reply, result=result))
        return
    verb = "Added" if created else "Wired" if edges else "Nothing is new for"
    show(f"{verb} ", (node_id, "bold"), ".")
    for edge in edges:
        show(("  +  ", "green"), f"{edge['src']} → {node_id}")
    show_changes(reply)


def _metric(minimise: str | None, maximise: str | None, target: float | None) -> Json | None:
    if not (minimise or maximise) and target is None:
        return None
    if bool(minimise) == bool(maximise):
        raise BadParameter("name the metric with either --min or --max.")
    return {
        "name": minimise or maximise,
        "direction": "min" if minimise else "max",
        "target": target,
    }

"""Commands that change what is being investigated: add, load and steer."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.replies import MOST_LISTED, show_as_json, show_changes, show_effects, show_rest
from hypotree.cli.terminal import Part, show, show_columns, show_hint
from hypotree.model.nodes import Steering
from hypotree.model.text import count_of
from hypotree.tools.add_node import AddNode
from hypotree.tools.graph import Hypothesis
from hypotree.tools.overrides import Steer
from hypotree.transfer.plan_loading import LoadPlan
from hypotree.transfer.plans import answer_fields, read_plan
from hypotree.views.bounds import Json, without_empty


def add(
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
    explains: Annotated[
        str | None, Option(metavar="Q", help="It is a goal: find out which answers to Q are true.")
    ] = None,
    confidence: Annotated[
        float | None, Option(metavar="P", help="How likely that must be. 0.95 by default.")
    ] = None,
    together: Annotated[
        bool, Option("--together", help="Several answers to its question can be true at once.")
    ] = False,
    is_open: Annotated[
        bool, Option("--open", help="The right answer to its question may not be listed.")
    ] = False,
    minimise: Annotated[
        str | None, Option("--min", metavar="METRIC", help="Lower is better.")
    ] = None,
    maximise: Annotated[
        str | None, Option("--max", metavar="METRIC", help="Higher is better.")
    ] = None,
    target: Annotated[float | None, Option(metavar="X", help="The value that is enough.")] = None,
    unit: Annotated[
        str | None, Option("--unit", metavar="UNIT", help="The metric's unit, such as ms.")
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="NODE", help="It is a goal: improve on this node.")
    ] = None,
    min_gain: Annotated[
        str | None, Option(metavar="X", help="The least gain to keep, such as 1.5 or 2%.")
    ] = None,
    constraints: Annotated[
        list[str] | None,
        Option("--constraint", metavar="TEXT", help="Such as 'peak_kb <= 500'. Repeatable."),
    ] = None,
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
            "is_goal": goal or bool(search or explains or baseline),
            "explains": explains,
            "confidence": confidence,
            "questions": search,
            "metric": _metric(
                minimise, maximise, target=target, baseline=baseline, min_gain=min_gain, unit=unit
            ),
            "constraints": constraints,
            "budget": budget,
            "tags": tags,
            "prior": prior,
            "estimated_cost": cost,
            "evidence_regime": noisy and "stochastic",
        }
    )
    flags = {"exclusive": together, "exclusion_closed": is_open}
    fields |= {name: False for name, is_given in flags.items() if is_given}
    if question:
        fields |= answer_fields(question, node_id.removeprefix(f"{question}="))
        node_id = fields["node_id"]
    wiring = {"parent_ids": parents, "edge_type": edge_type}
    hypothesis = Hypothesis.parse({"node_id": node_id, "statement": node_id} | fields | wiring)
    reply = client.run(AddNode(hypothesis=hypothesis, may_exist=not fields and bool(parents)))
    if as_json:
        show_as_json(reply)
        return
    node_id, created, edges = (reply.result[key] for key in ("node_id", "created", "added_edges"))
    verb = "Added" if created else "Wired" if edges else "Nothing is new for"
    show(f"{verb} ", (node_id, "bold"), ".")
    for edge in edges:
        show(("  +  ", "green"), f"{edge['src']} → {node_id}")
    show_changes(reply)


def _metric(minimise: str | None, maximise: str | None, **details: object) -> Json | None:
    if not (minimise or maximise or without_empty(details)):
        return None
    if bool(minimise) == bool(maximise):
        raise BadParameter("name the metric with either --min or --max.")
    return {"name": minimise or maximise, "direction": "min" if minimise else "max"} | details


def load(
    client: Client,
    path: Annotated[Path, Argument(metavar="PLAN.yaml", help="The plan file.")],
    as_json: AsJson = False,
) -> None:
    r"""Load questions, hypotheses and goals from a file.

    Load it again whenever you edit it: new nodes and edges are added, changed
    fields are amended, and results stay. The fields are create_hypotheses'.

      questions:
        cache: \[on, off]        # the nodes cache=on and cache=off
      hypotheses:
        stale-lock: A stale lock file stops the build
      goal:
        statement: Find out why the build hangs
        parent_ids: \[stale-lock]

    A goal with no parent_ids searches the combinations of all the questions.
    """
    reply = client.run(LoadPlan(plan=read_plan(path)))
    if as_json:
        show_as_json(reply)
        return
    added, amended, edges = (reply.result[key] for key in ("added", "amended", "added_edges"))
    done = [
        f"{count_of(len(items), noun)} {verb}"
        for items, noun, verb in (
            (added, "node", "added"),
            (edges, "edge", "added"),
            (amended, "node", "amended"),
        )
        if items
    ]
    show("Loaded ", (str(path), "bold"), f": {', '.join(done) or 'nothing is new'}.")
    rows: list[tuple[Part, str]] = [
        *((("~", "yellow"), f"{a['node_id']}: {', '.join(a['fields'])}") for a in amended),
        *((("+", "green"), node_id) for node_id in added),
        *((("+", "green"), f"{edge['src']} → {edge['dst']}") for edge in edges),
    ]
    show_columns(rows[:MOST_LISTED], indent=2)
    show_rest(rows)
    if reply.changes:
        show("It follows that:")
    show_changes(reply)
    if added:
        show_hint("To get something to test", client.command("next"))


def steer(
    client: Client,
    node_id: Annotated[str, Argument(metavar="NODE", help="A hypothesis or a goal.")],
    mode: Annotated[Steering, Argument(metavar="MODE", help="pinned, paused or normal.")],
    reason: Annotated[str, Option("--reason", "-m", metavar="TEXT", help="Why.")] = "",
    as_json: AsJson = False,
) -> None:
    """Have a hypothesis handed out first, or hold it back. No belief changes.

    A paused goal holds back all the work that only it needs. normal undoes either.
    """
    reply = client.run(Steer.parse({"node_id": node_id, "mode": mode, "reason": reason}))
    if as_json:
        show_as_json(reply)
        return
    show((node_id, "bold"), " is back to normal" if mode is Steering.NORMAL else f" is {mode}")
    show_effects(reply)

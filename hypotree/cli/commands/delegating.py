"""The command that hands a sub-goal to an agent."""

from typing import Annotated

from typer import Argument, Option

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.replies import show_as_json, show_effects
from hypotree.cli.terminal import show
from hypotree.model.errors import Refusal
from hypotree.model.text import count_of
from hypotree.tools.handover import Delegate


def delegate(
    client: Client,
    goal_id: Annotated[str, Argument(metavar="GOAL", help="The sub-goal.")],
    agent: Annotated[str | None, Option("--to", metavar="AGENT", help="Who gets it.")] = None,
    parent: Annotated[
        str | None, Option("--under", metavar="GOAL", help="Your goal, which pays.")
    ] = None,
    budget: Annotated[int | None, Option(metavar="N", help="The most experiments.")] = None,
    take_back: Annotated[
        bool, Option("--take-back", help="End it, and return what is unspent.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Hand a sub-goal, with part of your goal's budget, to another agent.

    For example:

      hypotree delegate cache-ruled-on --under fast --to bob --budget 5
    """
    if not (take_back or (parent and agent and budget is not None)):
        raise Refusal("Give --under, --to and --budget, or else --take-back.")
    given = {"parent_goal_id": parent, "agent": agent, "budget": budget, "take_back": take_back}
    reply = client.run(Delegate.parse({"goal_id": goal_id} | given))
    if as_json:
        show_as_json(reply)
        return
    share, above = reply.result, reply.result["parent"]
    if take_back:
        show((goal_id, "bold"), f" is back, after {count_of(share['spent'], 'experiment')}.")
    else:
        show((goal_id, "bold"), f" is {agent}'s, with {share['budget_left']} left to spend.")
    if "budget_left" in above:
        show(f"{above['goal_id']} has {above['budget_left']} left.")
    show_effects(reply)

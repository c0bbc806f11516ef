"""Tools with which agents hand work over: sub-goals, checkpoints and messages."""

from dataclasses import asdict
from typing import Annotated

from pydantic import Field

from hypotree.commands import delegating, editing, handover
from hypotree.commands.transaction import Transaction
from hypotree.model.errors import Refusal
from hypotree.model.events import GoalDelegated
from hypotree.model.handover import Checkpoint, SavedCheckpoint, SentMessage
from hypotree.model.limits import PositiveCount
from hypotree.model.nodes import Node
from hypotree.planning.budgets import Ledger
from hypotree.tools.base import Page, Tool, rest_from
from hypotree.tools.context import RequestContext
from hypotree.tools.fields import AtLeastOne, Count, Id, Limit, Many, Statement
from hypotree.views.bounds import Json, first_that_fit, without_empty
from hypotree.views.delegation import share_view

_HEADS_BUDGET = 4000
_MESSAGES_A_PAGE = 50


class Delegate(Tool):
    """Hand a sub-goal, with part of your goal's budget, to another agent, which can do the same.
    It starts no agent: that one calls get_next_targets with this goal_id. You get a notice when
    the sub-goal is met or its budget is spent. Call again to change the budget.
    """

    name = "delegate"
    writes = True
    idempotent = True

    goal_id: Id = Field(description="The sub-goal")
    parent_goal_id: Id | None = Field(default=None, description="Your goal, which pays")
    agent: Id | None = None
    budget: PositiveCount | None = Field(default=None, description="Most experiments, in all")
    statement: Statement | None = Field(default=None, description="Creates the sub-goal")
    parent_ids: Many[Id] = Field(default_factory=list, description="The work that meets a new one")
    take_back: bool = Field(
        default=False, description="With goal_id alone: end it, and return what is unspent"
    )

    def run(self, context: RequestContext) -> Json:
        with context.write() as transaction:
            if not self.take_back:
                self._hand_out(transaction)
            elif self.budget or self.statement or self.parent_ids:
                raise Refusal("take_back goes with goal_id alone.")
            else:
                delegating.take_back(transaction, self.goal_id)
            ledger = Ledger(store := transaction.store)
            parent_id = ledger.tree.sub_goals[self.goal_id].parent_goal_id
            parent = share_view(store, ledger, parent_id)
            return share_view(store, ledger, self.goal_id) | {"parent": parent}

    def _hand_out(self, transaction: Transaction) -> None:
        if not (self.parent_goal_id and self.agent and self.budget):
            raise Refusal("Give parent_goal_id, agent and budget, or else take_back.")
        if self.statement:
            goal = Node(self.goal_id, self.statement, is_goal=True)
            if (existing := transaction.store.graph.find(goal.id)) not in (None, goal):
                raise Refusal(f"{goal.id!r} already exists. Leave out statement to hand it out.")
            if not existing:
                editing.declare(transaction, [editing.Declaration(goal, self.parent_ids)])
                transaction.settle()
        elif self.parent_ids:
            raise Refusal("parent_ids are for a new sub-goal. Give its statement too.")
        given = GoalDelegated(self.goal_id, self.parent_goal_id, self.agent, self.budget)
        delegating.delegate(transaction, given)


class SaveCheckpoint(Tool):
    """Save your working notes for whoever continues. Nothing is overwritten: two checkpoints with
    one parent are both heads, until one names them all in parent_ids.
    """

    name = "checkpoint"
    writes = True
    idempotent = True

    notes: Statement
    open_loops: Annotated[
        Many[Annotated[Statement, Field(max_length=400)]], Field(max_length=50)
    ] = Field(default_factory=list, description="All that is still unfinished")
    scope: Id = Field(default="main", description="A name for this line of work")
    parent_ids: Many[Id] = Field(
        default_factory=list, description="The checkpoints that you started from"
    )

    def run(self, context: RequestContext) -> Json:
        parent_ids = tuple(sorted(set(self.parent_ids)))
        checkpoint = Checkpoint(self.scope, self.notes, tuple(self.open_loops), parent_ids)
        with context.write() as transaction:
            checkpoint_id = handover.save_checkpoint(transaction, checkpoint)
            heads = transaction.store.checkpoints.heads_of(self.scope)
        if len(heads) > 1:
            context.warnings.append(
                f"The scope {self.scope!r} has {len(heads)} heads. To reconcile them, read them "
                "with get_checkpoints, and save one checkpoint with all of them in parent_ids."
            )
        return {
            "checkpoint_id": checkpoint_id,
            "scope": self.scope,
            "head_ids": first_that_fit(heads, _HEADS_BUDGET),
        }


class GetCheckpoints(Tool):
    """The current checkpoints (heads) in full, newest first. Read them before you continue
    another's work.
    """

    name = "get_checkpoints"

    scope: Id | None = None
    checkpoint_ids: Many[Id] | None = Field(
        default=None, description="These instead, such as a head's parents"
    )
    offset: Count = 0

    def run(self, context: RequestContext) -> Page:
        with context.read() as store:
            checkpoints = store.checkpoints
            ids = list(dict.fromkeys(self.checkpoint_ids or ())) or (
                checkpoints.heads_of(self.scope) if self.scope else list(checkpoints.heads())
            )
            shown = first_that_fit(
                _checkpoint_view(checkpoints.get(each)) for each in ids[self.offset :]
            )
        return Page(shown, rest_from(self.offset, len(shown), len(ids)))


class SendMessage(Tool):
    """Leave a short private message for another agent. Results belong in record_evidence."""

    name = "send_message"
    writes = True

    recipient: Id = Field(description="An agent's name, such as the owner of a lease")
    text: Annotated[Statement, Field(max_length=2000)]
    node_id: Id | None = Field(default=None, description="What it is about")

    def run(self, context: RequestContext) -> Json:
        with context.write() as transaction:
            message_id = handover.send(transaction, self.recipient, self.text, self.node_id)
        return {"message_id": message_id, "recipient": self.recipient}


class ReadInbox(Tool):
    """Your messages, newest first, until you acknowledge them. A notice says that you can stop an
    experiment, so look while a long one runs.
    """

    name = "read_inbox"

    include_acknowledged: bool = False
    offset: Count = 0

    def run(self, context: RequestContext) -> Page:
        unread_only = not self.include_acknowledged
        with context.read() as store:
            total = store.messages.count(context.caller, unread_only=unread_only)
            page = store.messages.newest(
                context.caller, _MESSAGES_A_PAGE, self.offset, unread_only=unread_only
            )
        shown = first_that_fit(map(_message_view, page))
        return Page(shown, rest_from(self.offset, len(shown), total))


class AcknowledgeMessages(Tool):
    """Clear the messages that you have dealt with from your inbox."""

    name = "acknowledge_messages"
    writes = True
    idempotent = True

    message_ids: AtLeastOne[Limit]

    def run(self, context: RequestContext) -> Json:
        with context.write() as transaction:
            handover.acknowledge(transaction, self.message_ids)
            return {"unread": transaction.store.messages.count(context.caller, unread_only=True)}


def _checkpoint_view(saved: SavedCheckpoint) -> Json:
    return {
        "checkpoint_id": saved.id,
        "author": saved.author,
        "recorded_at": saved.recorded_at,
        "is_head": saved.is_head,
    } | asdict(saved.checkpoint)


def _message_view(sent: SentMessage) -> Json:
    message = sent.message
    return without_empty(
        {
            "message_id": sent.id,
            "sender": message.sender or "hypotree",
            "is_notice": message.sender is None,
            "text": message.text,
            "node_id": message.node_id,
            "sent_at": sent.sent_at,
            "acknowledged_at": sent.acknowledged_at,
        }
    )

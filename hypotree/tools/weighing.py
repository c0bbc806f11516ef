"""Tools that record a clue, and that read the odds."""

from typing import Annotated

from pydantic import Field

from hypotree.commands import observing
from hypotree.commands.recording import Recorded
from hypotree.commands.transaction import Transaction
from hypotree.engine.diagnosing import diagnoses
from hypotree.model.callers import GitContext
from hypotree.model.checks import Clue, Strength
from hypotree.model.errors import Refusal
from hypotree.model.evidence import Evidence
from hypotree.tools.base import Arguments, Page, Tool, rest_from
from hypotree.tools.context import RequestContext
from hypotree.tools.fields import LOWER_CASE, Count, Id, Many, Notes, Statement, Text, Time
from hypotree.views.bounds import Json
from hypotree.views.weighing import odds_after, question_to_weigh, weigh_view


class Observation(Arguments):
    statement: Statement
    supports: Many[Id] = Field(default_factory=list)
    against: Many[Id] = Field(default_factory=list)
    rules_out: Many[Id] = Field(default_factory=list, description="Only if certain: it refutes")
    strength: Annotated[Strength, LOWER_CASE] = Strength.MODERATE
    notes: Notes | None = None
    source_ref: Text | None = None
    assumes: Many[Id] = Field(default_factory=list)
    request_id: Id | None = None

    def record(self, transaction: Transaction, git: GitContext) -> Recorded:
        supports, against, rules_out, assumes = (
            tuple(dict.fromkeys(ids))
            for ids in (self.supports, self.against, self.rules_out, self.assumes)
        )
        remarks = self.model_dump(include={"notes", "source_ref", "request_id"})
        evidence = Evidence(0, "", "", assumes=assumes, **remarks)
        clue = Clue(supports, against, rules_out, self.strength)
        return observing.observe(transaction, self.statement, clue, evidence, git)


class Observe(Observation, Tool):
    """Record a clue: something seen that favours some hypotheses or counts against them, without
    proving one. Record each fact once. The reply has the new odds.
    """

    name = "observe"
    writes = True

    def run(self, context: RequestContext) -> Json:
        git = context.git_context()
        with context.write() as transaction:
            recorded = self.record(transaction, git)
            transaction.settle()
            odds, warnings = odds_after(transaction.store, [recorded.node_id])
            transaction.warnings += warnings
            if recorded.resent:
                transaction.warnings.append("This request_id was recorded before, and counts once.")
        return {"evidence_id": recorded.evidence_id, "odds": odds}


class Weigh(Tool):
    """The odds of a question's answers: the observations for and against each, the best
    explanation, what it leaves unexplained or hinges on, and the best checks to run.
    """

    name = "weigh"

    question: Id | None = Field(default=None, description="An exclusion_group")
    as_of: Time | None = None
    offset: Count = 0

    def run(self, context: RequestContext) -> Page:
        with context.read(self.as_of) as store:
            question = question_to_weigh(store, self.question)
            goals = [goal.id for goal, each in diagnoses(store) if question.name in each.questions]
            if goals and not store.checks.naming(question.ids):
                raise Refusal(
                    f"{question.name!r} is under diagnosis, which asks what breaks and not what is "
                    f"true. The status of the goal {goals[0]!r} has the odds of each cause."
                )
            view = weigh_view(store, question, self.offset)
        return Page(view, rest_from(self.offset, len(view["hypotheses"]), len(question.answers)))

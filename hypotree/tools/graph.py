"""Tools that build and revise the graph."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from hypotree.commands import editing, recording
from hypotree.commands.transaction import Transaction
from hypotree.model.callers import GitContext
from hypotree.model.checks import YES_OR_NO
from hypotree.model.errors import refusals_at
from hypotree.model.evidence import Evidence
from hypotree.model.limits import Depth, Fraction, Positive, PositiveCount, Success, Value
from hypotree.model.nodes import (
    DEFAULT_CONFIDENCE,
    Constraint,
    Diagnose,
    Direction,
    Edge,
    EdgeType,
    Metric,
    Node,
    Regime,
    Status,
)
from hypotree.model.ranges import Range
from hypotree.model.units import convert, read_quantity, unit_in_name
from hypotree.tools.base import Arguments, Tool
from hypotree.tools.brief_replies import check_fits, some_of
from hypotree.tools.context import RequestContext
from hypotree.tools.fields import (
    LOWER_CASE,
    AtLeastOne,
    ByName,
    EdgeTypeName,
    Forecast,
    Forecasts,
    Id,
    Many,
    Object,
    Outcome,
    RegimeName,
    Statement,
    Text,
    Title,
)
from hypotree.views import nodes
from hypotree.views.bounds import Json, without_empty
from hypotree.views.weighing import odds_after


class GoalMetric(Arguments):
    name: Id
    direction: Annotated[Direction, LOWER_CASE]
    target: Value | None = Field(default=None, description="Omit for the best")
    baseline: Id | None = Field(default=None, description="Node to improve on")
    min_gain: Annotated[Value | str, WithJsonSchema({"type": "string"})] = Field(
        default=0.0, description="An amount, or 2%"
    )
    unit: Annotated[Id | None, WithJsonSchema({"type": "string"})] = None


class GoalConstraint(Arguments):
    name: Id
    min: Value | None = None
    max: Value | None = None
    min_ratio: Positive | None = None
    max_ratio: Positive | None = None
    unit: Id | None = None


def _constraint_from_text(given: object) -> object:
    """Read `latency_ms <= 15` as fields. `<` and `>` are refused, as limits are inclusive."""
    if not isinstance(given, str) or given.lstrip().startswith("{"):
        return given
    if not (
        match := re.fullmatch(
            r"\s*([^<>=]*?)\s*(<=|>=|≤|≥|==?)\s*([^<>=\s]+(?: [^<>=\s]+)?)\s*", given
        )
    ):
        raise ValueError(f"{given[:60]!r} is not like 'latency_ms <= 15'. Use <=, >= or =")
    name, sign, limit = match.groups()
    sides = {"<=": ["max"], "≤": ["max"], ">=": ["min"], "≥": ["min"]}.get(sign, ["min", "max"])
    if not (quantity := read_quantity(limit)):
        return {"name": name} | dict.fromkeys(sides, limit)
    number = quantity.number
    if quantity.suffix and (unit := unit_in_name(name)):  # `mem_mb <= 2G` means 2000.
        number = convert(quantity, unit)
    return {"name": name, "unit": quantity.unit} | dict.fromkeys(sides, number)


_AnyObject = WithJsonSchema({"type": "object"})


class GoalRange(Arguments):
    min: Value
    max: Value
    log: bool = False
    integer: bool = False
    step: Positive | None = None
    when: Many[Id] = Field(default_factory=list)


class GoalDiagnose(Arguments):
    good: Many[Id] = Field(default_factory=list, description="Answers of a working run")
    bad: Many[Id] = Field(default_factory=list, description="Of a failing one")
    ordered: Many[Id] = Field(default_factory=list, description="Groups that are a history")
    flaky: bool = Field(default=False, description="It fails only at times")
    bad_rate: Fraction | None = Field(default=None, description="Failure rate, if known")
    good_rate: Success | None = None


class NodeFields(Arguments):
    """The optional fields of a node, as they are both created and amended."""

    title: Title | None = None
    exclusion_group: Id | None = Field(default=None, description="The question that this answers")
    exclusion_closed: bool = Field(
        default=True, description="false if the right answer may be unlisted"
    )
    is_goal: bool = False
    target_metric: Fraction | None = Field(
        default=None, description="Success that counts as a pass"
    )
    evidence_regime: RegimeName = Field(
        default=Regime.DETERMINISTIC,
        description="stochastic if noisy. In a search with a metric, set it on the goal",
    )
    is_parametric: bool = False
    param_config: Object | None = None
    estimated_cost: Positive | None = None
    tags: Many[Id] = Field(default_factory=list)
    prior: Fraction | None = Field(default=None, description="How likely it seems")
    testable: bool = Field(default=True, description="false if only testable in a combination")
    own_claim: bool = Field(
        default=False, description="true if it claims more than that its parents fit"
    )
    questions: Annotated[Many[Id], Field(max_length=1000)] = Field(
        default_factory=list, description="A goal: search the combinations of these groups"
    )
    min_depth: Depth = 0
    metric: GoalMetric | None = Field(default=None, description="A goal: judge raw values")
    budget: PositiveCount | None = Field(default=None, description="Most experiments")
    patience: PositiveCount | None = Field(
        default=None, description="Most in a row that teach nothing"
    )
    exclusive: bool = Field(
        default=True, description="false if several answers can be true, as for causes of a bug"
    )
    predicts: Forecasts | None = Field(
        default=None,
        description="Makes it a check. Hypothesis id to the chance of yes if that is true: 0 to 1, "
        "always, usually, sometimes, rarely or never",
    )
    otherwise: Forecast | None = Field(default=None, description="Forecast if none is true")
    outcomes: Annotated[Many[Outcome], Field(max_length=100)] = Field(
        default_factory=lambda: list(YES_OR_NO), description="If not yes and no"
    )
    repeatable: bool = Field(default=False, description="Each run of the check is a new draw")
    explains: Id | None = Field(default=None, description="A goal: find what is true in this group")
    confidence: Fraction = DEFAULT_CONFIDENCE
    diagnose: GoalDiagnose | None = Field(default=None, description="A goal: find what breaks it")
    constraints: Many[
        Annotated[GoalConstraint, BeforeValidator(_constraint_from_text), _AnyObject]
    ] = Field(
        default_factory=list, description="{name, min, max, min_ratio, max_ratio}, on metrics"
    )
    objectives: Many[Annotated[GoalMetric, _AnyObject]] = Field(
        default_factory=list, description="Several, in place of metric"
    )
    ranges: Annotated[ByName[GoalRange], _AnyObject] | None = Field(
        default=None, description="{name: {min, max, log, integer, step}}"
    )
    when: Annotated[ByName[AtLeastOne[Id]], _AnyObject] | None = Field(
        default=None, description="{setting: answer it needs}"
    )

    def node_fields(self, *, only_given: bool = False) -> Json:
        """The fields by name, with their values as a `Node` holds them."""
        names = NodeFields.__pydantic_fields__.keys()
        chosen = self.model_fields_set.intersection(names) if only_given else names
        return {
            name: (_as_stored_by_name if name in ("ranges", "when") else _as_stored)(
                getattr(self, name)
            )
            for name in chosen
        }


def _as_stored_by_name(named: Json | None) -> Json | None:
    return {name: _as_stored(each) for name, each in (named or {}).items()} or None


def _as_stored(value: object) -> object:
    if isinstance(value, list):
        return tuple(dict.fromkeys(map(_as_stored, value)))
    if isinstance(value, GoalConstraint):
        return Constraint(**value.model_dump())
    if isinstance(value, GoalDiagnose | GoalRange):
        given: Json = {name: _as_stored(each) for name, each in value}
        return Range(**given) if isinstance(value, GoalRange) else Diagnose(**given)
    return Metric(**value.model_dump()) if isinstance(value, GoalMetric) else value


class Hypothesis(NodeFields):
    statement: Statement
    node_id: Id | None = None
    parent_ids: Many[Id] = Field(default_factory=list, description="Its premises")
    edge_type: EdgeTypeName = Field(
        default=EdgeType.DEPENDENCY,
        description="Needs all parents, any one, or just builds on them",
    )
    if_exists: Annotated[Literal["error", "skip", "overwrite"], LOWER_CASE] = "error"
    expects: Forecasts = Field(default_factory=dict, description="Check id to forecast")
    observed: Outcome | None = Field(default=None, description="A check's outcome, if seen")

    @property
    def settings(self) -> list[str]:
        return [*self.questions, *(self.ranges or ())]

    def declaration(self) -> editing.Declaration:
        node = Node(self.node_id or "", self.statement, **self.node_fields(only_given=True))
        return editing.Declaration(
            node, self.parent_ids, self.edge_type, self.if_exists, self.expects
        )


def create(
    transaction: Transaction, hypotheses: Sequence[Hypothesis], git: GitContext
) -> list[tuple[Node, bool]]:
    """Declare nodes, and record the outcomes that new checks come with."""
    outcomes = editing.declare(transaction, [each.declaration() for each in hypotheses])
    for (node, is_written), given in zip(outcomes, hypotheses, strict=True):
        if is_written and given.observed:
            record_observed(transaction, node.id, given.observed, git)
    return outcomes


def record_observed(transaction: Transaction, check_id: str, outcome: str, git: GitContext) -> None:
    with refusals_at(f"observed of {check_id!r}"):
        seen = Evidence(0, check_id, "", outcome=outcome)
        recording.record(transaction, recording.ReportedResult(seen), git)


def git_for(context: RequestContext, hypotheses: Sequence[Hypothesis]) -> GitContext:
    """Asking git takes time, and only a result needs it."""
    return context.git_context() if any(each.observed for each in hypotheses) else GitContext()


class CreateHypotheses(Tool):
    """Create hypotheses and a goal (is_goal) in one call. One testable claim a node; rival answers
    share an exclusion_group. Give the goal what its job needs. Why does it happen: explains.
    Which change broke it: diagnose. Beat a baseline: metric.baseline. Tune: questions, ranges and
    metric. Test ideas: parent_ids.
    """

    name = "create_hypotheses"
    writes = True

    hypotheses: AtLeastOne[Hypothesis]

    def run(self, context: RequestContext) -> list[Json]:
        git = git_for(context, self.hypotheses)
        with context.write() as transaction:
            outcomes = create(transaction, self.hypotheses, git)
            transaction.settle()
            if seen := [
                n.id for (n, _), h in zip(outcomes, self.hypotheses, strict=True) if h.observed
            ]:
                transaction.warnings += odds_after(transaction.store, seen)[1]
            views = nodes.summaries(transaction.store, {node.id for node, _ in outcomes})
            result = [
                {"node": views[node.id], "created": is_new, "reason": "" if is_new else "id_exists"}
                for node, is_new in outcomes
            ]
            if context.is_brief:
                advice = "Give each a node_id, or create them in several calls."
                check_fits(self.in_brief(result), "The new ids", advice)
        return result

    def in_brief(self, result: list[Json]) -> Json:
        """`new_ids` are those of the hypotheses that had none, in order."""
        new = [entry["node"] for entry in result if entry["created"]]
        pairs = zip(result, self.hypotheses, strict=True)
        statuses = dict.fromkeys(n["status"] for n in new if n["status"] is not Status.UNTESTED)
        return {"created": len(new)} | without_empty(
            {
                "new_ids": [entry["node"]["id"] for entry, given in pairs if not given.node_id],
                "existed": some_of((e["node"]["id"] for e in result if not e["created"]), "ids"),
                "already_settled": [
                    {"status": status}
                    | some_of((n["id"] for n in new if n["status"] is status), "ids")
                    for status in statuses
                ],
            }
        )


class NewEdge(Arguments):
    src: Id
    dst: Id
    type: EdgeTypeName = EdgeType.DEPENDENCY


class AddEdges(Tool):
    """Connect existing nodes, all or nothing. src is the premise, and dst is what assumes it,
    so a goal is the dst.
    """

    name = "add_edges"
    writes = True
    idempotent = True

    edges: AtLeastOne[NewEdge]

    def run(self, context: RequestContext) -> list[Json]:
        with context.write() as transaction:
            created = editing.link(transaction, [Edge(e.src, e.dst, e.type) for e in self.edges])
        return [
            {"src": edge.src, "dst": edge.dst, "type": edge.type, "created": is_new}
            for edge, is_new in zip(self.edges, created, strict=True)
        ]

    def in_brief(self, result: list[Json]) -> Json:
        created = sum(entry["created"] for entry in result)
        return {"created": created, "existed": len(result) - created or None}


class Amendment(NodeFields):
    node_id: Id
    statement: Statement | None = None
    unset: Many[str] = Field(default_factory=list, description="Fields to reset")

    @model_validator(mode="after")
    def _unsets_real_fields(self) -> "Amendment":
        if unknown := set(self.unset) - NodeFields.__pydantic_fields__.keys():
            raise ValueError(f"unset names {min(unknown)[:60]!r}, which is not an optional field")
        return self

    def changed_fields(self) -> Json:
        plain = Node(self.node_id, "")
        fields = {name: getattr(plain, name) for name in self.unset} | self.node_fields(
            only_given=True
        )
        return fields | ({"statement": self.statement} if self.statement else {})


class EdgeToRemove(Arguments):
    src: Id
    dst: Id
    type: EdgeTypeName | None = None


class ReviseGraph(Tool):
    """Correct the graph, all or nothing. Amended nodes keep their evidence, so make a new node
    for a different claim. Archived nodes stop counting, and stay in the log.
    """

    name = "revise_graph"
    writes = True

    amend: Many[Annotated[Amendment, WithJsonSchema({"type": "object"})]] = Field(
        default_factory=list,
        description="node_id, with any fields of create_hypotheses to set, or unset: [names]",
    )
    remove_edges: Many[EdgeToRemove] = Field(default_factory=list)
    archive: Many[Id] = Field(default_factory=list)
    reason: Text = ""

    @model_validator(mode="after")
    def _has_work(self) -> "ReviseGraph":
        if not (self.amend or self.remove_edges or self.archive):
            raise ValueError("Give at least one of amend, remove_edges and archive")
        return self

    def run(self, context: RequestContext) -> None:
        with context.write() as transaction:
            for edge in self.remove_edges:
                editing.unlink(transaction, edge.src, edge.dst, edge.type, self.reason)
            for amendment in self.amend:
                editing.amend(
                    transaction, amendment.node_id, amendment.changed_fields(), self.reason
                )
            editing.archive(transaction, self.archive, self.reason)

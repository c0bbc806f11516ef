from typing import get_args, get_type_hints

import pytest
from pydantic import ValidationError

from hypotree.model import codec
from hypotree.model.evidence import Evidence
from hypotree.model.handover import Checkpoint
from hypotree.model.lab import Protocol
from hypotree.model.limits import FieldLimits
from hypotree.model.nodes import Direction, Edge, Metric, Node
from hypotree.tools.evidence import Result
from hypotree.tools.graph import GoalMetric, Hypothesis, NewEdge
from hypotree.tools.handover import SaveCheckpoint
from hypotree.tools.lab import RegisterProtocol

# Logs of release 1.0.0 may hold any text in these, so only requests are limited.
FREE_TEXT_IN_LOGS = {
    Node: {"statement"},
    Metric: {"name"},
    Evidence: {"attestation_id", "protocol_id", "context_hash", "git_branch", "request_id"},
    Protocol: {"data", "baseline", "metric", "confounders", "limits"},
    Checkpoint: {"notes", "open_loops"},
}


def limits_in(hint):
    return {hint} if isinstance(hint, FieldLimits) else set().union(*map(limits_in, get_args(hint)))


@pytest.mark.parametrize(
    ("request_type", "stored_type"),
    [
        (Hypothesis, Node),
        (GoalMetric, Metric),
        (NewEdge, Edge),
        (Result, Evidence),
        (RegisterProtocol, Protocol),
        (SaveCheckpoint, Checkpoint),
    ],
)
def test_a_field_has_the_same_limits_in_a_request_and_in_an_import(request_type, stored_type):
    asked, stored = (get_type_hints(t, include_extras=True) for t in (request_type, stored_type))
    shared = asked.keys() & stored.keys() - {"observed_at"}  # A request may give an age.
    differing = {name for name in shared if limits_in(asked[name]) != limits_in(stored[name])}
    assert differing == FREE_TEXT_IN_LOGS.get(stored_type, set())


def test_what_is_stored_opens_even_beyond_the_limits():
    node = Node(" ", "a claim", prior=7, metric=Metric("loss", Direction.MIN, 1e200))
    assert codec.decode(Node, codec.encode(node)) == node
    with pytest.raises(ValidationError) as refused:
        codec.check_limits(node)
    assert [e["loc"] for e in refused.value.errors()] == [("id",), ("prior",), ("metric", "target")]

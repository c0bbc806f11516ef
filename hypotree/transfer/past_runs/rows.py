"""One row of a table of past runs, once it has been read and before it is recorded."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hypotree.model.ranges import Values
from hypotree.views.bounds import Json


@dataclass(frozen=True)
class Row:
    line: int
    own_id: str | None
    """What the file calls this run, in a column such as `id` or `run_id`."""
    members: Sequence[str]
    """The ids of its answers."""
    values: Values
    """The value that it gives each range."""
    outcome: Json | None
    """Its result as record_evidence takes it, or None if it has not been run yet."""
    details: Json = field(default_factory=dict)
    """Further fields of record_evidence, such as notes. They do not say which run it is."""
    node_id: str | None = None
    """The node that it tests, if that is no combination. It then has no members or values."""
    change: tuple[str, str | None] | None = None
    """If that node is a change to a baseline: the goal, and the change that it was built on."""

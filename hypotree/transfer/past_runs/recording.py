"""Records the rows of a table as results: each of them once, and a corrected one in its place."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from hypotree.commands import changing, recording, retracting
from hypotree.commands.transaction import Transaction
from hypotree.model.callers import GitContext, LeaseState
from hypotree.model.errors import refusals_at
from hypotree.model.evidence import Evidence, EvidenceKind
from hypotree.model.nodes import DEAD, EdgeType
from hypotree.model.text import count_of
from hypotree.project.tables import Table
from hypotree.store.store import Store
from hypotree.tools.evidence import Result
from hypotree.transfer.batch_sheets import depth_of, is_issued, lease_of
from hypotree.transfer.past_runs.rows import Row
from hypotree.views.bounds import Json
from hypotree.views.result_table import as_text

# The runs were not made at the commit that is checked out now.
_NO_COMMIT = GitContext()
_IMPORTED = "import-"


@dataclass
class _Run:
    """A row that has a result. Its `evidence` names its node, which may be yet to be made."""

    line: int
    report: recording.ReportedResult
    evidence: Evidence
    change: tuple[str, str | None] | None
    alike: list[str]
    """The nodes that may be its combination. Runs of the same combination share the list."""
    earlier: Evidence | None = None
    """What an earlier import recorded for this run."""


def record_rows(
    transaction: Transaction, table: Table, rows: Sequence[Row], metric: str | None
) -> Json:
    """Record the rows that have been run, whose values measure `metric`. Returns reply keys."""
    store = transaction.store
    file = f"{table.path.name}[{table.sheet}]" if table.sheet else table.path.name
    made = _combinations(store, rows)
    runs = [
        _run(store, file, row, metric, made[_key(row.members, row.values)])
        for row in rows
        if row.outcome is not None
    ]
    earlier = [
        each
        for each in store.records.sent_with_prefix(_IMPORTED)
        if not each.moved_from and not (metric and each.raw_values and not each.values(metric))
    ]
    unmatched = _match(runs, earlier)
    replaced = []
    for run in runs:
        with refusals_at(f"Line {run.line}"):
            if not run.earlier:
                _record(transaction, run)
            elif changes := _corrections(run.earlier, run.evidence):
                replaced.append(_replace(transaction, run, run.earlier, changes))
    transaction.warnings += _possible_corrections(runs, unmatched)
    transaction.warnings += _vanished(file, rows, runs, unmatched)
    return {"imported": sum(not run.earlier for run in runs), "replaced": replaced}


def _combinations(store: Store, rows: Sequence[Row]) -> dict[Hashable, list[str]]:
    """The nodes that rows may stand for, by `_key`. One look-up a row would scan the graph."""
    members = {member for row in rows for member in row.members}
    children = {edge.dst for edge in store.graph.edges_out_of(members)}
    trials = store.graph.trials() if any(row.values for row in rows) else []
    held = store.graph.parents(children.union(each.id for each in trials), EdgeType.DEPENDENCY)
    made = defaultdict(list)
    for node_id in sorted(children):
        made[_key(held[node_id], None)].append(node_id)
    for trial in trials:
        made[_key(held[trial.id], trial.param_config)].append(trial.id)
    return made


def _key(members: Iterable[str], values: Mapping[str, object] | None) -> Hashable:
    return frozenset(members), frozenset((values or {}).items())


def _run(store: Store, file: str, row: Row, metric: str | None, alike: list[str]) -> _Run:
    fields = {"depth": depth_of(row.own_id)} | (row.outcome or {}) | row.details
    fields |= {"node_id": row.node_id} if row.node_id else {"parent_ids": row.members}
    fields |= {"config": row.values, "source_ref": f"{file}:{row.line}"}
    with refusals_at(f"Line {row.line}"):
        report = replace(Result.parse(fields).report(), values=row.values, among=alike)
        if row.node_id:
            node = store.graph.node(row.node_id)
        else:
            node, _ = recording.combination_of(store, row.members, row.values, alike)
        evidence = recording.with_outcome(node, report.evidence)
    metric_name = metric if evidence.raw_values else None
    evidence = replace(evidence, node_id=node.id, row_id=row.own_id, metric_name=metric_name)
    return _Run(row.line, report, evidence, row.change, alike)


def _match(runs: Sequence[_Run], earlier: Sequence[Evidence]) -> list[Evidence]:
    """Give each run its earlier result, if it has one. Returns the results that are left over.

    Ids come first. Then content does, so that a file may be renamed, sorted or added to.
    """
    left = {each.id: each for each in earlier}

    def pair(
        key: Callable[[Evidence], Hashable], fits: Callable[[Evidence, Evidence], bool]
    ) -> None:
        alike = defaultdict(list)
        for each in left.values():
            alike[key(each)].append(each)
        for run in runs:
            if not run.earlier and (wanted := key(run.evidence)) is not None:
                fitting = (i for i, each in enumerate(alike[wanted]) if fits(each, run.evidence))
                if (position := next(fitting, None)) is not None:
                    run.earlier = left.pop(alike[wanted].pop(position).id)

    pair(_identity, lambda old, new: not _corrections(old, new))
    pair(_identity, lambda old, new: True)
    pair(lambda each: (_file_of(each), _content(each)), _may_be_one_run)
    pair(_content, _may_be_one_run)
    return list(left.values())


def _file_of(evidence: Evidence) -> str:
    return (evidence.source_ref or "").rpartition(":")[0]


def _identity(evidence: Evidence) -> Hashable:
    """An id that we issued is unique. Anyone else's may be used again, for other answers."""
    if evidence.row_id is None or is_issued(evidence.row_id):
        return evidence.row_id
    return _file_of(evidence), evidence.row_id, evidence.node_id


def _content(evidence: Evidence) -> Hashable:
    return evidence.node_id, evidence.kind, evidence.success, evidence.raw_values, evidence.outcome


def _may_be_one_run(old: Evidence, new: Evidence) -> bool:
    """Whether two equal results may be the same run, rather than a repeat of it.

    Different ids mean a repeat, except within one file, whose rows may have been renumbered.
    """
    numbers = ((old.metric(name), new.metric(name)) for name in _names(new))
    if is_issued(new.row_id) or any(was and now and was != now for was, now in numbers):
        return False
    if None in (old.row_id, new.row_id) or old.row_id == new.row_id:
        return True
    return _file_of(old) == _file_of(new) and not is_issued(old.row_id)


def _names(evidence: Evidence) -> list[str]:
    return list(evidence.metrics or ())


def _corrections(old: Evidence, new: Evidence) -> list[str]:
    """How a run's row differs from what was recorded for it, in words."""
    before, after = _cells(old), _cells(new)
    if _identity(new) is None or _identity(old) != _identity(new):
        # It was matched by content and not by id, so only a number that its file adds is news.
        names = [n for n in _names(new) if new.metric(n) and _file_of(old) == _file_of(new)]
        return [f"{n} is now {as_text(*new.metric(n))}" for n in names if not old.metric(n)]
    return [
        f"{name} was {before.get(name) or 'blank'} and is now {after.get(name) or 'blank'}"
        for name in before | after
        if before.get(name) != after.get(name)
    ]


def _cells(evidence: Evidence) -> dict[str, str]:
    cells = {
        "the experiment": evidence.node_id,
        "the result": _result_in_words(evidence),
        "the duration": as_text(evidence.duration_s),
        "the note": repr(evidence.notes) if evidence.notes else "",
    }
    return cells | {name: as_text(value) for name, value in (evidence.metrics or {}).items()}


def _result_in_words(evidence: Evidence) -> str:
    if evidence.kind is EvidenceKind.INFRA:
        return evidence.error_type or "infra"
    if evidence.success is not None:
        return {1.0: "pass", 0.0: "fail"}.get(evidence.success) or f"a score of {evidence.success}"
    return evidence.outcome or ", ".join(map(as_text, evidence.raw_values))


def _record(transaction: Transaction, run: _Run) -> int:
    """Record a run, and end the lease that its id names, whoever holds it."""
    store = transaction.store
    evidence = replace(run.evidence, request_id=f"{_IMPORTED}{store.records.last_id() + 1}")
    report = replace(run.report, evidence=evidence)
    if run.change:
        transaction.settle()  # It is compared with the best of the rows above it.
        goal_id, parent = run.change
        parent = parent if parent and store.beliefs.get(parent).status not in DEAD else None
        change = changing.as_change(store, evidence.node_id, None, parent, goal_id)
        report = replace(report, change=change)
    recorded = recording.record(transaction, report, _NO_COMMIT)
    if (report.parent_ids or report.values) and recorded.node_id not in run.alike:
        run.alike.append(recorded.node_id)
    if lease := lease_of(store, evidence.row_id):
        is_as_issued = lease.node_id == recorded.node_id
        store.leases.end([lease.claim_id], LeaseState.USED if is_as_issued else LeaseState.RELEASED)
        if not is_as_issued:
            transaction.warnings.append(
                f"Line {run.line} was handed out as {lease.node_id!r}, and is recorded as what it "
                f"says now: {recorded.node_id!r}."
            )
    return recorded.evidence_id


def _replace(transaction: Transaction, run: _Run, old: Evidence, changes: Sequence[str]) -> Json:
    # It keeps its place in time. It is recorded first, so that its combination stays in use.
    if old.node_id == run.evidence.node_id and not run.evidence.observed_at:
        run.evidence = replace(run.evidence, observed_at=old.observed_at)
    evidence_id = _record(transaction, run)
    retracting.retract(transaction, [old.id], f"corrected in {run.evidence.source_ref}", None)
    transaction.warnings.append(f"Line {run.line} replaces result {old.id}: {'; '.join(changes)}.")
    return {"line": run.line, "retracted": old.id, "evidence_id": evidence_id}


def _possible_corrections(runs: Sequence[_Run], unmatched: Sequence[Evidence]) -> Iterator[str]:
    """A corrected file is often saved under a new name, but a new file may reuse ids as well."""
    by_id: dict[Hashable, Evidence] = {(e.row_id, e.node_id): e for e in unmatched if e.row_id}
    for run in runs:
        if not run.earlier and (old := by_id.get((run.evidence.row_id, run.evidence.node_id))):
            yield (
                f"Line {run.line} has the id and the answers of result {old.id}, from "
                f"{old.source_ref}. Both count. If it is a correction, retract that one."
            )


def _vanished(
    file: str, rows: Sequence[Row], runs: Sequence[_Run], unmatched: Sequence[Evidence]
) -> Iterator[str]:
    # One batch after another may be saved under the same name.
    ids = {row.own_id for row in rows}
    is_new_batch = not any(run.earlier for run in runs)
    gone = [
        each
        for each in unmatched
        if (_file_of(each) == file and not (is_new_batch and is_issued(each.row_id)))
        or (is_issued(each.row_id) and each.row_id in ids)
    ]
    if gone:
        listed = "; ".join(f"{e.id} ({e.node_id}: {_result_in_words(e)})" for e in gone[:10])
        yield (
            f"{file} no longer has {count_of(len(gone), 'result')} imported before: {listed}"
            f"{'; and more' * (len(gone) > 10)}. What was imported still counts, so retract any "
            "that is wrong."
        )

"""Fills an empty workspace with a whole log, or leaves it as it was."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from hypotree.asp.ruleset import builtin_rules
from hypotree.commands.transaction import Transaction
from hypotree.engine import adoption
from hypotree.engine.replay import scratch_store
from hypotree.model.errors import Refusal
from hypotree.store import tables
from hypotree.store.store import Store
from hypotree.tools.context import RequestContext
from hypotree.transfer.admission import ImportedEvent, admit


@dataclass(frozen=True)
class Imported:
    events: int
    nodes: int


def import_log(context: RequestContext, entries: Iterable[ImportedEvent]) -> Imported:
    with staged(context, entries) as store:
        return Imported(store.log.end()[0], store.graph.count())


@contextmanager
def staged(context: RequestContext, entries: Iterable[ImportedEvent]) -> Iterator[Store]:
    """The entries, replayed in memory. They become the workspace if the block succeeds."""
    workspace = context.workspace
    if workspace.read_only:
        raise Refusal("This workspace was opened read-only, so nothing can be imported.")
    with scratch_store() as draft:
        # The transaction puts the project's limits on the rules.
        with workspace.transaction(write=False) as present:
            _check_empty(present)
            admit(entries, draft)
        _check_upgradable(draft)
        yield draft
        _reconcile_with_rules_folder(context, draft)
        with workspace.transaction(write=True) as present:
            _check_empty(present)
            tables.replace(["events", *tables.projections()], source=draft.db, target=present.db)


def _check_empty(store: Store) -> None:
    if tables.holds_work(store.db):
        raise Refusal(
            "This workspace is not empty, and two logs cannot be merged. Import into a new one: "
            "add --db FILE, or set HYPOTREE_WORKSPACE_ID to a new name."
        )


def _check_upgradable(draft: Store) -> None:
    """Refuse a later release's built-in rules, which would stay in force as if they were ours."""
    shipped = builtin_rules()
    is_foreign = adoption.rules_in_force(draft).builtin != shipped.builtin
    if is_foreign and not adoption.builtin_upgrade(draft, shipped):
        raise Refusal("This log has the built-in rules of a newer hypotree. Upgrade to import it.")


def _reconcile_with_rules_folder(context: RequestContext, draft: Store) -> None:
    """Warn if the project's rule files will replace the imported ones. An empty folder does not.

    The next call adopts a folder that differs from what the log last saw of it.
    """
    project, adopted = context.workspace.project, draft.log.rules()
    if not (project and adopted and adopted.project):
        return
    context.warnings += project.refresh()
    source = project.rule_source
    if not source or not adoption.has_changed(draft, source) or source.files == adopted.project:
        return
    if source.files:
        context.warnings.append(
            "This project has other rule files than the imported log. "
            "From the next command on, they replace the imported ones."
        )
        return
    # The log last saw rules in this folder. Note it as empty, or the next call would drop them.
    transaction = Transaction(draft, context.caller)
    transaction.append(replace(adopted, folder=source.key, folder_digest=source.digest))
    transaction.settle()

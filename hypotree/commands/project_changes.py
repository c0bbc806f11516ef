"""Logs what has changed around a workspace: its commit, and its rules.

The rules read only the log, so this comes before every request.
"""

from collections.abc import Callable, Iterator

from hypotree.asp.ruleset import RuleSet
from hypotree.commands import notices
from hypotree.commands.transaction import Transaction
from hypotree.engine import adoption
from hypotree.engine.replay import names_at_the_time
from hypotree.engine.workspace import Workspace
from hypotree.model import times
from hypotree.model.callers import Caller
from hypotree.model.events import CheckoutMoved, DateMoved, Payload
from hypotree.project.project import Project
from hypotree.store.store import Store

_SERVER = Caller("hypotree serve", "hypotree serve")


def is_behind(workspace: Workspace, store: Store, caller: Caller) -> bool:
    upgrade = adoption.builtin_upgrade(store, workspace.shipped_rules)
    return upgrade is not None or any(_news(workspace, store, caller))


def catch_up(workspace: Workspace, store: Store, caller: Caller) -> tuple[Transaction, list[str]]:
    """Also returns what to tell the user, if this release's rules replaced another's."""
    transaction = Transaction(store, _SERVER if caller.is_remote else caller)
    of_upgrade = _upgrade(transaction, workspace.shipped_rules)
    for event in _news(workspace, store, caller):
        transaction.append(event())
    transaction.settle()
    if workspace.project:
        workspace.project.note_told(store.log)
    return transaction, of_upgrade


def _upgrade(transaction: Transaction, shipped: RuleSet) -> list[str]:
    """A batch of its own, so that a release is not blamed for what a commit or an edit moves."""
    store = transaction.store
    if not (upgrade := adoption.builtin_upgrade(store, shipped)):
        return []
    earlier, last_time = store.log.rules(), store.log.end()[1]
    if not adoption.rules_in_force(store).verdicts.builtin:
        transaction.name_values(names_at_the_time(store))
    transaction.append(upgrade)
    if not earlier:
        return []
    transaction.settle()
    period = last_time, transaction.time
    return [
        *notices.of_upgrade(store, earlier.release, transaction.changes, period),
        *notices.of_ejected_files(earlier, upgrade),
    ]


def _news(workspace: Workspace, store: Store, caller: Caller) -> Iterator[Callable[[], Payload]]:
    """Each makes an event only when it is called, as judging rules takes long."""
    if project := workspace.project:
        yield from _news_of_project(project, store, caller)
    if moved := new_date(store, adoption.rules_in_force(store)):
        yield lambda: moved


def new_date(store: Store, rules: RuleSet) -> DateMoved | None:
    """Today, if a rule reads `age_days` and has not been told."""
    if rules.project and "age_days" in rules.optional_inputs:
        today = times.day_of(store.db.now())
        return DateMoved(today) if today > (store.log.day() or "") else None
    return None


def _news_of_project(
    project: Project, store: Store, caller: Caller
) -> Iterator[Callable[[], Payload]]:
    # Servers of one store may differ, and would then take turns on every request.
    has_told = caller.is_remote and project.has_told(store.log)
    if (commit := project.commit) and not has_told and commit != store.log.checkout():
        yield lambda: CheckoutMoved(commit)
    if not (source := project.rule_source):
        return
    # A server's rules are the team's, whatever is in the folder of someone who opens the store.
    differs = adoption.has_changed(store, source) or (
        caller.is_remote and adoption.is_overruled(store, source)
    )
    if differs and not (has_told and store.log.rules_author() == _SERVER.author):
        yield lambda: adoption.judge(store, source)

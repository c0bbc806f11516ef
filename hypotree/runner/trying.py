"""Measures the working tree against the best so far, until the rules keep or discard it.

A result names the commit that holds the code that it measured, in its `context_hash`. For
uncommitted code that is a snapshot, so that the best can always be measured again.
"""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path

from hypotree.commands import changing
from hypotree.engine.improving import Campaign
from hypotree.engine.progress import Progress
from hypotree.engine.workspace import Workspace
from hypotree.model.callers import UNKNOWN_CHANGES, Caller, GitContext
from hypotree.model.errors import Refusal
from hypotree.model.events import EdgeAdded, NodeDeclared
from hypotree.model.evidence import CODE_CONTEXT, Evidence
from hypotree.model.nodes import Node, Status
from hypotree.model.text import clip
from hypotree.runner import snapshots
from hypotree.runner.command import CommandResult, UserCommand
from hypotree.runner.reports import RunObserver
from hypotree.runner.session import RunSession
from hypotree.runner.try_goal import GoalOptions, goal_for
from hypotree.runner.try_measuring import Measurer, NoVerdict
from hypotree.runner.worktree import commit_named
from hypotree.tools.base import Tool
from hypotree.tools.context import RequestContext
from hypotree.tools.fields import Id, Statement
from hypotree.tools.graph import Hypothesis
from hypotree.views.bounds import Json, without_empty
from hypotree.views.improving import MEASURE_AGAIN, verdict_view

# The built-in rules decide far sooner. A project's own might never.
_MOST_ROUNDS = 40
_REJECTED_LOOKED_FOR = 5


class TryObserver(RunObserver):
    def measured(self, node_id: str, result: CommandResult) -> None:
        """A round of the change or of the best has been recorded."""


def try_change(
    workspace: Workspace,
    caller: Caller,
    statement: str,
    command: UserCommand,
    options: GoalOptions,
    *,
    best_at: str | None = None,
    observer: TryObserver | None = None,
) -> Json:
    """Returns the verdict, with the commits of the change and of the best.

    `best_at` is the commit of the best so far, for when its results do not say.
    """
    caller.check_may_write()
    if workspace.read_only:
        raise Refusal("The workspace is read-only, so a verdict could not be recorded.")
    if not (workspace.identity and workspace.identity.repository):
        raise Refusal(
            "The project is not in a git repository, so there is nothing to compare with."
        )
    if not workspace.identity.repository.head().commit:
        raise Refusal("The repository has no commit yet. Commit the code to improve on.")
    declaration = _DeclareChange.parse({"statement": statement})
    observer = observer or TryObserver()
    session = RunSession(workspace, caller, observer)
    root, database = workspace.identity.repository.root, workspace.identity.database
    with session.read() as store:
        session.note_metrics(store)
        goal, new_nodes = goal_for(store, options)
    own_files = [*workspace.project.generated_files()] if workspace.project else []
    own_files += (Path(f"{database}{ending}") for ending in ("", "-wal", "-shm"))
    with ExitStack() as stack:
        measurer = Measurer(stack, session, root, goal, command)
        tree = snapshots.working_tree(root, own_files)
        comparison = _Comparison(session, measurer, goal, observer, root)
        comparison.prepare(new_nodes, tree, best_at)
        return comparison.judge(declaration, tree)


class _DeclareChange(Tool):
    """Creates the change before its first result, so that the run of that can be attested."""

    name = "declare_change"
    writes = True

    statement: Statement
    goal_id: Id | None = None

    def run(self, context: RequestContext) -> str:
        with context.write() as transaction:
            node, edge = changing.as_change(
                transaction.store, "", self.statement, None, self.goal_id
            )
            assert edge
            transaction.append(NodeDeclared(node))
            transaction.append(EdgeAdded(edge))
        return node.id


class _Comparison:
    """Measures the change and the best in turn, for as long as the rules ask for more."""

    def __init__(
        self, session: RunSession, measurer: Measurer, goal: Node, observer: TryObserver, root: Path
    ) -> None:
        self._session, self._measurer, self._goal = session, measurer, goal
        self._observer, self._root = observer, root
        self._commits: dict[str, str] = {}

    def prepare(self, new_nodes: Sequence[Hypothesis], tree: str, best_at: str | None) -> None:
        """See that there is a measured best, and that the working tree differs from it."""
        best, results = str(self._goal.baseline), None
        if not new_nodes:
            with self._session.read() as store:
                measured = [best, *Campaign(store, self._goal).change_ids]
            self._session.recall(self._measurer.meter, measured)
            with self._session.read() as store:
                progress = Progress(store, Campaign(store, self._goal))
                best = progress.best_id or best
                results = progress.results(best) if progress.value(best) is not None else None
        if best_at or not results:
            self._commits[best] = commit_named(self._root, best_at or "HEAD")
            named = _named_commits([logged.evidence for logged in results or ()])
            if named and self._commits[best] != named[-1] and self._find(named[-1]):
                raise Refusal(f"The best is {best!r}, at {named[-1][:12]}. Leave out --best-at.")
        code = self._code_of(best)
        if code and snapshots.tree_of(self._root, code) == tree:
            raise Refusal(
                f"Nothing has changed: the working tree is the code of {best!r}. Edit it, "
                "or name the commit to compare with in --best-at."
            )
        if results:
            self._warn_of_another_command(best, results[-1].evidence.source_ref)
            self._warn_of_rejected_code(best)
            return
        result = self._measurer.measure_commit(self._commits[best], best)
        if new_nodes:
            self._session.call("create_hypotheses", hypotheses=list(new_nodes))
        self._record(best, result)

    def judge(self, declaration: _DeclareChange, tree: str) -> Json:
        commit = snapshots.commit_of(self._root, tree, declaration.statement)
        edits = self._session.git_context()
        change = self._unfinished(declaration.statement, tree)
        verdict: Json = self._verdict(change) if change else {"measure": None}
        read: dict[str, str] = {}
        for _ in range(_MOST_ROUNDS):
            if (due := verdict["measure"]) == change:
                result = self._measurer.measure_working_tree()
                read = {name: each.text for name, each in result.excerpts.items()}
                if _is_edited(edits, self._session.git_context()):
                    raise NoVerdict(
                        "Tracked files changed during the measurement, so it is not recorded. "
                        "If the command writes them, send its output elsewhere."
                    )
                request = declaration.model_copy(update={"goal_id": self._goal.id})
                due = change = change or self._session.run(request).result
                self._commits[change] = self._code_of(change) or commit
            else:
                result = self._measurer.measure_commit(self._known_code_of(due), due)
            self._record(due, result)
            if (verdict := self._verdict(str(change)))["verdict"] != MEASURE_AGAIN:
                best = verdict["best"] and self._code_of(verdict["best"]["node_id"])
                found = {"commit": self._code_of(str(change)), "best_commit": best}
                unit = result.units.get(self._goal.metrics[0].name)
                return verdict | without_empty(found | {"unit": unit, "read_from": read})
        raise NoVerdict(f"{change!r} has no verdict after {_MOST_ROUNDS} rounds: {verdict['why']}.")

    def _record(self, node_id: str, result: CommandResult) -> None:
        snapshots.preserve(self._root, commit := self._commits[node_id])
        reply = self._session.record(result, node_id=node_id, context_hash=CODE_CONTEXT + commit)
        self._observer.measured(node_id, result)
        if self._session.review(self._measurer.meter, result, reply):
            raise NoVerdict(
                "An earlier result took the wrong number from the output, and is taken back. The "
                "best so far must print the metric by name too. Give such a commit with --best-at."
            )

    def _verdict(self, change: str) -> Json:
        with self._session.read() as store:
            if not (verdict := verdict_view(store, change)):
                raise NoVerdict(f"{change!r} is no longer a change for {self._goal.id!r}.")
        return verdict

    def _unfinished(self, statement: str, tree: str) -> str | None:
        """The same change, if an earlier try of it was cut short."""
        with self._session.read() as store:
            waiting = Progress(store, Campaign(store, self._goal)).waiting()
            nodes = store.graph.nodes([belief.node_id for belief in waiting]).values()
        for node in nodes:
            code = node.statement == statement and self._code_of(node.id)
            if code and snapshots.tree_of(self._root, code) == tree:
                return node.id
        return None

    def _code_of(self, node_id: str) -> str | None:
        """The commit that holds what a node's results measured, if that is known and exists."""
        if node_id not in self._commits:
            with self._session.read() as store:
                found = Campaign(store, self._goal).results([node_id])[node_id]
            results = [logged.evidence for logged in found]
            named = _named_commits(results)[-1:]
            # A later round by hand may have been recorded from another node's checkout.
            by_hand = [r.git_commit for r in results[:1] if r.git_commit and not r.git_changes]
            for commit in filter(None, map(self._find, named or by_hand)):
                self._commits[node_id] = commit
                if not named:
                    self._observer.warning(
                        f"{node_id!r} was recorded by hand at {commit[:12]}, which is taken to be "
                        "its code. If it is not, give --best-at."
                    )
        return self._commits.get(node_id)

    def _known_code_of(self, node_id: str) -> str:
        if commit := self._code_of(node_id):
            return commit
        raise NoVerdict(
            f"{node_id!r} must be measured again, but this repository has no commit that is known "
            "to hold its code. Run this again with --best-at COMMIT."
        )

    def _find(self, revision: str) -> str | None:
        with suppress(Refusal):
            return commit_named(self._root, revision)
        return None

    def _warn_of_rejected_code(self, best: str) -> None:
        with self._session.read() as store:
            progress = Progress(store, Campaign(store, self._goal))
            rejected = [b.node_id for b in progress.changes if b.status is Status.INVALIDATED]
            latest = rejected[-_REJECTED_LOOKED_FOR:]
            bases = store.graph.parents(latest)
            code = {i: progress.code_commit(i) for i in (best, *latest, *chain(*bases.values()))}
        for change in latest:
            before, after = next((code[i] for i in bases.get(change, ())), None), code[change]
            if before and after and snapshots.holds_edit(self._root, before, after):
                way_back = (
                    f" The code of {best!r} is {found[:12]}." if (found := code[best]) else ""
                )
                self._observer.warning(
                    f"The working tree still has the edit of {change!r}, which was rejected, "
                    f"so the verdict is on both.{way_back}"
                )

    def _warn_of_another_command(self, best: str, source: str | None) -> None:
        if source and source != self._measurer.command_line:
            self._observer.warning(f"{best!r} was measured another way: {clip(source)}")


def _is_edited(before: GitContext, after: GitContext) -> bool:
    is_known = not any((each.changes or "").startswith(UNKNOWN_CHANGES) for each in (before, after))
    return is_known and before != after


def _named_commits(results: Sequence[Evidence]) -> list[str]:
    return [result.code_commit for result in results if result.code_commit]

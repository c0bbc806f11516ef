"""Finds the first bad commit of a git history, by a diagnosis whose one question is the commit."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from hypotree.engine.workspace import Workspace
from hypotree.model.callers import Caller, GitContext
from hypotree.model.errors import Refusal
from hypotree.model.text import one_line, quoted
from hypotree.project.config import Config
from hypotree.project.files import digest_of_file
from hypotree.project.identity import Identity, default_store
from hypotree.runner.command import UserCommand
from hypotree.runner.diagnosis import DiagnosisOptions, run_diagnosis
from hypotree.runner.reports import RunObserver, RunReport
from hypotree.runner.worktree import Worktree, commit_named, git
from hypotree.tools.graph import Hypothesis
from hypotree.transfer.plans import HISTORY_FIELDS, Plan, PlanEntry, answer_fields

QUESTION = "commit"
_ABBREVIATED = 12


@dataclass(frozen=True)
class Commit:
    id: str
    parents: tuple[str, ...]
    subject: str

    @property
    def short_id(self) -> str:
        return self.id[:_ABBREVIATED]


@dataclass(frozen=True)
class Bisection:
    """`commits` runs from the good one to the bad one, and each is a parent of the next."""

    report: RunReport
    commits: Sequence[Commit]
    store: Path


def run_bisection(
    identity: Identity,
    caller: Caller,
    ends: tuple[str, str],
    command: UserCommand,
    options: DiagnosisOptions,
    *,
    fresh: bool = False,
    observer: RunObserver | None = None,
) -> Bisection:
    """Test commits from the good to the bad of `ends`, in a temporary worktree.

    The results go to a store of the bisection's own, from which the same call goes on. Hundreds
    of commits are no hypotheses of the project, and its HEAD and its rules do not bear on them.
    """
    if not identity.repository:
        raise Refusal(f"{identity.project} is not in a git repository, so it has no commits.")
    root, here = identity.repository.root, Path.cwd().resolve()
    folder = here.relative_to(root) if here.is_relative_to(root) else Path()
    commits = commits_between(root, *ends)
    if observer:
        for warning in _warnings(root, folder, commits, command.words):
            observer.warning(warning)
    store = _store_for(identity, commits, folder, command)
    apart = replace(
        identity,
        project=store.parent,
        database=store,
        config=Config(),
        repository=None,
        warnings=(),
    )
    with closing(Workspace(apart)) as workspace, Worktree(root, commits[-1].id) as tree:
        place = _InWorktree(tree, folder, {commit.short_id: commit.id for commit in commits})
        command = replace(command, reads_environment=True, place=place)
        report = run_diagnosis(
            workspace, caller, _plan(commits), command, options, fresh=fresh, observer=observer
        )
    return Bisection(report, commits, store)


def commits_between(root: Path, good: str, bad: str) -> list[Commit]:
    """One line of descent. At a merge it takes the first parent that descends from `good`."""
    good_id, bad_id = commit_named(root, good), commit_named(root, bad)
    if good_id == bad_id:
        raise Refusal(f"{quoted([good, bad])} are the same commit. Give an older one that works.")
    after_good = _commits(root, "--ancestry-path", f"{good_id}..{bad_id}")
    if bad_id not in after_good:
        raise Refusal(
            f"The good {good!r} is not an ancestor of the bad {bad!r}. The good one comes first. "
            "If they are on two branches, start from their `git merge-base`, if that works."
        )
    known = after_good | _commits(root, "--max-count=1", good_id)
    line = [known[bad_id]]
    while line[-1].id != good_id:
        line.append(next(known[parent] for parent in line[-1].parents if parent in known))
    return line[::-1]


def _commits(root: Path, *which: str) -> dict[str, Commit]:
    listed = git(root, "rev-list", "--format=%H %P%x00%s", *which, "--")
    rows = (line.partition("\0") for line in listed.split("\n") if "\0" in line)
    commits = (Commit(ids.split()[0], tuple(ids.split()[1:]), one_line(s)) for ids, _, s in rows)
    return {commit.id: commit for commit in commits}


def _warnings(
    root: Path, folder: Path, commits: Sequence[Commit], words: Sequence[str]
) -> Iterator[str]:
    def is_in(commit: Commit, path: Path) -> bool:
        return bool(git(root, "--literal-pathspecs", "ls-tree", commit.id, "--", str(path)))

    for word in words:
        path = root / folder / word
        is_ours = _is_file(path) and path.resolve().is_relative_to(root)
        is_relative = is_ours and not Path(word).is_absolute()
        if is_relative and not all(is_in(end, folder / word) for end in (commits[0], commits[-1])):
            yield (
                f"{word!r} is not in every commit, and the command runs in a checkout of each. "
                f"To use your copy throughout, write {str(path.resolve())!r}."
            )
    if is_in(commits[-1], Path(".gitmodules")):
        yield "Submodules are not checked out. If the command needs them, let it update them."


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # A word of the command may be too long for a path.
        return False


def _store_for(
    identity: Identity, commits: Sequence[Commit], folder: Path, command: UserCommand
) -> Path:
    """Another range, another command or an edited script is another bisection."""
    scripts = [
        digest_of_file(p) for p in map(Path, command.words) if p.is_absolute() and _is_file(p)
    ]
    test = (list(command.words), scripts, str(command.fail_if), command.pattern, command.kill_fails)
    name = hashlib.sha256(ascii((commits[0].id, commits[-1].id, str(folder), test)).encode())
    home = default_store(identity.data_home, identity.workspace_id).parent
    return home / "bisections" / name.hexdigest()[:_ABBREVIATED] / "beliefs.db"


def _plan(commits: Sequence[Commit]) -> Plan:
    entries = []
    for commit in commits:
        fields = answer_fields(QUESTION, commit.short_id) | HISTORY_FIELDS
        answer = Hypothesis.parse(fields | {"statement": commit.subject.strip() or commit.id})
        entries.append(PlanEntry(fields["node_id"], commit.short_id, answer))
    return Plan(Path("the git history"), tuple(entries), ordered=(QUESTION,))


@dataclass(frozen=True)
class _InWorktree:
    """Runs the command in a checkout of the commit, in the folder that the user is in."""

    tree: Worktree
    folder: Path
    full_ids: Mapping[str, str]

    def context(self, answers: Mapping[str, str]) -> GitContext:
        return GitContext(self.full_ids[answers[QUESTION]])

    def prepare(self, answers: Mapping[str, str]) -> Path:
        self.tree.check_out(self.full_ids[answers[QUESTION]])
        return self.tree.root / self.folder

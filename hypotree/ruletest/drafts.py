"""Rule files that are tried on a copy of the workspace. Nothing here adopts them, or writes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from hypotree.asp import sandbox
from hypotree.asp.checking.project import Complaint, RuleFile
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.vetting import likely_cause, vet
from hypotree.commands.project_changes import new_date
from hypotree.commands.transaction import Transaction
from hypotree.engine import adoption, replay
from hypotree.engine.conclusions import conclude
from hypotree.engine.settling import Settlement, settle
from hypotree.engine.workspace import Workspace
from hypotree.model import times
from hypotree.model.atoms import Atom
from hypotree.model.beliefs import Change
from hypotree.model.callers import Caller
from hypotree.model.errors import Refusal
from hypotree.model.events import CheckoutMoved, Event, Payload
from hypotree.model.predicates import PUBLIC, Layer
from hypotree.model.rule_problems import CheckReport, RuleProblem
from hypotree.project.project import Project
from hypotree.project.rule_files import find_rule_files, paths_in_use
from hypotree.store.store import Store

_NOBODY = Caller("draft", "draft")
_STEERING = [entry.name for entry in PUBLIC.values() if entry.layer is Layer.STEERING]
_TAME_IT = (
    "This rule is the likeliest cause. Look for arithmetic in a recursion, a huge range, or "
    "conditions that share no variable. The limits are rule_seconds and rule_megabytes, in "
    "hypotree.yaml."
)


@dataclass(frozen=True)
class Draft:
    """A whole set of project rules: the text and the path of each file, by its name."""

    files: dict[str, str]
    paths: dict[str, Path]


@dataclass(frozen=True)
class Effects:
    """Offers are listed only for the nodes that keep their status."""

    changes: list[Change] = field(default_factory=list)
    now_offered: list[str] = field(default_factory=list)
    no_longer_offered: list[str] = field(default_factory=list)
    steering_added: list[Atom] = field(default_factory=list)
    steering_removed: list[Atom] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """What adopting the rules would say about their arithmetic."""


@dataclass(frozen=True)
class Trial:
    """With errors in `report`, there are no effects."""

    report: CheckReport
    nodes: int
    effects: Effects = field(default_factory=Effects)


def own_paths(project: Project) -> list[Path]:
    """Where the project keeps rules, and the packs that it has switched on."""
    return paths_in_use(project.identity.project, project.config)


def read_draft(project: Project, path: Path | None = None) -> Draft:
    """A file joins the project's own, or replaces its namesake. A folder replaces them all."""
    if path and path.is_dir():
        return _read([path])
    own = _read(own_paths(project))
    if not path:
        return own
    if path.exists() and path.suffix.lower() != ".lp":
        raise Refusal(f"{path} is not a rule file. Give a folder, or a name that ends in .lp.")
    added = _read([path])
    return Draft(own.files | added.files, own.paths | added.paths)


@contextmanager
def vetted(workspace: Workspace, draft: Draft) -> Iterator[tuple[RuleSet, CheckReport]]:
    """The draft on top of this release's rules. The workspace's limits hold inside."""
    with workspace.transaction(write=False):
        rules = replace(workspace.shipped_rules, project=draft.files)
        yield rules, vet(rules)


def try_out(workspace: Workspace, draft: Draft) -> Trial:
    """Check the draft, and then solve the whole workspace with it, under the limits."""
    with workspace.transaction(write=False) as store, replay.copy_of(store) as copy:
        _catch_up_but_for_project_rules(workspace, copy)
        rules = adoption.with_project(copy, draft.files)
        report, nodes = vet(rules), copy.graph.count()
        if report.errors:
            return Trial(report, nodes)
        try:
            return Trial(report, nodes, _effects(copy, rules))
        except sandbox.RuleFailure as failure:
            return Trial(replace(report, errors=(_located(failure, rules),)), nodes)


def _read(paths: Sequence[Path]) -> Draft:
    found = find_rule_files(paths).items()
    return Draft({name: text for name, (_, text) in found}, {name: p for name, (p, _) in found})


def _catch_up_but_for_project_rules(workspace: Workspace, copy: Store) -> None:
    """So that the draft is not credited with what a new release or commit has moved."""
    transaction, repository = Transaction(copy, _NOBODY), workspace.repository
    if upgrade := adoption.builtin_upgrade(copy, workspace.shipped_rules):
        transaction.append(upgrade)
    if repository and (commit := repository.head().commit) and commit != copy.log.checkout():
        transaction.append(CheckoutMoved(commit))
    transaction.settle()


def put_in_force(copy: Store, rules: RuleSet) -> Settlement:
    """Not through a `Transaction`, which would hide a failure behind the last good rules."""
    seq, last_time = copy.log.end()
    time = times.after(last_time, times.now())
    payloads: list[Payload] = [adoption.adoption_of(rules), *filter(None, [new_date(copy, rules)])]
    events = [Event(at, seq + 1, time, "draft", each) for at, each in enumerate(payloads, seq + 1)]
    copy.log.append(*events)
    copy.project(*events)
    return settle(copy, rules, copy.graph.ids(), events[-1])


def _effects(copy: Store, rules: RuleSet) -> Effects:
    if not copy.graph.count():
        remarks: list[str] = []
        conclude(rules, "", remarks=remarks)  # Some rules run away with no node at all.
        return Effects(warnings=remarks)
    offered, steering = _offered(copy), set(copy.beliefs.findings(*_STEERING))
    settlement = put_in_force(copy, rules)
    changes = settlement.changes
    offered_now, steering_now = _offered(copy), set(copy.beliefs.findings(*_STEERING))
    moved = {change.node_id for change in changes}
    return Effects(
        changes,
        now_offered=sorted(offered_now - offered - moved),
        no_longer_offered=sorted(offered - offered_now - moved),
        steering_added=sorted(steering_now - steering, key=repr),
        steering_removed=sorted(steering - steering_now, key=repr),
        warnings=list(dict.fromkeys(settlement.remarks)),
    )


def _offered(store: Store) -> set[str]:
    return {node.node_id for node in store.slices.everything() if node.offered_depth is not None}


def _located(failure: sandbox.RuleFailure, rules: RuleSet) -> RuleProblem:
    file, _, line = likely_cause(rules).rpartition(":")
    if file not in rules.project:
        file, line = next(iter(rules.project)), "1"
    return RuleFile(file, rules.project[file]).problem(int(line), Complaint(str(failure), _TAME_IT))

"""Which rule set is in force, and when another goes into the log."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace

from hypotree.asp import sandbox
from hypotree.asp.ruleset import RuleSet, apart_from_new_files, builtin_rules
from hypotree.asp.sandbox import RuleFailure
from hypotree.asp.vetting import likely_cause, vet
from hypotree.model.events import RulesAdopted, RulesRejected
from hypotree.model.version import VERSION
from hypotree.project.rule_files import RuleSource
from hypotree.store.store import Store

# A digest names the whole content, so what is kept here can never go stale.
_known: dict[object, RuleSet] = {}
_MOST_KNOWN = 16
_MOST_PROBLEMS = 5


def rules_in_force(store: Store) -> RuleSet:
    return _logged_rules(store) or builtin_rules()


def _logged_rules(store: Store) -> RuleSet | None:
    if not (key := store.log.rules_key()):
        return None
    if not (rules := _known.get(key)):
        adopted = store.log.rules()
        assert adopted
        if len(_known) >= _MOST_KNOWN:
            _known.clear()
        rules = _known[key] = rules_of(adopted)
    return rules


def rules_of(adopted: RulesAdopted) -> RuleSet:
    return RuleSet(
        adopted.builtin, adopted.project, adopted.thresholds, adopted.seconds, adopted.megabytes
    )


def builtin_upgrade(store: Store, shipped: RuleSet) -> RulesAdopted | None:
    """This release's built-in rules, unless the log has them or those of a later release."""
    if not (current := _logged_rules(store)):
        return adoption_of(shipped)
    if (current.builtin, current.thresholds) == (shipped.builtin, shipped.thresholds):
        return None
    adopted = store.log.rules()
    assert adopted
    if _release(adopted.release) > _release(VERSION):
        return None
    upgrade = adoption_of(replace(shipped, project=apart_from_new_files(current.project)))
    return replace(
        upgrade,
        folder=adopted.folder,
        folder_digest=adopted.folder_digest,
        seconds=adopted.seconds,
        megabytes=adopted.megabytes,
    )


def has_changed(store: Store, source: RuleSource) -> bool:
    """Since that folder was last looked at, so that two worktrees do not take turns."""
    return source.digest != store.log.last_seen(source.key)[0]


def is_overruled(store: Store, source: RuleSource) -> bool:
    """Whether another folder's rules have replaced this one's, which were sound."""
    is_replaced = bool(source.files) and rules_in_force(store).project != source.files
    return is_replaced and not store.log.last_seen(source.key)[1]


def judge(store: Store, source: RuleSource) -> RulesAdopted | RulesRejected:
    rules = with_project(store, source.files)
    if errors := vet(rules).errors:
        problems = tuple(map(str, errors[:_MOST_PROBLEMS]))
        return RulesRejected(rules.digest, problems, source.key, source.digest)
    limits = asdict(sandbox.current_limits())
    return replace(adoption_of(rules), folder=source.key, folder_digest=source.digest, **limits)


def with_project(store: Store, files: dict[str, str]) -> RuleSet:
    current = rules_in_force(store)
    return RuleSet(current.builtin, files, current.thresholds)


def fall_back(
    store: Store, failure: RuleFailure, *, to_builtin: bool
) -> tuple[RulesRejected, RulesAdopted]:
    """Give up the rules in force, for the last good set or for the built-in rules alone."""
    failed = store.log.rules()
    assert failed
    problem = f"{likely_cause(rules_in_force(store))}: the rules were stopped, as {failure.cause}."
    problem += " They are tried again once the file is edited."
    earlier = None if to_builtin else store.log.last_good_rules(other_than=failed.digest)
    fallback = with_project(store, earlier.project if earlier else {})
    rejected = RulesRejected(failed.digest, (problem,), failed.folder, failed.folder_digest)
    seconds, megabytes = (earlier.seconds, earlier.megabytes) if earlier else (0, 0)
    adopted = adoption_of(fallback)
    return rejected, replace(adopted, release=failed.release, seconds=seconds, megabytes=megabytes)


def adoption_of(rules: RuleSet) -> RulesAdopted:
    return RulesAdopted(
        rules.digest, VERSION, dict(rules.builtin), dict(rules.project), rules.thresholds
    )


def not_in_force(store: Store, problems: Sequence[str]) -> list[str]:
    if not problems:
        return []
    instead = (
        "the last good rules are"
        if rules_in_force(store).project
        else "only the built-in rules are"
    )
    return [f"The project's rule files are not in force; {instead}. {problems[0]}", *problems[1:]]


def _release(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:3]]

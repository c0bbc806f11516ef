"""Which rule set is in force, and when a new one goes into the log."""

from hypotree.logic.ruleset import RuleSet, builtin_rules
from hypotree.model.events import RulesAdopted
from hypotree.model.version import VERSION
from hypotree.store.store import Store

# A digest names the whole content, so what is kept here can never go stale.
_known: dict[str, RuleSet] = {}
_MOST_KNOWN = 16


def rules_in_force(store: Store) -> RuleSet:
    digest = store.log.rules_digest()
    if digest and (rules := _known.get(digest)):
        return rules
    if not (adopted := store.log.rules()):
        return builtin_rules()
    if len(_known) >= _MOST_KNOWN:
        _known.clear()
    rules = _known[adopted.digest] = RuleSet(adopted.builtin, adopted.project, adopted.thresholds)
    return rules


def rules_to_adopt(store: Store, shipped: RuleSet) -> RulesAdopted | None:
    """This release's built-in rules, unless the log has them or those of a later release."""
    current = rules_in_force(store)
    if store.log.rules_digest() is None:
        return adoption_of(shipped)
    if (current.builtin, current.thresholds) == (shipped.builtin, shipped.thresholds):
        return None
    adopted = store.log.rules()
    if adopted and _release(adopted.release) > _release(VERSION):
        return None
    return adoption_of(RuleSet(shipped.builtin, current.project, shipped.thresholds))


def adoption_of(rules: RuleSet, folder: str | None = None) -> RulesAdopted:
    return RulesAdopted(
        rules.digest, VERSION, dict(rules.builtin), dict(rules.project), rules.thresholds, folder
    )


def _release(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdigit()]

"""Lists the rules in force, file by file, and says where each file came from."""

from collections.abc import Mapping

from hypotree.asp.inventory import inventory
from hypotree.asp.ruleset import RuleSet
from hypotree.engine.adoption import has_changed, rules_in_force
from hypotree.project.project import Project
from hypotree.store.store import Store
from hypotree.views.bounds import Json


def describe_rules(
    store: Store, project: Project, on_disk: Mapping[str, str], paths: Mapping[str, str]
) -> Json:
    """Describe the rules. `on_disk` and `paths` give the project's files as they are now, by name.

    In the result, `pending` means that those files await adoption, and `rejected` says why they
    were turned down.
    """
    rules, source = rules_in_force(store), project.rule_source
    entries = inventory(rules).rules
    files = [
        {"name": name}
        | _origin(name, rules, on_disk, paths)
        | {
            "rules": [
                {"line": r.line, "name": r.name, "wording": r.wording, "source": r.source}
                | {"is_builtin": r.is_builtin}
                for r in entries
                if r.file == name
            ]
        }
        for name in {**rules.ejectable, **rules.project}
    ]
    pending = source is not None and has_changed(store, source)
    rejected = store.log.last_seen(source.key)[1] if source and not pending else []
    return {"digest": rules.digest, "files": files, "pending": pending, "rejected": rejected}


def _origin(
    name: str, rules: RuleSet, on_disk: Mapping[str, str], paths: Mapping[str, str]
) -> Json:
    if name not in rules.project:
        return {"origin": "builtin", "path": None, "replaces_builtin": False}
    is_here = on_disk.get(name) == rules.project[name]
    return {
        "origin": "project" if is_here else "log",
        "path": paths[name] if is_here else None,
        "replaces_builtin": name in rules.ejectable,
    }

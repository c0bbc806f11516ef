"""What must hold of any store, whatever was done to it."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

from hypotree.asp.solver import solve
from hypotree.engine.adoption import rules_in_force
from hypotree.engine.conclusions import conclude
from hypotree.engine.facts import facts_of
from hypotree.engine.inputs import load_inputs
from hypotree.engine.replay import replay, scratch_store
from hypotree.model import events
from hypotree.model.beliefs import Conclusion

PROJECTIONS = (
    *("nodes", "edges", "evidence", "overrides", "checkouts", "rule_sets"),
    *("beliefs", "findings", "goal_inputs", "history", "bearings", "weighed_goals"),
    *("baselines", "changes"),
    *("steering", "protocols", "attestations", "reviews", "sources", "checkpoints"),
)


def tables(store, names):
    return {name: Counter(store.db.rows(f"SELECT * FROM {name}")) for name in names}


def everything(store):
    return tables(store, (*PROJECTIONS, "events", "leases", "messages"))


def beliefs(store, rename=str):
    """What is believed, without when or in which order it came to be."""
    predicates = store.db.column("SELECT DISTINCT predicate FROM findings")
    found = store.beliefs.of(store.graph.ids())
    return (
        {
            rename(i): belief._replace(node_id=None, question=bool(belief.question))
            for i, belief in found.items()
        },
        {
            (predicate, *(rename(arg) if arg in found else arg for arg in args))
            for predicate, args in store.beliefs.findings(*predicates)
        },
    )


def fresh_facts(store):
    rules = rules_in_force(store)
    loaded = load_inputs(store, store.graph.ids(), rules)
    return {
        each.node.id: facts_of(each, rules.without_early_stages.optional_inputs, rules)
        for each in loaded
    }


def check_against_whole_solve(store):
    facts = fresh_facts(store)
    whole = conclude(rules_in_force(store), "".join(facts.values()))
    for stored in store.slices.everything():
        expected = whole.get(stored.node_id, Conclusion())
        assert stored.slice_facts == facts[stored.node_id]
        assert stored.agrees_with(expected), (stored, expected)


def check_one_status_each(store):
    program = f"{rules_in_force(store).program}\n#show status/2."
    atoms = solve(program, "".join(fresh_facts(store).values()))
    stored = store.beliefs.of(store.graph.ids()).values()
    assert sorted(atom.args for atom in atoms if atom.predicate == "status") == sorted(
        (belief.node_id, belief.status.lower()) for belief in stored
    )


def check_history_leads_to_the_present(store):
    for node_id, belief in store.beliefs.of(store.graph.ids()).items():
        intervals = store.history.of([node_id])
        assert (intervals[-1].status, intervals[-1].to_seq) == (belief.status, None)
        for earlier, later in pairwise(intervals):
            # With no previous status, the id was archived and then used again.
            if later.previous:
                assert (earlier.status, earlier.to_seq) == (later.previous, later.from_seq)


def check_against_replay(store):
    with scratch_store() as rebuilt:
        replay(store.log.events(), rebuilt)
        assert tables(rebuilt, PROJECTIONS) == tables(store, PROJECTIONS)


def check_retracted_is_as_if_never_recorded(store):
    log = list(store.log.events())
    retracted = {e.payload.evidence_id for e in log if e.type == "evidence_retracted"}
    kept = (
        event
        for event in log
        if event.type != "evidence_retracted"
        and not (event.type == "evidence_recorded" and event.payload.evidence.id in retracted)
    )
    with scratch_store() as innocent:
        replay(_as_one_batch(kept), innocent)
        assert beliefs(innocent) == beliefs(store)


def check_names_do_not_matter(store):
    renamed = (replace(event, payload=_renamed(event.payload)) for event in store.log.events())
    with scratch_store() as twin:
        replay(_as_one_batch(renamed), twin)
        assert beliefs(twin) == beliefs(store, _other_name)


def _as_one_batch(log):
    """One solve gives the same beliefs as one after each command, and is far quicker."""
    return (replace(event, batch=1) for event in log)


def _other_name(name):
    """Sorts in the opposite order, and needs quoting."""
    return "".join(chr(0x500 - ord(char)) for char in name) + '"\\\n). %'


def _naming_others(node):
    if clue := node.clue:
        sides = ("supports", "against", "rules_out")
        clue = replace(clue, **{s: tuple(map(_other_name, getattr(clue, s))) for s in sides})
    predicts = node.predicts and {_other_name(i): each for i, each in node.predicts.items()}
    explains = node.explains and _other_name(node.explains)
    return replace(node, clue=clue, predicts=predicts, explains=explains)


def _renamed(payload):
    match payload:
        case events.NodeDeclared(node) | events.NodeAmended(node):
            question = node.exclusion_group and _other_name(node.exclusion_group)
            node = replace(node, id=_other_name(node.id), exclusion_group=question)
            questions = tuple(map(_other_name, node.questions))
            return replace(payload, node=_naming_others(replace(node, questions=questions)))
        case events.EdgeAdded(edge) | events.EdgeRemoved(edge):
            edge = replace(edge, src=_other_name(edge.src), dst=_other_name(edge.dst))
            return replace(payload, edge=edge)
        case events.EvidenceRecorded(evidence):
            evidence = replace(evidence, node_id=_other_name(evidence.node_id))
            return replace(payload, evidence=evidence)
        case events.ProtocolRegistered(_, protocol):
            return replace(
                payload, protocol=replace(protocol, node_id=_other_name(protocol.node_id))
            )
        case events.RunAttested(_, run):
            return replace(payload, attestation=replace(run, node_id=_other_name(run.node_id)))
        case object(node_id=node_id):
            return replace(payload, node_id=_other_name(node_id))
    return payload

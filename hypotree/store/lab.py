"""The projection of protocols, attestations, reviews and sources."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from hypotree.model import codec
from hypotree.model.events import (
    Event,
    EvidenceReviewed,
    ProtocolRegistered,
    RunAttested,
    SourceAttached,
)
from hypotree.model.evidence import LoggedEvidence
from hypotree.model.lab import (
    Attestation,
    Judgement,
    Protocol,
    Provenance,
    Registration,
    Review,
    Source,
)
from hypotree.store.database import Database
from hypotree.store.records import Records


@dataclass(frozen=True)
class Lab:
    db: Database

    def register(self, event: Event, registered: ProtocolRegistered) -> None:
        self.db.run(
            "INSERT INTO protocols VALUES (?, ?, ?, ?, ?, ?)",
            *(registered.protocol.node_id, event.seq, registered.protocol_id),
            *(event.recorded_at, event.author, codec.encode(registered.protocol)),
        )

    def attest(self, event: Event, attested: RunAttested) -> None:
        self.db.run(
            "INSERT INTO attestations VALUES (?, ?, ?, ?)",
            *(attested.attestation_id, event.seq, event.author, codec.encode(attested.attestation)),
        )

    def review(self, event: Event, reviewed: EvidenceReviewed) -> None:
        self.db.run(
            "INSERT INTO reviews VALUES (?, ?, ?, ?)",
            *(reviewed.evidence_id, event.seq, event.author, codec.encode(reviewed.review)),
        )

    def attach(self, event: Event, attached: SourceAttached) -> None:
        self.db.run(
            "INSERT INTO sources VALUES (?, ?, ?, ?)",
            *(attached.evidence_id, event.seq, attached.source.location, attached.source.sha256),
        )

    def registrations(self, node_ids: Collection[str]) -> dict[str, list[Registration]]:
        """Every protocol that was ever registered under each id, oldest first."""
        found: dict[str, list[Registration]] = defaultdict(list)
        for node_id, protocol_id, body, *signature in self.db.rows(
            "SELECT node_id, id, body, recorded_at, author FROM protocols WHERE node_id IN ? "
            "ORDER BY seq",
            list(node_ids),
        ):
            protocol, version = codec.decode(Protocol, body), len(found[node_id]) + 1
            found[node_id].append(Registration(protocol_id, protocol, version, *signature))
        return found

    def current_protocol(self, node_id: str) -> Registration | None:
        """None also if the id has been given to a new hypothesis since."""
        counts = self.db.value(
            "SELECT 1 FROM protocols JOIN nodes ON nodes.id = node_id AND seq > declared_seq "
            "WHERE node_id = ?",
            node_id,
        )
        return self.registrations([node_id])[node_id][-1] if counts else None

    def has_run(self, attestation_id: str) -> bool:
        return bool(self.db.value("SELECT 1 FROM attestations WHERE id = ?", attestation_id))

    def provenances(self, results: Collection[LoggedEvidence]) -> dict[int, Provenance]:
        """By the id of each result."""
        ids = [logged.evidence.id for logged in results]
        reviews, sources, runs = self._reviews(ids), self._sources(ids), self._runs(results)
        registrations = self.registrations({logged.evidence.node_id for logged in results})
        found = {}
        for logged in results:
            evidence = logged.evidence
            provenance = replace(
                runs.get(evidence.id, Provenance()),
                reviews=self._inherited_rejections(logged) | reviews[evidence.id],
                sources=sources[evidence.id],
            )
            found[evidence.id] = _with_protocol(provenance, logged, registrations[evidence.node_id])
        return found

    def logged_unit(self, results: Collection[LoggedEvidence], name: str) -> str | None:
        """The unit in which a run recorded that number, if any of these results came from one."""
        runs = (provenance.attested_run for provenance in self._runs(results).values())
        return next((run.units[name] for run in runs if run and name in run.units), None)

    def _runs(self, results: Collection[LoggedEvidence]) -> dict[int, Provenance]:
        """The run that each result cites. One that was logged after the result does not count."""
        cited = {logged.evidence.attestation_id for logged in results} - {None}
        rows = self.db.rows(
            "SELECT id, seq, author, body FROM attestations WHERE id IN ?", [*cited]
        )
        known = {row[0]: row[1:] for row in rows}
        found = {}
        for logged in results:
            seq, author, body = known.get(logged.evidence.attestation_id, (logged.seq, "", ""))
            if seq < logged.seq:
                run = codec.decode(Attestation, body)
                found[logged.evidence.id] = Provenance(
                    attestation=run, attested_by=author, mismatch=run.mismatch(logged.evidence)
                )
        return found

    def _reviews(self, ids: list[int]) -> dict[int, dict[str, Review]]:
        found: dict[int, dict[str, Review]] = defaultdict(dict)
        for evidence_id, reviewer, body in self.db.rows(
            "SELECT evidence_id, reviewer, body FROM reviews WHERE evidence_id IN ? ORDER BY seq",
            ids,
        ):
            found[evidence_id][reviewer] = codec.decode(Review, body)
        return found

    def _inherited_rejections(self, logged: LoggedEvidence) -> dict[str, Review]:
        """Rejections from before the result was moved.

        A reviewer's later approval cancels one only if it was given on the same node.
        """
        if not (origins := [each.evidence for each in Records(self.db).origins(logged)]):
            return {}
        reviews = self._reviews([origin.id for origin in origins])
        latest = {
            (reviewer, origin.node_id): review
            for origin in origins
            for reviewer, review in reviews[origin.id].items()
        }
        return {name: r for (name, _), r in latest.items() if r.judgement is Judgement.REJECTED}

    def _sources(self, ids: list[int]) -> dict[int, list[Source]]:
        found: dict[int, list[Source]] = defaultdict(list)
        for evidence_id, *source in self.db.rows(
            "SELECT evidence_id, location, sha256 FROM sources WHERE evidence_id IN ? ORDER BY seq",
            ids,
        ):
            found[evidence_id].append(Source(*source))
        return found


def _with_protocol(
    provenance: Provenance, logged: LoggedEvidence, registrations: Sequence[Registration]
) -> Provenance:
    evidence = logged.evidence
    if not (same := [r for r in registrations if r.id == evidence.protocol_id]):
        return provenance
    run = provenance.attestation
    began = min(run.started_at, evidence.observed_at) if run else evidence.observed_at
    # One protocol can be registered twice. Skip a registration that was replaced before the run.
    in_force = max((r.version for r in registrations if r.recorded_at <= began), default=0)
    cited = next((r for r in same if r.version >= in_force), same[-1])
    return replace(
        provenance,
        registration=cited,
        protocol_changed=registrations[-1].id != cited.id,
        protocol_late=cited.recorded_at > began,
    )

"""Counts how often one command has passed and failed on each configuration.

Results of another command, of another state of the checkout, or recorded by hand may be about
another test, so a diagnosis rests on these counts alone.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from hypotree.engine.counted import counted_records
from hypotree.model.callers import GitContext
from hypotree.model.evidence import LiveRecord
from hypotree.model.readings import Verdict
from hypotree.planning.diagnosis.results import Members
from hypotree.runner.command import CommandResult, CommandRunner
from hypotree.runner.processes import Launcher
from hypotree.runner.sources import AnswerTable
from hypotree.store.store import Store


@dataclass
class _Tally:
    passes: int = 0
    failures: int = 0


class CommandHistory:
    """The command's own results. A configuration works once it has passed `repeat` times."""

    def __init__(self, runner: CommandRunner, table: AnswerTable) -> None:
        self._runner, self._table = runner, table
        self._repeat = runner.command.repeat
        self._tallies: dict[Members, _Tally] = {}
        self._passes_wanted: dict[Members, int] = {}

    def load(self, store: Store, git: GitContext) -> int:
        """Take in the command's earlier results, and return how many there are."""
        members = dict(self._table.configurations(store))
        own = []
        for node_id, record in counted_records(store, members).items():
            command = self._runner.command_line(self._table.answers(members[node_id]))
            own += [
                logged
                for logged in LiveRecord.of(record).results
                if logged.evidence.source_ref == command
                and logged.evidence.git_commit == git.commit
                and logged.evidence.git_changes == git.changes
            ]
        provenances = store.lab.provenances(own)
        attested = [run for each in provenances.values() if (run := each.attestation)]
        for run in attested:
            self._count(members[run.node_id], [each.exit_code for each in run.executions])
        return len(attested)

    def add(self, members: Members, result: CommandResult) -> None:
        if not result.fault:
            self._count(members, [each.exit_code for each in result.executions])

    def verdicts(self) -> dict[Members, Verdict]:
        """A configuration that has passed, but not often enough yet, has none."""
        verdicts = {}
        for members, tally in self._tallies.items():
            has_worked = tally.passes >= self._repeat
            if tally.failures:
                verdicts[members] = Verdict.CONTESTED if has_worked else Verdict.FAILED
            elif has_worked:
                verdicts[members] = Verdict.PASSED
        return verdicts

    def doubt(self, members: Members, rounds: int) -> None:
        """Ask that a configuration passes this many rounds of repeats in all."""
        self._passes_wanted[members] = rounds * self._repeat

    def unfinished(self) -> list[Members]:
        """The configurations that have only passed so far, and have runs to come."""
        passing = (members for members, tally in self._tallies.items() if not tally.failures)
        return [members for members in passing if self.runs_left(members) > 0]

    def runs_left(self, members: Members) -> int:
        passes = self._tallies.get(members, _Tally()).passes
        return self._passes_wanted.get(members, self._repeat) - passes

    def _count(self, members: Members, exit_codes: list[int | None]) -> None:
        tally = self._tallies.setdefault(members, _Tally())
        tally.passes += exit_codes.count(0)
        tally.failures += any(exit_codes)


@dataclass(frozen=True)
class ToppingUpRunner(CommandRunner):
    """Runs a configuration only as often as `repeats` still asks, which is keyed by its answers."""

    repeats: dict[tuple[str, ...], int] = field(default_factory=dict)

    def test(self, launcher: Launcher, answers: Mapping[str, str]) -> CommandResult:
        command = replace(self.command, repeat=self.repeats[tuple(answers.values())])
        return CommandRunner.test(replace(self, command=command), launcher, answers)

"""Counts how often one command has passed and failed on each configuration.

Results of another command, of another state of the checkout, or recorded by hand may be about
another test, so a diagnosis rests on these counts alone.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from hypotree.engine.counted import counted_records
from hypotree.evidence.span import Members, Tally
from hypotree.model.callers import GitContext
from hypotree.model.evidence import LiveRecord
from hypotree.model.lab import Execution
from hypotree.model.readings import Verdict
from hypotree.runner.command import CommandResult, CommandRunner
from hypotree.runner.processes import Launcher
from hypotree.runner.session import RunSession
from hypotree.runner.sources import AnswerTable
from hypotree.store.store import Store


class CommandHistory:
    """The command's own results. A configuration works once it has passed `repeat` times."""

    def __init__(self, runner: CommandRunner, table: AnswerTable) -> None:
        self._runner, self._table = runner, table
        self._repeat = runner.command.repeat
        self.tallies: dict[Members, Tally] = {}
        self._passes_wanted: dict[Members, int] = {}

    def resume(self, session: RunSession) -> None:
        """Take in the command's earlier results, and say how many there are."""
        if earlier := self.reload(session):
            session.observer.resumed(earlier, None)

    def reload(self, session: RunSession) -> int:
        git = session.git_context()
        self.tallies.clear()
        with session.read() as store:
            return self._load(store, git)

    def _load(self, store: Store, own_checkout: GitContext) -> int:
        members = dict(self._table.configurations(store))
        own = []
        for node_id, record in counted_records(store, members).items():
            answers = self._table.answers(members[node_id])
            command = self._runner.command_line(answers)
            git = self._runner.context(answers, own_checkout)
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
            self._count(members[run.node_id], run.executions)
        return (
            Tally.total(self.tallies.values()).runs if self._runner.counts_runs else len(attested)
        )

    def add(self, members: Members, result: CommandResult) -> None:
        if not result.fault:
            self._count(members, result.executions)

    def verdicts(self) -> dict[Members, Verdict]:
        """A configuration that has passed, but not often enough yet, has none."""
        verdicts = {}
        for members, tally in self.tallies.items():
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
        passing = (members for members, tally in self.tallies.items() if not tally.failures)
        return [members for members in passing if self.runs_left(members) > 0]

    def runs_left(self, members: Members) -> int:
        passes = self.tallies.get(members, Tally()).passes
        return self._passes_wanted.get(members, self._repeat) - passes

    def _count(self, members: Members, executions: Sequence[Execution]) -> None:
        passes = sum(each.passed for each in executions)
        new = Tally(passes, len(executions) - passes)
        self.tallies[members] = self.tallies.get(members, Tally()).plus(new)


@dataclass(frozen=True)
class ToppingUpRunner(CommandRunner):
    """Runs a configuration only as often as `repeats` still asks, which is keyed by its answers."""

    repeats: dict[tuple[str, ...], int] = field(default_factory=dict)

    def test(self, launcher: Launcher, answers: Mapping[str, str]) -> CommandResult:
        command = replace(self.command, repeat=self.repeats[tuple(answers.values())])
        return CommandRunner.test(replace(self, command=command), launcher, answers)

"""Words what `hypotree bisect` found, in terms of commits."""

from collections.abc import Iterator

from hypotree.cli import diagnosis_output, run_output
from hypotree.cli.client import Client
from hypotree.cli.terminal import show_json
from hypotree.model.text import count_of, pasteable
from hypotree.runner.bisecting import QUESTION, Bisection, Commit
from hypotree.runner.diagnosis import DiagnosisFindings
from hypotree.runner.flaky import FlakyFindings
from hypotree.runner.reports import StopReason
from hypotree.views.causes import ODDS_ASSUME, chance_in_words, describe_counts

_MOST_SUSPECTS_SHOWN = 10
_FIRST_ASSUMES = (
    "That it is the first is deduced, assuming that the failure never hides and was not mended in "
    "between. If it comes and goes, add --flaky."
)


def show_bisection(client: Client, bisection: Bisection, *, as_json: bool) -> None:
    words = _Words(bisection)
    headline = run_output.headline(client, bisection.report, words.ending())
    if not as_json:
        run_output.show_rows(bisection.report, headline, list(words.rows()))
        return
    first = words.first_bad
    show_json(
        run_output.report_as_json(bisection.report, headline)
        | {
            "first_bad": first and first.id,
            "suspects": [commit.id for commit in words.suspects],
            "merge": words.merge(),
            "store": str(bisection.store),
        }
    )


class _Words:
    def __init__(self, bisection: Bisection) -> None:
        findings, commits = bisection.report.findings, bisection.commits
        assert isinstance(findings, DiagnosisFindings | FlakyFindings)
        self._findings, self._ending = findings, bisection.report.ending
        self._store, self._commits = bisection.store, commits
        by_node = {f"{QUESTION}={commit.short_id}": commit for commit in commits}
        is_found = self._ending.reason is StopReason.CAUSE_FOUND
        self.first_bad = by_node[findings.causes[0].member_ids[0]] if is_found else None
        is_parted = self._ending.reason is StopReason.NOT_NARROWED
        self.suspects = [by_node[i] for i in findings.progress.about] if is_parted else []

    def ending(self) -> str | None:
        """None where the words of any diagnosis will do."""
        findings, ending = self._findings, self._ending
        if first := self.first_bad:
            if isinstance(findings, FlakyFindings):
                chance = chance_in_words(findings.progress.causes[0].probability)
                return f"The first bad commit is likely ({chance}) to be {first.short_id}."
            return f"The first bad commit is {first.short_id}."
        if self.suspects:
            verb = "is likely to be" if isinstance(findings, FlakyFindings) else "is"
            return (
                f"The first bad commit {verb} one of {len(self.suspects)}. The commits that "
                "would narrow it down were skipped, or gave no result."
            )
        if ending.reason is StopReason.WRONG_END:
            if ending.end == "bad":
                return (
                    "The bad commit works. Give another, or add --flaky if it fails only at times."
                )
            return (
                "The good commit fails. Give an older one, or add --flaky if it fails less often."
            )
        if ending.end:
            return f"The {ending.end} commit gave no result: {ending.problem}."
        return None

    def rows(self) -> Iterator[tuple[str, str]]:
        findings = self._findings
        if first := self.first_bad:
            yield "Commit", _named(first)
            if isinstance(findings, FlakyFindings):
                yield "Evidence", describe_counts(findings.progress)
                yield "Limits", ODDS_ASSUME
            else:
                parent = self._parent(first).short_id
                yield "Evidence", f"Observed: it failed, and its parent {parent} worked."
                yield "Limits", _FIRST_ASSUMES
            if merge := self.merge():
                yield "Merge", merge
        elif self.suspects:
            yield from (("Suspect", _named(c)) for c in self.suspects[:_MOST_SUSPECTS_SHOWN])
            if more := self.suspects[_MOST_SUSPECTS_SHOWN:]:
                yield "", f"and {count_of(len(more), 'more commit')}, up to {more[-1].short_id}"
        elif isinstance(findings, FlakyFindings):
            yield from diagnosis_output.odds_rows(findings)
        yield "Results", pasteable(["hypotree", "--db", str(self._store), "brief"])

    def merge(self) -> str | None:
        """Only one line of descent is tested, so say when the fault may lie beside it."""
        if not (first := self.first_bad) or len(first.parents) < 2:
            return None
        tested = self._parent(first)
        other_id = next(parent for parent in first.parents if parent != tested.id)
        other = other_id[: len(first.short_id)]
        return (
            "It is a merge, and the commits that it brought in were not tested. The fault is in "
            "one of those, or in how the branches combine. To look there, bisect from "
            f"$(git merge-base {tested.short_id} {other}) to {other}."
        )

    def _parent(self, commit: Commit) -> Commit:
        return self._commits[self._commits.index(commit) - 1]


def _named(commit: Commit) -> str:
    return f"{commit.short_id} {commit.subject}"

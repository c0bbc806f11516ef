"""A run that narrows the difference between a failing and a working configuration."""

from collections.abc import Mapping

from hypotree.cli.client import Client
from hypotree.cli.options import ExitCode
from hypotree.cli.running.bench import Bench, Outcome
from hypotree.cli.running.choices import Choices
from hypotree.cli.running.course import Ending, Experiment, Summary, Waiting
from hypotree.model.beliefs import Belief
from hypotree.model.readings import Verdict
from hypotree.model.text import count_of
from hypotree.planning.diagnosis.contrast import Contrast
from hypotree.planning.diagnosis.results import Members
from hypotree.store.store import Store

_FAILED = (Verdict.FAILED,)
_WORKED = (Verdict.PASSED, Verdict.SHORT)


class Diagnosis:
    """Each experiment depends on the one before, so only the two ends run side by side."""

    def __init__(
        self,
        client: Client,
        choices: Choices,
        bench: Bench,
        bad: Mapping[str, str],
        good: Mapping[str, str],
    ) -> None:
        self._client, self._choices, self._bench = client, choices, bench
        listed = {question: list(answers.values()) for question, answers in choices.ids.items()}
        self._bad = frozenset(bad.get(question, ids[-1]) for question, ids in listed.items())
        self._good = frozenset(good.get(question, ids[0]) for question, ids in listed.items())
        self._bad_is_given, self._good_is_given = bool(bad), bool(good)
        self._tried: dict[Members, Outcome] = {}
        self._causes: list[Members] = []
        self._standing = "checking both configurations"

    def next_step(
        self, count: int, running: list[Experiment]
    ) -> list[Experiment] | Waiting | Ending:
        if running:
            return []
        if self._bad == self._good:
            return Ending("same_configuration", "--bad and --good are the same. Change one.")
        with self._client.read() as store:
            known = self._known(store)
            if not self._bad_is_given:
                self._bad = _unless_contradicted(self._bad, known, _FAILED, _WORKED)
            if not self._good_is_given:
                self._good = _unless_contradicted(self._good, known, _WORKED, _FAILED)
            if ending := self._wrong_end(known):
                return ending
            return self._unchecked_ends(known)[:count] or self._narrow(store)

    def learn(self, experiment: Experiment, outcome: Outcome) -> None:
        self._tried[experiment.members] = outcome

    def standing(self) -> str:
        return self._standing

    def summary(self) -> Summary:
        answers, in_words = self._choices.answers, self._choices.in_words
        causes, rows = [], []
        for cause in self._causes:
            command = self._bench.command_line(answers(self._good) | answers(cause))
            causes.append(
                {"member_ids": sorted(cause), "answers": answers(cause), "command": command}
            )
            rows += [("Cause", in_words(cause)), ("Command", command)]
        if causes and (shared := self._bad & self._good):
            rows.append(("Never varied", in_words(shared)))
        fields = {"bad": answers(self._bad), "good": answers(self._good), "causes": causes}
        return Summary(fields, rows)

    def _known(self, store: Store) -> dict[Members, Belief]:
        members = dict(self._choices.configurations(store))
        beliefs = store.beliefs.of(members).values()
        return {members[b.node_id]: b for b in beliefs if b.verdict in _FAILED + _WORKED}

    def _wrong_end(self, known: Mapping[Members, Belief]) -> Ending | None:
        for end, option, wrong, verb in (
            (self._bad, "--bad", _WORKED, "works"),
            (self._good, "--good", _FAILED, "fails"),
        ):
            name = f"The {option[2:]} configuration, {self._choices.in_words(end)},"
            if end in known and known[end].verdict in wrong:
                return Ending("wrong_end", f"{name} {verb}. Give another with {option}.")
            if tried := self._tried.get(end):
                if tried.fault:
                    return Ending("no_result", f"{name} gave no result: {tried.problem}.")
                if end not in known:
                    return Ending("no_result", f"{name} has opposite results. Try --repeat.")
        return None

    def _unchecked_ends(self, known: Mapping[Members, Belief]) -> list[Experiment]:
        depth = known[self._bad].depth if self._bad in known else 0
        return [
            Experiment(end, f"{name}: {self._choices.in_words(end)}", depth)
            for name, end in (("bad", self._bad), ("good", self._good))
            if end not in known or known[end].depth < depth
        ]

    def _narrow(self, store: Store) -> list[Experiment] | Ending:
        contrast = Contrast(store, self._bad, self._good, avoid=self._tried)
        self._causes = contrast.causes
        if probe := contrast.next_probe():
            self._standing = count_of(probe.suspects, "suspect")
            members = frozenset(probe.members)
            label = f"good, but with {self._choices.in_words(members - self._good)}"
            return [Experiment(members, label, probe.depth)]
        if not self._causes:
            return Ending(
                "not_narrowed",
                "No run that is left can narrow it. "
                f"The suspects are {self._choices.in_words(contrast.suspects)}.",
                ExitCode.FINISHED,
            )
        if len(self._causes) > 1:
            message = f"Found {len(self._causes)} causes. Each is enough, and has nothing to spare."
        elif len(self._causes[0]) > 1:
            message = "Found the cause. These fail together, and work without any one of them."
        else:
            message = "Found the cause. This one answer is enough to make it fail."
        return Ending("cause_found", message, 0)


def _unless_contradicted(
    guess: Members,
    known: Mapping[Members, Belief],
    wanted: tuple[Verdict, ...],
    wrong: tuple[Verdict, ...],
) -> Members:
    """A default that turns out wrong gives way to the nearest recorded configuration that fits."""
    if guess not in known or known[guess].verdict not in wrong:
        return guess
    fitting = [members for members, belief in known.items() if belief.verdict in wanted]
    return max(fitting, key=lambda members: len(members & guess), default=guess)

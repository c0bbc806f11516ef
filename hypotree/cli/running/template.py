"""The user's command, and how answers get into it. No shell ever sees them."""

import re
import shutil
from collections.abc import Mapping, Sequence

from hypotree.model.errors import Refusal, did_you_mean
from hypotree.model.text import quoted

# Braces around anything else, as in JSON or `find -exec {}`, belong to the command.
_WORD = r"[^\W\d][\w.-]*"


def variable_of(question: str) -> str:
    return "HYPOTREE_ANSWER_" + re.sub(r"\W", "_", question).upper()


class Template:
    def __init__(self, words: Sequence[str], questions: Sequence[str]) -> None:
        self._words, self._questions = words, questions
        name = "|".join([*map(re.escape, questions), _WORD])
        # `${name}` is a variable of a shell that the command starts.
        self._braces = re.compile(rf"\{{(\{{(?:{name})\}})\}}|(?<!\$)\{{({name})\}}")

    def check(self, *, reads_environment: bool) -> None:
        """Refuse a command that could only waste every run."""
        used = self._placeholders(self._words)
        if unknown := next((name for name in used if name not in self._questions), None):
            hint = did_you_mean(unknown, self._questions) or f" They are {quoted(self._questions)}."
            raise Refusal(
                f"The command has {{{unknown}}}, which is not one of the questions to vary.{hint} "
                f"To pass the braces on, write {{{{{unknown}}}}}."
            )
        for question in self._questions:
            if question not in used:
                self._check_variable(question, reads_environment)
        program = self._words[0]
        is_whole_line = len(self._words) == 1 and " " in program
        if (self.has_fixed_program or is_whole_line) and not shutil.which(program):
            raise Refusal(f"{program!r} cannot be started. {_why_not(program)}")

    @property
    def has_fixed_program(self) -> bool:
        return not self._placeholders(self._words[:1])

    def arguments(self, answers: Mapping[str, str]) -> list[str]:
        return [self._braces.sub(lambda m: m[1] or answers[m[2]], word) for word in self._words]

    def by_hand(self, answers: Mapping[str, str]) -> list[str]:
        """The words that repeat a run, with the variables that it cannot do without."""
        used = self._placeholders(self._words)
        settings = [f"{variable_of(q)}={text}" for q, text in answers.items() if q not in used]
        return [*(["env", *settings] if settings else []), *self.arguments(answers)]

    def _placeholders(self, words: Sequence[str]) -> list[str]:
        return [name for word in words for _, name in self._braces.findall(word) if name]

    def _check_variable(self, question: str, reads_environment: bool) -> None:
        variable = variable_of(question)
        if not (reads_environment or re.search(rf"\b{variable}\b", " ".join(self._words))):
            raise Refusal(
                f"The command never receives {question!r}. Put {{{question}}} in an argument, "
                f"or add --env if the command reads {variable}."
            )
        if len(twins := [q for q in self._questions if variable_of(q) == variable]) > 1:
            raise Refusal(f"{quoted(twins)} would share the variable {variable}. Rename one.")


def _why_not(program: str) -> str:
    if " " in program:
        return "No shell is used, so give each word on its own, or begin with: sh -c"
    if shutil.which(local := f"./{program}"):
        return f"It is not on the PATH. Did you mean {local!r}?"
    return "There is no such program, or it is not executable."

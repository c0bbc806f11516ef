"""Finds values that can never match, or that match more than was meant.

To clingo, `gpu` and `"gpu"` are simply different, so a rule with the wrong one never fires. What
each argument of a public predicate should hold comes from `model.predicates`.
"""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

from hypotree.asp.checking.project import CheckedRules, Complaint
from hypotree.asp.lexer import ARITHMETIC, COMPARISONS, Token, TokenType, tokenize
from hypotree.asp.parsing import Clause, Literal, Rule
from hypotree.asp.terms import signature, split
from hypotree.model.nodes import Status
from hypotree.model.predicates import PUBLIC, Kind
from hypotree.model.readings import Verdict
from hypotree.model.rule_problems import RuleProblem

_STRINGS = {Kind.NODE, Kind.HYPOTHESIS, Kind.QUESTION, Kind.TEXT}
_ORDERINGS = {"<", "<=", ">", ">="}
_NUMBERS = {Kind.NUMBER, Kind.READING}
_WORDS = {
    Kind.STATUS: [status.lower() for status in Status],
    Kind.VERDICT: [verdict.lower() for verdict in Verdict],
}
# clingo prints `over-budget` as the subtraction that it takes it for.
_HYPHENATED = re.compile(r"\(+[a-z]\w*(?:-\w+\))+")


def value_errors(project: CheckedRules) -> Iterator[RuleProblem]:
    for rule in project.own_rules:
        for term, kind in _typed_terms(rule):
            if complaint := _wrong_value(term, kind):
                yield project.problem(rule, complaint, near=term)


def value_notes(project: CheckedRules) -> Iterator[RuleProblem]:
    """Notes a variable that looks like text: `tag(N, GPU)` matches any tag, and not just GPU."""
    for rule in project.own_rules:
        uses = Counter(token.text for token in tokenize(rule.source))
        for term, kind in _typed_terms(rule):
            is_acronym = term.isalpha() and term.isupper() and len(term) > 2
            if is_acronym and kind in _STRINGS and uses[term] == 1:
                message = (
                    f"`{term}` is a variable, as it starts with a capital: it matches anything."
                )
                fix = f'For that text, write "{term}". For anything, write _.'
                yield project.problem(rule, Complaint(message, fix), near=term)


def ordering_notes(project: CheckedRules) -> Iterator[RuleProblem]:
    """Notes comparisons that may not be between numbers, as clingo orders any two terms."""
    for rule in project.own_rules:
        tokens = [token.text for token in tokenize(rule.source)]
        orderings = [index for index, text in enumerate(tokens) if text in _ORDERINGS]
        ordered = {tokens[index + side] for index in orderings for side in (-1, 1)}
        guarded = {tokens[i - 1] for i, text in enumerate(tokens) if text in ARITHMETIC}
        for term, kind in _typed_terms(rule):
            if kind is Kind.TEXT_OR_NUMBER and term[:1].isupper() and term in ordered - guarded:
                message = (
                    f"`{term}` may be text, as a decimal such as 0.001 is, and text counts as "
                    "greater than every number."
                )
                fix = f"To compare whole numbers only, add the condition `{term} / 1 = {term}`."
                yield project.problem(rule, Complaint(message, fix), near=term)
        for extreme in {"#min", "#max"}.intersection(tokens) if orderings else ():
            message = f"With nothing to choose from, {extreme} is infinite, and is still compared."
            fix = "Make sure that another condition says that there is such a value."
            yield project.problem(rule, Complaint(message, fix), near=extreme)


def _typed_terms(rule: Rule) -> list[tuple[str, Kind]]:
    """Each argument, and each value that one is compared with, with the kind it should be."""
    return list(dict.fromkeys(term for clause in rule.clauses for term in _terms_in(clause)))


def _terms_in(clause: Clause) -> list[tuple[str, Kind]]:
    terms: list[tuple[str, Kind]] = []
    for atom in (clause.head, *clause.atoms_read):
        arguments = split(atom)[1]
        public = PUBLIC.get(signature(atom))
        kinds = public.kinds if public else [Kind.ANYTHING] * len(arguments)
        terms += zip(arguments, kinds, strict=True)

    kind_of = {term: kind for term, kind in terms if kind is not Kind.ANYTHING}
    for left, right in _comparisons(clause):
        for variable, other in ((left, right), (right, left)):
            if variable.type is TokenType.VARIABLE and variable.text in kind_of:
                terms.append((other.text, kind_of[variable.text]))
    return terms


def _comparisons(clause: Clause) -> Iterator[tuple[Token, Token]]:
    for part in clause.body:
        if isinstance(part, Literal) and not part.atom:
            match list(tokenize(part.text)):
                case [left, operator, right] if operator.text in COMPARISONS:
                    yield left, right


def _wrong_value(term: str, kind: Kind) -> Complaint | None:
    if _HYPHENATED.fullmatch(term):
        word = re.sub(r"[()]", "", term)
        return Complaint(f"`{word}` reads as a subtraction.", f'Put it in double quotes: "{word}".')
    token, *others = tokenize(term)
    if others:
        return None
    if kind in _WORDS:
        return _wrong_word(token, kind)
    is_name, is_number = token.type is TokenType.NAME, token.type is TokenType.NUMBER
    if (kind in _STRINGS and (is_name or is_number)) or (kind is Kind.TEXT_OR_NUMBER and is_name):
        return Complaint(
            f"`{term}` can never match, as ids, questions, tags and other names are strings.",
            f'Put it in double quotes: "{term}".'
            + (f" Or, for a variable, write {term.capitalize()}." if is_name else ""),
        )
    if kind in _NUMBERS and (is_name or token.type is TokenType.STRING):
        return Complaint(
            f"`{term}` stands where a whole number is needed.",
            "Write a number with no quotes, or a variable, which starts with a capital.",
        )
    return None


def _wrong_word(token: Token, kind: Kind) -> Complaint | None:
    words, noun = _WORDS[kind], kind.name.lower()
    bare = token.text.strip('"').lower()
    if token.text in words or (token.type is TokenType.VARIABLE and bare not in words):
        return None
    if bare in words:
        return Complaint(
            f"In a rule, a {noun} is written in lower case and without quotes.",
            f"Write {bare} instead of {token.text}.",
        )
    nearest = get_close_matches(bare, words, n=1)
    return Complaint(
        f"`{token.text}` is not a {noun}.",
        f"Did you mean {nearest[0]}?" if nearest else f"Use one of: {', '.join(words)}.",
    )

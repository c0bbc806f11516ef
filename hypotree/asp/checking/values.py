"""Finds values that can never match, or that match more than was meant.

To clingo, `gpu` and `"gpu"` are simply different, so a rule with the wrong one never fires. What
each argument of a public predicate should hold comes from `model.predicates`.
"""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

from clingo.ast import Sign

from hypotree.asp.checking.project import CheckedRules, Complaint
from hypotree.asp.lexer import COMPARISONS, DECIMAL_CALL, Token, TokenType, tokenize
from hypotree.asp.lowering import divides_exactly
from hypotree.asp.parsing import Clause, Literal, Rule, literals_in
from hypotree.asp.terms import number_in, signature, split
from hypotree.model.nodes import Status
from hypotree.model.predicates import BY_NAME, PUBLIC, Kind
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
        for clause in rule.clauses:
            yield from (project.problem(rule, each) for each in _unsupported(clause))


def _unsupported(clause: Clause) -> Iterator[Complaint]:
    for atom in clause.atoms_read:
        if signature(atom) == BY_NAME["mentions"].signature and split(atom)[1][1][0] != '"':
            yield Complaint(
                "`mentions` looks for one fixed text, so that cannot be a variable.",
                'Write it in double quotes: mentions(Id, "ENOSPC").',
            )
    for part in clause.body:
        inner = () if isinstance(part, Literal) else literals_in(part)
        if any(
            each.atom and each.sign != Sign.NoSign and DECIMAL_CALL in each.atom for each in inner
        ):
            yield Complaint(
                "Inside a count or a `:`, a decimal under `not` cannot be matched by its value.",
                "Move that condition into a helper, and put `not` before the helper.",
            )


def value_notes(project: CheckedRules) -> Iterator[RuleProblem]:
    """Notes a variable that is not what it seems: `tag(N, GPU)` matches any tag, not just GPU."""
    for rule in project.own_rules:
        # No error, as release 1.0 accepted such rules.
        for term in _both_node_and_result(rule):
            message = f"`{term}` stands for both a node and a result's id, so this has no effect."
            fix = "Use two variables, and link them with reading(Node, Id, _, _)."
            yield project.problem(rule, Complaint(message, fix), near=term)
        uses = Counter(token.text for token in tokenize(rule.source))
        for term, kind in _typed_terms(rule):
            is_acronym = term.isalpha() and term.isupper() and len(term) > 2
            if is_acronym and kind in _STRINGS and uses[term] == 1:
                message = (
                    f"`{term}` is a variable, as it starts with a capital: it matches anything."
                )
                fix = f'For that text, write "{term}". For anything, write _.'
                yield project.problem(rule, Complaint(message, fix), near=term)


def _both_node_and_result(rule: Rule) -> list[str]:
    terms = _typed_terms(rule)
    nodes = {term for term, kind in terms if kind in (Kind.NODE, Kind.HYPOTHESIS)}
    return [term for term, kind in terms if kind is Kind.READING and term in nodes - {"_"}]


def arithmetic_notes(project: CheckedRules) -> Iterator[RuleProblem]:
    """Notes arithmetic that may not do what it seems to."""
    exact = divides_exactly(project.rules)
    for rule in project.own_rules:
        tokens = [token.text for token in tokenize(rule.source)]
        orderings = _ORDERINGS.intersection(tokens)
        if "/" in tokens and not any(rule.source == each.source for each in exact):
            message = "Here `/` drops the remainder, so 7 / 2 is 3, as it was in release 1.0."
            fix = "To divide exactly, write one of the numbers with a point, as in 7 / 2.0."
            yield project.problem(rule, Complaint(message, fix), near="/")
        if "metric" in tokens and any(t.type is TokenType.DECIMAL for t in tokenize(rule.source)):
            message = "`metric` gives thousandths, so a measurement of 0.5 is 500 there."
            fix = "For the number as it was measured, read value(Node, Name, Number)."
            yield project.problem(rule, Complaint(message, fix), near="metric")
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
    is_text = token.type is TokenType.STRING and number_in(term[1:-1]) is None
    if kind is Kind.DECIMAL and (is_name or is_text):
        return Complaint(f"`{term}` stands where a number is needed.", "Write one, such as 1.5.")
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

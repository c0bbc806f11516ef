"""Answers a user's query, which is written like the body of a rule, from the solved model."""

from dataclasses import replace
from heapq import nsmallest

from hypotree.asp.checking import check
from hypotree.asp.lexer import TokenType, tokenize
from hypotree.asp.model import SolvedModel
from hypotree.asp.numbers import QUERY_FILE, warnings_of
from hypotree.asp.parsing import global_variables, parse_file
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.terms import split, value
from hypotree.model.atoms import QueryResult
from hypotree.model.errors import Refusal

_HEAD = "the_query"
_EXAMPLE = 'such as: depends(X, "cuda"), not dead(X)'


def query(rules: RuleSet, facts: str, text: str, limit: int) -> QueryResult:
    """The values of the variables in `text` for which it holds, in order."""
    rule = as_rule(_HEAD, text)
    _check(rules, rule)
    columns = _columns(rule)
    head = f"{_HEAD}({','.join(columns)})"
    model = SolvedModel(with_query(rules, as_rule(head, text)).without_early_stages, facts)
    matches = model.matches(columns, [head])
    rows = (split(str(match))[1] for match in nsmallest(limit, matches))
    values = tuple(tuple(map(value, row)) for row in rows)
    return QueryResult(columns, values, len(matches), tuple(warnings_of(model.functions)))


def as_rule(head: str, text: str) -> str:
    return f"{head} :- {_body(text)}."


def with_query(rules: RuleSet, text: str) -> RuleSet:
    return replace(rules, project={**rules.project, QUERY_FILE: text})


def _body(text: str) -> str:
    text = text.strip().removeprefix("?-")
    tokens = [token for token in tokenize(text) if token.type is not TokenType.COMMENT]
    if any(token.text[-1].isdigit() and text.startswith("%", token.end) for token in tokens):
        raise Refusal("In a query, % starts a comment. For 10%, write 0.1 or 10.")
    if tokens and tokens[-1].text == ".":
        tokens.pop()
    if not tokens:
        raise Refusal(f"The query is empty. Give some conditions, {_EXAMPLE}")
    if any(token.text in {".", ":-"} for token in tokens):
        raise Refusal(
            "A query is one list of conditions, with no `:-`, and no full stop "
            f"inside it. Join the conditions with commas, {_EXAMPLE}"
        )
    return text[tokens[0].start : tokens[-1].end]


def _check(rules: RuleSet, rule: str) -> None:
    errors = check(with_query(rules, rule)).errors
    if errors:
        raise Refusal(" ".join(dict.fromkeys(f"{e.message} {e.fix}" for e in errors[:3])))


def _columns(rule: str) -> tuple[str, ...]:
    """The query's variables. With a pool such as `p(X; X, Y)`, those in every alternative."""
    (parsed,) = parse_file(QUERY_FILE, rule).rules
    scopes = [global_variables(clause.head, clause.body) for clause in parsed.clauses]
    written = dict.fromkeys(token.text for token in tokenize(rule))
    return tuple(name for name in written if all(name in scope for scope in scopes))

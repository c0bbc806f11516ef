"""Parses rule files into plain records: each rule with its place, wording and clauses.

Parse only text that has passed `checking.screening`, because clingo obeys `#include` even when it
only parses. Every attribute of a syntax tree is a call into C, so each is read once, and terms are
left as text.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from clingo import ast
from clingo.ast import AST, AggregateFunction, ASTType, ComparisonOperator, Sign

from hypotree.asp.lexer import quote_decimals, unquote_decimals
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.terms import signature, variables
from hypotree.asp.wording import Label, Meaning, read_label, read_meaning
from hypotree.model.atoms import Signature

_MIRRORED = {
    ComparisonOperator.LessThan: ComparisonOperator.GreaterThan,
    ComparisonOperator.LessEqual: ComparisonOperator.GreaterEqual,
    ComparisonOperator.GreaterThan: ComparisonOperator.LessThan,
    ComparisonOperator.GreaterEqual: ComparisonOperator.LessEqual,
}


@dataclass(frozen=True)
class Literal:
    """A single condition, such as `not dead(N)` or `X < 3`."""

    text: str
    atom: str | None = None
    """None for a comparison, `#true` and `#false`."""
    sign: Sign = Sign.NoSign


@dataclass(frozen=True)
class Conditional:
    """A conditional literal, `consequence : condition`. It reads as "for all"."""

    text: str
    consequence: tuple[Literal, ...]
    condition: tuple[Literal, ...]


@dataclass(frozen=True)
class Element:
    """One element of an aggregate: `terms : condition`."""

    terms: tuple[str, ...]
    condition: tuple[Literal, ...]


@dataclass(frozen=True)
class Guard:
    """A bound on an aggregate, read as `aggregate comparison term`."""

    comparison: ComparisonOperator
    term: str


@dataclass(frozen=True)
class Aggregate:
    """A condition such as `#count { X : p(X) } >= 2`."""

    text: str
    sign: Sign
    function: AggregateFunction
    guards: tuple[Guard, ...]
    elements: tuple[Element, ...]


BodyPart = Literal | Conditional | Aggregate


@dataclass(frozen=True)
class Clause:
    """A head and a body. A rule is one clause, unless a pool such as `p(1; 2)` multiplies it."""

    head: str
    body: tuple[BodyPart, ...]

    @property
    def atoms_read(self) -> list[str]:
        return [atom for part in self.body for atom in atoms(part)]


@dataclass(frozen=True, eq=False)
class Rule:
    """A rule as it is written, with the name and wording from its `%!` comment."""

    file: str
    line: int
    name: str | None
    wording: str | None
    source: str
    tree: AST = field(repr=False)
    rewritten: Sequence[AST] = field(default=(), repr=False)
    """What `asp/lowering.py` has made of `tree`, if this is the rule as clingo gets it."""

    @property
    def location(self) -> str:
        return f"{self.file}:{self.line}"

    @cached_property
    def heads(self) -> frozenset[Signature]:
        """The predicates it concludes: several for a pool such as `p(1; 2, 3)`, usually one."""
        return frozenset(signature(atom) for atom in map(_head_atom, self.variants) if atom)

    @cached_property
    def clauses(self) -> tuple[Clause, ...]:
        """Parsed on first use, as this is slow and a proof needs only some of the rules."""
        return tuple(map(_read_clause, self.variants)) if self.heads else ()

    @cached_property
    def predicates_read(self) -> tuple[Signature, ...]:
        """The predicates in the body, each once, in order of appearance."""
        read = (signature(atom) for clause in self.clauses for atom in clause.atoms_read)
        return tuple(dict.fromkeys(read))

    @cached_property
    def variants(self) -> Sequence[AST]:
        """The rule without pools."""
        return self.rewritten or (self.tree.unpool() if ";" in self.source else [self.tree])


@dataclass(frozen=True)
class ParsedRules:
    rules: tuple[Rule, ...]
    meanings: Mapping[Signature, Meaning]


def parse_rules(rules: RuleSet) -> ParsedRules:
    """Parses a whole rule set. If two files give a predicate a meaning, the later one wins."""
    files = [parse_file(name, text) for name, text in rules.files.items()]
    return ParsedRules(
        rules=tuple(rule for file in files for rule in file.rules),
        meanings={key: meaning for file in files for key, meaning in file.meanings.items()},
    )


@lru_cache(maxsize=128)
def parse_file(name: str, text: str) -> ParsedRules:
    statements: list[AST] = []
    text = quote_decimals(text)
    ast.parse_string(text, statements.append)
    lines = text.encode().split(b"\n")  # clingo counts columns in bytes
    rules = []
    meanings = {}
    label = Label()
    for statement in statements:
        kind = statement.ast_type
        if kind == ASTType.Comment:
            comment = statement.value
            label = read_label(comment) or label
            if meaning := read_meaning(comment):
                meanings[meaning.signature] = meaning
        elif kind == ASTType.Rule:
            place = statement.location
            source = unquote_decimals(_excerpt(lines, place))
            rules.append(Rule(name, place.begin.line, label.name, label.wording, source, statement))
            label = Label()
    return ParsedRules(tuple(rules), meanings)


def _excerpt(lines: list[bytes], place: ast.Location) -> str:
    spanned = lines[place.begin.line - 1 : place.end.line]
    spanned[-1] = spanned[-1][: place.end.column - 1]
    spanned[0] = spanned[0][place.begin.column - 1 :]
    return "\n".join(line.decode().rstrip() for line in spanned)


def atoms(part: BodyPart) -> Iterator[str]:
    """Every atom that a part of a body reads, negated or not."""
    return (literal.atom for literal in literals_in(part) if literal.atom)


def literals_in(part: BodyPart) -> Iterable[Literal]:
    match part:
        case Literal():
            return [part]
        case Conditional():
            return part.consequence + part.condition
        case Aggregate():
            return (literal for element in part.elements for literal in element.condition)


def global_variables(head: str, body: Iterable[BodyPart]) -> list[str]:
    """The variables of a clause, less those that are local to an aggregate or a conditional."""
    texts = [head]
    for part in body:
        if isinstance(part, Literal):
            texts.append(part.text)
        elif isinstance(part, Aggregate):
            texts += [guard.term for guard in part.guards]
    return variables(*texts)


def _head_atom(rule: AST) -> str | None:
    """The atom that a rule concludes. A constraint, a choice or a disjunction has none."""
    head = rule.head
    if head.ast_type != ASTType.Literal or head.sign != Sign.NoSign:
        return None
    return str(head) if head.atom.ast_type == ASTType.SymbolicAtom else None


def _read_clause(rule: AST) -> Clause:
    """Converts the syntax tree of a rule that has a head atom and no pools."""
    head, *ranges = _literals([rule.head])
    body = [part for literal in rule.body for part in _body_parts(literal)]
    return Clause(head.text, (*body, *ranges))


def _body_parts(literal: AST) -> Iterable[BodyPart]:
    if literal.ast_type == ASTType.ConditionalLiteral:
        consequence = _literals([literal.literal])
        return [Conditional(str(literal), consequence, _literals(literal.condition))]
    if literal.atom.ast_type in {ASTType.BodyAggregate, ASTType.Aggregate}:
        return [_aggregate(literal)]
    return _literals([literal])


def _aggregate(literal: AST) -> Aggregate:
    aggregate = literal.atom
    if aggregate.ast_type == ASTType.BodyAggregate:
        function = AggregateFunction(aggregate.function)
        elements = [
            Element(tuple(map(str, element.terms)), _literals(element.condition))
            for element in aggregate.elements
        ]
    else:
        function = AggregateFunction.Count
        elements = [_counted_literal(element) for element in aggregate.elements]
    guards = tuple(Guard(comparison, str(term)) for comparison, term in guards_of(aggregate))
    return Aggregate(str(literal), Sign(literal.sign), function, guards, tuple(elements))


def _counted_literal(element: AST) -> Element:
    """An element of the short form `2 { a(X) : b(X) }`, which counts the literals themselves."""
    condition = _literals([element.literal, *element.condition])
    counted = condition[0]
    identity = [counted.atom] if counted.atom else variables(counted.text)
    return Element((str(counted.sign.value), *identity), condition)


def guards_of(aggregate: AST) -> Iterator[tuple[ComparisonOperator, AST]]:
    """Each bound, read as `aggregate comparison term`."""
    if (left := aggregate.left_guard) is not None:
        comparison = ComparisonOperator(left.comparison)
        yield _MIRRORED.get(comparison, comparison), left.term
    if (right := aggregate.right_guard) is not None:
        yield ComparisonOperator(right.comparison), right.term


def _literals(trees: Iterable[AST]) -> tuple[Literal, ...]:
    """Converts literals. `p(1..3)` becomes `p(V), V = 1..3`, so a proof can name the value used."""
    literals = []
    for tree in trees:
        text = str(tree)
        if tree.atom.ast_type != ASTType.SymbolicAtom:
            literals.append(Literal(text))
            continue
        namer = _IntervalNamer()
        if ".." in text:
            text = str(namer(tree))
        atom = text.removeprefix("not ").removeprefix("not ")
        literals += [Literal(text, atom, Sign(tree.sign)), *namer.ranges]
    return tuple(literals)


class _IntervalNamer(ast.Transformer):
    def __init__(self) -> None:
        self.ranges: list[Literal] = []

    def visit_Interval(self, interval: AST) -> AST:  # noqa: N802 (clingo dispatches on the name)
        begin = interval.location.begin
        name = f"_Range{begin.line}_{begin.column}"
        self.ranges.append(Literal(f"{name} = {interval}"))
        return ast.Variable(interval.location, name)

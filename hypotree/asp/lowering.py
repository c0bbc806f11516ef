"""Rewrites the arithmetic of a project's rules into calls of the exact functions in `numbers.py`.

`Rate < Base * 2` becomes `@holds("Rate < Base * 2", "<", Rate, @calc("*", Base, 2)) = 1`.
A call that can warn also gets the rule's file and line, as its last argument.

The checker reads a rule as it is written. The solver and the prover get what comes out of here.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count

from clingo import ast
from clingo.ast import AST, AggregateFunction, ASTType, BinaryOperator, Sign, UnaryOperator

from hypotree.asp.lexer import DECIMAL_CALL, unquote_decimals
from hypotree.asp.numbers import LIMBS, operation
from hypotree.asp.parsing import Literal, ParsedRules, Rule, guards_of, parse_file, parse_rules
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.table_joins import join_checks
from hypotree.asp.terms import quote, signature, split, value, variables
from hypotree.model.atoms import Signature
from hypotree.model.predicates import INPUTS, NEW, PUBLIC, Kind

_SIGNS = {Sign.NoSign: "", Sign.Negation: "not ", Sign.DoubleNegation: "not not "}
_COMPARISONS = {
    ast.ComparisonOperator.LessThan: "<",
    ast.ComparisonOperator.LessEqual: "<=",
    ast.ComparisonOperator.GreaterThan: ">",
    ast.ComparisonOperator.GreaterEqual: ">=",
    ast.ComparisonOperator.Equal: "=",
    ast.ComparisonOperator.NotEqual: "!=",
}
_OPERATORS = {
    BinaryOperator.Plus: "+",
    BinaryOperator.Minus: "-",
    BinaryOperator.Multiplication: "*",
    BinaryOperator.Division: "/",
    BinaryOperator.Modulo: "\\",
    BinaryOperator.Power: "**",
    BinaryOperator.And: "&",
    BinaryOperator.Or: "?",
    BinaryOperator.XOr: "^",
}
_NAMES = (Kind.NODE, Kind.HYPOTHESIS, Kind.QUESTION)
_TEXTS = (*_NAMES, Kind.TEXT, Kind.TEXT_OR_NUMBER)
_HOLDS = "@holds("
_PIECE = re.compile(r'"(?:[^"\\]|\\.)*"|@\w+\(|.', re.DOTALL)
_AGGREGATED = re.compile(r"([\w']+) = @(?:total|extreme)\(((_Size|_Least|_Greatest)\d+)")


def solved_rules(rules: RuleSet) -> ParsedRules:
    """The rules as clingo gets them, in the order of `parse_rules`."""
    parsed = parse_rules(rules)
    if not (rules.project and rules.thresholds.exact_numbers):
        return parsed
    return replace(parsed, rules=tuple(map(_lowerer(rules), parsed.rules)))


def lowered_files(rules: RuleSet) -> dict[str, str]:
    """The text to solve for each of the project's files."""
    lower = _lowerer(rules)
    own = {f: list(map(lower, parse_file(f, rules.files[f]).rules)) for f in rules.project}
    texts = {f: "\n".join(str(tree) for rule in own[f] for tree in rule.variants) for f in own}
    if tables := frozenset(rules.table_predicates):
        texts[next(iter(texts))] += join_checks([r for each in own.values() for r in each], tables)
    return texts


def divides_exactly(rules: RuleSet) -> set[Rule]:
    """The project's rules that release 1.0 could not have run. In the others, `/` truncates."""
    own = [rule for file in rules.project for rule in parse_file(file, rules.files[file]).rules]
    new: set[Signature] = {*NEW, *rules.table_predicates}
    found = {rule for rule in own if "@" in str(rule.tree) or rule.file in rules.verdicts.project}
    while True:
        new |= {head for rule in found for head in rule.heads} - PUBLIC.keys()
        more = {rule for rule in own if not new.isdisjoint((*rule.heads, *rule.predicates_read))}
        if more <= found:
            return found
        found |= more


def comparison_as_written(text: str) -> str:
    """The text of a comparison before it was lowered. One that was not written has none."""
    negation, found, rest = text.partition(_HOLDS)
    if not found:
        return without_calls(text)
    written = str(value(split(f"({rest}")[1][0]))
    return written and negation + written


def without_calls(text: str) -> str:
    """A lowered term or condition, with operators in place of the calls."""
    if "@" not in text:
        return text
    open_calls = [("", [""])]
    for piece in _PIECE.findall(text):
        if piece.endswith("("):
            open_calls.append((piece[:-1], [""]))
        elif piece == ",":
            open_calls[-1][1].append("")
        else:
            shown = _call_as_written(*open_calls.pop()) if piece == ")" else piece
            open_calls[-1][1][-1] += shown
    return ",".join(open_calls[0][1])


def _call_as_written(name: str, arguments: Sequence[str]) -> str:
    match name, *arguments:
        case "@calc", sign, left, right, _:
            sides = (f"({s})" if " " in s and s[0] != '"' else s for s in (left, right))
            return operation(str(value(sign)), *sides)
        case "@decimal", text:
            return str(value(text))
        case "@version", term, _:
            return f"@version({term})"
        case ("@cell", term) | ("@whole", _, term, _) | ("@key", term, _):
            return term
    return f"{name}({','.join(arguments)})"


def summed_by(text: str) -> tuple[str, str, str] | None:
    """For `T = @total(_Size1, ...)`: the variable, the function and its aggregate's variable."""
    if found := _AGGREGATED.match(text):
        function = {"_Size": "sum", "_Least": "min", "_Greatest": "max"}[found[3]]
        return found[1], function, found[2]
    return None


def comparisons_of(body: Iterable[object]) -> list[str]:
    """The comparisons of numbers among a lowered rule's conditions, as they were written."""
    tests = (part.text for part in body if isinstance(part, Literal) and _HOLDS in part.text)
    return [text for text in dict.fromkeys(map(comparison_as_written, tests)) if text]


def _lowerer(rules: RuleSet) -> Callable[[Rule], Rule]:
    exact, tables = divides_exactly(rules), frozenset(rules.table_predicates)
    return lambda rule: _lowered(rule, rule in exact, tables) if _is_own(rule, rules) else rule


def _is_own(rule: Rule, rules: RuleSet) -> bool:
    """An ejected file's unchanged rules compare only small integers."""
    return rule.file in rules.project and rule.source not in rules.builtin.get(rule.file, "")


@lru_cache(maxsize=4096)
def _lowered(rule: Rule, is_exact: bool, tables: frozenset[Signature]) -> Rule:
    texts = [_Lowering(tree, rule.location, is_exact, tables).rule() for tree in rule.variants]
    trees: list[AST] = []
    ast.parse_string("\n".join(texts), trees.append)
    return replace(rule, rewritten=tuple(t for t in trees if t.ast_type == ASTType.Rule))


class _Lowering:
    """Rewrites one rule that has no pools."""

    def __init__(
        self, tree: AST, location: str, is_exact: bool, tables: frozenset[Signature]
    ) -> None:
        self._tree, self._is_exact, self._tables = tree, is_exact, tables
        self._place = quote(location)
        self._numbers = count(1)
        self._matched: set[str] = set()
        """The variables that get their value from an atom."""
        self._bound: set[str] = set()
        self._names: set[str] = set()
        """The variables that stand for ids, which are never numbers."""
        self._texts: set[str] = set()
        """The variables that may hold digits as text, as a tag or a label does."""
        self._cells: set[str] = set()
        """The variables that stand for a table's cells."""

    def rule(self) -> str:
        head, body = self._tree.head, self._tree.body
        if head.ast_type != ASTType.Literal or head.atom.ast_type != ASTType.SymbolicAtom:
            return str(self._tree)
        self._note_bindings(body)
        parts = [text for part in body for text in self._part(part)]
        return f"{self._term(head.atom.symbol)}{' :- ' if parts else ''}{'; '.join(parts)}."

    def _note_bindings(self, literals: Iterable[AST]) -> None:
        for literal in literals:
            if literal.ast_type != ASTType.Literal or literal.sign != Sign.NoSign:
                continue
            atom = literal.atom
            if atom.ast_type == ASTType.SymbolicAtom:
                self._matched.update(_matched_in(atom.symbol))
                if signature(str(atom)) in self._tables:
                    self._cells.update(_matched_in(atom.symbol))
                if public := PUBLIC.get(signature(str(atom))):
                    pairs = list(zip(split(str(atom))[1], public.kinds, strict=True))
                    self._texts.update(t for t, kind in pairs if kind in _TEXTS and t != "_")
                    self._names.update(term for term, kind in pairs if kind in _NAMES)
            elif atom.ast_type == ASTType.Comparison:
                for left, sign, right in _links(atom):
                    self._bound.update([*_matched_in(left), *_matched_in(right)] * (sign == "="))
            elif atom.ast_type in (ASTType.BodyAggregate, ASTType.Aggregate):
                for sign, term in _guards(atom):
                    self._bound.update(_matched_in(term) if sign == "=" else ())
        self._bound |= self._matched

    def _part(self, part: AST) -> list[str]:
        if part.ast_type == ASTType.ConditionalLiteral:
            condition = self._conditions(part.condition)
            return [f"{each} : {condition}" for each in self._literal(part.literal, is_nested=True)]
        if part.atom.ast_type in (ASTType.BodyAggregate, ASTType.Aggregate):
            return self._aggregate(part)
        return self._literal(part, is_nested=False)

    def _conditions(self, literals: Sequence[AST]) -> str:
        self._note_bindings(literals)
        texts = [t for literal in literals for t in self._literal(literal, is_nested=True)]
        return ", ".join(texts) or "#true"

    def _literal(self, literal: AST, *, is_nested: bool) -> list[str]:
        atom, sign = literal.atom, _SIGNS[Sign(literal.sign)]
        # Only clingo's own arithmetic can work backwards, as in `p(X + 1)`, to find a variable.
        if not self._bound.issuperset(variables(str(literal))):
            return [str(literal)]
        if atom.ast_type == ASTType.Comparison:
            tests = [self._comparison(*link, may_assign=not sign) for link in _links(atom)]
            if len(tests) == 1 or not sign:
                return [sign + test for test in tests]
            forced = (self._test(*link).removesuffix(" = 1") for link in _links(atom))
            return [f"{sign}{' * '.join(forced)} = 1"]
        if atom.ast_type != ASTType.SymbolicAtom or atom.symbol.ast_type != ASTType.Function:
            return [str(literal)]
        is_table = signature(str(atom)) in self._tables
        if not is_table and DECIMAL_CALL not in str(atom):
            return [sign + self._term(atom.symbol)]
        # A bare decimal matches by value, so 1e-4 finds "0.0001" and "1e-4" alike.
        arguments, tests = [], []
        for argument in atom.symbol.arguments:
            text = self._as_cell(argument) if is_table else self._term(argument)
            if DECIMAL_CALL in text and not (text[:1].isalpha() or (is_nested and sign)):
                arguments.append(variable := f"_Value{next(self._numbers)}")
                tests.append(f'{_HOLDS}"","=",{variable},{text},{self._place}) = 1')
            else:
                arguments.append(text)
        matched = f"{atom.symbol.name}({','.join(arguments)})"
        if not tests:
            return [sign + matched]
        return (
            [f"{sign}{matched} : {', '.join([matched, *tests])}"]
            if sign == "not "
            else [matched, *tests]
        )

    def _as_cell(self, term: AST) -> str:
        """The tag "4711" must find the table's cell 4711, which is a number."""
        text = self._term(term)
        return f"@cell({text})" if text in self._texts or text.startswith('"') else text

    def _comparison(self, left: AST, sign: str, right: AST, *, may_assign: bool) -> str:
        native = f"{self._term(left)} {sign} {self._term(right)}"
        if sign in ("=", "!="):
            assigns = sign == "=" and not self._matched.issuperset(
                [*_matched_in(left), *_matched_in(right)]
            )
            has_integer = self._is_exact and any(str(side).isdigit() for side in (left, right))
            is_native = not ("@" in native or has_integer) or (assigns and may_assign)
            if is_native and not assigns and self._cells.intersection((str(left), str(right))):
                return f"{self._as_cell(left)} {sign} {self._as_cell(right)}"
        else:
            is_native = not self._names.isdisjoint((str(left), str(right)))
        return native if is_native else self._test(left, sign, right)

    def _test(self, left: AST, sign: str, right: AST) -> str:
        written = f"{_shown(left)} {sign} {_shown(right)}"
        sides = f"{self._term(left)},{self._term(right)}"
        return f'{_HOLDS}{quote(written)},"{sign}",{sides},{self._place}) = 1'

    def _term(self, term: AST) -> str:
        match term.ast_type:
            case ASTType.BinaryOperation:
                sign = _OPERATORS[BinaryOperator(term.operator_type)]
                if sign == "/" and not self._is_exact:
                    sign = f"whole {sign}"
                sides = f"{self._term(term.left)},{self._term(term.right)}"
                return f"@calc({quote(sign)},{sides},{self._place})"
            case ASTType.UnaryOperation if (
                variables(str(term)) or "@" in str(term) or "(" in str(term)
            ):
                first = {UnaryOperator.Minus: '"-",0', UnaryOperator.Negation: '"-",-1'}
                call = first.get(UnaryOperator(term.operator_type), '"abs",0')
                return f"@calc({call},{self._term(term.argument)},{self._place})"
            case ASTType.Interval:
                low, high = (f"{self._term(end)},{self._place}" for end in (term.left, term.right))
                return f"(@whole(1,{low})..@whole(0,{high}))"
            case ASTType.Function if term.arguments:
                arguments = [self._term(argument) for argument in term.arguments]
                if term.external and term.name == "version":  # As typed, so 3.10 is not 3.1.
                    arguments = [
                        a.removeprefix(DECIMAL_CALL)[:-1] if a.startswith(DECIMAL_CALL) else a
                        for a in arguments
                    ] + [self._place]
                comma = "," if len(arguments) == 1 and not term.name else ""
                return f"{'@' * term.external}{term.name}({','.join(arguments)}{comma})"
        return str(term)

    def _aggregate(self, literal: AST) -> list[str]:
        atom, sign = literal.atom, _SIGNS[Sign(literal.sign)]
        if atom.ast_type == ASTType.Aggregate:
            for element in atom.elements:
                self._note_bindings([element.literal, *element.condition])
            counted = (
                f"{self._counted(e.literal)} : {self._conditions(e.condition)}"
                for e in atom.elements
            )
            return [sign + self._with_whole_guards(f"{{ {'; '.join(counted)} }}", atom)]
        function = AggregateFunction(atom.function)
        elements = [
            (self._conditions(e.condition), [self._term(term) for term in e.terms])
            for e in atom.elements
        ]
        weights = [terms[0] for _, terms in elements if terms]
        if function == AggregateFunction.Count:
            return [sign + self._with_whole_guards(_written("#count", elements), atom)]
        if function in (AggregateFunction.Min, AggregateFunction.Max):
            return self._extreme(literal, elements)
        name = "#sum" if function == AggregateFunction.Sum else "#sum+"
        if all(re.fullmatch(r"-?\d{1,3}", weight) for weight in weights):
            return [sign + self._with_whole_guards(_written(name, elements), atom)]
        if name == "#sum+":
            conditions = [
                str(c.atom)
                for e in atom.elements
                for c in e.condition
                if c.atom.ast_type == ASTType.SymbolicAtom
            ]
            # It may be part of a recursion, which only clingo's own sum allows.
            if not INPUTS.issuperset(map(signature, conditions)):
                small = [(c, [f"@small({t[0]})", *t[1:]]) for c, t in elements if t]
                return [sign + self._with_whole_guards(_written(name, small), atom)]
            elements = [
                (f'{c}, {_HOLDS}"",">",{t[0]},0,{self._place}) = 1', t) for c, t in elements if t
            ]
        return self._sum(literal, elements)

    def _counted(self, literal: AST) -> str:
        is_bound = self._bound.issuperset(variables(str(literal)))
        if is_bound and literal.atom.ast_type == ASTType.SymbolicAtom:
            return _SIGNS[Sign(literal.sign)] + self._term(literal.atom.symbol)
        return self._literal(literal, is_nested=True)[0]

    def _with_whole_guards(self, aggregate: str, atom: AST) -> str:
        """For an aggregate whose value is a small integer."""

        def guard(sign: str, term: AST) -> str:
            text = self._term(term)
            is_native = sign in ("=", "!=") or text.isdigit()
            upwards = int(sign in (">=", "<"))
            return text if is_native else f"@whole({upwards},{text},{self._place})"

        return _guarded(aggregate, [(sign, guard(sign, term)) for sign, term in _guards(atom)])

    def _extreme(self, literal: AST, elements: "_Elements") -> list[str]:
        atom, sign = literal.atom, _SIGNS[Sign(literal.sign)]
        name = "#min" if atom.function == AggregateFunction.Min else "#max"
        guards = list(_guards(atom))
        if any(self._names.intersection(terms[:1]) for _, terms in elements):
            return [
                sign + _guarded(_written(name, elements), [(s, self._term(t)) for s, t in guards])
            ]
        # A plain bound stays on the aggregate, as it may be part of a recursion.
        is_bound = all(each not in ("=", "!=") for each, _ in guards)
        keyed = [(c, [f"@key({t[0]},{int(not is_bound)})", *t[1:]]) for c, t in elements if t]
        if is_bound:
            limits = [(each, f"@key({self._term(term)},0)") for each, term in guards]
            return [sign + _guarded(_written(name, keyed), limits)]
        number = next(self._numbers)
        least, greatest = f"_Least{number}", f"_Greatest{number}"
        wanted = least if name == "#min" else greatest
        parts = [f"{least} = {_written('#min', keyed)}", f"{greatest} = {_written('#max', keyed)}"]
        extreme = f"@extreme({wanted},{least},{greatest},{self._place})"
        return parts + self._compared(extreme, name, literal)

    def _sum(self, literal: AST, elements: "_Elements") -> list[str]:
        number = next(self._numbers)
        places, size = f"_Places{number}", f"_Size{number}"
        limbs = [f"_Limb{number}_{index}" for index in range(LIMBS)]
        elements = [(condition, terms) for condition, terms in elements if terms]
        decimals = [(c, [f"@places({t[0]},{self._place})"]) for c, t in elements]
        parts = [
            f"{size} = {_written('#count', elements)}",
            f"{places} = {_written('#max', decimals)}",
        ]
        for index, limb in enumerate(limbs):
            weighed = [(c, [f"@limb({t[0]},{places},{index})", *t]) for c, t in elements]
            parts.append(f"{limb} = {_written('#sum', weighed)}")
        total = f"@total({size},{places},{','.join(limbs)})"
        return parts + self._compared(total, "#sum", literal)

    def _compared(self, result: str, name: str, literal: AST) -> list[str]:
        """The conditions that hold an aggregate's result against its guards."""
        sign, guards = _SIGNS[Sign(literal.sign)], list(_guards(literal.atom))
        assigned = (str(t) for each, t in guards if each == "=" and t.ast_type == ASTType.Variable)
        fresh = (each for each in assigned if not sign and each not in self._matched)
        variable = next(fresh, f"{name[1:].capitalize()}_{next(self._numbers)}")
        parts, tests = [f"{variable} = {result}"], []
        for each, term in guards:
            if str(term) != variable:
                written = quote(f"{variable} {each} {_shown(term)}")
                sides = f"{variable},{self._term(term)}"
                tests.append(f'{_HOLDS}{written},"{each}",{sides},{self._place})')
        if sign:
            return [*parts, f"{sign}{' * '.join(tests) or 1} = 1"]
        return parts + [f"{test} = 1" for test in tests]


_Elements = Sequence[tuple[str, Sequence[str]]]
"""The condition and the terms of each element of an aggregate."""

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def _written(function: str, elements: _Elements) -> str:
    return f"{function} {{ {'; '.join(f'{chr(44).join(terms)} : {c}' for c, terms in elements)} }}"


def _guarded(aggregate: str, guards: Sequence[tuple[str, str]]) -> str:
    before = [f"{term} {_MIRRORED.get(sign, sign)}" for sign, term in guards[1:]]
    return " ".join([*before, aggregate, *(f"{sign} {term}" for sign, term in guards[:1])])


def _guards(aggregate: AST) -> Iterator[tuple[str, AST]]:
    """Each read as `aggregate sign term`."""
    return ((_COMPARISONS[comparison], term) for comparison, term in guards_of(aggregate))


def _links(comparison: AST) -> Iterator[tuple[AST, str, AST]]:
    """`1 < X < 5` has two."""
    left = comparison.term
    for guard in comparison.guards:
        yield left, _COMPARISONS[ast.ComparisonOperator(guard.comparison)], guard.term
        left = guard.term


def _matched_in(term: AST) -> Collection[str]:
    """The variables that matching a term gives a value to, with no arithmetic in the way."""
    if term.ast_type == ASTType.Variable:
        return [term.name]
    if term.ast_type == ASTType.Function and not term.external:
        return [name for argument in term.arguments for name in _matched_in(argument)]
    return []


def _shown(term: AST) -> str:
    if term.ast_type != ASTType.BinaryOperation:
        return unquote_decimals(str(term))
    sides = (
        f"({_shown(side)})" if side.ast_type == ASTType.BinaryOperation else _shown(side)
        for side in (term.left, term.right)
    )
    return f" {_OPERATORS[BinaryOperator(term.operator_type)]} ".join(sides)

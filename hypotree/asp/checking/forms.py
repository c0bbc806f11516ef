"""Refuses forms of rule that could give no model or several, and variables that get no value.

Every rule must conclude one plain atom. So choices, disjunctions and constraints are all refused.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import clingo
from clingo import ast
from clingo.ast import AST, ASTType, BinaryOperator, Sign

from hypotree.asp.checking.project import CheckedRules, Complaint
from hypotree.asp.checking.syntax import RULE_SHAPE
from hypotree.asp.lowering import solved_rules
from hypotree.asp.parsing import Rule
from hypotree.asp.terms import ANONYMOUS, variables
from hypotree.model.rule_problems import RuleProblem

_CHOICE = Complaint(
    "A conclusion in braces is a choice, and beliefs must follow from the evidence alone.",
    "Remove the braces, and give the conditions under which it holds.",
)
_DISJUNCTION = Complaint(
    "A rule has exactly one conclusion, and this one offers several (a disjunction).",
    f"Write one rule for each, and check that :- has its dash. {RULE_SHAPE}",
)
_CONSTRAINT = Complaint(
    "A rule with no conclusion is a constraint, which could leave no beliefs at all.",
    "Say what follows instead, such as warn(Node, Why) or prune(Node, Why) before the :-.",
)
_NEGATED_HEAD = Complaint(
    "A rule cannot conclude that something does not hold.",
    "Conclude refute(Node, Why), doubt(Node, Why) or withhold(Node, Why) instead.",
)
_COMPARISON_HEAD = Complaint(
    "This concludes a comparison, which can only be a condition.",
    f"Check that 'if' is written :- here. {RULE_SHAPE}",
)
_THEORY_ATOM = Complaint(
    "A name that starts with & is a theory atom, and these are not supported.",
    "Remove the &. Conditions are joined with commas.",
)
_CLASSICAL_NEGATION = Complaint(
    "A minus sign before a predicate (classical negation) is not allowed.",
    "In a condition, write not instead, as in: not dead(N).",
)
_BY_HEAD = {
    ASTType.Aggregate: _CHOICE,
    ASTType.HeadAggregate: _CHOICE,
    ASTType.Disjunction: _DISJUNCTION,
    ASTType.TheoryAtom: _THEORY_ATOM,
}
_BY_HEAD_ATOM = {ASTType.BooleanConstant: _CONSTRAINT, ASTType.Comparison: _COMPARISON_HEAD}

_UNSAFE = re.compile(r"note: '(.+)' is unsafe")


def form_errors(project: CheckedRules) -> Iterator[RuleProblem]:
    for rule in project.own_rules:
        if complaint := _forbidden_head(rule.tree.head) or _forbidden_atom(rule):
            yield project.problem(rule, complaint)


def safety_errors(project: CheckedRules) -> Iterator[RuleProblem]:
    """Finds unsafe variables: those to which no positive condition gives a value."""
    rules: Sequence[Rule] = project.own_rules
    if _clingo_errors(*rules) is None:
        # clingo drops arithmetic that has no value, but not the call that takes its place.
        rules = [r for r in solved_rules(project.rules).rules if r.rewritten]
        if _clingo_errors(*rules) is None:
            return
    for rule in rules:
        if (objections := _clingo_errors(rule)) is not None:
            unsafe = set(_UNSAFE.findall(objections))
            name = next((name for name in variables(rule.source) if name in unsafe), ANONYMOUS)
            yield project.problem(rule, _unsafe_variable(name), near=name)


def _forbidden_head(head: AST) -> Complaint | None:
    if head.ast_type != ASTType.Literal:
        return _BY_HEAD[head.ast_type]
    if head.sign != Sign.NoSign:
        return _NEGATED_HEAD
    return _BY_HEAD_ATOM.get(head.atom.ast_type)


def _forbidden_atom(rule: Rule) -> Complaint | None:
    literals = (part for part in rule.tree.body if part.ast_type == ASTType.Literal)
    if any(literal.atom.ast_type == ASTType.TheoryAtom for literal in literals):
        return _THEORY_ATOM
    if any(name.startswith("-") for name, _ in [*rule.heads, *rule.predicates_read]):
        return _CLASSICAL_NEGATION
    return None


def _unsafe_variable(variable: str) -> Complaint:
    if variable == ANONYMOUS:
        return Complaint(
            "`_` is unsafe here: it means 'anything', which can be matched but not concluded, "
            "compared or computed with.",
            "Give a value, or a variable that a condition also mentions.",
        )
    return Complaint(
        f"The variable `{variable}` is unsafe: no condition says which values it takes.",
        f"Check its spelling, or add a condition without `not`, such as node({variable}). "
        "If you meant a plain word, start it in lower case.",
    )


def _clingo_errors(*rules: Rule) -> str | None:
    """What clingo says when it refuses to load `rules`, or None if it accepts them."""
    messages: list[str] = []
    control = clingo.Control(["--warn=none"], logger=lambda _, text: messages.append(text))
    with suppress(RuntimeError):
        with ast.ProgramBuilder(control) as builder:
            for rule in rules:
                may_divide = "/" in rule.source or "\\" in rule.source
                for tree in rule.rewritten or [rule.tree]:
                    builder.add(_WithoutDivision()(tree) if may_divide else tree)
        control.ground([])
        return None
    return "".join(messages)


class _WithoutDivision(ast.Transformer):
    """Replaces each division by a harmless operator, for the safety check.

    clingo works out constants even when it grounds nothing, and some divisions crash it. Like a
    division, the operator put in its place gives no variable a value.
    """

    def visit_BinaryOperation(self, operation: AST) -> AST:  # noqa: N802 (clingo dispatches on it)
        operands = self.visit_children(operation)
        if operation.operator_type in {BinaryOperator.Division, BinaryOperator.Modulo}:
            return operation.update(**operands, operator_type=BinaryOperator.Or)
        return operation.update(**operands)

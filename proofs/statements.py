"""Turns the rule files into Lean: a statement for each rule, and the demand for its proof.

The format is that of rewriting-rules/README.md. What this does not understand is an error, so no
rule can pass unread.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

# Each operator as a constructor of `Expr`, with its number of operands.
OPERATORS = {
    "and": (".binary .and", 2),
    "if": (".ternary .ite", 3),
    "forall": (".bind .all", 3),
    "exists": (".bind .some", 3),
    "=": (".binary .equal", 2),
    "<": (".binary .less", 2),
    "<=": (".binary .atMost", 2),
    ">": (".binary .greater", 2),
    ">=": (".binary .atLeast", 2),
    "+": (".binary (.arithmetic .add)", 2),
    "-": (".binary (.arithmetic .subtract)", 2),
    "*": (".binary (.arithmetic .multiply)", 2),
    "div": (".binary (.arithmetic .divide)", 2),
    "cardinality": (".unary .cardinality", 1),
}

# The hypothesis that each condition gives. A proof may not rely on `constant`.
CONDITIONS = {
    "independent": "IsIndependent",
    "integer": "IsInteger",
    "positive": "IsPositive",
    "constant": None,
}

RULE = re.compile(r"rule +([\w-]+)\nfrom +(.+)\nto +(.+)\n((?:if +.+\n)*)")


class RuleError(Exception):
    """A rule file cannot be read."""


@dataclass
class Rule:
    name: str
    file: str
    # The Lean type of each variable, in the order of first appearance.
    variables: dict[str, str] = field(default_factory=dict)
    statement: str = ""

    def variable(self, token: str, kind: str) -> str:
        if not re.fullmatch(r"\?\w+", token) or self.variables.setdefault(token, kind) != kind:
            raise RuleError(f"{self.file}: rule {self.name}: `{token}` is out of place")
        return f"«{token}»"

    def term(self, text: str) -> str:
        tokens = re.findall(r"[()]|[^\s()]+", text)
        try:
            term = self.take(tokens)
            if not tokens:
                return term
        except (IndexError, KeyError):
            pass
        raise RuleError(f"{self.file}: rule {self.name}: `{text}` is no term that the proofs know")

    def take(self, tokens: list[str]) -> str:
        token = tokens.pop(0)
        if token in ("TRUE", "FALSE"):
            return f"(.bool {token.lower()})"
        if re.fullmatch(r"-?\d+", token):
            return f"(.int ({token}))"
        if token != "(":
            return self.variable(token, "Expr")
        constructor, arity = OPERATORS[tokens.pop(0)]
        operands = [self.variable(tokens.pop(0), "Name")] if ".bind" in constructor else []
        operands += [self.take(tokens) for _ in range(arity - len(operands))]
        if tokens.pop(0) != ")":
            raise IndexError
        return f"({constructor} {' '.join(operands)})"

    def hypothesis(self, line: str) -> str:
        _, name, *operands = line.split()
        if name not in CONDITIONS or not set(operands) <= set(self.variables):
            raise RuleError(f"{self.file}: rule {self.name}: `{line}` is no condition")
        predicate = CONDITIONS[name]
        return f"{predicate} {' '.join(f'«{one}»' for one in operands)} → " if predicate else ""


def read(path: Path) -> list[Rule]:
    lines = (line.strip() for line in path.read_text(encoding="utf-8").split("\n"))
    text = "".join(f"{line}\n" for line in lines if line and not line.startswith("#"))
    rules = []
    while text:
        match = RULE.match(text)
        if not match:
            raise RuleError(f"{path.name}: no rule starts at `{text.splitlines()[0]}`")
        name, left, right, conditions = match.groups()
        rule = Rule(name, path.name)
        claim = f"Equivalent\n    {rule.term(left)}\n    {rule.term(right)}"
        hypotheses = "".join(map(rule.hypothesis, conditions.splitlines()))
        binders = "".join(f"∀ «{token}» : {kind}, " for token, kind in rule.variables.items())
        rule.statement = binders + hypotheses + claim
        rules.append(rule)
        text = text[match.end() :]
    return rules


def statements(rules: list[Rule]) -> str:
    return "import Symcheck.Rules.Basic\nnamespace Symcheck.Statement\n" + "".join(
        f"\n/-- From `{rule.file}`. -/\ndef «{rule.name}» : Prop :=\n  {rule.statement}\n"
        for rule in rules
    )


def obligations(rules: list[Rule], modules: list[str]) -> str:
    """A module that imports all the others, and compiles only if each rule has its theorem."""
    imports = "".join(f"import {module}\n" for module in ["Generated.Statements", *modules])
    return f"{imports}namespace Symcheck\n" + "".join(
        f"theorem Obligation.«{rule.name}» : Statement.«{rule.name}» := Proof.«{rule.name}»\n"
        for rule in rules
    )

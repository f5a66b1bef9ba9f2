"""Turns the rule files into Lean: a statement for each rule, and the demand for its proof.

The format is that of rewriting-rules/README.md. What this does not understand is an error, so no
rule can pass unread.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Union

Term = Union[str, list["Term"]]

CONSTANTS = {
    "TRUE": "(bool true)",
    "FALSE": "(bool false)",
    "Nat": "naturals",
    "undefined": "undefined",
    "{}": "empty",
}

# Each operator as a function of `Rules/Terms.lean`, with its number of operands.
OPERATORS = {
    "and": ("conj", 2),
    "or": ("disj", 2),
    "not": ("neg", 1),
    "if": ("cond'", 3),
    "=": ("equal", 2),
    "<": ("isLess", 2),
    "<=": ("atMost", 2),
    ">": ("isGreater", 2),
    ">=": ("atLeast", 2),
    "+": ("arith .add", 2),
    "-": ("arith .subtract", 2),
    "*": ("arith .multiply", 2),
    "div": ("arith .divide", 2),
    "set": ("single", 1),
    "in": ("isIn", 2),
    "subseteq": ("subseteq", 2),
    "cup": ("cup", 2),
    "cap": ("cap", 2),
    "minus": ("minus", 2),
    "range": ("range", 2),
    "subsets": ("subsets", 1),
    "cardinality": ("card", 1),
    "apply": ("applied", 2),
    "domain": ("domain", 1),
    "least": ("least", 2),
    "greatest": ("greatest", 1),
    "sized": ("sized", 2),
    "join": ("join", 2),
    "whole": ("whole", 1),
}

# Likewise for those that start with a name, which is bound in their last operand.
BINDERS = {
    "forall": ("every", 3),
    "exists": ("any", 3),
    "filter": ("filter", 3),
    "sift": ("filter", 3),
    "map": ("image", 3),
    "holds": ("holds", 3),
    "functions": ("functions", 3),
    "join-all": ("joinAll", 3),
    "family": ("family", 4),
}

# The hypothesis that each condition gives, and its number of operands. Some only spare work.
CONDITIONS = {
    "independent": ("Independent", 2),
    "positive": ("IsPositive", 1),
    "plain": ("IsPlain", 1),
    "set": ("IsSet", 1),
    "alike": ("AreAlike", 2),
    "uniform": ("IsUniform", 2),
    "rising": ("IsRising", 2),
    "any": ("IsDecided true", 2),
    "each": ("IsDecided false", 2),
    "outer": (None, 2),
    "dependent": (None, 2),
    "arithmetic": (None, 1),
    "described": (None, 1),
    "single": (None, 1),
}

# The left sides whose value is a set.
SETS = ("filter", "family")

RULE = re.compile(r"rule +([\w-]+)\nfrom +(.+)\n((?:if +.+\n)*)(is|to) +(.+)\n")


class RuleError(Exception):
    """A rule file cannot be read."""


def lines(path: Path) -> list[str]:
    stripped = (line.strip() for line in path.read_text(encoding="utf-8").split("\n"))
    return [line for line in stripped if line and not line.startswith("#")]


def terms(text: str) -> list[Term]:
    stack: list[list[Term]] = [[]]
    for token in re.findall(r"[()]|[^\s()]+", text):
        if token == "(":
            stack.append([])
        elif token != ")":
            stack[-1].append(token)
        elif len(stack) > 1 and stack[-1]:
            stack[-2].append(stack.pop())
        else:
            raise RuleError(f"`{text}` has a stray bracket")
    if len(stack) > 1:
        raise RuleError(f"`{text}` lacks a bracket")
    return stack[0]


def expanded(term: Term, forms: list[list[Term]], values: dict[str, Term]) -> Term:
    if isinstance(term, str):
        return values.get(term, term)
    operands = [expanded(operand, forms, values) for operand in term[1:]]
    for _, head, body in forms:
        if head[0] == term[0] and len(head) == len(term):
            return expanded(body, forms, dict(zip(map(str, head[1:]), operands)))
    return [term[0], *operands]


def variables(term: Term) -> list[str]:
    if isinstance(term, str):
        return [term] if term.startswith("?") else []
    return list(dict.fromkeys(variable for operand in term for variable in variables(operand)))


def names(term: Term) -> list[str]:
    if isinstance(term, str):
        return []
    own = [str(term[1])] if str(term[0]) in BINDERS else []
    return list(dict.fromkeys(own + [name for operand in term for name in names(operand)]))


@dataclass
class Rule:
    name: str
    file: str
    names: list[str]
    # The Lean binders that the statement starts with, and its hypotheses.
    binders: list[str] = field(default_factory=list)
    hypotheses: list[str] = field(default_factory=list)
    statement: str = ""

    def meaning(self, term: Term, env: str = "env") -> str:
        if isinstance(term, str):
            if re.fullmatch(r"-?\d+", term):
                return f"(int ({term}))"
            if re.fullmatch(r"\?\w+", term):
                return f"(plain ({env} «{term}»))" if term in self.names else f"(«{term}» {env})"
            return CONSTANTS[term]
        head, *operands = term
        if head == "sample" and len(operands) == 1:
            # Whatever stands here is some sample, of which nothing else is known.
            sample, whole = f"sample{len(self.hypotheses)}", self.meaning(operands[0])
            self.binders.append(f"({sample} : Term)")
            self.hypotheses.append(f"(∀ env, Samples ({sample} env) {whole})")
            return f"({sample} {env})"
        if head == "field":
            key, part = operands
            if "(frame : Frame)" not in self.binders:
                self.binders.append("(frame : Frame)")
                self.hypotheses.append(f"(∀ env, {self.meaning(key)} = plain (some frame.key))")
            return f"(frame.around {env} {self.meaning(part, env)})"
        function, arity = {**OPERATORS, **BINDERS}[str(head)]
        if len(operands) != arity:
            raise KeyError(head)
        if head not in BINDERS:
            return f"({function} {' '.join(self.meaning(one, env) for one in operands)})"
        name, *outside, body = operands
        value = f"v{env.count('put')}"
        inside = self.meaning(body, f"(put {env} «{name}» {value})")
        others = " ".join(self.meaning(one, env) for one in outside)
        return f"({function} {others} fun {value} => {inside})"

    def independent(self, term: str, name: str) -> str:
        return f"«{term}» ≠ «{name}»" if term in self.names else f"Independent «{term}» «{name}»"

    def assume(self, condition: list[Term]) -> None:
        test, *operands = condition
        if test == "replacing":
            old, new, term, result = operands
            sides = f"{self.meaning(old)} = {self.meaning(new)}"
            self.hypotheses.append(f"(∀ env, {sides} → «{term}» env = «{result}» env)")
            return
        predicate, arity = CONDITIONS[str(test)]
        if len(operands) != arity:
            raise KeyError(test)
        if test == "independent":
            self.hypotheses.append(self.independent(*map(str, operands)))
        elif predicate:
            self.hypotheses.append(" ".join([predicate, *(f"«{it}»" for it in operands)]))

    def state(self, left: Term, conditions: list[list[Term]], keyword: str, right: Term) -> None:
        others = [it for it in variables([left, *conditions, right]) if it not in self.names]
        self.binders += [f"(«{it}» : Name)" for it in self.names]
        self.binders += [f"(«{it}» : Term)" for it in others]
        for condition in conditions:
            self.assume(condition)
        # A name that only the right side has differs from all that the left side mentions.
        for fresh in (name for name in self.names if name not in variables(left)):
            self.hypotheses += [self.independent(it, fresh) for it in variables(left)]
            if "'field'" in repr(left):
                self.hypotheses.append(f"frame.Independent «{fresh}»")
        new = self.meaning(right)
        if left[0] == "sample" and keyword == "to":
            claim = f"Samples {new} {self.meaning(left[1])}"
        elif keyword == "to":
            claim = f"{'Narrows' if left[0] in SETS else 'Refines'} {new} {self.meaning(left)}"
        else:
            claim = f"{new} = {self.meaning(left)}"
        premises = "".join(f"{one} →\n    " for one in self.hypotheses)
        self.statement = f"∀ {' '.join(self.binders)},\n    {premises}∀ env : Env Value, {claim}"


def read(path: Path) -> list[Rule]:
    forms = [terms(line) for line in lines(path.parent / "common.forms")]
    text = "".join(f"{line}\n" for line in lines(path))
    rules = []
    while text:
        match = RULE.match(text)
        if not match:
            raise RuleError(f"{path.name}: no rule starts at `{text.splitlines()[0]}`")
        name, source, tests, keyword, target = match.groups()
        try:
            [left], [right] = (
                [expanded(it, forms, {}) for it in terms(side)] for side in (source, target)
            )
            conditions = [
                [expanded(it, forms, {}) for it in terms(line)[1:]] for line in tests.splitlines()
            ]
            rule = Rule(name, path.name, names(["", left, right]))
            rule.state(left, conditions, keyword, right)
        except (KeyError, ValueError) as error:
            raise RuleError(f"{path.name}: rule {name}: the proofs do not know {error}") from error
        rules.append(rule)
        text = text[match.end() :]
    return rules


def statements(rules: list[Rule]) -> str:
    start = "import Symcheck.Rules.Claims\nnamespace Symcheck.Statement\nopen Meaning Rules\n"
    return f"{start}set_option linter.unusedVariables false\n" + "".join(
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

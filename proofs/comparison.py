"""Compares the values of expressions in the Lean semantics with those of `symcheck eval`."""

from __future__ import annotations

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

SPEC = Path(__file__).parent / "Symcheck/Compare/Words.tla"

# Defined expressions are evaluated this many at a time, as one tuple.
BATCH = 50

# A run in which nearly all are defined, or nearly none, says little.
LEAST_SHARE = 0.2


class Case(NamedTuple):
    """A line printed by `Symcheck/Compare/Cases.lean`."""

    text: str
    # None where it is undefined.
    value: object
    reached: list[str]


def evaluate(symcheck: str, text: str) -> object:
    """The value, None for an evaluation error, or else the whole output, which equals no value."""
    command = [symcheck, "eval", "--json", "--", text, str(SPEC)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    try:
        answer = json.loads(result.stdout)
    except json.JSONDecodeError:
        return result.stdout + result.stderr
    return None if answer["outcome"] == "eval-error" else answer.get("value", result.stdout)


def plain(itf: object) -> object:
    """Every function as its pairs, since the form it is written in depends on those beside it."""
    if isinstance(itf, list):
        return [[{"#bigint": str(key)}, plain(item)] for key, item in enumerate(itf, 1)]
    if not isinstance(itf, dict) or "#bigint" in itf:
        return itf
    if "#set" in itf:
        return {"#set": [plain(item) for item in itf["#set"]]}
    pairs = itf["#map"] if "#map" in itf else itf.items()
    return [[plain(key), plain(item)] for key, item in pairs]


def disagreements(symcheck: str, batch: list[Case]) -> list[str]:
    if len(batch) > 1:
        together = f"<<{', '.join(case.text for case in batch)}>>"
        if plain(evaluate(symcheck, together)) == plain([case.value for case in batch]):
            return []
    return [
        f"the evaluators disagree on {case.text}\n"
        f"  Lean:     {json.dumps(case.value)}\n  symcheck: {json.dumps(actual)}"
        for case in batch
        if plain(actual := evaluate(symcheck, case.text)) != plain(case.value)
    ]


def compare(symcheck: str, lines: list[str]) -> list[str]:
    """Prints the figures of the run, and returns what is wrong with it."""
    operators: list[str] = json.loads(lines[0])
    cases = list({line: Case(*json.loads(line)) for line in lines[1:]}.values())
    defined = [case for case in cases if case.value is not None]
    undefined = [case for case in cases if case.value is None]
    batches = [defined[start : start + BATCH] for start in range(0, len(defined), BATCH)]
    with ThreadPoolExecutor(2) as pool:
        singles = [[case] for case in undefined]
        found = pool.map(lambda batch: disagreements(symcheck, batch), batches + singles)
        faults = [fault for batch in found for fault in batch]

    print(f"{len(cases)} distinct expressions compared, {len(undefined)} of them undefined")
    # The end of a CASE is never defined.
    reached = {operator for case in defined for operator in case.reached}
    reached |= {"CASE" for case in undefined if "CASE" in case.reached}
    if missed := [operator for operator in operators if operator not in reached]:
        faults.append(f"too few expressions to reach {', '.join(missed)}")
    if min(len(defined), len(undefined)) < LEAST_SHARE * len(cases):
        faults.append("too few expressions are defined, or too few undefined")
    return faults

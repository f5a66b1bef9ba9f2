"""How each checker is asked the same question, and how its answer is read.

The question: do the configuration's invariants and properties hold in all behaviours of at most
`length` steps? Deadlock is left out, as Apalache reports it only when every behaviour is stuck.
"""

from __future__ import annotations

import json
import re
import shutil
import tempfile
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

import measure
from families import Family
from measure import Process


@dataclass(frozen=True)
class Answer:
    outcome: str
    trace_states: int | None = None
    distinct: int | None = None


@dataclass(frozen=True)
class Result:
    process: Process
    # None after a timeout or a failure.
    answer: Answer | None


# For one family: by checker's name, then by size.
Series = dict[str, dict[int, Result]]


@dataclass(frozen=True)
class Checker(ABC):
    name: str
    command: tuple[str, ...]

    def takes(self, family: Family) -> bool:
        return True

    @abstractmethod
    def prepare(self, family: Family, size: int, folder: Path) -> list[str]:
        """Writes the model beside the copy of the spec, and returns the arguments."""

    @abstractmethod
    def read(self, process: Process, folder: Path) -> Answer | None:
        """None where the process gave no verdict."""

    def check(self, family: Family, size: int, timeout: float) -> Result:
        with tempfile.TemporaryDirectory(prefix="symcheck-bench-") as scratch:
            folder = Path(scratch)
            for module in family.path.parent.glob("*.tla"):
                shutil.copy(module, folder)
            arguments = self.prepare(family, size, folder)
            process = measure.run([*self.command, *arguments], folder, timeout)
            return Result(process, None if process.timed_out else self.read(process, folder))


def write_module(folder: Path, lines: list[str]) -> None:
    text = "\n".join(["---- MODULE Bench ----", *lines, "====", ""])
    (folder / "Bench.tla").write_text(text, encoding="utf-8")


def write_configuration(folder: Path, text: str) -> None:
    (folder / "Bench.cfg").write_text(text, encoding="utf-8")


class Symcheck(Checker):
    def prepare(self, family: Family, size: int, folder: Path) -> list[str]:
        write_configuration(folder, family.configuration(size))
        options = f"--config Bench.cfg --length {family.length} --no-deadlock --workers 1 --json"
        return [*options.split(), family.path.name]

    def read(self, process: Process, folder: Path) -> Answer | None:
        if process.status not in (0, 12):
            return None
        answer = json.loads(process.stdout)
        if "trace" in answer:
            return Answer(answer["outcome"], trace_states=len(answer["trace"]["states"]))
        return Answer(answer["outcome"], distinct=answer["stats"].get("distinct"))


class Tlc(Checker):
    def prepare(self, family: Family, size: int, folder: Path) -> list[str]:
        # Initial states have level 1, so this takes exactly `length` steps. Unlike a CONSTRAINT,
        # it generates and checks nothing beyond the bound. It needs a single worker: with more,
        # a state may first be found by a longer path, and its successors be cut off.
        bounded = f'BoundedNext == TLCGet("level") <= {family.length} /\\ Next'
        write_module(folder, [f"EXTENDS {family.name}, Naturals, TLC", bounded])
        write_configuration(folder, family.configuration(size, "BoundedNext"))
        return ["-tool", "-deadlock", "-workers", "1", "Bench.tla"]

    def read(self, process: Process, folder: Path) -> Answer | None:
        if process.status == 12:
            states = re.findall(r"STARTMSG 221[67]:", process.stdout)
            return Answer("safety-violated", trace_states=len(states))
        counts = re.findall(r"([\d,]+) distinct states found", process.stdout)
        if process.status == 0 and counts:
            return Answer("ok", distinct=int(counts[-1].replace(",", "")))
        return None


class Apalache(Checker):
    def takes(self, family: Family) -> bool:
        return bool(family.variables)

    def prepare(self, family: Family, size: int, folder: Path) -> list[str]:
        lines = [
            f"{keyword}\n    \\* @type: {annotation};\n    {name}"
            for keyword, types in (("CONSTANT", family.constants), ("VARIABLE", family.variables))
            for name, annotation in types.items()
        ]
        write_module(folder, [*lines, f"INSTANCE {family.name}"])
        write_configuration(folder, family.configuration(size))
        options = f"--config=Bench.cfg --length={family.length} --no-deadlock --out-dir=out"
        return ["check", *options.split(), *family.apalache_options, "Bench.tla"]

    def read(self, process: Process, folder: Path) -> Answer | None:
        if process.status == 0 and "The outcome is: NoError" in process.stdout:
            return Answer("ok")
        # Apalache does not promise a shortest trace, so there is no length to compare.
        return Answer("safety-violated") if process.status == 12 else None


def faults(family: Family, results: dict[str, Result]) -> list[str]:
    """What is wrong with the checkers' results at one size."""
    found = []
    for name, result in results.items():
        process = result.process
        if result.answer is None and not process.timed_out:
            output = (process.stdout + process.stderr).strip()[-1500:]
            found.append(f"{name} gave no verdict (exit status {process.status}):\n{output}")
    answers = {name: result.answer for name, result in results.items() if result.answer}
    outcomes = {name: answer.outcome for name, answer in answers.items()}
    if set(outcomes.values()) - {family.outcome}:
        found.append(f"the verdict should be {family.outcome}: {outcomes}")
    for what, figures in (
        ("trace lengths", {name: answer.trace_states for name, answer in answers.items()}),
        ("counts of distinct states", {name: answer.distinct for name, answer in answers.items()}),
    ):
        given = {name: figure for name, figure in figures.items() if figure is not None}
        if len(set(given.values())) > 1:
            found.append(f"the {what} differ: {given}")
    return found

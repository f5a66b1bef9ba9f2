"""The results as Markdown."""

from __future__ import annotations

import re

from checkers import Result, Series
from families import Family

SECONDS_PER_UNIT = {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1.0}
FIELDS = ("cells", "gates", "clauses", "queries", "encoding", "sending", "solving")


def table(header: list[str], rows: list[list[str]], text_columns: int) -> str:
    rule = ["---"] * text_columns + ["---:"] * (len(header) - text_columns)
    escaped = ([cell.replace("|", "\\|") for cell in row] for row in (header, rule, *rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in escaped)


def duration(seconds: float) -> str:
    return f"{seconds:.{3 if seconds < 0.1 else 2 if seconds < 10 else 1}f} s"


def cost(result: Result | None, timeout: float) -> str:
    if result is None:
        return "-"
    if result.answer is None:
        return f"> {timeout:g} s" if result.process.timed_out else "failed"
    return f"{duration(result.process.seconds)}, {result.process.megabytes:,.0f} MB"


def verdicts(results: list[Result]) -> str:
    answers = [result.answer for result in results if result.answer]
    outcomes = " / ".join(sorted({answer.outcome for answer in answers})) or "-"
    steps = sorted({answer.trace_states - 1 for answer in answers if answer.trace_states})
    return f"{outcomes} in {' / '.join(map(str, steps))} steps" if steps else outcomes


def states(results: list[Result]) -> str:
    counts = {result.answer.distinct for result in results if result.answer}
    return " / ".join(f"{count:,}" for count in sorted(filter(None, counts))) or "-"


def comparison(measured: list[tuple[Family, Series]], names: list[str], timeout: float) -> str:
    rows = []
    for family, series in measured:
        for size in family.sizes:
            results = {name: runs[size] for name, runs in series.items() if size in runs}
            if not results:
                break
            costs = [cost(results.get(n), timeout) if n in series else "n/a" for n in names]
            present = list(results.values())
            question = [family.name, f"{family.axis} = {size}"]
            rows.append([*question, verdicts(present), str(family.length), states(present), *costs])
    return table(["Spec", "Size", "Verdict", "Length", "States", *names], rows, text_columns=3)


def logged_figures(log: str) -> dict[str, str]:
    """The circuit's size and the times, by name, from the line that `symcheck -v` logs."""
    line = next((line for line in log.splitlines() if " gates=" in line), "")
    return {
        name: duration(float(number) * SECONDS_PER_UNIT[unit]) if unit else f"{float(number):,.0f}"
        for name, number, unit in re.findall(r"(\w+)=([\d.]+)(ns|µs|ms|s)?(?!\S)", line)
    }


def profile(rows: list[list[str]]) -> str:
    fields = [name.capitalize() for name in FIELDS]
    return table(["Managers", "Length", *fields, "Whole process"], rows, text_columns=0)

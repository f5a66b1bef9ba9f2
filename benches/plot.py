"""The results as an SVG: one panel for each family, time on a logarithmic scale."""

from __future__ import annotations

import math
from html import escape

from checkers import Series
from families import Family

COLUMNS = 3
PANEL_WIDTH, PANEL_HEIGHT = 300, 215
LEFT, RIGHT, TOP, BOTTOM = 56, 14, 30, 46
HEADER = 62
INSET = 14
INK, MUTED, GRID = "#1f2328", "#59636e", "#e1e4e8"

# Okabe and Ito's colours, each with a shape, so that the lines differ without colour too.
STYLES = {
    "Symbolic": ("#0072b2", "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z"),
    "Explicit": ("#009e73", "m-3.5-3.5h7v7h-7z"),
    "TLC": ("#e69f00", "m0-5l4.5 8h-9z"),
    "Apalache": ("#cc79a7", "m0-5l5 5l-5 5l-5-5z"),
}

Point = tuple[float, float]


def text(at: Point, words: str, anchor: str = "start", colour: str = MUTED, more: str = "") -> str:
    place = f'x="{at[0]:.1f}" y="{at[1]:.1f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{colour}"{more}>{escape(words)}</text>'


def line(start: Point, end: Point, colour: str, width: float = 1, dashed: bool = False) -> str:
    path = f"M{start[0]:.1f} {start[1]:.1f}L{end[0]:.1f} {end[1]:.1f}"
    dashes = ' stroke-dasharray="3 3"' if dashed else ""
    return f'<path d="{path}" stroke="{colour}" stroke-width="{width}"{dashes}/>'


def marker(at: Point, colour: str, shape: str, hollow: bool = False) -> str:
    paint = f'fill="{"#fff" if hollow else colour}" stroke="{colour}" stroke-width="1.3"'
    return f'<path d="M{at[0]:.1f} {at[1]:.1f}{shape}" {paint}/>'


def panel(family: Family, series: Series, lowest_power: int, timeout: float) -> list[str]:
    right, bottom = PANEL_WIDTH - RIGHT, PANEL_HEIGHT - BOTTOM
    first, last = family.sizes[0], family.sizes[-1]
    highest = math.log10(timeout)

    def x(size: int) -> float:
        return LEFT + INSET + (size - first) / max(last - first, 1) * (right - LEFT - 2 * INSET)

    def y(seconds: float) -> float:
        share = (math.log10(seconds) - lowest_power) / (highest - lowest_power)
        return bottom - share * (bottom - TOP)

    parts = [
        text((LEFT, TOP - 13), family.name, colour=INK, more=' font-weight="bold"'),
        text((right, TOP - 13), f"length {family.length}", "end"),
        text(((LEFT + right) / 2, bottom + 32), family.axis, "middle"),
    ]
    for power in range(lowest_power, math.floor(highest) + 1):
        seconds = 10.0**power
        label = f"{seconds:g} s" if power >= 0 else f"{seconds * 1000:g} ms"
        parts.append(line((LEFT, y(seconds)), (right, y(seconds)), GRID))
        parts.append(text((LEFT - 6, y(seconds) + 4), label, "end"))
    parts.append(line((LEFT, TOP), (right, TOP), MUTED, dashed=True))
    parts.append(line((LEFT, bottom), (right, bottom), MUTED))
    for size in family.sizes:
        parts.append(line((x(size), bottom), (x(size), bottom + 4), MUTED))
        parts.append(text((x(size), bottom + 17), str(size), "middle"))

    markers = []
    for name, runs in series.items():
        colour, shape = STYLES[name]
        previous = None
        for size, result in runs.items():
            late = result.process.timed_out
            if result.answer is None and not late:
                continue
            point = (x(size), y(min(result.process.seconds, timeout)))
            if previous:
                parts.append(line(previous, point, colour, 1.8, dashed=late))
            markers.append(marker(point, colour, shape, hollow=late))
            previous = point
    return parts + markers


def legend(names: list[str], timeout: float) -> list[str]:
    title = "Wall time of the whole process, on a logarithmic scale"
    parts = [text((LEFT, 24), title, colour=INK, more=' font-size="15" font-weight="bold"')]
    x = LEFT + 5
    for name in names:
        parts += [marker((x, 44), *STYLES[name]), text((x + 10, 48), name, colour=INK)]
        x += 88
    parts.append(marker((x, 44), MUTED, STYLES["Symbolic"][1], hollow=True))
    return [*parts, text((x + 10, 48), f"stopped after {timeout:g} s")]


def draw(measured: list[tuple[Family, Series]], names: list[str], timeout: float) -> str:
    fastest = min(
        result.process.seconds
        for _, series in measured
        for runs in series.values()
        for result in runs.values()
    )
    lowest_power = math.floor(math.log10(min(fastest, timeout / 10)))
    # The legend needs the width of two panels.
    width = PANEL_WIDTH * max(2, min(COLUMNS, len(measured)))
    height = HEADER + PANEL_HEIGHT * math.ceil(len(measured) / COLUMNS)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" role="img">',
        "<title>Time to check each spec as it grows</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        *legend(names, timeout),
    ]
    for index, (family, series) in enumerate(measured):
        row, column = divmod(index, COLUMNS)
        place = f"translate({column * PANEL_WIDTH} {HEADER + row * PANEL_HEIGHT})"
        parts += [f'<g transform="{place}">', *panel(family, series, lowest_power, timeout), "</g>"]
    return "\n".join([*parts, "</svg>", ""])

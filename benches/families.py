"""What is measured: the specs, their sizes and their lengths."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Family:
    """A spec in specs/ with one constant that grows. The others stay as in its configuration."""

    spec: str
    constant: str
    sizes: tuple[int, ...]
    length: int = 6
    # With a prefix, size n means n model values; with "", the set 1..n; with None, the number n.
    prefix: str | None = None
    outcome: str = "ok"
    # Apalache's types for all constants and variables, where they alone let it check the spec.
    constants: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    apalache_options: tuple[str, ...] = ()

    @property
    def path(self) -> Path:
        return ROOT / "specs" / f"{self.spec}.tla"

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def axis(self) -> str:
        return self.constant if self.prefix is None else f"|{self.constant}|"

    def shrunk(self) -> Family:
        return replace(self, sizes=self.sizes[:QUICK_SIZES], length=min(self.length, QUICK_LENGTH))

    def configuration(self, size: int, next_action: str = "Next") -> str:
        value = str(size)
        if self.prefix is not None:
            value = "{" + ", ".join(f"{self.prefix}{i + 1}" for i in range(size)) + "}"
        text = self.path.with_suffix(".cfg").read_text(encoding="utf-8")
        for line, replacement in (
            (rf" +{self.constant} = .*", f"    {self.constant} = {value}"),
            ("SPECIFICATION Spec", f"INIT Init\nNEXT {next_action}"),
        ):
            text, count = re.subn(f"^{line}$", replacement, text, flags=re.MULTILINE)
            if count != 1:
                raise SystemExit(f"{self.spec}.cfg needs exactly one line that matches {line!r}")
        return text


TWO_PHASE = Family(
    "two-phase/TwoPhase",
    "RM",
    (2, 4, 7, 14),
    length=8,
    prefix="r",
    constants={"RM": "Set(Str)"},
    variables={
        "status": "Str -> Str",
        "verdict": "Str",
        "tally": "Set(Str)",
        "network": "Set([kind: Str, from: Str, outcome: Str])",
    },
    # Only Apalache's older type system lets one set hold records with different fields.
    apalache_options=("--features=no-rows",),
)

FAMILIES = (
    TWO_PHASE,
    Family("paxos/Paxos", "Acceptors", (3, 4, 5), length=10, prefix="a"),
    Family("replicated-log/ReplicatedLog", "Servers", (2, 3, 4), prefix="s"),
    Family(
        "ticket-lock/TicketLock",
        "N",
        (2, 4, 8, 12),
        constants={"N": "Int"},
        variables={
            "pc": "Int -> Str",
            "ticket": "Int -> Int",
            "dispenser": "Int",
            "serving": "Int",
        },
    ),
    # Apalache refuses this configuration, which replaces an operator that has parameters.
    Family("ticket-lock/TicketLockBroken", "N", (2, 6, 10, 14), outcome="safety-violated"),
    Family(
        "philosophers/Philosophers",
        "N",
        (3, 8, 16),
        constants={"N": "Int"},
        variables={"holder": "Int -> Int"},
    ),
    Family(
        "ring-election/RingElection",
        "N",
        (3, 4, 5, 6),
        constants={"N": "Int"},
        variables={"id": "Int -> Int", "role": "Int -> Str", "inbox": "Int -> Set(Int)"},
    ),
    Family("ref-count/RefCount", "Threads", (4, 8, 12), prefix="t"),
    Family("bank/Bank", "MaxAmount", (1, 2, 4)),
    Family("cache/Cache", "Clients", (1, 2, 3), prefix="c"),
    Family("alternating-bit/AlternatingBit", "Data", (2, 4, 8), length=10, prefix="d"),
    Family("bridge/Bridge", "Walkers", (6, 8, 10), length=7, prefix=""),
)

# Between them: a spec that holds, one that does not, and every kind of generated module.
QUICK = ("TwoPhase", "TicketLockBroken")
QUICK_SIZES = 2
# Just enough to reach the bug in TicketLockBroken.
QUICK_LENGTH = 6

# The sizes and lengths at which two-phase commit's time is split into encoding and solving.
PROFILE_SIZES = (3, 7)
PROFILE_LENGTHS = (10, 100)

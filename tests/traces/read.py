"""Reads a trace with every kind of value through itf-py. Usage: read.py SYMCHECK"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from itf_py import trace_from_json  # type: ignore[import-untyped]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "kinds.itf.json")
        spec = Path(__file__).with_name("Kinds.tla")
        done = subprocess.run(
            [sys.argv[1], spec, "--trace", file], capture_output=True, check=False
        )
        assert done.returncode == 11, done
        first, last = (
            state.values for state in trace_from_json(json.loads(file.read_text())).states
        )
    assert type(first["mode"]).__name__ == "Idle"
    assert type(last["mode"]).__name__ == "Busy"
    assert last["mode"].since == (0, False)
    assert (dict(first["names"]), dict(last["names"])) == ({}, {1: "one"})
    assert (dict(first["owners"]), dict(last["owners"])) == ({}, {"n1": {"x"}})
    assert dict(last["load"]) == {"a": 1, "b": 0}
    assert last["pair"] == (1, True)
    assert (last["queue"][0].to, dict(last["queue"][0].paths)) == ("n1", {"a/b": -1})
    assert last["big"] == {2**70}


if __name__ == "__main__":
    main()

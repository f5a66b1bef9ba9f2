"""Wall time and peak memory of a whole process."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024
# Runs this short are dominated by noise, and cheap to repeat.
REPEAT_BELOW_SECONDS = 0.5


@dataclass(frozen=True)
class Process:
    seconds: float
    megabytes: float
    timed_out: bool
    status: int
    stdout: str
    stderr: str


def kill_group(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)


def run_once(command: list[str], folder: Path, timeout: float) -> Process:
    with (
        tempfile.TemporaryFile("w+", errors="replace") as stdout,
        tempfile.TemporaryFile("w+", errors="replace") as stderr,
    ):
        started = time.monotonic()
        # The peers are often shell scripts around a JVM, so a timeout must end the whole group.
        child = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, "TMPDIR": str(folder), "NO_COLOR": "1"},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        alarm = threading.Timer(timeout, kill_group, (child.pid,))
        alarm.start()
        try:
            _, status, usage = os.wait4(child.pid, 0)
        except KeyboardInterrupt:
            kill_group(child.pid)
            raise
        finally:
            alarm.cancel()
        seconds = time.monotonic() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        return Process(
            seconds=seconds,
            megabytes=usage.ru_maxrss * MAXRSS_UNIT / 2**20,
            timed_out=child.returncode == -signal.SIGKILL and seconds >= timeout,
            status=child.returncode,
            stdout=stdout.read(),
            stderr=stderr.read(),
        )


def run(command: list[str], folder: Path, timeout: float) -> Process:
    """One run, or the middle of three where the first is short."""
    first = run_once(command, folder, timeout)
    if first.timed_out or first.seconds >= REPEAT_BELOW_SECONDS:
        return first
    runs = [first, run_once(command, folder, timeout), run_once(command, folder, timeout)]
    return sorted(runs, key=lambda process: process.seconds)[1]


def memory_floor() -> float:
    """The least that can be measured: Linux starts a child's peak at that of its parent."""
    return run_once(["true"], Path.cwd(), timeout=10).megabytes

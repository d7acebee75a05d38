"""Runs and times processes, and keeps every run's figures in docs/performance.json."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

FIGURES = Path("docs/performance.json")


class Figures:
    """By title, the figures of each run. A title that several parts need is measured once."""

    def __init__(self, runs: int = 0) -> None:
        self.runs = runs
        self.all: dict[str, Any] = json.loads(FIGURES.read_text()) if FIGURES.exists() else {}
        self.fresh: set[str] = set()

    def __call__(self, title: str, figure: str = "seconds") -> float:
        """The median over the runs."""
        return float(statistics.median(self.all[title][figure]))

    def put(self, title: str, figures: dict[str, Any]) -> None:
        self.all[title] = figures
        self.fresh.add(title)
        lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in self.all.items()]
        FIGURES.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        print(f"  {title}: {figures}", flush=True)

    def time(
        self,
        title: str,
        *command: object,
        each: Callable[[], dict[str, float]] = dict,
        once: Callable[[], dict[str, float]] = dict,
        **variables: str,
    ) -> None:
        """Times a command. `each` gives more figures after every run, and `once` after the last."""
        if title in self.fresh:
            return
        found: dict[str, list[float]] = {}
        for run in range(self.runs):
            start = time.perf_counter()
            said = answer(*command, **variables)
            seconds = time.perf_counter() - start - said.pop("scoring", 0)
            more = each() | (once() if run == self.runs - 1 else {})
            for name, value in ({"seconds": seconds} | said | more).items():
                found.setdefault(name, []).append(float(f"{value:.5g}"))
        self.put(title, found)


def call(*command: object, **variables: str) -> str:
    """What a command prints, or if that is nothing, what it says on standard error."""
    words = [str(word) for word in command]
    ended = subprocess.run(
        words, env=os.environ | variables, capture_output=True, text=True, check=False
    )
    if ended.returncode != 0:
        sys.exit(f"{' '.join(words)} failed:\n{ended.stderr[-2000:]}")
    return ended.stdout.strip() or ended.stderr


def answer(*command: object, **variables: str) -> dict[str, Any]:
    """The JSON object on a command's last line, if there is one."""
    last = call(*command, **variables).rpartition("\n")[2]
    return json.loads(last) if last.startswith("{") else {}


def verdict(what: str, ratio: float, least: float = 0, most: float = float("inf")) -> None:
    target = f"at least {least}" if least else f"at most {most}"
    print(f"    {what}: {ratio:.2f} ({target}, {'met' if least <= ratio <= most else 'MISSED'})")

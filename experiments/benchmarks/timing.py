"""Timing contestants side by side, and printing the result."""

import gc
import os
import re
import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

# The folder that holds datasets/ with its manifest.csv.
SHARED = Path(os.environ.get("TREELAB_SHARED", Path(__file__).parents[3] / "shared"))


def race(contestants: Mapping[str, Callable[[], object]], repeats: int) -> dict[str, float]:
    """Each contestant's median seconds, running them in turns. Warm them up first."""
    times: dict[str, list[float]] = {name: [] for name in contestants}
    for _ in range(repeats):
        for name, run in contestants.items():
            gc.collect()
            start = time.perf_counter()
            run()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def resident_bytes(field: str) -> int:
    """From Linux's record of this process: VmRSS is the memory now, and VmHWM its peak."""
    return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) * 1024


def markdown(header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    names = list(header)
    lines: list[Iterable[object]] = [names, ["---"] * len(names), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)

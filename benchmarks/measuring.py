"""Timers and table rows. A benchmark runs inside Blender: python3 tools/blender.py benchmarks/NAME.py"""

import time
from collections.abc import Callable


def print_row(*cells: object) -> None:
    """Prints a row of a Markdown table."""
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"\n| {' | '.join(texts)} |", flush=True)


def seconds(call: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    """Times a call."""
    start = clock()
    call()
    return clock() - start


def cpu_seconds(call: Callable[[], object]) -> float:
    """Times a call by the processor, so that other work on the machine does not count."""
    return seconds(call, time.process_time)

"""Long work is a generator that yields the share done and returns its result."""

from collections.abc import Generator
from typing import TypeVar

T = TypeVar("T")
Work = Generator[float, None, T]


def finish(work: Work[T]) -> T:
    """Runs work straight through."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value


def stage(work: Work[T], start: float, stop: float) -> Work[T]:
    """Runs work as the part of a larger job that lies between two shares."""
    try:
        while True:
            yield start + (stop - start) * next(work)
    except StopIteration as end:
        return end.value
    finally:
        work.close()

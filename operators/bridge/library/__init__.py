"""The library of takes, and new motion from it."""

from collections.abc import Callable

# Each module that keeps what it has worked out adds the way to drop it, for when another file is loaded.
FORGETTERS: list[Callable[[], None]] = []

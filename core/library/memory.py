"""Keeps what was costly to make, up to a size."""

from collections.abc import Hashable
from typing import Any

from ..clip import Clip

OVERHEAD = 1.5  # times the size of its clip that a value counts for, with what is worked out of it


class ClipCache:
    """A cache that drops what was used longest ago. The last two things stay, however large."""

    def __init__(self, most_bytes: float) -> None:
        self.most, self._items, self._total = most_bytes, dict[Hashable, tuple[Any, int]](), 0

    def get(self, key: Hashable) -> Any:
        """Returns the value under a key, or None."""
        if key not in self._items:
            return None
        self._items[key] = self._items.pop(key)
        return self._items[key][0]

    def keep(self, key: Hashable, value: Any, clip: Clip) -> Any:
        """Stores and returns a value, whose size is judged by the clip that it is made of."""
        size = int(OVERHEAD * (clip.rotations.nbytes + clip.offsets.nbytes))
        self._total += size - self._items.pop(key, (None, 0))[1]
        self._items[key] = value, size
        while self._total > self.most and len(self._items) > 2:
            self._total -= self._items.pop(next(iter(self._items)))[1]
        return value

    def clear(self) -> None:
        """Forgets everything."""
        self._items.clear()
        self._total = 0

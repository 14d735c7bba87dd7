"""The bound on everything that is remembered about sessions."""

from collections import OrderedDict
from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")

MAX_SESSIONS = 128


class Recent(OrderedDict[K, V]):
    """Keeps the entries that were set or fetched last."""

    def __init__(self, limit: int, dropped: Callable[[V], object] = lambda value: None) -> None:
        super().__init__()
        self._limit, self._dropped = limit, dropped

    def __setitem__(self, key: K, value: V) -> None:
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > self._limit:
            self._dropped(self.popitem(last=False)[1])

    def fetch(self, key: K, make: Callable[[], V]) -> V:
        self[key] = self[key] if key in self else make()
        return self[key]

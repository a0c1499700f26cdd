"""A cache that threads can share, with a limit in bytes."""

import sys
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from cachetools import LRUCache
from torch import Tensor, nn

Value = TypeVar("Value")


def bytes_of(value: object) -> int:
    """Return about how much memory the value holds. Arrays that share memory count once, and a model not at all."""
    sizes: dict[int, int] = {}
    unseen = [value]
    while unseen:
        if id(each := unseen.pop()) in sizes or isinstance(each, nn.Module) or callable(each):
            continue
        sizes[id(each)] = sys.getsizeof(each) + getattr(each, "may_grow", 0)
        if isinstance(each, Tensor):
            sizes[each.untyped_storage().data_ptr()] = each.untyped_storage().nbytes()
        elif isinstance(each, np.ndarray):
            unseen.append(each.base)
        elif isinstance(each, dict):
            unseen += each.values()
        elif isinstance(each, list | tuple):
            unseen += each
        elif hasattr(each, "__dict__"):
            unseen.append(vars(each))
    return sum(sizes.values())


class SharedCache:
    """A cache that drops what was used longest ago. A value larger than the whole cache is not kept."""

    def __init__(self, most_bytes: float, most_values: int) -> None:
        self._least_size = int(most_bytes // most_values)
        self._kept = LRUCache[Hashable, tuple[Any, int]](most_bytes, getsizeof=lambda entry: entry[1])
        self._making = WeakValueDictionary[Hashable, Any]()
        self._lock = threading.Lock()

    def find(self, key: Hashable) -> Any:
        """Return the value, or None."""
        with self._lock:
            return self._kept.get(key, (None, 0))[0]

    def keep(self, key: Hashable, value: Value) -> Value:
        if (size := max(bytes_of(value), self._least_size)) <= self._kept.maxsize:
            with self._lock:
                self._kept[key] = value, size
        return value

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Return the value, made now if it is not kept. When a whole class asks for it at once, it is made once."""
        with self._lock:
            making = self._making.setdefault(key, threading.Lock())
        with making:
            found = self.find(key)
            return self.keep(key, make()) if found is None else found

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()

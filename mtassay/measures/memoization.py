"""Memoization of intermediate results that several measures share."""

from collections.abc import Callable
from threading import RLock
from typing import Any, Self


class Memoizer:
    """A base class that caches the results of functions applied to the instance. It is thread-safe."""

    def __init__(self) -> None:
        self._results: dict[Any, Any] = {}
        self._lock = RLock()

    def get_or_compute[T](self, compute: Callable[[Self], T]) -> T:
        with self._lock:
            if compute not in self._results:
                self._results[compute] = compute(self)
            return self._results[compute]

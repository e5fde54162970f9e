"""Just-in-time compilation of kernels with Numba: on first use, cached on disk, and releasing the GIL."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from mtassay.measures.kernel_cache import enable_disk_cache

F = TypeVar("F", bound=Callable[..., Any])

# Passing a constant as `as_int64(25)` prevents Numba from compiling a specialization for the literal 25.
as_int64 = cast(Callable[[int], int], np.int64)
# Indexing with `as_uint64(i)` lets Numba omit the negative-index check on each access.
as_uint64 = cast(Callable[[int], int], np.uint64)


def compile_kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile `function` with Numba. Only a change to the kernel's own source file invalidates its cache."""
    kernel = numba.njit(nogil=True, error_model="numpy")(function)
    enable_disk_cache(kernel, function)
    return cast(F, kernel)


class _FirstCompilationListener(event.Listener):
    def __init__(self, callback: Callable[[], None]) -> None:
        self._pending_callbacks = [callback]

    def on_start(self, event: event.Event) -> None:
        if self._pending_callbacks:
            self._pending_callbacks.pop()()

    def on_end(self, event: event.Event) -> None:
        pass


def on_first_compilation(callback: Callable[[], None]) -> None:
    """Call `callback` once, when the first kernel that is not in the cache starts to compile."""
    event.register("numba:compile", _FirstCompilationListener(callback))

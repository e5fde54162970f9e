"""The location of the kernels' disk cache, chosen for each kernel without changing Numba's global configuration.

It is the first usable one of `$NUMBA_CACHE_DIR`, the source's `__pycache__`, the user's cache directory and a per-user
temporary directory. Loading a cached kernel executes its contents, so no other user may have write access to the last
two.
"""

import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import caching
from numba.misc.appdirs import AppDirs


def enable_disk_cache(kernel: Any, function: Callable[..., Any]) -> None:
    """Cache `kernel`, compiled from `function`, on disk. With no usable location, each process compiles it again."""
    with suppress(RuntimeError):  # "no locator available"
        kernel._cache = _KernelCache(function)


@cache
def _find_private_directory() -> Path | None:
    candidates = [Path(AppDirs("mtassay", appauthor=False).user_cache_dir)]
    if sys.platform != "win32":  # on Windows, the mode does not show who can write to a temporary directory
        candidates.append(Path(os.environ.get("TMPDIR") or "/tmp", f"mtassay-kernels-{os.geteuid()}"))
    # Without a home directory, the first candidate starts with a literal "~".
    for candidate in filter(Path.is_absolute, candidates):
        with suppress(OSError):
            candidate.mkdir(0o700, parents=True, exist_ok=True)
            directory = candidate.parent.resolve() / candidate.name
            if _is_private(directory) and os.access(directory, os.W_OK):
                return directory
    return None


def _is_private(directory: Path) -> bool:
    """Return whether only this user and root can access `directory`, or replace it by renaming one of its parents."""
    if sys.platform == "win32":
        return True  # it is inside the user's profile
    status = directory.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid() or status.st_mode & 0o077:
        return False
    return all(
        parent.st_uid in (0, os.geteuid()) and (parent.st_mode & stat.S_ISVTX or not parent.st_mode & 0o022)
        for parent in map(Path.stat, directory.parents)
    )


class _PrivateCacheLocator(caching.InTreeCacheLocator):
    def get_cache_path(self) -> str:
        if not (directory := _find_private_directory()):
            raise PermissionError("No private cache directory is writable.")  # Numba then skips this locator
        return str(directory / self.get_suitable_cache_subpath(self._py_file))


class _KernelCacheImpl(caching.CompileResultCacheImpl):
    _locator_classes = [caching.UserProvidedCacheLocator, caching.InTreeCacheLocator, _PrivateCacheLocator]  # noqa: RUF012


class _KernelCache(caching.FunctionCache):
    _impl_class = _KernelCacheImpl

"""Cache query results until their underlying data changes. Callers must not mutate cached results."""

from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from functools import lru_cache
from inspect import signature
from pathlib import Path
from threading import Condition
from typing import Any, cast

import cachetools
import cachetools.keys

from mtassay.measures.metrics import METRICS

MAX_CACHE_BYTES = 1_200_000_000
_SIZE_SAMPLE_COUNT = 20


def _estimate_size(value: Any) -> int:
    """Return the approximate size of `value` in bytes."""
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    if isinstance(value, str):
        return 60 + len(value)
    if is_dataclass(value):
        return sum(map(_estimate_size, vars(value).values()))
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple) and value:
        sample = value[:: max(1, len(value) // _SIZE_SAMPLE_COUNT)]
        return len(value) * (8 + sum(map(_estimate_size, sample)) // len(sample))
    return 32


# Each entry's size includes a fixed overhead for its key, which bounds the number of small results.
_result_cache: cachetools.LRUCache[Any, Any] = cachetools.LRUCache(
    MAX_CACHE_BYTES, lambda value: 50_000 + _estimate_size(value)
)
_cache_condition = Condition()


@lru_cache(maxsize=1000)
def _evict_stale_entries(namespace: tuple[Path | None, int, str], revision: str) -> None:
    """Evict the entries of `namespace` from other revisions. Runs once for each new `revision`; during a campaign,
    every answer creates one.
    """
    with _cache_condition:
        for key in [key for key in _result_cache if key[0] == namespace and key[1] != revision]:
            del _result_cache[key]


def _cache_by_revision[F: Callable[..., Any]](revision_field: str, function: F) -> F:
    function_signature = signature(function)

    def make_key(context: Any, *arguments: Any, **options: Any) -> Any:
        # Copies of a workspace have the same revisions, but their journals can differ.
        namespace = (context.db.workspace_directory, context.testset.id, revision_field)
        current_revision = getattr(context.testset, revision_field)
        _evict_stale_entries(namespace, current_revision)
        bound_arguments = function_signature.bind(context, *arguments, **options)
        bound_arguments.apply_defaults()  # so that equivalent calls have the same key
        return cachetools.keys.hashkey(
            namespace,
            current_revision,
            context.selection,
            function,
            tuple(METRICS),  # a program can register a metric at any time
            *bound_arguments.args[1:],
            **bound_arguments.kwargs,
        )

    return cast(F, cachetools.cached(_result_cache, make_key, condition=_cache_condition)(function))


def cache_by_judgment_revision[F: Callable[..., Any]](function: F) -> F:
    """Cache `function`, which takes a `QueryContext` and hashable arguments, until a judgment or text changes."""
    return _cache_by_revision("judgment_revision", function)


def cache_by_text_revision[F: Callable[..., Any]](function: F) -> F:
    """Cache `function` until a text changes. It must not read judgments, imported scores or corrections."""
    return _cache_by_revision("text_revision", function)

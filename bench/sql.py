"""Time the SQL page's examples, and every column of every view: python -m bench.sql [SIZE...]"""

import statistics
import sys
import time

from bench.timing import print_limit_check
from bench.workspaces import SIZES, get_populated_workspace
from mtassay.core.errors import InputError
from mtassay.db.sandbox import client
from mtassay.queries.sql.example_queries import EXAMPLE_QUERIES
from mtassay.queries.sql.user_queries import build_query_result_table, list_documented_views

# Limits on the median and the maximum query time.
LATENCY_LIMITS_SECONDS = {"wmt23": (0.3, 1), "million": (1, 3)}
_THINK_TIME_SECONDS = 1


def _measure_query(workspace, name, query):
    """Print and return the seconds that `query` takes. As on the SQL page, the sandbox process starts before the
    query is submitted.
    """
    client.prestart_worker()
    time.sleep(_THINK_TIME_SECONDS)
    start, error_text = time.perf_counter(), ""
    try:
        build_query_result_table(workspace, query, client.QueryLimits())
    except InputError as error:
        error_text = f"FAILED: {error}"
    seconds = time.perf_counter() - start
    print(f"  {name:<54} {seconds:9.2f} s  {error_text}", flush=True)
    return seconds


def main(arguments=()):
    for size in arguments or SIZES:
        workspace = get_populated_workspace(size)
        for view in list_documented_views(workspace.open_snapshot()):
            _measure_query(workspace, f"{size}: the first rows of {view.name}", f"FROM {view.name} LIMIT 1000")
        durations = [_measure_query(workspace, f"{size}: {title}", query) for title, query in EXAMPLE_QUERIES.items()]
        for aggregate, limit in zip((statistics.median, max), LATENCY_LIMITS_SECONDS.get(size, ()), strict=False):
            print_limit_check(f"{size}: {aggregate.__name__} of the examples", aggregate(durations), limit, "s")


if __name__ == "__main__":
    main(sys.argv[1:])

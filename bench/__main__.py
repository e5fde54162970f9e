"""Run the named benchmarks, or all of them: python -m bench [NAME...]"""

import subprocess
import sys
from pathlib import Path

BENCH_DIRECTORY = Path(__file__).parent
BENCHMARK_NAMES = [path.stem for path in sorted(BENCH_DIRECTORY.glob("[a-z]*.py")) if "\ndef main(" in path.read_text()]

for name in sys.argv[1:] or BENCHMARK_NAMES:
    print(f"\n{name}", flush=True)
    # Run each benchmark in its own process, so that it cannot reuse another's caches.
    subprocess.run([sys.executable, "-m", f"bench.{name}"], cwd=BENCH_DIRECTORY.parent, check=True)

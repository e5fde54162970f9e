"""Time from two systems' files to an HTML report, against compare-mt with its default settings.

Install compare-mt in a separate environment, together with `six`, which it does not declare:
    uv venv cmt && uv pip install -p cmt --compile-bytecode compare-mt six
    COMPARE_MT=cmt/bin/compare-mt python -m bench.report
"""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.timing import DATA_DIRECTORY, measure_command, print_speedup

TARGET_SPEEDUP = 2
REPEAT_COUNT = 3
_TED_DIRECTORY, _WMT_DIRECTORY = DATA_DIRECTORY / "ted-sk-en-smt-nmt", DATA_DIRECTORY / "wmt23-en-de"
DATASETS = {
    "ted-sk-en": ("sk-en", *(_TED_DIRECTORY / f"ted.{name}.eng" for name in ("ref", "sys1", "sys2"))),
    "wmt23-en-de": (
        "en-de",
        _WMT_DIRECTORY / "references" / "en-de.refA.txt",
        *(_WMT_DIRECTORY / "system-outputs" / "en-de" / f"{name}.txt" for name in ("ONLINE-B", "GPT4-5shot")),
    ),
}


def _measure_min_wall_time(*commands):
    """Return the minimum total wall-clock seconds of `commands`. `{}` in an argument is replaced by a new temporary
    directory in each run.
    """
    durations = []
    for _ in range(REPEAT_COUNT):
        with TemporaryDirectory() as directory:
            expanded_commands = (
                [str(argument).replace("{}", directory) for argument in command] for command in commands
            )
            durations.append(sum(measure_command(*command)[0] for command in expanded_commands))
    return min(durations)


def main():
    if not (peer_executable := shutil.which(os.environ.get("COMPARE_MT", "compare-mt"))):
        print(f"Skipped the report's benchmark, since compare-mt is not found. {__doc__}")
        return
    for name, (pair, reference, output_a, output_b) in DATASETS.items():
        peer_seconds = _measure_min_wall_time(
            [Path(peer_executable).absolute(), reference, output_a, output_b, "--output_directory", "{}"]
        )
        input_flags, workspace_flags = ["--pair", pair, "--reference", reference], ["--workspace", "{}/workspace"]
        compare_seconds = _measure_min_wall_time(
            ["mtassay", "compare", *input_flags, output_a, output_b, "--output", "{}/report.html"]
        )
        print_speedup(f"{name}: compare", compare_seconds, peer_seconds, TARGET_SPEEDUP)
        import_export_seconds = _measure_min_wall_time(
            ["mtassay", "import", "t", *input_flags, "--system", output_a, "--system", output_b, *workspace_flags],
            ["mtassay", "export", "--output", "{}/report.html", *workspace_flags],
        )
        print_speedup(f"{name}: import, then export", import_export_seconds, peer_seconds, TARGET_SPEEDUP)


if __name__ == "__main__":
    main()

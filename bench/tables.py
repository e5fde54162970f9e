"""Time every `report` table as CSV, and `export`, as complete processes: python -m bench.tables [SIZE...]"""

import sys

from bench.timing import CACHE_DIRECTORY, measure_command
from bench.workspaces import SIZES, get_populated_workspace
from mtassay.queries.registry import REPORTS


def main(arguments=()):
    for size in arguments or SIZES:
        directory = get_populated_workspace(size).directory
        for report_name in REPORTS:
            flags = ("--format", "csv", "--workspace", directory)
            try:
                seconds, megabytes = measure_command("mtassay", "report", size, report_name, *flags)
            except RuntimeError:  # for example, if the test set has no post-edits
                print(f"  report {size} {report_name:<24} gave no table", flush=True)
                continue
            print(f"  report {size} {report_name:<24} {seconds:7.2f} s {megabytes:6.0f} MB", flush=True)
        for file_name in ("report.html", "workbook.xlsx"):
            flags = ("--output", CACHE_DIRECTORY / file_name, "--replace", "--workspace", directory)
            seconds, megabytes = measure_command("mtassay", "export", size, *flags)
            print(f"  export {size} {file_name:<24} {seconds:7.2f} s {megabytes:6.0f} MB", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])

"""Print the benchmark table as Markdown. `make bench` installs the peers and runs this."""

import argparse
import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import commands, interfaces, memory, repositories, screen, state
from benchmarks.measure import print_table_header
from benchmarks.workload import Workload

DEFAULT_PARTS = {
    "check": repositories.benchmark_check,
    "state": state.benchmark_old_state,
    "hook": commands.benchmark_prompt_hook,
    "paint": screen.benchmark_first_paint,
    "save": screen.benchmark_saves,
    "commands": commands.benchmark_commands,
    "monorepo": screen.benchmark_monorepo,
    "first-run": screen.benchmark_first_run,
    "keys": screen.benchmark_keys,
    "mcp": commands.benchmark_mcp_search,
    "memory": memory.benchmark_large_files,
}
PARTS = DEFAULT_PARTS | {"interfaces": interfaces.benchmark_interfaces}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="default: all except `interfaces`")
    parser.add_argument(
        "--clones",
        type=Path,
        help="a directory with a clone at OWNER+NAME or OWNER+NAME/repo for each repository",
    )
    parser.add_argument("--quick", action="store_true", help="use small inputs, to test the benchmark itself")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    with TemporaryDirectory() as home_directory:
        os.environ.pop("CI", None)
        os.environ |= {"HOME": home_directory, "DO_NOT_TRACK": "1"}
        workload = Workload(Path(home_directory).resolve(), arguments.clones, arguments.quick)
        if arguments.parts != ["interfaces"]:
            print_table_header("Work", "docurator", "Against", "Baseline", "Ratio", "Goal", "Result")
        durations = []
        for name in (name for name in PARTS if name in (arguments.parts or DEFAULT_PARTS)):
            start_time = time.perf_counter()
            PARTS[name](workload)
            durations.append(f"{name} {time.perf_counter() - start_time:.0f} s")
    for note in dict.fromkeys(workload.notes):
        print(f"\n{note}")
    print(f"\nDuration: {', '.join(durations)}", file=sys.stderr)


if __name__ == "__main__":
    main()

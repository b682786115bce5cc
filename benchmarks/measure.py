"""Time subprocesses and print the result table."""

import resource
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

BUILD_DIRECTORY = Path(__file__).parent.parent / "build" / "bench"
PYTHON, DOCURATOR, ITT, AGENTSLINT = (
    str(BUILD_DIRECTORY / "venv" / "bin" / name) for name in ("python", "docurator", "itt", "agentslint")
)
BACKLOG = str(BUILD_DIRECTORY / "node_modules" / ".bin" / "backlog")
type Sampler = Callable[[int], float]


def time_command(
    command: Sequence[str], directory: Path, stdin: str = "", exit_codes: Collection[int] = (0,)
) -> float:
    """Run `command` in `directory` and return its wall time in milliseconds.

    Raise `RuntimeError` on a traceback, or an exit code outside `exit_codes`.
    """
    start_time = time.perf_counter()
    process = subprocess.run(command, cwd=directory, input=stdin.encode(), capture_output=True)
    elapsed_ms = (time.perf_counter() - start_time) * 1000
    if process.returncode not in exit_codes or b"Traceback" in process.stderr:
        raise RuntimeError(f"{command} failed in {directory}: {(process.stderr or process.stdout)[-600:]!r}")
    return elapsed_ms


def measure_cpu_time(command: Sequence[str], directory: Path, exit_codes: Collection[int] = (0,)) -> float:
    """Run `command` and return its CPU time in milliseconds, including that of its subprocesses."""
    start_seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    time_command(command, directory, exit_codes=exit_codes)
    return (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start_seconds) * 1000


def measure_medians(samplers: Sequence[Sampler], run_count: int, warmup_count: int) -> list[float]:
    """Return the median of each sampler. Runs are interleaved so that load spikes affect all equally."""
    rounds = [[sampler(iteration) for sampler in samplers] for iteration in range(warmup_count + run_count)]
    return [statistics.median(durations) for durations in zip(*rounds[warmup_count:], strict=True)]


def delete_state(project: Path) -> None:
    """Delete the cache and the state database, so that the next run is a first run."""
    shutil.rmtree(project / ".git" / "docurator", ignore_errors=True)


def print_table_header(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def print_row(*cells: object) -> None:
    formatted_cells = (f"{cell:,.0f}" if isinstance(cell, float | int) else str(cell) for cell in cells)
    print(f"| {' | '.join(formatted_cells)} |", flush=True)


def print_comparison(
    label: str, duration_ms: float, baseline_name: str, baseline_ms: float, goal_ratio: float
) -> None:
    ratio = duration_ms / baseline_ms
    durations = (f"{duration_ms:,.0f} ms", baseline_name, f"{baseline_ms:,.0f} ms")
    print_row(label, *durations, f"{ratio:.2f}", f"{goal_ratio:g}", _format_result(ratio, goal_ratio))


def print_measurement(label: str, value: float, unit: str, goal: float | None = None) -> None:
    """Print a row that has no baseline."""
    result = (f"{goal:g} {unit}", _format_result(value, goal)) if goal else ("", "")
    print_row(label, f"{value:,.{0 if value >= 10 else 2}f} {unit}", "", "", "", *result)


def _format_result(value: float, goal: float) -> str:
    return "met" if round(value, 2) <= goal else "**missed**"

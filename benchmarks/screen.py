"""Benchmark the app in a pseudo-terminal against Backlog.md's board and a minimal Textual app."""

import itertools
import statistics
import string
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import psutil

from benchmarks import projects
from benchmarks.measure import (
    BACKLOG,
    DOCURATOR,
    PYTHON,
    Sampler,
    delete_state,
    print_comparison,
    print_measurement,
    time_command,
)
from benchmarks.terminal import Terminal
from benchmarks.workload import Workload

MONOREPO = "cloudflare/workers-sdk"
_BARE_APP_COMMAND = [PYTHON, str(Path(__file__).with_name("bare_app.py"))]
_SAVE_INTERVAL_SECONDS = 0.6
_COOLDOWN_SECONDS = 6  # longer than the app's delay between two analyses
# Backlog.md redraws only changed cells, so consecutive words differ in every letter.
_MARKER_WORDS = itertools.cycle(letter * 5 for letter in string.ascii_uppercase[1:])


def _make_paint_sampler(
    command: Sequence[str], directory: Path, text: str = "Aardvark", is_first_run: bool = False
) -> Sampler:
    def measure_once(_: int) -> float:
        if is_first_run:
            delete_state(directory)
        with Terminal(command, directory) as terminal:
            return (terminal.wait_for_text(text) - terminal.start_time) * 1000

    return measure_once


def _wait_until_idle(terminal: Terminal, idle_seconds: float = 1) -> float:
    """Wait until the process uses almost no CPU, and all its subprocesses sleep, for `idle_seconds`.

    Return the `perf_counter` time at which it became idle.
    """
    process = psutil.Process(terminal.process.pid)
    busy_time = time.perf_counter()
    while time.perf_counter() - busy_time < idle_seconds:
        start_seconds = sum(process.cpu_times()[:4])
        terminal.drain_output(0.3)
        try:
            is_idle = all(
                child.status() == psutil.STATUS_SLEEPING for child in process.children(recursive=True)
            )
        except psutil.NoSuchProcess:
            is_idle = False
        if not is_idle or sum(process.cpu_times()[:4]) - start_seconds >= 0.025:
            busy_time = time.perf_counter()
    return busy_time


def benchmark_first_paint(workload: Workload) -> None:
    duration_ms, baseline_ms = workload.measure_medians(
        _make_paint_sampler([DOCURATOR], workload.get_memory_project(workload.size)),
        _make_paint_sampler([BACKLOG, "board"], workload.get_backlog_project()),
        run_count=7,
    )
    print_comparison(f"First paint, {workload.size:,} entries", duration_ms, "Backlog.md", baseline_ms, 0.34)


def _compare_first_run(workload: Workload, label: str, project: Path, text: str, goal_ratio: float) -> None:
    duration_ms, baseline_ms = workload.measure_medians(
        _make_paint_sampler([DOCURATOR], project, text, is_first_run=True),
        _make_paint_sampler(_BARE_APP_COMMAND, project),
        run_count=7,
    )
    print_comparison(label, duration_ms, "bare Textual app", baseline_ms, goal_ratio)


def benchmark_first_run(workload: Workload) -> None:
    project = workload.get_memory_project(workload.large_size)
    _compare_first_run(
        workload, f"First run, {workload.large_size:,} terms on screen", project, "Aardvark", 4
    )


def benchmark_monorepo(workload: Workload) -> None:
    if not (project := workload.check_out_repository(MONOREPO)):
        return
    _compare_first_run(
        workload, "First run in a monorepo: rules and skills on screen", project, "AGENTS.md", 2
    )
    duration_seconds = 5 if workload.is_quick else 45  # long enough to include one poll of the files
    with Terminal([DOCURATOR], project) as app:
        app.wait_for_text("AGENTS.md")
        idle_time = _wait_until_idle(app, _COOLDOWN_SECONDS)
        print_measurement("First run in a monorepo: time until idle", idle_time - app.start_time, "s")
        process = psutil.Process(app.process.pid)
        start_seconds = sum(process.cpu_times()[:4])
        app.drain_output(duration_seconds)
        cpu_percent = (sum(process.cpu_times()[:4]) - start_seconds) / duration_seconds * 100
        print_measurement("Idle in a monorepo, CPU", cpu_percent, "% of a core", 0.5)
        print_measurement("Idle in a monorepo, resident memory", process.memory_info().rss / 1e6, "MB")


def _measure_saves(
    workload: Workload, command: Sequence[str], project: Path, save: Callable[[str], object]
) -> float:
    """Return the median time from the return of `save(word)` until `word` is rendered."""
    with Terminal(command, project) as terminal:
        terminal.wait_for_text("Aardvark")
        _wait_until_idle(terminal)

        def measure_once(_: int) -> float:
            word = next(_MARKER_WORDS)
            save(word)
            start_time = time.perf_counter()
            elapsed_seconds = terminal.wait_for_text(word, 60) - start_time
            terminal.drain_output(_SAVE_INTERVAL_SECONDS - elapsed_seconds)
            return elapsed_seconds * 1000

        duration_ms = workload.measure_medians(measure_once, run_count=15)[0]
    save("Aardvark")
    return duration_ms


def benchmark_saves(workload: Workload) -> None:
    project, backlog_project = workload.get_memory_project(workload.size), workload.get_backlog_project()
    glossary = project / "docs/glossary.md"
    text = glossary.read_text()
    duration_ms = _measure_saves(
        workload, [DOCURATOR], project, lambda word: glossary.write_text(text.replace("Aardvark", word, 1))
    )
    baseline_ms = _measure_saves(
        workload,
        [BACKLOG, "board"],
        backlog_project,
        lambda word: projects.write_files(backlog_project, projects.generate_backlog_task(1, word, "Text")),
    )
    label = f"Save to screen, {workload.size:,} terms, saves {_SAVE_INTERVAL_SECONDS} s apart"
    print_comparison(label, duration_ms, "Backlog.md", baseline_ms, 0.4)


def _measure_key_latency(terminal: Terminal, keys: Sequence[str]) -> float:
    """Return the 95th percentile, in milliseconds, from a key press to the first bytes of the next frame."""
    latencies = []
    for key in keys:
        terminal.wait_for_silence(0.08)
        press_time = terminal.press_keys(key)
        latencies.append((terminal.wait_for_text(timeout_seconds=30) - press_time) * 1000)
    return statistics.quantiles(latencies, n=20)[-1]


def benchmark_keys(workload: Workload) -> None:
    project = workload.get_memory_project(workload.large_size)
    with Terminal(_BARE_APP_COMMAND, project) as bare_app:
        bare_app.wait_for_text("Aardvark")
        budget_ms = 2 * _measure_key_latency(bare_app, "j" * 40) + 16
    time_command([DOCURATOR, "propose", "term", "Zebra Crate", "--definition", "A striped box"], project)
    with Terminal([DOCURATOR], project) as app:
        app.wait_for_text("Aardvark")
        _wait_until_idle(app, _COOLDOWN_SECONDS)
        app.press_keys("a2")
        duration_ms = _measure_key_latency(app, "jk" * 20)
        deadline = time.perf_counter() + 60
        while "Zebra Crate" not in (project / "docs/glossary.md").read_text():
            if time.perf_counter() > deadline:
                raise TimeoutError("The approval was not written to docs/glossary.md within 60 s")
            app.drain_output(0.1)
    label = f"Keys during an approval at {workload.large_size:,}, 95th percentile"
    print_comparison(label, duration_ms, "2 × bare app + 16 ms", budget_ms, 1)

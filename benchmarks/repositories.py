"""Compare the CPU time of `check` with agentslint's, on real repositories."""

import json
import shutil
import statistics
import time
from pathlib import Path

from benchmarks import projects
from benchmarks.measure import AGENTSLINT, DOCURATOR, measure_cpu_time, print_comparison
from benchmarks.workload import Workload

REPOSITORIES = (
    "promptfoo/promptfoo-action",
    "simonw/llm",
    "charmbracelet/crush",
    "jdx/hk",
    "sooperset/mcp-atlassian",
    "yamadashy/repomix",
    "modelcontextprotocol/typescript-sdk",
    "stacklok/toolhive",
)
# agentslint reads only AGENTS.md by default.
_INSTRUCTION_GLOBS = (
    *(f"{prefix}{name}.md" for name in ("AGENTS", "CLAUDE", "GEMINI") for prefix in ("", "**/")),
    "**/SKILL.md",
    ".claude/**/*.md",
    ".cursor/rules/**/*.mdc",
    ".github/copilot-instructions.md",
    ".github/instructions/**/*.md",
)
_WARM_RUN_COUNT = 3


def _measure_repository(root: Path, config_path: Path) -> tuple[float, float, float, float]:
    """Return the CPU time of agentslint, and of `check` cold, warm and after the newest commit."""

    def measure_check() -> float:
        return measure_cpu_time([DOCURATOR, "check"], root, exit_codes=(0, 1))

    projects.run_git(root, "reset", "--quiet", "--hard", "HEAD~")
    time.sleep(0.1)  # a file that was modified in the current clock tick is not cached
    peer_ms = measure_cpu_time([AGENTSLINT, "check", "--config", str(config_path)], root, exit_codes=(0, 1))
    cold_ms = measure_check()
    warm_ms = statistics.median(measure_check() for _ in range(_WARM_RUN_COUNT))
    projects.run_git(root, "reset", "--quiet", "--hard", "ORIG_HEAD")
    return peer_ms, cold_ms, warm_ms, measure_check()


def benchmark_check(workload: Workload) -> None:
    config_path = workload.directory / "agentslint.toml"
    config_path.write_text(f"files = {json.dumps(_INSTRUCTION_GLOBS)}\n")
    durations = {}
    for name in REPOSITORIES[: 2 if workload.is_quick else None]:
        if root := workload.check_out_repository(name):
            durations[name] = _measure_repository(root, config_path)
            shutil.rmtree(root)
    if not durations:
        return
    peer_ms, cold_ms, warm_ms, commit_ms = map(sum, zip(*durations.values(), strict=True))
    for label, duration_ms, goal_ratio in (
        (f"`check`, cold, CPU over {len(durations)} real repositories", cold_ms, 1),
        ("`check`, warm", warm_ms, 0.2),
        ("`check` after one new commit", commit_ms, 0.5),
    ):
        print_comparison(label, duration_ms, "agentslint 0.1.0", peer_ms, goal_ratio)
    details = (f"{name} {' / '.join(f'{ms:,.0f}' for ms in row)}" for name, row in durations.items())
    workload.notes.append(f"CPU ms, agentslint / cold / warm / new commit: {'; '.join(details)}.")

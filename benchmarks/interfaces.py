"""Time the other commands, hooks and MCP tools at two sizes, without a baseline."""

from pathlib import Path

from benchmarks import projects
from benchmarks.commands import make_command_sampler, make_hook_sampler, start_mcp_client
from benchmarks.measure import print_row, print_table_header
from benchmarks.workload import Workload

_COMMAND_LINES = (
    "list terms",
    "list decisions",
    "list board",
    "list skills",
    "list queue",
    "show term:aardvark_ledger",
    "search aardvark",
    "brief aardvark",
    "used task-0",
    "log Step_TURN",
    "propose decision Rule_TURN --why Because",
    "intent suspend",
    "doctor",
    "sync",
    "check",
    "context",
    "repair",
    "diff HEAD",
)
_MCP_CALLS = {
    "brief": {},
    "search": {"words": "aardvark"},
    "propose": {"kind": "term", "name": "Crate TURN", "text": "A box"},
    "record": {"kind": "snap", "what": "Step TURN"},
    "used": {"names": ["task-0"]},
}


def _measure_interfaces(workload: Workload, project: Path) -> dict[str, float]:
    edit = {"file_path": str(project / "src/main.py"), "old_string": "print()", "new_string": "pass"}
    samplers = {
        f"`{line.replace('_TURN', '').replace('_', ' ')}`": make_command_sampler(project, line)
        for line in _COMMAND_LINES
    }
    samplers["Session-start hook"] = make_hook_sampler(project, "SessionStart", source="startup")
    samplers["Edit hook"] = make_hook_sampler(project, "PreToolUse", tool_name="Edit", tool_input=edit)
    with start_mcp_client(project) as client:
        samplers |= {f"MCP {name}": client.make_tool_sampler(name, _MCP_CALLS[name]) for name in _MCP_CALLS}
        durations = {
            name: workload.measure_medians(sampler, run_count=3)[0] for name, sampler in samplers.items()
        }
    return durations | {"MCP start": client.startup_ms}


def benchmark_interfaces(workload: Workload) -> None:
    sizes = (workload.size, workload.large_size)
    columns = [
        _measure_interfaces(workload, projects.build_memory_project(workload.directory / f"all-{size}", size))
        for size in sizes
    ]
    print_table_header("Work, warm", *(f"{size:,} entries, ms" for size in sizes))
    for name in columns[0]:
        print_row(name, *(durations[name] for durations in columns))

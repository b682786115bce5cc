"""Benchmark commands, hooks and MCP tools as subprocesses, as a user or host starts them."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import projects
from benchmarks.measure import DOCURATOR, ITT, PYTHON, Sampler, print_comparison, time_command
from benchmarks.workload import Workload

# The command line and the goal ratio of each command. Snaps are last, because they add to the input of `itt`.
_COMMANDS = {
    "inspect": ("inspect", 0.32),
    "brief": ("brief", 0.42),
    "propose": ("propose term Lot_TURN --definition One_picking", 0.52),
    "snap": ("snap create Step_TURN", 0.44),
}


def make_command_sampler(project: Path, command_line: str) -> Sampler:
    """Return a sampler for `command_line`.

    An underscore in it becomes a space within one argument, and TURN becomes the iteration number.
    """

    def measure_once(iteration: int) -> float:
        elapsed_ms = time_command(
            [
                DOCURATOR,
                *(
                    argument.replace("_", " ").replace("TURN", str(iteration))
                    for argument in command_line.split()
                ),
            ],
            project,
        )
        if command_line == "intent suspend":
            time_command([DOCURATOR, "intent", "activate"], project)
        return elapsed_ms

    return measure_once


def make_hook_sampler(project: Path, event: str, **payload: object) -> Sampler:
    def measure_once(iteration: int) -> float:
        common_fields = {"session_id": f"{event}{iteration}", "cwd": str(project), "hook_event_name": event}
        return time_command([DOCURATOR, "hook", "claude"], project, json.dumps(common_fields | payload))

    return measure_once


def make_prompt_hook_sampler(project: Path) -> Sampler:
    prompt = f"Why does the {projects.FIRST_TERM} skip refunds on Monday?"
    return make_hook_sampler(project, "UserPromptSubmit", prompt=prompt)


def benchmark_prompt_hook(workload: Workload) -> None:
    for size, goal_ratio in ((workload.size, 3), (workload.large_size, 5)):
        duration_ms, baseline_ms = workload.measure_medians(
            make_prompt_hook_sampler(workload.get_memory_project(size)),
            lambda _: time_command([PYTHON, "-c", "pass"], workload.directory),
            run_count=21,
        )
        label = f"Prompt hook, {size:,} entries"
        print_comparison(label, duration_ms, "`python -c pass`", baseline_ms, goal_ratio)


def benchmark_commands(workload: Workload) -> None:
    project = projects.build_memory_project(workload.directory / "commands", workload.size)
    *samplers, snap_sampler = (make_command_sampler(project, line) for line, _ in _COMMANDS.values())
    baseline_ms, *durations = workload.measure_medians(
        lambda _: time_command([ITT, "inspect"], project), *samplers, warmup_count=2
    )
    durations += workload.measure_medians(snap_sampler)
    for (name, (_, goal_ratio)), duration_ms in zip(_COMMANDS.items(), durations, strict=True):
        label = f"`{name}`, {workload.size:,} entries"
        print_comparison(label, duration_ms, "`itt inspect`", baseline_ms, goal_ratio)


class McpClient:
    def __init__(self, server: subprocess.Popen[str]) -> None:
        self._server = server
        client = {"name": "bench", "version": "1"}
        self.startup_ms = self._time_request(
            "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client
        )
        self._send_message(method="notifications/initialized")

    def make_tool_sampler(self, name: str, arguments: dict[str, object]) -> Sampler:
        """Return a sampler for the tool `name`. TURN in `arguments` becomes the iteration number."""
        return lambda iteration: self._time_request(
            "tools/call",
            name=name,
            arguments=json.loads(json.dumps(arguments).replace("TURN", str(iteration))),
        )

    def _send_message(self, **message: object) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._server.stdin, flush=True)

    def _time_request(self, method: str, **params: object) -> float:
        start_time = time.perf_counter()
        self._send_message(id=1, method=method, params=params)
        response = json.loads(self._server.stdout.readline())
        if "result" not in response or response["result"].get("isError"):
            raise RuntimeError(response)
        return (time.perf_counter() - start_time) * 1000


@contextmanager
def start_mcp_client(project: Path) -> Iterator[McpClient]:
    with subprocess.Popen(
        [DOCURATOR, "mcp"], cwd=project, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        yield McpClient(server)


def benchmark_mcp_search(workload: Workload) -> None:
    with (
        start_mcp_client(workload.get_memory_project(workload.large_size)) as large_client,
        start_mcp_client(workload.get_memory_project(workload.size)) as small_client,
    ):
        duration_ms, baseline_ms = workload.measure_medians(
            *(
                client.make_tool_sampler("search", {"words": "aardvark"})
                for client in (large_client, small_client)
            )
        )
    label = f"MCP search, {workload.large_size:,} entries"
    print_comparison(label, duration_ms, f"the same at {workload.size:,}", baseline_ms, 10)

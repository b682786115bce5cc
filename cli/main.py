"""The entry point. It imports only the requested command, because imports dominate the run time."""

import gc
import os
import sys

lazy from docurator.cli.dispatch import dispatch_command
lazy from docurator.cli.hooks import run
lazy from docurator.cli.merge_driver import run_merge_driver


def main() -> int:
    # At the default threshold, collecting parser tokens costs more than allocating them.
    gc.set_threshold(100_000)
    exit_status = _run_command(sys.argv[1:])
    if "asyncio" in sys.modules:  # The app and the MCP server have threads to shut down.
        return exit_status
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    os._exit(exit_status)  # Interpreter teardown would take a sixth of a short command's run time.


def _run_command(argv: list[str]) -> int:
    directory_args, command_args = (argv[1:2], argv[2:]) if argv[:1] == ["-C"] else ([], argv)
    if command_args[:1] == ["hook"] and not {"-h", "--help"}.intersection(command_args):
        return run(command_args[1:], *directory_args)
    if argv[:1] == ["merge-driver"]:
        return run_merge_driver(argv[1:])
    return dispatch_command(argv)

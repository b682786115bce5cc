"""The only module that starts git. It takes no optional locks and inherits no repository variables.

Use plumbing commands only. `git status` and `git diff` refresh the index, which makes concurrent commits
fail.
"""

import os
import subprocess
from collections.abc import Iterable, Mapping

from docurator.store.core.errors import DocuratorError
from docurator.store.workspace.location import ProjectLocation

_LOCATION_VARIABLES = (
    "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY GIT_NAMESPACE GIT_PREFIX "
    "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_CEILING_DIRECTORIES"
)
_FIXED_VARIABLES = frozendict(
    GIT_OPTIONAL_LOCKS="0",
    GIT_TERMINAL_PROMPT="0",
    GIT_NO_LAZY_FETCH="1",
    GIT_LITERAL_PATHSPECS="1",
    GIT_FLUSH="0",  # otherwise git flushes the pipe after every commit
)
_GIT_COMMAND = ("git", "-c", "core.quotepath=false", "-c", "core.fsmonitor=false")


class GitError(DocuratorError):
    """Git failed, so the result is unknown. Never treat this as an empty result."""

    def __init__(self, message: str, fix: str = "", code: str = "GIT_FAILED") -> None:
        super().__init__(code, message, fix)

    def __reduce__(self) -> tuple[type[GitError], tuple[str, str, str]]:
        return GitError, (self.message, self.fix, self.code)


def _build_environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _LOCATION_VARIABLES.split()}
    return {**inherited, **_FIXED_VARIABLES}


class GitTimeoutError(GitError):
    def __init__(self) -> None:
        super().__init__("Reading the git history timed out.", "Run `docurator check`.", "GIT_TIMEOUT")


def start_git(
    directory: str, *args: str, variables: Mapping[str, str] = frozendict(), stderr: int = subprocess.PIPE
) -> subprocess.Popen[bytes]:
    """Start git in `directory`, with pipes for stdin and stdout and with additional `variables`."""
    try:
        return subprocess.Popen(
            [*_GIT_COMMAND, *args],
            cwd=directory,
            env={**_build_environment(), **variables},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
        )
    except OSError as error:
        raise GitError(
            f"git could not be started: {error.strerror}.", "Install git 2.28 or newer.", "NO_GIT"
        ) from None


def run_git_in_directory(
    directory: str,
    *args: str,
    stdin: bytes = b"",
    success_codes: tuple[int, ...] = (0,),
    variables: Mapping[str, str] = frozendict(),
    timeout_seconds: float | None = None,
) -> bytes:
    """Return git's stdout. Raise `GitError` with its stderr if the exit code is not in `success_codes`."""
    with start_git(directory, *args, variables=variables) as process:
        try:
            output, error_output = process.communicate(stdin, timeout_seconds)
        except subprocess.TimeoutExpired:
            process.kill()
            raise GitTimeoutError from None
    if process.returncode not in success_codes:
        cause = " ".join(error_output.decode("utf-8", "replace").split()).removeprefix("fatal: ")[:600]
        raise GitError(f"git failed: {cause or f'exit code {process.returncode}'}")
    return output


def run_git_bytes(
    location: ProjectLocation,
    *args: str,
    stdin: bytes = b"",
    success_codes: tuple[int, ...] = (0,),
    timeout_seconds: float | None = None,
) -> bytes:
    """Run git in the project root. Outside a repository there are no commits or refs, so return b""."""
    if not location.git_dir:
        return b""
    return run_git_in_directory(
        location.root, *args, stdin=stdin, success_codes=success_codes, timeout_seconds=timeout_seconds
    )


def run_git(
    location: ProjectLocation,
    *args: str,
    stdin: str = "",
    success_codes: tuple[int, ...] = (0,),
    timeout_seconds: float | None = None,
) -> str:
    """The text variant of `run_git_bytes`."""
    request = stdin.encode("utf-8", "surrogateescape")
    return run_git_bytes(
        location, *args, stdin=request, success_codes=success_codes, timeout_seconds=timeout_seconds
    ).decode("utf-8", "replace")


def resolve_commit(location: ProjectLocation, revision: str = "HEAD") -> str:
    """Return the commit id of `revision`, or "" if there is none, as for HEAD before the first commit."""
    arguments = ("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    return run_git(location, *arguments, success_codes=(0, 1)).strip()


def find_merge_base(location: ProjectLocation, first_commit: str, second_commit: str) -> str:
    """Return the merge base of two existing commits, or "" if they share no history."""
    arguments = ("merge-base", "--end-of-options", first_commit, second_commit)
    return run_git(location, *arguments, success_codes=(0, 1)).strip()


def find_ignored_paths(
    location: ProjectLocation, paths: Iterable[str], *, use_index: bool = True
) -> set[str]:
    """Return the `paths` that git ignores as a file or directory. With `use_index`, no tracked file is."""
    remaining = [
        variant
        for path in paths
        if "\0" not in path and not f"{path}/".startswith("../")
        for variant in (f"./{path}", f"./{path}/")
    ]
    options = ("-z", "--stdin", "--verbose", "--non-matching", *(() if use_index else ("--no-index",)))
    ignored_paths: set[str] = set()
    is_repository_readable = False
    while remaining and location.git_dir:
        request = os.fsencode("".join(f"{path}\0" for path in remaining))
        output = run_git_bytes(
            location,
            "--no-literal-pathspecs",
            "check-ignore",
            *options,
            stdin=request,
            success_codes=(0, 1, 128),
        )
        patterns = output.split(b"\0")[2::4]
        if not patterns and not is_repository_readable:
            resolve_commit(location)  # raises GitError if git refuses the repository
        is_repository_readable = True
        ignored_paths.update(
            path.removeprefix("./").rstrip("/")
            for path, pattern in zip(remaining, patterns, strict=False)
            if pattern and not pattern.startswith(b"!")
        )
        # Git exits with code 128 at a path below a symlink or submodule; resume after that path.
        remaining = remaining[len(patterns) + 1 :]
    return ignored_paths

"""The inputs of one benchmark run: generated projects and checkouts of real repositories."""

from pathlib import Path

from benchmarks import projects
from benchmarks.measure import BACKLOG, DOCURATOR, Sampler, measure_medians, time_command


class Workload:
    """Builds each input once, under `directory`. `is_quick` reduces the sizes and the run counts."""

    def __init__(self, directory: Path, clones_directory: Path | None, is_quick: bool) -> None:
        self.directory, self.is_quick = directory, is_quick
        self.size, self.large_size = (20, 200) if is_quick else (1_000, 10_000)
        self.notes: list[str] = []
        self._clones_directory = clones_directory and clones_directory.resolve()

    def measure_medians(self, *samplers: Sampler, run_count: int = 11, warmup_count: int = 1) -> list[float]:
        return measure_medians(samplers, 1 if self.is_quick else run_count, warmup_count)

    def get_memory_project(self, size: int) -> Path:
        root = self.directory / f"memory-{size}"
        if not root.exists():
            time_command([DOCURATOR, "brief"], projects.build_memory_project(root, size))
        return root

    def get_backlog_project(self) -> Path:
        root = self.directory / "backlog"
        return root if root.exists() else projects.build_backlog_project(root, self.size, BACKLOG)

    def check_out_repository(self, name: str) -> Path | None:
        """Return a disposable checkout of the repository `OWNER/NAME`, or add a note and return None."""
        directory_name = name.replace("/", "+")
        source = self._clones_directory and self._clones_directory / directory_name
        if not source or not source.is_dir():
            self.notes.append(f"Skipped {name}: the clones directory has no {directory_name}.")
            return None
        source = source / "repo" if (source / "repo" / "HEAD").is_file() else source
        projects.run_git(self.directory, "clone", "--quiet", "--shared", str(source), directory_name)
        return self.directory / directory_name

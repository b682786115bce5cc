"""Import the transcripts that changed, and derive counts and command failures from all summaries."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from docurator.store.core.text import format_count
from docurator.store.project import Project
from docurator.store.review.queue import collect_outboxes
from docurator.store.sessions import failures, notes
from docurator.store.sessions.model import ProjectDirectories, Transcript
from docurator.store.sessions.readers import claude, codex, gemini, opencode
from docurator.store.sessions.summary import Summarizer, Summary, compute_key
from docurator.store.storage import count_table, fact_table, import_table


class ImportReport(NamedTuple):
    """The uses are those that this import adds; the other counts cover earlier imports too."""

    sessions_by_host: dict[str, int]
    read_count: int  # the transcripts that were new or had changed
    term_uses: int
    skill_uses: int
    failed_commands: dict[str, int]  # the number of sessions by command
    note_count: int
    warnings: list[str]

    def format_summary(self) -> str:
        counts = (
            (self.term_uses, "new term use"),
            (self.skill_uses, "new skill use"),
            (len(self.failed_commands), "failing command"),
            (self.note_count, "note"),
        )
        details = ", ".join(format_count(count, noun) for count, noun in counts)
        return f"{format_count(sum(self.sessions_by_host.values()), 'session')}: {details}."


def _list_transcripts(directories: ProjectDirectories, warnings: list[str]) -> list[Transcript]:
    transcripts: list[Transcript] = []
    for reader in (claude, codex, gemini, opencode):
        try:
            transcripts += reader.list_transcripts(directories)
        except OSError as error:
            warnings.append(f"The sessions in {reader.get_store_path()} were not read: {error}")
    return transcripts


def _list_distinct_uses(summaries: Iterable[Summary]) -> list[tuple[str, float, str, str]]:
    """Return `(session, time, kind, name)`. A record that a fork copied counts for the first session."""
    uses: dict[tuple[str, str, str], tuple[str, float, str, str]] = {}
    for summary in summaries:
        for digest, session, timestamp, kind, name in summary["uses"]:
            uses.setdefault((digest, kind, name), (session, timestamp, kind, name))
    return list(uses.values())


def import_sessions(project: Project, *, dry_run: bool = False) -> ImportReport:
    """Import this project's sessions in all worktrees. With `dry_run`, store nothing.

    The summary of a transcript outlives the transcript, which hosts delete after some weeks.
    """
    directories, warnings = ProjectDirectories(project.location), list[str]()
    summarizer, stored = Summarizer(project, directories), import_table.load_summaries(project.database)
    changed: dict[str, tuple[str, Summary]] = {}
    for transcript in _list_transcripts(directories, warnings):
        key = f"{transcript.host}:{compute_key(transcript.key)}"
        version = f"{transcript.version}:{summarizer.vocabulary_digest}"
        if key not in stored or stored[key][0] != version:
            try:
                changed[key] = (version, summarizer.summarize_transcript(transcript))
            except OSError as error:
                warnings.append(f"The transcript {transcript.key} was not read: {error.strerror or error}.")
    summaries: dict[str, Summary] = {key: summary for key, (_, summary) in (stored | changed).items()}
    sessions = {(key.partition(":")[0], s) for key, summary in summaries.items() for s in summary["sessions"]}
    note_sources = notes.find_note_sources(directories)
    command_failures = failures.collect_failures(summaries.values())
    candidate_counts: Counter[str] = Counter()
    for summary in summaries.values():
        candidate_counts.update(summary["candidates"])
    facts = {"notes": note_sources, "failures": command_failures, "candidates": candidate_counts}
    uses = _list_distinct_uses(summaries.values())
    if not dry_run:
        collect_outboxes(project)  # A hook's uses can be waiting there.
    with project.database.begin_read() if dry_run else project.database.begin_transaction() as transaction:
        missing_counts = count_table.compute_missing_counts(transaction, uses)
        if not dry_run:
            count_table.add_counts(transaction, missing_counts)
            import_table.put_summaries(transaction, changed)
            for name, value in facts.items():
                fact_table.put_fact(
                    transaction, project.location.prefix, import_table.IMPORT_TOPIC, name, value
                )
    return ImportReport(
        dict(sorted(Counter(host for host, _ in sessions).items())),
        len(changed),
        sum(count.uses for count in missing_counts if count.kind == "term"),
        sum(count.uses for count in missing_counts if count.kind == "skill"),
        {
            failure.command.key: failure.session_count
            for failure in failures.match_failures(project, command_failures)
        },
        len(notes.read_notes(project, note_sources)),
        warnings,
    )

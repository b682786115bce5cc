"""Generate seeded projects of any size for docurator and the baseline tools."""

import json
import random
import subprocess
from pathlib import Path

FIRST_TERM = "Aardvark Ledger"
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class TextGenerator:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._vocabulary = [self.generate_word() for _ in range(3000)]

    def generate_word(self) -> str:
        return "".join(self._random.choices(_SYLLABLES, k=self._random.randint(2, 4)))

    def generate_sentence(self, word_count: int = 14) -> str:
        return " ".join(self._random.choices(self._vocabulary, k=word_count)).capitalize() + "."

    def generate_paragraph(self, sentence_count: int = 3) -> str:
        return "\n".join(self.generate_sentence() for _ in range(sentence_count))


def run_git(root: Path, *arguments: str) -> None:
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"]
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)


def write_files(root: Path, files: dict[str, str]) -> None:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")


def create_repository(root: Path, files: dict[str, str]) -> Path:
    write_files(root, files)
    for arguments in (("init", "-q", "-b", "main"), ("add", "-A"), ("commit", "-qm", "Start")):
        run_git(root, *arguments)
    return root


def _generate_glossary(generator: TextGenerator, size: int) -> dict[str, str]:
    names = [
        FIRST_TERM,
        *(
            f"{generator.generate_word().title()} {generator.generate_word().title()}"
            for _ in range(size - 1)
        ),
    ]
    entries = (
        f"\n## {name}\n\n- Type: term definition\n- Definition: {generator.generate_sentence()}\n"
        f"- Boundary / anti-example: {generator.generate_sentence(6)}\n- Last modified: 2026-03-14\n"
        f"- Trigger frequency: {number % 40 + 1 if number else 99}\n- Confirmation status: confirmed\n"
        for number, name in enumerate(names)
    )
    return {"docs/glossary.md": "# Project Glossary\n" + "".join(entries)}


def _generate_decisions(generator: TextGenerator, size: int) -> dict[str, str]:
    return {
        f"docs/decisions/{number:05}-{generator.generate_word()}.md": f"# {number}. "
        f"{generator.generate_sentence(6)[:-1]}\n\n"
        "Date: 2026-03-14\n\n"
        f"## Status\n\nAccepted\n\n## Context\n\n{generator.generate_paragraph()}\n\n## "
        f"Decision\n\n{generator.generate_paragraph(2)}\n"
        for number in range(1, size + 1)
    }


def _generate_documents(generator: TextGenerator, size: int) -> dict[str, str]:
    """Return `size` documents of about 1.4 kB, with two links each."""
    return {
        f"docs/guide/part-{number // 100}/page-{number}.md": f"# Page {number}\n\n"
        f"{generator.generate_paragraph(5)}\n\n## Details\n\n"
        f"{generator.generate_paragraph(5)}\n\n- See [the start](../part-0/page-0.md#details).\n"
        f"- See [the next](../part-{next_number // 100}/page-{next_number}.md).\n\n"
        f"```sh\nmake {generator.generate_word()}\n```\n"
        for number in range(size)
        for next_number in [(number + 1) % size]
    }


def _generate_skills(generator: TextGenerator, size: int) -> dict[str, str]:
    files = {}
    for number in range(size):
        files[f"scripts/job{number}.py"] = (
            "import argparse\nargparse.ArgumentParser().add_argument('--fast')\n"
        )
        files[f".claude/skills/task-{number}/SKILL.md"] = (
            f"---\nname: task-{number}\ndescription: {generator.generate_sentence()}\n---\n\n# "
            f"Task {number}\n\n"
            f"{generator.generate_paragraph(5)}\n\n```sh\npython3 scripts/job{number}.py --fast\n```\n"
        )
    return files


def _generate_snaps(generator: TextGenerator, size: int) -> dict[str, str]:
    """Return `size` snaps, ten per intent, with the keys that `itt` 2.1.0 reads. The last intent is
    active.
    """
    intent_count = max(size // 10, 1)
    common_fields = {"created_at": "2026-03-14T09:00:00+00:00", "origin": "bench"}
    objects = [
        {
            "id": f"snap-{n + 1:03}",
            "object": "snap",
            "title": generator.generate_sentence(6),
            "status": "active",
        }
        | {
            "intent_id": f"intent-{n // 10 + 1:03}",
            "query": "",
            "rationale": "",
            "summary": generator.generate_sentence(),
            "feedback": "",
        }
        for n in range(size)
    ] + [
        {
            "id": f"intent-{n + 1:03}",
            "object": "intent",
            "title": generator.generate_sentence(6),
            "source_query": "",
            "rationale": "",
        }
        | {"status": "active" if n + 1 == intent_count else "done", "decision_ids": []}
        | {"snap_ids": [f"snap-{snap + 1:03}" for snap in range(n * 10, min(n * 10 + 10, size))]}
        for n in range(intent_count)
    ]
    files = {
        f".intent/{item['object']}s/{item['id']}.json": json.dumps(item | common_fields, indent=2)
        for item in objects
    }
    return files | {".intent/config.json": '{"schema_version": "1.0"}', ".intent/decisions/.keep": ""}


def build_memory_project(root: Path, size: int) -> Path:
    """Create a project with `size` each of terms, decisions, snaps and documents, and `size // 10` skills."""
    generator = TextGenerator(size)
    log = "".join(f"- `2026-03-14` · bench · — · {generator.generate_sentence()}\n" for _ in range(20))
    files = {
        "docs/STATE.md": (
            f"# STATE\n\n## Next\n\n- [ ] {generator.generate_sentence()}\n\n## Session log\n\n{log}"
        ),
        "AGENTS.md": f"# Rules\n\n## Work\n\n{generator.generate_paragraph()}\n",
        "src/main.py": "print()\n",
    }
    for generate_files in (_generate_glossary, _generate_decisions, _generate_documents, _generate_snaps):
        files |= generate_files(generator, size)
    return create_repository(root, files | _generate_skills(generator, max(size // 10, 1)))


def build_glossary_project(root: Path, size: int) -> Path:
    return create_repository(root, _generate_glossary(TextGenerator(size), size))


def generate_backlog_task(number: int, title: str, text: str) -> dict[str, str]:
    front_matter = (
        f"id: TASK-{number}\ntitle: {title}\nstatus: To Do\nassignee: []\ncreated_date: '2026-03-14 09:00'"
    )
    return {
        f"backlog/tasks/task-{number} - Task.md": f"---\n{front_matter}\nordinal: {number}\n---\n\n{text}\n"
    }


def build_backlog_project(root: Path, size: int, command: str) -> Path:
    generator, files = TextGenerator(size), {}
    for number in range(1, size + 1):
        files |= generate_backlog_task(
            number,
            "Aardvark" if number == 1 else generator.generate_sentence(4),
            generator.generate_sentence(),
        )
    create_repository(root, files)
    for arguments in ("init demo --defaults --integration-mode cli", "config set remoteOperations false"):
        subprocess.run([command, *arguments.split()], cwd=root, check=True, capture_output=True)
    return root

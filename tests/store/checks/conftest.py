"""A small project that follows the whole protocol and passes `check`."""

from datetime import date, timedelta

import pytest

from docurator.store import checks

VERIFIED_DATE = str(date.today() - timedelta(days=2))


def make_front_matter(name, status="active", **extra_fields):
    fields = {
        "id": name,
        "title": name,
        "status": status,
        "owner": "team",
        "last-verified": VERIFIED_DATE,
        **extra_fields,
    }
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in fields.items()) + "---\n\n"


FILES = {
    "AGENTS.md": "# Agents\n\nRead `docs/AGENT-PROTOCOL.md` first.\n",
    "CLAUDE.md": "@AGENTS.md\n",
    "docs/AGENT-PROTOCOL.md": make_front_matter("protocol") + "# Protocol\n\nLeave a log line.\n",
    "docs/README.md": make_front_matter("index")
    + """# Index

| File | What it is |
|---|---|
| [`STATE.md`](STATE.md) | The board |
| [`AGENT-PROTOCOL.md`](AGENT-PROTOCOL.md) | The rules |
| [`glossary.md`](glossary.md) | Words |
| [`guide.md`](guide.md) | How to lend |
| [`plans/01-shelves.md`](plans/01-shelves.md) | Shelves |
| [`plans/02-loans.md`](plans/02-loans.md) | Loans |
| [`decisions/0001-loans-last-a-month.md`](decisions/0001-loans-last-a-month.md) | Loans last a month |
""",
    "docs/STATE.md": make_front_matter("state")
    + f"""# STATE

## Queue

| # | Plan | Status | Blocked by |
|---|---|---|---|
| 01 | [Shelves](plans/01-shelves.md) | `done` | — |
| 02 | [Loans](plans/02-loans.md) | `in-progress` | — |

## Decisions already made — do not ask again

- **Loans last a month.** See [0001](decisions/0001-loans-last-a-month.md).

## Session log

- `{VERIFIED_DATE}` · claude · 02 · Loans can be opened and are listed
  on the member's page · **Next:** returns.
""",
    "docs/glossary.md": make_front_matter("glossary")
    + "# Glossary\n\n## Patron\n\nSomeone who borrows.\n\n## Shelf Mark\n\nWhere a book stands.\n",
    "docs/guide.md": make_front_matter("guide")
    + "# Guide\n\nA [patron](glossary.md#patron) brings a book to the desk.\n\n## Late returns\n\nNo fee.\n",
    "docs/plans/01-shelves.md": make_front_matter("plan-01", "done")
    + "# Shelves\n\n- [x] Label them\n\n## Validation\n\n```sh\nmake test\n```\n",
    "docs/plans/02-loans.md": make_front_matter("plan-02", "in-progress", **{"depends-on": "[plan-01]"})
    + "# Loans\n\n- [ ] Returns\n",
    "docs/decisions/0001-loans-last-a-month.md": make_front_matter("decision-0001")
    + "# 0001 — Loans last a month\n\n## Decision\n\nA loan lasts a month.\n\n## Why\n\nBooks are long.\n",
}


@pytest.fixture
def library(repo):
    """Return a repository with `FILES` committed and helpers attached for editing and locating text."""

    def replace_text(path, old_text, new_text):
        assert old_text in repo.read_file(path)
        repo.write_files({path: repo.read_file(path).replace(old_text, new_text, 1)})

    def find_line_number(path, text):
        return next(number for number, line in enumerate(repo.read_file(path).split("\n"), 1) if text in line)

    repo.replace_text, repo.find_line_number, repo.make_front_matter, repo.day = (
        replace_text,
        find_line_number,
        make_front_matter,
        VERIFIED_DATE,
    )
    repo.commit_files(FILES)
    return repo


@pytest.fixture
def run_check(repo):
    def list_findings(severity=None, include_all=True, **options):
        report = checks.check_project(repo.open_project(), include_all=include_all, **options)
        return [
            (finding.rule, finding.path, finding.line)
            for finding in report.findings
            if severity in (None, finding.severity)
        ]

    return list_findings

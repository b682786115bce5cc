"""A sample project for each format, with the active decisions "Use SQLite" and "Ship weekly"."""

LOG_PATH = "docs/DECISIONS.md"
MEMORY_BANK_PATH = "memory-bank/decisionLog.md"


def _build_records(path_template, text_template):
    samples = ((1, "Use SQLite", "use-sqlite"), (2, "Ship weekly", "ship-weekly"))
    return {
        path_template.format(n=n, slug=slug): text_template.format(n=n, title=title)
        for n, title, slug in samples
    }


def _build_log(path, header, entry_template, separator="\n", footer=""):
    entries = [
        entry_template.format(n=n, title=title) for n, title in ((1, "Use SQLite"), (2, "Ship weekly"))
    ]
    return {path: header + separator.join(entries) + footer}


FRAGMENT_FILES = {
    **_build_records(
        "docs/decisions/000{n}-{slug}.md",
        '---\nid: decision-000{n}\ntitle: "000{n} — {title}"\nstatus: active\nowner: team\n'
        "last-verified: 2026-03-0{n}\ntags: [shop]\n---\n\n# 000{n} — {title}\n\n"
        "**Decided** 2026-03-0{n}.\n\n"
        "## Context\n\nA choice.\n\n## Decision\n\nSo be it.\n\n## Why\n\nIt is simple.\n",
    ),
    "docs/README.md": "# Index\n\n## Plans\n\n**Next number: 07.**\n\n## Decisions\n\n"
    "| File | What |\n|---|---|\n"
    "| [`decisions/0001-use-sqlite.md`](decisions/0001-use-sqlite.md) | Storage |\n"
    "| [`decisions/0002-ship-weekly.md`](decisions/0002-ship-weekly.md) | Rhythm |\n\n"
    "**Next number: 0003.**\n",
    "docs/STATE.md": "# STATE\n\n## Decisions already made — do not ask again\n\n"
    "- **One file holds the data.** Settled 2026-03-01. See\n  [0001](decisions/0001-use-sqlite.md).\n\n"
    "## Session log\n\n- 2026-03-02 · started\n",
}

FILES_BY_FORMAT = {
    "adr-tools": _build_records(
        "doc/adr/000{n}-{slug}.md",
        "# {n}. {title}\n\nDate: 2026-03-0{n}\n\n## Status\n\nAccepted\n\n## Context\n\nIt is simple.\n\n"
        "## Decision\n\n{title}\n\n## Consequences\n\nFew.\n",
    ),
    "madr-2": _build_records(
        "docs/decisions/000{n}-{slug}.md",
        "# {title}\n\n* Status: accepted\n* Deciders: all\n* Date: 2026-03-0{n}\n\n"
        "## Context and Problem Statement\n\nIt is simple.\n\n## Considered Options\n\n### Paper\n"
        "\nStatus: rejected\n",
    ),
    "madr-4": _build_records(
        "docs/decisions/000{n}-{slug}.md",
        "---\nstatus: accepted\ndate: 2026-03-0{n}\n---\n# {title}\n\n## Decision Outcome\n\nIt is simple.\n",
    ),
    "log4brains": _build_records(
        "docs/adr/2026030{n}-{slug}.md", "# {title}\n\n- Status: accepted\n\nIt is simple.\n"
    ),
    "fact table": _build_records(
        "docs/adr/ADR-00{n}-{slug}.md",
        "# ADR-00{n}: {title}\n\n| Field | Value |\n|---|---|\n| Status | Accepted |\n"
        "| Date | 2026-03-0{n} |\n\n"
        "## Why\n\nIt is simple.\n",
    ),
    "plain directory": _build_records("docs/decisions/{n}-{slug}.md", "# {title}\n\nIt is simple.\n"),
    "fragment": FRAGMENT_FILES,
    "numbered headings": _build_log(
        LOG_PATH,
        "# Decisions\n\n",
        "## D-00{n} — {title}\n\n- **Date:** 2026-03-0{n}\n- **Status:** Accepted\n"
        "- **Why:** It is simple.\n",
        "\n---\n\n",
        "\n## Template\n\n```\n## D-NNN\n```\n",
    ),
    "bare labels": _build_log(
        LOG_PATH, "", "# ADR-00{n}\n\nTitle\n\n{title}\n\nStatus\n\nAccepted\n\nReason\n\nIt is simple.\n"
    ),
    "dated headings": _build_log(
        LOG_PATH, "# Decisions\n\n", "## 2026-03-0{n}: {title}\n\n### Why\n\nIt is simple.\n"
    ),
    "headings by day": _build_log(
        LOG_PATH, "# Decisions\n\n", "## 2026-03-0{n}\n\n### {title}\nIt is simple.\n"
    ),
    "bare headings": _build_log(LOG_PATH, "# Decisions\n\n", "## {title}\n\nIt is simple.\n"),
    "table": _build_log(
        LOG_PATH,
        "| # | Date | Decision | Why |\n|---|---|---|---|\n",
        "| {n} | 2026-03-0{n} | {title} | It is simple. |\n",
        "",
    ),
    "status table": _build_log(
        LOG_PATH, "| Decision | Status |\n|---|---|\n", "| {title}<br>It is simple. | Accepted |\n", ""
    ),
    "dated bullets": _build_log(
        LOG_PATH, "# Decisions\n\n", "- 2026-03-0{n}: {title}\n  - Reason: It is simple.\n", ""
    ),
    "bold bullets": _build_log(
        LOG_PATH, "# Decisions\n\n", "- 2026-03-0{n} — **{title}** — It is simple.\n", ""
    ),
    "bullets by day": _build_log(
        LOG_PATH, "# Decisions\n\n", "- 2026-03-0{n}\n  - {title}\n    - Reason: It is simple.\n", ""
    ),
    "scoped headings": _build_log(
        LOG_PATH, "# Decisions\n\n", "## 2026-03-0{n} | shop | {title}\n\nIt is simple.\n"
    ),
    "announced": _build_log(
        MEMORY_BANK_PATH,
        "# Decision Log\n\n",
        "[2026-03-0{n} 09:00:00] - {title}\n\n## Decision\n\n{title} from now on.\n\n"
        "## Rationale\n\nIt is simple.\n",
    ),
    "timestamped paragraphs": _build_log(
        MEMORY_BANK_PATH, "# 决策日志\n\n", "[2026-03-0{n} 09:00:00] - {title}\n- 原因：It is simple.\n"
    ),
    "memory bank": _build_log(
        MEMORY_BANK_PATH,
        "# Decision Log\n\n2026-03-01 08:00:00 - Log of updates made.\n\n## Decision\n\n*\n\n"
        "## Rationale\n\n*\n\n",
        "## Decision\n\n* [2026-03-0{n} 09:00:00] - {title}\n\n## Rationale\n\n* It is simple.\n",
    ),
}

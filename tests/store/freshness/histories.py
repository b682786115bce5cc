"""Helpers that build small git histories for one skill, `publish-post`."""

from datetime import date, timedelta

from docurator.store.freshness import build_skill_report

SKILL_PATH = ".claude/skills/publish-post/SKILL.md"
SKILL_KEY = "skill:publish-post"
SCRIPT_PATH = "scripts/publish.py"
SCRIPT_SOURCE = 'import sys\n\nif "--publish" in sys.argv:\n    print("live")\n'
SKILL_BODY = "Run `python3 scripts/publish.py drafts/<slug>/index.md --publish`."
FIRST_BODY_LINE = 8  # For a skill with a verification date and no gate.


def get_past_date(days):
    return (date.today() - timedelta(days)).isoformat()


def make_skill(text=SKILL_BODY, verified_days_ago=30, gate=""):
    fields = (
        [f'  last_verified: "{get_past_date(verified_days_ago)}"'] if verified_days_ago is not None else []
    )
    fields += [f"  verify: {gate}"] if gate else []
    front_matter = [
        "---",
        "name: publish-post",
        "description: Put a post out.",
        *(["metadata:"] if fields else []),
    ]
    return "\n".join([*front_matter, *fields, "---", "", text, ""])


def commit_skill(repo, text=SKILL_BODY, files=None, verified_days_ago=30, gate=""):
    """Commit the skill and `files`, dated `verified_days_ago` days ago (30 if it is 0 or None)."""
    files = {SCRIPT_PATH: SCRIPT_SOURCE} if files is None else files
    return repo.commit_files(
        {SKILL_PATH: make_skill(text, verified_days_ago, gate), **files},
        day=get_past_date(verified_days_ago or 30),
    )


def get_skill_freshness(repo):
    return build_skill_report(repo.open_project())[SKILL_KEY]


def list_evidence_codes(repo):
    return [evidence.code for evidence in get_skill_freshness(repo).evidence]

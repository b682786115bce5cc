from docurator.store.freshness import build_report
from tests.store.freshness.histories import (
    SKILL_PATH,
    commit_skill,
    get_past_date,
    get_skill_freshness,
    make_skill,
)


def list_advisories(freshness):
    return [(advisory.code, advisory.line) for advisory in freshness.advisories]


def test_skill_without_a_verification_step_gets_an_advisory_and_stays_fresh(repo):
    commit_skill(repo)
    assert (get_skill_freshness(repo).state, list_advisories(get_skill_freshness(repo))) == (
        "fresh",
        [("no-check", 0)],
    )
    for text in (make_skill(gate="make taste"), make_skill("Push, then run `pytest`.")):
        assert list_advisories(get_skill_freshness(repo.write_files({SKILL_PATH: text}))) == []


def test_temporal_words_are_detected_only_in_prose(repo):
    text = "Check the current branch, `today`.\n\n<!-- for now -->\n\n```\ntoday\n```\n\nUse staging for now."
    commit_skill(repo, text)
    (advisory,) = get_skill_freshness(repo).advisories
    assert (advisory.code, advisory.line, advisory.message.endswith(': "for now".')) == (
        "passing-state",
        16,
        True,
    )


def test_section_changed_more_than_monthly_gets_a_wrong_layer_advisory(repo):
    for days in (200, 70, 50, 30, 10):
        stamp = f"<!-- last verified: {get_past_date(days)} -->"
        repo.commit_files(
            {"AGENTS.md": f"## Focus\n\nShip {days}.\n\n## Money\n{stamp}\n\nCents.\n"},
            day=get_past_date(days),
        )
    focus, money = build_report(repo.open_project()).values()
    assert (
        focus.change_day_count,
        list_advisories(focus),
        money.change_day_count,
        list_advisories(money),
    ) == (4, [("wrong-layer", 1)], 0, [])


def test_rule_duplicated_in_another_file_gets_an_advisory(repo):
    rule = "Never round a price before the total is known."
    pointer = "Read `docs/AGENT-PROTOCOL.md` before you start any work."
    repo.commit_files(
        {
            "AGENTS.md": f"## Money\n\n- {rule}\n",
            "CLAUDE.md": f"## Hi\n\n{pointer}\n\n## Sums\n\n1. **{rule}**\n",
        }
    )
    repo.commit_files({"GEMINI.md": f"## Hi\n\n{pointer}\n"})
    money, greeting, sums, _ = build_report(repo.open_project()).values()
    assert (list_advisories(money), list_advisories(greeting), list_advisories(sums)) == (
        [("repeated", 3)],
        [],
        [("repeated", 7)],
    )
    assert "CLAUDE.md:7" in money.advisories[0].message

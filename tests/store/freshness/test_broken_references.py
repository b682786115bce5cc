import json

import pytest

from docurator.store.freshness import format_headline
from docurator.store.freshness.evidence_diff import build_evidence_diff
from docurator.store.review import usage_counts
from tests.store.freshness.histories import (
    FIRST_BODY_LINE,
    SCRIPT_PATH,
    SCRIPT_SOURCE,
    SKILL_BODY,
    SKILL_PATH,
    commit_skill,
    get_past_date,
    get_skill_freshness,
    list_evidence_codes,
    make_skill,
)


@pytest.mark.parametrize(
    "text",
    [
        SKILL_BODY,
        "```bash\n$ cd scripts && uv run \\\n  python publish.py\n```",
        "- 发布：python3 scripts/publish.py published/<slug>/index.md --publish",
        "Read [the script](../../../scripts/publish.py#L3).",
        "The work is done in scripts/publish.py, in one go.",
        "The work is done in `publish.py`.",
        '```\npython "$CLAUDE_PROJECT_DIR/scripts/publish.py"\n```',
    ],
)
def test_deleted_file_evidence_names_the_deleting_commit(repo, text):
    commit_skill(repo, text, {SCRIPT_PATH: SCRIPT_SOURCE, "scripts/other.txt": ""})
    assert get_skill_freshness(repo).state == "fresh"
    repo.run_git("rm", "-q", SCRIPT_PATH)
    commit = repo.commit_files(message="Drop it", day=get_past_date(3))
    freshness = get_skill_freshness(repo)
    (evidence,) = freshness.evidence
    assert (freshness.state, evidence.summary, evidence.since) == (
        "broken",
        "publish.py is gone",
        get_past_date(3),
    )
    assert evidence.line == FIRST_BODY_LINE + text.partition("publish.py")[0].count("\n")
    assert evidence.commits == ((commit, get_past_date(3), "Drop it"),)
    assert freshness.reasons == (
        f"`{SCRIPT_PATH}` is gone: it was deleted in {commit[:7]} on {get_past_date(3)}.",
    )


def test_renames_are_followed_to_the_current_path(repo):
    commit_skill(repo)
    repo.run_git("mv", SCRIPT_PATH, "scripts/post.py")
    first_commit = repo.commit_files()
    repo.run_git("mv", "scripts", "tools")
    repo.commit_files()
    (evidence,) = get_skill_freshness(repo).evidence
    assert (evidence.code, evidence.renamed_to, evidence.commits[0].id) == (
        "renamed",
        "tools/post.py",
        first_commit,
    )


def test_renamed_directory_is_detected(repo):
    commit_skill(repo, "Templates are in `site/templates/`.", {"site/templates/a.html": "<p>a</p>"})
    repo.run_git("mv", "site/templates", "site/layouts")
    repo.commit_files()
    assert get_skill_freshness(repo).evidence[0].renamed_to == "site/layouts"


def test_uncommitted_changes_are_evidence(repo):
    commit_skill(repo)
    repo.write_files({SCRIPT_PATH: "print()\n"})
    assert list_evidence_codes(repo) == ["flag"]
    (repo.root / SCRIPT_PATH).unlink()
    assert "not yet committed" in get_skill_freshness(repo).reasons[0]
    repo.run_git("checkout", SCRIPT_PATH)
    assert get_skill_freshness(repo).state == "fresh"
    repo.run_git("mv", SCRIPT_PATH, "scripts/post.py")
    assert get_skill_freshness(repo).evidence[0].renamed_to == "scripts/post.py"


def test_removed_flag_is_reported_with_usage_count_and_diff(repo):
    commit_skill(repo)
    commit = repo.commit_files({SCRIPT_PATH: '# --publish is no more\nprint("live")\n'}, day=get_past_date(5))
    repo.commit_files({SCRIPT_PATH: 'print("later")\n'}, day=get_past_date(2))
    project, freshness = repo.open_project(), get_skill_freshness(repo)
    (evidence,) = freshness.evidence
    assert evidence.commits[0].id == commit
    usage = usage_counts.Usage(counts_by_day={get_past_date(9): 4, get_past_date(4): 30, get_past_date(0): 1})
    assert format_headline(freshness, usage) == "used 31 times since publish.py dropped --publish"
    assert ("-", 'if "--publish" in sys.argv:\n') in build_evidence_diff(project, evidence)


def test_renamed_flag_is_reported(repo):
    commit_skill(repo)
    repo.commit_files({SCRIPT_PATH: SCRIPT_SOURCE.replace("--publish", "--publish-now")})
    assert "dropped the flag `--publish` and added `--publish-now`" in get_skill_freshness(repo).reasons[0]


def test_flag_moved_to_a_module_or_never_defined_is_not_reported(repo):
    commit_skill(repo, "`python scripts/publish.py --publish --verbose`")
    repo.commit_files({SCRIPT_PATH: "import options\n", "scripts/options.py": SCRIPT_SOURCE})
    assert list_evidence_codes(repo) == ["changed"]


def make_package_json(**scripts):
    return json.dumps({"scripts": scripts})


@pytest.mark.parametrize(
    ("command", "path", "before", "after"),
    [
        ("make -j2 ship", "Makefile", "ship: a\n\tgo\n", "send: a\n\tgo\n"),
        ("make -C web ship", "web/Makefile", "ship:\n\tgo\n", "ship := 1\nsend:\n\tgo\n"),
        (
            "npm run ship -- --fast",
            "package.json",
            make_package_json(ship="go"),
            make_package_json(send="go"),
        ),
        (
            "cd web && pnpm ship",
            "web/package.json",
            make_package_json(ship="go"),
            make_package_json(send="go"),
        ),
        ("just ship", "justfile", "ship:\n  go\n", "send:\n  go\n"),
    ],
)
def test_renamed_task_is_reported(repo, command, path, before, after):
    commit_skill(repo, f"Run `{command}`.", {path: before})
    repo.commit_files({path: after})
    assert [
        (evidence.code, evidence.target, evidence.renamed_to)
        for evidence in get_skill_freshness(repo).evidence
    ] == [("target", path, "send")]


def test_target_moved_to_an_included_makefile_is_not_reported(repo):
    commit_skill(repo, "Run `make ship`.", {"Makefile": "ship:\n\tgo\n"})
    repo.commit_files({"Makefile": "include mk/a.mk\n", "mk/a.mk": "ship:\n\tgo\n"})
    assert list_evidence_codes(repo) == []


@pytest.mark.parametrize(
    "text",
    [
        "Drafts are in `out/<slug>/a.md`.",
        "Pick a page, for example `out/a.md`.",
        "## Example\n\n```sh\ncat out/a.md\n```",
        "It writes the result to `out/a.md`. Then read `out/a.md`.",
        "```sh\npandoc -o out/a.md\ndate > out/a.md\n```",
        "See https://example.com/out/a.md and [this](https://example.com/out/a.md).",
        "Theirs is `~/out/a.md`, `/srv/out/a.md` or `../../../../out/a.md`.",
        "```sh\ncd ~/other-project\ncat out/a.md\npython scripts/theirs.py\n```",
        "`out/a.md` was removed in the spring.",
        "Read `out/a.md` if it exists.",
        "Import from `./lib/storage`.",
        "<!-- `out/a.md` -->\n\nGo.",
        "```python\nopen('out/a.md')\n```",
        "```sh\ncat <<EOF\npython scripts/theirs.py out/a.md\nEOF\n```",
        "Run `python path/to/tool.py` or `node scripts/your-task.js`.",
        "Open `src/app.ts` in the user's project, and make sure it builds.",
    ],
)
def test_examples_outputs_and_external_paths_are_not_evidence(repo, text):
    commit_skill(repo, text, {"out/a.md": "a", "Makefile": "sure:\n\tgo\n"})
    repo.run_git("rm", "-q", "out/a.md")
    repo.commit_files({"Makefile": ""})
    assert (get_skill_freshness(repo).state, list_evidence_codes(repo)) == ("fresh", [])


def test_file_now_ignored_or_in_a_submodule_is_not_reported(repo):
    commit_skill(
        repo, "Read `conf/local.ini` and run `bash lib/sync.sh`.", {"conf/local.ini": "a", "lib/sync.sh": "b"}
    )
    repo.run_git("rm", "-qr", "conf", "lib")
    head = repo.commit_files({".gitignore": "*.ini\n"})
    repo.run_git("update-index", "--add", "--cacheinfo", f"160000,{head},lib")
    repo.run_git("commit", "-qm", "Make it a submodule")
    assert list_evidence_codes(repo) == []


def test_file_excluded_by_sparse_checkout_is_not_reported(repo):
    commit_skill(repo)
    repo.run_git("sparse-checkout", "set", ".claude")
    assert not (repo.root / SCRIPT_PATH).exists()
    assert list_evidence_codes(repo) == []


def test_generic_file_name_is_not_reported(repo):
    commit_skill(
        repo, "Keep each `index.ts` short. See `PriceList.ts`.", {"a/index.ts": "a", "a/PriceList.ts": "b"}
    )
    repo.run_git("rm", "-qr", "a")
    assert [evidence.target for evidence in get_skill_freshness(repo).evidence] == ["a/PriceList.ts"]


def test_reference_added_in_the_deleting_commit_is_not_reported(repo):
    commit_skill(repo, "Go.")
    repo.run_git("rm", "-q", SCRIPT_PATH)
    repo.commit_files({SKILL_PATH: make_skill("The site does what `scripts/publish.py` did.")})
    assert list_evidence_codes(repo) == []

from docurator.store.claims import analysis
from docurator.store.retrieval import brief


def test_brief_reports_a_timed_out_analysis_and_completes_it_later(repo, monkeypatch):
    repo.commit_files(
        {"AGENTS.md": "# Rules\n\nRun `scripts/build.sh` first.\n", "scripts/build.sh": "true\n"}
    )
    repo.run_git("rm", "-q", "scripts/build.sh")
    repo.commit_files({"scripts/test.py": "print(1)\n"})
    project = repo.open_project()
    with monkeypatch.context() as patch:
        patch.setattr(brief, "_ANALYSIS_TIMEOUT_SECONDS", -1)
        text = brief.build_brief(project).text
    assert "timed out" in text
    assert "scripts/build.sh" not in text
    assert project.analysis_deadline is None
    project.refresh()
    monkeypatch.setattr(brief, "_ANALYSIS_TIMEOUT_SECONDS", 600)
    text = brief.build_brief(project).text
    assert "timed out" not in text
    assert "scripts/build.sh" in text


def test_timed_out_briefs_extract_each_document_once(repo, monkeypatch):
    paths = ["AGENTS.md", "api/AGENTS.md", "web/AGENTS.md"]
    repo.commit_files({path: f"# Rules\n\nRead `{path}` first.\n" for path in paths})
    extracted_paths, extract_claims = [], analysis.extract_claims

    def extract_and_expire(document, **options):
        extracted_paths.append(document.path)
        project.analysis_deadline = 0
        return extract_claims(document, **options)

    monkeypatch.setattr(analysis, "extract_claims", extract_and_expire)
    for _ in paths:
        project = repo.open_project()
        brief.build_brief(project)
    assert sorted(extracted_paths) == paths

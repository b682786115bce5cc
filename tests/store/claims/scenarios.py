"""Helpers that commit a rules file, change the repository and return the verdicts."""

from docurator.store.claims import load_claim_report


def commit_rules(repo, text, files=None, path="AGENTS.md"):
    return repo.commit_files({path: f"# Rules\n\n{text}\n", **(files or {})})


def delete_paths(repo, *paths, files=None):
    repo.run_git("rm", "-qr", *paths)
    return repo.commit_files(files)


def move_path(repo, old_path, new_path):
    (repo.root / new_path).parent.mkdir(parents=True, exist_ok=True)
    repo.run_git("mv", old_path, new_path)
    return repo.commit_files()


def list_stale_results(repo):
    return load_claim_report(repo.open_project()).list_stale()


def list_verdicts(repo):
    """Return `(verdict, token, replacement)` for each stale claim."""
    return [(result.verdict, result.claim.token, result.replacement) for result in list_stale_results(repo)]

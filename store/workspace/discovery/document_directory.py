"""Select the directory for new memory documents: `docs/`, unless a site would publish them."""

from docurator.store.workspace.discovery.classification import Classification
from docurator.store.workspace.file_kinds import AGENT_DOC_DIRECTORY
from docurator.store.workspace.site_generators import is_docs_published

# Only these directories below the first level can have a generator's configuration for `docs/`.
_CONFIG_SUBDIRECTORIES = (".vitepress", ".vuepress", "source", "src", "en", "_default")


def _has_published_docs(files: Classification) -> bool:
    directories = files.listing.directories
    paths = (
        path
        for directory in directories
        if "/" not in directory or directory.rpartition("/")[2] in _CONFIG_SUBDIRECTORIES
        for path in files.listing.list_files(directory)
    )
    return any(name.lower() == "docs" for name in directories) and is_docs_published(paths, files.read_text)


def select_document_directory(files: Classification) -> None:
    """Fill the group `document_directory`. A protocol file in either directory keeps the choice stable."""
    protocol_directories = {path.partition("/")[0].lower() for path in files.list_kind("protocol")}
    if "docs" not in protocol_directories and (
        AGENT_DOC_DIRECTORY in protocol_directories or _has_published_docs(files)
    ):
        files.add_to_group("document_directory", AGENT_DOC_DIRECTORY)
        files.promote([f"{AGENT_DOC_DIRECTORY}/README.md"], "index")

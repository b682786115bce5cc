"""Find the versions to which a lock file resolves one package, without parsing the whole file."""

import re

_TOML_ENTRY = r'\nname = "NAME"\r?\nversion = "([\d.]+)'
_ENTRY_BY_FILE = frozendict(
    {
        "Gemfile.lock": r"\n    NAME \(([\d.]+)",
        "uv.lock": _TOML_ENTRY,
        "poetry.lock": _TOML_ENTRY,
        "Cargo.lock": _TOML_ENTRY,
        "composer.lock": r'"name": "NAME",\s+"version": "v?([\d.]+)',
        "package-lock.json": r'"node_modules/NAME": \{\s+"version": "([\d.]+)',
        "pnpm-lock.yaml": r"\n  ['/]?NAME@([\d.]+)",
        "yarn.lock": r'\n"?NAME@.*\n  version:? "?([\d.]+)',
        "bun.lock": r'\["NAME@([\d.]+)',
    }
)
LOCK_FILE_NAMES = tuple(_ENTRY_BY_FILE)


def list_locked_versions(file_name: str, text: str, package: str) -> list[str]:
    """Return the versions of `package` in `text`, the content of one of `LOCK_FILE_NAMES`."""
    name = "[-_]".join(map(re.escape, package.split("-")))
    return re.findall(_ENTRY_BY_FILE[file_name].replace("NAME", name), text)

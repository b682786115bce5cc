"""Find the names of the command-line programs that a project builds."""

import posixpath
import re
from collections.abc import Callable, Iterable
from contextlib import suppress

from docurator.store.claims.manifests.formats import ManifestError, get_list, get_table, load_manifest

_PROGRAM_PATH = re.compile(r"(?:^|/)cmd/([\w-]+)/main\.go$|^(?:exe|bin)/([\w-]+)$")
_MAX_MANIFEST_DEPTH = 2


def list_program_names(paths: Iterable[str], read_text: Callable[[str], str | None]) -> set[str]:
    """Return the programs that the files `paths` define. `read_text` returns the content of one of them."""
    names: set[str] = set()
    for path in paths:
        name = posixpath.basename(path)
        if match := _PROGRAM_PATH.search(path):
            names.add(match[1] or match[2])
        elif name == "go.mod" == path:
            names.update(re.findall(r"(?m)^module \S*?([\w-]+)(?:/v\d+)?\s*$", read_text(path) or ""))
        elif (
            name in ("package.json", "pyproject.toml", "Cargo.toml")
            and path.count("/") <= _MAX_MANIFEST_DEPTH
        ):
            with suppress(ManifestError):
                names.update(_list_declared_programs(get_table(load_manifest(path, read_text(path) or ""))))
    return names - {"rails", "rake", "bundle", "test"}


def list_declared_names(manifest: dict[str, object]) -> list[str]:
    """Return the names of the package and of the programs that `manifest` defines."""
    name = manifest.get("name")
    return _list_declared_programs(manifest) + ([name] if isinstance(name, str) else [])


def _list_declared_programs(manifest: dict[str, object]) -> list[str]:
    names = [
        *get_table(manifest, "bin"),
        *get_table(manifest, "project", "scripts"),
        *get_table(manifest, "tool", "poetry", "scripts"),
        *(get_table(target).get("name") for target in (*get_list(manifest, "bin"), manifest.get("package"))),
        manifest.get("name") if isinstance(manifest.get("bin"), str) else None,
    ]
    return [name.rpartition("/")[2] for name in names if isinstance(name, str)]

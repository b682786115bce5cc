"""Select, order and measure the instruction files that one host loads in one session."""

import posixpath
import re
from collections.abc import Iterator

from docurator.store.core.errors import DocuratorError
from docurator.store.core.globs import compile_globs, split_globs
from docurator.store.loading.hosts import HostRules, RuleDirectory
from docurator.store.loading.model import Load, LoadedFile, Omission
from docurator.store.loading.tokens import estimate_tokens
from docurator.store.loading.tree import FileTree, get_entry_type, list_ancestors, walk_files
from docurator.store.markdown.document import Document, parse_document
from docurator.store.markdown.imports import find_comments, find_imports

_MATCH_ALL_GLOBS = ("**", "**/*")


def parse_leniently(path: str, data: bytes) -> Document:
    """Parse `data` as hosts do, with invalid UTF-8 replaced."""
    try:
        return parse_document(path, data.decode("utf-8", "replace").encode())
    except DocuratorError:  # the file's reader reports it
        return parse_document(path, b"")


class InstructionLoader:
    """Simulate a session that starts in `start_directory`.

    `read_path` is the file that the session then reads. If it is empty, every scoped rule is listed.
    """

    def __init__(self, tree: FileTree, host: HostRules, start_directory: str, read_path: str = "") -> None:
        self._tree, self._host, self._read_path = tree, host, read_path
        self._start_directories = list_ancestors(start_directory)
        self._allows_fallback = not any(
            self._find_files(path, host.files) for path in self._start_directories
        )
        self._loaded_keys: set[str | bytes] = set()  # real paths, and contents if the host drops duplicates
        self._remaining_bytes = host.total_byte_limit
        self.files: list[LoadedFile] = []
        self.omissions: list[Omission] = []
        self.external_imports: dict[str, list[str]] = {}  # importing path -> paths outside the project

    def has_loaded(self, path: str) -> bool:
        return self._tree.get_real_path(path) in self._loaded_keys

    def load_directories(self, subdirectories: list[str]) -> None:
        """Load the start directory and its ancestors, then `subdirectories` as the session reaches them."""
        host = self._host
        scoped_rules = []
        for directory in self._start_directories[:: -1 if host.loads_nearest_first else 1]:
            scoped_rules += self._load_directory(directory, Load.ALWAYS)
        for path in [*self._find_files("", host.root_files), *self._expand_root_globs()]:
            self._load_file(path, Load.ALWAYS)
        for path, load, scope in scoped_rules:
            self._load_file(path, load, scope, is_rule=True)
        for directory in subdirectories if host.loads_subdirectories else ():
            for path, load, scope in self._load_directory(directory, Load.PATH):
                self._load_file(path, load, scope, is_rule=True)
        self.omissions = [
            omission
            for omission in self.omissions
            if omission.code != "rule-suffix" or not self.has_loaded(omission.path)
        ]

    def _find_files(self, directory: str, names: tuple[str, ...]) -> list[str]:
        paths = (posixpath.join(directory, name) for name in names)
        return [path for path in paths if get_entry_type(self._tree, path) == "file"]

    def _expand_root_globs(self) -> Iterator[str]:
        for pattern in self._host.root_globs:
            prefix = re.split(r"[*?{\[]", pattern)[0]
            if prefix == pattern:
                yield from self._find_files("", (pattern,))
            else:
                directory = posixpath.dirname(prefix)
                paths = walk_files(self._tree, directory) if directory else self._tree.list_memory_paths()
                yield from filter(compile_globs([pattern]), paths)

    def _load_directory(self, directory: str, load: Load) -> list[tuple[str, Load, tuple[str, ...]]]:
        """Load the unconditional files of `directory`. Return (path, load, scope) of its other rules."""
        host, scope = self._host, (f"{directory}/**",) if load == Load.PATH else ()
        paths = self._find_files(directory, host.files)
        if not paths and self._allows_fallback:
            paths = self._find_files(directory, host.fallback_files)
        if host.loads_first_file_only:
            paths = [path for path in paths if (self._tree.read_bytes(path) or b"").strip()][:1]
        for path in paths:
            self._load_file(path, load, scope, byte_limit=host.file_byte_limit)
        conditional_rules: list[tuple[str, Load, tuple[str, ...]]] = []
        for path, rule_load, globs in self._list_rules(directory):
            if rule_load == Load.ALWAYS:
                self._load_file(path, load, scope, is_rule=True)
            else:
                conditional_rules.append((path, rule_load, globs))
        return conditional_rules

    def _list_rules(self, directory: str) -> Iterator[tuple[str, Load, tuple[str, ...]]]:
        for rules in self._host.rule_directories:
            yield from self._list_directory_rules(directory, rules)

    def _list_directory_rules(
        self, directory: str, rules: RuleDirectory
    ) -> Iterator[tuple[str, Load, tuple[str, ...]]]:
        prefix = posixpath.join(directory, "")
        for path in walk_files(self._tree, prefix + rules.path):
            if not path.endswith(rules.suffix):
                self._report_rule_suffix(path, rules)
                continue
            load, globs = self._read_scope(path, rules)
            matches = compile_globs(globs)
            if (
                load != Load.PATH
                or not self._read_path
                or matches(self._read_path)
                or matches(self._read_path.removeprefix(prefix))
            ):
                yield path, load, globs

    def _read_scope(self, path: str, rules: RuleDirectory) -> tuple[Load, tuple[str, ...]]:
        front_matter = parse_leniently(path, self._tree.read_bytes(path) or b"").front_matter
        if rules.always_key and front_matter.get(rules.always_key).lower() == "true":
            return Load.ALWAYS, ()
        value = front_matter.get(rules.scope_key)
        globs = () if value in ("null", "~", "[]") else tuple(split_globs(value))
        if not globs:
            return Load.ALWAYS if rules.loads_unscoped else Load.ON_DEMAND, ()
        if not rules.always_key and all(glob in _MATCH_ALL_GLOBS for glob in globs):
            return Load.ALWAYS, ()
        return Load.PATH, globs

    def _report_rule_suffix(self, path: str, rules: RuleDirectory) -> None:
        """Report a Markdown file whose front matter shows that it is meant as a rule."""
        if not path.endswith((".md", ".mdc")) or path.endswith("/RULE.md"):
            return
        fields = parse_leniently(path, self._tree.read_bytes(path) or b"").front_matter.fields
        if path.endswith(".mdc") or fields.keys() & {rules.scope_key, rules.always_key}:
            message = (
                f"{self._host.title} ignores this rule: it loads only *{rules.suffix} from {rules.path}."
            )
            fix = f"Rename it to end in {rules.suffix}."
            self.omissions.append(Omission(self._host.name, path, 1, "rule-suffix", message, fix))

    def _load_file(
        self,
        path: str,
        load: Load,
        scope: tuple[str, ...] = (),
        *,
        is_rule: bool = False,
        byte_limit: int = 0,
        importers: tuple[str, ...] = (),
    ) -> None:
        host, data = self._host, self._tree.read_bytes(path)
        if data is None:
            return
        keys: set[str | bytes] = {self._tree.get_real_path(path)}
        keys |= {data} if host.drops_duplicates else set()
        is_duplicate = not keys.isdisjoint(self._loaded_keys)
        self._loaded_keys |= keys
        if is_duplicate:
            return
        loaded_size = min(len(data), byte_limit or len(data))
        if host.total_byte_limit:
            loaded_size = min(loaded_size, self._remaining_bytes)
            self._remaining_bytes -= loaded_size
        dropped_bytes = len(data) - loaded_size if data[loaded_size:].strip() else 0
        document = parse_leniently(path, data[:loaded_size])
        comments = find_comments(document) if host.removes_comments else []
        removed_text = "\n".join(comments + (document.lines[: document.front_matter.end] if is_rule else []))
        file = LoadedFile(
            host.name,
            path,
            load,
            "import" if importers else "rules",
            max(loaded_size - len(removed_text.encode()), 0),
            max(estimate_tokens(document.get_text()) - estimate_tokens(removed_text), 0),
            data.count(b"\n", 0, loaded_size) + 1 if dropped_bytes else 0,
            dropped_bytes,
            scope,
            importers[-1] if importers else "",
        )
        self.files.append(file)
        if dropped_bytes:
            self.omissions.append(self._describe_truncation(path, file))
        if host.import_depth and (importers or posixpath.basename(path) not in host.files_without_imports):
            self._load_imports(document, file, (*importers, path))

    def _describe_truncation(self, path: str, file: LoadedFile) -> Omission:
        host = self._host
        limit = (
            f"{host.total_byte_limit:,} bytes of instructions in total"
            if host.total_byte_limit
            else f"{host.file_byte_limit:,} bytes of a file"
        )
        dropped_part = (
            f"the {file.dropped_bytes:,} bytes from line {file.cut_line} on"
            if file.bytes
            else "all of this file"
        )
        earlier_paths = [other.path or "" for other in self.files[:-1]] if host.total_byte_limit else []
        suffix = f" It loads after {', '.join(earlier_paths)}." if earlier_paths else ""
        message = f"{host.title} reads at most {limit}, so it drops {dropped_part}.{suffix}"
        fix = "Move the detail into skills or linked documents"
        fix += ", or raise `project_doc_max_bytes` in .codex/config.toml." if host.total_byte_limit else "."
        return Omission(host.name, path, file.cut_line, "truncated", message, fix)

    def _load_imports(self, document: Document, file: LoadedFile, importers: tuple[str, ...]) -> None:
        host, directory = self._host, posixpath.dirname(self._tree.get_real_path(document.path))
        for line, target in find_imports(document):
            path = (
                target if target.startswith("~/") else posixpath.normpath(posixpath.join(directory, target))
            )
            if path.startswith(("~/", "/", "../")):
                self.external_imports.setdefault(document.path, []).append(path)
            elif get_entry_type(self._tree, path) != "file" or self.has_loaded(path):
                continue
            elif len(importers) <= host.import_depth:
                self._load_file(path, file.load, file.scope, importers=importers)
            else:
                message = (
                    f"{host.title} does not load {path}: it follows {host.import_depth} levels of imports."
                )
                fix = f"Import it from {importers[0]}."
                self.omissions.append(Omission(host.name, document.path, line, "import-depth", message, fix))

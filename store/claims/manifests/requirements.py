"""Parse the dependencies, tools and toolchain versions that manifests declare."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from docurator.store.claims.manifests.formats import ManifestError, get_list, get_table, load_manifest
from docurator.store.claims.manifests.programs import list_declared_names
from docurator.store.claims.model import PROJECT_NAME

MANIFEST_PATH = re.compile(
    r"(?:^|/)(?:(?:package|composer|global)\.json|(?:pyproject|Cargo|rust-toolchain|\.?mise|libs\.versions)\.toml"
    r"|go\.mod|Gemfile|[^/]+\.gemspec|requirements[^/]*\.txt|pom\.xml|[^/]+\.gradle(?:\.kts)?|mix\.exs"
    r"|gradle-wrapper\.properties|[^/]+\.(?:csproj|props)|Package\.swift|pubspec\.yaml|action\.ya?ml"
    r"|\.pre-commit-config\.yaml|\.(?:nvmrc|tool-versions|(?:node|python|ruby|java|bun|go)-version)"
    r"|pnpm-workspace\.yaml|gradle\.properties|setup\.(?:py|cfg)|Pipfile|build\.sbt|build\.zig\.zon|^CMakeLists\.txt"
    r"|^VERSION|rust-toolchain|Dockerfile[^/]*|(?:docker-)?compose[^/]*\.ya?ml)$"
)
_NAME_ALIASES = frozendict(
    {
        **dict.fromkeys(("node.js", "nodejs", "nvmrc"), "node"),
        **dict.fromkeys(("jdk", "openjdk", "eclipse-temurin", "jvm"), "java"),
        **dict.fromkeys(("msrv", "rustc", "rust-toolchain"), "rust"),
        **dict.fromkeys(("tailwind", "tailwind css"), "tailwindcss"),
        **dict.fromkeys(
            ("spring boot", "spring-boot-starter-parent", "org.springframework.boot"), "spring-boot"
        ),
        "golang": "go",
        "turborepo": "turbo",
        "minsdkversion": "minsdk",
        "targetsdkversion": "targetsdk",
        "compilesdkversion": "compilesdk",
        "postgresql": "postgres",
        ".net": "dotnet",
        "react native": "react-native",
        "@angular/core": "angular",
        "laravel/framework": "laravel",
        "@sveltejs/kit": "sveltekit",
    }
)
OWN_PACKAGE = "workspace"  # the constraint for the names of a manifest's own package and programs
_VERSION = r"(\d+(?:\.\d+)*)"
_PACKAGE_AFFIX = re.compile(r"^(?:kotlin|python|go|swift)-|-(?:orm|js|py|rs|go|core|cli|rails|ui|sdk)$")
_PYTHON_REQUIREMENT = re.compile(r"(?m)^\s*([A-Za-z][\w.-]*)(?:\[[^\]]*\])?\s*([^;#\n]*)")
# For formats without a parser in the standard library: (file name, declaration, name and operator if fixed).
_TEXT_DECLARATIONS = (
    (r"go\.mod", rf"(?m)^go {_VERSION}", "go", ">="),
    (r"go\.mod", rf"(?m)^toolchain go{_VERSION}", "go", ""),
    (r"go\.mod", rf"(?m)^(?:require)?\s+\S+?/(?!go )([\w.-]+)(?:/v\d+)? v{_VERSION}", "", ""),
    (r"Gemfile|.*\.gemspec", r"""(?:\bgem|_dependency)[\s(]+["']([\w-]+)["'](?:, *["']([^"']+))?""", "", ""),
    (r"Gemfile|.*\.gemspec", r"""(?m)(?:^ruby|required_ruby_version =) ["']([^"']+)""", "ruby", ""),
    (r"pom\.xml", r"<artifactId>([\w.-]+)</artifactId>(?:\s*<version>([\d.]+))?", "", ""),
    (r"pom\.xml", rf"<([\w-]+)\.version>{_VERSION}", "", ""),
    (r"pom\.xml", r"<(?:maven\.compiler\.)?(?:release|source|target)>(\d+)<", "java", ""),
    (r".*\.gradle(?:\.kts)?", r"""["'][\w.-]+:([\w.-]+)(?::([\d.]+)[^"']*)?["']""", "", ""),
    (r".*\.gradle(?:\.kts)?", r"""\bid[\s(]+["']([\w.-]+)["']\)?(?: version ["']([\d.]+))?""", "", ""),
    (r".*\.gradle(?:\.kts)?", rf"""\bkotlin\("\w+"\) version "{_VERSION}""", "kotlin", ""),
    (r".*\.gradle(?:\.kts)?", rf"""\b(ktlint|ktfmt|googleJavaFormat)\(["']{_VERSION}""", "", ""),
    (
        r".*\.gradle(?:\.kts)?",
        r"(?:jvmToolchain\(|LanguageVersion\.of\(|VERSION_(?:1_)?)(\d+)",
        "java",
        "",
    ),
    (r".*\.gradle(?:\.kts)?", r"\bJVM_(?:1_)?(\d+)", "java", ">="),
    (r".*\.gradle(?:\.kts)?", r"\b((?:min|target|compile)Sdk(?:Version)?)[ =(]+(\d+)", "", ""),
    (r"gradle\.properties", rf"(?m)^([a-z]+)[._]?[Vv]ersion ?= ?{_VERSION}", "", ""),
    (r"setup\.(?:py|cfg)", rf"""python_requires ?= ?["']?>= ?{_VERSION}""", "python", ">="),
    (r"build\.sbt", rf'scalaVersion := "{_VERSION}', "scala", ""),
    (r"build\.zig\.zon", rf'minimum_zig_version = "{_VERSION}', "zig", ">="),
    (r"CMakeLists\.txt", r"(?:CXX_STANDARD |cxx_std_)(\d+)", "c++", ""),
    (r"CMakeLists\.txt", rf"cmake_minimum_required ?\(VERSION {_VERSION}", "cmake", ">="),
    (r"Package\.swift", r'\.iOS\((?:\.v|")(\d+)', "ios", ">="),
    (r"Package\.swift", r'\.macOS\((?:\.v|")(\d+)(?!_)', "macos", ">="),
    (
        r"Package\.swift",
        r'\.package\([^)]*url: "[^"]*/(?!swift-testing)([\w-]+)(?:\.git)?"(?:, \w+: "([\d.]+))?',
        "",
        "",
    ),
    (r"pubspec\.yaml", rf"""(?m)^  sdk: ["'^>=]*{_VERSION}""", "dart", ">="),
    (r"VERSION", rf"^v?{_VERSION}", PROJECT_NAME, ""),
    (r"gradle-wrapper\.properties", rf"gradle-{_VERSION}", "gradle", ""),
    (r".*\.(?:csproj|props)", r'<Package\w+ Include="([\w.-]+)"(?: Version="([\d.]+))?', "", ""),
    (r".*\.(?:csproj|props)", r"[>;]net(\d+\.\d+)", "dotnet", ""),
    (r"global\.json", r'"version":\s*"(\d+\.\d+)', "dotnet", ""),
    (r"mix\.exs", r'\{:(\w+), "([^"]+)"', "", ""),
    (r"mix\.exs", rf'elixir: "\D*{_VERSION}', "elixir", ">="),
    (r"Package\.swift", rf"swift-tools-version: ?{_VERSION}", "swift", ">="),
    (r"action\.ya?ml", r"""using: ["']?node(\d+)""", "node", ""),
    (r"\.tool-versions", rf"(?m)^([\w-]+) +(?:[a-z]+-)?{_VERSION}", "", ""),
    (r"rust-toolchain(?:\.toml)?", rf'(?m)(?:^|channel = "){_VERSION}', "rust", ""),
    (
        r"Dockerfile.*|.*compose.*",
        rf"""(?im)(?:^FROM|image:)\s+["']?(?:\S+[/ ])?([\w-]+):v?{_VERSION}""",
        "",
        "",
    ),
    (r"\.pre-commit-config\.yaml", r"- id: ([\w-]+)", "", ""),
)


class Requirement(NamedTuple):
    """`constraint` is the declared version or range, as written; "" if there is none."""

    name: str
    constraint: str = ""

    @property
    def version(self) -> str:
        """The lowest version that `constraint` allows, or "" if it has no lower bound."""
        match = re.match(rf"[\s^~=>v]*{_VERSION}", self.constraint)
        return match[1] if match else ""

    @property
    def is_minimum(self) -> bool:
        return self.constraint.lstrip().startswith(">") or "||" in self.constraint


def normalize_product_name(name: str) -> str:
    name = name.lower().replace("_", "-")
    return _NAME_ALIASES.get(name, name.removesuffix(".js"))


def list_product_aliases(name: str) -> list[str]:
    """Return the names that prose may give the package `name`, as "clerk" for @clerk/nextjs."""
    scope, _, short_name = name.removeprefix("@").rpartition("/")
    if scope == "types":
        return []
    aliases = [_PACKAGE_AFFIX.sub("", scope or short_name)]
    if scope and "-" in short_name:
        aliases += [short_name, f"{scope}-{short_name.partition('-')[2]}"]
    return aliases


@lru_cache(maxsize=1024)
def parse_requirements(path: str, text: str) -> tuple[Requirement, ...] | None:
    """Return what the manifest `path` with content `text` declares, or None if it is malformed."""
    try:
        declarations = list(_iter_declarations(path, text)) if text else []
    except ManifestError:
        return None
    return tuple(
        Requirement(normalize_product_name(name), _get_constraint(value)) for name, value in declarations
    )


def _get_constraint(value: Any) -> str:
    value = value.get("version", "") if isinstance(value, dict) else value
    return value if isinstance(value, str) else ""


def _iter_declarations(path: str, text: str) -> Iterator[tuple[str, Any]]:
    file_name = posixpath.basename(path)
    if path in ("package.json", "pyproject.toml", "Cargo.toml"):
        manifest = load_manifest(path, text)
        for keys in ((), ("project",), ("package",), ("workspace", "package"), ("tool", "poetry")):
            yield PROJECT_NAME, get_table(manifest, *keys).get("version")
    match file_name:
        case "package.json" | "composer.json" | "pubspec.yaml":
            manifest = get_table(load_manifest(path, text))
            for key in manifest:
                if key.lower().endswith("dependencies") or key in (
                    "engines",
                    "volta",
                    "require",
                    "require-dev",
                ):
                    for name, value in get_table(manifest, key).items():
                        yield name, _get_constraint(value).replace("^", ">=") if name == "php" else value
            yield from ((name, OWN_PACKAGE) for name in list_declared_names(manifest))
            name, _, version = str(manifest.get("packageManager", "")).partition("@")
            yield from [(name, version)] if name else []
        case "pyproject.toml":
            yield from _iter_python_declarations(manifest := load_manifest(path, text))
            yield from ((name, OWN_PACKAGE) for name in list_declared_names(manifest))
        case "Cargo.toml":
            yield from _iter_cargo_declarations(manifest := load_manifest(path, text))
            yield from ((name, OWN_PACKAGE) for name in list_declared_names(manifest))
        case "pnpm-workspace.yaml":
            manifest = load_manifest(path, text)
            for catalog in (get_table(manifest, "catalog"), *get_table(manifest, "catalogs").values()):
                yield from get_table(catalog).items()
        case "Pipfile":
            manifest = load_manifest(f"{path}.toml", text)
            yield from (get_table(manifest, "packages") | get_table(manifest, "dev-packages")).items()
        case "mise.toml" | ".mise.toml":
            yield from get_table(load_manifest(path, text), "tools").items()
        case "libs.versions.toml":
            yield from get_table(catalog := load_manifest(path, text), "versions").items()
            yield from ((name, "") for key in ("libraries", "plugins") for name in get_table(catalog, key))
        case _ if file_name.startswith("requirements"):
            yield from _PYTHON_REQUIREMENT.findall(text)
        case _ if file_name == ".nvmrc" or file_name.endswith("-version"):
            yield file_name[1:].removesuffix("-version"), text.strip().removeprefix("ruby-")
    for file_pattern, pattern, name, operator in _TEXT_DECLARATIONS:
        if re.fullmatch(file_pattern, file_name):
            for match in re.finditer(pattern, text):
                yield (name, operator + match[1]) if name else (match[1], "".join(match.groups("")[1:]))


def _iter_python_declarations(manifest: Any) -> Iterator[tuple[str, Any]]:
    project, tool = get_table(manifest, "project"), get_table(manifest, "tool")
    groups = [
        get_list(project, "dependencies"),
        get_list(manifest, "build-system", "requires"),
        get_list(tool, "uv", "dev-dependencies"),
        *get_table(project, "optional-dependencies").values(),
        *get_table(manifest, "dependency-groups").values(),
    ]
    for group in groups:
        for requirement in group if isinstance(group, list) else ():
            yield from _PYTHON_REQUIREMENT.findall(requirement) if isinstance(requirement, str) else ()
    if "requires-python" in project:
        yield "python", project["requires-python"]
    poetry = get_table(tool, "poetry")
    for table in (poetry, *get_table(poetry, "group").values()):
        for name, value in (get_table(table, "dependencies") | get_table(table, "dev-dependencies")).items():
            yield name, _get_constraint(value).replace("^", ">=") if name == "python" else value
    yield from ((name, "") for name in tool)


def _iter_cargo_declarations(manifest: Any) -> Iterator[tuple[str, Any]]:
    for table in (manifest, get_table(manifest, "workspace"), *get_table(manifest, "target").values()):
        for key in ("dependencies", "dev-dependencies", "build-dependencies"):
            yield from get_table(table, key).items()
        if isinstance(version := get_table(table, "package").get("rust-version"), str):
            yield "rust", ">=" + version
        yield "edition", get_table(table, "package").get("edition")

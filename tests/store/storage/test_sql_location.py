import ast
import re
from pathlib import Path

REPOSITORY_ROOT = Path(__file__).parents[3]
SQL_PATTERN = re.compile(
    r"\b(SELECT .+ FROM|INSERT (OR \w+ )?INTO|UPDATE \w+ SET|DELETE FROM|(CREATE|DROP|ALTER) .*TABLE|PRAGMA"
    r"|ORDER BY|WHERE \w+ )",
    re.DOTALL,
)


def contains_sql(path):
    return any(
        isinstance(node, ast.Constant) and isinstance(node.value, str) and SQL_PATTERN.search(node.value)
        for node in ast.walk(ast.parse(path.read_bytes()))
    )


def test_only_the_storage_package_contains_sql():
    directories = {
        path.parent.relative_to(REPOSITORY_ROOT).as_posix()
        for package in ("store", "tui", "cli")
        for path in (REPOSITORY_ROOT / package).rglob("*.py")
        if contains_sql(path)
    }
    assert directories == {"store/storage"}

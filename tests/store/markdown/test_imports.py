"""Imports and comments of instruction files."""

import pytest

from docurator.store.markdown.document import parse_document
from docurator.store.markdown.imports import find_comments, find_imports

TEXT = """# Rules

@docs/a.md and **@b.md**, then see @../c.md#part.
Mail me@example.org about `@code.md` or ``x ` @span.md``.

```
@fenced.md <!-- sample -->
```
<!-- @hidden.md
-->
- @my\\ notes.md
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_imports_exclude_code_comments_and_addresses(newline):
    document = parse_document("CLAUDE.md", TEXT.replace("\n", newline).encode("utf-8-sig"))
    assert find_imports(document) == [(3, "docs/a.md"), (3, "b.md"), (3, "../c.md"), (11, "my notes.md")]
    assert find_comments(document) == ["<!-- @hidden.md\n-->"]

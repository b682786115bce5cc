"""Extract the paths of a tree diagram, and the names in the descriptions of its nodes."""

import posixpath
import re
from collections.abc import Iterator

from docurator.store.claims.extraction.cues import EXAMPLE, HEDGE, PAST_LABEL
from docurator.store.claims.extraction.products import iter_product_tokens
from docurator.store.claims.extraction.prose import iter_word_tokens
from docurator.store.claims.extraction.tokens import SOURCE_EXTENSIONS, Token, has_file_extension, parse_path

_BRANCH = re.compile(r"[├└┣┗][─━]|[|`+\\]--\s")
_TREE_NODE = re.compile(r"([\s│├└┣┗┃─━|`+\\>*-]*(?:[📁📂📄]\s*)?)(\S+)(.*)")
_TREE_DESCRIPTION = re.compile(r"\s*$|\s{2}|\s+(?:[#(←→—–<:-]|//)|,")
_NOT_YET_CREATED = re.compile(
    r"(?i)\b(?:generated|git-?ignored|optional|planned|future|todo|created)\b|[(#] ?(?:new|if)\b"
)


def is_tree_diagram(text: str, *, is_plain_text: bool) -> bool:
    if _BRANCH.search(text):
        return "┌" not in text and "┐" not in text
    nodes = [node for line in text.split("\n") if (node := _TREE_NODE.match(line)) and node[2][0] != "#"]
    path_count = sum(
        bool(("/" in node[2] or has_file_extension(node[2])) and _TREE_DESCRIPTION.match(node[3]))
        for node in nodes
    )
    has_directory = any(node[2].endswith("/") for node in nodes)
    return (has_directory or is_plain_text) and path_count >= max(0.7 * len(nodes), 2)


def iter_tree_tokens(text: str) -> Iterator[Token]:
    """Yield a path for each node. Children of a placeholder or of an external directory have no token."""
    ancestors: list[tuple[int, str | None]] = []
    for line in re.finditer(r".+", text):
        node = _TREE_NODE.match(line[0])
        if not node or not node[2].strip("│|") or node[2][0] == "#":
            continue
        indent, word = len(node[1]), node[2].rstrip(",:")
        while ancestors and ancestors[-1][0] >= indent:
            ancestors.pop()
        parent = ancestors[-1][1] if ancestors else ""
        if word in (".", "./", "/"):
            ancestors.append((indent, parent))
            continue
        path = parse_path(word, line.start() + indent, allows_bare_name=True)
        is_node = has_file_extension(word) or word.endswith("/") or _TREE_DESCRIPTION.match(node[3])
        if not path or parent is None or not is_node or PAST_LABEL.search(node[3].lower()):
            ancestors.append((indent, _find_label_directory(node[2] + node[3], parent)))
            continue
        ancestors.append((indent, posixpath.join(parent, path.name.strip("/"))))
        yield path._replace(directory=parent, syntax="tree", is_output=bool(_NOT_YET_CREATED.search(node[3])))
        yield from iter_product_tokens(node[3], line.start() + node.start(3))
        directory = parent if has_file_extension(word) else ancestors[-1][1] or ""
        for token in iter_label_tokens(node[3], line.start() + node.start(3)):
            yield token._replace(directory=directory) if token.type == "path" else token


def iter_label_tokens(label: str, offset: int) -> Iterator[Token]:
    """Yield the source files and identifiers in `label`, a comment or a line of a diagram."""
    if HEDGE.search(label.lower()) or _NOT_YET_CREATED.search(label):
        return
    is_example = bool(EXAMPLE.search(label.lower()))
    for token in iter_word_tokens(label, offset):
        if token.type in ("symbol", "count") or token.name.endswith(SOURCE_EXTENSIONS):
            yield token._replace(syntax="word", is_example=is_example)


def _find_label_directory(label: str, parent: str | None) -> str | None:
    """Return the directory of a caption node, as in "Client (src/client/)"; None if it is unknown."""
    directory = re.fullmatch(r"\w[\w &-]* \(/?([\w./-]+)/\)\s*", label)
    if directory and parent is not None:
        return directory[1]
    return parent if re.fullmatch(r"[A-Z]\w*(?: [\w&-]+)+:?\s*", label) else None

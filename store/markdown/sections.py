"""A document's heading tree. Each reader subclasses `Section` with its own classification."""

import weakref
from collections.abc import Callable
from typing import Self

from docurator.store.markdown.document import Block


class Section:
    """A heading, the blocks before the next section, and its subsections.

    The root has an empty heading of level 0.
    """

    def __init__(self, heading: Block | None = None, parent: Self | None = None) -> None:
        self.heading = heading or Block("heading", 0, 0)
        self.level = self.heading.level
        self.blocks: list[Block] = []
        self.children: list[Self] = []
        # A weak reference: a reference cycle would retain every old parse in a running app.
        self._parent = weakref.ref(parent) if parent else None
        if parent:
            parent.children.append(self)

    @property
    def end(self) -> int:
        return self.children[-1].end if self.children else self.body_end

    @property
    def body_end(self) -> int:
        return (self.blocks[-1] if self.blocks else self.heading).end

    def find_parent(self, level: int) -> Self:
        """Return the section that contains a heading of `level` that follows this section's blocks."""
        return next(section for section in self.list_self_and_ancestors() if section.level < level)

    def list_self_and_ancestors(self) -> list[Self]:
        parent = self._parent() if self._parent else None
        return [self, *parent.list_self_and_ancestors()] if parent else [self]


def build_section_tree[S: Section](
    root: S, blocks: list[Block], create_section: Callable[[int, S], S | None]
) -> list[S]:
    """Add `blocks` to `root`, and return all sections in file order, starting with `root`.

    `create_section(index, current_section)` is called for each heading. If it returns None, `blocks[index]`
    remains a block of the current section.
    """
    sections = [root]
    for index, block in enumerate(blocks):
        if block.kind == "heading" and (section := create_section(index, sections[-1])):
            sections.append(section)
        else:
            sections[-1].blocks.append(block)
    return sections

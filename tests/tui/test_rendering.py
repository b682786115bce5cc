"""At any size and for any text, output has no clipping, overlap or terminal control characters."""

import re
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st
from textual.geometry import Region

from docurator.store.core.changes import FileChange
from docurator.store.core.text import escape_control_characters
from docurator.store.review.diff import DiffLine
from docurator.tui import detail_rendering, keys
from docurator.tui.actions.dispatch import get_action
from docurator.tui.diffs import render_diff, render_plan
from docurator.tui.formatting import shorten_path
from docurator.tui.geometry import compute_regions
from docurator.tui.styled_text import build_line, build_text, justify_spans, truncate_path
from docurator.tui.widgets.text_view import wrap_line
from tests.tui.driver import launch_app

TEXT = st.text(st.sampled_from("ab [/]`*#|-\n\t\x1b\u202e预售单，（é"), max_size=120)


@given(
    st.integers(40, 220),
    st.integers(16, 70),
    st.sampled_from(keys.PANES),
    st.lists(st.integers(0, 60), min_size=7, max_size=7),
)
def test_panes_and_detail_tile_the_screen(width, height, focused, requested_heights):
    layout = compute_regions(width, height, focused, dict(zip(keys.PANES, requested_heights, strict=True)))
    assert all(
        region.area and Region(0, 0, width, height).contains_region(region) for region in layout.values()
    )
    assert not any(a.overlaps(b) for a, b in combinations(layout.values(), 2))
    assert sum(region.area for region in layout.values()) == width * height
    assert min(layout[focused].height, layout["detail"].height) >= 3


@given(TEXT, TEXT, st.integers(12, 80))
def test_rows_fill_their_width_and_wrapping_preserves_text(text, other_text, width):
    assert justify_spans(text, other_text, width).cell_len == width
    rows = wrap_line(build_line(text), width)
    assert {row.cell_len for row in rows} == {width}
    assert "".join(row.plain for row in rows).replace(" ", "") == build_text(text).plain.replace(" ", "")


@given(TEXT, TEXT)
def test_rendered_lines_contain_no_control_characters(text, other_text):
    diff = render_plan([FileChange("a.md", text.encode(), other_text.encode())])
    for rendered_line in (
        *detail_rendering.render_markdown(text),
        *detail_rendering.render_numbered_lines(text, [1]),
        *diff,
    ):
        assert escape_control_characters(rendered_line.body.plain, keep="") == rendered_line.body.plain


def test_diff_highlights_changed_words_and_line_endings():
    _, removed, added = render_plan(
        [FileChange("a.md", b"Prices are in cents.\n", b"Prices are in floats.\n")]
    )
    assert [
        [row.body.plain[span.start : span.end] for span in row.body.spans] for row in (removed, added)
    ] == [
        ["cents"],
        ["floats"],
    ]
    assert render_plan([FileChange("a.md", b"Prices\n", b"Prices\r\n")])[2].body.plain == "Prices␍␊"


def test_each_key_has_one_action():
    key_names = [name for key in keys.KEY_BINDINGS for name in key.keys.split(",")]
    assert len(key_names) == len(set(key_names))
    for key in keys.KEY_BINDINGS:
        assert callable(get_action(key))


def test_short_queue_gives_two_rows_to_glossary_and_skills_panes():
    layout = compute_regions(60, 38, "queue", dict.fromkeys(keys.PANES, 40) | {"queue": 3})
    assert [layout[name].height - 2 for name in keys.PANES[:5]] == [3, 2, 1, 1, 2]
    assert layout["detail"].height == 18


def test_hunk_shows_entry_heading_and_highlights_the_changed_phrase():
    old = "# G\n\n## Cart\n\n```\n## no\n```\n- Type: noun\n- Means: what one has picked up in the shop\n"
    new = old.replace("picked up", "chosen somewhere")
    _, heading, _, _, added = render_plan([FileChange("a.md", old.encode(), new.encode())])
    assert heading.body.plain == "⋯ ## Cart"
    assert "".join(added.body.plain[span.start : span.end] for span in added.body.spans) == "chosen somewhere"
    appended = render_plan([FileChange("a.md", old.encode(), f"{old}\n## Till\n".encode())])
    assert not any("Cart" in row.body.plain for row in appended)


def test_long_path_wraps_after_a_slash():
    rows = wrap_line(build_line("See frontend/features/chapters/panel.ts now"), 24)
    assert [row.plain.strip() for row in rows] == ["See frontend/features/", "chapters/panel.ts now"]


async def test_text_is_not_truncated_mid_word_at_fifty_columns(shop):
    title = "Every price is stored in cents and read from one place"
    shop.accept_change("term", name="Till", definition="Where one pays.")
    shop.propose_change("decision", title=title, why="Rounding.")
    shop.commit_files(
        {
            "docs/STATE.md": "# State\n\n## Next\n",
            "docs/a/README.md": "[x](gone.md)\n",
            "docurator.toml": "check.all = true\n",
        }
    )
    async with launch_app(shop, (50, 24)) as ui:
        assert re.search(r"History ─+ 1 ─", ui.render_text("history"))
        assert f"Decision {title}" in ui.get_plain_text("detail")
        ui.main.headline.set_sections(
            "storefront · main", ["20 to review", "12 stale", "16 errors"], "~4k tokens always"
        )
        assert ui.get_plain_text(ui.main.headline) == "storefront · main 20 to review · 12 stale"
        await ui.press_keys("4")
        assert "Next empty" in ui.get_plain_text("board")
        assert "Nothing here yet" in ui.get_plain_text("detail")
        await ui.press_keys("7")
        assert "a/README.md:1" in ui.get_plain_text("checks")


def test_rewrapped_paragraph_highlights_only_changed_words():
    old, new = (
        b"Prices are kept in\ncents and read from\none place.\n",
        b"All prices are kept\nin cents and read\nfrom one file.\n",
    )
    _, *rows = render_plan([FileChange("a.md", old, new)])
    assert [row.body.plain for row in rows] == (old + new).decode().splitlines()
    highlighted_texts = [
        "".join(row.body.plain[span.start : span.end] for span in row.body.spans).strip() for row in rows
    ]
    assert highlighted_texts == ["Prices", "", "place", "All prices", "", "file"]


@given(TEXT, TEXT)
def test_diff_shows_every_changed_line_untruncated(old, new):
    rows = [
        *(DiffLine("-", row) for row in old.split("\n")),
        *(DiffLine("+", row) for row in new.split("\n")),
    ]
    assert [rendered_line.body.plain for rendered_line in render_diff(rows)] == [
        build_text(row.text).plain for row in rows
    ]


def test_truncated_path_preserves_the_start_of_the_file_name():
    path = "docs/adr/0002-phone.md"
    assert [truncate_path(path, width).plain for width in (30, 16, 8)] == [
        path,
        "…r/0002-phone.md",
        "0002-ph…",
    ]


def test_shortened_path_keeps_the_directory_of_a_common_name():
    paths = ["a/b/c.md", "a/b/AGENTS.md", "AGENTS.md", "a/ship/SKILL.md", "SKILL.md"]
    assert [*map(shorten_path, paths)] == ["c.md", "b/AGENTS.md", "AGENTS.md", "ship", "SKILL.md"]

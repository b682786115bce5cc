"""Color themes. Text specifies a role, such as "warn", and the theme maps it to a style."""

from functools import cache
from typing import NamedTuple

from rich.console import Console
from rich.theme import Theme as RichTheme
from textual.theme import Theme

DARK, LIGHT, PLAIN = "dark", "light", "ansi-dark"


class ColorScheme(NamedTuple):
    background: str
    surface: str
    selected: str
    frame: str
    muted: str
    text: str
    accent: str
    link: str
    good: str
    warn: str
    bad: str
    added: str
    added_word: str
    removed: str
    removed_word: str


_COLOR_SCHEMES = {
    DARK: ColorScheme(
        *("#16181d", "#252932", "#2d3b55", "#434a59", "#8b93a5", "#d8dce5"),
        *("#82aaff", "#6fd0d8", "#8fd18a", "#ecc06c", "#f2808a"),
        # These stay green and red when rounded to a 256-color palette, as in tmux and over SSH.
        *("#1a3021", "#1c732f", "#301d22", "#762a2f"),
    ),
    LIGHT: ColorScheme(
        *("#fcfcfa", "#ececea", "#d7e4fb", "#b9bdc6", "#666d7a", "#24292f"),
        *("#1f5bd0", "#0b7285", "#1a7a37", "#925f00", "#c42432"),
        *("#e4f7e8", "#a9e6b8", "#fdebea", "#f9bcbb"),
    ),
}
_MONOCHROME_STYLES = {
    **dict.fromkeys(("muted", "frame", "removed"), "dim"),
    **dict.fromkeys(("strong", "heading", "key", "bad", "focus"), "bold"),
    **dict.fromkeys(("added_word", "removed_word", "selected", "notice", "offending"), "reverse"),
    "link": "underline",
    "strikethrough": "dim strike",
}


def build_textual_themes() -> list[Theme]:
    return [
        Theme(
            name,
            primary=colors.accent,
            secondary=colors.link,
            accent=colors.accent,
            warning=colors.warn,
            error=colors.bad,
            success=colors.good,
            foreground=colors.text,
            background=colors.background,
            surface=colors.surface,
            panel=colors.surface,
            dark=name == DARK,
            variables={
                "text-muted": colors.muted,
                "border-blurred": colors.frame,
                "block-cursor-background": colors.selected,
                "block-cursor-foreground": colors.text,
                "block-cursor-blurred-background": colors.selected,
                "scrollbar": colors.frame,
                "scrollbar-background": colors.background,
            },
        )
        for name, colors in _COLOR_SCHEMES.items()
    ]


@cache
def get_console(theme: str) -> Console:
    """Return a console with the role styles of `theme`, for measuring and rendering only."""
    colors = _COLOR_SCHEMES.get(theme)
    if colors is None:
        return Console(theme=RichTheme(_MONOCHROME_STYLES, inherit=False))
    roles = {
        **{
            role: getattr(colors, role)
            for role in ("frame", "muted", "accent", "link", "good", "warn", "bad")
        },
        **{role: f"on {getattr(colors, role)}" for role in ("selected", "added", "removed")},
        "added_word": f"on {colors.added_word}",
        "removed_word": f"on {colors.removed_word}",
        "offending": f"on {colors.removed}",
        "notice": f"on {colors.surface}",
        "strong": "bold",
        "code": colors.link,
        "strikethrough": f"strike {colors.muted}",
        "focus": colors.accent,
        **dict.fromkeys(("heading", "key"), f"bold {colors.accent}"),
    }
    return Console(theme=RichTheme(roles, inherit=False))

"""Theme colors on a terminal without true color."""

import pytest
from rich.color import ColorSystem

from docurator.tui import themes


@pytest.mark.parametrize("theme", [themes.DARK, themes.LIGHT])
@pytest.mark.parametrize(("role", "channel"), [("removed", 0), ("added", 1)])
def test_diff_backgrounds_keep_their_hue_in_256_colors(theme, role, channel):
    line_color, word_color = (
        themes.get_console(theme).get_style(name).bgcolor.downgrade(ColorSystem.EIGHT_BIT).get_truecolor()
        for name in (role, f"{role}_word")
    )
    assert line_color != word_color
    for color in (line_color, word_color):
        assert color[channel] > max(color[1 - channel], color.blue)

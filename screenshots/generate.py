"""Generate the screenshots in this directory from the sample project. `make screenshots` runs this."""

import asyncio
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.cells import cell_len

from docurator.store.demo import build_demo
from docurator.store.project import Project
from docurator.tui import themes
from docurator.tui.app import Docurator

NARROW, WIDE = (60, 40), (120, 40)
SCREENSHOTS = {
    "queue": (NARROW, themes.DARK, ""),
    "repair": ((140, 27), themes.DARK, "G"),
    "skills": (WIDE, themes.DARK, "5"),
    "glossary": (NARROW, themes.LIGHT, "2"),
    "board": (NARROW, themes.DARK, "4"),
    "history": (NARROW, themes.DARK, "6"),
    "verify": (WIDE, themes.LIGHT, "5v"),
}
_CELL_WIDTH = 12.2  # the width of one terminal cell in Rich's SVG export


async def capture_screenshot(project: Project, size: tuple[int, int], theme: str, keys: str) -> str:
    app = Docurator(project)
    app.theme = theme
    async with app.run_test(size=size) as pilot:
        loader = app.main_screen.loader
        tasks = (loader.load_task, loader.scan_task, loader.analysis_task)
        while loader.analysis_results.report is None or not all(task.idle.is_set() for task in tasks):
            await pilot.pause(0.1)
        await pilot.press(*keys)
        await pilot.pause(1)
        return app.export_screenshot(title="docurator", simplify=True)


def make_svg_portable(svg: str) -> str:
    """Return `svg` without web fonts and with double-width characters sized to two cells."""

    def adjust_text_length(match: re.Match[str]) -> str:
        extra_width = (cell_len(match[3]) - len(match[3])) * _CELL_WIDTH
        return f'textLength="{float(match[1]) + extra_width:g}"{match[2]}>{match[3]}'

    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)  # librsvg otherwise drops leading spaces
    svg = svg.replace("Fira Code, monospace", '"DejaVu Sans Mono", Menlo, Consolas, monospace')
    svg = re.sub(r'textLength="([\d.]+)"([^>]*)>([^<]*)', adjust_text_length, svg)
    return re.sub(r"terminal-\d+", "terminal", svg)


def main() -> None:
    os.environ.pop("NO_COLOR", None)
    with TemporaryDirectory() as temporary_directory:
        project = build_demo(os.path.join(temporary_directory, "shop"))
        for name, options in SCREENSHOTS.items():
            svg = make_svg_portable(asyncio.run(capture_screenshot(project, *options)))
            Path(__file__).with_name(f"{name}.svg").write_text(svg, encoding="utf-8")


if __name__ == "__main__":
    main()

"""Test the HTML page in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from docurator.store.markdown.document import parse_document
from docurator.store.sources.glossary.page import list_outdated_pages
from docurator.store.sources.glossary.reader import read_glossary
from docurator.store.sources.glossary.rendering import render_page
from tests.store.sources.glossary.samples import FORMATS, PATH

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
XSS_PAYLOAD = "<script>document.title='run'</script><img src=x.png onerror=alert(1)></td>"
GLOSSARY = f"""# Shop words

## Buying

| Term | Type | Definition | Aliases | Trigger frequency | Status |
|-|-|-|-|-|-|
| Cart | screen | What a customer has **picked**, in `cart[]`. | 购物车 | 9 | confirmed |
| Bag | screen | ![Old](x.png) [word](javascript:alert(1)). _Deprecated_: Use **Cart** instead. | | 12 | |

## "Money" \\<b>

| Term | Type | Definition | Aliases | Trigger frequency | Status |
|-|-|-|-|-|-|
| \\<i>Refund | process | {XSS_PAYLOAD} \u202e {"long" * 40} | | 3 | pending |
"""
ALL_TERMS = ["Cart", "Bag", "<i>Refund"]


def render_html(text):
    return render_page("glossary.md", read_glossary(parse_document(PATH, text.encode())))


@pytest.fixture
def open_page(tmp_path):
    """Yield a function that opens the page, then assert that it made no other request and raised no error."""
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    page_path = tmp_path / "glossary.html"
    events = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)

        def open_tab(width=1280, glossary=GLOSSARY, **options):
            page_path.write_text(render_html(glossary), encoding="utf-8")
            tab = browser.new_page(viewport={"width": width, "height": 800}, **options)
            tab.on("request", lambda request: events.append(request.url))
            tab.on("pageerror", events.append)
            tab.goto(page_path.as_uri())
            return tab

        yield open_tab
    assert set(events) == {page_path.as_uri()}


def list_visible_terms(tab):
    return tab.locator("tbody tr:visible td:first-child").all_inner_texts()


def get_background_color(tab):
    return tab.evaluate("getComputedStyle(document.body).backgroundColor")


def test_page_supports_search_filters_sorting_and_themes(open_page):
    tab = open_page()
    assert (tab.title(), list_visible_terms(tab)) == ("Shop words", ALL_TERMS)
    for query, expected in (
        ("PICKED customer", ["Cart"]),
        ("购物", ["Cart"]),
        ("zebra", []),
        ("", ALL_TERMS),
    ):
        tab.fill("#search", query)
        assert (list_visible_terms(tab), tab.is_visible("#unmatched")) == (expected, not expected)
    for name, value, expected in (
        ("status", "deprecated", ["Bag"]),
        ("section", '"Money" <b>', ALL_TERMS[2:]),
    ):
        tab.select_option(f"#{name}", value)
        assert list_visible_terms(tab) == expected
        tab.select_option(f"#{name}", "")
    for expected in (["<i>Refund", "Cart", "Bag"], ["Bag", "Cart", "<i>Refund"], ALL_TERMS):
        tab.get_by_role("button", name="Trigger frequency").click()
        assert list_visible_terms(tab) == expected
    dark_tab = open_page(color_scheme="dark")
    assert get_background_color(dark_tab) != get_background_color(tab)
    tab.click("#theme")
    assert get_background_color(dark_tab) == get_background_color(tab)


def test_page_works_in_narrow_viewport_and_without_javascript(open_page):
    narrow_tab = open_page(360)
    assert narrow_tab.evaluate("document.documentElement.scrollWidth") == 360
    narrow_tab.select_option("#order", label="Trigger frequency ▼")
    assert list_visible_terms(narrow_tab) == ["Bag", "Cart", "<i>Refund"]
    no_script_tab = open_page(java_script_enabled=False)
    assert list_visible_terms(no_script_tab) == ALL_TERMS and not no_script_tab.is_visible("#tools")
    assert f"{XSS_PAYLOAD} <U+202E>" in no_script_tab.inner_text("tbody")
    assert no_script_tab.locator("tbody :is(a, img, script, i)").count() == 0


def test_page_has_localized_term_keeper_columns():
    page = render_html(FORMATS["term-keeper in Chinese"])
    columns = "术语|类型|定义|来源 / 负责人|维护规则|边界 / 废弃含义|最后修改|触发频率|确认状态"
    assert "".join(f'<th scope="col">{column}</th>' for column in columns.split("|")) in page
    assert "<td>Cart</td><td>术语定义</td>" in page
    assert '<td class="none">—</td><td>2025-03-04</td><td>3</td><td>已确认</td></tr>' in page


def test_page_is_independent_of_source_format():
    assert render_html(FORMATS["table"]) == render_html(FORMATS["bold bullets"].replace("\n", "\r\n"))


def test_page_hides_empty_columns_and_shows_aliases(open_page):
    tab = open_page(glossary="# Glossary\n\n## Cart\n\nPicked goods.\n\nAliases: basket, trolley\n")
    assert tab.locator("th:visible").all_inner_texts() == ["Term", "Definition"]
    assert tab.locator("td:visible").count() == 2
    assert "basket, trolley" in tab.inner_text("tbody")
    assert tab.locator("#order option").count() == 5


def test_page_shows_only_a_status_that_the_file_states():
    rows = "| Cart | Picked goods | confirmed |\n| Till | Where one pays | |\n"
    page = render_html(f"# Glossary\n\n| Term | Definition | Status |\n|-|-|-|\n{rows}")
    assert ["confirmed" in row for row in page.splitlines() if row.startswith("<tr class")] == [True, False]


@pytest.mark.parametrize(
    "definition",
    [
        "Picked <!-- private --> goods.",
        "Picked goods.\n\n<!--\nprivate\n\n```\nprivate\n```\n-->\n\nKept for a month.",
        "Picked `goods`. <!-- `private` -->",
        "Picked goods.\n\n- Boundary: None. <!-- private -->\n- Aliases: bag <!-- private, private -->",
        "Picked goods.\n\n<!--\nBoundary: private\n-->",
        "Picked goods.\n\n<!--\n## Private\n\nprivate\n-->",
    ],
)
def test_page_omits_html_comments(definition):
    page = render_html(f"# Glossary <!-- private -->\n\n## Cart <!-- private -->\n\n{definition}\n")
    assert "Picked" in page and "private" not in page.lower()


@pytest.mark.parametrize("definition", ["Write `<!-- more -->` here.", "Write:\n\n```\n<!-- more -->\n```"])
def test_page_keeps_a_comment_in_code(definition):
    assert "&lt;!-- more --&gt;" in render_html(f"# Glossary\n\n## Fold\n\n{definition}\n")


def test_a_new_term_has_no_uses(repo):
    for name in ("Cart", "Till"):
        repo.accept_change("term", name=name, definition=f"The {name} of the shop.")
    assert [term.frequency for term in repo.open_project().list_terms()] == [0, 0]


@pytest.mark.parametrize(("version", "outdated_count"), [(1, 0), (2, 1)])
def test_only_a_format_1_page_may_show_an_unstated_status(repo, version, outdated_count):
    text = "# Glossary\n\n## Cart\n\nPicked goods.\n"
    page = render_html(text).replace('<td class="none">—</td></tr>', "<td>confirmed</td></tr>")
    repo.write_files(
        {"docs/glossary.md": text, "docs/glossary.html": page.replace("page 2", f"page {version}")}
    )
    assert len(list_outdated_pages(repo.open_project())) == outdated_count

"""One sample glossary for each format. Each contains Cart, Refund and Basket, in that order."""

PATH = "docs/glossary.md"
CART, REFUND, BASKET = "What a customer has picked.", "Money sent back.", "A wicker gift."


def render_entries(template, separator="\n\n"):
    pairs = (("Cart", CART), ("Refund", REFUND), ("Basket", BASKET))
    return separator.join(template.format(name, text) for name, text in pairs) + "\n"


FORM_TEMPLATE = (
    "## {}\n\n- Type: term definition\n- Definition: {}\n- Source / owner:\n- Maintenance rule:\n"
    "- Boundary / anti-example:\n- Deprecated meaning:\n- Last modified: 2025-03-04\n"
    "- Trigger frequency: 3\n- Confirmation status: confirmed"
)
CHINESE_FORM_TEMPLATE = (
    "## {}\n- 类型：术语定义\n- 定义：{}\n- 边界 / 反例：\n- 废弃含义：\n- 最后修改：2025-03-04\n"
    "- 触发频率：3\n- 确认状态：已确认"
)
_BODIES = {
    "term-keeper": render_entries(FORM_TEMPLATE),
    "term-keeper in Chinese": render_entries(CHINESE_FORM_TEMPLATE),
    "headings": render_entries("## {}\n\n{}"),
    "headings in a group": "## Shop\n\n"
    + render_entries("### {}\n{}", "\n\n---\n\n")
    + "\n## See also\n\n- A book\n",
    "headings in HTML": render_entries('<h3 class="word">{}</h3>\n\n{}'),
    "underlined headings": render_entries("{}\n------\n\n{}"),
    "headings with labels": render_entries("### {}\n\n**Definition:** {}\n\n**Used in:** the till"),
    "headings with subheadings": render_entries(
        "## {}\n\n### Definition\n\n{}\n\n### Example\n\nAt the till."
    ),
    "table": "| Term | Definition |\n|---|---|\n" + render_entries("| **{}** | {} |", "\n"),
    "wide table": "| # | Meaning | Term | Aliases | Status |\n|-|-|-|-|-|\n"
    + render_entries("| 1 | {1} | {0} | | Stable |", "\n"),
    "table without outer pipes": "Word | Meaning\n--- | ---\n" + render_entries("`{}` | {}", "\n"),
    "bold paragraphs": render_entries("**{}** — {}"),
    "bold lines": render_entries("**{}:** {}  ", "\n"),
    "avoid lines": "## Language\n\n" + render_entries('**{}**:\n{}\n_Avoid_: "thing" (too vague), stuff'),
    "bold bullets": render_entries("- **{}**: {}", "\n"),
    "bullets with a full stop": render_entries("- **{}.** {}", "\n"),
    "code bullets": render_entries("* `{}` - {}", "\n"),
    "plain bullets": render_entries("- {}：{}", "\n"),
    "numbered": render_entries("1. **{}** – {}", "\n"),
    "nested bullets": "- **Shop**\n" + render_entries("  - **{}**: {}", "\n"),
    "definition list": render_entries("{}\n:   {}"),
    "directive": "```{glossary}\n:sorted:\n\n" + render_entries("{}\n: {}") + "```\n",
    "indented": render_entries("{}\n    {}"),
}
FORMATS = {shape: f"# Glossary\n\nOur words.\n\n{body}" for shape, body in _BODIES.items()}

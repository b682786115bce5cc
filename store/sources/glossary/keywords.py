"""Keywords that identify glossary fields, columns, statuses and sections."""

import re
from functools import lru_cache

from docurator.store.core.text import normalize_name

# For each field: the English and Chinese labels that docurator writes, then other accepted spellings.
_LABELS = {
    "type": "Type|类型|kind|category|分类|类别|種別|tipo|区分|分類|カテゴリ|categoría|categoria|분류",
    "definition": "Definition|定义|meaning|description|what it means|what it is|means|explanation"
    "|in plain words|plain english|含义|释义|解释|说明|描述|定義|意味|説明|說明|정의|설명|의미|definición"
    "|definição|définition|definizione|significado|descripción|descrição|bedeutung|beschreibung"
    "|erklärung|определение|описание|значение",
    "source": "Source / owner|来源 / 维护|source|source or owner|owner|来源|权威来源|来源 / 负责人|负责人",
    "maintenance": "Maintenance rule|维护规则|maintenance / update rule",
    "boundary": "Boundary / anti-example|边界 / 反例|boundary|anti-example|boundary or anti-example"
    "|not to be confused with|what it is not|边界|反例",
    "deprecated_meaning": "Deprecated meaning|废弃含义",
    "modified": "Last modified|最后修改|last modified date|最后修改日期",
    "frequency": "Trigger frequency|触发频率|usage frequency|使用频率",
    "status": "Confirmation status|确认状态|status|状态",
    "aliases": "Aliases|别名|alias|also known as|also called|aka|synonym|synonyms|同义词|常见别名|别称|別名"
    "|sinónimos|sinônimos|synonymes|synonyme|синонимы|同義語|동의어",
    "avoid": "Avoid|避免|aliases to avoid|words to avoid|terms to avoid|do not use|don't use|避免使用|禁用词",
    "deprecated": "Deprecated|已废弃|replaced by|superseded by|已弃用",
}
TERM_KEEPER_FIELDS = tuple(_LABELS)[:9]


def _normalize_label(label: str) -> str:
    return normalize_name(label).strip("*_`:? ").replace(" /", "/").replace("/ ", "/")


_FIELDS_BY_LABEL = {
    _normalize_label(label): field for field, labels in _LABELS.items() for label in labels.split("|")
}
# A column header is often a phrase, so these patterns match a substring. The first match wins.
_HEADER_PATTERNS = {
    "avoid": r"avoid|do not|don't|never|避免|禁用|不要|避ける",
    "aliases": r"alias|synonym|also known|别名|同义|別名",
    "name": r"\b(?:terms?|terminology|words?|concepts?|names?|acronyms?|abbreviations?|abbr|phrase|t[ée]rmino"
    r"|term[eo]|begriff|термин|entity)\b|术语|術語|名词|名詞|概念|词汇|名称|缩写|用語|略語|용어",
    "definition": r"defini|définit|mean|descri|explan|signifi|what it|stands for"
    r"|定义|含义|释义|解释|说明|定義|意味|説明|정의|설명",
}

# Labels that start a remark instead of an entry. The ambiguous ones can also be term names.
REMARK_LABELS = re.compile(
    r"notes|examples?|see(?: also)?|related(?: terms)?|important|why|(?:last )?updated|avoid|definition"
    r"|注意?|示?例|参见|相关|备注|避免|定义"
)
AMBIGUOUS_REMARK_LABELS = ("note", "warning", "tip", "usage")
# Titles of sections that contain no terms. The ambiguous ones can also be term names.
NON_TERM_TITLES = re.compile(
    r"(?:table of )?contents|toc|see also|further reading|next steps|change ?log|faq|quick (?:links|nav\w*)"
    r"|(?:related|additional|external|other|more) (?:doc\w*|resources|links|reading|pages|references|topics)"
    r"|.*\bambiguities\b.*|example (?:dialog|conversation).*|open questions.*|how to .*|dialogue"
    r"|(?:usage|business|domain|naming|update) rules|使用方法|使い方|[更改変][新訂更]履歴|今後の.*"
    r"|(?:revision|change|version|document) history|about this .*|(?:adding|maintaining|updating|using) .*"
    r"(?:terms?|glossary)|(?:term|alphabetical) index|naming (?:conventions?|rules)|contributing"
    r"|目录|目次|参见|参考资料|相关文档|関連ドキュメント|更新记录|变更记录|修订记录|使用说明|维护规则|常见误用|índice"
    r"|参考資料|参考文献|(?:使用|命名|书写|标识)规[范则]|.{0,4}(?:更新|维护)(?:流程|方式)|목차"
    r"|참고 자료|변경 이력|reglas de negocio.*|regras de negócio.*|règles métier|véase también|ver também"
    r"|voir aussi|siehe auch|inhaltsverzeichnis|offene fragen.*|sommaire|table des matières|sumário"
    r"|содержание|см\. также"
)
AMBIGUOUS_TITLES = re.compile(
    r"overview|introduction|purpose|scope|notes?|references?|resources|related|relationships?|index|usage"
    r"|conventions?|rules|invariants|examples?|summary|sources|links|maintenance|status|legend|license"
    r"|(?:key |core |domain |usage )(?:relationships|invariants|notes|guidelines)|cross-references"
    r"|概述|简介|说明|用法|目的|参考|关系|概要|术语更新|はじめに|補足.*|개요|введение|назначение"
    r"|introducción|introdução|propósito|referencias|referências|références|einleitung|zweck|geltungsbereich"
)
# Labels of metadata lines at the top of a document.
METADATA_LABELS = re.compile(
    r"(?:document |last |doc )?(?:version|status|owner|authors?|date|created|updated|reviewed|modified)"
    r"|last (?:verified|validated).*|purpose|scope|audience|project"
    r"|版本|状态|日期|作者|最后更新|更新日期|バージョン|作成日|最終更新日?"
)
GLOSSARY_TITLE = re.compile(
    r"glos+a|\bterms\b|terminolog|vocabular|^(?:\w+ )?language\b(?! (?:and|&))|definitions|concepts"
    r"|(?:domain|ubiquitous|shared) language|术语|词汇|用語|術語|语言|용어|linguagem|lenguaje"
)
GLOSSARY_DIRECTORY = re.compile(r"_?(?:glos+a\w+|terminology|terms|术语表?|用語集)")
# Beside the name column, these headers mark a column of other names for the term.
OTHER_NAME_HEADER = re.compile(
    r"english|\bcode\b|identifier|acronym|abbr|英文|英语|英語|代码|代碼|标识符|缩写|简称|中文|コード|영문|ingl[eê]s|anglais"
)
LETTER_HEADING = re.compile(
    r"[^\W\d_\u3400-\u9fff](?: ?[-–—/,&] ?\w)*|0 ?[-–] ?9|#|[ぁ-んァ-ン]行|symbols|numbers|[記记]号.*"
)
_DEPRECATED = r"(?:deprecated|obsolete|retired|superseded|已?[废弃][弃用]|已删除|已退役|廃止|非推奨)"
DEPRECATED = re.compile(rf"(?i)\W*{_DEPRECATED}")
DEPRECATED_MARKER = re.compile(
    rf"(?i)^[^\w`]*_*{_DEPRECATED}_*(?:[.:,;)\]*。：，；）】]| [-–—]|$)|[(\[（]{_DEPRECATED}[)\]）]"
)
DEPRECATED_TAG = re.compile(rf"(?i) ?(?:([*_])[(\[（]{_DEPRECATED}[)\]）]\1|[(\[（]{_DEPRECATED}[)\]）])")


def get_label(field: str, is_chinese: bool) -> str:
    return _LABELS[field].split("|")[is_chinese]


@lru_cache(maxsize=1024)
def resolve_field_name(text: str) -> str:
    """Return the field name for the label `text`, or "" if the label is unknown."""
    return _FIELDS_BY_LABEL.get(_normalize_label(text), "")


def resolve_column_field(header: str) -> str:
    """Return the field name for a table `header`: "name" for the term column, or "" if unknown."""
    matching_fields = (
        field for field, pattern in _HEADER_PATTERNS.items() if re.search(pattern, normalize_name(header))
    )
    return resolve_field_name(header) or next(matching_fields, "")


@lru_cache(maxsize=2048)  # the app reads a glossary again after each save
def normalize_title(title: str) -> str:
    """Return `title` case-folded and without its number, emoji or trailing colon, for comparison."""
    return re.sub(r"^(?:[^\w#]|\d+(?:\.\d+)*[.)、]? |\d+[.、](?!\d))+", "", normalize_name(title)).rstrip(
        ": "
    )


def is_same_title(title: str, other_title: str) -> bool:
    return (
        normalize_name(title) == normalize_name(other_title)
        or normalize_title(title) == normalize_title(other_title) != ""
    )


def is_chinese(text: str) -> bool:
    """Return whether `text` is mostly Chinese.

    One Han character counts as three Latin letters. Kana indicates Japanese.
    """
    han_count, kana_count, latin_count = (
        len(re.findall(pattern, text)) for pattern in ("[一-鿿]", "[ぁ-ヿ]", "[A-Za-z]")
    )
    return han_count * 3 > latin_count and han_count > kana_count * 5

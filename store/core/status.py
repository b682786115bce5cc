"""The one status vocabulary of terms and decisions, in every supported language."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from docurator.store.core.text import normalize_name

STATUSES = ("active", "proposed", "superseded", "deprecated", "rejected")

# Maps each language to comma-separated keywords, in the order of `STATUSES`. Writers use the first.
STATUS_KEYWORDS = {
    "en": (
        "accepted, active, approved, adopted, decided, implemented, done, final, confirmed, agreed, "
        "locked, current, completed, complete, resolved, settled, in effect, amended, "
        "partially superseded, partly superseded, superseded in part, superseded partially",
        "proposed, draft, pending, open, proposal, under review, in review, under discussion, on hold, "
        "deferred, postponed, undecided, tbd, wip, unconfirmed, not confirmed, not approved, not decided, "
        "not yet accepted, not yet approved, not yet confirmed, not yet decided",
        "superseded, superceded, replaced, reversed, overridden",
        "deprecated, obsolete, retired, revoked, reverted, archived, outdated",
        "rejected, declined, withdrawn, abandoned, cancelled, canceled, not accepted, not adopted",
    ),
    "zh": (
        "已采纳, 已接受, 采纳, 接受, 生效, 有效, 已确认, 已批准, 已通过, 已决定, 已定, 已实施, 已完成, "
        "已採納, 已采用, 已拍板, 已决策, 部分取代, 部分被",
        "提议中, 提议, 提案, 草案, 草稿, 待定, 待确认, 待评审, 待决, 讨论中, 暂缓, 提議, "
        "未确认, 待用户确认, 未生效",
        "已被取代, 取代, 替代, 推翻",
        "已废弃, 废弃, 弃用, 废止, 作废, 过时, 失效, 撤销, 廢棄, 棄用",
        "已拒绝, 拒绝, 否决, 未采纳, 不采纳, 驳回, 拒絕",
    ),
    "ja": (
        "承認済み, 承認, 採用, 採択, 確定",
        "提案中, 検討中, 保留, 下書き",
        "置換済み, 置換, 置き換え",
        "廃止, 非推奨",
        "却下, 不採用, 棄却",
    ),
    "ko": (
        "승인됨, 승인, 채택, 확정, 수락",
        "제안됨, 제안, 초안, 보류, 검토",
        "대체됨, 대체",
        "폐기됨, 폐기",
        "거부됨, 거부, 기각, 반려",
    ),
    "fr": (
        "accepté, acceptée, validé, validée, adopté, adoptée, approuvé",
        "proposé, proposée, brouillon, en attente",
        "remplacé, remplacée",
        "obsolète, déprécié, dépréciée",
        "rejeté, rejetée, refusé, refusée",
    ),
    "es": (
        "aceptado, aceptada, aprobado, aprobada, vigente",
        "propuesto, propuesta, borrador, pendiente",
        "reemplazado, reemplazada, sustituido, sustituida, superado, superada",
        "obsoleto, obsoleta, deprecado, deprecada",
        "rechazado, rechazada, descartado, descartada",
    ),
    "pt": (
        "aceito, aceita, aceite, aprovado, aprovada",
        "proposto, proposta, rascunho, pendente",
        "substituído, substituída",
        "descontinuado, descontinuada, depreciado, depreciada",
        "rejeitado, rejeitada",
    ),
    "de": (
        "akzeptiert, angenommen, beschlossen, entschieden",
        "vorgeschlagen, entwurf, offen",
        "ersetzt, abgelöst",
        "veraltet, überholt",
        "abgelehnt, verworfen",
    ),
    "ru": (
        "принято, принят, принята, утверждено",
        "предложено, предложен, черновик",
        "заменено, заменён, заменен",
        "устарело, устарел, отменено",
        "отклонено, отклонён, отклонен",
    ),
}


def split_keywords(keywords: str) -> list[str]:
    return [keyword.strip() for keyword in keywords.split(",")]


def build_keyword_map(rows: Iterable[tuple[str, str, str]]) -> dict[str, tuple[str, str]]:
    """Map each keyword to its meaning and language. The first language wins for a shared keyword."""
    pairs = [
        (normalize_name(keyword), (meaning, language))
        for meaning, language, keywords in rows
        for keyword in split_keywords(keywords)
    ]
    return dict(reversed(pairs))


_STATUS_BY_KEYWORD = build_keyword_map(
    (status, language, keywords)
    for language, row in STATUS_KEYWORDS.items()
    for status, keywords in zip(STATUSES, row, strict=True)
)
_STATUS_PATTERN = re.compile(
    "|".join(
        keyword if keyword[0] > "\u2e80" else rf"(?<![^\W_]){keyword}(?![^\W_])"
        for keyword in sorted(_STATUS_BY_KEYWORD, key=len, reverse=True)
    )
)
# keywords that cannot describe a new decision
_NON_INITIAL_STATUS_PATTERN = re.compile("supers|amend|implement|done|complete|部分|实施|完成")
# Words that mark a term as active, but would be ambiguous in a decision.
_ACTIVE_TERM_PATTERN = re.compile(
    r"[\W_]*(?:(?:stable|canonical|official|preferred|standard|valid|verified|reviewed|published|established"
    r"|in use|live|yes|ok|(?:user|owner)[ -](?:confirmed|approved))(?![^\W_])"
    r"|(?:已?经?用户)?已?确认|使用中|在用|现行|正式|稳定|是$)|[✅✔✓☑🟢]\W*$"
)
_IGNORED_TEXT_PATTERN = re.compile(r"~~[^~]*~~|“[^“”]*”|\[[^\[\]]*\]\([^()]*\)|<!--.*")


class StatusMatch(NamedTuple):
    """A status keyword found in a text, with flags for its position among the other words."""

    status: str
    language: str
    keyword: str
    is_first_word: bool
    is_only_word: bool


def parse_status(text: str) -> StatusMatch | None:
    """Return the status keyword after the last arrow in `text`, else the first one, else None.

    Struck-through, quoted and linked text is ignored.
    """
    text = normalize_name(_IGNORED_TEXT_PATTERN.sub("", text[:1200]))
    arrow_match = _STATUS_PATTERN.match(text.replace("->", "→").rpartition("→")[2].lstrip(" *_`"))
    match = arrow_match or _STATUS_PATTERN.search(text)
    if not match:
        return None
    prefix, suffix = match.string[: match.start()], match.string[match.end() :]
    is_first_word = not any(map(str.isalnum, prefix.replace("已", "").replace("被", "")))
    return StatusMatch(
        *_STATUS_BY_KEYWORD[match[0]],
        match[0],
        is_first_word,
        is_first_word and not any(map(str.isalnum, suffix)),
    )


def find_statuses(text: str) -> set[str]:
    return {_STATUS_BY_KEYWORD[keyword][0] for keyword in _STATUS_PATTERN.findall(normalize_name(text))}


def parse_term_status(text: str) -> str:
    """Return "active", "deprecated" or "unconfirmed" for a term whose status field is `text`.

    A term without a status is active. An unrecognized, negated or rejected status is unconfirmed.
    """
    match = parse_status(text)
    if match and match.is_first_word:
        return {"active": "active", "superseded": "deprecated", "deprecated": "deprecated"}.get(
            match.status, "unconfirmed"
        )
    return "active" if not text or _ACTIVE_TERM_PATTERN.match(normalize_name(text)) else "unconfirmed"


def format_status_like(sample: str, status: str, language: str = "en") -> str:
    """Return the keyword for `status` in the language, letter case and emphasis of `sample`."""
    status_match = parse_status(sample)
    keyword = split_keywords(
        STATUS_KEYWORDS[status_match.language if status_match else language][STATUSES.index(status)]
    )[0]
    source_match = re.search(re.escape(status_match.keyword), sample, re.IGNORECASE) if status_match else None
    if not status_match or not source_match:
        return keyword.capitalize()
    if status_match.status == status and not _NON_INITIAL_STATUS_PATTERN.search(status_match.keyword):
        keyword = sample.strip() if status_match.is_only_word else source_match[0]
    elif not source_match[0].islower():
        keyword = keyword.upper() if source_match[0].isupper() else keyword.capitalize()
    emphasis_match = re.fullmatch(r"([*_`]+)[^*_`]+\1", sample.strip())
    return (
        f"{emphasis_match[1]}{keyword}{emphasis_match[1]}"
        if emphasis_match and emphasis_match[1] not in keyword
        else keyword
    )

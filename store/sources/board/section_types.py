"""Classify a board's headings and table columns by keyword."""

import re

from docurator.store.core.text import normalize_name

# The first matching role is used. The role "" excludes a heading from the roles listed after it.
_HEADING_PATTERNS = (
    ("settled", r"(?:not|n['’]t|never) (?:re-?)?(?:ask|open|litigate)|already (?:made|decided)|settled"
                r"|locked decisions", "不要再问|不再询问|勿再问|不再讨论|已定决策|已做出的决"),
    ("", r"resolved|unblocked|non-?blocking|decisions? log|log(?:ging)? (?:levels?|formats?|files?)|log in",
         "已解决|决策记录|决策日志"),
    ("waiting", r"blocke(?:d|rs?)|waiting|awaiting|humans?|on hold|open (?:questions?|decisions?)"
                r"|needs? (?:an? )?(?:input|decision|answer|approval)|(?:user|owner) (?:tasks|actions?)"
                r"|bloque\w+|esperando|blockiert",
                "阻塞|受阻|等待|待确认|待决|待回答|未决|开放问题|ブロック|待ち|대기"),
    ("log", r"(?:work|dev|change)?log|journal|history|sessions|timeline|bit[aá]cora|historial"
            r"|(?:recent|latest) (?:changes|updates|activity|work|progress)",
            "日志|日誌|历史|履歴|ログ|最近(?:的)?(?:变更|更改|更新|变化)|(?:会话|变更|更新|工作)记录"),
    ("", r"done|completed?|finished|shipped|inactive", "已完成|完了|완료"),
    ("active", r"active|in[ -]progress|in[ -]flight|doing|now|wip|working on|focus|en curso|en progreso"
               r"|current (?:position|task|work|phase|sprint|milestone|goal|objective|priorit)\w*",
               "进行中|進行中|正在|当前(?:任务|焦点|重点|工作|阶段|目标|片段)|진행 중"),
    ("queue", r"queued?|next|to[ -]?dos?|backlog|planned|upcoming|pending|remaining|left to|later|tasks"
              r"|pendientes?", "队列|待办|下一步|后续|计划|次の|할 일"),
)  # fmt: skip
_COLUMN_PATTERNS = (
    ("date", r"date|day|since|when|time|raised|asked|opened", "日期|时间|起始|自何时|日付"),
    ("who", r"waiting (?:on|for)|who|whom|owner|agent|author|by", "等待|等谁|负责|作者|执行者|担当"),
    ("next", r"next", "下一步"),
    ("plan", r"fragment|plan", "片段"),
    (
        "what",
        r"what|changes?|summary|description|notes?|work|done|event|item|entry|question",
        "内容|变更|事项|说明|摘要",
    ),
)


def _match_role(patterns: tuple[tuple[str, str, str], ...], title: str) -> str | None:
    title = normalize_name(title)
    matching_roles = (
        role
        for role, word_pattern, cjk_pattern in patterns
        if re.search(rf"\b(?:{word_pattern})\b|{cjk_pattern}", title)
    )
    return next(matching_roles, None)


def classify_heading(title: str) -> str | None:
    """Return the `BoardSection` role of `title`: "" if it is recognized as having none, None if
    unrecognized.
    """
    return _match_role(_HEADING_PATTERNS, title)


def classify_columns(header: list[str]) -> dict[str, int]:
    """Return the first column index in `header` for each of `date`, `who`, `next`, `plan` and `what`."""
    roles = [_match_role(_COLUMN_PATTERNS, cell) for cell in header]
    return {role: roles.index(role) for role in roles if role}

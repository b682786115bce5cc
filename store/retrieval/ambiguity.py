"""Decide whether a word that matches a glossary spelling is ordinary English instead."""

import re

from docurator.store.core.entries import Term
from docurator.store.retrieval import tokenizer

_MAX_ACRONYM_LENGTH = 6
_ONSET = r"(?:[bcfgps]l|[bcdfgptw]r|s[ckmnptw]|s[cpt]r|spl|[cstw]h|thr|[dt]w|s?qu|kn|[b-df-hj-np-tv-z])"
_CODA = r"(?:ck|ff|ll|ss|[cst]h|[nrt]ch|ght|[cfp]t|l[dfkmpt]|mp|n[dgkt]|r[bdfkmnt]|s[kpt]|[bdf-hk-npr-tw-z])"
_VOWEL = r"(?:[aeiouy]|a[iuy]|e[aeiy]|ie|o[aiouy]|u[ei])"
# English syllables, ending in a consonant, "e" or "y": "rest" and "solid", but not "sku", "api" or "jwt".
_WORD_PATTERN = rf"(?:{_ONSET}?{_VOWEL}{_CODA}?)+(?<![aiou])s?"
_CONTEXT_TOKEN_COUNT = 8
_GENERIC_WORD_TEXT = """
access account action address agent api app application area argument asset attribute base batch block body
box branch bug build cache call case category change channel check class client code column command comment
commit component condition config configuration connection container content context copy count data
database date default description detail directory doc document domain draft edit element endpoint engine
entity entry environment error event example export feature field file filter fix flag flow folder form
format function group handler header history hook host id image import index info input instance interface
issue item job key kind label layer layout level library line link list load location log login manager map
member menu message method mode model module name node note number object operation option order output
package page panel parameter part password patch path pattern people person piece pipeline plan plugin point
position post problem process product profile program project prompt property provider query question queue
record reference release report repo repository request resource response result review role root route row
rule run schema scope screen script search secret section server service session set setting site size
source space stage state status step store string style system tab table tag target task template test text
thing thread time title token tool type unit update url user value variable version view window work worker
workflow
代码 内容 状态 数据 文件 用户 系统 功能 问题 页面 任务 项目 服务 信息 类型 记录 配置 接口 模块 消息"""
_GENERIC_WORDS = frozenset(_GENERIC_WORD_TEXT.split())


def is_acronym_mismatch(spelling: str, token: str) -> bool:
    """Return whether `token` is an English word that differs only in case from the acronym `spelling`."""
    if not (spelling.isupper() and spelling.isalpha() and len(spelling) <= _MAX_ACRONYM_LENGTH):
        return False
    word = spelling.lower()
    return not token.startswith(spelling) and (
        word in tokenizer.STOP_WORDS or re.fullmatch(_WORD_PATTERN, word) is not None
    )


def is_generic_use(term: Term, avoided_word: str, tokens: list[str], start: int, end: int) -> bool:
    """Return whether `tokens[start:end]` uses `avoided_word` in a sense unrelated to `term`.

    A word that is common in any software project refers to `term` only near a word of its name, or near two
    words of its definition.
    """
    word = avoided_word.casefold()
    if _GENERIC_WORDS.isdisjoint((word, *tokenizer.list_singular_forms(word))):
        return False

    def find_shared_keywords(text: str) -> set[str]:
        return nearby_keywords.intersection(tokenizer.extract_keywords(tokenizer.tokenize_text(text)))

    before, after = (
        tokens[max(start - _CONTEXT_TOKEN_COUNT, 0) : start],
        tokens[end : end + _CONTEXT_TOKEN_COUNT],
    )
    nearby_keywords = set(tokenizer.extract_keywords([*before, "\n", *after]))
    return not find_shared_keywords(", ".join((term.name, *term.aliases))) and (
        len(find_shared_keywords(term.definition)) < 2
    )

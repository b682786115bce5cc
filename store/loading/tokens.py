"""Estimate token counts without a tokenizer. `docs/performance.md` states the error."""

import re

# Tokens per match, fitted to the o200k_base tokenizer on English and Chinese Markdown.
_TOKENS_BY_PATTERN = frozendict(
    {
        r"[A-Za-z]+": 1.02,
        r"[!-/:-@\[-`{-~]+": 0.96,
        r"[0-9]{1,3}": 2.0,
        r"\n+|  +": 0.59,
        r"[\u2e80-\ud7ff]": 0.73,  # CJK
        # The sample has too few of the remaining characters to fit: other alphabets, then symbols.
        r"[\x80-\u1fff]": 0.35,
        r"[\u2000-\u2e7f\ue000-\U0010ffff]": 1.0,
    }
)
_BYTES_PER_TOKEN = 4


def estimate_tokens(text: str) -> int:
    if not text.strip():
        return 0
    weighted_counts = (weight * len(re.findall(p, text)) for p, weight in _TOKENS_BY_PATTERN.items())
    return max(round(sum(weighted_counts)), 1)


def estimate_tokens_from_size(byte_count: int) -> int:
    """Return a coarser estimate for a file that is not read."""
    return -(-byte_count // _BYTES_PER_TOKEN)


def format_tokens(token_count: int) -> str:
    """Format `token_count` as, for example, "840", "4.2k" or "31k"."""
    if token_count < 1000:
        return str(token_count)
    return f"{token_count / 1000:.{int(token_count < 9950)}f}".removesuffix(".0") + "k"

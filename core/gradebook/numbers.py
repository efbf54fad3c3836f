"""Numbers as people and exporters spell them."""

import math
import re
from itertools import pairwise
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Floats, Mask
from core.gradebook.sheet import as_mask

DecimalMark = Literal[".", ","]

# One mark before exactly three digits: 1,250 is either a thousand and more, or one and a quarter.
AMBIGUOUS = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
_AMBIGUOUS = re.compile(AMBIGUOUS)
_FIRST_ROWS, _CACHED_CELLS = 32, 65_536


def _spelling(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{group} ']\d{{3}})+)"
    return re.compile(
        rf"[+-]?({whole}([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d{{1,3}})?", re.ASCII | re.IGNORECASE
    )


_SPELLINGS: dict[DecimalMark, re.Pattern[str]] = {".": _spelling(".", ","), ",": _spelling(",", ".")}


def parse_number(text: str, decimal_mark: DecimalMark = ".") -> float | None:
    """The number in a tidy text. `decimal_mark` decides only where both readings are possible."""
    for mark in (decimal_mark, "," if decimal_mark == "." else "."):
        if _SPELLINGS[mark].fullmatch(text):
            number = float(re.sub(rf"[^\deE+\-{mark}]", "", text).replace(",", "."))
            return number if math.isfinite(number) else None
    return None


def looks_like_mark(text: str) -> bool:
    """Whether a tidy text is a number or a percentage."""
    return parse_number(text.rstrip("% ")) is not None


def parse_numbers(texts: list[str]) -> list[float]:
    """The numbers among a few tidy texts."""
    return [number for text in texts if (number := parse_number(text)) is not None]


def is_ambiguous(text: str) -> bool:
    """Whether the value depends on the decimal mark."""
    return _AMBIGUOUS.fullmatch(text) is not None


def shown_decimal_mark(text: str) -> DecimalMark | None:
    """The decimal mark that this number proves, if it proves one."""
    marks = [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(text)]
    return marks[0] if len(marks) == 1 else None


def plain_numbers(texts: pa.Array | pa.ChunkedArray) -> Floats:
    """The values of texts such as `12` and `-7.5`, all at once, with NaN for any other spelling."""
    unsigned = pc.ascii_ltrim(texts, "-")
    lengths = pc.binary_length(texts).to_numpy()
    plain = as_mask(pc.ascii_is_decimal(pc.replace_substring(unsigned, ".", "", max_replacements=1)))
    plain = plain & (lengths - pc.binary_length(unsigned).to_numpy() <= 1) & (lengths < 40)
    numbers = np.full(len(texts), np.nan)
    numbers[plain] = pc.cast(texts if plain.all() else texts.filter(plain), pa.float64()).to_numpy()
    return numbers


def without_zero_decimals(ids: list[str]) -> list[str]:
    """Ids that a program has saved as `1042.0`, as `1042`."""
    joined = "\n".join(ids)
    if ".0" not in joined and ",0" not in joined:
        return ids
    return re.sub(r"^(\d+)[.,]0+$", r"\1", joined, flags=re.MULTILINE).split("\n")


def binary_columns(scores: Floats) -> Mask:
    """Which columns hold nothing but 0, 1 and blanks."""
    # The first rows rule out most columns, and the rest are read in blocks that stay in the cache.
    found = np.ones(scores.shape[1], np.bool_)
    step = _CACHED_CELLS // max(scores.shape[1], 1) + 1
    for start, end in pairwise([0, *range(_FIRST_ROWS, len(scores), step), len(scores)]):
        part = scores[start:end]
        found &= ((part == 0) | (part == 1) | np.isnan(part)).all(axis=0)
        if not found.any():
            break
    return found

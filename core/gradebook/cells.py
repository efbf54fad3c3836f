"""Cells as marks. Each distinct text is parsed once, however many cells hold it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from core.arrays import Floats, Ints, Labels, Mask
from core.gradebook.choices import Choices
from core.gradebook.dates import looks_like_date
from core.gradebook.model import Blank
from core.gradebook.numbers import (
    AMBIGUOUS,
    DecimalMark,
    is_ambiguous,
    parse_number,
    plain_numbers,
    shown_decimal_mark,
)
from core.gradebook.parallel import each, thread_count
from core.gradebook.scales import LETTERS, SCALE_OF, Scale, blank_reason, without_aside
from core.gradebook.sheet import Encoded, as_mask, holds_pattern
from core.gradebook.table import Table
from core.gradebook.text import as_word, tidy

_NUMBER = r"[\d.,' ]*\d"
_MARK = re.compile(
    rf"'?(?P<number>[+-]?{_NUMBER}[.,]?(e[+-]?\d+)?|--?)( ?(?P<percent>%)|"
    rf" ?(/|out of) ?(?P<out_of>{_NUMBER}))?( ?(pts?|points?))?"
)
_MAXIMUM = re.compile(rf"\(?(/|out of|max\.?:?|sur)? ?(?P<number>{_NUMBER})( ?(pts?|points?|marks?))? ?\)?")
_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75}
_WITH_FRACTION = re.compile(rf"(\d*) ?([{''.join(_FRACTIONS)}])")
_NUMBERED_ANSWER = re.compile(r"(?P<number>\d) ?[-=.:)(] ?(?P<word>[a-z ]+)\)?")
# Excel counts days from 1900: these are the years 2000 to 2049.
_DAY_SERIALS = (36526, 54789)


@dataclass(eq=False)
class Marks:
    """A column read as marks. `share` is the part of its entries that could be read.

    `words` has the letters and words met, with None for those read as blanks. `strays` and `dates` count the
    entries that could not be read. `ambiguous` is a number that hangs on an unsettled decimal mark.
    """

    values: Floats
    blanks: NDArray[np.uint8]
    count: int = 0
    share: float = 1.0
    maximum: float | None = None
    scale: Scale | None = None
    words: dict[str, float | None] = field(default_factory=dict)
    strays: Counter[str] = field(default_factory=Counter)
    dates: Counter[str] = field(default_factory=Counter)
    mixed_units: bool = False
    ambiguous: str | None = None

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The lowest and the highest value when first asked for."""
        return float(np.fmin.reduce(self.values)), float(np.fmax.reduce(self.values))


class Cells:
    """Some columns of a table, as codes into one list of distinct texts."""

    def __init__(self, table: Table, columns: Sequence[int], choices: Choices) -> None:
        self._codes, self._texts = _encode(table, columns)
        self._chosen = {as_word(word): value for word, value in choices.word_values.items()}
        self._numbers = plain_numbers(self._texts)
        self._blanks = np.zeros(len(self._texts), dtype=np.uint8)
        self._out_of: Floats | None = None
        self._percent = np.zeros(len(self._texts), dtype=np.bool_)
        self._ambiguous = np.zeros(len(self._texts), dtype=np.bool_)
        self._words: dict[int, str] = {}
        self._shown: dict[int, str] = {}

        has_decimal_commas = self._read_plain_commas()
        spelt: dict[int, re.Match[str]] = {}
        others = np.flatnonzero(np.isnan(self._numbers))
        for code, text in zip(others.tolist(), self._texts.take(others).to_pylist(), strict=True):
            word = as_word(text)
            answer = _NUMBERED_ANSWER.fullmatch(word)
            found = _MARK.fullmatch(answer["number"] if answer and answer["word"] in SCALE_OF else word)
            if found and (found["out_of"] or parse_number(found["number"]) is not None):
                spelt[code] = found
            elif mixed := _WITH_FRACTION.fullmatch(word):
                self._numbers[code] = float(mixed[1] or 0) + _FRACTIONS[mixed[2]]
            else:
                self._words[code], self._shown[code] = without_aside(word), tidy(text)
                self._blanks[code] = blank_reason(self._words[code]) or Blank.UNREADABLE
        proven = {shown_decimal_mark(found["number"]) for found in spelt.values()} - {None}
        if has_decimal_commas:
            proven.add(",")
        self.decimal_mark = self._settle_decimal_mark(
            spelt, proven, table.sheet.separator, choices.decimal_mark
        )
        for code, found in spelt.items():
            self._parse(code, found)
        self._has_large_numbers = bool((self._numbers >= _DAY_SERIALS[0]).any())

    def __contains__(self, column: int) -> bool:
        return column in self._codes

    def numbers(self, column: int, positions: Ints | Mask | slice) -> Floats:
        """The cells that are numbers, with NaN for the rest."""
        return self._numbers[self._codes[column][positions]]

    def are_empty(self, column: int, positions: Ints) -> Mask:
        """Which cells hold nothing, or only a word for nothing."""
        return np.asarray(self._blanks[self._codes[column][positions]] == Blank.EMPTY)

    def row(self, position: int, columns: Sequence[int]) -> Floats:
        """The numbers in one row, which may state maxima as `/20` or `out of 20`."""
        codes = [int(self._codes[column][position]) for column in columns]
        numbers = self._numbers[codes]
        for slot, code in enumerate(codes):
            if stated := _MAXIMUM.fullmatch(self._words.get(code, "")):
                numbers[slot] = parse_number(stated["number"])
        return numbers

    def words_in_row(self, position: int, columns: Sequence[int]) -> list[str]:
        """The entries of a row that are neither numbers nor known words."""
        codes = [int(self._codes[column][position]) for column in columns]
        unread = [code for code in codes if self._blanks[code] == Blank.UNREADABLE and code in self._words]
        return [self._shown[code] for code in unread if self._words[code] not in SCALE_OF]

    def stated_maxima(self, column: int, positions: Ints | slice) -> list[Floats]:
        """The maximum in each cell such as `7 / 10`, as a list of one array; empty if no cell states one."""
        return [] if self._out_of is None else [self._out_of[self._codes[column][positions]]]

    def read(
        self,
        column: int,
        positions: Ints | slice,
        stated_maximum: float | None = None,
        *,
        per_cell_maxima: bool = False,
    ) -> Marks:
        """The column at these ascending positions, on the scale that most of its entries are on."""
        codes = self._codes[column][positions]
        indexes = codes.astype(np.intp)
        marks = Marks(self._numbers.take(indexes, mode="wrap"), self._blanks.take(indexes, mode="wrap"))
        wordy = np.flatnonzero(marks.blanks != 0)
        marks.count = len(codes) - len(wordy)
        if self._ambiguous.any() and (doubtful := codes[self._ambiguous[codes]]).size:
            marks.ambiguous = tidy(self._texts[doubtful[0]].as_py())
        if self._out_of is not None and not per_cell_maxima:
            self._read_maximum(marks, codes, self._out_of[codes], stated_maximum)
        if self._has_large_numbers:
            self._drop_day_serials(marks, stated_maximum)
        if wordy.size:
            self._read_words(marks, codes[wordy], wordy)
        unread = marks.strays.total() + marks.dates.total()
        marks.share = marks.count / (marks.count + unread) if unread else 1.0
        return marks

    def _read_plain_commas(self) -> bool:
        """Read numbers such as `7,25` all at once, and say whether there are any."""
        others = np.flatnonzero(np.isnan(self._numbers))
        texts = self._texts.take(others)
        numbers = plain_numbers(pc.replace_substring(texts, ",", ".", max_replacements=1))
        if np.isnan(numbers).all():
            return False
        numbers[holds_pattern(texts, f"^{AMBIGUOUS}$")] = np.nan
        self._numbers[others] = numbers
        return not np.isnan(numbers).all()

    def _settle_decimal_mark(
        self,
        spelt: dict[int, re.Match[str]],
        proven: set[DecimalMark | None],
        separator: str,
        chosen: DecimalMark | None,
    ) -> DecimalMark:
        """Take the mark that the file's other numbers prove, and note the cells that stay ambiguous."""
        doubtful = {code: found["number"] for code, found in spelt.items() if is_ambiguous(found["number"])}
        # A workbook's true numbers have a point, and so have a text file's unless something suggests a comma.
        points_in_doubt = bool(separator) and (separator == ";" or "," in proven or chosen == ",")
        points = np.empty(0, dtype=np.int64)
        if points_in_doubt or doubtful:
            pointed = as_mask(pc.match_substring(self._texts, ".")) & ~np.isnan(self._numbers)
            three_digits = as_mask(pc.match_substring_regex(self._texts, f"^{AMBIGUOUS}$"))
            if (pointed & ~three_digits).any():
                proven.add(".")
            if points_in_doubt:
                points = np.flatnonzero(pointed & three_digits)
        mark: DecimalMark = chosen or ("," if proven == {","} else ".")
        if mark == ",":
            self._numbers[points] = np.round(self._numbers[points] * 1000)
        if not chosen and len(proven) != 1:
            self._ambiguous[points] = True
            self._ambiguous[[code for code, text in doubtful.items() if points_in_doubt or "," in text]] = (
                True
            )
        return mark

    def _parse(self, code: int, found: re.Match[str]) -> None:
        number = parse_number(found["number"], self.decimal_mark)
        if number is None:
            self._blanks[code] = Blank.UNGRADED if found["number"].startswith("-") else Blank.UNREADABLE
        else:
            self._numbers[code] = number
        if found["percent"] or found["out_of"]:
            if self._out_of is None:
                self._out_of = np.full(len(self._texts), np.nan)
            self._percent[code] = bool(found["percent"])
            self._out_of[code] = 100 if found["percent"] else parse_number(found["out_of"], self.decimal_mark)

    def _read_maximum(self, marks: Marks, codes: Labels, out_of: Floats, given: float | None) -> None:
        """`85 %` and `7 / 10` state a maximum, provided that the whole column agrees."""
        stated = ~np.isnan(out_of)
        if not stated.any():
            return
        maxima, counts = np.unique(out_of[stated], return_counts=True)
        usual = float(maxima[counts.argmax()])
        bare = marks.values[~stated & ~np.isnan(marks.values)]
        agreed = 2 * counts.max() > counts.sum() and (counts.max() > bare.size or bare.max() <= usual)
        percent = self._percent[codes]
        marks.mixed_units = bool(bare.size and percent.any())
        if marks.mixed_units and given and bare.max() <= given:
            marks.values[percent] = marks.values[percent] * given / 100
            marks.mixed_units = False
        elif agreed and not (marks.mixed_units and bare.size > counts.max()):
            marks.maximum = usual
        odd = np.flatnonzero(stated & ~percent & ~np.isnan(marks.values) & ((out_of != usual) | (not agreed)))
        marks.strays.update(map(tidy, self._texts.take(codes[odd]).to_pylist()))
        _discard(marks, odd)

    def _drop_day_serials(self, marks: Marks, stated_maximum: float | None) -> None:
        """A mark that Excel took for a date comes back as its day number once the format is reset."""
        first, last = _DAY_SERIALS
        if not marks.count or np.fmax.reduce(marks.values) < first:
            return
        serials = (marks.values >= first) & (marks.values <= last) & (marks.values % 1 == 0)
        rest = marks.values[~serials & ~np.isnan(marks.values)]
        if (stated_maximum or (rest.max() if rest.size else last)) <= 1000:
            marks.dates.update(f"{serial:.0f}" for serial in marks.values[serials])
            _discard(marks, np.flatnonzero(serials))

    def _read_words(self, marks: Marks, codes: Labels, at: Ints) -> None:
        distinct, counts = np.unique(codes, return_counts=True)
        entries = [
            (slot, code, self._words[code], count)
            for slot, (code, count) in enumerate(zip(distinct.tolist(), counts.tolist(), strict=True))
            if self._words.get(code)
        ]
        on_scale: Counter[Scale] = Counter()
        for _, _, word, count in entries:
            if word in SCALE_OF and not (word == "incomplete" and marks.count):
                on_scale[SCALE_OF[word]] += count
        if not any(word in LETTERS.values for _, _, word, _ in entries):
            del on_scale[LETTERS]
        if on_scale and on_scale.most_common(1)[0][1] > marks.count:
            marks.scale = on_scale.most_common(1)[0][0]
            numbers = np.flatnonzero(~np.isnan(marks.values))
            # 1 and 0 may stand among Yes and No, but 85 among letters is in other units.
            top = max(marks.scale.values.values())
            foreign = numbers[(marks.values[numbers] > top) | (marks.values[numbers] < 0)]
            marks.strays.update(f"{number:g}" for number in marks.values[foreign])
            _discard(marks, foreign)

        values, blanks = np.full(len(distinct), np.nan), self._blanks[distinct]
        for slot, code, word, count in entries:
            on_this_scale = marks.scale is not None and SCALE_OF.get(word) is marks.scale
            # What the teacher says an A is worth does not apply to an A among numbers, which may mean absent.
            if word in self._chosen and (on_this_scale or len(word) > 2 or word not in SCALE_OF):
                value = self._chosen[word]
                blanks[slot] = blank_reason(word) or Blank.EMPTY
            elif marks.scale and on_this_scale:
                value = marks.scale.values.get(word)
                marks.count += count if value is None else 0
            elif blanks[slot] != Blank.UNREADABLE or word == "incomplete":
                value, blanks[slot] = None, blank_reason(word) or Blank.EMPTY
            else:
                (marks.dates if looks_like_date(self._shown[code]) else marks.strays)[self._shown[code]] += (
                    count
                )
                continue
            marks.words[word] = value
            if value is not None:
                values[slot], blanks[slot] = value, Blank.NOT_BLANK
                marks.count += count
        if (blanks != self._blanks[distinct]).any():
            slots = np.searchsorted(distinct, codes)
            marks.values[at], marks.blanks[at] = values[slots], blanks[slots]


def _encode(table: Table, columns: Sequence[int]) -> tuple[dict[int, Labels], pa.Array]:
    """The codes of each column, and the texts. Each thread lists its own columns' texts, so some repeat."""
    cells = len(columns) * len(table.rows)
    shares = [share.tolist() for share in np.array_split(columns, thread_count(cells))]

    def encode(share: list[int]) -> Encoded:
        chunks = [chunk for index in share for chunk in table.column(index).chunks]
        return Encoded.of(pa.chunked_array(chunks, pa.string()))

    parts = each(encode, shares, cells)
    codes: dict[int, Labels] = {}
    offset = 0
    for share, part in zip(shares, parts, strict=True):
        part.codes[:] += offset
        codes |= dict(zip(share, part.codes.reshape(len(share), len(table.rows)), strict=True))
        offset += len(part.distinct)
    return codes, pa.concat_arrays([part.distinct for part in parts])


def _discard(marks: Marks, at: Ints) -> None:
    marks.values[at], marks.blanks[at] = np.nan, Blank.UNREADABLE
    marks.count -= len(at)

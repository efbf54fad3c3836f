"""Dates and times as people and exporters spell them."""

import datetime
import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Floats
from core.gradebook.sheet import Encoded
from core.gradebook.text import fold, narrow, tidy

_MONTH_NAMES = (
    "jan january januar janv janvier ene enero",
    "feb february februar fev fevr fevrier febrero",
    "mar march marz mrz mars marzo",
    "apr april avr avril abr abril",
    "may mai mayo",
    "jun june juni juin junio",
    "jul july juli juil juillet julio",
    "aug august aout ago agosto",
    "sep sept september septembre septiembre",
    "oct october okt oktober octobre octubre",
    "nov november novembre noviembre",
    "dec december dez dezember decembre dic diciembre",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_NUMERIC_DAY = re.compile(r"(\d{1,4})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d{1,2})(?!\d)")
_CLOCK = re.compile(r"\d{1,2}:\d\d")
_HOUR = re.compile(r"(.*?)[ ,T]*(?<![\d/.-])(\d{1,2})")
_AFTER_HOUR = re.compile(r"(\d\d)(?::(\d\d))?[\d.]* ?(?:([ap])\.?m)?", re.IGNORECASE)
_EPOCH = datetime.date(1970, 1, 1)


def looks_like_date(text: str) -> bool:
    """Whether this is a day or a clock time, including what Excel makes of a mark: `7-Oct`, `07. Mai`."""
    if _NUMERIC_DAY.match(text) or _CLOCK.match(text):
        return True
    words = fold(text).split() if len(text) < 40 else []
    return any(word in _MONTHS for word in words[:3]) and any(word.isdecimal() for word in words[:3])


def parse_days(texts: Sequence[str], day_first: bool | None) -> list[datetime.date | None] | None:
    """The day that each text names, or None for the whole if they could be day first or month first.

    `day_first` decides only where the texts themselves do not.
    """
    texts = [narrow(tidy(text)) for text in texts]
    as_day_first, as_month_first = ([_day(text, order) for text in texts] for order in (True, False))
    lead = as_month_first.count(None) - as_day_first.count(None)
    if lead or as_day_first == as_month_first:
        return as_day_first if lead >= 0 else as_month_first
    return None if day_first is None else as_day_first if day_first else as_month_first


def parse_times(column: pa.ChunkedArray, day_first: bool | None) -> Floats | None:
    """Seconds from 1970 by the file's own clock, NaN where there is no date; None as for `parse_days`."""
    # Either side of the first colon has few distinct values, however long the log is.
    halves = pc.split_pattern(pc.binary_join_element_wise(column, "", ":"), ":", max_splits=1)
    before, after = (Encoded.of(pc.list_element(halves, side)) for side in (0, 1))
    starts = [(text, _HOUR.fullmatch(text)) for text in map(tidy, before.distinct.to_pylist())]
    days = parse_days([text for text, _ in starts], day_first)
    if days is None:
        return None
    midnight = np.array([(day - _EPOCH).days * 86400.0 if day else np.nan for day in days])
    hours = np.array([int(found[2]) if found else 0 for _, found in starts], dtype=np.int8)[before.codes]
    clocks = [_AFTER_HOUR.match(tidy(text)) for text in after.distinct.to_pylist()]
    seconds = np.array([int(found[1]) * 60 + int(found[2] or 0) if found else 0 for found in clocks])
    half_day = np.array(
        [{"a": 0, "p": 12}.get((c[3] or "").lower(), -1) if c else -1 for c in clocks], np.int8
    )
    half_day = half_day[after.codes]
    hours = (
        np.where(half_day < 0, hours, hours % 12 + half_day)
        * np.array([bool(c) for c in clocks])[after.codes]
    )
    return np.asarray(midnight[before.codes] + hours * 3600.0 + seconds[after.codes])


def _day(text: str, day_first: bool) -> datetime.date | None:
    if found := _NUMERIC_DAY.match(text):
        first, month, last = int(found[1]), int(found[3]), int(found[4])
        year, day = (first, last) if len(found[1]) == 4 else (last, first)
        # Nobody writes the month first with dots.
        if len(found[1]) < 4 and not day_first and found[2] != ".":
            day, month = month, day
    else:
        words = [re.sub(r"(?<=\d)(st|nd|rd|th|er)$", "", word) for word in fold(text).split()]
        numbers = [int(word) for word in words if word.isdecimal() and len(word) <= 4]
        months = [_MONTHS[word] for word in words if word in _MONTHS]
        if not months or len(numbers) < 2:
            return None
        (day, year), month = numbers[:2], months[-1]
    try:
        return datetime.date(year + 2000 if year < 100 else year, month, day)
    except ValueError:
        return None

"""The bytes of a CSV or tab-separated file as a sheet."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv
from charset_normalizer import from_bytes
from clevercsv.consistency import ConsistencyDetector
from clevercsv.dialect import SimpleDialect

from core.errors import InputError
from core.gradebook.sheet import Sheet, columns_of
from core.gradebook.sizes import check_sheet_size

_SAMPLE_BYTES = 1 << 16
_SAMPLE_LINES = 16
_BLOCK_BYTES = 1 << 22
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_NOT_TEXT = (
    "The file is not a table that can be read: it is damaged, or not text in UTF-8, UTF-16 or Windows-1252. "
    "Download it again, or save it from a spreadsheet as “CSV UTF-8” or XLSX."
)


def read_delimited(data: bytes) -> Sheet:
    """Every cell as text, with short rows padded."""
    data = _as_utf8(data)
    sample = _first_lines(data)
    if len(_CONTROL.findall(sample)) > 2 + len(sample) // 50:
        raise InputError(_NOT_TEXT)
    separator = _separator(sample)
    # Arrow cannot skip the space in `a, "b"`. Within quotes this pattern is not valid CSV, so no text changes.
    padded_quote = re.compile(rb'%b +(?="[^"%b\r\n])' % (separator.encode(), separator.encode()))
    if padded_quote.search(data, 0, _SAMPLE_BYTES):
        data = padded_quote.sub(separator.encode(), data)
    try:
        widths = Counter(len(row) for row in csv.reader(io.StringIO(sample, newline=""), delimiter=separator))
        usual_width = max(widths, key=lambda width: (width * widths[width], width)) or 1
        check_sheet_size(data.count(b"\n") or data.count(b"\r"), usual_width)
        return _parse(data, separator, usual_width)
    except (pa.ArrowException, csv.Error, UnicodeError):
        raise InputError(_NOT_TEXT) from None


def _as_utf8(data: bytes) -> bytes:
    sample = _telling_sample(data)
    match = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False).best()
    if match is None:
        raise InputError(_NOT_TEXT)
    try:
        return data if match.encoding == "utf_8" else data.decode(match.encoding).encode()
    except UnicodeError:
        raise InputError(_NOT_TEXT) from None


def _telling_sample(data: bytes) -> bytes:
    """The first stretch that is not plain ASCII, cut between characters."""
    starts = range(0, len(data), _SAMPLE_BYTES)
    start = next((at for at in starts if not data[at : at + _SAMPLE_BYTES].isascii()), 0)
    end = start + _SAMPLE_BYTES
    while end < min(len(data), start + 2 * _SAMPLE_BYTES) and not data[end - 2 : end].isascii():
        end += 2
    return data[start:end]


def _first_lines(data: bytes) -> str:
    text = data[: 16 * _SAMPLE_BYTES].decode("utf-8-sig", errors="ignore")
    lines = (line for line in io.StringIO(text, newline="") if line.strip())
    sample = "".join(islice(lines, _SAMPLE_LINES))
    if not sample:
        raise InputError("The file is empty. Export the grades again and check that the download finished.")
    return sample


def _separator(sample: str) -> str:
    dialects = [SimpleDialect(separator, '"', "") for separator in ",;\t|"]
    try:
        scores = ConsistencyDetector().compute_consistency_scores(sample.replace("\0", ""), dialects)
    except Exception as error:  # CleverCSV's parser has an error type of its own.
        raise InputError(_NOT_TEXT) from error
    return str(max(dialects, key=lambda dialect: scores[dialect].Q or 0).delimiter)


def _parse(data: bytes, separator: str, width: int) -> Sheet:
    """Arrow reads the rows of the usual width, and hands over the others to be put back in their places."""
    odd_lines: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd_lines[row.number - 1] = row.text
        return "skip"

    if not data.isascii():
        pa.Array.from_buffers(
            pa.large_string(), 1, [None, pa.py_buffer(np.array([0, len(data)])), pa.py_buffer(data)]
        ).validate(full=True)
    names = [str(index) for index in range(width)]
    columns = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        # Arrow numbers the rows only when it reads on one thread.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    ).columns
    height = len(columns[0]) + len(odd_lines)
    if (
        height
        and height - 1 not in odd_lines
        and _ends_inside_quotes(data, columns[-1][-1].as_py(), separator)
    ):
        raise _open_quote(height)
    unterminated = not data.endswith((b"\n", b"\r"))
    if not odd_lines:
        return Sheet("", tuple(columns), separator, None, unterminated)

    odd_rows = [_cells(line, separator, index + 1) for index, line in odd_lines.items()]
    row_widths = np.full(height, width, dtype=np.int32)
    row_widths[list(odd_lines)] = [len(row) for row in odd_rows]
    check_sheet_size(height, int(row_widths.max()))
    order = np.argsort(
        np.concatenate([np.flatnonzero(row_widths == width), np.flatnonzero(row_widths != width)])
    )
    odd_columns = columns_of([*odd_rows, [""] * width])
    columns += [pa.chunked_array([pa.repeat("", len(columns[0]))])] * (len(odd_columns) - width)
    for index, odd in enumerate(odd_columns):
        columns[index] = pa.chunked_array(columns[index].chunks + odd.chunks).take(order)
    return Sheet("", tuple(columns), separator, row_widths, unterminated)


def _cells(line: str, separator: str, number: int) -> list[str]:
    # A quote that is never closed swallows the closing mark too.
    *rows, last = csv.reader([line + "\n", "end"], delimiter=separator)
    if last != ["end"]:
        raise _open_quote(number)
    return rows[0]


def _ends_inside_quotes(data: bytes, last_cell: str, separator: str) -> bool:
    return (
        data.endswith((separator + '"' + last_cell.replace('"', '""')).encode()) and data.count(b'"') % 2 == 1
    )


def _open_quote(number: int) -> InputError:
    return InputError(
        f"A quotation mark opens in row {number:,} and never closes, so the file is cut off or damaged. "
        "Download it again."
    )

"""The bytes of a CSV or tab-separated file as a sheet."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from mmap import mmap

import numpy as np
import pyarrow as pa
import pyarrow.csv
from charset_normalizer import from_bytes
from clevercsv.consistency import ConsistencyDetector
from clevercsv.dialect import SimpleDialect
from numpy.typing import NDArray

from core.errors import InputError
from core.gradebook.sheet import Sheet, columns_of
from core.gradebook.sizes import check_sheet_size

FileBytes = bytes | mmap

_SAMPLE_BYTES = 1 << 16
_SAMPLE_LINES = 16
_BLOCK_BYTES = 1 << 22
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_NOT_TEXT = (
    "The file is not a table that can be read: it is damaged, or not text in UTF-8, UTF-16 or Windows-1252. "
    "Download it again, or save it from a spreadsheet as “CSV UTF-8” or XLSX."
)


def read_delimited(data: FileBytes) -> Sheet:
    """Every cell as text, with short rows padded."""
    data = _as_utf8(data)
    sample = _first_lines(data)
    if len(_CONTROL.findall(sample)) > 2 + len(sample) // 50:
        raise InputError(_NOT_TEXT)
    separator = _separator(sample)
    # Arrow cannot skip the space in `a, "b"`. No quoted cell can hold this pattern, so no text changes.
    padded_quote = re.compile(rb'[%b] +(?="[^"%b\r\n])' % (separator.encode(), separator.encode()))
    if padded_quote.search(data, 0, _SAMPLE_BYTES):
        data = padded_quote.sub(separator.encode(), data)
    try:
        widths = Counter(len(row) for row in csv.reader(io.StringIO(sample, newline=""), delimiter=separator))
        usual_width = max(widths, key=lambda width: (width * widths[width], width)) or 1
        check_sheet_size(_count(data, b"\n") or _count(data, b"\r"), usual_width)
        return _parse(data, separator, usual_width)
    except (pa.ArrowException, csv.Error):
        raise InputError(_NOT_TEXT) from None


def _blocks(data: FileBytes, size: int) -> list[NDArray[np.uint8]]:
    every = np.frombuffer(data, np.uint8)
    return [every[start : start + size] for start in range(0, len(every), size)]


def _count(data: FileBytes, byte: bytes) -> int:
    return sum(int(np.count_nonzero(block == ord(byte))) for block in _blocks(data, 1 << 18))


def _as_utf8(data: FileBytes) -> FileBytes:
    """The encoding is judged on the first stretch that is not plain ASCII, cut between characters."""
    first = next((at for at, block in enumerate(_blocks(data, _SAMPLE_BYTES)) if block.max() > 127), None)
    start = (first or 0) * _SAMPLE_BYTES
    end = start + _SAMPLE_BYTES
    while end < min(len(data), start + 2 * _SAMPLE_BYTES) and not data[end - 2 : end].isascii():
        end += 2
    match = from_bytes(
        data[start:end], cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError(_NOT_TEXT)
    try:
        if match.encoding != "utf_8":
            return str(data, match.encoding).encode()
        if first is not None:
            # Checks the rest without the copy that decoding would make.
            ends = pa.py_buffer(np.array([0, len(data)], dtype=np.int64))
            pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(data)]).validate(full=True)
        return data
    except (UnicodeError, pa.ArrowInvalid):
        raise InputError(_NOT_TEXT) from None


def _first_lines(data: FileBytes) -> str:
    text = data[: 8 * _SAMPLE_BYTES].decode("utf-8-sig", errors="ignore")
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


def _read_rows(data: FileBytes, separator: str, width: int) -> tuple[list[pa.ChunkedArray], dict[int, str]]:
    """The rows of this width as columns, and the text of every other row by its index."""
    names = [str(index) for index in range(width)]
    odd_lines: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd_lines[row.number - 1] = row.text
        return "skip"

    def read(*, threads: bool) -> list[pa.ChunkedArray]:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=threads, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=data.find(b'"') >= 0,
                ignore_empty_lines=False,
                invalid_row_handler=None if threads else set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
        return list(table.columns)

    # Arrow numbers odd rows only on one thread, so a large file that has any is read a second time.
    if len(data) > _BLOCK_BYTES:
        with suppress(pa.ArrowInvalid):
            return read(threads=True), odd_lines
    return read(threads=False), odd_lines


def _parse(data: FileBytes, separator: str, width: int) -> Sheet:
    columns, odd_lines = _read_rows(data, separator, width)
    height = len(columns[0]) + len(odd_lines)
    if (
        height
        and height - 1 not in odd_lines
        and _ends_inside_quotes(data, columns[-1][-1].as_py(), separator)
    ):
        raise _open_quote(height)
    unterminated = data[-1:] not in (b"\n", b"\r")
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


def _ends_inside_quotes(data: FileBytes, last_cell: str, separator: str) -> bool:
    ending = (separator + '"' + last_cell.replace('"', '""')).encode()
    return data[-len(ending) :] == ending and _count(data, b'"') % 2 == 1


def _open_quote(number: int) -> InputError:
    return InputError(
        f"A quotation mark opens in row {number:,} and never closes, so the file is cut off or damaged. "
        "Download it again."
    )

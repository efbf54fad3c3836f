"""The bytes of a CSV or tab-separated file as a sheet."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from core.errors import InputError
from core.gradebook.sheet import Sheet, as_mask, columns_of
from core.gradebook.sizes import check_sheet_size
from core.gradebook.text import column_letters

_SAMPLE_BYTES = 1 << 19
_LEAST_LINES, _MOST_LINES, _ENOUGH_CHARACTERS = 5, 24, 2500
_BLOCK_BYTES = 1 << 22
_SEPARATORS = ",;\t|"
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_NOT_TEXT = (
    "The file is not a table that can be read: it is damaged, or not text in UTF-8, UTF-16 or Windows-1252. "
    "Download it again, or save it from a spreadsheet as “CSV UTF-8” or XLSX."
)

# The usual limit would take a long essay, or a quote that never closes, for damage of another kind.
csv.field_size_limit(max(csv.field_size_limit(), 2 * _BLOCK_BYTES))


def read_delimited(data: bytes) -> Sheet:
    """Every cell as text, with short rows padded."""
    data = _as_utf8(data)
    sample = _first_lines(data)
    if len(_CONTROL.findall(sample)) > 2 + len(sample) // 50:
        raise InputError(_NOT_TEXT)
    separator = _separator(sample)
    # Arrow cannot skip the space in `a, "b"`. No quoted cell can hold what is sought here.
    if re.search(rf'[{separator}] +"[^"{separator}\r\n]', sample):
        data = re.sub(rf'(?<![^{separator}\r\n]) *+("(?:[^"]++|"")*+")'.encode(), rb"\1", data)
        sample = _first_lines(data)
    try:
        widths = Counter(len(row) for row in csv.reader(io.StringIO(sample, newline=""), delimiter=separator))
        usual_width = max(widths, key=lambda width: (width * widths[width], width)) or 1
        lines = _count(data, b"\n") or _count(data, b"\r")
        check_sheet_size(lines, usual_width)
        sheet = _parse(data, separator, usual_width)
    except pa.ArrowException, csv.Error:
        raise InputError(_NOT_TEXT) from None
    if lines + sheet.unterminated > sheet.height:
        _check_no_row_swallowed(sheet, usual_width)
    return sheet


def _check_no_row_swallowed(sheet: Sheet, width: int) -> None:
    """Refuse a cell that runs from a stray quotation mark to the next one, further down its column."""
    separator = sheet.separator
    for index, column in enumerate(sheet.columns[1:], 1):
        if not _has_line_breaks(column):
            continue
        ending = rf"[\r\n]([^{separator}\r\n]*[{separator}]){{{min(index, 3)}}}[^\r\n]*\z"
        for row in np.flatnonzero(as_mask(pc.match_substring_regex(column, ending))).tolist():
            cell = column[row].as_py()
            # In prose, a space follows each comma.
            tight = cell.count(separator) - cell.count(separator + " ")
            if tight >= max(width - 2, 2) and cell.splitlines()[-1].count(separator) == index:
                raise InputError(
                    f"A quotation mark opens in row {row + 1:,}, column {column_letters(index)}, and runs on "
                    "over the rows below it, hiding their students. Remove it, or export the file again."
                )


def _has_line_breaks(column: pa.ChunkedArray) -> bool:
    """Sought in the bytes behind the cells, which is far quicker than cell by cell."""
    texts = (bytes(chunk.buffers()[2] or b"") for chunk in column.chunks)
    return any(b"\n" in text or b"\r" in text for text in texts)


def _count(data: bytes, byte: bytes) -> int:
    """Several times as quick as `bytes.count`."""
    every, block = np.frombuffer(data, np.uint8), 1 << 18
    return sum(
        int(np.count_nonzero(every[at : at + block] == ord(byte))) for at in range(0, len(data), block)
    )


def _as_utf8(data: bytes) -> bytes:
    # The only accent may be in the last row, but bytes that are all ASCII hold no surprise further on.
    telling = _SAMPLE_BYTES if data.isascii() else len(data)
    encoding = chardet.detect(data, max_bytes=telling, include_encodings=_ENCODINGS)["encoding"]
    try:
        if encoding not in (None, "utf-8", "utf-8-sig"):
            return data if encoding == "ascii" else data.decode(encoding).encode()
        # Checked in place: decoding and encoding again would cost as much as parsing.
        ends = pa.py_buffer(np.array([0, len(data)], dtype=np.int64))
        pa.LargeStringArray.from_buffers(1, ends, pa.py_buffer(data)).validate(full=True)
        return data
    except UnicodeError, pa.ArrowInvalid:
        raise InputError(_NOT_TEXT) from None


def _first_lines(data: bytes) -> str:
    text = data[:_SAMPLE_BYTES].decode("utf-8-sig", errors="ignore")
    sample = ""
    for count, line in enumerate(filter(str.strip, io.StringIO(text, newline="")), 1):
        sample += line
        if count >= _MOST_LINES or (count >= _LEAST_LINES and len(sample) > _ENOUGH_CHARACTERS):
            break
    if not sample:
        raise InputError("The file is empty. Export the grades again and check that the download finished.")
    return sample


def _separator(sample: str) -> str:
    if len(present := [separator for separator in _SEPARATORS if separator in sample]) < 2:
        return present[0] if present else _SEPARATORS[0]
    # Importing these takes longer than reading a class.
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect
    from clevercsv.exceptions import Error as DialectError

    dialects = [SimpleDialect(separator, '"', "") for separator in _SEPARATORS]
    try:
        scores = ConsistencyDetector().compute_consistency_scores(sample.replace("\0", ""), dialects)
    except DialectError as error:
        raise InputError(_NOT_TEXT) from error
    return str(max(dialects, key=lambda dialect: scores[dialect].Q or 0).delimiter)


def _read_rows(data: bytes, separator: str, width: int) -> tuple[list[pa.ChunkedArray], dict[int, str]]:
    """The rows of this width as columns, and the text of every other row by its index."""
    names = [str(index) for index in range(width)]
    odd_lines: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd_lines[row.number - 1] = row.text
        return "skip"

    def read(*, threads: bool) -> list[pa.ChunkedArray]:
        # A row must fit in a block. Smaller ones share the work more evenly, while each has rows enough.
        block = min(max(width * 10_000, _BLOCK_BYTES // 4), _BLOCK_BYTES) if threads else _BLOCK_BYTES
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=threads, block_size=block),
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


def _parse(data: bytes, separator: str, width: int) -> Sheet:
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


def _ends_inside_quotes(data: bytes, last_cell: str, separator: str) -> bool:
    ending = (separator + '"' + last_cell.replace('"', '""')).encode()
    return data[-len(ending) :] == ending and _count(data, b'"') % 2 == 1


def _open_quote(number: int) -> InputError:
    return InputError(
        f"A quotation mark opens in row {number:,} and never closes, so the file is cut off or damaged. "
        "Download it again."
    )

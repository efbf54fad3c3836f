"""Topics from a file: items by skills either way round, a list of pairs, or each topic with its items."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.coclustering.item_finder import ItemFinder
from core.coclustering.topics import Topics, gathered, named_in, topic_name
from core.errors import InputError
from core.gradebook.grid import has_marks
from core.gradebook.model import Gradebook, counted
from core.gradebook.numbers import parse_number
from core.gradebook.scales import TWO_STATES, blank_reason
from core.gradebook.sizes import check_limit
from core.gradebook.text import as_word, fold, quoted, tidy_all
from core.gradebook.workbook import Workbook

LARGEST_TOPIC_FILE = 2_000_000  # bytes

type Rows = Sequence[Sequence[str]]
type Pair = tuple[str, str]  # a topic, and what the file calls an item

_MOST_CELLS = 500_000
_TICKS = {"x": 1.0, "×": 1.0, "*": 1.0, "•": 1.0, "☑": 1.0, "☐": 0.0, **TWO_STATES.values}
_TOPIC_HEADING = re.compile(
    r"(\w+ )?(topic|skill|strand|standard|outcome|objective|categor(y|ie)|unit|chapter|concept|kc|attribute|"
    r"competenc[ey]|thema|theme|tema)s?( name)?( ?\d+)?"
)
_NO_SKILL = re.compile(r"(max(imum)? ?)?(points?|marks?|score)?|out of|weight|total|sum|difficulty|no|id|#")


@dataclass(frozen=True)
class TopicTable:
    """`notes` name whatever did not match."""

    topics: Topics
    notes: tuple[str, ...]


def read_topics(data: bytes, book: Gradebook) -> TopicTable:
    """From the bytes of a CSV file or a workbook, whose sheet with the most of the class's items is read."""
    if len(data) > LARGEST_TOPIC_FILE:
        raise InputError(
            f"A table of topics may have up to {LARGEST_TOPIC_FILE / 1e6:g} MB. Save only the items and "
            "their topics, as CSV."
        )
    finder = ItemFinder(book)
    rows = max(_sheets(data), key=lambda rows: _found(finder, [c for row in rows for c in row]), default=[])
    pairs = _pairs(rows, finder) if rows else []
    topics = gathered((topic, key) for topic, name in pairs if topic and (key := finder.key_of(name)))
    places = {item.key: place for place, item in enumerate(book.items)}
    topics = {topic: sorted(keys, key=places.__getitem__) for topic, keys in topics.items()}
    if not topics:
        raise InputError(
            "The file gives no topic to any item of this class. It needs the items' names, such as "
            f"{quoted([item.name for item in book.items[:2]])}, and beside each either its topic or a 1 "
            "under each skill that it needs."
        )
    names = list(dict.fromkeys(name for _, name in pairs if name and not finder.key_of(name)))
    tagged, used = {key for keys in topics.values() for key in keys}, set(map(str.casefold, topics))
    loose = {
        "Not items of this class": [name for name in names if not finder.candidates(name)],
        "Passed over, since several items have that name": [
            name for name in names if finder.candidates(name)
        ],
        "Topics without an item": [
            t for t in dict.fromkeys(t for t, _ in pairs) if t and t.casefold() not in used
        ],
        "Items without a topic": [item.name for item in book.items if item.key not in tagged],
    }
    return TopicTable(
        topics, tuple(f"{what}: {quoted(found, 10)}." for what, found in loose.items() if found)
    )


def summary_of(table: TopicTable) -> str:
    """What was read, and what did not match."""
    items = len({key for keys in table.topics.values() for key in keys})
    return " ".join(
        [f"Read {counted(len(table.topics), 'topic')} for {counted(items, 'item')}.", *table.notes]
    )


def _sheets(data: bytes) -> Iterator[Rows]:
    for sheet in Workbook.open(data).sheets:
        filled = sheet.filled_rows()
        check_limit(len(filled) * len(sheet.columns), _MOST_CELLS, "cells", "Keep only the items and topics.")
        yield _turned([column for column in _turned(list(map(tidy_all, sheet.rows(filled)))) if any(column)])


def _turned(rows: Rows) -> Rows:
    return list(zip(*rows, strict=True))


def _found(finder: ItemFinder, cells: Sequence[str]) -> int:
    """How many of the class's items these cells name."""
    return len({key for cell in set(cells) for key in finder.candidates(cell)})


def _pairs(rows: Rows, finder: ItemFinder) -> list[Pair]:
    """The items are in the row or column that names the most. Words beat numbers, which may count rows."""

    def merit(line: Sequence[str]) -> tuple[int, int]:
        if all(_tick(cell) is not None for cell in line if finder.candidates(cell)):
            return 0, 0  # a 1 among ticks is not question 1
        return _found(finder, [cell for cell in line if not cell.isdecimal()]), _found(finder, line)

    columns = _turned(rows)
    down, across = max(columns, key=merit), max(rows, key=merit)
    most = max(merit(down), merit(across))[1]
    for lines in (rows, columns):
        listed = _under_topics(lines, finder)
        if _found(finder, [name for _, name in listed if _tick(name) is None]) > most:
            return listed
    if not most:
        return []
    if merit(down) >= merit(across):
        return _beside_items(rows, columns.index(down), finder)
    return _beside_items(columns, rows.index(across), finder)


def _under_topics(lines: Rows, finder: ItemFinder) -> list[Pair]:
    """Each line is a topic and then its items, in several cells or in one."""
    pairs: list[Pair] = []
    for topic, *cells in lines:
        if _tick(topic) is None and not finder.candidates(topic):
            parts = (
                part
                for cell in cells
                for part in ([cell] if finder.candidates(cell) else re.split("[,;]", cell))
            )
            names = [name for part in parts if (name := part.strip())]
            if 2 * _found(finder, names) >= len(names):
                pairs += [(topic_name(topic), name) for name in names]
    return pairs


def _beside_items(rows: Rows, place: int, finder: ItemFinder) -> list[Pair]:
    """The items run down the column at `place`, and the other columns hold ticks or the names of topics."""
    headings, body = _headed(rows, place, finder)
    names = [row[place] for row in body]
    known = [row for row in body if finder.candidates(row[place])]
    others = [at for at in range(len(headings)) if at != place]
    others = [at for at in others if not (headings[at] and _NO_SKILL.fullmatch(fold(headings[at])))]
    ticked = [at for at in others if _holds_ticks([row[at] for row in known])]
    worded = [at for at in others if at not in ticked]
    titled = [at for at in worded if _TOPIC_HEADING.fullmatch(fold(headings[at]))]
    skills = [at for at in ticked if headings[at] and any(row[at] for row in body)]
    pairs = [("", name) for name in names]

    if any(_tick(row[at]) for row in known for at in skills) and not (titled and len(skills) == 1):
        for at in skills:
            if odd := next((row for row in known if _tick(row[at]) is None), None):
                raise InputError(
                    f"“{odd[at]}” stands where “{odd[place]}” meets “{headings[at]}”. Put 1 or x there if "
                    "the item needs that skill, and otherwise 0 or nothing."
                )
            topic = topic_name(headings[at])
            pairs += [(topic, ""), *((topic, row[place]) for row in body if _tick(row[at]))]
        return pairs

    if len(skills) == 1 and len(set(names)) < len(names) and any(_tick(row[skills[0]]) for row in known):
        body = [row for row in body if _tick(row[skills[0]])]  # a row for each item and skill, with 1 or 0
    if len(others) > 1:  # beside other columns, numbers are marks or points
        worded = [at for at in worded if not has_marks([row[at] for row in known])]
    # Without a telling heading, a column that never repeats holds the questions' texts.
    repeating = [at for at in worded if len(set(cells := [row[at] for row in known if row[at]])) < len(cells)]
    for at in titled or (repeating if any(headings) else []) or worded:
        listed = _topic_cells([row[at] for row in body], headings[at], merged=at < place)
        pairs += [(topic, row[place]) for row, topics in zip(body, listed, strict=True) for topic in topics]
    return pairs


def _headed(rows: Rows, place: int, finder: ItemFinder) -> tuple[Sequence[str], Rows]:
    """The headings, which may be missing, and the rows below. Rows of unknown items may come first."""
    first = next(at for at, row in enumerate(rows) if finder.candidates(row[place]))
    known = [row for row in rows if finder.candidates(row[place])]
    below = [{row[at] for row in known} for at in range(len(rows[0]))]

    def novelty(line: int) -> int:
        cells = enumerate(rows[line])
        return sum(at != place and cell not in below[at] and _tick(cell) != 0 for at, cell in cells)

    line = max(reversed(range(first)), key=novelty, default=None)
    if line is None or not novelty(line):
        # Sorting or turning a table can leave its headings among the items.
        ticks = sum(all(_tick(cell) is not None for cell in cells) for cells in below)
        line = max(range(len(rows)), key=novelty)
        if 1 < ticks <= novelty(line):
            return rows[line], [row for row in rows if row != rows[line]]
        return [""] * len(rows[0]), rows
    return rows[line], [row for row in rows[line + 1 :] if row != rows[line]]


def _topic_cells(cells: list[str], heading: str, merged: bool) -> list[list[str]]:
    """The topics in each cell. A topic that is written once, to the left of its items, reaches downwards."""
    cells = ["" if blank_reason(as_word(cell)) else cell for cell in cells]
    filled = list(filter(None, cells))
    if merged and cells[0] and len(set(filled)) == len(filled):
        above = ""
        cells = [above := cell or above for cell in cells]
    alone = {name.casefold() for cell in filled for name in named_in(cell)}

    def parts(name: str) -> list[str]:
        pieces = [piece.strip() for piece in name.split(",")]
        pieces = pieces if any(piece.casefold() in alone for piece in pieces) else [name]
        return [f"{heading or 'Topic'} {piece}" if piece.isdecimal() else piece for piece in pieces]

    return [[part for name in named_in(cell) for part in parts(name)] for cell in cells]


def _holds_ticks(cells: Sequence[str]) -> bool:
    """Allows for a slip, which is then named."""
    odd = sum(_tick(cell) is None for cell in cells)
    return not odd or (odd <= len(cells) // 4 and odd < sum(bool(cell) for cell in cells) / 2)


def _tick(cell: str) -> float | None:
    """Above 0 for yes, 0 for no, and None for anything else."""
    word = as_word(cell)
    if word in _TICKS or (word != "?" and blank_reason(word)):
        return _TICKS.get(word, 0.0)
    number = parse_number(word.replace(",", "."))
    return number if number is not None and 0 <= number <= 1 else None

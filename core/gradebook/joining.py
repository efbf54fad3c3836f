"""Several files as one class."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Ints
from core.errors import InputError
from core.gradebook.matching import People, match
from core.gradebook.model import Blank, Events, Gradebook, Unmatched, counted, unique_keys
from core.gradebook.sizes import check_class_size


def join(books: Sequence[Gradebook]) -> Gradebook:
    """Every student of every file, matched by id, e-mail or name, with the items side by side.

    A student who is not in a file has blanks for its items and is listed in `unmatched`. The first file's
    keys are kept; the items of file n, counted from 1, have `n/` before their keys.
    """
    if not books:
        raise InputError("There is no file to join. Add one to the class.")
    if len(books) == 1:
        return books[0]
    places, origins, ambiguous = _place_students(books)
    items = [
        replace(item, key=f"{number}/{item.key}") if number > 1 else item
        for number, book in enumerate(books, 1)
        for item in book.items
    ]
    check_class_size(len(origins), len(items))
    scores = np.full((len(origins), len(items)), np.nan)
    blanks = np.full(scores.shape, Blank.EMPTY, dtype=np.uint8)
    present = np.zeros((len(origins), len(books)), dtype=np.bool_)
    logs: list[Callable[[], Events]] = []
    start = 0
    for number, (book, rows) in enumerate(zip(books, places, strict=True)):
        end = start + len(book.items)
        scores[rows, start:end], blanks[rows, start:end], present[rows, number] = (
            book.scores,
            book.blanks,
            True,
        )
        if log := book.events_under(rows, np.arange(start, end)):
            logs.append(log)
        start = end

    keys = unique_keys([books[file].student_keys[row] for file, row in origins])
    names = [books[file].students[row] for file, row in origins]
    unmatched = [
        Unmatched(
            origins[at][0], keys[at], names[at], _why_unmatched(at in ambiguous, np.flatnonzero(~present[at]))
        )
        for at in np.flatnonzero(~present.all(axis=1)).tolist()
    ]
    cautions = [caution for book in books for caution in book.cautions]
    if unmatched:
        cautions.append(
            f"Not found in every file, and left blank where absent: {counted(len(unmatched), 'student')}, "
            "listed on the Data page. Ids or e-mail addresses in each file match best."
        )
    if len(logs) > 1 and any(book.events and book.events.seconds is None for book in books):
        cautions.append(
            "The logs cannot be put in one order, so the order of events is that of the first log alone."
        )
    return Gradebook(
        student_keys=tuple(keys),
        students=tuple(names),
        items=tuple(items),
        scores=scores,
        blanks=blanks,
        identifiers=_merged_columns([book.identifiers for book in books], places, len(keys)),
        attributes=_merged_columns([book.attributes for book in books], places, len(keys)),
        source=" + ".join(book.source for book in books),
        left_out=tuple(entry for book in books for entry in book.left_out),
        cautions=tuple(cautions),
        choices=tuple(choices for book in books for choices in book.choices),
        make_events=(lambda: _merged_events([log() for log in logs])) if logs else None,
        unmatched=tuple(unmatched),
    )


def _place_students(books: Sequence[Gradebook]) -> tuple[list[Ints], list[tuple[int, int]], set[int]]:
    """Each file's rows as rows of the class, the file and row where each first appears, and the ambiguous."""
    people = [People(book) for book in books]
    places: list[Ints] = []
    origins: list[tuple[int, int]] = []
    ambiguous: set[int] = set()
    for number, book in enumerate(books):
        if not people[number].ids and not any(people[number].names):
            raise InputError(
                f"File {number + 1} ({book.source}) has no names, ids or e-mail addresses, so its students "
                "cannot be matched. Add such a column, or open it as a class of its own."
            )
        rows = np.full(len(book.students), -1)
        taken: set[int] = set()
        doubtful: set[int] = set()
        for known, known_rows in zip(people, places, strict=False):
            found, unsure = match(people[number], known)
            doubtful |= unsure
            for row, other in found.items():
                if rows[row] < 0 and known_rows[other] not in taken:
                    rows[row] = known_rows[other]
                    taken.add(int(rows[row]))
        for row in np.flatnonzero(rows < 0).tolist():
            rows[row] = len(origins)
            origins.append((number, row))
            if row in doubtful:
                ambiguous.add(int(rows[row]))
        places.append(rows)
    return places, origins, ambiguous


def _why_unmatched(ambiguous: bool, missing_from: Ints) -> str:
    if ambiguous:
        return "More than one student has this name, and no id or e-mail address settles which"
    return f"Not found in file {', '.join(str(file + 1) for file in missing_from)}"


def _merged_columns(
    tables: list[Mapping[str, tuple[str, ...]]], places: list[Ints], size: int
) -> dict[str, tuple[str, ...]]:
    """Columns of one heading become one, unless they disagree about a student."""
    merged: dict[str, list[str]] = {}
    for number, (table, rows) in enumerate(zip(tables, places, strict=True), 1):
        for heading, values in table.items():
            entries = [(row, value) for row, value in zip(rows.tolist(), values, strict=True) if value]
            column = merged.setdefault(heading, [""] * size)
            if any(column[row] and column[row].lower() != value.lower() for row, value in entries):
                column = merged[f"{heading} (file {number})"] = [""] * size
            for row, value in entries:
                column[row] = column[row] or value
    return {heading: tuple(values) for heading, values in merged.items()}


def _merged_events(logs: list[Events]) -> Events:
    """All logs in the order of their clocks, or the first alone if one has no clock."""
    clocks = [log.seconds for log in logs if log.seconds is not None]
    if len(logs) == 1 or len(clocks) < len(logs):
        return logs[0]
    seconds = np.concatenate(clocks)
    order = np.argsort(seconds, kind="stable")
    marks = [np.full(len(log.items), np.nan) if log.marks is None else log.marks for log in logs]
    return Events(
        np.concatenate([log.students for log in logs])[order],
        np.concatenate([log.items for log in logs])[order],
        None if all(log.marks is None for log in logs) else np.concatenate(marks)[order],
        seconds[order],
    )

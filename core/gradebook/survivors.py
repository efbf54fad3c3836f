"""Reading a file from which students were erased, so that the others stay who they were."""

from dataclasses import replace

from pydantic import BaseModel, ConfigDict

from core.errors import InputError
from core.gradebook.choices import Choices
from core.gradebook.model import IDENTITY_ROLES, Gradebook
from core.gradebook.reading import interpret
from core.gradebook.workbook import Workbook


class Survivors(BaseModel):
    """Stored with a class: never rename a field.

    `keys` maps a key as it is read now to the one that the student had: the second Ann Lee stays `#2`.
    `numbers` are the places of erased students, which those who have a number for a name skip.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    keys: dict[str, str] = {}
    numbers: tuple[int, ...] = ()

    def read(self, workbook: Workbook, choices: Choices) -> Gradebook | InputError:
        """The file under these choices, or why it cannot be read."""
        if self.keys:
            as_read = {kept: key for key, kept in self.keys.items()}
            choices = choices.changed(students={as_read.get(k, k): v for k, v in choices.students.items()})
        try:
            book = interpret(workbook, choices)
        except InputError as error:
            return error.with_traceback(None)
        return self._as_known(book) if self.keys or self.numbers else book

    def _as_known(self, book: Gradebook) -> Gradebook:
        def known(key: str) -> str:
            return self.keys.get(key, key)

        assert book.origins
        return replace(
            book,
            student_keys=tuple(map(known, book.student_keys)),
            students=tuple(map(self._name, book.student_keys, book.students, strict=True)),
            left_out=tuple(
                replace(entry, key=known(entry.key), name=self._name(entry.key, entry.name))
                for entry in book.left_out
            ),
            origins=replace(book.origins, keys=list(map(known, book.origins.keys))),
        )

    def _name(self, key: str, name: str) -> str:
        if not _is_numbered(key, name):
            return name
        number = int(name)
        for erased in self.numbers:
            number += erased <= number
        return str(number)


def settle(
    before: Gradebook,
    choices: Choices,
    survivors: Survivors,
    workbook: Workbook,
    gone: set[str],
    wanted: dict[str, str],
) -> tuple[Choices, Survivors]:
    """How to read a workbook whose rows for the keys `gone` were blanked, to get the rest of `before`.

    Whatever would now be detected otherwise is pinned by a choice. `wanted` has new keys for some students.
    """
    assert before.origins
    students = {wanted.get(key, key): kept for key, kept in choices.students.items() if key not in gone}
    choices = choices.changed(students=students)
    for pin in (_same_table, _same_columns):
        choices = pin(before, survivors.read(workbook, choices), choices)
    after = Survivors().read(workbook, choices)
    if isinstance(after, InputError):
        return choices, survivors
    assert after.origins
    key_at = {row: wanted.get(key, key) for key, row in before.origins.first_rows().items()}
    survivors = Survivors(
        keys={
            key: key_at[row] for key, row in after.origins.first_rows().items() if key_at.get(row, key) != key
        },
        numbers=_skipped_numbers(before, after),
    )
    # A row of averages that was known by its numbers alone no longer adds up.
    if isinstance(after := survivors.read(workbook, choices), Gradebook):
        in_class = {wanted.get(key, key) for key in before.student_keys if key not in gone}
        students |= {key: key in in_class for key in sorted(in_class ^ set(after.student_keys))}
    return choices.changed(students=students), survivors


def _skipped_numbers(before: Gradebook, after: Gradebook) -> tuple[int, ...]:
    def numbers(book: Gradebook) -> dict[str, int]:
        rows = (
            *zip(book.student_keys, book.students, strict=True),
            *((e.key, e.name) for e in book.left_out),
        )
        return {key: int(name) for key, name in rows if _is_numbered(key, name)}

    known, now = numbers(before), numbers(after)
    skipped: list[int] = []
    for key in sorted(known.keys() & now.keys(), key=known.__getitem__):
        skipped += range(now[key] + len(skipped), known[key])
    return tuple(skipped)


def _is_numbered(key: str, name: str) -> bool:
    return key.startswith("row:") and name.isdecimal()


def _same_table(before: Gradebook, after: Gradebook | InputError, choices: Choices) -> Choices:
    now = after.reading if isinstance(after, Gradebook) else None
    fields = ("sheet", "heading_row", "swapped", "layout", "decimal_mark")
    return choices.changed(
        **{
            field: getattr(before.reading, field)
            for field in fields
            if now is None or getattr(now, field) != getattr(before.reading, field)
        }
    )


def _same_columns(before: Gradebook, after: Gradebook | InputError, choices: Choices) -> Choices:
    """An item in which only the erased student had a mark stays too, since recipes may name it."""
    assert before.reading
    now = getattr(after, "reading", None)
    roles = {column.key: column.role for column in now.columns} if now else {}
    pins = {
        column.key: column.role
        for column in before.reading.columns
        if roles.get(column.key, column.role) != column.role
        and {column.role, roles[column.key]} & {"item", "attribute", *IDENTITY_ROLES}
    }
    return choices.changed(roles=choices.roles | pins)

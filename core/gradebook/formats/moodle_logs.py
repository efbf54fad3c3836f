"""Moodle's logs: how often each person used each activity."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.gradebook.declaration import Format, RowRule, Rule
from core.gradebook.parallel import both
from core.gradebook.sheet import Encoded
from core.gradebook.table import Table

_HEADINGS = (
    "Time",
    "User full name",
    "Affected user",
    "Event context",
    "Component",
    "Event name",
    "Description",
    "Origin",
    "IP address",
)
_DESCRIPTION = _HEADINGS.index("Description")
_USER_ID = r"(?i)^\s*The user with id '(?P<id>\d+)'"


def _is_translated_log(table: Table) -> bool:
    """Translations keep the order of the columns, and the descriptions stay English."""
    index = table.first + _DESCRIPTION
    return index < len(table.headings) and any(
        cell.lower().startswith("the user with id") for cell in table.sample(index)
    )


def _in_english(table: Table) -> Table:
    headings = list(table.headings)
    first = table.first
    count = min(len(_HEADINGS), len(headings) - first)
    headings[first : first + count] = _HEADINGS[:count]
    return _with_user_ids(replace(table, headings=headings))


def _with_user_ids(table: Table) -> Table:
    """Add the id that the descriptions give each name, which tells two people of one name apart."""
    described, *named = (
        table.find(heading)[0] for heading in ("Description", "User full name", "Event context")
    )
    # The id is the first thing in quotes: "The user with id '7' viewed ...".
    openings, _ = both(
        lambda: Encoded.of(pc.binary_slice(table.column(described).cast(pa.binary()), 0, 30)),
        lambda: list(map(table.encoded, named)),
        len(table.rows),
    )
    found = pc.struct_field(pc.extract_regex(openings.distinct, _USER_ID), "id").cast(pa.string())
    users, names = Encoded.of(pa.chunked_array([found.fill_null("")])), table.encoded(named[0])
    ids = users.distinct.to_numpy(zero_copy_only=False)
    pairs = Encoded.of(names.codes.astype(np.int64) * len(ids) + users.codes[openings.codes])
    name, user = np.divmod(pairs.distinct.to_numpy(), len(ids))
    # An id met under several names is the subject of someone else's action, and proves nothing.
    own = (np.bincount(user)[user] == 1) & (ids[user] != "")
    usual = np.full(len(names.distinct), "", dtype=object)
    usual[name[own][::-1]] = ids[user[own][::-1]]
    id_of_pair = pa.array(np.where(own, ids[user], usual[name]), pa.string())
    return table.with_column("Moodle user id", id_of_pair, pairs.codes)


LOGS = Format(
    "Moodle log",
    signature=("User full name", "Event context", "Description"),
    columns=(
        Rule("Time", "time"),
        Rule("User full name", "name"),
        Rule("Moodle user id", "id"),
        Rule("Event context", "item_name"),
        Rule("Component", "category"),
    ),
    rows=(
        RowRule(
            "Description",
            "viewed the log report|has graded the submission",
            "Taken for staff: viewed the logs or graded work",
        ),
        RowRule("User full name", "^-$", "Moodle itself, not a person"),
        RowRule("Description", "course module id", "Not about an activity", "no_marks", negated=True),
    ),
    layout="long",
    newest_first=True,
    day_first=True,
    prepare=_with_user_ids,
)

TRANSLATED_LOGS = replace(
    LOGS, signature=(r".+\n.+\n.+\n.+\n.+\n.+\n.+",), confirm=_is_translated_log, prepare=_in_english
)

"""Teams as tables, as text, as a file for Canvas and as a sheet to print.

What students may see is in the order of team numbers and names, and holds no marks.
"""

import codecs
import re
from html import escape

import numpy as np

from cohortlens.report.presenting import Presentation, about
from cohortlens.report.spreadsheets import Sheets, as_csv
from components.names import told_apart
from components.set_aside_table import set_aside_columns
from components.tables import Column
from components.teams.answer import explanation
from components.teams.balance import balance_columns
from core.arrays import Ints
from core.classroom.teams.arrangement import Arrangement
from core.classroom.teams.result import Teams
from core.errors import InputError
from core.gradebook.model import Gradebook

_MOST_PRINTED = 200  # teams in the terminal
_STYLE = """
body { font: 12pt/1.45 system-ui, sans-serif; margin: 1.2cm; color: #000; background: #fff; }
h1 { font-size: 18pt; } h2 { font-size: 13pt; margin: 0; }
main { display: grid; grid-template-columns: repeat(auto-fill, minmax(5.2cm, 1fr)); gap: 0.4cm; }
section { border: 1px solid #777; border-radius: 6px; padding: 0.3cm; break-inside: avoid; }
ul { list-style: none; margin: 0.2cm 0 0; padding: 0; overflow-wrap: anywhere; }
@media print { body { margin: 0; } }
"""


def present(book: Gradebook, result: Teams) -> Presentation:
    teams = Arrangement(book, result)
    return Presentation(lambda: as_text(teams), lambda: sheets(teams))


def sheets(teams: Arrangement) -> Sheets:
    """The first, which is the CSV file, has no marks."""
    book, rows = teams.book, _in_order(teams)
    texts = {**{heading: book.attributes[heading] for heading in teams.options.within}, **book.identifiers}
    rules = [rule for rule, _ in teams.rules]
    return {
        "Teams": [
            Column("Team", _team_names(teams, rows)),
            *(Column(*entry).at(rows) for entry in [("Student", book.students), *texts.items()]),
        ],
        "Balance": balance_columns(teams),
        "Rules": [
            Column("Rule", [f"Keep {rule.kind}" for rule in rules]),
            Column("Student", [book.students[rule.first] for rule in rules]),
            Column("Other student", [book.students[rule.second] for rule in rules]),
            Column("Outcome", [f"Not kept. {reason}" if reason else "Kept" for _, reason in teams.rules]),
        ],
        "Set aside": set_aside_columns(book, teams.result.set_aside),
        "About": about(
            book,
            teams.result,
            {"Finding": f"{teams.finding()} {explanation(teams)}", "Moved by hand": str(teams.moved.sum())},
        ),
    }


def as_text(teams: Arrangement) -> str:
    """For the terminal."""
    book, names, printed = teams.book, told_apart(teams.book), range(min(teams.count, _MOST_PRINTED))
    lines = [
        f"{teams.names[team]}: " + "; ".join(" ".join(names[row].split()) for row in rows)
        for team, rows in zip(printed, teams.members(names, printed), strict=True)
    ]
    if teams.count > _MOST_PRINTED:
        lines.append(f"… and {teams.count - _MOST_PRINTED:,} more. The flag -o writes them all to a file.")
    balance = teams.balance.sentence(teams.options.mode) if teams.balance else ""
    answer = [teams.finding(), explanation(teams), balance]
    parts = [book.describe(), "\n".join(filter(None, answer)), "\n".join(lines)]
    broken = [rule.sentence() for rule in teams.result.broken_rules]
    return "\n\n".join([*parts, *book.cautions, *teams.result.cautions, *broken])


def canvas_columns(book: Gradebook) -> dict[str, str]:
    """Canvas's name for each way of finding a student -> the heading of the identifier that gives it.

    Another system's ids would be other people's in Canvas, so of those only a login or an address is used.
    """

    def first(pattern: str) -> str | None:
        return next((name for name in book.identifiers if re.fullmatch(pattern, name, re.IGNORECASE)), None)

    addresses = (
        name for name, values in book.identifiers.items() if any("@" in value for value in values[:50])
    )
    columns = book.reading.columns if book.reading else ()
    logins = (
        column.heading
        for column in columns
        if column.role == "username" and column.heading in book.identifiers
    )
    found = {
        # In joined files, a column called ID may be another file's.
        "canvas_user_id": first("id") if book.source.startswith("Canvas") else None,
        "user_id": first("SIS User ID|sis_id"),
        "login_id": first("(SIS )?Login ID|user ?name") or next(logins, None) or next(addresses, None),
    }
    return {name: heading for name, heading in found.items() if heading}


def unknown_to_canvas(teams: Arrangement) -> int:
    """How many students the file for Canvas cannot identify, if there is such a file."""
    columns = [teams.book.identifiers[heading] for heading in canvas_columns(teams.book).values()]
    known = [any(values) for values in zip(*columns, strict=True)]
    return sum(not known[row] for row in teams.cohort.rows.tolist()) if columns else 0


def canvas_file(teams: Arrangement) -> bytes:
    """For “Import groups” in a Canvas group set."""
    book, rows = teams.book, _in_order(teams)
    if not (headings := canvas_columns(book)):
        raise InputError("The file has no Canvas id, login or e-mail address. Add Canvas's gradebook export.")
    columns = [
        Column("name", book.students).at(rows),
        *(Column(name, book.identifiers[heading]).at(rows) for name, heading in headings.items()),
        Column("group_name", _team_names(teams, rows)),
    ]
    return as_csv({"": columns}).removeprefix(codecs.BOM_UTF8)


def printable_sheet(teams: Arrangement, title: str) -> bytes:
    """One HTML file for the classroom wall. It does not say whether the teams are mixed or alike."""
    names, cards = told_apart(teams.book), []
    for team, rows in enumerate(teams.members(names, range(teams.count))):
        members = "".join(f"<li>{escape(names[row])}</li>" for row in rows)
        cards += [f"<section><h2>{teams.names[team]}</h2><ul>{members}</ul></section>"] * bool(rows)
    heading = f"Teams: {escape(title)}"
    return (
        f'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>{heading}</title>'
        f"<style>{_STYLE}</style></head><body><h1>{heading}</h1><main>{''.join(cards)}</main></body></html>"
    ).encode()


def _in_order(teams: Arrangement) -> Ints:
    return np.array([row for rows in teams.members(teams.book.students, range(teams.count)) for row in rows])


def _team_names(teams: Arrangement, rows: Ints) -> list[str]:
    return [teams.names[team] for team in teams.labels[rows].tolist()]

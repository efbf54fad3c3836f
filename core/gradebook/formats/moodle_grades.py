"""Moodle's grade export, in any language."""

import re
from collections import Counter

from core.gradebook.columns import name_by_place
from core.gradebook.declaration import DETAIL, FEEDBACK, TOTAL, Format, Plan, Rule
from core.gradebook.table import Table

_ACTIVITY = r"(?P<name>((?P<category>[^:]{1,30}):)?.*?)"
# A category's name may hold a colon too, as in `Unit 1: Algebra total`.
_NO_ACTIVITY = r"(?!(?!(Unit|Week|Part|Module|Term|Topic|Chapter|Teil|Woche|Thema|Kapitel) )[^:]*:)"
_BRACKETED = r"(?P<name>.+?) ?\((?P<display>[^()]+)\)"


def _in_language(own_headings: str, displays: tuple[str, str, str, str], totals: str) -> Format:
    """`displays` are the words for real, percentage, letter and feedback."""
    real, percentage, letter, feedback = displays
    any_display = rf" ?\(({'|'.join(displays)})\)"
    return Format(
        "Moodle grades",
        signature=(rf".*\(({real}|{percentage}|{letter})\)", own_headings),
        columns=(
            Rule(rf".*\(({feedback})\)", "ignored", FEEDBACK),
            Rule(rf"({totals}){any_display}", "total", TOTAL),
            Rule(rf"{_ACTIVITY} ?\(({real})\)", "item", rank=0),
            Rule(rf"{_ACTIVITY} ?\(({percentage})\)", "item", rank=1, maximum=100),
            Rule(rf"{_ACTIVITY} ?\(({letter})\)", "item", rank=2),
            Rule(
                r"Last downloaded .*|Zuletzt aus .*|Última descarga .*|Dernier téléchargement .*",
                "ignored",
                DETAIL,
            ),
            Rule(r"Suspended.*", "attribute"),
        ),
    )


GERMAN = _in_language(
    r"Vorname|Zuletzt aus diesem Kurs geladen|Kurs gesamt.*",
    ("Punkte", "Prozentsatz|Prozent", "Note|Notenstufe|Buchstabe", "Feedback"),
    rf"{_NO_ACTIVITY}.* gesamt|Summe für .*",
)
SPANISH = _in_language(
    r"Apellidos?(\(s\))?|Última descarga de este curso|Total del curso.*",
    ("Real", "Porcentaje", "Letra", "Retroalimentación|Comentarios?|Feedback"),
    r"Total .*",
)
FRENCH = _in_language(
    r"Prénom|Dernier téléchargement depuis ce cours|Total du cours.*",
    ("Brut|Réel", "Pourcentage", "Lettre", "Feedback|Commentaires?|Rétroaction"),
    r"Total (de|du|des|d['’]) ?.*",
)
ENGLISH = _in_language(
    r"Last downloaded from this course|Course total.*|First name|Email address|.*: .*\(.*\)",
    ("Real", "Percentage", "Letter", "Feedback"),
    rf"{_NO_ACTIVITY}.* total",
)


def _has_the_shape(table: Table) -> bool:
    """Grade columns that share a bracketed word, then a last column of Unix times."""
    last = max(index for index, heading in enumerate(table.headings) if heading)
    times = table.sample(last)
    return bool(times) and all(re.fullmatch(r"\d{10}", time) for time in times) and len(_displays(table)) > 1


def _displays(table: Table) -> dict[int, str]:
    """The bracketed word of each grade column."""
    words = {
        index: table.plain_headings[index].rpartition("(")[2].lower() for index in table.find(_BRACKETED)
    }
    shared = Counter(words.values())
    return {index: word for index, word in words.items() if shared[word] > 1}


def _read_by_shape(table: Table, plans: list[Plan]) -> None:
    displays = _displays(table)
    order = list(dict.fromkeys(displays.values()))
    for index, word in displays.items():
        plan = plans[index]
        plan.name, plan.rank = plan.heading[: -len(word) - 1].strip(), order.index(word)
        plan.settle("item", "Marks")
    # The course total comes last, and has no activity prefix.
    last = plans[max(displays)].name
    for index in displays:
        if plans[index].name == last and ":" not in last:
            plans[index].settle("total", TOTAL)
    name_by_place(table, plans, "first_name", "last_name")
    plans[max(index for index, heading in enumerate(table.headings) if heading)].settle("ignored", DETAIL)


ANY_LANGUAGE = Format(
    "Moodle grades",
    signature=(_BRACKETED,),
    confirm=_has_the_shape,
    refine=_read_by_shape,
    caution="The language of this Moodle export is not a known one, so a category total may have been read "
    "as an item. Check the items on the Data page.",
)

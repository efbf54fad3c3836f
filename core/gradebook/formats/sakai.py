"""Sakai's gradebook export."""

from core.gradebook.declaration import Format, Rule

_ITEM = r"(?P<name>.*?) ?\[(?P<max>\d+([.,]\d+)?)\]"

GRADEBOOK = Format(
    "Sakai gradebook",
    signature=("Student ID", "(Student )?Name", _ITEM),
    columns=(
        Rule(r"\* .*", "ignored", "Comments"),
        Rule(r"# (?P<name>Student Number)", "id"),
        Rule(r"# (?P<name>Sections?)", "attribute"),
        Rule(r"# .*", "total", "A total or a detail that Sakai adds"),
        Rule(_ITEM, "item"),
    ),
    other_items=True,
)

"""The blocks in words: the finding, each group, and the block that was picked."""

from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from components.answer import answer_text, k_picker
from components.blocks.heatmap import mean_text
from components.controls import Part, card, line
from components.names import some_of, some_students
from core.coclustering.exploration import Exploration
from core.coclustering.result import Coclustering
from core.gradebook.model import Gradebook, counted

_MOST_LISTED = 200
_MOST_BUTTONS = 12


def answer(exploration: Exploration) -> list[Component]:
    """The finding, and the choice of the two numbers."""
    result, blocks = exploration.result, exploration.blocks
    text = result.explanation
    if blocks.shape != result.suggested.shape:
        text += " That is about the suggestion, {} by {}; you are looking at {} by {}.".format(
            *result.suggested.shape, *blocks.shape
        )
    text += f" The blocks shown keep {result.share_kept(blocks):.0%} of the table's information."
    pickers = [
        _picker(result, blocks.shape, side, legend)
        for side, legend in enumerate(("Groups shown", "Sets shown"))
    ]
    return [
        answer_text(result.headline, text),
        html.Div(pickers, className="pickers"),
    ]


def _picker(result: Coclustering, shown: tuple[int, int], side: int, legend: str) -> Component:
    def pair(k: int) -> dict[str, int]:
        return {"k": shown[0], "sets": k} if side else {"k": k, "sets": shown[1]}

    tried = {each.shape[side] for each in result.solutions}
    ks = sorted(sorted(tried, key=lambda k: abs(k - shown[side]))[:_MOST_BUTTONS])
    return k_picker(ks, shown[side], result.suggested.shape[side], legend, pair)


def block_cards(exploration: Exploration, book: Gradebook, group: int, item_set: int) -> list[Component]:
    """One block, and each group with what sets it apart. `book` may have its names hidden."""
    picker = Part(
        "BlockPicker", groups=exploration.group_names, sets=exploration.set_names, group=group, set=item_set
    )
    details = html.Div(_details(exploration, book, group, item_set), id="block-details")
    groups = [
        line(f"{name}, {counted(size, 'student')}", exploration.describe(at))
        for at, (name, size) in enumerate(
            zip(exploration.group_names, np.bincount(exploration.groups).tolist(), strict=True)
        )
    ]
    return [
        card("One block", picker, details, id="block-card"),
        card(
            "What sets each group apart", html.Ul(groups, id="blocks-groups", className="lines", tabIndex=0)
        ),
    ]


def _details(exploration: Exploration, book: Gradebook, group: int, item_set: int) -> list[Any]:
    students = exploration.students(group).tolist()
    items = [item.name for item in exploration.items(item_set)]
    own, usual = (
        mean_text(exploration, mean)
        for mean in (exploration.means[group, item_set], exploration.class_means[item_set])
    )
    lines = [
        line(counted(len(items), "item"), some_of(items, _MOST_LISTED)),
        line(counted(len(students), "student"), some_students(book, students, _MOST_LISTED)),
    ]
    return [
        html.P(
            f"This block averages {own}, against {usual} for the whole class on these items.", role="status"
        ),
        html.Ul(lines, className="lines", tabIndex=0),
    ]

"""The blocks in words: the finding, each group, and the block that was picked."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from components.answer import answer_text
from components.blocks.heatmap import mean_text
from components.controls import action, line, pressed
from components.names import some_of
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
    def choice(k: int) -> Component:
        suggested, (groups, sets) = (
            k == result.suggested.shape[side],
            (shown[0], k) if side else (k, shown[1]),
        )
        return html.Button(
            str(k),
            className="suggested" if suggested else None,
            title="Suggested" if suggested else None,
            **pressed(k == shown[side]),
            **action("k", k=groups, sets=sets),
        )

    ks = sorted({each.shape[side] for each in result.solutions})
    ks = sorted(sorted(ks, key=lambda k: abs(k - shown[side]))[:_MOST_BUTTONS])
    return html.Fieldset([html.Legend(legend), html.Div(list(map(choice, ks)), className="k-picker")])


def group_lines(exploration: Exploration) -> list[Component]:
    """Each group with what sets it apart."""
    return [
        line(f"{name}, {counted(len(exploration.students(group)), 'student')}", exploration.describe(group))
        for group, name in enumerate(exploration.group_names)
    ]


def block_details(exploration: Exploration, book: Gradebook, group: int, item_set: int) -> list[Any]:
    """One block's students and items. `book` may have its names hidden."""
    students = sorted(book.students[row] for row in exploration.students(group).tolist())
    items = [item.name for item in exploration.items(item_set)]
    own, usual = (
        mean_text(exploration, mean)
        for mean in (exploration.means[group, item_set], exploration.class_means[item_set])
    )
    lines = [
        line(counted(len(names), noun), some_of(names, _MOST_LISTED))
        for names, noun in ((students, "student"), (items, "item"))
    ]
    return [
        html.P(
            f"This block averages {own}, against {usual} for the whole class on these items.", role="status"
        ),
        html.Ul(lines, className="lines", tabIndex=0),
    ]

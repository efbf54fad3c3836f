"""The trees of students and of items, each beside the marks."""

from functools import cached_property

import numpy as np

from components.chart import Chart
from components.clustering.tree_map import TreeMap
from components.clustering.view import View
from components.dendrogram import Dendrogram, dendrogram
from components.names import some_of
from components.tables import Column, mean_text, number
from core.arrays import Floats, Labels
from core.clustering.hierarchical.items import item_groups
from core.clustering.hierarchical.tree import cut_range
from core.clustering.profiles import cluster_means
from core.gradebook.model import counted
from core.limits import MAX_K

_MOST_TIPS = 60  # above MAX_K, so that no tip lies across a cut
_FOLDED_TIPS = 36
_MOST_NAMED = 12
_SHADING = "Blue is above an item's average, orange is below, and a gap is a blank."


class Trees:
    """Both trees of a hierarchical clustering, laid out. Without a tree of items, `items` is None."""

    def __init__(self, view: View) -> None:
        exploration = view.exploration
        self.view, self._prepared, shared = view, exploration.prepared, exploration.result.shared
        self.ks = [solution.k for solution in exploration.result.solutions]
        self._used = [view.book.items[column] for column in self._prepared.columns.tolist()]
        self.students = _folded(shared["merges"], self.ks[-1], -self._prepared.levels)
        self.items = _folded(shared["item_merges"], MAX_K) if "item_merges" in shared else None
        first_items = np.arange(min(len(self._used), _MOST_TIPS))[:, None]
        self._columns = self.items.tips if self.items else list(first_items)

    @cached_property
    def student_map(self) -> TreeMap:
        return TreeMap(self.students, "Distance between clusters", *self._names, "Items", *self._cells)

    @cached_property
    def item_map(self) -> TreeMap:
        assert self.items
        (students, items), (shades, texts) = self._names, self._cells
        return TreeMap(
            self.items,
            "Distance, from 1 − correlation",
            items,
            students,
            "Students",
            shades.T,
            [*zip(*texts, strict=True)],
        )

    @cached_property
    def _names(self) -> tuple[list[str], list[str]]:
        names, rows = self.view.book.students, self._prepared.rows
        return (
            [
                counted(len(tip), "student") if len(tip) > 1 else names[rows[tip[0]]]
                for tip in self.students.tips
            ],
            [counted(len(tip), "item") if len(tip) > 1 else self._used[tip[0]].name for tip in self._columns],
        )

    @cached_property
    def _cells(self) -> tuple[Floats, list[list[str]]]:
        """For each tip of students and of items: the mean in standard deviations, and in words."""
        prepared, tips = self._prepared, self.students.tips
        of_students = np.empty(len(prepared.rows), np.int32)
        of_students[self.students.order] = np.repeat(np.arange(len(tips)), [len(tip) for tip in tips])
        means, counts = cluster_means(prepared.matrix, of_students, len(tips))
        sums = np.nan_to_num(means) * counts / np.nanstd(prepared.matrix, axis=0)
        with np.errstate(invalid="ignore"):
            shades = np.array(
                [sums[:, tip].sum(axis=1) / counts[:, tip].sum(axis=1) for tip in self._columns]
            )
        marks = prepared.centre + prepared.spread * means
        texts = [
            [mean_text(self._used[tip[0]], mark) for mark in marks[:, tip[0]].tolist()]
            if len(tip) == 1
            else [f"{shade:+.1f} standard deviations" for shade in column.tolist()]
            for tip, column in zip(self._columns, shades, strict=True)
        ]
        return shades.T, [list(row) for row in zip(*texts, strict=True)]


def student_tree_chart(trees: Trees) -> Chart:
    """Cut at the k that is shown."""
    view, tree = trees.view, trees.students
    exploration, rows = view.exploration, view.exploration.prepared.rows
    picks = [
        ["student", {"row": int(rows[tip[0]])}]
        if len(tip) == 1
        else ["cluster", {"key": exploration.cluster_keys[exploration.labels[tip[0]]]}]
        for tip in tree.tips
    ]
    marked = next((at for at, tip in enumerate(tree.tips) if (rows[tip] == view.student).any()), None)
    sentence = (
        "Students with alike marks join near the right. The dashed cut leaves "
        f"{counted(len(view.names), exploration.noun.lower())}. {_SHADING}"
    )
    if len(tree.tips) < len(rows):
        sentence += f" The {len(rows):,} students are folded into {len(tree.tips)} branches, a row each."
    if not trees.items:
        sentence += f" Only the first {_MOST_TIPS} items are drawn."
    body = [
        [
            each.k,
            *(number(height, 2) for height in cut_range(tree.merges, each.k)),
            ", ".join(map(str, each.sizes)),
        ]
        for each in exploration.result.solutions
    ]
    drawn = trees.student_map.figure(exploration.labels, view.names, picks, marked)
    return Chart(drawn, sentence, ["k", "Cut from", "Cut to", "Sizes"], body, trees.student_map.height)


def item_tree_chart(trees: Trees, k: int = 0) -> Chart | None:
    """Cut into k groups, or as the result was."""
    if not trees.items:
        return None
    labels = item_labels(trees.view, k)
    groups = item_group_names(trees.view, k)
    sentence = (
        "Items on which the same students do well join near the right. The dashed cut leaves "
        f"{counted(len(groups), 'group')}, which have not been compared with chance. {_SHADING}"
    )
    if len(trees.items.tips) < len(labels):
        sentence += f" The {len(labels):,} items are folded into {len(trees.items.tips)} branches."
    body = [[name, len(items), listed(items)] for name, items in groups.items()]
    drawn = trees.item_map.figure(labels, list(groups))
    return Chart(drawn, sentence, ["Group", "Items", "Which"], body, trees.item_map.height)


def item_labels(view: View, k: int = 0) -> Labels:
    """Each item's group at a cut into k, or at the result's own."""
    shared = view.exploration.result.shared
    return item_groups(shared["item_merges"], k) if k else shared["item_labels"]


def item_group_names(view: View, k: int = 0) -> dict[str, list[str]]:
    """The items of each group, under its name. Empty without a tree of items."""
    groups: dict[str, list[str]] = {}
    if "item_merges" in view.exploration.result.shared:
        columns = view.exploration.prepared.columns
        for column, label in zip(columns.tolist(), item_labels(view, k).tolist(), strict=True):
            groups.setdefault(f"Item group {label + 1}", []).append(view.book.items[column].name)
    return groups


def listed(items: list[str]) -> str:
    """The first few names of a group."""
    return some_of(items, _MOST_NAMED)


def sheets(view: View, item_k: int = 0) -> dict[str, list[Column]]:
    """The groups of items."""
    rows = [(item, name) for name, items in item_group_names(view, item_k).items() for item in items]
    columns = [
        Column(heading, values)
        for heading, values in zip(("Item", "Group"), zip(*rows, strict=True), strict=False)
    ]
    return {"Item groups": columns} if rows else {}


def text(view: View) -> list[str]:
    """The groups of items, for the terminal."""
    groups = item_group_names(view).items()
    return [f"{name}, {counted(len(items), 'item')}.\n  {'; '.join(items)}" for name, items in groups]


def _folded(merges: Floats, largest_k: int, ranks: Floats | None = None) -> Dendrogram:
    return dendrogram(merges, max(_FOLDED_TIPS, largest_k) if len(merges) >= _MOST_TIPS else None, ranks)

"""The cohesion tree and the similarity tree."""

from typing import Any, NamedTuple

from components.implications.view import value_text
from components.theme import colour
from core.gradebook.model import counted, shortened
from core.implication.result import Implications
from core.implication.tree import Level, Tree

_LETTERS = 28
_MOST_NAMED = 4
_INKS = 10
_INTRODUCTIONS = {
    "cohesion": "Items join into ordered classes, the firmest first. An arrowhead points to what is implied.",
    "similarity": "Items that the same students manage join first, with no direction.",
}


class Fork(NamedTuple):
    """A join's two branches: the level at which each was formed, or 0, and its place among the variables."""

    first_level: int
    first: float
    second_level: int
    second: float


def forks(tree: Tree) -> list[Fork]:
    """One for each level."""
    tips = {start: (0, float(start)) for start in range(len(tree.order))}  # by where each class starts
    found = []
    for number, level in enumerate(tree.levels, 1):
        found.append(fork := Fork(*tips[level.start], *tips.pop(level.middle)))
        tips[level.start] = number, (fork.first + fork.second) / 2
    return found


def tree_drawing(result: Implications, name: str) -> dict[str, Any]:
    """One of `TREES`, with all that it takes to show any cut."""
    tree = result.trees[name]
    labels = [result.variables[variable].label for variable in tree.order]
    return {
        "name": name,
        "labels": [[shortened(label, _LETTERS), label] for label in labels],
        "levels": [
            {
                "fork": fork,
                "start": level.start,
                "text": level_text(result, name, level),
                "value": value_text(level),
                "notable": level.significant,
                "down": name == "cohesion",
                "up": level.equivalence,
            }
            for level, fork in zip(tree.levels, forks(tree), strict=True)
        ],
        "cut": tree.suggested_cut,
        "sentence": _sentence(name, tree),
        "cuts": _cuts(tree),
        "inks": [colour(at) for at in range(_INKS)],
    }


def level_text(result: Implications, name: str, level: Level, most: int = _MOST_NAMED) -> str:
    """As in `(Q7, Q5) ⇒ Q3`."""
    sides = []
    for side in result.trees[name].sides(level):
        listed = ", ".join(result.variables[variable].label for variable in side[:most])
        more = f" and {len(side) - most:,} more" if len(side) > most else ""
        sides.append(f"({listed}{more})" if len(side) > 1 else listed)
    return (" with " if name == "similarity" else " ⇔ " if level.equivalence else " ⇒ ").join(sides)


def _sentence(name: str, tree: Tree) -> str:
    if not tree.levels:
        return "No two items are close enough to join."
    lines = [_INTRODUCTIONS[name], "Thick joins are notable levels."]
    if any(level.tied for level in tree.levels):
        lines.append("Some joins tied, and the order of the columns decided.")
    return " ".join([*lines, "Even random marks grow a tree."])


def _cuts(tree: Tree) -> list[str]:
    """What is left after each number of levels, from none to all."""
    counts = [(0, len(tree.order))]
    for fork in forks(tree):
        single = (fork.first_level, fork.second_level).count(0)
        counts.append((counts[-1][0] + single - 1, counts[-1][1] - single))
    return [
        f"{classes} {'class' if classes == 1 else 'classes'}"
        + f", {counted(alone, 'item')} alone" * bool(alone)
        for classes, alone in counts
    ]

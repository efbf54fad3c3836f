"""The verdict, the factors' first names, and the cautions."""

from collections.abc import Iterator, Sequence

import numpy as np

from core.arrays import Floats
from core.coclustering.topics import from_categories, from_names
from core.factors.correlations import Correlations
from core.factors.exploratory.count import FEWEST_STUDENTS, Count
from core.factors.exploratory.result import Solution, Verdict
from core.factors.items.result import Review
from core.gradebook.model import Item, counted
from core.gradebook.text import quoted

_SALIENT = 0.3
_DOMINANT = 4  # times the second eigenvalue
_SMALL_CLASS = 100
_FEWEST_FOR_TWO = 5  # items


def verdict(count: Count, correlations: Correlations, general: Floats, students: int) -> Verdict:
    """`general` holds the items' loadings on a single factor."""
    found, parallel, small = (
        count.factors,
        count.parallel,
        students < _SMALL_CLASS * (4 if correlations.levels else 1),
    )
    if students < FEWEST_STUDENTS:
        explanation = (
            f"It takes at least {FEWEST_STUDENTS} students to tell a pattern from chance. The loadings below "
            f"describe these {students} alone."
        )
        return Verdict("too_few", 0, parallel, "Too few students to tell what the items measure", explanation)
    if not found:
        explanation = (
            "Marks that are shuffled among the students show patterns as strong, so do not rely on the "
            "loadings below."
        )
        explanation += " A class of this size can hide a modest link." * small
        return Verdict("chance", 0, 0, "Nothing beyond chance links these items", explanation)
    if found == 1:
        rest = (
            "No second factor stands out from chance" + ", though a class of this size can hide one" * small
        )
        if len(general) < _FEWEST_FOR_TWO:
            rest = f"It takes {_FEWEST_FOR_TWO} items to look for a second factor"
        salient = int((np.abs(general) >= _SALIENT).sum())
        if 2 * salient > len(general):
            which = "all" if salient == len(general) else f"{salient:,} of the"
            explanation = f"Marks on {which} {len(general):,} items move together. {rest}."
            headline = "The items measure one general factor" + ", as far as this class can show" * small
            return Verdict("general", 1, parallel, headline, explanation)
        explanation = f"It links only {salient:,} of the {len(general):,} items. {rest}."
        return Verdict("one", 1, parallel, "Some of the items share one factor", explanation)
    explanation = "Each is a set of items whose marks move together. "
    if found == parallel:
        explanation += "Marks that are shuffled among the students show no such sets."
    else:
        explanation += (
            f"Parallel analysis counts only {parallel}, but simulated classes with fewer than {found} "
            "factors seldom show this pattern."
        )
    headline = f"The items measure {found} different things"
    if correlations.eigenvalues[0] > _DOMINANT * correlations.eigenvalues[1]:
        headline = f"The items measure mostly one thing, with {found} closely related parts"
    return Verdict("several", found, parallel, headline, explanation)


def topics_among(items: Sequence[Item]) -> list[tuple[str, set[int]]]:
    """The topics that the items' names or categories suggest, with the items' places."""
    places = {item.key: place for place, item in enumerate(items)}
    found = [*from_names(items).items(), *from_categories(items).items()]
    return [(topic, {places[key] for key in keys}) for topic, keys in found if not topic.endswith("?")]


def factor_names(loadings: Floats, topics: Sequence[tuple[str, set[int]]]) -> tuple[str, ...]:
    """A topic's name where a factor's items are nearly that topic's, and otherwise a number."""
    sizes, names = np.abs(loadings), list[str]()
    for factor in range(loadings.shape[1]):
        own = set(np.flatnonzero((sizes.argmax(axis=1) == factor) & (sizes[:, factor] >= _SALIENT)).tolist())
        fitting = (
            topic
            for topic, members in topics
            if len(own & members) >= 0.75 * len(own | members) and topic not in names
        )
        names.append(next(fitting, f"Factor {factor + 1}"))
    return tuple(names)


def class_cautions(correlations: Correlations, names: Sequence[str], students: int) -> Iterator[str]:
    """What limits every solution."""
    if FEWEST_STUDENTS <= students < _SMALL_CLASS:
        error = (3 if correlations.levels else 2) / np.sqrt(students)
        yield (
            f"A class of {students} students is too small to trust the details: a loading can be off by "
            f"{error:.1f}, and another class may sort some items differently."
        )
    if students <= len(names):
        yield (
            f"With {counted(len(names), 'item')} and only {students} students, KMO, Bartlett's test and "
            f"maximum likelihood are undefined. For those, choose fewer than {students} items."
        )
    if correlations.guessed.any():
        pair = np.argwhere(correlations.guessed)[0]
        yield (
            f"For {counted(int(correlations.guessed.sum()) // 2, 'pair')} of items, such as "
            f"{quoted([names[place] for place in pair])}, too few students have differing marks on both, "
            "so the link was inferred from the other items."
        )


def heywood_caution(names: Sequence[str], k: int) -> str:
    """For the items that sit on the floor of uniqueness."""
    remedy = "Try one factor fewer, or leave" if k > 1 else "Leave"
    return (
        f"With {counted(k, 'factor')}, the model explains {quoted(names)} wholly, which no real item allows "
        f"(a Heywood case). {remedy} out an item that nearly repeats another."
    )


def gaps(solution: Solution, review: Review) -> tuple[str, ...]:
    """Items that one section or version found harder go together for that reason alone."""
    names, cautions = {item.key: item.name for item in review.items}, {}
    for scale in solution.scales if solution.k > 1 else ():
        sides: dict[tuple[str, str, bool], list[str]] = {}
        for gap in review.gaps:
            if gap.key is not None and gap.key in scale.items:
                sides.setdefault((gap.attribute, gap.value, gap.size > 0), []).append(names[gap.key])
        for (attribute, _, _), items in sides.items():
            if len(items) > max(len(scale.items) / 2, 1):
                cautions[scale.factor] = (
                    f"{quoted(items)} may form a factor only because their marks differ by “{attribute}”. "
                    f"To see whether they measure something of their own, filter by “{attribute}”."
                )
    return tuple(cautions.values())

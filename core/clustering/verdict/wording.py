"""The verdict in words for a teacher, claiming no more than the comparison supports."""

from collections.abc import Sequence
from dataclasses import replace

from core.clustering.result import Comparison, Criterion, Verdict
from core.gradebook.model import counted

_SMALL_CLASS = 30  # students; below this, finding nothing says little


def too_small(students: int) -> Verdict:
    """For a class that cannot be compared at all."""
    explanation = (
        f"With {counted(students, 'student')}, chance alone makes splits that look like groups. "
        "Read the clusters only as a way of sorting the marks."
    )
    return Verdict("too_few", "Too few students to tell whether there are groups.", explanation, 0, ())


def too_alike() -> Verdict:
    """For a class in which too few marks differ to compare it."""
    explanation = (
        "Hardly any students have marks that differ from the others', so there is nothing to compare."
    )
    return Verdict("too_few", "Too few marks differ to tell whether there are groups.", explanation, 0, ())


def groups_found(
    comparison: Sequence[Comparison],
    look_alikes: int,
    k: int,
    groups: int,
    shown: int,
    criterion: Criterion = "spread",
) -> Verdict:
    """Of `k` clusters, `groups` are large enough to count as groups. The result shows `shown` clusters."""
    headline = f"This class has {groups} distinct groups."
    explanation = f"{_figures(comparison[k - 1], criterion)}, and its clusters lie clearly apart."
    if shown != k:
        headline = f"This class has {groups} distinct groups, not {shown}."
        if shown == 1:
            headline = f"This class has {groups} distinct groups, though one cluster was asked for."
        elif shown == groups:
            headline = f"This class has {groups} distinct groups, and a few students outside them."
        explanation += f" Choose {k} clusters to see the groups."
    if groups < k:
        explanation += (
            f" {'One' if k - groups == 1 else k - groups} of those {k} clusters "
            f"{'has' if k - groups == 1 else 'have'} too few students to count as a group."
        )
    return Verdict("groups", headline, explanation, look_alikes, tuple(comparison), groups, criterion)


def beside_clusters(verdict: Verdict, k: int, shown: int, matching: bool, tried: bool) -> Verdict:
    """For a method that may have missed the groups that `k` clusters show. It `tried` that k, or did not."""
    claim, groups = verdict.headline.removesuffix("."), verdict.groups
    if matching and shown in (k, groups):
        return verdict
    if matching:
        ending = ", and some students outside them."
        advice = f"Of the {shown} clusters shown, {groups} hold most of a group each."
    elif tried:
        ending = ", but the clusters shown are not those groups."
        method = "Spectral clustering with its usual settings" if verdict.criterion == "links" else "k-means"
        advice = f"These settings do not find them at any k that was tried. {method} does."
    else:
        ending = {
            1: ", though one cluster was asked for.",
            groups: ", but the clusters shown are not those groups.",
        }.get(shown, f", not {shown}.")
        advice = f"Try {k} clusters to see the groups."
    return replace(verdict, headline=claim + ending, explanation=f"{verdict.explanation} {advice}")


def none_found(
    comparison: Sequence[Comparison],
    look_alikes: int,
    students: int,
    shown: int,
    criterion: Criterion = "spread",
    lopsided: bool = False,
) -> Verdict:
    """No k stood out. The figures are those of the k that is shown, or of the nearest that was compared.

    A `lopsided` split has nearly everyone in one cluster.
    """
    entry = comparison[min(max(shown, 2), len(comparison)) - 1]
    explanation = _figures(entry, criterion)
    if entry.explained > entry.high:
        explanation += ", but its parts do not stand clearly enough apart to be called groups."
    else:
        explanation += ", so that is no more than chance gives."
    if students < _SMALL_CLASS:
        explanation += f" With {students} students, only very clear groups would show."
    if shown > 1 and lopsided:
        explanation += " The split that is shown only sets a few students apart from the rest."
    elif shown > 1:
        explanation += " Read the split as bands, not as kinds of learner."
    if students < _SMALL_CLASS:
        headline = "No groups stand out, but there are too few students to rule them out."
        return Verdict("too_few", headline, explanation, look_alikes, tuple(comparison), 0, criterion)
    return Verdict(
        "no_sign", "No sign of distinct groups.", explanation, look_alikes, tuple(comparison), 0, criterion
    )


def beside_bic(verdict: Verdict, k: int | None) -> Verdict:
    """Where there are no groups though the BIC of a model, which analysts know it by, is lowest at `k`."""
    if verdict.groups or not verdict.comparison or k in (None, 1):
        return verdict
    note = f"BIC, a usual measure of fit, favours {k} clusters, but it also rewards mere levels of ability."
    return replace(verdict, explanation=f"{verdict.explanation} {note}")


def _figures(entry: Comparison, criterion: Criterion) -> str:
    if criterion == "links":
        return (
            f"With each student linked to those most like them, cutting the class into {entry.k} is "
            f"{min(entry.explained, 0.99):.0%} easier than making one more cut, against about "
            f"{min(entry.typical, 0.99):.0%} in simulated classes like this one without groups"
        )
    return (
        f"The tightest split into {entry.k} accounts for {entry.explained:.0%} of the spread in marks, "
        f"against about {entry.typical:.0%} in simulated classes like this one without groups"
    )

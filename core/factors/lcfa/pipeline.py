"""From a gradebook to two-level factors for each k."""

import math

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.factors.keeping import MOST_STEPS, prepare_keeping, short_scale
from core.factors.lcfa import MAX_FACTORS, LCFAOptions
from core.factors.lcfa.coding import BANDS, Coding, encode
from core.factors.lcfa.result import LatentFactors, Levels
from core.factors.lcfa.search import Landscape, Peak, identified, search, shuffled_p_value
from core.factors.scored import in_book_order, own_units, small_class
from core.gradebook.model import Gradebook, counted
from core.gradebook.preparation import Prepared
from core.progress import Listener, stage
from core.results import Recipe

_SHUFFLED_STUDENTS = 200  # above this, BIC is the stricter test


def find_factors(book: Gradebook, options: LCFAOptions, recipe: Recipe, progress: Listener) -> LatentFactors:
    """Fit each k that the items can pin down, and suggest the one with the lowest BIC."""
    if options.k[0] > MAX_FACTORS:
        raise InputError(f"Latent class factors go up to the limit of {MAX_FACTORS}. Choose a smaller k.")
    prepared = prepare_keeping(book, options, lambda _, marks: short_scale(marks), categories=True)
    items, students = [book.items[column] for column in prepared.columns], len(prepared.rows)
    coding = encode(own_units(book, prepared), items, options.answers)
    whole = Landscape(coding, coding.codes, options.prior)
    ks = [k for k in options.k if k <= MAX_FACTORS and k < students and identified(whole, k)]
    if not ks:
        raise InputError(
            f"{counted(len(items), 'item')} and {counted(students, 'student')} cannot pin down "
            f"{counted(options.k[0], 'factor')}. One takes three right/wrong items, two take four, and three "
            "take five. Choose more items, or a smaller k."
        )
    ends = (0.9 * np.cumsum([0, *(2**k for k in ks)]) / sum(2**k for k in ks)).tolist()
    solutions = []
    for at, k in enumerate(ks):
        report = stage(progress, f"Fitting {counted(k, 'factor')}", ends[at], ends[at + 1])
        peak = search(whole, k, options.restarts, options.prior, options.seed, report)
        solutions.append(_describe(peak, whole, book, prepared))
    best = min(solutions, key=lambda each: each.bic)
    unrelated = float(coding.parameters(0) * np.log(students) - 2 * whole.unrelated())
    p_value, beyond_chance = None, None
    if options.checks and students <= _SHUFFLED_STUDENTS:
        p_value = shuffled_p_value(coding, options.seed, stage(progress, "Comparing with chance", 0.9, 1))
        beyond_chance = p_value <= 0.05
    elif options.checks:
        beyond_chance = best.bic < unrelated
    return LatentFactors(
        recipe=recipe,
        k=best.k if beyond_chance is not False else ks[0],
        solutions=tuple(solutions),
        item_keys=tuple(item.key for item in items),
        items=tuple(item.name for item in items),
        treated_as=coding.treated_as,
        answers=coding.answers,
        students=students,
        beyond_chance=beyond_chance,
        p_value=p_value,
        unrelated_bic=unrelated,
        set_aside=prepared.set_aside,
        cautions=(*prepared.cautions, *small_class(students), *_cautions(options, coding, ks, best)),
    )


def _describe(peak: Peak, whole: Landscape, book: Gradebook, prepared: Prepared) -> Levels:
    coding, k, students = whole.coding, len(peak.shares), len(peak.scores)
    bits = np.arange(1 << k)[:, None] >> np.arange(k) & 1
    shares = np.clip(peak.shares, 1e-12, 1 - 1e-12)
    sizes = np.where(bits, shares, 1 - shares).prod(axis=1)
    joint = peak.chances * sizes
    chances = np.array([joint @ (1 - bits) / (1 - shares), joint @ bits / shares])
    margins = joint.sum(axis=1)
    gaps = (chances[1] - chances[0]) * np.sqrt(shares * (1 - shares))
    loadings = _associations(gaps, margins, coding)
    explained = (_associations((peak.chances - margins[:, None]) * np.sqrt(sizes), margins, coding) ** 2).sum(
        1
    )

    ordered = ~np.isnan(coding.values[coding.firsts[:-1]])
    # With no ordered item to say which level is the higher, it is the smaller one.
    turned = loadings[ordered].sum(axis=0) < 0 if ordered.any() else shares > 0.5
    loadings[np.ix_(ordered, turned)] *= -1
    order = np.argsort(-(loadings**2).sum(axis=0), kind="stable")
    parameters, counts = coding.parameters(k), whole.table.counts
    cells = math.prod(len(own) for own in coding.answers)
    testable = cells < 2**53 and coding.codes.max() < coding.firsts[-1]
    g_squared = max(2 * float(counts @ np.log(counts / students) - peak.log_likelihood), 0)
    return Levels(
        k=k,
        loadings=loadings[:, order],
        explained=explained,
        scores=in_book_order(
            np.where(turned, 1 - peak.scores, peak.scores).clip(0, 1)[:, order], book, prepared
        ),
        log_likelihood=peak.log_likelihood,
        parameters=parameters,
        bic=parameters * math.log(students) - 2 * peak.log_likelihood,
        aic=2 * parameters - 2 * peak.log_likelihood,
        g_squared=g_squared if testable else None,
        df=cells - 1 - parameters if testable else None,
        starts_at_best=peak.starts_at_best,
        share_high=np.where(turned, 1 - shares, shares)[order],
        chances=np.where(turned, chances[::-1], chances)[:, :, order],
    )


def _associations(gaps: Floats, margins: Floats, coding: Coding) -> Floats:
    """From the answers' covariances with something to the items' correlations with it, a row an item.

    Answers without an order take the scoring that correlates best, so theirs has no sign.
    """
    starts, sizes = coding.firsts[:-1], np.diff(coding.firsts)
    values = coding.values - np.repeat(np.add.reduceat(coding.values * margins, starts), sizes)
    deviations = np.sqrt(np.add.reduceat(values**2 * margins, starts))
    signed = np.add.reduceat(gaps * values[:, None], starts) / deviations[:, None]
    return np.where(np.isnan(signed), np.sqrt(np.add.reduceat(gaps**2 / margins[:, None], starts)), signed)


def _cautions(options: LCFAOptions, coding: Coding, ks: list[int], best: Levels) -> list[str]:
    found = []
    if ks[-1] < options.k[-1]:
        why = "that is the limit" if ks[-1] == MAX_FACTORS else "these marks cannot pin down more"
        found.append(f"The number of factors stops at {ks[-1]}: {why}.")
    elif len(ks) > 1 and best.k == ks[-1] < MAX_FACTORS:
        found.append("The most factors that were tried did best. Widen the range to try more.")
    if banded := coding.treated_as.count("bands"):
        found.append(
            f"Marks with more than {MOST_STEPS} different values were cut into up to {BANDS} bands of about "
            f"equal size: {counted(banded, 'item')}."
        )
    if best.starts_at_best == 1:
        found.append("Only one start reached the best fit, so a better one may exist. Try more restarts.")
    if not options.prior and best.chances.min() < 1e-3:
        found.append(
            "Some answers never occur at one level, which makes students' scores look surer than they are. "
            "A prior of 1 softens that."
        )
    return found

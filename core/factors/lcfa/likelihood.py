"""The likelihood of two-level factors, and a quasi-Newton climb of it.

The parameters run: each factor's log odds, each answer's intercept, and a row of slopes for each factor.
A factor's levels count as -1/2 and 1/2, and bit r of a class's number is its level of factor r.
"""

import numpy as np

from core.arrays import Floats, Ints, Labels, Mask
from core.kernels import kernel

# The patterns of answers, how many students gave each, and `firsts`, `slots` and `weights` of a `Coding`.
Table = tuple[Labels, Floats, Ints, Ints, Floats]

_MEMORY = 8
_MOST_STEPS = 1500
_LONGEST_STEP = 3.0


@kernel
def evaluate(
    table: Table, values: Floats, prior: Floats, gradient: Floats, chances: Floats, scores: Floats
) -> tuple[float, float]:
    """The log-likelihood with and without the prior, which holds each answer's made-up count.

    Fills in the gradient, each answer's chance in each class, and each pattern's chance of a higher level.
    With no interactions, a pattern needs one sum a factor rather than one a class.
    """
    codes, counts, firsts, slots, weights = table
    (answers, classes), k, items = chances.shape, scores.shape[1], codes.shape[1]
    width = slots[answers - 1] + 1
    slopes, high = np.zeros((k, answers + 1)), np.zeros((k, answers + 1))
    given, excused = np.zeros(answers + 1), np.zeros((items, classes))
    norms, base = np.empty((items, classes)), np.zeros(classes)
    sizes, logits = np.zeros(classes), np.empty(classes)
    for factor in range(k):
        for answer in range(answers):
            slopes[factor, answer] = weights[answer] * values[k + answers + factor * width + slots[answer]]
        for group in range(classes):
            base[group] -= np.log1p(np.exp(-values[factor] if group >> factor & 1 else values[factor]))
    made_up, imagined = 0.0, 0.0
    for answer in range(firsts[1]):
        imagined += prior[answer]
    for group in range(classes):
        made_up += imagined / classes * base[group]
        for item in range(items):
            top, total = -np.inf, 0.0
            for answer in range(firsts[item], firsts[item + 1]):
                logit = values[k + answer]
                for factor in range(k):
                    logit += slopes[factor, answer] * ((group >> factor & 1) - 0.5)
                chances[answer, group], top = logit, max(top, logit)
                made_up += prior[answer] / classes * logit
            for answer in range(firsts[item], firsts[item + 1]):
                gap = chances[answer, group] - top
                chances[answer, group] = np.exp(gap) if gap < 0 else 1.0
                total += chances[answer, group]
            for answer in range(firsts[item], firsts[item + 1]):
                chances[answer, group] /= total
            norms[item, group] = top + np.log(total)
            base[group] -= norms[item, group]
            made_up -= imagined / classes * norms[item, group]

    log_likelihood = 0.0
    for row in range(len(codes)):
        own, count, blanks = codes[row], counts[row], 0
        logits[0] = 0.0
        for factor in range(k):
            total = 0.0
            for item in range(items):
                total += slopes[factor, np.uint32(own[item])]
            for group in range(1 << factor):
                logits[group + (1 << factor)] = logits[group] + total / 2
                logits[group] -= total / 2
        for item in range(items):
            given[np.uint32(own[item])] += count
            if own[item] == answers:
                blanks += 1
                for group in range(classes):
                    logits[group] += norms[item, group]
        top, total = -np.inf, 0.0
        for group in range(classes):
            logits[group] += base[group]
            top = max(top, logits[group])
        for group in range(classes):
            gap = logits[group] - top
            logits[group] = np.exp(gap) if gap > -30 else 0.0
            total += logits[group]
        log_likelihood += count * (top + np.log(total))
        for group in range(classes):
            logits[group] *= count / total
            sizes[group] += logits[group]
        for factor in range(k):
            total = 0.0
            for group in range(classes):
                total += logits[group] * (group >> factor & 1)
            scores[row, factor] = total / count
            for item in range(items):
                high[factor, np.uint32(own[item])] += total
        for item in range(items if blanks else 0):
            if own[item] == answers:
                for group in range(classes):
                    excused[item, group] += logits[group]

    for at in range(len(gradient)):
        gradient[at] = 0.0
    for factor in range(k):
        share = 1 / (1 + np.exp(-values[factor]))
        for group in range(classes):
            gradient[factor] += (sizes[group] + imagined / classes) * ((group >> factor & 1) - share)
    for item in range(items):
        for answer in range(firsts[item], firsts[item + 1]):
            log_likelihood += given[answer] * values[k + answer]
            gradient[k + answer] = given[answer] + prior[answer]
            for group in range(classes):
                logits[group] = (sizes[group] - excused[item, group] + imagined / classes) * chances[
                    answer, group
                ]
                gradient[k + answer] -= logits[group]
            for factor in range(k):
                total = high[factor, answer] - given[answer] / 2
                for group in range(classes):
                    total -= logits[group] * ((group >> factor & 1) - 0.5)
                gradient[k + answers + factor * width + slots[answer]] += weights[answer] * total
    return log_likelihood + made_up, log_likelihood


@kernel
def climb(
    table: Table, values: Floats, k: int, prior: Floats, scales: Floats, tolerance: float, stop: Mask
) -> float:
    """L-BFGS, in place, until three steps in a row gain less than `tolerance`. Returns the height reached.

    `scales` is a guess at each parameter's inverse curvature.
    """
    size = len(values)
    chances, scores = np.empty((len(prior), 1 << k)), np.empty((len(table[1]), k))
    gradient, ahead, trial, step = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    moves, turns = np.empty((_MEMORY, size)), np.empty((_MEMORY, size))
    bends, shares = np.empty(_MEMORY), np.empty(_MEMORY)
    height = evaluate(table, values, prior, gradient, chances, scores)[0]
    known, calm, stretch = 0, 0, 1.0
    for _ in range(_MOST_STEPS):
        for at in range(size):
            step[at] = gradient[at]
        for back in range(min(known, _MEMORY)):
            slot, total = (known - 1 - back) % _MEMORY, 0.0
            for at in range(size):
                total += moves[slot, at] * step[at]
            shares[slot] = total = total / bends[slot]
            for at in range(size):
                step[at] -= total * turns[slot, at]
        for at in range(size):
            step[at] *= stretch * scales[at]
        for earlier in range(max(known - _MEMORY, 0), known):
            slot, total = earlier % _MEMORY, 0.0
            for at in range(size):
                total += turns[slot, at] * step[at]
            total = shares[slot] - total / bends[slot]
            for at in range(size):
                step[at] += total * moves[slot, at]
        promise, longest = 0.0, _LONGEST_STEP
        for at in range(size):
            promise += step[at] * gradient[at]
            longest = max(longest, abs(step[at]))
        length, reached = _LONGEST_STEP / longest, height
        for _halving in range(25):
            for at in range(size):
                trial[at] = values[at] + length * step[at]
            reached = evaluate(table, trial, prior, ahead, chances, scores)[0]
            if reached > height + 1e-4 * length * promise:
                break
            length /= 3
        if not reached > height:
            break
        bend, spread = 0.0, 0.0
        for at in range(size):
            turn = gradient[at] - ahead[at]
            bend += length * step[at] * turn
            spread += scales[at] * turn * turn
        if bend > 1e-10 * spread:
            slot = known % _MEMORY
            for at in range(size):
                moves[slot, at], turns[slot, at] = length * step[at], gradient[at] - ahead[at]
            bends[slot], stretch, known = bend, bend / spread, known + 1
        else:  # not concave here, so what was learnt misleads
            known, stretch = 0, 2.0
        for at in range(size):
            values[at], gradient[at] = trial[at], ahead[at]
        calm = calm + 1 if reached - height < tolerance else 0
        height = reached
        if calm == 3 or stop[0]:
            break
    return height

"""How well a partition fits, and how far apart its two closest clusters lie."""

import numpy as np

from core.arrays import Floats, Labels
from core.clustering.distortion import fill_means
from core.kernels import kernel

_TINY = 1e-150
_PRIOR = 2.0  # students' worth of the pair's common variance that steadies a small cluster's own


@kernel
def measure(matrix: Floats, steps: Floats, labels: Labels, k: int, smallest: int) -> tuple[float, float, int]:
    """The distortion, the least separation of two groups, and the number of groups.

    A group is a cluster of at least `smallest` students. Separation is the distance between two groups along
    the line through their centres, in standard deviations along that line. Each student is placed on it as if
    they had no part in their own centre, or else many items would separate any two sets of students. A mark
    counts as spread over its item's step, or else right against wrong on one item would be a perfect split.
    """
    students, items = matrix.shape
    centres, counts, sizes = np.zeros((k, items)), np.zeros((k, items)), np.zeros(k)
    fill_means(matrix, labels, centres, counts)
    for student in range(students):
        if labels[student] >= 0:
            sizes[labels[student]] += 1
    joining, leaving = np.zeros((k, items)), np.zeros((k, items))
    for cluster in range(k):
        for item in range(items):
            count = counts[cluster, item]
            joining[cluster, item] = count / (count + 1)
            leaving[cluster, item] = count / (count - 1) if count > 1 else 0.0

    # For each cluster against each other one: the weight, sum and sum of squares of its students' places.
    moments, distortion = np.zeros((k, k, 3)), 0.0
    for student in range(students):
        home = labels[student]
        for other in range(k if home >= 0 else 0):
            own = margin = length = 0.0
            for item in range(items):
                near = matrix[student, item] - centres[home, item]
                far = matrix[student, item] - centres[other, item]
                stay, move = leaving[home, item], joining[other, item]
                usable = (near == near) & (stay * move > 0)
                own += near * near if near == near else 0.0
                margin += far * far * move - near * near * stay if usable else 0.0
                length += (far - near) * (far - near) if usable else 0.0
            if other == home:
                distortion += own
            elif length > 0:
                moments[home, other, 0] += length
                moments[home, other, 1] += margin
                moments[home, other, 2] += margin * margin / length

    least, groups = np.inf, 0
    for first in range(k):
        groups += sizes[first] >= smallest
        for second in range(first):
            if sizes[first] < smallest or sizes[second] < smallest:
                continue
            distance = squares = variance = length = coarseness = 0.0
            for one, other in ((first, second), (second, first)):
                weight = moments[one, other, 0] + _TINY
                mean = moments[one, other, 1] / weight
                own = (moments[one, other, 2] / weight - mean * mean) * sizes[one]
                distance += mean
                squares += own
                variance += own / (sizes[one] - 1 + _PRIOR) / 2
            prior = _PRIOR * squares / (sizes[first] + sizes[second] - 2)
            variance += prior * (1 / (sizes[first] - 1 + _PRIOR) + 1 / (sizes[second] - 1 + _PRIOR)) / 2
            for item in range(items):
                gap = centres[first, item] - centres[second, item]
                square = gap * gap if counts[first, item] * counts[second, item] else 0.0
                length += square
                coarseness += square * steps[item] * steps[item] / 3
            apart = distance / np.sqrt(variance + coarseness / (length * length + _TINY) + 1e-4)
            least = apart if apart < least else least
    return distortion, least if groups > 1 else 0.0, groups

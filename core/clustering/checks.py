"""What `checks` adds to any clustering: the verdict, stability, silhouettes and the baseline."""

from dataclasses import replace

import numpy as np

from core.clustering.method import ClusteringOptions, Plan
from core.clustering.quality import random_baseline, silhouettes
from core.clustering.result import Clustering
from core.clustering.stability import stability
from core.clustering.verdict.decision import judge_by_kmeans
from core.gradebook.preparation import Prepared
from core.progress import Listener, stage


def with_checks(
    result: Clustering,
    plan: Plan,
    prepared: Prepared,
    options: ClusteringOptions,
    progress: Listener,
    done: float,
) -> Clustering:
    """The result with its checks. `done` is the share of the work that came before."""
    matrix, ks = prepared.matrix, [solution.k for solution in result.solutions]
    judge, judged = (plan.judge, plan.matrix) if plan.judge else (judge_by_kmeans, matrix)
    if prepared.marks is not None:  # a sum of coarse marks has lumps that would pass for groups
        judge, judged = judge_by_kmeans, prepared.marks
    verdict, k = judge(judged, result.solutions, options, stage(progress, "Comparing with chance", done, 0.7))
    labels = np.array([solution.labels[prepared.rows] for solution in result.solutions])
    steadiness = stability(plan, labels, ks, options, stage(progress, "Resampling", 0.7, 0.95))
    widths = silhouettes(matrix, labels, options.seed, stage(progress, "Measuring the clusters", 0.95, 1.0))
    # Random centres on the marks say nothing about a distortion that was measured on something else.
    baseline = random_baseline(matrix, ks[-1], options.seed) if plan.matrix is matrix else None
    solutions = []
    for solution, width, (overlaps, stays) in zip(result.solutions, widths, steadiness, strict=True):
        firmness = np.full(len(solution.labels), np.nan)
        firmness[prepared.rows] = stays
        solutions.append(
            replace(
                solution,
                silhouette=width,
                baseline=baseline[solution.k - 1] if baseline else None,
                stability=overlaps,
                firmness=firmness,
            )
        )
    return replace(
        result, solutions=tuple(solutions), k=k, verdict=verdict, distinct_groups=verdict.kind == "groups"
    )

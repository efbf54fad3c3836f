"""From each student's share in every cluster to one cluster each."""

import numpy as np

from core.arrays import Floats32, Labels

_CANDIDATES = 2_000


def likeliest(memberships: Floats32, k: int) -> Labels:
    """Each student's likeliest cluster, or -1 for a further component.

    A cluster that is nobody's likeliest takes those who belong to it most, if their own can spare them.
    """
    labels: Labels = memberships.argmax(axis=1).astype(np.int32)
    sizes = np.bincount(labels, minlength=k).tolist()
    for cluster in [cluster for cluster in range(k) if not sizes[cluster]]:
        for student in np.argsort(-memberships[:, cluster], kind="stable")[:_CANDIDATES]:
            alike = (memberships == memberships[student]).all(axis=1)
            if labels[student] == k or alike.sum() < (labels == labels[student]).sum():
                labels[alike] = cluster
                break
    if len(sizes) > k:
        labels[labels == k] = -1
    return labels

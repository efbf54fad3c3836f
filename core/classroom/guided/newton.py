"""A smooth stand-in for the variation of information, with its first and second derivatives.

A student belongs to cluster c in proportion to exp(-(plain distance + |V'(x - centre)|^2) / 2t).
"""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints

_TINY = 1e-9


@dataclass(frozen=True, eq=False)
class SoftVI:
    """Around fixed centres. `gaps` is (students, clusters, directions). `distances` are unstretched."""

    gaps: Floats
    distances: Floats
    labels: Ints
    temperature: float

    def derivatives(self, stretch: Floats) -> tuple[float, Floats, Floats]:
        """The value in nats, and the gradient and Hessian by the cells of `stretch`, row after row."""
        students, clusters, directions = self.gaps.shape
        along = self.gaps @ stretch
        logits = -(self.distances + (along**2).sum(axis=2)) / (2 * self.temperature)
        shares = np.exp(logits - logits.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        members = (self.labels == np.arange(self.labels.max() + 1)[:, None]) / students
        joint = members @ shares + _TINY
        by_cluster, by_label = joint.sum(axis=0), joint.sum(axis=1)
        value = (
            by_cluster @ np.log(by_cluster) + by_label @ np.log(by_label) - 2 * np.vdot(joint, np.log(joint))
        )

        # How the value follows each logit, and how each logit's lead over the others follows the stretch.
        costs = (np.log(by_cluster) - 2 * np.log(joint))[self.labels] / students
        pulls = (shares * (costs - (shares * costs).sum(axis=1, keepdims=True))).reshape(-1, 1)
        slopes = (self.gaps[..., None] * along[:, :, None]).reshape(
            students, clusters, -1
        ) / -self.temperature
        slopes -= shares[:, None] @ slopes
        flat_slopes, flat_gaps = slopes.reshape(len(pulls), -1), self.gaps.reshape(-1, directions)

        joint_slopes = (members @ (shares[..., None] * slopes).reshape(students, -1)).reshape(
            *joint.shape, -1
        )
        cluster_slopes, joint_slopes = joint_slopes.sum(axis=0), joint_slopes.reshape(joint.size, -1)
        hessian = (
            flat_slopes.T @ (pulls * flat_slopes)
            - np.kron(flat_gaps.T @ (pulls * flat_gaps), np.eye(stretch.shape[1])) / self.temperature
            - 2 * joint_slopes.T @ (joint_slopes / joint.reshape(-1, 1))
            + cluster_slopes.T @ (cluster_slopes / by_cluster[:, None])
        )
        return float(value), pulls[:, 0] @ flat_slopes, hessian

    def steps(self, stretch: Floats, radii: tuple[float, ...]) -> list[Floats]:
        """Newton's step, damped to within each radius. Each leads downhill, even at a saddle."""
        _, gradient, hessian = self.derivatives(stretch)
        if not (slope := np.linalg.norm(gradient)) > _TINY:
            return []
        curvatures, axes = np.linalg.eigh(hessian)
        pulls = gradient @ axes
        return [
            -(axes @ (pulls / (abs(curvatures) + slope / radius))).reshape(stretch.shape) for radius in radii
        ]

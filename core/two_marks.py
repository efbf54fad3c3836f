"""Telling right/wrong items by their marks, whatever the two are."""

import numpy as np

from core.arrays import Floats, Mask


def two_marks(marks: Floats) -> Mask:
    """The items on which nobody is between the lowest mark and the highest."""
    return np.asarray(~((marks > np.fmin.reduce(marks)) & (marks < np.fmax.reduce(marks))).any(axis=0))

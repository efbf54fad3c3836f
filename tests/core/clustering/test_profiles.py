import numpy as np
import pandas as pd
import pytest

import core
from core.clustering.exploration import Exploration
from core.gradebook.frames import from_frame


def profiles_of(centres):
    truth = np.arange(20 * len(centres)) % len(centres)
    table = pd.DataFrame(np.array(centres)[truth], columns=list("ABCDE"), dtype=float)
    table += np.random.default_rng(0).normal(0, 1, table.shape)
    table.iloc[3, 2] = np.nan
    book = from_frame(table)
    result = core.analyse(book, "kmeans", k=len(centres), scale="none", checks=False)
    return table, result.solution(), Exploration(book, result).profiles


def test_means_are_in_the_files_units_and_skip_blanks():
    table, solution, profiles = profiles_of([[80] * 5, [40] * 5])
    assert profiles.means == pytest.approx(table.groupby(solution.labels).mean().to_numpy())
    assert profiles.class_means == pytest.approx(table.mean().to_numpy())
    assert profiles.counts.sum() == table.size - 1


def test_levels_are_described_as_levels():
    high, middle, low = profiles_of([[80] * 5, [60] * 5, [40] * 5])[2].descriptions
    assert high.startswith("Higher than the class average on every item")
    assert middle == "Close to the class average on every item."
    assert low.startswith("Lower than the class average on every item")


def test_contrasts_name_their_items():
    first, second = profiles_of([[90, 40, 50, 50, 50], [40, 80, 50, 50, 50]])[2].descriptions
    assert first == "Higher than the class average on A; lower on B."
    assert second == "Higher than the class average on B; lower on A."

import numpy as np
import pytest

import core
from components.implications.side_by_side import side_by_side_chart
from core.implication.comparison import compare


def two_skills(second=1.5):
    generator = np.random.default_rng(0)
    skills = generator.normal(size=(300, 2))
    marks = 1.5 * skills[:, :1] + generator.normal(size=(300, 8))
    marks[:, 1::2] += second * (skills[:, 1:] - skills[:, :1])
    return (10 + 2 * marks).round()


def test_three_views_agree_on_two_clear_skills():
    marks = two_skills()
    result, factoring = core.analyse(marks, "sia"), core.analyse(marks, "factors")
    cut = result.trees["cohesion"].suggested_cut
    found = compare(result, factoring, cut)
    assert all(((labels == labels[0]) == [True, False] * 4).all() for labels in found.groupings.values())
    assert [(each.rand, each.bits) for each in found.agreements()] == [(1, pytest.approx(0))] * 3
    assert side_by_side_chart(result, factoring, cut).sentence.count("agree closely") == 3
    assert compare(result, factoring, 1).agreements()[-1].rand < 0.2


def test_one_factor_is_not_compared_and_bands_are_refused():
    marks = two_skills(0)
    factoring = core.analyse(marks, "factors")
    sentence = side_by_side_chart(core.analyse(marks, "sia"), factoring, 3).sentence
    assert "does not divide the items" in sentence
    assert "the factors" not in sentence
    with pytest.raises(core.InputError, match="not cut into bands"):
        compare(core.analyse(marks, "sia", marks="bands"), factoring, 3)

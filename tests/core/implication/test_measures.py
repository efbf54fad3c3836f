import numpy as np
import pytest
from scipy import special, stats

from core.implication.counting import count_pairs
from core.implication.tails import cohesion_deficits


def two_items(students, premise, conclusion, both):
    counts = [both, premise - both, conclusion - both, students - premise - conclusion + both]
    return np.repeat([[1.0, 1], [1, 0], [0, 1], [0, 0]], counts, axis=0)


def counted(table, law="poisson"):
    return count_pairs(two_items(*table), np.ones(2, bool), law)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ((30, 10, 18, 9), (-1.5, -2.390562, 0.908422, 0.923274, 0.933193, 0.865767, 0.902531)),
        ((4000, 600, 800, 200), (-3.651484, -9.248373, 0.999904, 0.999963, 0.999870, 0.734818, 0)),
        ((4000, 600, 1400, 400), (-9.621024, -59.288927, 1, 1, 1, 0.885700, 0.776919)),
    ],
)
def test_worked_examples(table, expected):
    pairs = counted(table)
    laws = (counted(table, law).measure("intensity") for law in ("poisson", "binomial", "normal"))
    found = pairs.index, pairs.log_tail, *laws, pairs.measure("implifiance"), pairs.measure("entropic")
    assert [matrix[0, 1] for matrix in found] == pytest.approx(expected, abs=1e-6)
    assert pairs.measure("confidence")[0, 1] == pytest.approx(table[3] / table[1])


@pytest.mark.parametrize(
    ("table", "deficit"),
    [
        ((30, 10, 18, 9), -2.220760),
        ((200, 100, 100, 100), -92.096470),
        ((5000, 2500, 2500, 2490), -2373.363471),
    ],
)
def test_cohesion_keeps_its_digits(table, deficit):
    assert cohesion_deficits(counted(table).log_tail)[0, 1] == pytest.approx(deficit, abs=1e-6)


@pytest.mark.parametrize("measure", ["intensity", "entropic", "implifiance"])
def test_flawless_rules_are_still_ranked_in_a_large_class(measure):
    large, larger = (
        counted((size, size // 2, size // 2, size // 2)).log_shortfall(measure) for size in (4000, 6000)
    )
    assert -np.inf < larger[0, 1] < large[0, 1] < -900


@pytest.mark.parametrize("law", ["poisson", "binomial", "normal"])
@pytest.mark.parametrize("students", [12, 300, 9000])
def test_every_pair_matches_scipy_on_the_students_who_have_both_values(law, students):
    generator = np.random.default_rng(students)
    values = special.expit(
        generator.normal(size=(students, 1)) * [9, 9, 1, -2, 2, 1] + generator.normal(size=(students, 6))
    )
    binary = np.arange(6) < 4
    values[:, binary] = values[:, binary].round()
    values[generator.random(values.shape) < 0.1] = np.nan
    found = count_pairs(values, binary, law).log_tail
    np.testing.assert_allclose(count_pairs(values[:, binary], binary[:4], law).log_tail, found[:4, :4])
    for a, b in zip(*np.nonzero(1 - np.eye(6)), strict=True):
        first, second = values[~np.isnan(values[:, a] + values[:, b])][:, [a, b]].T
        size, against = len(first), (first * (1 - second)).sum()
        mean, variance = (
            first.sum() * (1 - second).sum() / size,
            (first**2).sum() * ((1 - second) ** 2).sum() / size,
        )
        if not variance:
            expected = 0
        elif binary[a] and binary[b] and law != "normal":
            counts = stats.poisson(mean) if law == "poisson" else stats.binom(size, mean / size)
            expected = special.logsumexp(counts.logpmf(np.arange(against + 1)))
        else:
            variance *= 1 - variance / size * (law == "binomial")
            expected = special.log_ndtr((against - mean) / np.sqrt(variance))
        assert found[a, b] == pytest.approx(expected, rel=1e-9, abs=1e-10)


def test_a_large_class_is_counted_in_blocks_to_the_same_sums():
    values = (np.random.default_rng(0).random((4100, 500)) < 0.5).astype(float)
    values[4050, 1] = np.nan
    pairs = count_pairs(values, np.ones(500, bool), "normal")
    assert (pairs.students[0, 1], pairs.students[0, 2]) == (4099, 4100)
    assert pairs.both[0, 1] == np.nansum(values[:, 0] * values[:, 1])

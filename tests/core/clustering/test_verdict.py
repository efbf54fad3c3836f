import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, t

import core
from benchmarks.cases import simulated_marks
from benchmarks.simulated_classes import WITH_GROUPS, WITHOUT_GROUPS, simulate
from benchmarks.simulated_shapes import simulate_shape
from core.clustering.verdict.look_alikes import LookAlikes, mark_steps, single_peaked
from core.clustering.verdict.separation import measure
from core.clustering.verdict.trial import usual_range
from core.examples import EXAMPLES


def cluster(data, **options):
    return core.analyse(data, "kmeans", **options)


def planted(groups, students=60, items=10, seed=0):
    generator = np.random.default_rng(seed)
    centres = generator.normal(0, 3, (groups, items))
    return centres[np.arange(students) % groups] + generator.normal(size=(students, items))


def standardised(scores):
    return (scores - np.nanmean(scores, axis=0)) / np.nanstd(scores, axis=0)


def test_groups_are_seldom_claimed_where_there_are_none():
    cases = [(kind, students) for kind in WITHOUT_GROUPS for students in (25, 40, 100, 400)]
    claims = [case for case in cases if cluster(simulate(*case, 500).scores).distinct_groups]
    assert len(claims) <= 0.05 * len(cases), claims


def test_planted_groups_are_counted():
    cases = [(kind, students) for kind in WITH_GROUPS for students in (25, 40, 60, 100, 400)]
    misses = []
    for case in cases:
        made = simulate(*case, 500)
        result = cluster(made.scores)
        if not result.distinct_groups or result.k != made.groups:
            misses.append(case)
    assert len(misses) <= 0.1 * len(cases), misses


@pytest.mark.parametrize(
    ("name", "kind"), [("groups", "groups"), ("continuum", "no_sign"), ("quiz", "no_sign")]
)
def test_the_examples_show_what_they_promise_under_any_seed(name, kind, tmp_path):
    (tmp_path / "class.csv").write_bytes(EXAMPLES[name].make())
    for seed in range(3):
        result = cluster(core.read_gradebook(tmp_path / "class.csv"), seed=seed)
        assert (result.verdict.kind, result.distinct_groups) == (kind, kind == "groups")
        assert result.k == (2 if name == "quiz" else 3)
        assert not result.set_aside


@pytest.mark.parametrize(
    ("file", "columns", "groups"),
    [
        ("faithful", "eruptions|waiting", 2),
        ("faithful", "eruptions", 2),
        ("student_mat", r"^G\d", 0),
        ("holzinger_swineford", r"^x\d", 0),
        ("ability", "^(?!id)", 0),
        ("bfi", r"^[ACENO]\d", 0),
    ],
)
def test_public_data(reference, file, columns, groups):
    result = cluster(pd.read_csv(reference / f"data/{file}.csv").filter(regex=columns), k="1..4")
    assert result.verdict.groups == groups
    assert result.distinct_groups == bool(groups)


@pytest.mark.parametrize(("k", "shown"), [(5, 5), (1, 1), ("4..6", 4), ("1..8", 2)])
def test_the_verdict_is_about_the_class_whichever_k_is_asked_for(k, shown):
    result = cluster(planted(2), k=k)
    assert (result.k, result.verdict.groups, result.distinct_groups) == (shown, 2, True)
    assert "2 distinct groups" in result.verdict.headline
    assert ("Choose 2 clusters" in result.verdict.explanation) == (shown != 2)


def test_without_groups_the_split_is_into_bands_unless_one_cluster_is_asked_for():
    scores = simulate("very strong ability", 100, 0).scores
    banded, whole = cluster(scores), cluster(scores, k=1)
    assert (banded.k, banded.verdict.kind, whole.verdict.kind) == (3, "no_sign", "no_sign")
    assert "bands" in banded.verdict.explanation
    assert "bands" not in whole.verdict.explanation


def test_more_than_eight_groups_are_found_when_the_range_reaches_them():
    assert cluster(planted(10, students=150), k="2..12").k == 10


def test_the_ends_of_a_crumbled_continuum_are_no_groups(samples):
    book = core.read_gradebook(samples / "moodle_quiz_grades.csv")
    assert {cluster(book, seed=seed).verdict.kind for seed in range(5)} == {"too_few"}


@pytest.mark.parametrize("kind", ["one ring", "one arc"])
@pytest.mark.parametrize("students", [80, 300])
def test_slices_of_one_curve_are_no_groups(kind, students):
    assert cluster(simulate_shape(kind, students, 500).scores).verdict.kind == "no_sign"


def test_groups_that_lie_around_a_ring_are_still_groups():
    angles = 2 * np.pi * (np.arange(180) % 6) / 6
    noise = np.random.default_rng(0).normal(0, 0.15, (180, 2))
    assert cluster(np.column_stack([np.cos(angles), np.sin(angles)]) + noise).verdict.groups == 6


@pytest.mark.parametrize("method", ["spectral", "markov"])
def test_groups_that_touch_are_found_by_the_methods_on_the_graph_too(method):
    assert core.analyse(simulated_marks("groups", 300, 30, 8), method).verdict.groups == 5


@pytest.mark.parametrize("drawn", [8, 64])
def test_the_look_alikes_range_is_a_prediction_interval(drawn):
    values = np.random.default_rng(0).normal(size=drawn)
    low, high = t.interval(0.9, drawn - 1, values.mean(), values.std(ddof=1) * (1 + 1 / drawn) ** 0.5)
    assert usual_range(np.append(values, np.nan)) == pytest.approx((low, values.mean(), high), abs=0.005)


def test_a_far_student_beside_two_groups_is_not_counted_as_a_third():
    scores = planted(2)
    scores[0] += 60
    result = cluster(scores, scale="none")
    assert (result.k, result.verdict.groups) == (3, 2)
    assert "One of those 3 clusters has too few students" in result.verdict.explanation


def test_a_lone_far_student_is_no_group():
    scores = np.random.default_rng(0).normal(size=(50, 8))
    scores[0] += 15
    assert cluster(scores).verdict.kind == "no_sign"


@pytest.mark.parametrize(("students", "compared"), [(2, False), (11, False), (20, True)])
def test_a_small_class_is_never_said_to_have_no_groups(students, compared):
    verdict = cluster(np.random.default_rng(0).normal(size=(students, 6))).verdict
    assert verdict.kind == "too_few"
    assert bool(verdict.comparison) == bool(verdict.look_alikes) == compared


@pytest.mark.parametrize(("students", "items"), [(3000, 8), (30, 400)])
def test_long_and_wide_tables_are_judged_on_a_sample(students, items):
    assert cluster(planted(3, students, items), k="1..4").verdict.groups == 3
    assert not cluster(planted(1, students, items), k="1..4").distinct_groups


def test_a_large_class_in_which_hardly_anyone_differs():
    scores = np.ones((20_000, 3))
    scores[7] = 5
    assert cluster(scores, k="1..2").verdict.kind == "too_few"


def test_the_comparison_is_the_share_of_the_spread_that_is_explained():
    updates = []
    result = cluster(planted(3), progress=updates.append)
    assert next(update.partial for update in updates if update.partial).verdict is None
    assert [entry.k for entry in result.verdict.comparison] == list(range(1, 9))
    assert all(0 <= entry.low <= entry.typical <= entry.high <= 1 for entry in result.verdict.comparison)
    third = result.verdict.comparison[2]
    assert third.explained == pytest.approx(
        1 - result.solution(3).distortion / result.solution(1).distortion, abs=1e-4
    )
    assert third.explained > third.high
    assert json.loads(json.dumps(result.to_dict()))["verdict"]["comparison"][2] == vars(third)


@pytest.mark.parametrize("stage", ["Comparing with chance", "Resampling"])
def test_the_checks_can_be_cancelled(stage):
    seen = []

    def cancel(update):
        seen.append(update.stage)
        if seen.count(stage) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cluster(planted(2), progress=cancel)
    assert seen[-1] == stage


@pytest.mark.parametrize("kind", ["blanks", "right/wrong", "ceilings"])
def test_look_alikes_keep_the_blanks_the_marks_and_the_correlations(kind):
    matrix, generator = standardised(simulate(kind, 200, 1).scores), np.random.default_rng(0)
    maker, real = LookAlikes(matrix, generator), pd.DataFrame(matrix).corr().to_numpy()
    for table in *maker.correlated(generator, 2), *maker.one_ability(generator, 2):
        np.testing.assert_array_equal(np.isnan(table), np.isnan(matrix))
        np.testing.assert_allclose(np.sort(table, axis=0), np.sort(matrix, axis=0), atol=1e-9)
        first = np.linalg.eigvalsh(pd.DataFrame(table).corr())[-1]
        assert first == pytest.approx(np.linalg.eigvalsh(real)[-1], rel=0.1)
    assert np.abs(pd.DataFrame(maker.correlated(generator, 1)[0]).corr().to_numpy() - real).mean() < 0.03


def test_a_dip_between_two_peaks_is_filled_but_not_one_made_by_floor_and_ceiling():
    bell = norm.ppf(np.linspace(0.005, 0.995, 100))
    peaks = np.sort(np.append(bell - 4, bell + 4))
    filled = single_peaked(peaks, 0.2)
    assert (filled.mean(), filled.std()) == pytest.approx((0, peaks.std()))
    assert np.mean(np.abs(peaks) < 1) == 0
    assert np.mean(np.abs(filled) < 1) > 0.1
    for marks in bell, np.clip(bell, -0.5, 0.5), 1 / (1 + np.exp(-2.5 * bell)), (bell > 0) * 1.0:
        np.testing.assert_array_equal(single_peaked(marks, 0.02), marks)


def naive_separation(matrix, labels, steps, pair):
    means, squares, sizes = [], [], [np.sum(labels == cluster) for cluster in pair]
    line = np.nanmean(matrix[labels == pair[0]], axis=0) - np.nanmean(matrix[labels == pair[1]], axis=0)

    def distortion(rows):
        return np.nansum((matrix[rows] - np.nanmean(matrix[rows], axis=0)) ** 2)

    for home, other in pair, pair[::-1]:
        margins, weights = [], []
        for student in np.flatnonzero(labels == home):
            alone = np.arange(len(labels)) == student
            joining = distortion((labels == other) | alone) - distortion(labels == other)
            margins.append(joining - distortion(labels == home) + distortion((labels == home) & ~alone))
            weights.append(np.sum(line[~np.isnan(matrix[student])] ** 2))
        places = np.divide(margins, weights)
        means.append(np.average(places, weights=weights))
        squares.append(np.average((places - means[-1]) ** 2, weights=weights) * len(places))
    variance = np.mean((np.array(squares) + 2 * sum(squares) / (sum(sizes) - 2)) / (np.array(sizes) + 1))
    coarseness = np.sum((2 * line * steps) ** 2 / 12) / np.sum(line**2) ** 2
    return sum(means) / np.sqrt(variance + coarseness + 1e-4)


@pytest.mark.parametrize("blanks", [0, 0.15])
def test_separation_matches_a_naive_twin(blanks):
    matrix = planted(3, students=37).round()
    matrix[np.random.default_rng(1).random(matrix.shape) < blanks] = np.nan
    labels = np.append(np.arange(35) % 3, [3, -1]).astype(np.int32)
    steps = mark_steps(matrix)
    distortion, separation, groups = measure(matrix, steps, labels, 4, 3)
    frame = pd.DataFrame(matrix[:36])
    assert distortion == pytest.approx(
        ((frame - frame.groupby(labels[:36]).transform("mean")) ** 2).sum().sum()
    )
    assert separation == pytest.approx(
        min(naive_separation(matrix, labels, steps, pair) for pair in [(0, 1), (0, 2), (1, 2)])
    )
    assert groups == 3


def test_separation_of_halves_has_its_textbook_values():
    even = np.linspace(0.0001, 0.9999, 4000)
    halves = (even > 0.5).astype(np.int32)
    for marks, expected in (
        (even, 12**0.5),
        (norm.ppf(even), 2 / (np.pi / 2 - 1) ** 0.5),
        (halves * 1.0, 12**0.5),
    ):
        matrix = marks.reshape(-1, 1)
        assert measure(matrix, mark_steps(matrix), halves, 2, 3)[1] == pytest.approx(expected, rel=0.01)

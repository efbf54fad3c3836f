"""Agreement with psych, lavaan and R's own functions, within the tolerances that come with their answers."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linear_sum_assignment

import core
from core.factors.adequacy import bartlett
from core.factors.correlations import correlate
from core.factors.extraction import best_extraction
from core.factors.prediction import cross_validated_r_squared
from core.factors.reliability import consistency

ROTATIONS = {
    "none": "unrotated",
    "varimax": "varimax_kaiser",
    "oblimin": "oblimin_raw",
    "promax": "promax_kaiser",
}
FILES = {"holzinger": "holzinger_swineford"}
BFI = [f"{trait}{number}" for trait in "ACENO" for number in range(1, 6)]
HOLZINGER = [f"x{number}" for number in range(1, 10)]


@pytest.fixture(scope="module")
def answer(reference):
    return lambda name: json.loads((reference / "factors" / f"{name}.json").read_text())


@pytest.fixture(scope="module")
def table(reference):
    return lambda name, items: pd.read_csv(reference / "data" / f"{FILES.get(name, name)}.csv")[items]


@pytest.mark.parametrize("extraction", ["paf", "pca", "ml"])
@pytest.mark.parametrize("case", ["holzinger", "bfi_listwise", "bfi_pairwise", "ability_tetrachoric"])
def test_loadings_weights_and_tests(answer, table, case, extraction):
    right = answer(f"efa_{case}")
    marks = table(case.split("_")[0], right["items"])
    marks = marks.dropna() if "listwise" in case else marks
    correlation = "pearson" if "bfi" in case else "auto"
    for rotation, name in ROTATIONS.items():
        options = {"extraction": extraction, "rotation": rotation, "correlation": correlation}
        found = core.analyse(marks, "factors", k=right["k"], checks=False, **options).to_dict()
        wanted, loadings = right[extraction][name], np.array(found["loadings"])
        _, order = linear_sum_assignment(-np.abs(np.transpose(wanted["loadings"]) @ loadings))
        assert_allclose(loadings[:, order], wanted["loadings"], atol=1e-4 if rotation == "none" else 1e-3)
        assert_allclose(found["variances"], wanted["variance"], atol=1e-3)
        assert_allclose(found["communalities"], right[extraction]["communalities"], atol=1e-4)
        phi = np.array(found["factor_correlations"])[np.ix_(order, order)]
        assert_allclose(phi, wanted.get("phi", np.eye(right["k"])), atol=1e-3)
        if "score_weights" in wanted:
            assert_allclose(np.array(found["weights"])[:, order], wanted["score_weights"], atol=1e-3)

    if case == "ability_tetrachoric":
        assert (found["correlation"], found["fit"]) == ("tetrachoric", None)
        tested = bartlett(np.array(right["correlation"]), right["n"])
        assert tested.chi_square == pytest.approx(right["bartlett"]["chi_square"], abs=0.01)
    else:
        assert found["bartlett"] == pytest.approx(right["bartlett"], abs=0.01)
        if extraction == "ml":
            fit = {key: right["ml"]["fit"][key] for key in ("chi_square", "df", "p")}
            assert found["fit"] == pytest.approx(fit, abs=0.01)
    assert_allclose(found["eigenvalues"], right["eigenvalues"], atol=1e-6)
    assert_allclose(
        [found["kmo"], *found["item_kmo"]], [right["kmo"]["overall"], *right["kmo"]["per_item"]], atol=1e-6
    )


@pytest.mark.parametrize("case", ["holzinger", "bfi_listwise", "bfi_pairwise"])
def test_parallel_analysis(answer, table, case):
    right = answer(f"efa_{case}")
    marks = table(case.split("_")[0], right["items"])
    result = core.analyse(marks.dropna() if "listwise" in case else marks, "factors", correlation="pearson")
    assert_allclose(result.chance, right["parallel"]["horn_threshold_95"], atol=0.02)
    assert result.k == result.verdict.parallel == right["parallel"]["horn_components"]


@pytest.mark.parametrize(
    "case",
    [
        "polychoric_bfi",
        *(f"tetrachoric_{name}" for name in ("ability", "fraction_subtraction", "lsat6", "math_exam")),
    ],
)
def test_polychoric_correlations(answer, table, case):
    right = answer(case)
    found = correlate(table(case.partition("_")[2], right["items"]).to_numpy(float), polychoric=True)
    assert_allclose(found.raw, right["lavaan"], atol=1e-3)
    assert found.smoothed == (right["smallest_eigenvalue_lavaan"] < 0)
    assert np.linalg.eigvalsh(found.matrix)[0] > 0


def test_an_empty_cell(answer):
    right = answer("tetrachoric_empty_cell")
    marks = np.repeat([[0.0, 0], [0, 1], [1, 0], [1, 1]], list(right["counts"].values()), axis=0)
    for program in ("lavaan", "psych_corrected"):
        assert correlate(marks, polychoric=True).raw[0, 1] == pytest.approx(right[program], abs=0.02)


def test_heywood_cases(answer, table):
    three, four = (answer("heywood")[name] for name in ("three_items", "holzinger_4_factors"))
    fit = best_extraction(np.array(three["correlation"]), 1, "ml")
    assert_allclose(np.abs(fit.loadings[:, 0]), three["ml_loadings"], atol=0.005)
    found = core.analyse(table("holzinger", HOLZINGER), "factors", k=4, extraction="ml").to_dict()
    assert found["heywood"] == four["heywood_items"]
    assert_allclose(1 - np.array(found["communalities"]), four["ml_uniquenesses"], atol=0.005)
    assert "“x7”" in found["cautions"][-1]


@pytest.mark.parametrize(("name", "items"), [("holzinger", HOLZINGER), ("bfi", BFI)])
def test_cross_validated_r_squared(answer, table, name, items):
    points, marks = answer("cross_validated_r2")[name], table(name, items).dropna().to_numpy(float)
    ks = [point["k"] for point in points]
    assert_allclose(
        list(cross_validated_r_squared(marks, ks, "pca").values()),
        [point["pca"] for point in points],
        atol=1e-6,
    )
    for point, value in zip(points, list(cross_validated_r_squared(marks, ks, "ml").values()), strict=True):
        assert value == pytest.approx(point["ml"], abs=0.01 if point["ml_heywood_in_a_fold"] else 0.001)


def test_reliability(answer, table):
    for name, right in answer("reliability")["scales"].items():
        marks = table(name.split("_")[0] if name.startswith(("bfi", "holz")) else name, right["items"])
        marks = marks.dropna() if right["missing"] == "listwise" else marks
        unreversed = core.analyse(marks, "items").to_dict()
        assert unreversed["alpha"] == pytest.approx(right["alpha_without_reversing"], abs=1e-6)
        values = marks.to_numpy(float) * np.where(marks.columns.isin(right["reversed"]), -1, 1)
        found = consistency(correlate(values).covariances, len(values))
        assert_allclose(
            [found.alpha, found.standardised_alpha, *found.interval, *found.alpha_if_dropped],
            [right["alpha"], right["alpha_standardised"], *right["feldt_95"], *right["alpha_if_dropped"]],
            atol=1e-6,
        )
        assert_allclose(found.item_rest, right["item_rest_correlation"], atol=1e-6)
        assert found.omega == pytest.approx(right["omega_total_raw"], abs=1e-3)


@pytest.mark.parametrize("case", ["holzinger_k3", "holzinger_k3_strict", "bfi_k5", "bfi_k5_strict"])
def test_scale_building(answer, table, case):
    right, (name, k, *_) = answer("scale_building")[case], case.split("_")
    marks = table(name, BFI if name == "bfi" else HOLZINGER).dropna()
    options = {"k": int(k[1:]), "cutoff": right["cutoff"], "correlation": "pearson", "checks": False}
    found = core.analyse(marks, "factors", **options).to_dict()
    assert [step["dropped"] for step in found["steps"]] == [step["dropped"] for step in right["steps"]]
    scales = {frozenset(scale["items"]): scale for scale in found["scales"]}
    assert scales.keys() == {frozenset(scale["items"]) for scale in right["scales"]}
    for wanted in right["scales"]:
        scale = scales[frozenset(wanted["items"])]
        # R's answers make the strongest item positive, and ours the sum.
        signed = np.array(wanted["loadings"]) * np.sign(sum(wanted["loadings"]))
        loadings = dict(zip(wanted["items"], signed, strict=True))
        assert dict(zip(scale["items"], scale["loadings"], strict=True)) == pytest.approx(loadings, abs=0.002)
        assert set(scale["reversed"]) == {item for item, loading in loadings.items() if loading < 0}
        assert set(scale["weak"]) == set(wanted["kept_but_weak"])

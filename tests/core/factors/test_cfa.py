import json

import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly
from scipy import optimize, stats

import core
from cohortlens.cli.commands import run
from cohortlens.report.presenting import present
from components.factors.confirmatory import model_cards

MODEL = {"first": ["a", "b", "c"], "second": ["d", "e", "f"]}
FIT_INDICES = {
    "cfi": "cfi",
    "tli": "tli",
    "rmsea": "rmsea",
    "rmsea_low": "rmsea.ci.lower",
    "rmsea_high": "rmsea.ci.upper",
    "close_fit_p_value": "rmsea.pvalue",
    "srmr": "srmr",
}
FIT_SUMS = {
    "chi_square": "chisq",
    "df": "df",
    "parameters": "npar",
    "baseline_chi_square": "baseline.chisq",
    "log_likelihood": "logl",
    "saturated_log_likelihood": "unrestricted.logl",
    "aic": "aic",
    "bic": "bic",
}


def marks(students=300, seed=0, blanks=0.0, correlation=0.4):
    generator = np.random.default_rng(seed)
    factors = generator.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], students)
    values = factors.repeat(3, axis=1) * 0.8 + 0.6 * generator.normal(size=(students, 6))
    values = values * [1, 2, 1.5, 1, 0.7, 3] + 20
    values[generator.random(values.shape) < blanks] = np.nan
    return pd.DataFrame(values, columns=list("abcdef")).dropna(thresh=2)


def with_correlations(correlations, students=200):
    noise = np.random.default_rng(0).normal(size=(students, len(correlations)))
    white = np.linalg.qr(noise - noise.mean(axis=0))[0] * students**0.5
    return pd.DataFrame(
        white @ np.linalg.cholesky(correlations).T + 10, columns=list("abcdef")[: len(correlations)]
    )


def naive_log_likelihood(values, patterns):
    """Loadings of b, c, e and f, unique variances, the factors' variances and covariance, and means."""
    loadings = np.array([[1, values[0], values[1], 0, 0, 0], [0, 0, 0, 1, values[2], values[3]]]).T
    factors = [[values[10], values[12]], [values[12], values[11]]]
    covariance = loadings @ factors @ loadings.T + np.diag(values[4:10])
    total = 0
    for seen, rows in patterns:
        own, gaps = covariance[np.ix_(seen, seen)], rows - values[13:][seen]
        total -= len(rows) * np.linalg.slogdet(2 * np.pi * own)[1] + (gaps @ np.linalg.inv(own) * gaps).sum()
    return total / 2


@pytest.mark.parametrize(
    ("name", "data", "options"),
    [
        ("holzinger", "holzinger_swineford", {}),
        ("bfi_listwise", "bfi", {"blanks": "listwise"}),
        ("bfi_fiml", "bfi", {}),
    ],
)
def test_agrees_with_lavaan(reference, name, data, options):
    answer = json.loads((reference / "factors" / f"cfa_{name}.json").read_text())
    limits, lines = answer["tolerance"], answer["source"]["model"].splitlines()
    model = [line.replace("=~", "=").replace("+", ",") for line in lines]
    found = core.analyse(
        pd.read_csv(reference / "data" / f"{data}.csv"), "cfa", model=model, **options
    ).to_dict()
    assert found["students"] == answer["fit"]["ntotal"]
    for names, limit in ((FIT_SUMS, "chisq_logl_aic_bic"), (FIT_INDICES, "fit_indices")):
        for ours, theirs in names.items():
            assert found["fit"][ours] == pytest.approx(answer["fit"][theirs], abs=limits[limit]), ours
    expected = {(each["lhs"], each["rhs"]): each for each in answer["parameters"]}
    assert len(found["parameters"]) == answer["fit"]["npar"] + len(model)
    for ours in found["parameters"]:
        theirs = expected[ours["left"], "" if ours["kind"] == "mean" else ours["right"]]
        assert [ours["estimate"], ours["standardised"]] == pytest.approx(
            [theirs["est"], theirs["std.all"]], abs=limits["estimates"]
        )
        assert [ours["se"], ours["standardised_se"]] == pytest.approx(
            [theirs["se"], theirs["se_std"]], abs=limits["se"]
        )
    for ours, theirs in zip(found["modification_indices"], answer["top_modification_indices"], strict=False):
        assert (ours["left"], ours["right"]) == (theirs["lhs"], theirs["rhs"])
        assert ours["index"] == pytest.approx(theirs["mi"], abs=limits["modification_index"])
        assert [ours["expected"], ours["standardised"]] == pytest.approx(
            [theirs["epc"], theirs["sepc.all"]], abs=limits["estimates"]
        )


def test_full_information_is_the_top_of_a_naive_likelihood_with_its_curvature():
    table = marks(blanks=0.08)
    result = core.analyse(table, "cfa", model=MODEL)
    present_cells = table.notna().to_numpy()
    patterns = [
        (seen, table.to_numpy()[(present_cells == seen).all(axis=1)][:, seen])
        for seen in np.unique(present_cells, axis=0)
    ]
    free = [each for each in result.parameters if each.se]
    values, steps = np.array([each.estimate for each in free]), 1e-4 * np.eye(19)

    def height(shift):
        return naive_log_likelihood(values + shift, patterns)

    assert result.fit.log_likelihood == pytest.approx(height(0), abs=1e-7)
    assert max(abs(height(step) - height(-step)) / 2e-4 for step in steps) < 5e-3
    ups, downs = (np.array([height(sign * step) for step in steps]) for sign in (1, -1))
    both = np.array([[height(a + b) + height(-a - b) for a in steps] for b in steps])
    curvature = (both - (ups + downs)[:, None] - (ups + downs) + 2 * height(0)) / 2e-8
    assert [each.se for each in free] == pytest.approx(
        np.sqrt(np.linalg.inv(-curvature).diagonal()), rel=1e-3
    )


def test_complete_marks_agree_with_a_general_optimiser():
    table = marks()
    values, fit = table.to_numpy(), core.analyse(table, "cfa", model=MODEL).fit
    start = np.r_[np.ones(12), 0]
    best = optimize.minimize(
        lambda free: -naive_log_likelihood(np.r_[free, values.mean(axis=0)], [(np.ones(6, bool), values)]),
        start,
        bounds=[(0.05, 9)] * 12 + [(-0.2, 0.4)],
        tol=1e-13,
    )
    top = stats.multivariate_normal(values.mean(axis=0), np.cov(values.T, ddof=0)).logpdf(values).sum()
    assert (fit.chi_square, fit.df) == (pytest.approx(2 * (top + best.fun), abs=1e-3), 8)
    assert stats.ncx2.cdf(fit.chi_square, 8, fit.rmsea_high**2 * 8 * 300) == pytest.approx(0.05)


@pytest.mark.parametrize("blanks", [0, 0.1])
def test_a_modification_index_foretells_the_gain(blanks):
    table = marks(2000, blanks=blanks)
    table[["a", "d"]] += np.random.default_rng(1).normal(0, 0.25, (len(table), 1))
    before = core.analyse(table, "cfa", model=MODEL)
    after = core.analyse(table, "cfa", model=MODEL, linked="a,d")
    change, link = (
        before.changes[0],
        next(each for each in after.parameters if after.names(each) == ("a", "d")),
    )
    assert before.names(change) == ("a", "d")
    assert before.fit.chi_square - after.fit.chi_square == pytest.approx(change.index, rel=0.1)
    assert link.estimate == pytest.approx(change.expected, rel=0.1)
    assert after.fit.df == before.fit.df - 1


def test_a_true_model_of_many_items_gets_no_suggested_change():
    generator = np.random.default_rng(0)
    table = pd.DataFrame(generator.normal(size=(400, 1)) + generator.normal(size=(400, 80))).add_prefix("q")
    result = core.analyse(
        table.mask(generator.random(table.shape) < 0.002), "cfa", model={"all": list(table)}
    )
    assert result.changes[0].index > stats.chi2.isf(0.001, 1)
    assert "No single change" in to_json_plotly(model_cards(result))


def test_the_verdicts():
    def verdict(table, model=MODEL, **options):
        return core.analyse(table, "cfa", model=model, **options).verdict

    assert verdict(marks()).grade == "good"
    assert verdict(marks(), {"first": list("abd"), "second": list("cef")}).grade == "poor"
    assert verdict(marks(30)).grade == "undecided"
    assert verdict(marks(), {"first": list("abc")}).grade == "untested"
    assert verdict(marks().apply(np.random.default_rng(0).permutation)).grade == "unrelated"
    assert "One general factor fits about as well" in verdict(marks(correlation=1)).explanation
    assert "same data" in core.analyse(marks(), "cfa", model=MODEL, same_data=True).cautions[0]
    assert "too small" in core.analyse(marks(30), "cfa", model=MODEL).cautions[0]


def test_a_heywood_case_names_its_item():
    result = core.analyse(
        with_correlations([[1, 0.8, 0.7], [0.8, 1, 0.5], [0.7, 0.5, 1]]), "cfa", model="all=a,b,c"
    )
    assert result.communalities[0] == pytest.approx(0.8 * 0.7 / 0.5, abs=1e-4)
    assert result.verdict.grade == "improper"
    assert "“a”" in result.cautions[0] and "Heywood" in result.cautions[0]


def test_a_model_without_a_finite_answer_rests_on_a_limit():
    table = with_correlations([[1, 0.5, 0.5], [0.5, 1, -0.1], [0.5, -0.1, 1]])
    result = core.analyse(table, "cfa", model="all=a,b,c")
    assert result.converged and result.verdict.grade == "improper"
    assert result.communalities[0] == pytest.approx(0.995, abs=1e-3)


def test_two_items_that_stand_alone_are_not_pinned_down():
    table = with_correlations(np.kron(np.eye(2), [[1, 0.5], [0.5, 1]]))
    result = core.analyse(table, "cfa", model=["one=a,b", "two=c,d"])
    assert "do not pin down “one” and “two”" in result.cautions[0]


@pytest.mark.parametrize("blanks", [0, 0.05])
@pytest.mark.parametrize(("extra", "named"), [("a", "“a” and “g”"), ("a + b + c", "“a”, “b”, “c” and “g”")])
def test_a_copy_or_a_total_is_named(blanks, extra, named):
    table = marks(blanks=blanks).eval(f"g = {extra}")
    with pytest.raises(core.InputError, match=f"marks of {named} follow exactly"):
        core.analyse(table, "cfa", model=MODEL | {"second": list("defg")})


@pytest.mark.parametrize(
    ("students", "options", "message"),
    [
        (50, {}, "no model"),
        (50, {"model": "one=a,b"}, "not identified"),
        (50, {"model": ["one=a,b,c,d,e,f", "two=a,b,c,d,e,f"]}, "not identified"),
        (50, {"model": "one=a,b,z"}, "no item “z”"),
        (50, {"model": "a,b,c"}, "a name and its items"),
        (50, {"model": 3}, "a name and its items"),
        (50, {"model": {"one": []}}, "has no items"),
        (50, {"model": ["one=a,b", "one=c,d"]}, "two factors are called"),
        (50, {"model": "one=a,b,c", "linked": "a,f"}, "cannot be linked"),
        (6, {"model": MODEL}, "more students than items"),
    ],
)
def test_what_cannot_be_fitted_says_why(students, options, message):
    with pytest.raises(core.InputError, match=message):
        core.analyse(marks(students), "cfa", **options)


def test_a_constant_item_is_left_out_and_an_easy_one_stays():
    table = marks().assign(g=1.0, h=lambda own: 4.0 + (own["d"] > 19))
    result = core.analyse(table, "cfa", model=MODEL | {"second": list("defgh")})
    assert result.items == tuple("abcdefh")
    assert "without “g”" in result.cautions[0]


def test_pairs_that_nobody_shares_give_no_degree_of_freedom():
    table = marks(600)
    table.loc[:299, "a"] = table.loc[300:, "f"] = np.nan
    result = core.analyse(table, "cfa", model=MODEL)
    assert result.fit.df == 7 and np.isnan(result.residuals[0, 5])


def test_too_many_blanks_leave_the_loadings_but_no_test():
    table = marks(14, blanks=0.3)
    result = core.analyse(table, "cfa", model="all=a,b,c,d,e,f")
    assert result.fit.chi_square is None and result.verdict.grade == "untested"
    assert np.isfinite(result.loadings).all()
    again = type(result).unpack(*result.pack())
    assert json.dumps(again.to_dict(), allow_nan=False) == json.dumps(result.to_dict())
    assert model_cards(again) and present(core.gradebook.frames.from_frame(table), again).file("xlsx")


def test_the_command_line(tmp_path, capsys):
    table, file = marks().round(2).rename(columns={"f": "f, last"}), tmp_path / "marks.csv"
    table.rename(index="Pupil {}".format).to_csv(file, index_label="Name")
    run(["cfa", str(file), "--model", "first=a,b,c", 'second=d,e,"f, last"', "-o", str(tmp_path / "out.csv")])
    expected = core.analyse(table, "cfa", model=MODEL | {"second": ["d", "e", "f, last"]})
    assert f"{expected.fit.chi_square:.3f} on 8 df" in capsys.readouterr().out
    assert pd.read_csv(tmp_path / "out.csv")["Standardised"][5] == pytest.approx(expected.loadings[5, 1])

"""Confirmatory factor analysis beside lavaan, and exponential-family PCA beside glmpca.

python -m benchmarks.confirmatory
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from glmpca.glmpca import glmpca
from scipy.special import expit
from threadpoolctl import threadpool_limits

import core
from benchmarks.r import has_r, timed_in_r
from benchmarks.timing import median_seconds

CFA_TARGET, EPCA_TARGET = 3, 2
# Students, factors of five items each, and the share of blanks.
SURVEYS = {"class": (30, 2, 0), "complete": (2800, 5, 0), "blanks": (2800, 5, 0.01)}
QUIZZES = ((30, 20), (2800, 25), (5000, 100))
PENALTY = 4.0


def survey(students: int, factors: int, blanks: float) -> pd.DataFrame:
    """Six-point answers, with small cross-loadings so that the model is not quite true."""
    generator = np.random.default_rng(students)
    traits = generator.multivariate_normal(np.zeros(factors), 0.7 * np.eye(factors) + 0.3, students)
    loadings = np.eye(factors).repeat(5, axis=1) * generator.uniform(0.5, 0.8, 5 * factors)
    signal = traits @ (loadings + generator.normal(0, 0.08, loadings.shape))
    answers = np.clip(3.8 + 1.4 * (signal + generator.normal(0, 0.7, signal.shape)), 1, 6).round()
    answers[generator.random(answers.shape) < blanks] = np.nan
    return pd.DataFrame(answers).add_prefix("q")


def beside_lavaan() -> bool:
    """lavaan only fits the model. Cohortlens also gives every fit measure, modification index and check."""
    tables = {name: survey(*shape) for name, shape in SURVEYS.items()}
    models = {
        name: {f"f{at}": list(table.columns[5 * at : 5 * at + 5]) for at in range(table.shape[1] // 5)}
        for name, table in tables.items()
    }
    calls = {}
    for name, model in models.items():
        syntax = "; ".join(f"{factor} =~ {' + '.join(items)}" for factor, items in model.items())
        missing = "fiml" if SURVEYS[name][2] else "listwise"
        calls[name] = f"cfa('{syntax}', {name}, missing = '{missing}')@test[[1]]$stat"
    theirs, met = timed_in_r(["lavaan"], tables, calls, budget=1), True
    print(
        "| CFA | Blanks | Cohortlens | lavaan | Times as fast | Chi-square | lavaan's |\n"
        + "| --- " * 7
        + "|"
    )
    for name, table in tables.items():
        work = partial(core.analyse, table, "cfa", model=models[name])
        work()
        (seconds, result), (their_seconds, their_chi_square) = median_seconds(work, 0.5), theirs[name]
        chi_square = result.to_dict()["fit"]["chi_square"]
        met &= their_seconds / seconds >= CFA_TARGET and abs(chi_square - their_chi_square) < 0.01
        print(
            f"| {len(table):,} x {table.shape[1]} | {SURVEYS[name][2]:.1%} | {seconds * 1000:.1f} ms | "
            f"{their_seconds * 1000:,.0f} ms | {their_seconds / seconds:.1f} | {chi_square:.3f} | "
            f"{their_chi_square:.3f} |"
        )
    return bool(met)


def beside_glmpca() -> bool:
    """Three components of right/wrong items at one penalty, for which both minimise the same objective."""
    met = True
    print("\n| EPCA | Cohortlens | glmpca | Times as fast | Objective | glmpca's |")
    print("| --- " * 6 + "|")
    for students, items in QUIZZES:
        generator = np.random.default_rng(items)
        logits = generator.normal(size=(students, 3)) @ generator.normal(0, 0.9, (3, items))
        answers = (generator.random(logits.shape) < expit(logits + generator.normal(0, 0.5, items))) * 1.0
        work = partial(core.analyse, answers, "epca", k=3, penalty=PENALTY, checks=False)
        work()
        seconds, result = median_seconds(work, 0.5)
        np.random.seed(0)  # glmpca starts from the global generator
        their_seconds, fit = median_seconds(partial(glmpca, answers.T, 3, "bern", penalty=PENALTY), 0.5)
        sizes = np.linalg.svd(fit["factors"] @ fit["loadings"].T, compute_uv=False)
        objective, theirs = result.to_dict()["objective"], fit["dev"][-1] / 2 + PENALTY * sizes.sum()
        met &= their_seconds / seconds >= EPCA_TARGET and objective <= theirs * (1 + 1e-5)
        print(
            f"| {students:,} x {items} | {seconds * 1000:,.1f} ms | {their_seconds * 1000:,.0f} ms | "
            f"{their_seconds / seconds:.1f} | {objective:,.1f} | {theirs:,.1f} |"
        )
    return bool(met)


if __name__ == "__main__":
    threadpool_limits(1, "blas")  # as the command line and the server do; glmpca gets the same
    sys.exit(not all([beside_lavaan() if has_r("lavaan") else True, beside_glmpca()]))

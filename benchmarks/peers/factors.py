"""Factor models beside R's psych and lavaan, glmpca, and a SciPy baseline."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from glmpca.glmpca import glmpca
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.cases import ratings, with_blanks
from benchmarks.peers.contest import Answers, Contest, InR, Peer, Quality, alike, lower_is_better
from benchmarks.peers.mixtures import likelihoods
from core.arrays import Floats
from core.factors.correlations import correlate
from core.factors.parallel import chance_eigenvalues, count_above

SURVEY = "2800x25"


def three_factors(students: int, items: int, seed: int) -> pd.DataFrame:
    return ratings(students, items, 3, seed)


def survey(students: int, items: int, seed: int, blanks: float = 0.01) -> pd.DataFrame:
    return with_blanks(ratings(students, items, 5, seed), blanks, seed)


def psych(code: str, target: float | None = None) -> tuple[Peer]:
    return (Peer("psych", InR(("psych", "GPArotation"), code), {SURVEY: target} if target else {}),)


def loadings(answers: Answers) -> Quality:
    """Each factor is set against its nearest, as their order is arbitrary."""
    ours, theirs = answers.ours.solution().loadings, answers.theirs
    return alike("loadings", np.abs(ours[:, :, None] - theirs[:, None, :]).max(axis=0).min(axis=1), 0, 0.02)


def residuals(answers: Answers) -> Quality:
    """In a small class psych stops short of the answer, so the loadings differ and the fit is compared."""
    solution, correlations = answers.ours.solution(), answers.table.corr().to_numpy()
    left = correlations - solution.loadings @ solution.factor_correlations @ solution.loadings.T
    return lower_is_better(
        "residuals", np.sqrt(np.mean(left[np.triu_indices_from(left, 1)] ** 2)), answers.theirs
    )


def parallel_count(table: pd.DataFrame) -> int:
    marks = np.ascontiguousarray(table)
    correlations = correlate(marks)
    return count_above(correlations.eigenvalues, chance_eigenvalues(marks, correlations, 0))


def item_figures(answers: Answers) -> Quality:
    ours = [(item.discrimination, item.alpha_if_dropped) for item in answers.ours.review.items]
    return alike("figures", ours, answers.theirs, 1e-6)


def five_factor_model(table: pd.DataFrame) -> dict[str, Any]:
    return {"model": [f"F{at}={','.join(table.columns[at::5])}" for at in range(5)]}


def chi_square(answers: Answers) -> Quality:
    return alike("chi-square", answers.ours.to_dict()["fit"]["chi_square"], answers.theirs, 0.01)


def latent_factors(answers: pd.DataFrame, k: Sequence[int], restarts: int, **_: float) -> list[float]:
    """L-BFGS on the likelihood of right/wrong items, with its gradient."""
    right, generator = answers.to_numpy(), np.random.default_rng(0)

    def loss(parameters: Floats, levels: Floats) -> tuple[float, Floats]:
        factors = levels.shape[1] - 1
        odds, logits = parameters[:factors], levels @ parameters[factors:].reshape(factors + 1, -1)
        prior = levels[:, 1:] @ odds - np.logaddexp(0, odds).sum()
        logs = logits @ right.T + (prior - np.logaddexp(0, logits).sum(axis=1))[:, None]
        highest = logs.max(axis=0)
        shares = np.exp(logs - highest)
        shares /= (totals := shares.sum(axis=0))
        sizes = shares.sum(axis=1)
        slopes = levels.T @ (shares @ right - sizes[:, None] * expit(logits))
        gradient = np.append(sizes @ levels[:, 1:] - len(right) * expit(odds), slopes)
        return -(highest + np.log(totals)).mean(), -gradient / len(right)

    def best(factors: int) -> float:
        levels = np.array([(1, *pattern) for pattern in product((0, 1), repeat=factors)], float)
        starts = generator.normal(0, 0.5, (restarts, factors + (factors + 1) * right.shape[1]))
        return -len(right) * min(minimize(loss, each, (levels,), "L-BFGS-B", True).fun for each in starts)

    return [best(factors) for factors in k]


def three_skills(students: int, items: int, seed: int) -> pd.DataFrame:
    generator = np.random.default_rng(seed)
    logits = generator.normal(size=(students, 3)) @ generator.normal(0, 0.9, (3, items))
    return pd.DataFrame(
        generator.random(logits.shape) < expit(logits + generator.normal(0, 0.5, items)), dtype=float
    )


def with_glmpca(answers: pd.DataFrame, k: int, penalty: float) -> float:
    """At one penalty, both minimise the same objective."""
    np.random.seed(0)  # it starts from the global generator
    fit = glmpca(answers.to_numpy().T, k, "bern", penalty=penalty)
    # Its factors are orthogonal and its loadings orthonormal, so their lengths are the singular values.
    return fit["dev"][-1] / 2 + penalty * np.linalg.norm(fit["factors"], axis=0).sum()


# lavaan only fits the model, where ours also gives every fit measure and modification index.
_LAVAAN = InR(
    ("lavaan",),
    "cfa(gsub(',', '+', sub('=', '=~', model)), x, "
    "missing = if (anyNA(x)) 'fiml' else 'listwise')@test[[1]]$stat",
)
_PRINCIPAL_AXES = "fa(x, k, fm = 'pa')"
CONTESTS = [
    Contest(
        "factors",
        psych(f"{_PRINCIPAL_AXES}$rms"),
        residuals,
        {"k": 3, "correlation": "pearson"},
        three_factors,
    ),
    Contest(
        "factors polychoric",
        psych("fa(x, k, fm = 'pa', cor = 'poly', correct = 0)$loadings"),
        loadings,
        {"k": 3},
    ),
    Contest(
        "factors, principal axes with oblimin",
        psych(f"{_PRINCIPAL_AXES}$loadings"),
        loadings,
        {"k": 5, "correlation": "pearson"},
        survey,
        sizes=(SURVEY,),
    ),
    Contest(
        "factors, polychoric correlations",
        psych("polychoric(x, correct = 0)$rho", 20),
        lambda answers: alike("correlations", answers.ours, answers.theirs, 1e-3),
        table=survey,
        ours=lambda table: correlate(np.ascontiguousarray(table), polychoric=True).matrix,
        sizes=(SURVEY,),
    ),
    # Both make 100 draws. Components, and one kind of draw, are psych's quickest way.
    Contest(
        "factors, parallel analysis",
        psych("fa.parallel(x, fa = 'pc', n.iter = 100, sim = FALSE, plot = FALSE)$ncomp", 5),
        lambda answers: alike("count", answers.ours, answers.theirs, 0.5),
        table=survey,
        ours=parallel_count,
        sizes=(SURVEY,),
    ),
    Contest("items", psych("with(alpha(x), cbind(item.stats$r.drop, alpha.drop$raw_alpha))"), item_figures),
    Contest("cfa", (Peer("lavaan", _LAVAAN),), chi_square),
    *(
        Contest(
            f"cfa, {blanks:.0%} blanks",
            (Peer("lavaan", _LAVAAN, {SURVEY: 3}),),
            chi_square,
            five_factor_model,
            partial(survey, blanks=blanks),
            sizes=(SURVEY,),
        )
        for blanks in (0, 0.01)
    ),
    Contest(
        "lcfa",
        (Peer("SciPy baseline", latent_factors),),
        likelihoods,
        {"k": range(1, 4), "restarts": 8, "prior": 0},
    ),
    Contest(
        "epca",
        (Peer("glmpca", with_glmpca),),
        lambda answers: lower_is_better(
            "objective", answers.ours.to_dict()["objective"], answers.theirs, 1e-5
        ),
        {"k": 3, "penalty": 4.0},
        three_skills,
    ),
]

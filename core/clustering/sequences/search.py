"""The best mixture of Markov chains for each k."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from core.arrays import Floats, Labels
from core.clustering.memberships import likeliest
from core.clustering.method import Fit, Plan
from core.clustering.mixtures.counts import Tallies
from core.clustering.repeats import for_each_k
from core.clustering.sequences import SequencesOptions
from core.clustering.sequences.chains import Chains
from core.clustering.sequences.steps import PreparedSteps
from core.clustering.sequences.verdict import judge
from core.gradebook.model import Gradebook
from core.progress import Report


def plan(book: Gradebook, prepared: PreparedSteps, options: SequencesOptions) -> Plan:
    chains = Chains(prepared.cells, len(prepared.states))

    def sweep(matrix: Floats, ks: Sequence[int], options: SequencesOptions, report: Report) -> list[Fit]:
        mixture = chains.mixture(matrix, ks[-1], options)
        return for_each_k(partial(_fit, mixture, chains, prepared), ks, matrix, report)

    def quick(matrix: Floats, ks: Sequence[int], options: SequencesOptions) -> Labels:
        return chains.mixture(matrix, ks[-1], options).partitions(ks)[0]

    return Plan(prepared.tallies, sweep, quick, partial(judge, chains), compact=False)


def _fit(mixture: Tallies, chains: Chains, prepared: PreparedSteps, k: int) -> Fit:
    winner, parameters = mixture.best(k), k - 1 + k * chains.parameters
    logs, log_likelihood = winner.parameters
    chances = chains.as_table(np.exp(logs, dtype=np.float64)).round(6)
    by_cluster = {
        "weights": winner.sizes / winner.sizes.sum(),
        "starts": chances[:, -1],
        "transitions": chances[:, :-1],
        "steps": chains.as_table(winner.memberships.T @ prepared.tallies)[:, :-1].round(2),
    }
    return Fit(
        k,
        likeliest(winner.memberships, k),
        log_likelihood=log_likelihood,
        parameters=parameters,
        memberships=winner.memberships,
        by_cluster=by_cluster,
        facts={"parameters": parameters},
        shared={"states": np.array(prepared.states)},
    )

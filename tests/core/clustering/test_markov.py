import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import adjusted_rand_score

import core
from benchmarks.simulated_shapes import simulate_shape
from core.clustering.graph.cuts import between
from core.clustering.graph.neighbours import neighbour_graph
from core.clustering.markov.flow import settle
from core.clustering.markov.pooling import pools


def cloud(students, items=3, seed=0):
    return np.random.default_rng(seed).normal(size=(students, items))


def markov(scores, **options):
    return core.analyse(scores, "markov", **{"checks": False} | options)


def naive_mcl(flows, inflation):
    for _ in range(200):
        flows = (flows @ flows) ** inflation
        flows /= flows.sum(axis=1, keepdims=True)
        flows[flows < 1e-40] = 0
    return connected_components(flows > 0.01, directed=False)[1]


@pytest.mark.parametrize("inflation", [1.3, 1.6, 2, 4])
@pytest.mark.parametrize("students", [30, 130])
def test_a_run_is_its_unpruned_twin(students, inflation):
    graph = neighbour_graph(cloud(students))
    table = between(graph.links, np.arange(students, dtype=np.int32), students)
    np.fill_diagonal(table, table.max(axis=1))
    table /= table.sum(axis=1, keepdims=True)
    assert (
        adjusted_rand_score(settle(table.astype(np.float32), float(inflation)), naive_mcl(table, inflation))
        == 1
    )


def test_fixing_the_inflation_that_was_found_gives_the_same_clusters():
    found = [each for each in markov(cloud(90)).solutions if each.facts["inflation"]]
    assert len(found) >= 5
    for solution in found:
        (fixed,) = markov(cloud(90), inflation=solution.facts["inflation"]).solutions
        assert fixed.labels.tolist() == solution.labels.tolist()


def test_a_fixed_inflation_overrules_k_and_is_checked():
    result = markov(cloud(90), inflation=1.6, k=40, checks=True)
    assert result.cautions == (f"The fixed inflation decides k, and gives {result.k} clusters.",)
    assert len(result.solution().stability) == result.k


def test_a_k_that_no_inflation_gives_is_joined_from_the_nearest_with_a_caution():
    truth = np.arange(60) % 3
    result = markov(cloud(60) + np.array([0, 30, 200])[truth, None], k=2, guards=False)
    assert adjusted_rand_score(truth == 2, result.solution().labels) == 1
    assert result.solution().facts["inflation"] is None
    assert result.cautions[0].startswith("No inflation that was tried gives 2 clusters.")


@pytest.mark.parametrize(("inflation", "message"), [(1, "1.05 or more"), (20, "limit of 50")])
def test_an_inflation_that_cannot_be_used_is_refused(inflation, message):
    with pytest.raises(core.InputError, match=message):
        markov(cloud(350), inflation=inflation)


def test_a_large_graph_is_pooled_and_its_borders_are_mended():
    made = simulate_shape("two half-moons", 2_000, 0)
    graph = neighbour_graph(made.scores - made.scores.mean(axis=0))
    members = pools(graph, 100)[graph.nodes]
    assert len(set(members)) == members.max() + 1 == 100
    assert adjusted_rand_score(made.truth, markov(made.scores, k=2).solution().labels) > 0.99


def test_a_graph_in_more_parts_than_any_k_needs_no_run():
    result = markov(cloud(300), neighbours=1)
    assert result.solution().facts["pieces"] > 50
    assert result.to_dict()["inflations"] == []
    assert [solution.k for solution in result.solutions] == list(range(1, 9))


def test_bands_are_not_a_handful_beside_everyone_else(reference):
    marks = pd.read_csv(reference / "data/student_mat.csv")[["G1", "G2", "G3"]]
    result = core.analyse(marks, "markov")
    assert not result.distinct_groups
    assert max(result.solution().sizes) < 0.9 * len(marks)

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import spectral_clustering
from sklearn.metrics import adjusted_rand_score

import core
from benchmarks.simulated_classes import simulate
from benchmarks.simulated_shapes import simulate_shape
from core.clustering.graph.neighbours import neighbour_graph, sources
from core.clustering.graph.spectrum import spectrum


def dense(graph):
    table = np.zeros((len(graph.degrees),) * 2)
    np.add.at(table, (sources(graph.links), graph.links.targets), graph.links.weights)
    return table


def far_apart(groups, each, seed=0):
    generator = np.random.default_rng(seed)
    truth = np.arange(groups * each) % groups
    return generator.normal(size=(len(truth), 5)) + generator.normal(0, 40, (groups, 5))[truth], truth


def test_the_graph_is_its_naive_twin_and_counts_repeated_rows():
    points = np.random.default_rng(0).normal(size=(150, 7))
    graph = neighbour_graph(np.vstack([points, points[:10]]), 6)
    gaps = cdist(points, points)
    nearest = gaps.argsort(axis=1)[:, 1:7]
    scales = np.sort(gaps, axis=1)[:, 4]
    given = np.zeros(gaps.shape)
    np.put_along_axis(given, nearest, 1 + (np.arange(150)[:, None] < 10), axis=1)
    expected = np.maximum(np.exp(-(gaps**2) / np.outer(scales, scales)), 1e-4) * (given + given.T)
    np.testing.assert_allclose(
        dense(graph)[np.ix_(graph.nodes[:150], graph.nodes[:150])], expected, rtol=1e-6
    )
    assert graph.nodes[150:].tolist() == graph.nodes[:10].tolist()


@pytest.mark.parametrize("count", [9, 30])
@pytest.mark.parametrize("kind", ["cloud", "line", "parts"])
def test_the_spectrum_is_that_of_the_dense_laplacian(kind, count):
    normal = np.random.default_rng(1).normal
    points = {"cloud": normal(size=(260, 12)), "line": normal(size=(260, 1)), "parts": far_apart(4, 65)[0]}
    graph = neighbour_graph(points[kind])
    laplacian = np.eye(260) - dense(graph) / np.sqrt(np.outer(graph.degrees, graph.degrees))
    values, vectors = spectrum(graph, count)
    np.testing.assert_allclose(values, np.linalg.eigvalsh(laplacian)[:count], rtol=1e-3, atol=1e-6)
    np.testing.assert_allclose(laplacian @ vectors, vectors * values, atol=1e-3)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(count), atol=1e-2)


def test_the_cut_is_as_reported_and_no_worse_than_scikit_learns():
    points = np.random.default_rng(2).normal(size=(200, 6))
    graph = neighbour_graph(points - points.mean(axis=0))
    table = dense(graph)[np.ix_(graph.nodes, graph.nodes)]

    def cut(labels):
        return sum(
            table[labels == each][:, labels != each].sum() / table[labels == each].sum()
            for each in set(labels)
        )

    for solution in core.analyse(points, "spectral", k="2..5", scale="none", checks=False).solutions:
        assert solution.facts["normalised_cut"] == pytest.approx(cut(solution.labels))
        assert cut(solution.labels) <= cut(spectral_clustering(table, n_clusters=solution.k, random_state=0))


@pytest.mark.parametrize("method", ["spectral", "markov"])
def test_the_parts_of_a_disconnected_graph_are_never_split_to_make_fewer_clusters(method):
    points, truth = far_apart(12, 20)
    result = core.analyse(points, method, k="1..14", checks=False, guards=False)
    assert result.k == 12
    assert [solution.k for solution in result.solutions] == list(range(1, 15))
    for solution in result.solutions:
        assert len(set(zip(truth, solution.labels, strict=True))) == max(solution.k, 12)


@pytest.mark.parametrize("method", ["spectral", "markov"])
def test_the_order_of_the_file_does_not_matter(method):
    scores = simulate("right/wrong", 100, 0).scores
    scores = np.vstack([scores, 1 - scores])  # each mean is exactly a half, in any order
    first, second = (
        core.analyse(table, method, k=4, scale="none", checks=False).solution().labels
        for table in (scores, scores[::-1])
    )
    assert adjusted_rand_score(first, second[::-1]) == 1


@pytest.mark.parametrize("method", ["spectral", "markov"])
@pytest.mark.parametrize("kind", ["two rings", "two half-moons"])
def test_rings_and_half_moons_are_groups(method, kind):
    made = simulate_shape(kind, 400, 0)
    result = core.analyse(made.scores, method, k="1..3")
    assert (result.verdict.headline, result.verdict.criterion) == (
        "This class has 2 distinct groups.",
        "links",
    )
    assert adjusted_rand_score(made.truth, result.solution().labels) > 0.95
    assert result.verdict.comparison[1].explained > result.verdict.comparison[1].high


@pytest.mark.parametrize(
    "kind", ["very strong ability", "skewed ability", "sharp right/wrong", "blanks", "one ring"]
)
def test_a_continuum_has_no_groups(kind):
    made = (simulate_shape if kind == "one ring" else simulate)(kind, 200, 0)
    assert core.analyse(made.scores, "spectral", k=2).verdict.kind == "no_sign"


def test_a_few_patterns_of_marks_are_judged_without_the_graph():
    patterns = [[9.0, 8, 9, 7], [5, 6, 2, 3], [1, 2, 6, 5]]
    result = core.analyse(np.repeat(patterns, 15, axis=0), "spectral")
    assert (result.k, result.verdict.groups, result.verdict.criterion) == (3, 3, "spread")

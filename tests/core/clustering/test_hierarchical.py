import itertools

import numpy as np
import openpyxl
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import nan_euclidean_distances

import core
from benchmarks.simulated_classes import in_two_sections
from cohortlens.cli.commands import run
from components.clustering.hierarchical import Trees, student_tree_chart
from components.clustering.view import View
from components.dendrogram import branch_traces, dendrogram
from core.clustering.exploration import Exploration
from core.clustering.hierarchical import ward as ward_module
from core.clustering.hierarchical.search import student_tree
from core.gradebook.frames import from_frame
from core.progress import ignore

LINKAGES = ["ward", "average", "complete", "single"]


def tree(scores, **options):
    return core.analyse(scores, "hierarchical", **{"checks": False, "guards": False} | options).to_dict()


def with_blanks(students, items, share, seed):
    generator = np.random.default_rng(seed)
    scores = generator.normal(size=(students, items))
    scores[:, 1:][generator.random((students, items - 1)) < share] = np.nan
    return scores


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize("shape", [(2, 3), (33, 1), (200, 9), (20, 70)])
def test_the_tree_and_its_cuts_are_scipys(linkage, shape):
    scores = np.random.default_rng(0).normal(size=shape)
    result = core.analyse(scores, "hierarchical", linkage=linkage, scale="none", checks=False)
    expected = hierarchy.linkage(scores, linkage)
    np.testing.assert_allclose(result.to_dict()["merges"], expected, rtol=1e-10)
    for solution in result.solutions:
        labels = hierarchy.fcluster(expected, solution.k, "maxclust")
        assert adjusted_rand_score(labels, solution.labels) == 1
        within = sum(scores[labels == each].var(axis=0).sum() * sum(labels == each) for each in set(labels))
        assert solution.distortion == pytest.approx(within)


@pytest.mark.parametrize("linkage", LINKAGES)
def test_whole_marks_tie_as_in_scipy(linkage):
    scores = np.random.default_rng(1).integers(0, 11, (90, 5)).astype(float)
    merges = tree(scores, linkage=linkage, scale="none")["merges"]
    np.testing.assert_allclose(
        hierarchy.cophenet(merges), hierarchy.cophenet(hierarchy.linkage(scores, linkage))
    )


def test_ward_is_exact_where_single_precision_is_not_and_in_any_slices(monkeypatch):
    generator = np.random.default_rng(2)
    scores = generator.normal(size=(150, 4)) * 1e-4 + generator.choice([-1e3, 1e3], (150, 1))
    monkeypatch.setattr(ward_module, "_CELLS_PER_SLICE", 5_000)
    np.testing.assert_allclose(student_tree(scores, "ward", ignore), hierarchy.ward(scores), rtol=1e-6)


@pytest.fixture
def many_chains(monkeypatch):
    """Has a small class worked on as a large one is, and counts the searches that chains shared."""
    shared, search = [], ward_module._search
    for name, cells in (("_CACHED_CELLS", 0), ("_CELLS_PER_SLICE", 1)):
        monkeypatch.setattr(ward_module, name, cells)
    monkeypatch.setattr(ward_module, "_search", lambda *task: shared.append(search(*task)))
    return shared


@pytest.mark.parametrize("shape", [(2, 3), (40, 1), (3000, 2), (900, 60)])
def test_many_chains_grow_scipys_tree(many_chains, shape):
    scores = np.random.default_rng(4).normal(size=shape)
    np.testing.assert_allclose(student_tree(scores, "ward", ignore), hierarchy.ward(scores), rtol=1e-10)
    assert many_chains


def test_many_chains_join_equal_students_first(many_chains):
    generator = np.random.default_rng(5)
    scores = generator.normal(size=(12, 5))[generator.integers(12, size=600)]
    merges = student_tree(scores, "ward", ignore)
    np.testing.assert_allclose(
        hierarchy.cophenet(merges), hierarchy.cophenet(hierarchy.ward(scores)), atol=1e-9
    )


@pytest.mark.parametrize("linkage", LINKAGES[1:])
def test_blanks_are_compared_on_shared_items(linkage):
    scores = with_blanks(60, 8, 0.3, 3)
    expected = hierarchy.linkage(squareform(nan_euclidean_distances(scores), checks=False), linkage)
    np.testing.assert_allclose(student_tree(scores, linkage, ignore), expected, rtol=1e-8)


@pytest.mark.filterwarnings("ignore:Mean of empty slice")
@pytest.mark.parametrize("seed", range(12))
def test_ward_with_blanks_joins_at_the_cost_of_its_centres(request, seed):
    if seed % 2:
        request.getfixturevalue("many_chains")
    scores = with_blanks(70, 6, 0.5, seed)
    merges = student_tree(scores, "ward", ignore)
    assert hierarchy.is_valid_linkage(merges) and hierarchy.is_monotonic(merges)
    members, heights = [[row] for row in range(70)], [0] * 70
    for first, second, height, size in merges:
        one, other = members[int(first)], members[int(second)]
        gap = 6 * np.nanmean((np.nanmean(scores[one], axis=0) - np.nanmean(scores[other], axis=0)) ** 2)
        cost = np.sqrt(2 * gap * len(one) * len(other) / size)
        assert height == pytest.approx(max(cost, heights[int(first)], heights[int(second)]))
        members.append(one + other)
        heights.append(height)


def test_leaves_name_the_students_who_were_placed():
    scores = np.random.default_rng(0).normal(size=(12, 4))
    scores[3] = np.nan
    found = tree(scores)
    assert found["leaves"] == [0, 1, 2, *range(4, 12)]
    assert len(found["merges"]) == 10


def test_a_quadratic_linkage_states_its_limit():
    with pytest.raises(core.InputError, match=r"limit is 8,000 students.*Ward"):
        tree(np.random.default_rng(0).normal(size=(8_001, 2)), linkage="average")


@pytest.mark.parametrize("linkage", LINKAGES)
def test_the_tree_of_items_finds_topics_and_takes_a_cut(linkage):
    generator = np.random.default_rng(4)
    topics = np.arange(12) % 3
    scores = generator.normal(size=(150, 3))[:, topics] + generator.normal(0, 0.6, (150, 12))
    found = tree(scores, linkage=linkage)
    expected = hierarchy.linkage(squareform(1 - np.corrcoef(scores.T), checks=False), linkage)
    np.testing.assert_allclose(found["item_merges"], expected)
    assert found["item_labels"] == topics.tolist()
    five = tree(scores, linkage=linkage, item_k=5)["item_labels"]
    assert adjusted_rand_score(five, hierarchy.fcluster(expected, 5, "maxclust")) == 1


def test_a_dendrogram_has_scipys_forks_and_folds_to_whole_branches():
    merges = hierarchy.ward(np.random.default_rng(5).normal(size=(40, 3)))
    theirs = hierarchy.dendrogram(merges, no_plot=True)
    ours = dendrogram(merges, ranks=np.argsort(theirs["leaves"]).astype(float))
    assert ours.order.tolist() == theirs["leaves"]
    (trace,) = branch_traces(ours)
    expected = zip(np.ravel(theirs["dcoord"]), (np.ravel(theirs["icoord"]) - 5) / 10, strict=True)
    drawn = [point for point in zip(trace["x"], trace["y"], strict=True) if point[0] is not None]
    np.testing.assert_allclose(sorted(drawn), sorted(expected))

    folded, labels = dendrogram(merges, 7), hierarchy.fcluster(merges, 7, "maxclust")
    assert sorted(len(set(labels[tip])) for tip in folded.tips) == [1] * 7
    assert sorted(itertools.chain(*folded.tips)) == list(range(40))
    assert max(hierarchy.fcluster(merges, folded.cut_height(4), "distance")) == 4


def test_single_linkage_says_when_its_clusters_are_not_the_groups():
    generator = np.random.default_rng(6)
    truth = np.arange(120) % 2
    scores = generator.normal(size=(120, 6)) + 4 * truth[:, None]
    scores[:3] += np.eye(3, 6) * 14
    missed = core.analyse(scores, "hierarchical", linkage="single", k="1..3", guards=False, scale="none")
    assert max(missed.solution().sizes) >= 118
    assert (
        missed.verdict.headline
        == "This class has 2 distinct groups, but the clusters shown are not those groups."
    )
    found = core.analyse(scores, "hierarchical", linkage="single", guards=False, scale="none")
    assert found.verdict.headline == "This class has 2 distinct groups, and some students outside them."
    assert adjusted_rand_score(truth[3:], found.solution().labels[3:]) == 1


@pytest.mark.parametrize("method", ["hierarchical", "spectral", "markov"])
@pytest.mark.parametrize("shared_items", [0, 4])
def test_sections_with_different_items_are_not_the_clusters(method, shared_items):
    generator = np.random.default_rng(7)
    scores = 60 + 10 * generator.normal(size=(120, 1)) + generator.normal(0, 6, (120, 10))
    table, sections = in_two_sections(scores, shared_items, np.nan)
    labels = core.analyse(table, method, k=2, checks=False).solution().labels
    assert adjusted_rand_score(sections, labels) < 0.1


def test_the_command_lists_and_writes_the_groups_of_items(samples, tmp_path, capsys):
    file, output = str(samples / "canvas_gradebook.csv"), tmp_path / "out.xlsx"
    run(["hierarchical", file, "--item-k", "2", "--no-checks", "-o", str(output)])
    assert "Item group 2, 4 items.\n  Quiz 1; Quiz 2; Midterm; Final Exam" in capsys.readouterr().out
    assert ("Midterm", "Item group 2") in openpyxl.load_workbook(output)["Item groups"].values


def test_a_folded_tree_shows_the_mean_marks_of_its_branches():
    book = from_frame(with_blanks(200, 5, 0.2, 8) * 10 + 50)
    exploration = Exploration(book, core.analyse(book, "hierarchical", k=3, checks=False, guards=False))
    trees = Trees(View(exploration, book, exploration.default_names))
    heatmap = student_tree_chart(trees).figure["data"][-1]
    marks = book.scores[exploration.prepared.rows][:, trees.items.order]
    tip, row = max(zip(trees.students.tips, heatmap["text"], strict=True), key=lambda pair: len(pair[0]))
    assert row == [f"{mean:.1f}" for mean in np.nanmean(marks[tip], axis=0)]
    assert len(heatmap["z"]) == 36

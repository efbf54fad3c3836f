import numpy as np
import pytest

import core
from core.clustering.exploration import Exploration
from core.gradebook.frames import from_frame


def explore(scores, k=4, **options):
    book = from_frame(scores)
    return Exploration(book, core.analyse(book, "kmeans", k=k, checks=False, **options))


@pytest.mark.parametrize("blanks", [0, 0.1])
def test_the_steps_alternate_and_end_in_the_result(blanks):
    generator = np.random.default_rng(0)
    scores = generator.normal(size=(90, 5))
    scores[generator.random(scores.shape) < blanks] = np.nan
    exploration = explore(scores)
    steps = [exploration.step(number) for number in range(exploration.steps)]
    assert (steps[0].labels == -1).all()
    for before, assigned, refitted in zip(steps[::2], steps[1::2], steps[2::2], strict=False):
        assert (assigned.centres == before.centres).all()
        assert (refitted.labels == assigned.labels).all()
        assert assigned.moved == ((assigned.labels != before.labels) & (before.labels >= 0)).sum()
    nearest = np.nansum((exploration.prepared.matrix[:, None] - steps[0].centres) ** 2, axis=2).argmin(axis=1)
    assert (steps[1].labels == nearest).all()
    assert (steps[-1].labels == exploration.labels).all()
    assert exploration.picture(step=len(steps) - 1).centres == pytest.approx(exploration.picture().centres)


def test_a_clusters_key_follows_its_members():
    scores = np.repeat([[0.0, 0], [9, 9], [9, 12]], 8, axis=0) + np.random.default_rng(0).normal(
        0, 0.1, (24, 2)
    )
    two, three = explore(scores, k=2), explore(scores, k=3, seed=5)
    assert set(two.cluster_keys) & set(three.cluster_keys) == {two.cluster_keys[-1]}


def test_one_chosen_axis_gets_a_neighbour():
    exploration = explore(np.random.default_rng(0).normal(size=(20, 3)))
    first, _, last = exploration.result.item_keys
    choices = [(None, None), (last, first), (last, None), (None, first), (first, first), ("gone", None)]
    assert [exploration.axes(*keys) for keys in choices] == [None, (2, 0), (2, 0), (2, 0), (0, 1), None]

"""A database of each format, holding the same class. Never make one of these files again."""

import gzip
from pathlib import Path

import pytest
from sqlalchemy import select

from cohortlens.service.schema import Analysis
from core.clustering.exploration import Exploration

STORES = sorted((Path(__file__).parents[2] / "stores").glob("*.db.gz"))


@pytest.mark.parametrize("stored", STORES, ids=lambda path: path.name)
def test_what_was_stored_opens_whole(stored, tmp_path, start, until):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "cohortlens.db").write_bytes(gzip.decompress(stored.read_bytes()))
    service = start()
    space = service.workspace("local")
    ((group, revision),) = space.classes.listed()
    book = space.classes.contents(revision).book
    assert (group.name, revision.number, book.scores.shape) == ("Physics", 3, (23, 8))
    assert "Ashquist, Ines" not in book.students
    assert [(item.name, item.max_points) for item in book.items[::7]] == [("Homework 2", 12), ("Oral", 5)]
    assert book.scores[book.students.index("Garavel, Mina"), -1] == 4.5
    assert space.classes.edits(group.id, "filter") == {"": {"Section": ["Section 2"]}}

    with service.store.session("local") as session:
        analysis_id = session.scalars(select(Analysis.id)).one()
    result = until(space, analysis_id).result
    assert (result.k, result.recipe.options["seed"], sum(result.solution().sizes)) == (2, 3, 12)
    first = Exploration(book, result).cluster_keys[0]
    assert space.classes.edits(group.id, "cluster-name") == {first: "Ready for more"}

"""A database of each format, holding the same class. Never make one of these files again."""

import gzip
from pathlib import Path

from sqlalchemy import select

from cohortlens.service.schema import Analysis
from core.clustering.exploration import Exploration
from tests.campus.deployment import eventually

STORES = sorted(Path(__file__).parent.glob("*.db.gz"))


def unpack(stored, folder):
    folder.mkdir()
    (folder / "cohortlens.db").write_bytes(gzip.decompress(stored.read_bytes()))
    return folder / "cohortlens.db"


def assert_whole(service, stored):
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
    result = eventually(
        lambda: (opened := space.analyses.open(analysis_id)).analysis.state == "done" and opened
    ).result
    assert (result.k, result.recipe.options["seed"], sum(result.solution().sizes)) == (2, 3, 12)
    first = Exploration(book, result).cluster_keys[0]
    assert space.classes.edits(group.id, "cluster-name") == {first: "Ready for more"}

    if stored.name >= "0002":  # another teacher's class, from which a namesake and a nameless row were erased
        classes = service.workspace("second").classes
        book = classes.contents(classes.listed()[0][1]).book
        assert book.student_keys == ("name:bo ray", "name:ann lee #2", "name:cy fox", "row:7")
        assert book.students[-1] == "6"

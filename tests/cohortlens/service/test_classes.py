from concurrent.futures import ThreadPoolExecutor

import pytest

import core
from cohortlens.service.classes import File
from core.clustering.kmeans import KMeansOptions
from core.examples import EXAMPLES


def current(space, class_id):
    return space.classes.contents(space.classes.get(class_id)[1])


def test_a_class_reads_the_same_after_a_restart(start, canvas):
    classes = start().workspace("local").classes
    class_id = classes.create([canvas])
    classes.choose(class_id, lambda source: source.choices.changed(blanks="zero"))
    classes.edit(class_id, "cluster-name", "abc", "Fractions")

    space = start().workspace("local")
    assert (
        current(space, class_id).book.to_dict() == core.read_gradebook(canvas.data, blanks="zero").to_dict()
    )
    assert space.classes.edits(class_id, "cluster-name") == {"abc": "Fractions"}
    ((group, revision),) = space.classes.listed()
    assert (group.name, revision.number) == ("canvas_gradebook", 2)


def test_a_change_makes_a_new_revision_and_leaves_the_old_one(space, canvas):
    class_id = space.classes.create([canvas])
    _, first = space.classes.get(class_id)
    space.classes.choose(class_id, lambda source: source.choices)
    assert space.classes.get(class_id)[1].id == first.id
    key = current(space, class_id).book.student_keys[0]
    space.classes.choose(class_id, lambda source: source.choices.changed(students={key: False}))
    assert len(current(space, class_id).book.students) == 23
    assert len(space.classes.contents(first).book.students) == 24


def test_changes_at_the_same_moment_are_all_kept(space, canvas):
    class_id = space.classes.create([canvas])

    def leave_out(key):
        space.classes.choose(
            class_id, lambda source: source.choices.changed(students=source.choices.students | {key: False})
        )

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(leave_out, current(space, class_id).book.student_keys[:6]))
    assert len(current(space, class_id).book.students) == 18


def test_files_join_and_part_again(space):
    class_id = space.classes.create([File("a.csv", b"Name,Essay\nAnn Lee,4\nBo Ray,7\nCy Fox,5\n")])
    space.classes.add_files(class_id, [File("b.csv", b"Name,Quiz\nBo Ray,1.5\nAnn Lee,2\n")])
    assert current(space, class_id).book.to_dict()["scores"] == [[4, 2], [7, 1.5], [5, None]]
    first, second = current(space, class_id).sources
    space.classes.remove_file(class_id, first.upload_id)
    assert current(space, class_id).book.students == ("Bo Ray", "Ann Lee")
    with pytest.raises(core.InputError, match="at least one file"):
        space.classes.remove_file(class_id, second.upload_id)


def test_deleting_a_class_leaves_no_trace_on_disk(space, canvas, tmp_path, until):
    def on_disk():
        return b"".join(path.read_bytes() for path in (tmp_path / "data").iterdir())

    class_id = space.classes.create([canvas])
    space.classes.edit(class_id, "cluster-name", "abc", "A telling name")
    until(space, space.analyses.submit(space.classes.get(class_id)[1], "kmeans", KMeansOptions()))
    traces = [b"A telling name", b"canvas_gradebook", b"Ashquist", "id:33261".encode("utf-32-le")]
    assert all(trace in on_disk() for trace in traces)
    space.classes.delete(class_id)
    assert not any(trace in on_disk() for trace in traces)


@pytest.mark.parametrize(
    ("name", "shape", "kind", "groups"),
    [
        ("groups", (30, 9), "marks", True),
        ("continuum", (60, 9), "marks", False),
        ("quiz", (120, 12), "binary", None),
    ],
)
def test_an_example_is_what_it_says_and_is_made_once(space, name, shape, kind, groups):
    class_id = space.classes.open_example(name)
    assert space.classes.open_example(name) == class_id
    book = current(space, class_id).book
    assert space.classes.get(class_id)[0].name == EXAMPLES[name].title
    assert (book.scores.shape, {item.kind for item in book.items}) == (shape, {kind})
    if groups is not None:
        result = core.analyse(book, "kmeans")
        assert result.distinct_groups is groups
        assert not groups or sorted(result.solution().sizes) == [9, 9, 12]

import sqlite3
import stat

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import delete, func, select, update

from cohortlens.service.schema import Base, Class
from cohortlens.service.sqlite import FileStore
from cohortlens.service.store import NotFoundError
from core import InputError
from core.clustering.kmeans import KMeansOptions


def test_the_migrations_make_the_declared_tables(service):
    with service.store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_only_its_user_can_read_the_data_folder(service, tmp_path):
    for path in (tmp_path / "data", *(tmp_path / "data").iterdir()):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


def test_a_folder_that_was_restored_open_to_others_is_closed_again(start, tmp_path):
    first = start()
    first.close()
    for path in (tmp_path / "data").iterdir():
        path.chmod(0o644)
    assert start().token == first.token
    assert {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "data").iterdir()} == {0o600}


def test_a_session_cannot_see_or_change_another_owners_rows(service, space, canvas):
    class_id = space.classes.create([canvas])
    with service.store.session("other") as session:
        assert session.get(Class, class_id) is None
        assert session.scalar(select(func.count(Class.id))) == 0
        assert session.execute(update(Class).values(name="Taken")).rowcount == 0
        assert session.execute(delete(Class)).rowcount == 0
    assert space.classes.get(class_id)[0].name == "canvas_gradebook"


def test_another_owners_ids_are_not_found(service, space, canvas, until):
    class_id = space.classes.create([canvas])
    _, revision = space.classes.get(class_id)
    analysis_id = space.analyses.submit(revision, "kmeans", KMeansOptions())
    until(space, analysis_id)
    other = service.workspace("other")
    assert other.classes.listed() == []
    for attempt in (
        lambda: other.classes.get(class_id),
        lambda: other.classes.delete(class_id),
        lambda: other.classes.rename(class_id, "Taken"),
        lambda: other.classes.edit(class_id, "filter", "", {}),
        lambda: other.classes.add_files(class_id, [canvas]),
        lambda: other.analyses.submit(revision, "kmeans", KMeansOptions()),
        lambda: other.analyses.open(analysis_id),
        lambda: other.analyses.poll(analysis_id),
        lambda: other.analyses.cancel(analysis_id),
    ):
        with pytest.raises(NotFoundError):
            attempt()


def test_a_newer_store_is_refused_and_left_alone(tmp_path):
    FileStore(tmp_path).engine.dispose()
    with sqlite3.connect(tmp_path / "cohortlens.db") as database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(InputError, match="newer Cohortlens"):
        FileStore(tmp_path)
    assert database.execute("SELECT * FROM alembic_version").fetchall() == [("9999",)]


def test_a_damaged_store_is_named_and_left_alone(tmp_path):
    (tmp_path / "cohortlens.db").write_text("not a database" * 100)
    with pytest.raises(InputError, match="backup"):
        FileStore(tmp_path)
    assert (tmp_path / "cohortlens.db").read_text() == "not a database" * 100

"""The commands of a campus deployment. They take their settings from the environment, as the server does."""

import argparse
import json
import os
import threading
import time
from datetime import datetime
from pathlib import Path

from sqlalchemy import delete, select

from cohortlens.service.audit import ADMINISTRATOR, entries, teachers_called
from cohortlens.service.classes import delete_class
from cohortlens.service.logs import log_as_json, log_event
from cohortlens.service.memory import Cache, Memory
from cohortlens.service.schema import Class, SignIn
from cohortlens.service.scope import Scope
from cohortlens.service.settings import Settings
from cohortlens.service.store import Store
from cohortlens.service.workspace import Service, open_store
from core.errors import InputError

_HEALTH_SECONDS = 10


def migrate(arguments: list[str]) -> None:
    """Check the settings, and make or upgrade the database's tables."""
    argparse.ArgumentParser(prog="cohortlens migrate", description=migrate.__doc__).parse_args(arguments)
    log_as_json()
    open_store(Settings.from_environment(), migrate=True).engine.dispose()
    log_event("The tables are up to date")


def worker(arguments: list[str]) -> None:
    """Run analyses until stopped. Jobs that are running then go back in the queue."""
    parser = argparse.ArgumentParser(prog="cohortlens worker", description=worker.__doc__)
    parser.add_argument(
        "--health-file", type=Path, help="touched every ten seconds while the database answers"
    )
    health_file = parser.parse_args(arguments).health_file
    settings = Settings.from_environment()
    if settings.broker_url is None:
        raise InputError(
            "A worker needs COHORTLENS_BROKER_URL. Without one, the web server runs analyses itself."
        )
    log_as_json()
    service = Service(settings, worker=True)
    from cohortlens.service.broker import consume

    if health_file:
        threading.Thread(target=_show_health, args=[service.store, health_file], daemon=True).start()
    try:
        consume(settings.broker_url.get_secret_value(), service.start_job)
    finally:
        service.close()
    os._exit(0)  # all is stored, and a kernel that is being compiled would hold up a normal exit


def audit(arguments: list[str]) -> None:
    """Print the audit log, oldest first, as a line of JSON for each entry."""
    parser = argparse.ArgumentParser(prog="cohortlens audit", description=audit.__doc__)
    parser.add_argument(
        "--since", type=datetime.fromisoformat, metavar="DATE", help="as in 2027-01-31, in UTC"
    )
    parser.add_argument(
        "--about", metavar="ID", help="only this teacher, by e-mail address or id, or this class"
    )
    flags = parser.parse_args(arguments)
    for entry in entries(open_store(_campus_settings()), flags.since, flags.about):
        print(json.dumps(entry))


def remove_teacher(arguments: list[str]) -> None:
    """Delete all of a teacher's classes, and sign them out everywhere."""
    parser = argparse.ArgumentParser(prog="cohortlens remove-teacher", description=remove_teacher.__doc__)
    parser.add_argument("teacher", metavar="TEACHER", help="an e-mail address or id, as in the audit log")
    parser.add_argument("--yes", action="store_true", help="do it; without this, only count the classes")
    flags, settings = parser.parse_args(arguments), _campus_settings()
    store = open_store(settings)
    owner = _owner(store, flags.teacher)
    scope = Scope(store, settings, Memory(Cache(store), owner), owner, ADMINISTRATOR)
    with scope.session() as session:
        classes = session.scalars(select(Class.id)).all()
        if not flags.yes:
            raise InputError(f"Classes that would be deleted: {len(classes)}. Add --yes to go on.")
        for class_id in classes:
            delete_class(scope, session, class_id, "deleted")
        session.execute(delete(SignIn))
    store.wipe_deleted()
    print(f"Classes deleted: {len(classes)}.")


def _campus_settings() -> Settings:
    """Without them, a command would make an empty local store and answer from that."""
    if not (settings := Settings.from_environment()).campus:
        raise InputError("This command needs the campus's settings, such as COHORTLENS_PUBLIC_URL.")
    return settings


def _owner(store: Store, teacher: str) -> str:
    with store.across_owners() as connection:
        owners: set[str] = {*connection.scalars(teachers_called(teacher))}
        owners.update(connection.scalars(select(Class.owner).filter_by(owner=teacher)))
    if len(owners) > 1:
        raise InputError(
            f"Several teachers have been called {teacher}: {', '.join(sorted(owners))}. Give one id."
        )
    if not owners:
        raise InputError(f"No teacher is known as {teacher}. `cohortlens audit` shows who has signed in.")
    return owners.pop()


def _show_health(store: Store, file: Path) -> None:
    while True:
        if store.is_ready():
            file.touch()
        time.sleep(_HEALTH_SECONDS)

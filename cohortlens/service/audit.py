"""The campus's record of who did what."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from cohortlens.service.schema import AuditEntry
from cohortlens.service.scope import Scope
from cohortlens.service.store import Store

Action = Literal[
    "signed-in", "signed-out", "uploaded", "opened", "exported", "erased-student", "deleted", "expired"
]

ADMINISTRATOR = "administrator"
_SITTING_SECONDS = 600


def record(scope: Scope, session: Session, action: Action, class_id: str = "", detail: str = "") -> None:
    """Add an entry to the transaction that does the deed, so that neither stands without the other."""
    if scope.settings.campus:
        session.add(AuditEntry(name=scope.name, action=action, class_id=class_id, detail=detail))


def record_opening(scope: Scope, class_id: str) -> None:
    """Every click reads the marks again, so a process notes that once in ten minutes."""

    def write() -> bool:
        with scope.session() as session:
            record(scope, session, "opened", class_id)
        return True

    if scope.settings.campus and scope.name:
        scope.memory.get(("opened", class_id, time.time() // _SITTING_SECONDS), write)


def teachers_called(name: str) -> Select[str]:
    """A query for the ids of those who have had this name or id. Several may, as addresses change hands."""
    own_name = AuditEntry.name.not_in(["", ADMINISTRATOR])  # others act on a teacher's classes too
    called = (own_name & (func.lower(AuditEntry.name) == name.lower())) | (AuditEntry.owner == name)
    return select(AuditEntry.owner).where(called).distinct().correlate(None)


def entries(
    store: Store, since: datetime | None = None, about: str | None = None
) -> Iterator[dict[str, str]]:
    """Oldest first. `about` is a teacher's id or name, or a class's id."""
    query = select(AuditEntry).order_by(AuditEntry.created_at)
    if since:
        since = since.astimezone(UTC).replace(tzinfo=None) if since.tzinfo else since
        query = query.where(AuditEntry.created_at >= since)
    if about:
        query = query.where(AuditEntry.owner.in_(teachers_called(about)) | (AuditEntry.class_id == about))
    with store.across_owners() as connection:
        for entry in connection.execution_options(yield_per=1000).execute(query):
            yield {
                "time": f"{entry.created_at.isoformat(timespec='seconds')}Z",
                "teacher": entry.owner,
                "name": entry.name,
                "action": entry.action,
                "class": entry.class_id,
                "detail": entry.detail,
            }

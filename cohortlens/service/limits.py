"""What one teacher may take of a campus's service."""

from datetime import timedelta

from sqlalchemy import Text, bindparam, cast, delete, func, select, update
from sqlalchemy.orm import Session

from cohortlens.service.memory import lock_account
from cohortlens.service.schema import (
    AFRESH,
    Analysis,
    AuditEntry,
    Edit,
    Recipe,
    Revision,
    StoredResult,
    Upload,
    now,
)
from cohortlens.service.scope import Scope
from core.errors import InputError

# A teacher who can upload no more can still work on the classes that they have.
_SLACK = 1.1
_ROW_BYTES = 300
# Each analysis pays for these three, so they are built once.
_TEXT_SIZES = (
    func.length(cast(text, Text)) + _ROW_BYTES for text in (Revision.sources, Recipe.options, Edit.value)
)
_TOTALS = select(*(select(func.sum(size)).scalar_subquery() for size in (Upload.size, *_TEXT_SIZES)))
_BUSY = select(func.count(Analysis.id)).where(
    ((Analysis.state == "queued") & Analysis.asked_at.is_not(None)) | (Analysis.state == "running"),
    Analysis.heartbeat_at > bindparam("since"),
)
_SO_FAR = func.sum(StoredResult.size).over(order_by=StoredResult.created_at.desc()) - StoredResult.size
_NEWER = select(StoredResult.analysis_id, _SO_FAR.label("bytes")).subquery()
_SURPLUS = select(_NEWER.c.analysis_id).where(_NEWER.c.bytes > bindparam("room"))


def check_upload_rate(scope: Scope, session: Session) -> None:
    """Refuse an upload past the hour's limit."""
    recent = select(func.count(AuditEntry.id)).where(
        AuditEntry.action == "uploaded", AuditEntry.created_at > now() - timedelta(hours=1)
    )
    most = scope.settings.uploads_per_hour
    if scope.settings.campus and session.execute(recent).scalar_one() >= most:
        raise InputError(f"You have reached the limit of {most:,} uploads in an hour. Try again later.")


def check_storage(scope: Scope, session: Session, uploading: bool = False) -> None:
    """Refuse a transaction that leaves the teacher with too much stored. Results are not counted."""
    if not scope.settings.campus:
        return
    if uploading:
        lock_account(session)
    stored = sum(int(total or 0) for total in session.execute(_TOTALS).one())
    if stored > scope.settings.storage_mb * 1_000_000 * (1 if uploading else _SLACK):
        raise InputError(
            f"That would take you over your {scope.settings.storage_mb:,} MB of storage. "
            "Delete a class that you no longer need, and try again."
        )


def has_room_in_queue(scope: Scope, session: Session) -> bool:
    """Whether another of the teacher's analyses may be asked for. Jobs that died do not count."""
    settings = scope.settings
    alive = {"since": now() - timedelta(seconds=settings.silence_seconds)}
    return not settings.campus or session.execute(_BUSY, alive).scalar_one() < settings.queued_jobs


def trim_results(scope: Scope) -> None:
    """Results have as much room again as uploads. The oldest give way, and are redone when next opened."""
    if not scope.settings.campus:
        return
    with scope.session() as session:
        surplus = session.scalars(_SURPLUS, {"room": scope.settings.storage_mb * 1_000_000}).all()
        if surplus:
            session.execute(
                update(Analysis).where(Analysis.id.in_(surplus), Analysis.state == "done").values(AFRESH)
            )
            session.execute(delete(StoredResult).where(StoredResult.analysis_id.in_(surplus)))

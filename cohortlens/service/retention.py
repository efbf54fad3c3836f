"""How long a campus keeps a class. None is deleted before a date that its teacher was shown."""

from datetime import datetime, time, timedelta

from sqlalchemy import Select, select, update
from sqlalchemy.orm import InstrumentedAttribute

from cohortlens.service.classes import delete_class, lock_class
from cohortlens.service.schema import Class, now
from cohortlens.service.scope import Scope


class Retention:
    """The dates that these methods return count as announced: show them."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.days = scope.settings.retention_days

    def renew(self, group: Class) -> datetime | None:
        """Start a class's time again, because it has been opened. None if it is kept until it is deleted."""
        return self._announce(group, datetime.combine(now(), time.min))

    def announce(self, group: Class) -> datetime | None:
        """The last day of a class that is only listed. A class without a date gets its full time from now."""
        if not (self.days and group.used_at and group.kept_until):
            return self.renew(group)
        # Shortening the time never brings a date forward.
        return self._announce(group, group.used_at, group.kept_until)

    def delete_expired(self) -> None:
        """Those whose announced day and whose time under today's setting are both over."""
        if not self.days:
            return
        with self._scope.session() as session:
            for class_id in session.scalars(expired(self.days, Class.id)).all():
                lock_class(session, class_id)
                if session.scalar(expired(self.days, Class.id).where(Class.id == class_id)):
                    delete_class(self._scope, session, class_id, "expired")

    def _announce(self, group: Class, start: datetime, earliest: datetime = datetime.min) -> datetime | None:
        last_day = max(start + timedelta(days=self.days), earliest) if self.days else None
        if last_day != group.kept_until:
            with self._scope.session() as session:
                session.execute(
                    update(Class).filter_by(id=group.id).values(used_at=start, kept_until=last_day)
                )
        return last_day


def expired(days: int, column: InstrumentedAttribute[str]) -> Select[str]:
    """A query for the classes to delete. A day of grace lets the last day end in every time zone."""
    over = now() - timedelta(days=2)
    return select(column).where(Class.kept_until < over, Class.used_at < over - timedelta(days=days))

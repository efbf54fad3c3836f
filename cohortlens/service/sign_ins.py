"""Browsers that are signed in. They are rows, so that signing out ends one for good."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import bindparam, delete, select

from cohortlens.service import audit
from cohortlens.service.schema import SignIn, now
from cohortlens.service.scope import Scope
from cohortlens.service.settings import Settings
from cohortlens.service.store import Store

_HOLDER = select(SignIn.owner, SignIn.name).where(
    SignIn.id == bindparam("id"), SignIn.created_at > bindparam("since")
)


def owner_for(issuer: str, subject: str) -> str:
    """A teacher's id. Names and e-mail addresses change hands, but a provider never reuses a subject."""
    return _hashed(f"{issuer}\n{subject}")[:24]


def sign_in(scope: Scope) -> str:
    """The secret for the browser's cookie. The store keeps only its hash."""
    secret = secrets.token_urlsafe(32)
    with scope.session() as session:
        session.add(SignIn(id=_hashed(secret), name=scope.name))
        audit.record(scope, session, "signed-in")
    return secret


def sign_out(scope: Scope, secret: str) -> None:
    """End one browser's sign-in."""
    with scope.session() as session:
        session.execute(delete(SignIn).filter_by(id=_hashed(secret)))
        audit.record(scope, session, "signed-out")


def signed_in(store: Store, settings: Settings, secret: str) -> tuple[str, str] | None:
    """The owner and name of whoever holds this secret, while it lasts."""
    since = now() - timedelta(hours=settings.session_hours)
    with store.across_owners() as connection:
        row = connection.execute(_HOLDER, {"id": _hashed(secret), "since": since}).one_or_none()
    return (row.owner, row.name) if row else None


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()

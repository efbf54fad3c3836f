"""The store's tables. A change here needs a migration, and what was stored before must still open."""

import json
import secrets
from datetime import UTC, datetime
from typing import Any, ClassVar, Literal

from sqlalchemy import (
    JSON,
    BigInteger,
    Dialect,
    ForeignKey,
    MetaData,
    String,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

State = Literal["queued", "running", "done", "failed", "cancelled"]
BUSY = ("queued", "running")
# The values that put an analysis back to where nobody has asked for it.
AFRESH: dict[str, Any] = {
    "state": "queued",
    "progress": 0.0,
    "message": "",
    "claim": None,
    "attempts": 0,
    "asked_at": None,
}


def new_id() -> str:
    """An id that cannot be guessed."""
    return secrets.token_hex(12)


def now() -> datetime:
    """UTC without a zone, as SQLite and PostgreSQL both return it."""
    return datetime.now(UTC).replace(tzinfo=None)


class JsonText(TypeDecorator[Any]):
    """JSON that may hold NaN and infinities, which PostgreSQL's own type refuses."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str:
        return json.dumps(value)

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return json.loads(value)


class Base(DeclarativeBase):
    """Constraints are named, so that a migration can drop them."""

    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar = {dict[str, Any]: JSON, list[dict[str, Any]]: JSON, State: String}


class Owned:
    """Every row has an owner, by which `Store.session` scopes every query."""

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id, sort_order=-3)
    owner: Mapped[str] = mapped_column(index=True, sort_order=-2)
    created_at: Mapped[datetime] = mapped_column(default=now, sort_order=-1)


class Class(Owned, Base):
    """A teacher's class. Deleting it deletes everything below."""

    __tablename__ = "classes"

    name: Mapped[str]
    example: Mapped[str | None]  # the name of the simulated class that this is
    used_at: Mapped[datetime | None]  # when its time of retention last began
    kept_until: Mapped[datetime | None]  # the date that its teacher was last shown


class InClass(Owned, Base):
    """A row that belongs to a class."""

    __abstract__ = True

    class_id: Mapped[str] = mapped_column(ForeignKey("classes.id", ondelete="CASCADE"), index=True)


class Upload(InClass):
    """A file as its grid of raw cells, in the form of `Workbook.dump`."""

    __tablename__ = "uploads"

    filename: Mapped[str]
    size: Mapped[int] = mapped_column(BigInteger)
    cells: Mapped[bytes] = mapped_column(deferred=True)


class Revision(InClass):
    """How a class's files were read. The highest number is the current one.

    It changes only when a student is erased, which `erasures` counts.
    """

    __tablename__ = "revisions"
    __table_args__ = (UniqueConstraint("class_id", "number"),)

    number: Mapped[int]
    sources: Mapped[list[dict[str, Any]]]  # each a `Source.stored`, in the order of joining
    description: Mapped[str]
    erasures: Mapped[int] = mapped_column(default=0, server_default="0")


class Recipe(InClass):
    """A method and its options. `name` is set for one that the teacher saved."""

    __tablename__ = "recipes"
    __table_args__ = (UniqueConstraint("class_id", "fingerprint"),)

    method: Mapped[str]
    options: Mapped[dict[str, Any]]
    fingerprint: Mapped[str]
    name: Mapped[str | None]


class Edit(InClass):
    """Something that the teacher set by hand: a cluster's name, a filter, topics, labels or team moves."""

    __tablename__ = "edits"
    __table_args__ = (UniqueConstraint("class_id", "kind", "target"),)

    kind: Mapped[str]
    target: Mapped[str]
    value: Mapped[Any] = mapped_column(JSON)


class Analysis(InClass):
    """A recipe on a revision, and the state of its job.

    `basis` names the method's version and the marks that the result is for. `claim` is the running job's
    own mark, without which it writes nothing. `edition` goes up with each result that is stored.
    A queued analysis is started only while it has an `asked_at`. A `lengthy` one has run long before.
    A failed one has a `progress` of 1 if its method refused the class, and so would again.
    """

    __tablename__ = "analyses"
    __table_args__ = (UniqueConstraint("revision_id", "recipe_id"),)

    revision_id: Mapped[str] = mapped_column(ForeignKey("revisions.id", ondelete="CASCADE"))
    recipe_id: Mapped[str] = mapped_column(ForeignKey("recipes.id", ondelete="CASCADE"), index=True)
    basis: Mapped[str]
    redone: Mapped[bool] = mapped_column(default=False)
    state: Mapped[State] = mapped_column(default="queued")
    progress: Mapped[float] = mapped_column(default=0.0)
    message: Mapped[str] = mapped_column(default="")  # the stage, or why the job failed
    claim: Mapped[str | None]
    attempts: Mapped[int] = mapped_column(default=0)
    edition: Mapped[int] = mapped_column(default=0)
    heartbeat_at: Mapped[datetime] = mapped_column(default=now)
    opened_at: Mapped[datetime] = mapped_column(default=now)
    asked_at: Mapped[datetime | None] = mapped_column(index=True)
    lengthy: Mapped[bool] = mapped_column(default=False, server_default=false())

    @property
    def is_busy(self) -> bool:
        return self.state in BUSY


class StoredResult(Owned, Base):
    """A cache of `Result.pack`, apart from the analysis so that a poll never loads it."""

    __tablename__ = "results"

    analysis_id: Mapped[str] = mapped_column(ForeignKey("analyses.id", ondelete="CASCADE"), unique=True)
    summary: Mapped[dict[str, Any]] = mapped_column(JSON().with_variant(JsonText(), "postgresql"))
    arrays: Mapped[bytes]
    size: Mapped[int] = mapped_column(BigInteger, default=0, server_default="0")


class Account(Base):
    """`erasures` goes up whenever the owner erases something, which tells every process to forget."""

    __tablename__ = "accounts"

    owner: Mapped[str] = mapped_column(primary_key=True)
    erasures: Mapped[int]


class SignIn(Owned, Base):
    """A browser that is signed in. The id is a hash of the secret in its cookie."""

    __tablename__ = "sign_ins"

    name: Mapped[str]


class AuditEntry(Owned, Base):
    """Who did what to which class. It outlives the class, so it holds ids and nothing from a file."""

    __tablename__ = "audit"

    name: Mapped[str]
    action: Mapped[str]
    class_id: Mapped[str]
    detail: Mapped[str]

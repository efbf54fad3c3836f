"""On whose behalf something is done."""

from contextlib import AbstractContextManager
from dataclasses import dataclass

from sqlalchemy.orm import Session

from cohortlens.service.memory import Memory
from cohortlens.service.settings import Settings
from cohortlens.service.store import Store


@dataclass(frozen=True)
class Scope:
    """An owner's view of the store and the cache. `name` is how the audit log knows whoever is acting."""

    store: Store
    settings: Settings
    memory: Memory
    owner: str
    name: str = ""

    def session(self) -> AbstractContextManager[Session]:
        """A transaction on this owner's rows."""
        return self.store.session(self.owner)

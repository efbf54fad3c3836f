"""The parts of a running Cohortlens, and one owner's view of them."""

from dataclasses import dataclass

from cohortlens.service.access import workspace_token
from cohortlens.service.analyses import Analyses
from cohortlens.service.classes import Classes
from cohortlens.service.memory import Memory
from cohortlens.service.settings import Settings
from cohortlens.service.store import Store
from cohortlens.service.workers import Workers


@dataclass(frozen=True)
class Workspace:
    """All that a page may touch. `memory` is for what is worked out from results."""

    classes: Classes
    analyses: Analyses
    memory: Memory
    warm: bool


class Service:
    """One for each process."""

    def __init__(self, settings: Settings) -> None:
        self.store = Store(settings.data_dir)
        self.token = workspace_token(settings, self.store)
        self._memory = Memory()
        self.workers = Workers(self.store, self._memory, settings.workers, settings.warm_up)

    def workspace(self, owner: str) -> Workspace:
        """What this owner has stored."""
        classes = Classes(self.store, owner, self._memory)
        analyses = Analyses(self.store, owner, classes, self.workers, self._memory)
        return Workspace(classes, analyses, self._memory, self.workers.warm.is_set())

    def close(self) -> None:
        """Put running jobs back in the queue, and let go of the database."""
        self.workers.close()
        self.store.engine.dispose()

"""The parts of a running Cohortlens, and one owner's view of them."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec

from cohortlens.service.analyses import Analyses
from cohortlens.service.classes import Classes
from cohortlens.service.erasure import Erasure
from cohortlens.service.following import Follower
from cohortlens.service.memory import Cache, Memory
from cohortlens.service.news import News
from cohortlens.service.retention import Retention
from cohortlens.service.scope import Scope
from cohortlens.service.settings import Settings
from cohortlens.service.sqlite import FileStore
from cohortlens.service.store import Store
from cohortlens.service.token import workspace_token
from cohortlens.service.upkeep import Upkeep
from cohortlens.service.warming import WarmUp
from cohortlens.service.workers import Workers
from core.errors import InputError
from core.registry import METHODS

_CAMPUS_PACKAGES = ("authlib", "celery", "pg8000")
# These import each other's insides, so two threads that first need them at the same time can deadlock.
_TANGLED_IMPORTS = ("numba", "scipy.linalg", "scipy.special", "scipy.cluster.hierarchy")


@dataclass(frozen=True)
class Workspace:
    """All that a page may touch. `memory` is for what is worked out from results.

    `teacher` is the name of whoever signed in, and empty where there is only the token.
    """

    classes: Classes
    analyses: Analyses
    memory: Memory
    warm: bool
    erasure: Erasure
    retention: Retention
    teacher: str


class Service:
    """One for each process. With a broker, only a `worker` runs jobs."""

    def __init__(self, settings: Settings, worker: bool = False) -> None:
        self.settings, self.store = settings, open_store(settings)
        for name in _TANGLED_IMPORTS:
            import_module(name)
        self.token = "" if settings.oidc_issuer else workspace_token(settings, self.store)
        self.cache = Cache(self.store)
        self.upkeep = Upkeep(self.store, settings, self.cache, self.scope)
        self._news, self._closing = News(), ExitStack()
        self._closing.callback(self.store.engine.dispose)
        self._closing.callback(self.upkeep.close)
        self.start_job, self._warm_up = self._arrange_jobs(worker)
        self._closing.callback(self._warm_up.close)

    def scope(self, owner: str, name: str = "") -> Scope:
        """For one request or job. Without a name, it is Cohortlens itself that acts."""
        return Scope(self.store, self.settings, Memory(self.cache, owner), owner, name)

    def workspace(self, owner: str, name: str = "") -> Workspace:
        """What this owner has stored."""
        scope = self.scope(owner, name)
        classes = Classes(scope)
        return Workspace(
            classes,
            Analyses(scope, classes, Follower(scope, self.start_job, self._news)),
            scope.memory,
            self._warm_up.ready.is_set(),
            Erasure(scope, classes),
            Retention(scope),
            name if self.settings.oidc_issuer else "",
        )

    def close(self) -> None:
        """Put running jobs back in the queue, and let go of the database."""
        self._closing.close()

    def _arrange_jobs(self, worker: bool) -> tuple[Callable[[str], None], WarmUp]:
        methods, tell = list(METHODS.values()) if self.settings.warm_up else [], self._news.tell
        if url := self.settings.broker_url:
            from cohortlens.service.broker import Broker

            broker = self._closing.enter_context(closing(Broker(url.get_secret_value())))
            if not worker:
                broker.listen(tell)
                # Pages draw with some of the first method's kernels.
                return broker.start, WarmUp(methods[:1], give_way=lambda: None)
            tell = broker.tell
        workers = self._closing.enter_context(closing(Workers(self.store, self.settings, self.scope, tell)))
        return workers.start, WarmUp(methods, workers.wait_until_idle)


def open_store(settings: Settings, migrate: bool = False) -> Store:
    """SQLite is always migrated on opening, and PostgreSQL only if asked."""
    if (settings.database_url or settings.oidc_issuer) and not all(map(find_spec, _CAMPUS_PACKAGES)):
        raise InputError(
            "These settings need the campus packages. Install Cohortlens with its `campus` extra."
        )
    if settings.database_url is None:
        return FileStore(settings.data_dir)
    from cohortlens.service.postgresql import ServerStore

    return ServerStore(settings.database_url.get_secret_value(), "head" if migrate else None)

"""Every method, a line each."""

from contextlib import suppress
from pkgutil import resolve_name

from core.clustering.result import Clustering
from core.errors import InputError
from core.method import Method

METHODS: dict[str, Method] = {}
for _declaration in (
    "core.clustering.auto:AUTO",
    "core.clustering.kmeans:KMEANS",
    "core.clustering.gmm:GMM",
    "core.clustering.lca:LCA",
    "core.clustering.hierarchical:HIERARCHICAL",
    "core.clustering.spectral:SPECTRAL",
    "core.clustering.fuzzy:FUZZY",
    "core.clustering.kprototypes:KPROTOTYPES",
    "core.clustering.markov:MARKOV",
    "core.clustering.sequences:SEQUENCES",
    "core.factors.exploratory:FACTORS",
    "core.factors.items:ITEMS",
    "core.factors.confirmatory:CFA",
    "core.factors.lcfa:LCFA",
    "core.factors.epca:EPCA",
    "core.coclustering.method:COCLUSTER",
    "core.coclustering.reteach:RETEACH",
    "core.implication.method:SIA",
    "core.classroom.guided:GUIDED",
    "core.classroom.teams:TEAMS",
    "core.classroom.conversations:CONVERSATIONS",
):
    with suppress(ModuleNotFoundError):
        _method = resolve_name(_declaration)
        METHODS[_method.name] = _method


def find_method(name: str) -> Method:
    """The method of this name, or an `InputError` that lists the names."""
    if name not in METHODS:
        raise InputError(f"There is no method “{name}”. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]


def clusterings() -> list[Method]:
    """The methods that look for kinds of learner by themselves, the default first."""
    return [
        method
        for method in METHODS.values()
        if issubclass(method.result, Clustering) and method.name != "guided"
    ]

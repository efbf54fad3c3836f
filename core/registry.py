"""Every method, a line each."""

from core.classroom.conversations import CONVERSATIONS
from core.classroom.guided import GUIDED
from core.classroom.teams import TEAMS
from core.clustering.auto import AUTO
from core.clustering.fuzzy import FUZZY
from core.clustering.gmm import GMM
from core.clustering.hierarchical import HIERARCHICAL
from core.clustering.kmeans import KMEANS
from core.clustering.kprototypes import KPROTOTYPES
from core.clustering.lca import LCA
from core.clustering.markov import MARKOV
from core.clustering.sequences import SEQUENCES
from core.clustering.spectral import SPECTRAL
from core.coclustering.method import COCLUSTER
from core.coclustering.reteach import RETEACH
from core.errors import InputError
from core.factors.confirmatory import CFA
from core.factors.epca import EPCA
from core.factors.exploratory import FACTORS
from core.factors.items import ITEMS
from core.factors.lcfa import LCFA
from core.implication.method import SIA
from core.method import Method

# Those that look for kinds of learner by themselves, the default first.
CLUSTERINGS: list[Method] = [
    AUTO,
    KMEANS,
    GMM,
    LCA,
    HIERARCHICAL,
    SPECTRAL,
    FUZZY,
    KPROTOTYPES,
    MARKOV,
    SEQUENCES,
]
METHODS: dict[str, Method] = {
    method.name: method
    for method in [
        *CLUSTERINGS,
        FACTORS,
        ITEMS,
        CFA,
        LCFA,
        EPCA,
        COCLUSTER,
        RETEACH,
        SIA,
        GUIDED,
        TEAMS,
        CONVERSATIONS,
    ]
}


def find_method(name: str) -> Method:
    """The method of this name, or an `InputError` that lists the names."""
    if name not in METHODS:
        raise InputError(f"There is no method “{name}”. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]

"""From the ids that the browser holds to what is to be drawn."""

from collections.abc import Mapping, Sequence

from cohortlens.pages.analysis import asked_k
from cohortlens.pages.visit import as_shown, workspace
from cohortlens.report.clusters import sheets
from cohortlens.report.spreadsheets import Sheets
from cohortlens.service.analyses import Opened
from cohortlens.service.cluster_names import NAMES
from cohortlens.service.store import NotFoundError
from components.clustering.beside import label_columns
from components.clustering.view import View
from core.clustering.exploration import Exploration
from core.clustering.result import Clustering
from core.registry import find_method


def open_view(
    analysis_id: str,
    k: int | None,
    cluster: str | None = None,
    student: int | None = None,
    for_page: bool = True,
) -> View | None:
    """None while the analysis has no result. A selection that this solution does not have is passed over."""
    space = workspace()
    opened = space.analyses.open(analysis_id)
    result = opened.result
    if not isinstance(result, Clustering):
        return None

    def explore(shown: int) -> Exploration:
        def make() -> Exploration:
            prepared = None if shown == result.k else explore(result.k).prepared
            return Exploration(opened.book, result, shown, prepared)

        return space.memory.get((analysis_id, opened.analysis.edition, shown), make)

    exploration = explore(result.solution(k).k)
    keys, renames = exploration.cluster_keys, space.classes.edits(opened.analysis.class_id, NAMES)
    return View(
        exploration,
        as_shown(opened.book, opened.revision) if for_page else opened.book,
        tuple(
            renames.get(key, default) for key, default in zip(keys, exploration.default_names, strict=True)
        ),
        keys.index(cluster) if cluster in keys else None,
        student if student in range(len(opened.book.students)) else None,
    )


def tables(opened: Opened, query: Mapping[str, str]) -> Sheets:
    """What the page downloads."""
    view = open_view(opened.analysis.id, asked_k(query), for_page=False)
    if view is None:
        raise NotFoundError
    tables, others = dict(sheets(view)), query.get("beside")
    if others:
        columns = label_columns(
            results_beside(opened.analysis.id, others.split(",")), view.exploration.solution.k
        )
        students, *rest = tables["Roster"]
        tables["Roster"] = [
            students,
            *(column.at(view.exploration.rows_in_filter) for column in columns),
            *rest,
        ]
    return tables


def results_beside(analysis_id: str, other_ids: Sequence[str]) -> dict[str, Clustering]:
    """By method's title, the result of an analysis and then those of others on the same revision."""
    results: dict[str, Clustering] = {}
    own, *others = map(workspace().analyses.open, (analysis_id, *other_ids))
    for opened in (own, *others):
        if isinstance(opened.result, Clustering) and opened.revision.id == own.revision.id:
            results.setdefault(find_method(opened.result.method).title, opened.result)
    return results

"""From the ids that the browser holds to what is to be drawn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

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
    if (view_at := view_maker(workspace().analyses.open(analysis_id), for_page)) is None:
        return None
    view = view_at(k)
    keys = view.exploration.cluster_keys
    return replace(
        view,
        cluster=keys.index(cluster) if cluster in keys else None,
        student=student if student in range(len(view.book.students)) else None,
    )


def view_maker(opened: Opened, for_page: bool = True) -> Callable[[int | None], View] | None:
    """The view at any k, with nothing selected. None while the analysis has no result."""
    space, analysis, result = workspace(), opened.analysis, opened.result
    if not isinstance(result, Clustering):
        return None
    renames = space.classes.edits(analysis.class_id, NAMES)
    book = as_shown(opened.book, opened.revision) if for_page else opened.book

    def explore(shown: int) -> Exploration:
        def make() -> Exploration:
            prepared = None if shown == result.k else explore(result.k).prepared
            return Exploration(opened.book, result, shown, prepared)

        return space.memory.get((analysis.id, analysis.edition, shown), make)

    def view_at(k: int | None) -> View:
        exploration = explore(result.solution(k).k)
        return View(
            exploration,
            book,
            tuple(map(renames.get, exploration.cluster_keys, exploration.default_names, strict=True)),
        )

    return view_at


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

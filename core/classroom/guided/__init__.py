"""Guided clustering: k-means on marks that are stretched toward labels that someone already gave."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BeforeValidator

from core.classroom.guided.result import Guided
from core.classroom.students import as_text
from core.clustering.kmeans import KMeansOptions
from core.gradebook.model import Gradebook
from core.method import Method
from core.options import option, parse_ks
from core.progress import Listener


def _label(value: Any) -> str | None:
    """None, NaN and pandas's NA and NaT all stand for unknown."""
    if isinstance(value, str | int):
        return str(value)
    return None if value is None or str(value) in ("nan", "<NA>", "NaT") else as_text(value)


def _parse_labels(value: Any) -> Any:
    if value is None or isinstance(value, str):
        return value
    if not isinstance(value, Iterable) or getattr(value, "ndim", 1) != 1:
        raise ValueError(
            "give a label for each student, a mapping from student to label, or a column's heading"
        )
    series: Any = value
    # A Series says whose its labels are, unless its index only counts the rows.
    indexed = (
        hasattr(series, "iloc") and series.index.is_unique and list(series.index) != [*range(len(series))]
    )
    if isinstance(value, Mapping) or indexed:
        labels = {str(student): _label(label) for student, label in series.items()}
        return {student: label for student, label in labels.items() if label}
    listed = [_label(label) for label in value]
    return listed[0] if len(listed) == 1 else listed  # as the command line gives a heading


def _parse_optional_ks(value: Any) -> tuple[int, ...] | None:
    from_flag = isinstance(value, list) and value and all(isinstance(part, str) for part in value)
    return None if value is None else parse_ks(",".join(value) if from_flag else value)


class GuidedOptions(KMeansOptions):
    """Pages give `labels` by key or by heading, so that a student can be erased from a recipe."""

    k: Annotated[tuple[int, ...] | None, BeforeValidator(_parse_optional_ks)] = option(  # type: ignore[assignment]
        None,
        "Numbers of clusters",
        "As many as there are labels, by default. Of a range, the nearest to that is shown.",
        control="hidden",
    )
    labels: Annotated[
        str | dict[str, str] | tuple[str | None, ...] | None, BeforeValidator(_parse_labels)
    ] = option(
        None,
        "Labels",
        "A column's heading, or a label for each student in the file's order, empty if unknown.",
        control="hidden",
    )


@dataclass(frozen=True, kw_only=True)
class _GuidedMethod(Method):
    def run(self, book: Gradebook, options: Any, progress: Listener) -> Guided:
        from core.classroom.guided.analysis import guide

        return guide(book, options, self.recipe(book, options), progress)

    def rehearse(self) -> None:
        """Its kernels are those of k-means and of teams."""


GUIDED = _GuidedMethod(
    name="guided",
    title="Guided clustering",
    summary="Gives more weight to what tells your own labels apart, and then clusters with k-means.",
    options=GuidedOptions,
    result=Guided,
    version=3,
)

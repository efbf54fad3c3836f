"""Co-clustering."""

from functools import partial
from typing import Annotated, Literal

from pydantic import BeforeValidator, WithJsonSchema

from core.coclustering.result import Coclustering
from core.method import PipelineMethod
from core.options import Ks, Options, Weighting, option, parse_ks, unused_weighting

MOST_COLUMN_CLUSTERS = 500

_ColumnKs = Annotated[
    tuple[int, ...],
    BeforeValidator(partial(parse_ks, limit=MOST_COLUMN_CLUSTERS)),
    WithJsonSchema({"type": "array", "maximum": MOST_COLUMN_CLUSTERS}),
]


class CoclusterOptions(Options):
    """Both numbers of clusters, and what the table holds."""

    scale: Weighting = unused_weighting("percent")
    k: Ks = option(
        tuple(range(2, 7)),
        "Groups of students",
        "A number, or a range to try, such as 2..6.",
        control="range",
    )
    column_k: _ColumnKs = option(
        tuple(range(2, 7)), "Sets of items", "A number, or a range to try, such as 2..6.", control="range"
    )
    table: Literal["auto", "counts", "scores"] = option(
        "auto",
        "The numbers are",
        "Scores are points earned against points lost. Counts, such as clicks, have no maximum.",
        labels={"auto": "Whichever they look like", "counts": "Counts", "scores": "Scores"},
    )
    restarts: int = option(10, "Restarts", "How many random starts to try. The best is kept.", ge=1, le=1000)


COCLUSTER = PipelineMethod(
    name="cocluster",
    title="Co-clustering",
    summary="Groups students and items together, into the blocks that keep the most information.",
    options=CoclusterOptions,
    result=Coclustering,
    pipeline="core.coclustering.pipeline:cocluster",
    version=4,
)

"""Item analysis: how hard each item is, whether it goes with the rest, and which to look at again."""

from core.factors.items.result import ItemAnalysis
from core.method import PipelineMethod
from core.options import Names, UnweightedOptions, option


class ItemOptions(UnweightedOptions):
    """Item analysis adds the attributes whose groups are compared."""

    by: Names | None = option(
        None,
        "Compare by",
        "The attributes whose groups are compared. By default, those that name a section or a version.",
        control="attributes",
    )
    checks: bool = option(True, "Compare groups", "Look for gaps between sections or exam versions.")
    seed: int = option(0, "Seed", "Has no effect on this method.", control="hidden", ge=0, lt=2**53)


ITEMS = PipelineMethod(
    name="items",
    title="Item analysis",
    summary="Shows how hard each item is, whether it goes with the others, and which to look at again.",
    options=ItemOptions,
    result=ItemAnalysis,
    pipeline="core.factors.items.pipeline:analyse_items",
    version=3,
)

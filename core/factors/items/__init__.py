"""Item analysis: how hard each item is, whether it goes with the rest, and which to look at again."""

from dataclasses import dataclass

from core.factors.items.result import ItemAnalysis
from core.factors.options import UnweightedOptions
from core.gradebook.model import Gradebook
from core.method import Method
from core.options import Names, option
from core.progress import Listener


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


@dataclass(frozen=True, kw_only=True)
class _Items(Method):
    def run(self, book: Gradebook, options: ItemOptions, progress: Listener) -> ItemAnalysis:
        from core.factors.items.pipeline import analyse_items

        return analyse_items(book, options, self.recipe(book, options), progress)


ITEMS = _Items(
    name="items",
    title="Item analysis",
    summary="Shows how hard each item is, whether it goes with the others, and which to look at again.",
    options=ItemOptions,
    result=ItemAnalysis,
    version=1,
)

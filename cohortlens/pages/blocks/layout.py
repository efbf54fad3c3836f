"""The page: the reteach lists, the topics, and then the blocks."""

from typing import Any

from cohortlens.pages.analysis import analysis_page
from cohortlens.pages.blocks.blocks import frame
from cohortlens.pages.blocks.editing import topics_card
from cohortlens.pages.blocks.lists import lists_card
from cohortlens.pages.visit import Visit
from cohortlens.service.analyses import Opened
from components.controls import notice
from core.coclustering.method import COCLUSTER


def layout(visit: Visit) -> list[Any]:
    lead: list[Any] = []

    def results(opened: Opened) -> list[Any]:
        if any(item.kind not in ("counts", "categories") for item in opened.book.items):
            lead.extend([lists_card(opened), topics_card(opened)])
        else:
            lead.append(notice("Reteach lists need marks. This file has none, so only its blocks are shown."))
        return frame(visit.query)

    head, message, *rest = analysis_page(visit, "blocks", [COCLUSTER], results)
    return [head, message, *lead, *rest]

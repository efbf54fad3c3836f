"""The callbacks that draw the blocks."""

from typing import Any

from dash import Dash, Input, Output, State, ctx, no_update
from dash.exceptions import PreventUpdate

from cohortlens.pages.analysis import download_links, show_address
from cohortlens.pages.blocks.views import open_blocks
from cohortlens.pages.running import JOB_INPUTS
from cohortlens.pages.visit import as_shown, workspace
from components.answer import caution_notices
from components.blocks.answer import answer, block_details, group_lines
from components.blocks.heatmap import block_at, heatmap_chart
from components.blocks.summaries import criterion_chart, summary_chart
from components.chart import chart_outputs, chart_values
from components.names import with_names_apart
from components.set_aside import set_aside_card
from core.coclustering.exploration import Exploration
from core.gradebook.model import Gradebook

Data = dict[str, Any]

_SHOWN = [*JOB_INPUTS, Input("k", "data"), Input("topics-changed", "data", allow_optional=True)]
_HEATMAP = {"chart": "blocks-heatmap"}


def register(app: Dash) -> None:
    app.callback(
        *(Output(f"blocks-{part}", "hidden") for part in ("results", "answer", "downloads")),
        *(
            Output(f"blocks-{part}", "children")
            for part in ("answer", "downloads", "cautions", "groups", "set-aside")
        ),
        *(
            output
            for name in ("heatmap", "summary", "criterion")
            for output in chart_outputs(f"blocks-{name}")
        ),
        *_SHOWN,
        State("blocks-first-sets", "data"),
        State("place", "data"),
    )(_draw)
    app.callback(
        Output("block-details", "children"),
        *(Output(f"block-{name}", part) for part in ("data", "value") for name in ("group", "set")),
        *_SHOWN,
        Input("block", "data"),
        Input(_HEATMAP, "clickData"),
        Input("block-group", "value"),
        Input("block-set", "value"),
        State("blocks-first-sets", "data"),
    )(_draw_block)


def _open(job: Data, k: Data | None, first_sets: int | None) -> tuple[Exploration | None, Gradebook]:
    opened, pair = workspace().analyses.open(job["id"]), k or {}
    book = with_names_apart(as_shown(opened.book, opened.revision))
    return open_blocks(opened, pair.get("k"), pair.get("sets", first_sets)), book


def _draw(
    job: Data, _edition: Any, k: Data | None, _topics: Any, first_sets: int | None, place: Data
) -> list[Any]:
    exploration, book = _open(job, k, first_sets)
    if exploration is None:
        show_address(place, job)
        return [True] * 3 + [no_update] * (len(ctx.outputs_list) - 3)
    result, blocks = exploration.result, exploration.blocks
    pair = {"k": blocks.k, "sets": blocks.column_k}
    show_address(place, job, **(pair if k else {}))
    return [
        *[False] * 3,
        answer(exploration),
        download_links("blocks", job["id"], **pair),
        caution_notices(result.cautions, result.set_aside),
        group_lines(exploration),
        set_aside_card(book, result.set_aside, result.recipe.options["put_back"]),
        *chart_values(heatmap_chart(exploration, book)),
        *chart_values(summary_chart(exploration)),
        *chart_values(criterion_chart(result, blocks)),
    ]


def _draw_block(
    job: Data,
    _edition: Any,
    k: Data | None,
    _topics: Any,
    block: Data,
    click: Data | None,
    group: str | None,
    item_set: str | None,
    first_sets: int | None,
) -> list[Any]:
    exploration, book = _open(job, k, first_sets)
    if exploration is None:
        raise PreventUpdate
    picked = int(group or 0), int(item_set or 0)
    if ctx.triggered_id == "block":
        picked = block["group"], block["set"]
    elif ctx.triggered_id == _HEATMAP and click:
        point = click["points"][0]
        picked = block_at(exploration, book, str(point["x"]), str(point["y"])) or picked
    row, column = (
        at if 0 <= at < size else 0 for at, size in zip(picked, exploration.blocks.shape, strict=True)
    )
    choices = (
        [{"value": str(at), "label": name} for at, name in enumerate(names)]
        for names in (exploration.group_names, exploration.set_names)
    )
    return [block_details(exploration, book, row, column), *choices, str(row), str(column)]

"""The blocks: their frame, and the callbacks that fill it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update
from dash.exceptions import PreventUpdate

from cohortlens.pages.ahead import ahead_output, sent_ahead
from cohortlens.pages.analysis import Data, asked_k, download_links, show_address
from cohortlens.pages.blocks.views import open_blocks, own_cautions
from cohortlens.pages.running import JOB_INPUTS
from cohortlens.pages.visit import as_shown, workspace
from cohortlens.service.analyses import Opened
from components.answer import caution_notices
from components.blocks.answer import answer, block_cards
from components.blocks.heatmap import block_at, heatmap_chart
from components.blocks.summaries import criterion_chart, summary_chart
from components.chart import chart_card, chart_output
from components.controls import static
from components.set_aside import set_aside_card
from core.coclustering.exploration import Exploration
from core.gradebook.model import Gradebook

_HEATMAP = {"chart": "blocks-heatmap"}
_FIRST_SETS = State("blocks-first-sets", "data")
_IN_SIGHT = [
    Output("blocks-answer", "children"),
    Output("blocks-side", "children"),
    chart_output("blocks-heatmap"),
]


def frame(query: Mapping[str, str]) -> list[Any]:
    side = html.Div(id="blocks-side", className="page")
    summaries = [
        chart_card("blocks-summary", "Block averages"),
        chart_card("blocks-criterion", "How many blocks?"),
    ]
    return [
        html.Div(id="blocks-cautions", className="contents"),
        html.Div([chart_card("blocks-heatmap", "Students by items"), side], className="map-and-clusters"),
        html.Div(summaries, className="curves"),
        html.Div(id="blocks-set-aside", className="contents"),
        dcc.Store(id="block"),
        dcc.Store(id="blocks-first-sets", data=asked_k(query, "sets")),
    ]


def register(app: Dash) -> None:
    app.callback(
        *(Output(f"blocks-{part}", "hidden") for part in ("results", "answer", "downloads")),
        *(Output(f"blocks-{part}", "children") for part in ("cautions", "set-aside", "downloads")),
        *_IN_SIGHT,
        *(chart_output(f"blocks-{name}") for name in ("summary", "criterion")),
        *JOB_INPUTS,
        Input("k", "data"),
        Input("topics-changed", "data", allow_optional=True),
        _FIRST_SETS,
        State("place", "data"),
    )(_draw)
    app.callback(
        Output("blocks-side", "children", allow_duplicate=True),
        Input("block", "data"),
        Input(_HEATMAP, "clickData"),
        State("job", "data"),
        State("k", "data"),
        _FIRST_SETS,
        prevent_initial_call=True,
    )(_pick_block)
    app.callback(
        ahead_output("k"),
        Input("blocks-downloads", "children"),
        State("job", "data"),
        State("k", "data"),
        _FIRST_SETS,
        prevent_initial_call=True,
    )(_send_ahead)


def _open(job: Data, k: Data | None, first_sets: int | None) -> tuple[Exploration | None, Opened]:
    opened, pair = workspace().analyses.open(job["id"]), k or {}
    return open_blocks(opened, pair.get("k"), pair.get("sets", first_sets)), opened


def _draw(
    job: Data, _edition: Any, k: Data | None, _topics: Any, first_sets: int | None, place: Data
) -> list[Any]:
    exploration, opened = _open(job, k, first_sets)
    if exploration is None:
        show_address(place, job)
        return [True] * 3 + [no_update] * (len(ctx.outputs_list) - 3)
    book = as_shown(opened.book, opened.revision)
    result, blocks = exploration.result, exploration.blocks
    pair = {"k": blocks.k, "sets": blocks.column_k}
    show_address(place, job, **(pair if k else {}))
    return [
        *[False] * 3,
        static(caution_notices(own_cautions(opened, result), result.set_aside)),
        static(set_aside_card(book, result.set_aside, result.recipe.options["put_back"])),
        static(download_links("blocks", job["id"], **pair)),
        *_in_sight(exploration, book),
        summary_chart(exploration),
        criterion_chart(result, blocks),
    ]


def _in_sight(exploration: Exploration, book: Gradebook) -> list[Any]:
    """What stands by the buttons for the two numbers."""
    return [
        static(answer(exploration)),
        static(block_cards(exploration, book, 0, 0)),
        heatmap_chart(exploration, book),
    ]


def _send_ahead(_drawn: Any, job: Data, k: Data | None, first_sets: int | None) -> Data | None:
    """The pairs that one button leads to, the nearest first."""
    exploration, opened = _open(job, k, first_sets)
    if exploration is None:
        return None
    book = as_shown(opened.book, opened.revision)
    result, (groups, sets) = exploration.result, exploration.blocks.shape
    shapes = [each.shape for each in result.solutions if each.k == groups or each.column_k == sets]
    shapes.sort(key=lambda shape: abs(sum(shape) - groups - sets))
    return sent_ahead(
        job,
        _IN_SIGHT,
        [{"k": shape[0], "sets": shape[1]} for shape in shapes],
        lambda pair: _in_sight(replace(exploration, blocks=result.solution(pair["k"], pair["sets"])), book),
    )


def _pick_block(block: Data, click: Data, job: Data, k: Data | None, first_sets: int | None) -> Any:
    exploration, opened = _open(job, k, first_sets)
    if exploration is None:
        raise PreventUpdate
    book = as_shown(opened.book, opened.revision)
    if ctx.triggered_id == _HEATMAP:
        picked = block_at(exploration, book, *(str(click["points"][0][side]) for side in "xy"))
    else:
        picked = block["group"], block["set"]
    if not picked or not all(
        0 <= at < size for at, size in zip(picked, exploration.blocks.shape, strict=True)
    ):
        raise PreventUpdate
    return static(block_cards(exploration, book, *picked))

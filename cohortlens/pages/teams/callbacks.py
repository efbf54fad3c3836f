"""The Teams page's callbacks."""

import time
from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, ctx, html, no_update, set_props
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from cohortlens.pages.analysis import Data, show_address
from cohortlens.pages.running import JOB_INPUTS, job_of
from cohortlens.pages.teams import files
from cohortlens.pages.teams.edits import arranged, class_rules, move, other_moved_analysis, set_rule
from cohortlens.pages.teams.layout import MOST_OFFERED, PICKERS, student_choices
from cohortlens.pages.visit import as_shown, class_path, on_action, workspace
from cohortlens.report.teams import unknown_to_canvas
from cohortlens.service.analyses import Opened
from components.answer import answer_text
from components.chart import chart_output
from components.controls import action, button, link_button, notice, static
from components.set_aside import set_aside_card
from components.teams.answer import explanation, moves_sentence, rule_lines
from components.teams.balance import balance_chart
from components.teams.board import board
from core.classroom.teams import TEAMS
from core.classroom.teams.arrangement import Arrangement
from core.gradebook.model import counted

_SEED = {"option": "seed", "part": "whole"}  # the form's field


def register(app: Dash) -> None:
    files.register(app.server)
    parts = ("teams-answer", "teams-downloads", "team-notes", "team-moves", "team-rules", "team-set-aside")
    app.callback(
        *(Output(f"teams-{part}", "hidden") for part in ("results", "answer", "downloads")),
        *(Output(part, "children") for part in parts),
        chart_output("team-balance"),
        Output("team-board", "board"),
        *JOB_INPUTS,
        Input("team-moved", "data"),
        Input("team-search", "value"),
        Input("team-page", "data"),
        State("place", "data"),
    )(_draw)
    for picker in PICKERS:
        app.callback(
            Output(picker, "data"),
            Input(picker, "searchValue"),
            State(picker, "value"),
            State("job", "data"),
            prevent_initial_call=True,
        )(_offer_students)
    app.callback(Input("team-within", "value"), prevent_initial_call=True)(_form_within)
    on_action(app, "team-again", State(_SEED, "value"))(_form_again)
    on_action(app, "team-move", State("job", "data"))(_move)
    on_action(app, "team-rule", State("job", "data"), *(State(name, "value") for name in PICKERS))(
        _change_rule
    )


def _draw(
    job: Data, _edition: Any, _moved: Any, search: str | None, page: Data | None, place: Data
) -> list[Any]:
    show_address(place, job)
    opened = workspace().analyses.open(job["id"])
    if (teams := arranged(opened)) is None:
        return [True] * 3 + [no_update] * (len(ctx.outputs_list) - 3)
    shown, causes = as_shown(opened.book, opened.revision), set(ctx.triggered_prop_ids.values())
    drawn = board(teams, shown, search or "", page["page"] if page and "team-search" not in causes else 1)
    moves, undo = moves_sentence(teams), button("Undo all moves", "subtle", **action("team-move", undo=True))
    parts = (
        answer_text(teams.finding(), explanation(teams)),
        files.links(job["id"], opened.book),
        _notes(opened, teams),
        [html.P(moves, className="sentence"), undo] if moves else None,
        rule_lines(teams, shown),
        set_aside_card(shown, teams.result.set_aside, teams.options.put_back),
    )
    return [*[False] * 3, *map(static, parts), balance_chart(teams), drawn]


def _notes(opened: Opened, teams: Arrangement) -> list[Component]:
    cautions = list(teams.result.cautions)
    if unknown := unknown_to_canvas(teams):
        cautions.append(
            f"Without an id or a login, {counted(unknown, 'student')} must be added in Canvas by hand."
        )
    notes = [notice(" ".join(cautions), tone="caution")] if cautions else []
    if not teams.moved.any() and (other := other_moved_analysis(opened)):
        back = link_button("Open those teams", class_path(opened.analysis.class_id, "teams", analysis=other))
        notes.append(notice("Your moves by hand are kept with the teams that you made them in.", back))
    return notes


def _offer_students(search: str | None, chosen: str | None, job: Data) -> list[dict[str, str]]:
    opened = workspace().analyses.open(job["id"])
    if len(opened.book.students) <= MOST_OFFERED:
        raise PreventUpdate
    return student_choices(opened, search or "", chosen)


def _form_within(headings: list[str]) -> None:
    set_props("other-options", {"data": {"within": headings}})


def _form_again(_wish: Data, seed: int | str) -> None:
    set_props(_SEED, {"value": int(seed or 0) + 1})


def _move(change: Data, job: Data) -> None:
    """Undo everything, swap two students, or send one to a team."""
    opened = workspace().analyses.open(job["id"])
    if (teams := arranged(opened)) is None:
        return
    if change.get("undo"):
        targets = {row: teams.result.labels[row] for row in np.flatnonzero(teams.moved).tolist()}
    elif "other" in change:
        targets = {change["row"]: teams.labels[change["other"]], change["other"]: teams.labels[change["row"]]}
    else:
        targets = {change["row"]: change["team"]}
    if all(teams.labels[row] >= 0 and team in range(teams.count) for row, team in targets.items()):
        move(opened, {row: int(team) for row, team in targets.items()})
    set_props("team-moved", {"data": time.time()})


def _change_rule(change: Data, job: Data, first: str | None, second: str | None) -> None:
    adding = change["do"] == "add"
    incomplete = adding and (not first or not second or first == second)
    error = notice("Choose two different students first.", tone="error") if incomplete else None
    set_props("team-rule-error", {"children": error})
    if incomplete:
        return
    analyses = workspace().analyses
    opened = analyses.open(job["id"])
    class_id, rows = opened.analysis.class_id, [first, second] if adding else change["rows"]
    pair = [opened.book.student_keys[int(row or 0)] for row in rows]
    set_rule(opened, pair, change["kind"] if adding else None)
    # Not through `other-options`: rules hold students' keys, which must stay out of the browser.
    options = TEAMS.parse_known(opened.recipe.options | class_rules(class_id, opened.book))
    if (started := analyses.submit(opened.revision, TEAMS.name, options)) != job["id"]:
        analyses.abandon(job["id"])
        set_props("job", {"data": job_of(analyses.open(started, wait=True).analysis)})
    for picker in PICKERS:
        set_props(picker, {"value": None})

"""Following an analysis's job, on any page: progress, Cancel, and why it failed.

A page's views take `JOB_INPUTS`, which fire when there is another analysis or a newer result to draw.
"""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, ctx, dcc, html, set_props
from dash.development.base_component import Component

from cohortlens.pages.classes import WARMING
from cohortlens.pages.visit import workspace
from cohortlens.service.analyses import may_retry
from cohortlens.service.schema import Analysis
from cohortlens.service.store import UnavailableError
from components.controls import action, button, named, notice
from core.errors import InputError

JOB_INPUTS = [Input("job", "data"), Input("edition", "data")]


def job_of(analysis: Analysis) -> dict[str, Any]:
    """What the store `job` holds."""
    return {"id": analysis.id, "edition": analysis.edition}


def job_panel(analysis: Analysis) -> Component:
    """Empty and out of sight while there is nothing to say."""
    bar = dmc.ProgressRoot(
        dmc.ProgressSection(id="job-progress", value=0, animated=True, **named("Progress of the analysis")),
        size="md",
    )
    busy = [
        html.Div([html.P(id="job-stage", role="status"), bar]),
        button("Cancel", **action("job-command", do="cancel")),
    ]
    return html.Div(
        [
            html.Div(busy, id="job-busy", className="card busy", hidden=True),
            html.Div(id="job-outcome"),
            # Each answer arms the next question. The slow one starts them again after a lost connection.
            dcc.Interval(id="job-next", interval=20, max_intervals=0),
            dcc.Interval(id="job-poll", interval=2000, disabled=True),
            dcc.Store(id="job", data=job_of(analysis)),
            dcc.Store(id="edition"),
            dcc.Store(id="job-command"),
        ],
        className="contents",
    )


def register(app: Dash) -> None:
    @app.callback(
        Output("job-busy", "hidden"),
        Output("job-poll", "disabled"),
        Output("job-next", "max_intervals"),
        Output("job-progress", "value"),
        Output("job-stage", "children"),
        Output("job-outcome", "children"),
        Input("job", "data"),
        Input("job-next", "n_intervals"),
        Input("job-poll", "n_intervals"),
        Input("job-command", "data"),
        State("edition", "data"),
    )
    def follow(
        job: dict[str, Any],
        asked: int | None,
        _: int,
        command: dict[str, str] | None,
        drawn: dict[str, Any] | None,
    ) -> tuple[Any, ...]:
        space, causes = workspace(), set(ctx.triggered_prop_ids.values())
        seen = max(each["edition"] for each in (job, drawn) if each and each["id"] == job["id"])
        # With nothing to draw yet, the first answer does not wait, so that the progress bar shows.
        waits = "job-command" not in causes and (seen or causes & {"job-next", "job-poll"})
        try:
            if command and "job-command" in causes:
                (space.analyses.cancel if command["do"] == "cancel" else space.analyses.retry)(job["id"])
            analysis = space.analyses.poll(job["id"], seen if waits else None)
        except InputError as error:
            # Polling goes on while the store is away, so that the page recovers by itself.
            return True, not isinstance(error, UnavailableError), 0, 0, "", notice(str(error), tone="error")
        if job_of(analysis) not in (job, drawn):
            # Not an Output, or every view would wait for each poll.
            set_props("edition", {"data": job_of(analysis)})
        idle = not analysis.is_busy
        stage = (
            f"{analysis.message or ('Starting' if analysis.state == 'running' else 'Waiting for its turn')}…"
            + ("" if space.warm else f" {WARMING}")
        )
        return (
            idle,
            idle,
            0 if idle else (asked or 0) + 1,
            max(100 * analysis.progress, 4),
            stage,
            _outcome(analysis),
        )


def _outcome(analysis: Analysis) -> Component | None:
    again = action("job-command", do="retry")
    if analysis.state == "failed":
        return notice(analysis.message, *[button("Try again", **again)] * may_retry(analysis), tone="error")
    if analysis.state == "cancelled":
        return notice("You cancelled this analysis.", button("Run it again", **again))
    if analysis.redone:
        return notice(
            "Cohortlens has been updated since this analysis was first made, so it was worked out again."
        )
    return None

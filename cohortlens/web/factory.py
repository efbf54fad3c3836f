"""Putting the dashboard together."""

from pathlib import Path

import dash
from flask import Flask, Response, g, request
from werkzeug.exceptions import HTTPException

from cohortlens.pages import shell
from cohortlens.service.access import guard
from cohortlens.service.faults import UNEXPECTED, log_fault
from cohortlens.service.settings import Settings
from cohortlens.service.store import NotFoundError
from cohortlens.service.workspace import Service
from cohortlens.web.uploads import UPLOAD_FIELD, uploads
from core.errors import InputError

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the assets inside the package; a checkout has them beside it.
_ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"
_INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="/assets/icons/logo.svg">{%css%}</head>
<body>{%app_entry%}UPLOAD_FIELD{%config%}{%scripts%}{%renderer%}</body>
</html>""".replace("UPLOAD_FIELD", UPLOAD_FIELD)
_CACHEABLE = ("/assets/", "/_dash-component-suites/")


def create_server(service: Service | None = None) -> Flask:
    """The WSGI application, with the settings of the environment unless it is given a service."""
    running = service or Service(Settings.from_environment())
    server = Flask(__name__, static_folder=None)
    guard(server, running.token)

    @server.before_request
    def open_workspace() -> None:
        if "owner" in g:
            g.workspace = running.workspace(g.owner)

    server.add_url_rule("/healthz", "health", lambda: "ok")
    server.add_url_rule("/readyz", "ready", lambda: "ok" if running.store.is_ready() else ("no store", 503))
    server.register_blueprint(uploads)
    server.register_error_handler(Exception, _refuse)

    dash._dash_renderer._set_react_version("19.2.4")  # Mantine draws nothing on Dash's default
    app = dash.Dash(
        "cohortlens",
        server=server,  # type: ignore[arg-type]
        assets_folder=str(_ASSETS),
        title="Cohortlens",
        update_title=None,
        index_string=_INDEX,
        suppress_callback_exceptions=True,
        on_error=shell.show_error,
        enable_mcp=False,
    )
    shell.install(app)
    policy = (
        f"default-src 'self'; script-src 'self' {' '.join(app.csp_hashes())}; style-src 'self' "
        "'unsafe-inline'; "
        "img-src 'self' data: blob:; font-src 'self' data:; object-src 'none'; base-uri 'none'; "
        "frame-ancestors 'none'"
    )

    @server.after_request
    def protect(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = policy
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        if not request.path.startswith(_CACHEABLE):
            response.headers["Cache-Control"] = "no-store"
        return response

    return server


def _refuse(error: Exception) -> HTTPException | Response:
    if isinstance(error, HTTPException):
        return error
    if isinstance(error, InputError):
        return Response(str(error), 404 if isinstance(error, NotFoundError) else 422, mimetype="text/plain")
    log_fault(error)
    return Response(UNEXPECTED, 500, mimetype="text/plain")

"""Putting the dashboard together."""

import time
from collections.abc import Iterable
from pathlib import Path
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import dash

# Plotly's JSON encoder would find pandas half imported while an upload's thread imports it through Arrow.
import pandas  # noqa: F401
from flask import Flask, Response, g, request

from cohortlens.pages import shell
from cohortlens.service.logs import log_event
from cohortlens.service.settings import Settings
from cohortlens.service.workspace import Service
from cohortlens.web import errors, uploads
from cohortlens.web.access import HEALTH_PATHS, by_token, guard

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the assets inside the package; a checkout has them beside it.
_ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"
_INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="PREFIX/assets/icons/logo.svg">{%css%}</head>
<body>{%app_entry%}UPLOAD_FIELD
<script id="plotly" async src="PREFIX/_dash-component-suites/plotly/package_data/plotly.min.js"></script>
{%config%}{%scripts%}{%renderer%}</body>
</html>"""
_CACHEABLE = ("/assets/", "/_dash-component-suites/")
_LARGEST_CALLBACK = 16_000_000  # bytes
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def create_server(service: Service | None = None) -> Flask:
    """The WSGI application, with the settings of the environment unless it is given a service."""
    running = service or Service(Settings.from_environment())
    settings = running.settings
    server = Flask(__name__, static_folder=None)
    server.config["MAX_CONTENT_LENGTH"] = _LARGEST_CALLBACK
    if settings.campus:
        server.wsgi_app = _under(settings.prefix, server.wsgi_app)  # type: ignore[method-assign, assignment]
        _log_requests(server)
    if settings.oidc_issuer:
        from cohortlens.web.sign_in import CALLBACK, by_provider

        guard(server, running, by_provider(server, running), open_paths=(CALLBACK,))
    else:
        guard(server, running, by_token(settings, running.token))

    server.add_url_rule("/healthz", "health", lambda: "ok")
    server.add_url_rule("/readyz", "ready", lambda: "ok" if running.store.is_ready() else ("no store", 503))
    uploads.register(server, settings)
    server.register_error_handler(Exception, errors.refuse)

    dash._dash_renderer._set_react_version("19.2.4")  # Mantine draws nothing on Dash's default
    app = dash.Dash(
        "cohortlens",
        server=server,  # type: ignore[arg-type]
        assets_folder=str(_ASSETS),
        title="Cohortlens",
        update_title=None,
        index_string=_INDEX.replace("UPLOAD_FIELD", uploads.upload_field(settings)).replace(
            "PREFIX", settings.prefix
        ),
        requests_pathname_prefix=f"{settings.prefix}/",
        routes_pathname_prefix="/",
        suppress_callback_exceptions=True,
        on_error=shell.show_error,
        enable_mcp=False,
    )
    server.extensions["dash"] = app
    shell.install(app)
    policy = (
        f"default-src 'self'; script-src 'self' {' '.join(app.csp_hashes())}; style-src 'self' "
        "'unsafe-inline'; "
        "img-src 'self' data: blob:; font-src 'self' data:; object-src 'none'; base-uri 'none'; "
        "frame-ancestors 'none'; form-action 'self'"
    )

    @server.after_request
    def protect(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = policy
        response.headers.update(_HEADERS)
        if not request.path.startswith(_CACHEABLE):
            response.headers["Cache-Control"] = "no-store"
        return response

    return server


def _under(prefix: str, application: WSGIApplication) -> WSGIApplication:
    """Serve below a path, whether or not the proxy strips it. No forwarded header is trusted."""

    def mounted(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if f"{path}/".startswith(f"{prefix}/"):
            path = path.removeprefix(prefix)
        return application(environ | {"SCRIPT_NAME": prefix, "PATH_INFO": path or "/"}, start_response)

    return mounted


def _log_requests(server: Flask) -> None:
    """By route rather than by address, which anyone can put anything in."""

    @server.before_request
    def begin() -> None:
        g.began = time.monotonic()

    @server.after_request
    def log(response: Response) -> Response:
        if not request.path.startswith((*_CACHEABLE, *HEALTH_PATHS)):
            log_event(
                "request",
                method=request.method,
                route=request.url_rule and request.url_rule.rule,
                status=response.status_code,
                seconds=round(time.monotonic() - g.began, 3),
                teacher=g.teacher.owner if "teacher" in g else None,
            )
        return response

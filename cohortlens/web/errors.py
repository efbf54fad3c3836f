"""What a request is told when it cannot be served: a page for a person, and a sentence for a script."""

import html

from flask import request
from werkzeug import Response
from werkzeug.exceptions import HTTPException, SecurityError

from cohortlens.service.faults import UNEXPECTED, log_fault
from cohortlens.service.store import NotFoundError, UnavailableError
from core.errors import InputError

_PAGE = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><link rel="icon" href="data:,"><title>{title}</title>
<body style="font: 17px/1.5 system-ui, sans-serif; max-width: 36em; margin: 18vh auto; padding: 0 1em"><main>
<p style="font-weight: 600; margin: 0">Cohortlens</p>
<h1 style="line-height: 1.2; margin-top: .3em">{title}</h1>
{body}
</main></body></html>"""
_FOREIGN_HOST = (
    "Cohortlens does not answer under this host name. Open its usual link. If you run it: a proxy must "
    "pass on the host of COHORTLENS_PUBLIC_URL."
)


def refuse(error: Exception) -> HTTPException | Response:
    """The answer to any error that a route raises."""
    if isinstance(error, SecurityError):
        return refusal("This address is not served", _FOREIGN_HOST, 400, way_on="")
    if isinstance(error, HTTPException):
        return error
    if isinstance(error, NotFoundError):
        return refusal("Nothing is here", str(error), 404)
    if isinstance(error, UnavailableError):
        return refusal("Not available just now", str(error), 503, way_on='<a href="">Try again</a>')
    if isinstance(error, InputError):
        return refusal("That did not work", str(error), 422)
    log_fault(error)
    return refusal("That did not work", UNEXPECTED, 500)


def refusal(title: str, words: str, status: int, way_on: str | None = None) -> Response:
    """`way_on` is HTML, and by default a link to the first page."""
    if not is_navigation():
        return Response(words, status, mimetype="text/plain")
    if way_on is None:
        way_on = f'<a href="{html.escape(request.script_root)}/">Go to your classes</a>'
    return plain_page(title, f"<p>{html.escape(words)}</p><p>{way_on}</p>", status)


def plain_page(title: str, body: str, status: int) -> Response:
    """A page that needs no script and no sign-in. `body` is HTML."""
    return Response(_PAGE.format(title=html.escape(title), body=body), status, mimetype="text/html")


def is_navigation() -> bool:
    """Whether a browser is going to show the answer as a page."""
    return "text/html" in request.headers.get("Accept", "")

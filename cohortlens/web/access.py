"""Who may come in. Every request but the open ones needs a teacher, and a way in says who that is."""

import hmac
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import quote, urlencode, urlsplit

from flask import Flask, g, redirect, request
from werkzeug import Response

from cohortlens.service.settings import Settings
from cohortlens.service.workspace import Service
from cohortlens.web.errors import plain_page, refusal

LOCAL_OWNER = "local"
HEALTH_PATHS = ("/healthz", "/readyz")
_WHERE_THE_LINK_IS = """<p>Grades are private, so this page needs the link that Cohortlens printed in the
terminal when it started. It ends in <code>/?token=</code> and a long code.</p>
<p>The code is also in the file <code>token</code> in Cohortlens's data folder, unless
<code>COHORTLENS_TOKEN</code> sets it.</p>"""
_ASK_FOR_THE_LINK = "<p>Grades are private, so this page needs a link from whoever runs Cohortlens.</p>"
_FROM_ELSEWHERE = "Other sites may link to Cohortlens, but cannot send anything to it. Nothing was changed."


@dataclass(frozen=True)
class Teacher:
    """`name` is for the sidebar and the audit log."""

    owner: str
    name: str


# Says whose the current request is, or else answers it.
type WayIn = Callable[[], Teacher | Response]


def guard(server: Flask, service: Service, way_in: WayIn, open_paths: tuple[str, ...] = ()) -> None:
    """Give each request its `g.workspace`, or refuse it."""
    public = urlsplit(service.settings.public_url or "")
    server.config["TRUSTED_HOSTS"] = ["localhost", "127.0.0.1", *filter(None, [public.hostname])]

    @server.before_request
    def admit() -> Response | None:
        origin = request.host_url.rstrip("/")  # a foreign Host raises here, which answers 400
        if request.path in (*HEALTH_PATHS, *open_paths):
            return None
        if _is_from_another_site(f"{public.scheme}://{public.netloc}" if public.netloc else origin):
            return refusal("That came from another site", _FROM_ELSEWHERE, 403)
        if isinstance(teacher := way_in(), Response):
            return teacher
        g.teacher, g.workspace = teacher, service.workspace(teacher.owner, teacher.name)
        return None


def by_token(settings: Settings, token: str) -> WayIn:
    """For whoever has the link with the token, or the cookie that it is exchanged for."""
    proof = hmac.new(token.encode(), b"cookie", "sha256").hexdigest()
    # Cookies ignore the port, so two workspaces on one machine need two names.
    cookie = f"cohortlens-{hmac.new(token.encode(), b'name', 'sha256').hexdigest()[:8]}"

    def way_in() -> Teacher | Response:
        if request.method == "GET" and _same(request.args.get("token", ""), token):
            response = redirect(own_address(without="token"))
            response.set_cookie(
                cookie,
                proof,
                max_age=timedelta(days=30),
                path=settings.prefix or "/",
                secure=settings.https,
                httponly=True,
                samesite="Lax",
            )
            return response
        if _same(request.cookies.get(cookie, ""), proof):
            return Teacher(LOCAL_OWNER, "token")
        words = _ASK_FOR_THE_LINK if settings.campus else _WHERE_THE_LINK_IS
        return plain_page("Open Cohortlens by its link", words, 401)

    return way_in


def own_address(without: str = "") -> str:
    """Where the current request went, in a form that cannot lead to another host."""
    query = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != without])
    return f"{request.script_root}/{quote(request.path.lstrip('/'))}" + (f"?{query}" if query else "")


def _is_from_another_site(origin: str) -> bool:
    """Another site may link to a page, and do nothing else. A script sends none of these headers."""
    if request.headers.get("Origin", origin) != origin:
        return True
    linked = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    return request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none") and not linked


def _same(given: str, expected: str) -> bool:
    return bool(expected) and hmac.compare_digest(given.encode(), expected.encode())

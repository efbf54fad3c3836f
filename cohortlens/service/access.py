"""Who may come in: whoever has the link with the token, or the cookie that it is exchanged for."""

import hmac
import secrets
from datetime import timedelta
from urllib.parse import quote, urlencode

from flask import Flask, g, redirect, request
from werkzeug import Response

from cohortlens.service.settings import Settings
from cohortlens.service.store import Store

LOCAL_OWNER = "local"
_OPEN_PATHS = ("/healthz", "/readyz")
_LOCKED = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>Cohortlens is locked</title>
<body style="font: 17px/1.5 system-ui, sans-serif; max-width: 36em; margin: 18vh auto; padding: 0 1em"><main>
<h1>Open Cohortlens by its link</h1>
<p>Grades are private, so this page needs the link that Cohortlens printed in the terminal when it started.
It ends in <code>/?token=</code> and a long code.</p>
<p>The code is also in the file <code>token</code> in Cohortlens's data folder, unless
<code>COHORTLENS_TOKEN</code> sets it.</p>
</main></body></html>"""


def workspace_token(settings: Settings, store: Store) -> str:
    """The configured token, or one kept in the data folder so that links outlive a restart."""
    if settings.token:
        return settings.token.get_secret_value()
    path = settings.data_dir / "token"
    # The store's write lock makes processes that start together agree on one token.
    with store.exclusive():
        path.touch(mode=0o600)
        if not path.read_text().strip():
            path.write_text(secrets.token_urlsafe(24))
        return path.read_text().strip()


def guard(server: Flask, token: str) -> None:
    """Refuse every request without the token or its cookie, and set `g.owner` for the others."""
    server.config["TRUSTED_HOSTS"] = ["localhost", "127.0.0.1", "[::1]"]
    proof = hmac.new(token.encode(), b"cookie", "sha256").hexdigest()
    # Cookies ignore the port, so two workspaces on one machine need two names.
    cookie = f"cohortlens-{hmac.new(token.encode(), b'name', 'sha256').hexdigest()[:8]}"

    @server.before_request
    def admit() -> Response | None:
        origin = request.host_url.rstrip("/")  # a foreign Host raises here, which answers 400
        if request.path in _OPEN_PATHS:
            return None
        if request.method == "GET" and _same(request.args.get("token", ""), token):
            rest = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
            response = redirect("/" + quote(request.path.lstrip("/")) + (f"?{rest}" if rest else ""))
            response.set_cookie(cookie, proof, max_age=timedelta(days=30), httponly=True, samesite="Lax")
            return response
        if not _same(request.cookies.get(cookie, ""), proof):
            return Response(_LOCKED, 401, mimetype="text/html")
        if request.headers.get("Origin", origin) != origin:
            return Response("Requests from other sites are refused.", 403)
        g.owner = LOCAL_OWNER
        return None


def _same(given: str, expected: str) -> bool:
    return bool(expected) and hmac.compare_digest(given.encode(), expected.encode())

"""Signing in by OpenID Connect: the authorisation code flow, with PKCE, a state and a nonce."""

import html
import logging
import re
from collections.abc import Mapping
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.flask_client import OAuth
from flask import Flask, g, redirect, request, session
from requests import RequestException
from werkzeug import Response

from cohortlens.service import sign_ins
from cohortlens.service.workspace import Service
from cohortlens.web.access import Teacher, WayIn, own_address
from cohortlens.web.errors import is_navigation, plain_page

CALLBACK = "/auth/callback"
_LONGEST_ADDRESS = 500  # it waits in a cookie


def by_provider(server: Flask, service: Service) -> WayIn:
    """Add the routes of signing in and out. The provider is first asked when somebody signs in."""
    settings = service.settings
    assert settings.oidc_issuer and settings.oidc_client_secret and settings.secret_key
    issuer, home = settings.oidc_issuer, f"{settings.prefix}/"
    server.config.update(
        SECRET_KEY=settings.secret_key.get_secret_value(),
        SESSION_COOKIE_NAME=("__Secure-" if settings.prefix else "__Host-") * settings.https + "cohortlens",
        SESSION_COOKIE_PATH=settings.prefix or "/",
        SESSION_COOKIE_SECURE=settings.https,
        SESSION_COOKIE_SAMESITE="Lax",
    )
    provider = OAuth(server).register(
        "campus",
        client_id=settings.oidc_client_id,
        client_secret=settings.oidc_client_secret.get_secret_value(),
        issuer=issuer,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": settings.oidc_scopes, "code_challenge_method": "S256", "default_timeout": 10},
    )

    def page(title: str, words: str, status: int) -> Response:
        return plain_page(title, f'<p>{words}</p><p><a href="{home}">Sign in</a></p>', status)

    def failed(error: Exception) -> Response:
        _warn(f"Sign-in failed: {_cause(error)}")
        if isinstance(error, RequestException):
            return page(
                "Sign-in is not available", "Your institution's sign-in is not answering. Try later.", 503
            )
        words = "It was cancelled, took too long, or could not be confirmed. If this goes on, tell your IT."
        return page("Sign-in did not work", words, 401)

    def way_in() -> Teacher | Response:
        known = "secret" in session and sign_ins.signed_in(service.store, settings, session["secret"])
        if known:
            return Teacher(*known)
        if request.method != "GET" or not is_navigation():
            return page(
                "Sign in to Cohortlens", "Grades are private, so this page needs you to sign in.", 401
            )
        session["next"] = address if len(address := own_address()) <= _LONGEST_ADDRESS else home
        try:
            onward: Response = provider.authorize_redirect(f"{settings.public_url}{CALLBACK}")
        except (AuthlibBaseError, RequestException) as error:
            return failed(error)
        return onward

    @server.get(CALLBACK)
    def come_back() -> Response:
        try:
            token = provider.authorize_access_token()
        except (AuthlibBaseError, RequestException) as error:
            return failed(error)
        if "id_token" not in token:
            return failed(AuthlibBaseError("no_id_token", "The provider sent no ID token."))
        claims = token["userinfo"]  # those of the ID token, which Authlib has verified
        name = str(claims.get("email") or claims.get("preferred_username") or claims["sub"])
        if not _meets(claims, settings.oidc_require):
            _warn(f"Sign-in refused: not {settings.oidc_require}. The ID token's claims: {', '.join(claims)}")
            words = f"You signed in as {html.escape(name)}. Ask your institution's IT for access."
            return page("This account has no access", words, 403)
        session["secret"] = sign_ins.sign_in(service.scope(sign_ins.owner_for(issuer, claims["sub"]), name))
        return redirect(session.pop("next", home))

    @server.post("/auth/sign-out")
    def sign_out() -> Response:
        sign_ins.sign_out(service.scope(g.teacher.owner, g.teacher.name), session["secret"])
        session.clear()
        return page(
            "You have signed out", "On a shared computer, sign out of your institution's account too.", 200
        )

    return way_in


def _warn(message: str) -> None:
    logging.getLogger("cohortlens").warning(message)


def _cause(error: Exception) -> str:
    """For IT, who cannot tell a wrong secret from a wrong issuer otherwise."""
    if "error" in request.args:  # anyone can write an address, so only a plain code is taken from it
        code = request.args["error"]
        return f"the provider answered {code if re.fullmatch(r'[a-z_]{1,40}', code) else 'with an error'}"
    return f"{type(error).__name__}: {error}"


def _meets(claims: Mapping[str, Any], requirement: str | None) -> bool:
    """Whether the claim of `claim=value` is that value, or is a list that has it."""
    if requirement is None:
        return True
    claim, _, wanted = requirement.partition("=")
    values = claims.get(claim)
    return wanted in (values if isinstance(values, list) else [values])

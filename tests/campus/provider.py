"""An OpenID Connect provider on loopback, which signs in whoever gives a name."""

import base64
import hashlib
import logging
import secrets
import threading
import time
from urllib.parse import unquote_plus, urlencode

from flask import Flask, redirect, request
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey
from werkzeug.serving import make_server

_FORM = """<!DOCTYPE html><html lang="en"><title>Campus sign-in</title><link rel="icon" href="data:,">
<form method="post"><label>User <input name="user"></label><button>Sign in</button></form></html>"""


class Provider:
    """It insists on the client's secret and on PKCE. Set `claims` or `signing_key` to have it misbehave."""

    def __init__(self):
        self.secret, self.claims, self._codes = f"{secrets.token_hex(16)}+/%", {}, {}
        self.signing_key = self._key = new_key()
        app = Flask(__name__)
        app.get("/.well-known/openid-configuration")(self._metadata)
        app.get("/keys", endpoint="keys")(lambda: KeySet([self._key]).as_dict(private=False))
        app.route("/authorize", methods=["GET", "POST"])(self._authorize)
        app.post("/token")(self._token)
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._server = make_server("127.0.0.1", 0, app, threaded=True)
        self.issuer = f"http://127.0.0.1:{self._server.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()

    def settings(self):
        return {
            "COHORTLENS_OIDC_ISSUER": self.issuer,
            "COHORTLENS_OIDC_CLIENT_ID": "cohortlens",
            "COHORTLENS_OIDC_CLIENT_SECRET": self.secret,
            "COHORTLENS_SECRET_KEY": secrets.token_hex(16),
        }

    def _metadata(self):
        paths = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
        return {"issuer": self.issuer} | {name: f"{self.issuer}/{path}" for name, path in paths.items()}

    def _authorize(self):
        if request.method == "GET":
            return _FORM
        code = secrets.token_hex(8)
        self._codes[code] = {**request.args, "user": request.form["user"]}
        return redirect(
            f"{request.args['redirect_uri']}?{urlencode({'code': code, 'state': request.args['state']})}"
        )

    def _token(self):
        asked = self._codes.pop(request.form["code"], None)
        digest = hashlib.sha256(request.form["code_verifier"].encode()).digest()
        if unquote_plus(request.authorization.password) != self.secret:
            return {"error": "invalid_client"}, 401
        if (
            asked is None
            or asked["redirect_uri"] != request.form["redirect_uri"]
            or asked["code_challenge"] != base64.urlsafe_b64encode(digest).decode().rstrip("=")
        ):
            return {"error": "invalid_grant"}, 400
        claims = {
            "iss": self.issuer,
            "aud": asked["client_id"],
            "sub": asked["user"],
            "email": f"{asked['user']}@example.edu",
            "nonce": asked["nonce"],
            "iat": int(time.time()),
            "exp": int(time.time()) + 300,
        }
        id_token = jwt.encode({"alg": "RS256", "kid": "key"}, claims | self.claims, self.signing_key)
        return {"access_token": "unused", "token_type": "Bearer", "id_token": id_token}


def new_key():
    return RSAKey.generate_key(2048, {"kid": "key"})

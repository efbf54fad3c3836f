"""Settings, from `COHORTLENS_*` environment variables."""

import os
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from core.errors import InputError
from core.limits import MAX_FILE_BYTES

LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PREFIX = "COHORTLENS_"
_SHORTEST_SECRET = 32


class Settings(BaseSettings):
    """See docs/settings.md."""

    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("cohortlens", appauthor=False))
    token: SecretStr | None = None
    workers: int = Field(default=4, ge=1, le=64)
    warm_up: bool = True
    upload_mb: int = Field(default=MAX_FILE_BYTES // 1_000_000, ge=1, le=MAX_FILE_BYTES // 1_000_000)
    long_job_seconds: float = Field(default=3, gt=0, le=3600)
    silence_seconds: float = Field(default=8, ge=0.5, le=3600)

    public_url: str | None = None
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None

    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_scopes: str = Field(default="openid profile email", pattern=r"(^| )openid( |$)")
    oidc_require: str | None = Field(default=None, pattern=r"^[^=]+=.+$")
    secret_key: SecretStr | None = Field(default=None, min_length=_SHORTEST_SECRET)
    session_hours: float = Field(default=10, gt=0, le=24 * 30)

    uploads_per_hour: int = Field(default=120, ge=1)
    storage_mb: int = Field(default=1000, ge=1)
    queued_jobs: int = Field(default=12, ge=1)
    job_minutes: float = Field(default=60, gt=0)
    retention_days: int | None = Field(default=None, ge=1, le=36_500)
    audit_days: int = Field(default=730, ge=1, le=36_500)

    @property
    def campus(self) -> bool:
        """Whether this is a service for others, with limits and an audit log."""
        return self.public_url is not None

    @property
    def prefix(self) -> str:
        """The path under which the dashboard is reached, without a last slash."""
        return urlsplit(self.public_url or "").path

    @property
    def https(self) -> bool:
        return urlsplit(self.public_url or "").scheme == "https"

    @classmethod
    def from_environment(cls) -> Self:
        """The settings, or an `InputError` that names the variable at fault and never its value."""
        known = [_PREFIX + name.upper() for name in cls.model_fields]
        for name in map(str.upper, os.environ):
            if name.startswith(_PREFIX) and name not in known:
                for meant in get_close_matches(name, known, 1, cutoff=0.92):
                    raise InputError(f"There is no setting {name}. Did you mean {meant}?")
        try:
            return cls()
        except ValidationError as error:
            fault = error.errors()[0]
        problem = fault["msg"].removeprefix("Value error, ")
        if fault["loc"]:
            problem = f"{_PREFIX}{fault['loc'][0]}".upper() + f" is wrong: {problem}"
        raise InputError(f"{problem}.")

    @field_validator("data_dir")
    @classmethod
    def _from_home(cls, folder: Path) -> Path:
        """No shell expands the ~ in a service's or a container's environment."""
        return folder.expanduser()

    @field_validator("public_url", "oidc_issuer")
    @classmethod
    def _is_private_in_transit(cls, url: str | None) -> str | None:
        if url is not None:
            parts = urlsplit(url)
            if not parts.hostname or parts.port == 0 or re.search(r"[?#\s]", url) or parts.username:
                raise ValueError("give an address such as https://example.edu/path, with no query")
            if parts.scheme != "https" and not (parts.scheme == "http" and parts.hostname in LOOPBACK):
                raise ValueError("it must start with https://, unless the host is localhost")
        return url

    @field_validator("public_url")
    @classmethod
    def _as_a_browser_spells_it(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url.rstrip("/"))
        if not re.fullmatch(r"(/[A-Za-z0-9_~-]+)*", parts.path):
            raise ValueError("its path may hold only letters, digits, -, _ and ~")
        if "[" in parts.netloc:  # Werkzeug cannot list one among the trusted hosts
            raise ValueError("give the host's name, not an IPv6 address")
        host = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
        return f"{parts.scheme}://{host}{parts.path}"

    @field_validator("database_url")
    @classmethod
    def _is_postgresql(cls, url: SecretStr | None) -> SecretStr | None:
        shape = r"postgres(ql)?://[^@/]+@[^@/]+/[^?]+(\?sslmode=(disable|prefer|verify-full))?"
        if url and not re.fullmatch(shape, url.get_secret_value()):
            raise ValueError(
                "write postgresql://USER:PASSWORD@HOST/DATABASE, with @ and / in the password as %40 and "
                "%2F, and at most ?sslmode=disable, prefer or verify-full"
            )
        return url

    @field_validator("broker_url")
    @classmethod
    def _is_redis(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not re.fullmatch(r"rediss?://([^@/]*@)?[^@/]+(/\d*)?(\?.*)?", url.get_secret_value()):
            raise ValueError("write redis://:PASSWORD@HOST/0, with @ and / in the password as %40 and %2F")
        return url

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        sign_in = ("oidc_issuer", "oidc_client_id", "oidc_client_secret", "secret_key", "public_url")
        needs = {
            "oidc_issuer": sign_in,
            "oidc_client_id": sign_in,
            "oidc_client_secret": sign_in,
            "oidc_require": sign_in,
            "database_url": ("public_url",),
            "broker_url": ("database_url",),
            "retention_days": ("public_url",),
        }
        for name, others in needs.items():
            if getattr(self, name) and (missing := [other for other in others if not getattr(self, other)]):
                wanted = ", ".join(_PREFIX + other.upper() for other in missing)
                raise ValueError(f"{_PREFIX}{name.upper()} needs {wanted} as well")
        if self.oidc_issuer and self.token:
            raise ValueError("Set COHORTLENS_OIDC_ISSUER or COHORTLENS_TOKEN, not both")
        if self.campus and not self.oidc_issuer and len(self.token or "") < _SHORTEST_SECRET:
            raise ValueError(
                "COHORTLENS_PUBLIC_URL needs sign-in: set COHORTLENS_OIDC_ISSUER, or else a COHORTLENS_TOKEN "
                f"of at least {_SHORTEST_SECRET} characters"
            )
        return self

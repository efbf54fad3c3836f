"""Settings, from `COHORTLENS_*` environment variables."""

from pathlib import Path
from typing import Self

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from core.errors import InputError


class Settings(BaseSettings):
    """See docs/running.md."""

    model_config = SettingsConfigDict(env_prefix="COHORTLENS_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("cohortlens", appauthor=False))
    token: SecretStr | None = None
    workers: int = Field(default=4, ge=1, le=64)
    warm_up: bool = True

    @classmethod
    def from_environment(cls) -> Self:
        """The settings, or an `InputError` that names the variable at fault."""
        try:
            return cls()
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(
                f"COHORTLENS_{fault['loc'][0]}".upper() + f" is wrong: {fault['msg']}."
            ) from None

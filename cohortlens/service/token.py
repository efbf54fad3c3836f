"""The token that opens the one workspace, where there is no sign-in provider."""

import secrets

from cohortlens.service.settings import Settings
from cohortlens.service.sqlite import make_private
from cohortlens.service.store import Store


def workspace_token(settings: Settings, store: Store) -> str:
    """The configured token, or one kept in the data folder so that links outlive a restart."""
    if settings.token:
        return settings.token.get_secret_value()
    path = settings.data_dir / "token"
    # The store's write lock makes processes that start together agree on one token.
    with store.exclusive():
        make_private(path)
        if not path.read_text().strip():
            path.write_text(secrets.token_urlsafe(24))
        return path.read_text().strip()

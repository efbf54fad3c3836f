"""Files arrive by a multipart route: `dcc.Upload` would hold a large one in memory five times over."""

import errno
import html

from flask import Flask, request
from werkzeug.exceptions import RequestEntityTooLarge

from cohortlens.pages.visit import FIRST_PAGE, class_path, workspace
from cohortlens.service.classes import File
from cohortlens.service.settings import Settings
from cohortlens.service.store import FULL
from core.errors import InputError
from core.gradebook.model import Gradebook


def upload_field(settings: Settings) -> str:
    """Dash has no file input. assets/upload.js opens this one, and refuses a large file before sending it."""
    return (
        f'<input id="file-picker" type="file" multiple hidden data-address="{settings.prefix}/upload" '
        f'data-limit="{settings.upload_mb * 1_000_000}" data-too-large="{html.escape(_too_large(settings))}">'
    )


def register(server: Flask, settings: Settings) -> None:
    @server.post("/upload")
    def upload() -> dict[str, str]:
        """Make a class of the files, or add them to one. Answers with an `address` or a `problem`."""
        request.max_content_length = settings.upload_mb * 1_000_000 + 100_000  # room for the form around them
        try:
            files = [File(file.filename or "Class", file.read()) for file in request.files.getlist("file")]
            return {"address": _store(files, request.form.get("class"))}
        except RequestEntityTooLarge:
            return {"problem": _too_large(settings)}
        except InputError as error:
            return {"problem": str(error)}
        except OSError as error:  # a large file passes through the temporary folder
            if error.errno in (errno.ENOSPC, errno.EFBIG):
                return {"problem": FULL}
            raise


def _too_large(settings: Settings) -> str:
    return (
        f"That is over the limit of {settings.upload_mb} MB for one upload. "
        "Export fewer students or items, or add the files one at a time."
    )


def _store(files: list[File], class_id: str | None) -> str:
    classes = workspace().classes
    if class_id:
        classes.add_files(class_id, files)
        return class_path(class_id, "data")
    class_id = classes.create(files)
    readable = isinstance(classes.contents(classes.get(class_id)[1]).outcome, Gradebook)
    return class_path(class_id, FIRST_PAGE if readable else "data")

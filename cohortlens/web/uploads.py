"""Files arrive by a multipart route: `dcc.Upload` would hold a large one in memory five times over."""

import html

from flask import Blueprint, request
from werkzeug.exceptions import RequestEntityTooLarge

from cohortlens.pages.visit import class_path, workspace
from cohortlens.service.classes import File
from core.errors import InputError
from core.gradebook.model import Gradebook
from core.limits import MAX_FILE_BYTES

_TOO_LARGE = (
    f"That is over the limit of {MAX_FILE_BYTES // 1_000_000} MB for one upload. "
    "Export fewer students or items, or add the files one at a time."
)
# Dash has no file input. assets/upload.js opens this one, and refuses a large file before sending it.
UPLOAD_FIELD = (
    f'<input id="file-picker" type="file" multiple hidden data-limit="{MAX_FILE_BYTES}" '
    f'data-too-large="{html.escape(_TOO_LARGE)}">'
)

uploads = Blueprint("uploads", __name__)


@uploads.post("/upload")
def upload() -> dict[str, str]:
    """Make a class of the files, or add them to one. Answers with the `address` to go to, or a `problem`."""
    request.max_content_length = MAX_FILE_BYTES + 100_000  # room for the form around them
    try:
        files = [File(file.filename or "Class", file.read()) for file in request.files.getlist("file")]
        return {"address": _store(files, request.form.get("class"))}
    except RequestEntityTooLarge:
        return {"problem": _TOO_LARGE}
    except InputError as error:
        return {"problem": str(error)}


def _store(files: list[File], class_id: str | None) -> str:
    classes = workspace().classes
    if class_id:
        classes.add_files(class_id, files)
        return class_path(class_id, "data")
    class_id = classes.create(files)
    readable = isinstance(classes.contents(classes.get(class_id)[1]).outcome, Gradebook)
    return class_path(class_id, "clusters" if readable else "data")

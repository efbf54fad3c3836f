"""The door through which pages, the command line and scripts run a method."""

from typing import Any

from core.blas import one_blas_thread
from core.gradebook.frames import from_frame
from core.gradebook.model import Gradebook
from core.progress import Listener, ignore
from core.registry import find_method
from core.results import Result


def analyse(data: Any, method: str, *, progress: Listener | None = None, **options: Any) -> Result:
    """Run `method` on a Gradebook, or on a DataFrame with a row a student and NaN for a blank.

    `progress` is called with a `Progress` as the work goes on, and cancels it by raising.
    Raises `InputError` if the data or an option cannot be used.
    """
    chosen = find_method(method)
    settings = chosen.options.parse(options)
    book = data if isinstance(data, Gradebook) else from_frame(data)
    with one_blas_thread():
        return chosen.run(book, settings, progress or ignore)

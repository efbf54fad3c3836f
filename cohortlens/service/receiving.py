"""Reading the files that a teacher drops in, before anything is stored."""

from collections.abc import Sequence
from dataclasses import dataclass

from cohortlens.service.contents import Contents, Source
from cohortlens.service.schema import Upload, new_id
from core.errors import InputError
from core.gradebook.choices import ChoiceNeededError, Choices
from core.gradebook.model import Gradebook
from core.gradebook.reading import interpret
from core.gradebook.workbook import Workbook


@dataclass(frozen=True)
class File:
    """What a teacher dropped in."""

    name: str
    data: bytes


def read_new(files: Sequence[File]) -> tuple[list[Source], list[Upload]]:
    """Refuses a file that cannot be read, unless an answer from the teacher may settle it."""
    if not files:
        raise InputError("No file arrived. Choose a file and try again.")
    sources, uploads = [], []
    for file in files:
        try:
            workbook = Workbook.open(file.data)
            outcome: Gradebook | InputError = _read_or_ask(workbook)
        except InputError as error:
            raise InputError(f"{file.name}: {error}") from None
        cells = workbook.dump()
        uploads.append(Upload(id=new_id(), filename=file.name[:255], size=len(cells), cells=cells))
        sources.append(Source(uploads[-1].id, uploads[-1].filename, Choices(), outcome))
    return sources, uploads


def _read_or_ask(workbook: Workbook) -> Gradebook | ChoiceNeededError:
    try:
        return interpret(workbook)
    except ChoiceNeededError as question:
        if question.options or (question.reading and question.reading.columns):
            return question.with_traceback(None)
        raise


def joinable(sources: Sequence[Source]) -> Contents:
    """Refuses files that each read well but cannot be joined."""
    contents = Contents(tuple(sources))
    if all(isinstance(source.outcome, Gradebook) for source in sources) and isinstance(
        contents.outcome, InputError
    ):
        raise contents.outcome
    return contents

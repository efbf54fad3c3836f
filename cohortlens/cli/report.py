"""`report`: the overview's findings as one file, without the dashboard."""

import argparse
from pathlib import Path
from typing import Any

from cohortlens.cli.files import add_file_flags, read_files, write_file
from core.errors import InputError


def report(arguments: list[str]) -> None:
    """Write the main findings about a class, with their charts, tables and methods."""
    parser = argparse.ArgumentParser(prog="cohortlens report", description=report.__doc__)
    add_file_flags(parser)
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT", help="a .html or .xlsx file"
    )
    parser.add_argument("--hide-names", action="store_true", help="name nobody, and describe no small group")
    many: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    parser.add_argument("--where", help="only some students, as in Section=Morning", **many)
    parser.add_argument("--topics", help="as in Algebra=Q1,Q2, or a file of items by skills", **many)
    parser.add_argument("--mastery", default="70", help="the mastery mark in percent (default: 70)")
    parser.add_argument("--seed", default="0", help="the same seed gives the same report (default: 0)")
    flags = parser.parse_args(arguments)

    from cohortlens.report.document import Report, check_kind
    from cohortlens.report.findings import QUESTIONS, Question
    from cohortlens.report.reteach import with_topic_file
    from core.gradebook.preparation import filter_rows
    from core.options import Options
    from core.results import Result

    check_kind(kind := flags.output.suffix.lstrip(".").lower())
    book = read_files(flags)
    values = with_topic_file(
        book, {name: getattr(flags, name) for name in ("where", "topics", "mastery", "seed")}
    )
    where = Options.parse({"where": flags.where, "seed": flags.seed}).where
    filter_rows(book, where)

    def answer(question: Question) -> Result | str:
        try:
            return question.answer(book, values)
        except InputError as error:
            if question.method == "reteach" and flags.topics:
                raise
            return str(error)

    outcomes = [(question, answer(question)) for question in QUESTIONS if question.applies(book)]
    made = Report(flags.file[0].stem, book, where, outcomes, {}, flags.hide_names)
    write_file(flags.output, made.file(kind), flags.file)

"""The report on a class: its findings as one HTML file without scripts, or as a workbook."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from html import escape, unescape
from importlib.resources import files
from typing import Any

import numpy as np

from cohortlens.report.findings import Question
from cohortlens.report.findings.finding import SMALLEST_GROUP, Finding, Source
from cohortlens.report.redaction import Redactor
from cohortlens.report.spreadsheets import as_xlsx
from components.chart import Chart
from components.glossary import terms_in
from components.names import filter_label, with_names_apart
from components.static_figure import as_svg
from components.tables import Column, fixed
from core.errors import InputError
from core.gradebook.model import Gradebook, counted
from core.gradebook.preparation import filter_rows
from core.results import Recipe, Result
from core.version import __version__

_MOST_ROWS, _FIRST_ROWS = 300, 20  # nobody reads a longer table on paper
_UNTITLED = "Report on a class"
_TEXT = re.compile(r"(?<=>)[^<]+")
_SMALL_COUNT = re.compile(rf"\b([1-{SMALLEST_GROUP - 1}]|one) students?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Report:
    """`outcomes` has each question's result, or the reason why it has none."""

    title: str
    book: Gradebook
    where: Mapping[str, Sequence[str]]
    outcomes: Sequence[tuple[Question, Result | str]]
    renames: Mapping[str, str]
    nameless: bool

    def file(self, kind: str) -> bytes:
        """As `html` or as `xlsx`."""
        check_kind(kind)
        if not self._findings:
            raise InputError(str(self.outcomes[0][1]))
        if self.nameless and (reason := why_not_nameless(self.book, self.where)):
            raise InputError(reason)
        return self._html().encode() if kind == "html" else self._workbook()

    @property
    def _title(self) -> str:
        """A class's name can point to a student in ways that no rule would recognise."""
        return _UNTITLED if self.nameless else self.title

    @cached_property
    def _students(self) -> int:
        return len(filter_rows(self.book, self.where))

    @cached_property
    def _findings(self) -> list[tuple[Question, Finding, Recipe]]:
        # A teacher's name for a cluster may well be that of a student in it.
        source = Source(with_names_apart(self.book), {} if self.nameless else self.renames, self.nameless)
        return [
            (question, question.find(source, outcome), outcome.recipe)
            for question, outcome in self.outcomes
            if isinstance(outcome, Result)
        ]

    @cached_property
    def _redact(self) -> Redactor:
        topics = (name for *_, recipe in self._findings for name, _ in recipe.options.get("topics", ()))
        return Redactor(self.book, [filter_label(self.where), *topics])

    def _about(self) -> str:
        book = self.book
        text = f"{book.source}: {counted(self._students, 'student')}, {counted(len(book.items), 'item')}."
        text += f" Only {filter_label(self.where)}." * bool(self.where)
        if self.nameless:
            text += f" This report names nobody, and describes no group of fewer than {SMALLEST_GROUP}."
        return text

    def _on_the_file(self) -> str:
        """The cautions about its reading, which may name students."""
        if self.nameless and self.book.cautions:
            return "There are notes on how the file was read, which only the report with names has."
        return " ".join(self.book.cautions)

    def _sayable(self, cautions: Sequence[str]) -> list[str]:
        return [text for text in cautions if not (self.nameless and _SMALL_COUNT.search(text))]

    def _methods(self) -> list[str]:
        """In paragraphs."""
        used = [" ".join([each.method, *self._sayable(each.small_print)]) for _, each, _ in self._findings]
        left_out = [
            f"Not answered: {question.words}" + ("" if self.nameless else f" {outcome}")
            for question, outcome in self.outcomes
            if isinstance(outcome, str)
        ]
        made = f"Made with Cohortlens {__version__} on {date.today():%Y-%m-%d}, from the recipes below."
        return [*used, *left_out, made]

    def _recipe(self, recipe: Recipe) -> str:
        values: dict[str, Any] = dict(vars(recipe))
        if self.nameless:
            # These hold keys, which are spelt in lower case, where a nickname cannot be told from a word.
            keyed = ("put_back", "items", "topics")
            values["options"] = {name: value for name, value in recipe.options.items() if name not in keyed}
            del values["reading"]  # it lists students and sheets, and is of no use without the file
        text = json.dumps(values, ensure_ascii=False)
        return self._redact.in_any_spelling(text) if self.nameless else text

    def _html(self) -> str:
        summary = "".join(
            f"<li><span>{escape(question.words)}</span> {escape(finding.title)}</li>"
            for question, finding, _ in self._findings
        )
        parts = [f"<h1>{escape(self._title)}</h1>", _paragraph(self._about(), "fine"), f"<ul>{summary}</ul>"]
        parts.append(_paragraph(self._on_the_file(), "caution"))
        for question, finding, _ in self._findings:
            parts += ["<section>", *self._section(question, finding), "</section>"]
        parts += ["<section><h2>Methods</h2>", *map(_paragraph, self._methods())]
        terms = terms_in(re.sub(r"<[^>]*>", " ", "".join(parts)))
        parts += [f"<pre>{escape(self._recipe(recipe), quote=False)}</pre>" for *_, recipe in self._findings]
        entries = "".join(f"<dt>{escape(term.name)}</dt><dd>{escape(term.meaning)}</dd>" for term in terms)
        parts.append(f"</section><section><h2>Terms</h2><dl>{entries}</dl></section>")
        page = f"<title>{escape(self._title)}</title></head><body><main>{''.join(parts)}</main></body></html>"
        if self.nameless:
            page = _TEXT.sub(lambda text: escape(self._redact(unescape(text[0])), quote=False), page)
        style = files(__package__).joinpath("document.css").read_text("utf-8")
        return (
            '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">'
            f'<meta name="viewport" content="width=device-width"><style>{style}</style>{page}'
        )

    def _section(self, question: Question, finding: Finding) -> Iterator[str]:
        yield f"<header>{_paragraph(question.words, 'question')}<h2>{escape(finding.title)}</h2>"
        yield f"{_paragraph(finding.explanation)}</header>"
        if cautions := self._sayable(finding.plain_cautions):
            yield _paragraph(" ".join(cautions), "caution")
        for title, chart in {"": finding.chart, **finding.figures()}.items():
            if chart:
                yield _figure(title, chart, title or question.words)
        for title, columns in finding.tables().items():
            if len(columns[0].values):
                yield _table(title, columns)

    def _workbook(self) -> bytes:
        findings = self._findings
        file = f"{self._about()} {self._on_the_file()}".strip()
        about = {"Class": self._title, "File": file, "Methods": " ".join(self._methods())}
        about |= {f"Recipe: {question.words}": self._recipe(recipe) for question, _, recipe in findings}
        sheets: dict[str, Sequence[Column]] = {
            "Findings": [
                Column("Question", [question.words for question, *_ in findings]),
                Column("Finding", [finding.title for _, finding, _ in findings]),
                Column("Explanation", [finding.explanation for _, finding, _ in findings]),
                Column("Cautions", [" ".join(self._sayable(finding.cautions)) for _, finding, _ in findings]),
            ]
        }
        for _, finding, _ in findings:
            for title, chart in finding.figures().items():
                if chart and chart.body:
                    cells = zip(chart.head, *chart.body, strict=True)
                    sheets[title] = [Column(head, list(map(str, rest))) for head, *rest in cells]
            sheets |= {title: table for title, table in finding.tables().items() if len(table[0].values)}
        sheets["About"] = [Column("About", list(about)), Column("Value", list(about.values()))]
        if self.nameless:
            sheets = {title: list(map(self._redact.column, columns)) for title, columns in sheets.items()}
        return as_xlsx(sheets)


def why_not_nameless(book: Gradebook, where: Mapping[str, Sequence[str]]) -> str:
    """Empty if these students can have a report without names."""
    students = len(filter_rows(book, where))
    if students < SMALLEST_GROUP:
        return (
            f"A report without names needs at least {SMALLEST_GROUP} students, or its figures would give "
            "them away. Choose more students."
        )
    if 0 < len(book.students) - students < SMALLEST_GROUP:
        return (
            f"The filter leaves out fewer than {SMALLEST_GROUP} students, whose marks could be worked out "
            "from a report without names and the whole class's. Clear the filter, or narrow it."
        )
    return ""


def check_kind(kind: str) -> None:
    """Refuse a file ending that is not a report's."""
    if kind not in ("html", "xlsx"):
        raise InputError(f"A report cannot be written as “{kind}”. End the name in .html or .xlsx.")


def _paragraph(text: str, look: str = "") -> str:
    return f'<p class="{look}">{escape(text)}</p>' if text else ""


def _figure(title: str, chart: Chart, description: str) -> str:
    heading = f"<h3>{escape(title)}</h3>" if title else ""
    picture = as_svg(chart.figure, description, min(chart.height, 880))
    return f"<figure>{heading}{_paragraph(chart.sentence, 'fine')}{picture}</figure>"


def _table(title: str, columns: Sequence[Column]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        looks = (' class="number"' * column.is_numeric for column in columns)
        tags = (f"<{tag}{look}>{escape(cell)}</{tag}>" for look, cell in zip(looks, cells, strict=True))
        return f"<tr>{''.join(tags)}</tr>"

    count = len(columns[0].values)
    printed = count if count <= _MOST_ROWS else _FIRST_ROWS
    head = line("th", [column.heading for column in columns])
    texts = [
        [fixed(value) for value in np.asarray(column.values)[:printed]]
        if column.is_numeric and np.mod(column.values, 1).any()
        else [column.cell(row) for row in range(printed)]
        for column in columns
    ]
    body = "".join(line("td", cells) for cells in zip(*texts, strict=True))
    rest = f"The first {printed} of {count:,} rows. The workbook has all." * (printed < count)
    table = f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"
    return f"<h3>{escape(title)}</h3>{_paragraph(rest, 'fine')}{table}"

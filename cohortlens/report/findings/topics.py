"""Who needs which topic."""

from cohortlens.report.findings.finding import SMALLEST_GROUP, Finding, Source
from cohortlens.report.spreadsheets import Sheets
from components.bars import bar_chart
from components.blocks.wording import ORIGINS, needs_text
from components.names import some_students
from components.tables import Column
from core.coclustering.reteach_result import Reteach
from core.gradebook.text import quoted

_MOST_BARS, _MOST_LINES, _MOST_NAMES = 8, 2, 16
_LONGEST_LIST = 60  # students; a longer one is looked up by student, not read


def find(source: Source, result: Reteach) -> Finding:
    """It gives no averages: those of the items leave out students who were set aside, and these would not."""
    least = SMALLEST_GROUP if source.nameless else 1
    order = [topic for topic in result.by_need if result.assessed[topic] >= least]
    names = {topic: result.topics[topic].name for topic in order}
    counts = {topic: source.count(result.needing[topic], result.assessed[topic]) for topic in order}
    noun, below = result.noun.title(), f"Students below {result.mark}"
    method = f"Each student's points in each {result.noun} were set against a mastery mark of {result.mark}."

    def who(topic: int, most: int) -> str:
        return some_students(source.book, result.rows[result.listed(topic)].tolist(), most)

    def tables() -> Sheets:
        columns = [Column(noun, list(names.values())), Column(below, list(counts.values()))]
        if result.origin != "items":
            columns.insert(1, Column("Items", [quoted(result.topics[topic].items, 8) for topic in order]))
        if source.nameless:
            return {"Reteach lists": columns}
        if result.needing.max() <= _LONGEST_LIST:
            return {"Reteach lists": [*columns, Column("Who", [who(at, _LONGEST_LIST) for at in order])]}
        needs = Column("Needs again", [needs_text(result, row) for row in result.needs])
        students = Column("Student", source.book.students).at(result.rows)
        return {"Reteach lists": columns, "Who needs what": [students, needs]}

    top = [topic for topic in order if counts[topic][0].isdigit()][:_MOST_BARS]
    texts = [f"{counts[topic]} of {result.assessed[topic]:,}" for topic in top]
    values = result.needing[top].tolist()
    chart = bar_chart([names[topic] for topic in top], values, texts, below, noun, len(result.rows))
    headline, origin = result.headline, ORIGINS[result.origin]
    if source.nameless:
        if result.needing.any() and not result.whole_class.any():
            headline = f"No {result.noun} needs reteaching to the whole class"
        explanation = "" if result.origin == "items" else origin
        return Finding(headline, explanation, method, chart if top else None, tables=tables)

    # Where most of the class needs a topic, a list of names adds nothing.
    few = [topic for topic in order if 0 < result.needing[topic] <= _LONGEST_LIST]
    few = [topic for topic in few if not result.whole_class[topic]]
    return Finding(
        headline,
        f"{result.explanation} {origin}",
        method,
        chart if top else None,
        [(f"Below {result.mark} on {names[topic]}", who(topic, _MOST_NAMES)) for topic in few[:_MOST_LINES]],
        result.cautions,
        tables=tables,
    )

"""Who needs which topic."""

from cohortlens.report.findings.finding import SMALLEST_GROUP, Finding, Source
from cohortlens.report.spreadsheets import Sheets
from components.bars import bar_chart
from components.blocks.wording import origin_text
from components.tables import Column, percent
from core.coclustering.reteach_result import Reteach
from core.factors.words import listed

_MOST_BARS, _MOST_LINES, _MOST_NAMES = 8, 2, 12


def find(source: Source, result: Reteach) -> Finding:
    least = SMALLEST_GROUP if source.nameless else 1
    order = [topic for topic in result.by_need if result.assessed[topic] >= least]
    names = [result.topics[topic].name for topic in order]
    counts = [source.count(result.needing[topic], result.assessed[topic]) for topic in order]
    averages = [result.shares[result.possible[:, topic] > 0, topic].mean() for topic in order]
    below = f"Students below {result.mark}"
    method = f"Each student's points in each topic were set against a mastery mark of {result.mark}."

    def tables() -> Sheets:
        columns = [
            Column("Topic", names),
            Column("Items", [listed(result.topics[topic].items, 8) for topic in order]),
            Column("Class average", list(map(percent, averages))),
            Column(below, counts),
        ]
        if not source.nameless:
            columns.append(Column("Who", [who(topic, 2_000) for topic in order]))
        return {"Reteach lists": columns}

    def who(topic: int, most: int) -> str:
        return source.names(result.rows[result.listed(topic)].tolist(), most)

    if source.nameless:
        headline = result.headline
        if result.needing.any() and not result.whole_class.any():
            headline = "No topic needs reteaching to the whole class"
        texts = list(map(percent, averages[:_MOST_BARS]))
        chart = bar_chart(names[:_MOST_BARS], averages[:_MOST_BARS], texts, "Class average", "Topic", 1)
        return Finding(headline, origin_text(result), method, chart if order else None, tables=tables)

    top = order[:_MOST_BARS]
    texts = [f"{result.needing[topic]:,} of {result.assessed[topic]:,}" for topic in top]
    chart = bar_chart(
        names[: len(top)], result.needing[top].tolist(), texts, below, "Topic", len(result.rows)
    )
    # Where most of the class needs a topic, a list of names adds nothing.
    few = [topic for topic in order if result.needing[topic] and not result.whole_class[topic]]
    lines = [(result.topics[topic].name, who(topic, _MOST_NAMES)) for topic in few[:_MOST_LINES]]
    if result.origin == "suggested":  # their names are only numbers
        lines = [(result.topics[topic].name, listed(result.topics[topic].items, 5)) for topic in top[:4]]
    return Finding(
        result.headline,
        f"{result.explanation} {origin_text(result)}",
        method,
        chart if order else None,
        lines,
        result.cautions,
        tables=tables,
    )

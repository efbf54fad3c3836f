"""The usual categories in each cluster of k-prototypes."""

from dash import html
from dash.development.base_component import Component

from components.clustering.view import View
from components.controls import card, small_table
from components.tables import Column, percent
from core.agreement import crosstab
from core.clustering.kprototypes import KPrototypesOptions
from core.clustering.kprototypes.columns import categories_of


def cards(view: View) -> list[Component]:
    columns = _modes(view)
    if not len(columns[0].values):
        return []
    sentence = html.P("The most usual value in each, and the share who have it.", className="sentence")
    rows = list(zip(*(column.values for column in columns), strict=True))
    return [card("Categories", sentence, small_table([column.heading for column in columns], rows))]


def sheets(view: View) -> dict[str, list[Column]]:
    return {"Categories": _modes(view)}


def _modes(view: View) -> list[Column]:
    exploration, options = view.exploration, view.exploration.options
    assert isinstance(options, KPrototypesOptions)
    categories = categories_of(exploration.book, exploration.prepared, options.attributes)
    tables = [crosstab(exploration.labels, category.codes) for category in categories]

    def usual(cluster: int) -> list[str]:
        return [
            f"{category.values[row.argmax()]} ({percent(row.max() / row.sum())})" if row.any() else "–"
            for category, row in zip(categories, (table[cluster] for table in tables), strict=True)
        ]

    return [
        Column("Column", [category.name for category in categories]),
        *(Column(name, usual(cluster)) for cluster, name in enumerate(view.names)),
    ]

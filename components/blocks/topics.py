"""The class's topics, and quick ways to get some. Buttons put their wish in the store `topic-wish`."""

from collections.abc import Mapping, Sequence

from dash import html
from dash.development.base_component import Component

from components.controls import action, button, line, named
from components.names import some_of
from core.coclustering.topics import Topics
from core.gradebook.model import Gradebook, counted, shortened


def topic_lines(book: Gradebook, topics: Topics) -> list[Component]:
    """Each topic with its items, and then the items that have none."""
    names = {item.key: item.name for item in book.items}
    lines = [
        line(
            topic,
            some_of([names[key] for key in keys]),
            *(
                button(
                    verb,
                    "subtle",
                    **named(f"{verb} {topic}"),
                    **action("topic-wish", do=verb.lower(), topic=topic),
                )
                for verb in ("Change", "Remove")
            ),
        )
        for topic, keys in topics.items()
    ]
    tagged = {key for keys in topics.values() for key in keys}
    if topics and (loose := [name for key, name in names.items() if key not in tagged]):
        lines.append(line(html.Em("In no topic"), some_of(loose)))
    return lines


def offer(title: str, source: str, topics: Mapping[str, Sequence[str]], detail: str = "") -> Component:
    """Topics that one click puts in place."""
    sizes = [
        f"{shortened(name, 30)} ({len(keys)})" if len(keys) > 1 else name for name, keys in topics.items()
    ]
    use = button(
        f"Use {counted(len(topics), 'topic')}",
        **named(f"Use {counted(len(topics), 'topic')}: {title}"),
        **action("topic-wish", do="use", source=source),
    )
    return line(title, detail or some_of(sizes), use)

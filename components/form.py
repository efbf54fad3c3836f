"""A method's form, made from its declared options."""

from collections.abc import Mapping, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, html
from dash.development.base_component import Component

from components.controls import Part, fold, named
from core.errors import InputError
from core.gradebook.model import Item
from core.limits import MAX_K
from core.method import Method
from core.options import Options

FORM_INPUTS = [Input({"option": ALL, "part": ALL}, "value"), Input({"switch": ALL}, "checked")]
ITEM_PICKER = {"option": "items", "part": "items"}
_MORE = "More settings"
_TYPING_MS = 300
_PROMINENT = ("items", "range", "prominent")
_ELSEWHERE = ("hidden", "pairs", "filter")


def method_form(
    methods: Sequence[Method],
    method: Method,
    options: Options,
    items: Sequence[Item],
    attributes: Sequence[str] = (),
) -> Component:
    """The algorithm, the items and the ranges in view, and the other options folded away."""
    choice = [{"value": each.name, "label": each.title} for each in methods]
    prominent: list[Component] = [
        dmc.Select(
            id="method",
            label="Algorithm",
            data=choice,
            value=method.name,
            allowDeselect=False,
            w=280,
            maxDropdownHeight=420,
            display="none" if len(methods) == 1 else None,
        )
    ]
    folded: list[Component] = []
    for name, schema in method.options.model_json_schema()["properties"].items():
        control = schema.get("control")
        if control not in _ELSEWHERE:
            field = _field(name, schema, getattr(options, name), items, attributes)
            (prominent if control in _PROMINENT else folded).append(field)
    rest = [html.P(method.summary, className="sentence"), html.Div(folded, className="fields")]
    # Drawn only once it is opened, so that another method comes sooner. A lone method's page may set a field
    # before then, which would not show.
    more = Part("Fold", title=_MORE, children=rest) if len(methods) > 1 else fold(_MORE, *rest)
    return html.Div([html.Div(prominent, className="fields"), more])


def form_values(fields: Sequence[Mapping[str, Any]], items: Sequence[Item]) -> dict[str, Any]:
    """Options from the entries of `ctx.inputs_list` that `FORM_INPUTS` gave."""
    values: dict[str, Any] = {}
    for field in fields:
        names, value = field["id"], field.get("value")
        name = names.get("option") or names["switch"]
        if names.get("part") == "to":
            value = f"{values[name]}..{value}"
        elif names.get("part") == "items":
            chosen = set(value or ())
            value = [item.key for item in items if item.key in chosen]
            if not value:
                raise InputError("No item is ticked. Choose at least one.")
            value = None if len(value) == len(items) else value
        elif names.get("part") == "attributes":
            value = value or None
        values[name] = value
    return values


def _field(
    name: str, schema: Mapping[str, Any], value: Any, items: Sequence[Item], attributes: Sequence[str]
) -> Component:
    def identity(part: str = "whole") -> dict[str, str]:
        return {"option": name, "part": part}

    words = {"label": schema["title"], "description": schema["description"]}
    if schema.get("control") == "prominent":
        del words["description"]
    below: dict[str, Any] = {"inputWrapperOrder": ["label", "input", "description"]}
    if schema.get("control") == "items":
        return _group(schema["title"], [_item_picker(items, value)], "items-field")
    if schema.get("control") == "range":
        low, high = (
            _number(
                identity(end),
                k,
                min=1,
                max=schema.get("maximum", MAX_K),
                w=76,
                **named(f"{schema['title']}: {end}"),
            )
            for end, k in (("from", value[0]), ("to", value[-1]))
        )
        return _group(f"{schema['title']} to try", [low, html.Span("to"), high], "range-field")
    if schema.get("control") == "attributes":
        return dmc.MultiSelect(
            id=identity("attributes"),
            data=list(attributes),
            value=list(value or ()),
            placeholder="Automatic",
            **words,
            **below,
        )
    if "enum" in schema:
        data = [{"value": key, "label": (schema.get("labels") or {}).get(key, key)} for key in schema["enum"]]
        return dmc.Select(id=identity(), data=data, value=value, allowDeselect=False, **words, **below)
    if schema["type"] == "boolean":
        return dmc.Switch(id={"switch": name}, checked=value, **words)
    limits = {"min": schema.get("minimum"), "max": schema.get("maximum")}
    limits = {end: limit for end, limit in limits.items() if limit is not None}
    return _number(identity(), value, decimals=schema["type"] == "number", **limits, **words, **below)


def _item_picker(items: Sequence[Item], chosen: Sequence[str] | None) -> Component:
    keys = [item.key for item in items if chosen is None or item.key in chosen]
    options = [{"value": item.key, "label": item.name} for item in items]
    return Part("ItemPicker", id=ITEM_PICKER, options=options, value=keys)


def _number(identity: dict[str, str], value: float, decimals: bool = False, **properties: Any) -> Component:
    return dmc.NumberInput(id=identity, value=value, allowDecimal=decimals, debounce=_TYPING_MS, **properties)


def _group(title: str, controls: list[Any], look: str) -> Component:
    return html.Fieldset([html.Legend(title), html.Div(controls, className="row")], className=look)

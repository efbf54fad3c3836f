"""Saving a recipe under a name, running it on another class, and downloading it."""

import dash_mantine_components as dmc
from dash import Dash, State, html, set_props
from dash.development.base_component import Component

from cohortlens.pages.analysis import Data
from cohortlens.pages.compare.columns import LONG_LIST, visit_of
from cohortlens.pages.visit import (
    Visit,
    address,
    class_path,
    go_to,
    names_hidden,
    on_action,
    options_in_sight,
    workspace,
)
from cohortlens.service.schema import Recipe
from cohortlens.service.store import found
from components.controls import action, button, card, line, link_button, named, notice, static
from core.classroom.recipes import described, fitted
from core.registry import find_method

_MOST_OFFERED = 40
# The page of each method that is not on Clusters.
_PAGES = dict.fromkeys(("factors", "items", "cfa", "lcfa", "epca"), "factors") | {
    "cocluster": "blocks",
    "reteach": "blocks",
    "sia": "implications",
    "guided": "compare",
    "teams": "teams",
}


def recipes_card(visit: Visit, usual: str) -> Component:
    """`usual` is the analysis that is offered first."""
    listed = sorted(workspace().analyses.listed(visit.group.id), key=lambda entry: entry[0].id != usual)
    choices: dict[str, dict[str, str]] = {}
    for analysis, recipe in listed[:_MOST_OFFERED]:
        label = described(find_method(recipe.method), options_in_sight(recipe))
        choices.setdefault(recipe.id, {"value": analysis.id, "label": label})
    form = [
        dmc.Select(
            id="recipe-analysis",
            data=list(choices.values()),
            value=usual,
            allowDeselect=False,
            size="xs",
            w=340,
            **LONG_LIST,
            **named("The analysis whose recipe to save"),
        ),
        dmc.TextInput(
            id="recipe-name", placeholder="A name for it", size="xs", **named("Name of the recipe")
        ),
        button("Save", **action("recipe-command", do="save")),
    ]
    return card(
        "Recipes",
        html.P(
            "A recipe is a method with its settings. Save one, and run it here on any later upload.",
            className="sentence",
        ),
        html.Div(form, className="row"),
        html.Div(id="recipe-error"),
        html.Ul(_lines(visit), id="recipes", className="lines"),
    )


def register(app: Dash) -> None:
    states = State("place", "data"), State("recipe-analysis", "value"), State("recipe-name", "value")
    on_action(app, "recipe-command", *states)(_command)


def _lines(visit: Visit) -> Component | None:
    def entry(recipe: Recipe) -> Component:
        detail = described(find_method(recipe.method), options_in_sight(recipe))
        _, lacking = fitted(recipe.options | ({"where": {}} if names_hidden() else {}), visit.contents.book)
        if lacking:
            detail += f". Not in this class, and so passed over: {', '.join(lacking)}."
        return line(
            recipe.name,
            detail,
            button("Run on this class", **action("recipe-command", do="run", recipe=recipe.id)),
            link_button("Download", address(f"/analyses/{_analysis_of(recipe)}/recipe.json"), download=""),
            button("Forget", "subtle", **action("recipe-command", do="forget", recipe=recipe.id)),
        )

    entries = [entry(recipe) for recipe in workspace().analyses.saved_recipes()]
    return static(entries or None)


def _command(command: Data, place: Data, analysis_id: str | None, name: str | None) -> None:
    analyses, visit, error = workspace().analyses, visit_of(place["class"]), None
    if command["do"] == "run":
        recipe = _saved(command["recipe"])
        options = find_method(recipe.method).parse_known(fitted(recipe.options, visit.contents.book)[0])
        started = analyses.submit(visit.revision, recipe.method, options)
        go_to(class_path(visit.group.id, _PAGES.get(recipe.method, "clusters"), analysis=started))
    elif command["do"] == "forget":
        analyses.save_recipe(_analysis_of(_saved(command["recipe"])), "")
    elif analysis_id and name and name.strip():
        analyses.save_recipe(analysis_id, name)
        set_props("recipe-name", {"value": ""})
    else:
        error = notice("Give the recipe a name first.", tone="error")
    set_props("recipe-error", {"children": error})
    set_props("recipes", {"children": _lines(visit)})


def _saved(recipe_id: str) -> Recipe:
    return found(next((each for each in workspace().analyses.saved_recipes() if each.id == recipe_id), None))


def _analysis_of(recipe: Recipe) -> str:
    listed = workspace().analyses.listed(recipe.class_id)
    return found(next((analysis for analysis, each in listed if each.id == recipe.id), None)).id

"""Confirmatory factor analysis: does a stated model of the items fit the marks?"""

import csv
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator

from core.factors.confirmatory.result import Confirmation
from core.gradebook.frames import from_frame
from core.method import PipelineMethod
from core.options import Names, UnweightedOptions, option
from core.progress import ignore


def _listed(items: Any) -> list[str]:
    """From a list, or from text with commas, where a name that has a comma is put in double quotes."""
    if isinstance(items, str):
        return [name.strip() for row in csv.reader(items.splitlines(), skipinitialspace=True) for name in row]
    if not isinstance(items, Iterable):
        raise ValueError("give a list of items, as in x1,x2,x3")
    return [str(name) for name in items]


def _parse_model(value: Any) -> list[tuple[str, list[str]]]:
    """From `{"visual": ["x1", "x2"]}`, `["visual=x1,x2"]` or pairs of a name and its items."""
    if isinstance(value, Mapping):
        value = value.items()
    elif isinstance(value, str):
        value = value.strip().splitlines()
    factors: dict[str, list[str]] = {}
    for entry in value if isinstance(value, Iterable) else [None]:
        parts = entry.split("=", 1) if isinstance(entry, str) else entry
        if not isinstance(parts, list | tuple) or len(parts) != 2 or not str(parts[0]).strip():
            raise ValueError("give each factor a name and its items, as in visual=x1,x2,x3")
        name = str(parts[0]).strip()
        if name in factors:
            raise ValueError(f"two factors are called “{name}”, so rename one")
        factors[name] = list(dict.fromkeys(filter(None, _listed(parts[1]))))
        if not factors[name]:
            raise ValueError(f"the factor “{name}” has no items, so give it some or leave it out")
    return list(factors.items())


def _parse_pairs(value: Any) -> list[list[str]]:
    pairs = [_listed(pair) for pair in (value if isinstance(value, list | tuple) else [value])]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError("give pairs of items, as in x7,x8")
    return pairs


class CFAOptions(UnweightedOptions):
    """The model is kept as pairs, since a stored mapping would lose the order of its factors."""

    model: Annotated[tuple[tuple[str, tuple[str, ...]], ...], BeforeValidator(_parse_model)] = option(
        (), "Model", "Each factor with its items, by name or key, as in visual=x1,x2,x3.", control="hidden"
    )
    linked: Annotated[tuple[tuple[str, str], ...], BeforeValidator(_parse_pairs)] = option(
        (), "Linked items", "Pairs that share something beyond their factors, as in x7,x8.", control="hidden"
    )
    same_data: bool = option(
        False,
        "Chosen on these marks",
        "The model was chosen or changed after looking at these same marks.",
        control="hidden",
    )
    blanks: Literal["fiml", "listwise"] = option(
        "fiml",
        "Blanks",
        "What to do with students who lack some marks.",
        labels={"fiml": "Use every mark (full-information ML)", "listwise": "Leave those students out"},
    )
    checks: bool = option(True, "Check the result", "Compare the model with one general factor.")
    items: Names | None = option(None, "Items", "Not used: the model names its items.", control="hidden")


@dataclass(frozen=True, kw_only=True)
class _Confirmatory(PipelineMethod):
    def rehearse(self) -> None:
        generator = np.random.default_rng(0)
        book = from_frame(generator.normal(size=(40, 4)) + generator.normal(size=(40, 1)))
        self.run(book, CFAOptions.parse({"model": {"All": [item.key for item in book.items]}}), ignore)


CFA = _Confirmatory(
    name="cfa",
    title="Confirmatory factor analysis",
    summary="Tests whether the marks bear out your own idea of which items measure the same thing.",
    options=CFAOptions,
    result=Confirmation,
    pipeline="core.factors.confirmatory.pipeline:confirm",
    version=2,
)

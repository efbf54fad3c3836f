"""The result of a Statistical Implicative Analysis."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from core.arrays import Floats, Mask
from core.implication.pairs import Measure, Pairs
from core.implication.rules import THRESHOLDS, Rules, Sieve, sift
from core.implication.tree import Level, Tree
from core.implication.wording import finding
from core.results import Array, Result, SetAside, plain

Kind = Literal["binary", "pass", "graded", "band", "fuzzy", "category"]
TREES = ("cohesion", "similarity")
_NEARLY_ALL = 0.8


@dataclass(frozen=True)
class Variable:
    """An item, or one of its bands or categories. `name` is unique, and `label` is for the eye.

    `item` is the item's key. `phrase` completes "students who ...".
    """

    name: str
    label: str
    item: str
    kind: Kind
    phrase: str

    @property
    def binary(self) -> bool:
        return self.kind not in ("graded", "fuzzy")


@dataclass(frozen=True, eq=False)
class LookAlikes:
    """The measure and the confidence of each possible rule in some simulated `classes`."""

    classes: int
    strengths: Array
    confidences: Array

    def rules(self, sieve: Sieve) -> float:
        """How many such a class has on average."""
        return float(sieve.passes(self.strengths, self.confidences).sum() / self.classes)


@dataclass(frozen=True, eq=False)
class Checks:
    """The comparison with one general ability, fitted to so many `students`, and with chance.

    `excess` is the z-score of each pair's link beyond ability, NaN where it cannot be tested, and `linked`
    marks those that stand after Benjamini-Hochberg. `explained_by` indexes the one of `attributes` that
    accounts for such a link, or is -1.
    """

    students: int
    excess: Array
    linked: Array
    explained_by: Array
    attributes: tuple[str, ...]
    one_ability: LookAlikes
    shuffled: LookAlikes

    @property
    def beyond(self) -> Mask:
        return np.asarray(self.linked & (self.explained_by < 0))


@dataclass(frozen=True, eq=False)
class Risks:
    """For contribution and then typicality: each level's optimal group size, and each category's risk."""

    sizes: Array
    risks: Array


@dataclass(frozen=True, eq=False, kw_only=True)
class Implications(Result):
    """Matrices follow the order of `variables`. `trees`, `deficits` and `risks` are keyed by `TREES`.

    `deficits` holds ln(-ln value) for each pair. `pass_mark` is None if no item needed one.
    `categories` are the supplementary variables, without which there are no `risks`.
    """

    students: int
    blanks: int
    variables: tuple[Variable, ...]
    means: Array
    pairs: Pairs
    deficits: dict[str, Array]
    trees: dict[str, Tree]
    pass_mark: float | None
    categories: tuple[str, ...]
    risks: dict[str, Risks]
    set_aside: tuple[SetAside, ...]
    checks: Checks | None = None

    @property
    def measure(self) -> Measure:
        name: Measure = self.recipe.options["measure"]
        return name

    @cached_property
    def log_shortfall(self) -> Floats:
        """The log of 1 minus the chosen measure of every rule."""
        return self.pairs.log_shortfall(self.measure)

    @cached_property
    def strength(self) -> Floats:
        """The chosen measure of every rule."""
        return self.pairs.measure(self.measure)

    @property
    def whole_items(self) -> bool:
        """Whether every variable is success at an item, unlike a band or a category."""
        return all(variable.kind in ("binary", "pass", "graded") for variable in self.variables)

    @property
    def sieve(self) -> Sieve:
        """What the recipe asks of a rule."""
        return Sieve(self.recipe.options["threshold"], self.recipe.options["confidence"])

    def rules(self, sieve: Sieve | None = None) -> Rules:
        """Those beyond ability first, and then from the strongest down."""
        return sift(self, sieve or self.sieve)

    @cached_property
    def saturated(self) -> bool:
        """Whether nearly all rules pass the highest usual threshold, as intensities do in a large class."""
        rules = self.rules()
        surest = self.strength[rules.premises, rules.conclusions] > THRESHOLDS[0]
        return bool(surest.sum() > _NEARLY_ALL * len(rules))

    def finding(self) -> str:
        """One sentence for a teacher."""
        return finding(self)

    def values(self, tree: str) -> Floats:
        """The cohesion or similarity of every pair."""
        return np.asarray(np.exp(-np.exp(self.deficits[tree])))

    def closeness(self, tree: str) -> Floats:
        """What a student who is typical of a pair in this tree would score on it."""
        return self.strength if tree == "cohesion" else self.values(tree)

    def findings(self) -> dict[str, Any]:
        pairs, checks = self.pairs, self.checks
        matrices = {
            "intensity": pairs.measure("intensity"),
            "entropic": pairs.measure("entropic"),
            "implifiance": pairs.measure("implifiance"),
            "confidence": pairs.confidence,
            "index": pairs.index,
            "log_tail": pairs.log_tail,
            **{tree: self.values(tree) for tree in TREES},
        }
        diagonal = np.eye(len(self.variables), dtype=np.bool_)
        return {
            "finding": self.finding(),
            "students": self.students,
            "variables": [variable.name for variable in self.variables],
            "item_keys": [variable.item for variable in self.variables],
            "kinds": [variable.kind for variable in self.variables],
            "means": plain(self.means),
            "pass_mark": self.pass_mark,
            **{name: plain(np.where(diagonal, np.nan, values)) for name, values in matrices.items()},
            **{f"{tree}_tree": self._levels(tree) for tree in TREES},
            "ultrametric": plain(self.trees["cohesion"].ultrametric()),
            "rules": self._rules(),
            "rules_by_ability": checks and checks.one_ability.rules(self.sieve),
            "rules_by_chance": checks and checks.shuffled.rules(self.sieve),
            "supplementary": list(self.categories),
            "set_aside": [dict(vars(entry)) for entry in self.set_aside],
        }

    def _names(self, variables: Any) -> list[str]:
        return [self.variables[variable].name for variable in variables]

    def _rules(self) -> list[dict[str, Any]]:
        rules, pairs = self.rules(), self.pairs
        at = rules.premises, rules.conclusions
        columns = {
            "premise": self._names(rules.premises),
            "conclusion": self._names(rules.conclusions),
            "value": plain(self.strength[at]),
            "confidence": plain(pairs.confidence[at]),
            "students": plain(pairs.students[at].astype(np.int64)),
            "counter_examples": plain(pairs.counter_examples[at]),
            "transitive": plain(rules.transitive),
            "beyond_ability": plain(rules.beyond) if self.checks else [None] * len(rules),
            "explained_by": [self.explained_by(*pair) for pair in zip(*at, strict=True)],
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def explained_by(self, premise: int, conclusion: int) -> str | None:
        """The attribute that accounts for a link which ability does not."""
        attribute = self.checks.explained_by[premise, conclusion] if self.checks else -1
        return self.checks.attributes[attribute] if self.checks and attribute >= 0 else None

    def _levels(self, name: str) -> list[dict[str, Any]]:
        tree, entries = self.trees[name], []
        for number, level in enumerate(tree.levels):
            left, right = map(self._names, tree.sides(level))
            entry = {
                "members": left + right,
                "left": left,
                "right": right,
                "value": level.value,
                "height": level.height,
                "significant": level.significant,
                "statistic": level.statistic,
                "equivalence": level.equivalence,
                "tied": level.tied,
                "generic_pair": self._names(level.generic),
            }
            if name == "cohesion":
                entry["implication"] = self.class_implication(level)
            if risks := self.risks.get(name):
                for at, role in enumerate(("contribution", "typicality")):
                    entry[role] = {
                        "optimal_group_size": int(risks.sizes[number, at]),
                        "risk": dict(zip(self.categories, plain(risks.risks[number, at]), strict=True)),
                    }
            entries.append(entry)
        return entries

    def class_implication(self, level: Level) -> float:
        """How strongly the first class of a level of the cohesion tree implies the second."""
        cohesions = [
            each.value
            for each in self.trees["cohesion"].levels
            if (each.start, each.end) in ((level.start, level.middle), (level.middle, level.end))
        ]
        pairs = (level.middle - level.start) * (level.end - level.middle)
        return float(self.strength[level.generic] ** pairs * np.sqrt(np.prod(cohesions)))

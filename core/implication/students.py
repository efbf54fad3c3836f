"""The students behind a result's rules. A result holds none of their marks, so they are encoded again."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from core.arrays import Floats, Ints
from core.gradebook.model import Gradebook
from core.implication.method import ImplicationOptions
from core.implication.result import Implications
from core.implication.supplementary import Role, categories_of, roles
from core.implication.tree import Level
from core.implication.variables import encode


class Students:
    """Students are numbered as in `rows`, which are the gradebook's."""

    def __init__(self, book: Gradebook, options: ImplicationOptions) -> None:
        encoded = encode(book, options)
        self.rows, self.values = encoded.rows, np.asfortranarray(encoded.values)
        self.categories = categories_of(book.attributes, self.rows)
        self.nbytes = self.values.nbytes + self.categories.members.nbytes

    def counter_examples(self, premise: int, conclusion: int) -> Ints:
        """With graded variables, those who have at least half on the premise and less on the conclusion."""
        return np.flatnonzero((self.values[:, premise] >= 0.5) & (self.values[:, conclusion] < 0.5))

    def by_category(self, premise: int, conclusion: int) -> tuple[Floats, Floats]:
        """Within each category, the sum of the premise and the sum of both."""
        first, second = self.values[:, premise], self.values[:, conclusion]
        members = self.categories.members.astype(np.float64)
        return members @ np.nan_to_num(first + 0 * second), members @ np.nan_to_num(first * second)

    def behind_path(self, result: Implications, path: Sequence[int]) -> tuple[Role, Role]:
        """Contribution and typicality for a rule, or for a chain of them."""
        return roles(self.values, list(combinations(path, 2)), result.strength, True, self.categories)

    def behind_class(self, result: Implications, tree: str, level: Level) -> tuple[Role, Role]:
        """The same for a class of one of the trees."""
        pairs = result.trees[tree].generic_pairs(level)
        return roles(self.values, pairs, result.closeness(tree), tree == "cohesion", self.categories)

"""One set of blocks, ready to be drawn and described."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints, Labels
from core.coclustering.method import CoclusterOptions
from core.coclustering.result import Blocks, Coclustering
from core.coclustering.source import Source, source_of
from core.coclustering.topics import from_names
from core.gradebook.model import Gradebook, Item, shortened, unique_keys
from core.gradebook.text import column_letters

_NOTABLE_GAP = 0.05  # of full marks
_NOTABLE_LIFT = 1.2
_SAME_TOPIC = 0.75  # overlap
_MOST_NAMED = 2
_LONGEST_LISTING = 22  # letters


@dataclass(frozen=True, eq=False)
class Exploration:
    """A *group* is a cluster of students and a *set* one of items. `topics` lend their names to sets."""

    book: Gradebook
    result: Coclustering
    blocks: Blocks
    source: Source
    topics: Mapping[str, Sequence[str]]

    @classmethod
    def of(
        cls, book: Gradebook, result: Coclustering, topics: Mapping[str, Sequence[str]] | None = None
    ) -> Exploration:
        """The suggested blocks."""
        source = source_of(book, CoclusterOptions.parse(result.recipe.options), result.table)
        return cls(book, result, result.suggested, source, topics or {})

    @property
    def nbytes(self) -> int:
        return 6 * self.source.table.values.nbytes

    @cached_property
    def groups(self) -> Labels:
        """Of each row of the source's table."""
        return np.asarray(self.blocks.row_labels[self.source.rows], np.int32)

    @cached_property
    def sets(self) -> Labels:
        """Of each column of the source's table."""
        return np.asarray(self.blocks.column_labels[self.source.columns], np.int32)

    @cached_property
    def means(self) -> Floats:
        """Groups by sets: the share of full marks, or the count in an average cell."""
        return self.source.table.block_means(self.groups, self.sets)

    @cached_property
    def class_means(self) -> Floats:
        """Of each set."""
        return np.asarray(self.source.table.block_means(np.zeros_like(self.groups), self.sets)[0])

    @cached_property
    def lifts(self) -> Floats:
        """Of counts: each block's, over what the sizes of its group and set would lead one to expect."""
        sums = self.means * np.outer(np.bincount(self.groups), np.bincount(self.sets))
        return np.asarray(sums * sums.sum() / np.outer(sums.sum(axis=1), sums.sum(axis=0)))

    def students(self, group: int) -> Ints:
        """As rows of the gradebook."""
        return np.asarray(self.source.rows[self.groups == group])

    def items(self, item_set: int) -> list[Item]:
        """In the file's order, or for counts the most frequent first."""
        places = np.flatnonzero(self.sets == item_set)
        if not self.source.table.scores:
            places = places[np.argsort(-self.source.table.column_sums[places], kind="stable")]
        return [self.book.items[column] for column in self.source.columns[places].tolist()]

    @cached_property
    def group_names(self) -> list[str]:
        return [f"Group {group + 1}" for group in range(self.blocks.k)]

    @cached_property
    def set_names(self) -> list[str]:
        """The one or two topics that a set consists of, or its few items, or else a letter."""
        topics = {name: set(keys) for name, keys in (self.topics or from_names(self.book.items)).items()}

        def name(item_set: int) -> str:
            items = self.items(item_set)
            keys = {item.key for item in items}
            inside = [name for name, each in topics.items() if len(each & keys) >= _SAME_TOPIC * len(each)]
            covered = sum(any(key in topics[name] for name in inside) for key in keys)
            if len(inside) <= _MOST_NAMED and covered >= _SAME_TOPIC * len(keys):
                return " + ".join(shortened(name, 40) for name in inside)
            listed = " + ".join(item.name for item in items[:_LONGEST_LISTING])
            if len(items) == 1 or len(listed) <= _LONGEST_LISTING:
                return shortened(listed, 40)
            return f"Set {column_letters(item_set)}"

        return unique_keys([name(item_set) for item_set in range(self.blocks.column_k)])

    def describe(self, group: int) -> str:
        """The sets of items that tell a group from the class."""
        return self._describe_scores(group) if self.source.table.scores else self._describe_counts(group)

    def _describe_scores(self, group: int) -> str:
        gaps = np.nan_to_num(self.means[group] - self.class_means)
        sentences = []
        for word, sign in (("Above", 1), ("Below", -1)):
            clear = [at for at in np.argsort(-sign * gaps, kind="stable") if sign * gaps[at] >= _NOTABLE_GAP]
            named = " and ".join(
                f"{self.set_names[at]} ({self.means[group, at]:.0%} against {self.class_means[at]:.0%})"
                for at in clear[:_MOST_NAMED]
            )
            if len(clear) > _MOST_NAMED:
                extent = "every set" if len(clear) == len(gaps) else f"{len(clear)} sets"
                named = f"{extent}, most on {named}"
            sentences += [f"{word} the class on {named}."] * bool(clear)
        return " ".join(sentences) or "Close to the class on every set of items."

    def _describe_counts(self, group: int) -> str:
        lifts = self.lifts[group]
        # A set matters by how much of the group's activity it holds, and by how unusual that is.
        weights = self.means[group] * np.bincount(self.sets) * np.log(np.maximum(lifts, 1e-9))
        named = " and ".join(
            f"{self.set_names[at]} ({lifts[at]:.1f} times the class's share)"
            for at in np.argsort(-weights, kind="stable")[:_MOST_NAMED]
            if lifts[at] >= _NOTABLE_LIFT
        )
        return f"More of {named}." if named else "Spread over the items much as the class is."

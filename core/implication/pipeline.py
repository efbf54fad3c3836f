"""A whole analysis: variables, rules, trees, supplementary variables and checks."""

from dataclasses import replace

import numpy as np

from core.gradebook.model import Gradebook
from core.implication.checking import check
from core.implication.counting import count_pairs
from core.implication.merging import grow_tree
from core.implication.method import ImplicationOptions
from core.implication.result import TREES, Implications
from core.implication.supplementary import categories_of, tree_risks
from core.implication.tails import cohesion_deficits, similarity_deficits
from core.implication.variables import encode
from core.progress import Listener, stage
from core.results import Recipe


def find_implications(
    book: Gradebook, options: ImplicationOptions, recipe: Recipe, progress: Listener
) -> Implications:
    """See docs/implications.md for the formulas."""
    stage(progress, "Preparing the marks", 0, 0.05)
    encoded = encode(book, options)
    counting = stage(progress, "Counting counter-examples", 0.05, 0.2)
    pairs = count_pairs(encoded.values, encoded.binary, options.law, counting)
    totals, marked = pairs.premise.diagonal(), pairs.students.diagonal()

    stage(progress, "Growing the trees", 0.2, 0.25)
    deficits = {
        "cohesion": cohesion_deficits(pairs.log_shortfall(options.measure)),
        "similarity": similarity_deficits(pairs.students, pairs.premise, pairs.both),
    }
    categories = categories_of(book.attributes, encoded.rows)
    marks_of_items = dict(zip(encoded.sources.tolist(), marked.tolist(), strict=True))
    result = Implications(
        recipe=recipe,
        cautions=encoded.cautions,
        students=len(encoded.rows),
        blanks=len(encoded.rows) * len(marks_of_items) - int(sum(marks_of_items.values())),
        variables=encoded.variables,
        means=totals / marked,
        pairs=pairs,
        deficits=deficits,
        trees={name: grow_tree(deficits[name], totals, oriented=name == "cohesion") for name in TREES},
        pass_mark=encoded.pass_mark,
        categories=categories.names,
        risks={},
        set_aside=encoded.set_aside,
    )
    if categories.names:
        values, risks = np.asfortranarray(encoded.values), {}
        for name, start in zip(TREES, (0.25, 0.32), strict=True):
            report = stage(progress, "Comparing kinds of student", start, start + 0.07)
            tree, oriented = result.trees[name], name == "cohesion"
            risks[name] = tree_risks(values, tree, result.closeness(name), oriented, categories, report)
        result = replace(result, risks=risks)
    if options.checks:
        result = replace(result, checks=check(encoded, result.means, categories, options, progress))
    return result

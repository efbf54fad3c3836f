"""Each method beside its fastest installable peers, or beside a NumPy baseline where it has none.

Both sides start from the same DataFrame, try the same values of k with the same restarts, and end with the
same kinds of answer. So a peer does its own scaling, filling of blanks and cutting of a tree.
"""

from benchmarks.peers import blocks, centres, classroom, factors, graphs, implication, mixtures

CONTESTS = [
    contest
    for module in (centres, mixtures, graphs, factors, blocks, implication, classroom)
    for contest in module.CONTESTS
]

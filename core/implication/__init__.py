"""Statistical Implicative Analysis: one-way rules between items, as a graph and as trees."""

"""The implicative graph, the trees, the rule table, and who is behind a rule."""

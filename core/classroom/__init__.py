"""From findings to action: teams, comparisons, guided clustering and the overview."""

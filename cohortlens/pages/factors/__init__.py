"""Factors: what do the questions measure?

The page offers several methods. Each has a module here, named after the method, that exports `VIEW`, a
`view.View`. The page starts the analysis, and shows its settings, progress, cautions, what it set aside and
its download links. No callback can name an id within what a view draws. The view has:

- `draw(opened, k)`: the answer and the content for one k. Those of the other ks are sent ahead.
- `curves(result, k)`: the charts over k, which are drawn once. The browser marks the k.
- `controls(opened)`: what joins the settings, and so stays in sight when there is no result.
- `register(app)`: its own callbacks. Their ids begin with the method's name, and they take `JOB_INPUTS`.
- `sheets(opened, query)`: the tables to download.
- `given(visit)`: options that the address implies. Asked only of the view that `method=` names.
- `invitation(visit)`: what to ask for in place of an analysis, if there is nothing to run yet. Likewise.
"""

from cohortlens.pages.factors.page import layout, register, sheets
from cohortlens.pages.visit import Page

FACTORS = Page("factors", "What do the questions measure?", "Factors", layout, register, sheets)

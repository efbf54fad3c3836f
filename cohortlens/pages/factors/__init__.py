"""Factors: what do the questions measure?

The page offers several methods. Each has a module here, named after the method, that exports `VIEW`, a
`view.View`. The page starts the analysis, and shows its settings, progress and download links. The view has:

- `draw(opened, k)`: the answer and the content, whenever there is a new result or the store `k` changes.
- `frame(opened)`: what stands below the content and is laid out once, perhaps before there is a result.
- `controls(opened)`: what joins the settings, and so stays in sight when there is no result.
- `register(app)`: its own callbacks. Their ids begin with the method's name, and they take `JOB_INPUTS`.
- `sheets(opened, query)`: the tables to download.
- `given(visit)`: options that the address implies. Asked only of the view that `method=` names.
- `invitation(visit)`: what to ask for in place of an analysis, if there is nothing to run yet. Likewise.
"""

from cohortlens.pages.factors.page import layout, register, sheets
from cohortlens.pages.visit import Page

FACTORS = Page("factors", "What do the questions measure?", "Factors", layout, register, sheets)

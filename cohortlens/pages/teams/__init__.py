"""Teams: how do I group them?"""

from cohortlens.pages.teams.callbacks import register
from cohortlens.pages.teams.files import tables
from cohortlens.pages.teams.layout import layout
from cohortlens.pages.visit import Page

TEAMS = Page("teams", "How do I group them?", "Teams", layout, register, tables)

"""Data: was my file read correctly?"""

from cohortlens.pages.data.callbacks import register
from cohortlens.pages.data.layout import layout
from cohortlens.pages.visit import Page

DATA = Page("data", "Was my file read correctly?", "Data", layout, register)

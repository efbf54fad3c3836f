"""The Cohortlens application: command line, dashboard and reports."""

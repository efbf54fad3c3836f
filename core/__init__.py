"""Cohortlens without the dashboard."""

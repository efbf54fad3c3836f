"""Gradebooks: the type, its readers, and preparation for analysis."""

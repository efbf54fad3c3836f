"""Clusterings of students."""

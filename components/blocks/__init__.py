"""Reteach lists, topics and blocks."""

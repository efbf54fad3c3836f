"""Blocks of students and items, topics, and who needs which topic again."""

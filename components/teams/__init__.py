"""What the Teams page shows."""

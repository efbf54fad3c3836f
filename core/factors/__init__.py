"""What the questions measure: factor models, scales and item analysis."""

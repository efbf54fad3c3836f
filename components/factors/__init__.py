"""Tables and figures of factor models and item analysis."""

"""Whether a class has distinct groups, by comparison with look-alikes that have none."""

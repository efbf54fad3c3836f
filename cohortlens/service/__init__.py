"""Settings, the store, jobs and access."""

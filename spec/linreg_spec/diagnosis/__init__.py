"""Which mistake a failure comes from, and why a run went wrong."""

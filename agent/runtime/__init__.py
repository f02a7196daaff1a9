"""Where work runs: worker threads, the cores that they share, and tasks."""
